"""Harmony beside music21's, and how it and marking grow: ``python -m benchmarks.harmony DATA``."""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from music21 import chord, converter, corpus, key, roman, stream

import m21nets
from benchmarks.keys import first_call, growth_rows, scores
from benchmarks.timing import best_seconds, print_table


def chordify(score: stream.Stream) -> object:
    """A numeral for each slice. The key is given, so music21 is not charged for finding it."""
    home = key.Key("C")
    return [roman.romanNumeralFromChord(each, home) for each in score.chordify()[chord.Chord]]


def stream_rows(paths: dict[str, Path]) -> Iterator[list[object]]:
    for name, path in paths.items():
        ours, theirs = first_call(path, m21nets.harmonies), first_call(path, chordify, 1)
        times = f"{1000 * ours:.1f}", f"{1000 * theirs:.0f}", f"{theirs / ours:.1f}x"
        yield [name, len(m21nets.read(path)), *times]


def marking_rows() -> Iterator[list[object]]:
    """A quartet with many slurs, and a tenth of it."""
    path = corpus.getWork("beethoven/opus18no1/movement1.mxl")
    quartet = converter.parse(path, forceSource=True, storePickle=False)
    for score in (quartet.measures(1, 31), quartet):
        marks = m21nets.mark_keys, m21nets.mark_harmony, m21nets.mark_motifs
        jobs = (partial(mark, score) for mark in marks)
        seconds, notes = (
            best_seconds(*jobs, rounds=1, clock=time.process_time),
            len(m21nets.read(score)),
        )
        yield [notes, *(f"{1e6 * each / notes:.0f}" for each in seconds)]


def main(data: Path) -> None:
    paths = scores(data)
    m21nets.mark_motifs(m21nets.mark_harmony(paths["Chorale"]))  # loads the weights
    header = ["Fresh stream", "Notes", "harmonies, ms", "chordify and numerals, ms", "Ahead"]
    print_table(header, stream_rows(paths))
    header = ["harmonies: notes", "Quarter notes", "µs a note", "Peak bytes a note"]
    print_table(header, growth_rows(m21nets.read(paths["Fugue"]), m21nets.harmonies, 100))
    header = ["µs a note: notes", "mark_keys", "mark_harmony", "mark_motifs"]
    print_table(header, marking_rows())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
