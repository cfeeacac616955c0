"""Finding the form beside finding the motifs: ``python -m benchmarks.form DATA``

Keys, cadences and motifs are found beforehand, as they are in an analysis.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import m21nets
from benchmarks.timing import best_seconds, print_table
from m21nets.form.finding import find_form

FILES = {
    "Chorale": "formats/kern/chorales/chor001.krn",
    "Fugue 2": "formats/kern/wtc1/wtc1f02.krn",
    "Prelude 3": "formats/kern/wtc1/wtc1p03.krn",
    "Sonata 2, scherzo": "formats/kern/beethoven/sonata02-3.krn",
    "Sonata 1, first movement": "formats/kern/beethoven/sonata01-1.krn",
    "Sonata 23, variations": "formats/kern/beethoven/sonata23-2.krn",
    "Sonata 21, first movement": "formats/kern/beethoven/sonata21-1.krn",
    "Sonata 21, rondo": "formats/kern/beethoven/sonata21-3.krn",
    "Sonata 14, finale, performed": "formats/midi/Beethoven/Piano_Sonatas/14-3/Meek03.mid",
    "Pop song": "keys/POP909-Dataset/POP909/005/005.mid",
}


def end_to_end(piece, times):
    """A piece played so many times, each a semitone higher."""
    length = np.ceil(piece.end / 4) * 4
    turns, notes = np.repeat(np.arange(times), len(piece)), np.tile(piece.notes, times)
    onset, pitch = notes["onset"] + length * turns, notes["pitch"] + turns % 12
    bars = np.arange(0, length * times, 4)
    return m21nets.Piece.from_notes(onset, notes["duration"], pitch, bars=bars)


def beside_motifs(pieces):
    for name, piece in pieces.items():
        analysis = m21nets.analyze(piece)
        earlier = analysis.local_keys, analysis.cadences, analysis.motifs
        form, motifs = best_seconds(
            lambda piece=piece, earlier=earlier: find_form(piece, *earlier),
            lambda piece=piece: m21nets.find_motifs(replace(piece)),
            rounds=3,
            clock=time.process_time,
        )
        times = f"{1000 * form:.1f}", f"{1000 * motifs:.1f}", f"{form / motifs:.2f}"
        yield name, len(piece), *times, f"{1e6 * form / len(piece):.1f}"


def main(data):
    pieces = {name: m21nets.read(data / file) for name, file in FILES.items()}
    pieces["Reel"] = m21nets.read("corpus:ryansMammoth/7thRegimentReel")
    for times in (1, 10, 100):
        pieces[f"Fugue 2, {times} times"] = end_to_end(pieces["Fugue 2"], times)
    for notes in (1000, 10_000):
        columns = np.arange(notes), np.ones(notes), np.full(notes, 60)
        pieces[f"One note, {notes:,} times"] = m21nets.Piece.from_notes(*columns)
    header = "Piece", "Notes", "Form, ms", "Motifs, ms", "Ratio", "Microseconds a note"
    print_table(header, beside_motifs(pieces))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
