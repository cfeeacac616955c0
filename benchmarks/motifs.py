"""Finding motifs beside music21's parsing of the same file: ``python -m benchmarks.motifs DATA``"""

import sys
from pathlib import Path

import numpy as np
from music21 import converter

import m21nets
from benchmarks.timing import best_seconds, print_table

FILES = {
    "Fugue 2": "wtc1/wtc1f02.krn",
    "Fugue 9": "wtc1/wtc1f09.krn",
    "Fugue 24": "wtc1/wtc1f24.krn",
    "Sonata 2, scherzo": "beethoven/sonata02-3.krn",
    "Sonata 1, first movement": "beethoven/sonata01-1.krn",
    "Sonata 21, first movement": "beethoven/sonata21-1.krn",
}


def beside_parsing(kern):
    for name, file in FILES.items():
        path = kern / file
        ours, theirs = best_seconds(
            lambda path=path: m21nets.find_motifs(path),
            lambda path=path: converter.parse(path, forceSource=True, storePickle=False),
            rounds=3,
        )
        times = f"{1000 * ours:.0f}", f"{1000 * theirs:.0f}"
        yield name, len(m21nets.read(path)), *times, f"{ours / theirs:.2f}"


def growth(kern):
    sonatas = [m21nets.read(path) for path in sorted(kern.glob("beethoven/*.krn"))]
    inputs = {"One chorale": [m21nets.read(min(kern.glob("chorales/*.krn")))]}
    inputs |= {f"{count} sonata movements": sonatas[:count] for count in (8, len(sonatas))}
    for notes in (10_000, 100_000):
        columns = np.arange(notes), np.ones(notes), np.full(notes, 60)
        inputs[f"One note, {notes:,} times"] = [m21nets.Piece.from_notes(*columns)]
    for name, pieces in inputs.items():
        (seconds,) = best_seconds(lambda pieces=pieces: m21nets.find_motifs(pieces), rounds=2)
        notes = sum(map(len, pieces))
        yield name, notes, f"{1000 * seconds:.0f}", f"{1e6 * seconds / notes:.0f}"


def main(data):
    kern = data / "formats" / "kern"
    header = "Motifs", "Notes", "Reading and finding, ms", "music21 parsing, ms", "Ratio"
    print_table(header, beside_parsing(kern))
    print_table(("Motifs of", "Notes", "ms", "Microseconds a note"), growth(kern))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
