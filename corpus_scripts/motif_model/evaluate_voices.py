"""How many links between successive notes survive when a score's voices are merged.

    python -m corpus_scripts.motif_model.evaluate_voices DATA

DATA/formats/kern holds the folders wtc1, chorales and beethoven.
"""

import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

import m21nets
from m21nets import Piece


def notated_successors(piece):
    """The row that follows each row in its notated voice, or -1.

    Between chords the top notes are linked, then the bottom ones, then the rest from the top.
    """
    notes, onset = piece.notes, piece.timing.onset
    voices = {}
    for row in np.flatnonzero(notes["duration"] > 0).tolist():
        chords = voices.setdefault((notes["part"][row], notes["voice"][row]), {})
        chords.setdefault(onset[row], []).append(row)
    successor = np.full(len(notes), -1)
    for chords in voices.values():
        for pair in pairwise(chords.values()):
            outer_first = [[chord[-1], *chord[:-1][:1], *chord[-2:0:-1]] for chord in pair]
            for before, after in zip(*outer_first, strict=False):
                successor[before] = after
    return successor


def played(piece, random):
    """The same rows with a player's timing: a drifting tempo, spread chords, legato, staccato."""
    notes = piece.notes.copy()
    onset, end = notes["onset"], notes["onset"] + notes["duration"]
    steps = np.diff(np.unique(onset))
    step = random.uniform(0.2, 0.6)  # in quarter notes of half a second
    knots = np.arange(onset.min() - 1, end.max() + 3, 2.0)
    clock = np.cumsum(random.lognormal(0, 0.08, len(knots))) * 2 * step / np.median(steps)
    onset, end = np.interp(onset, knots, clock), np.interp(end, knots, clock)
    touch = random.normal(random.uniform(-0.3, 0.1), 0.25, len(notes))
    length = end - onset
    notes["onset"] = onset + random.normal(0, 0.02, len(notes))
    notes["duration"] = np.maximum(length + touch * np.minimum(length, 2 * step), 0.3 * length)
    return replace(piece, notes=notes, quantize=random.choice([1 / 12, 1 / 8, 1 / 4]))


def merged(piece, keep_parts=False):
    """The same rows without their voices, and in one part unless told otherwise."""
    notes = piece.notes.copy()
    notes["voice"] = 0
    if not keep_parts:
        notes["part"] = 1
    return replace(piece, notes=notes)


def link_counts(piece: Piece, test: Piece):
    """How many links are right, how many were made and how many are notated."""
    successor = notated_successors(piece)
    right = sum(np.count_nonzero(successor[line[:-1]] == line[1:]) for line in test.voices)
    return right, sum(len(line) - 1 for line in test.voices), np.count_nonzero(successor >= 0)


def main(data):
    kern, random = data / "formats" / "kern", np.random.default_rng(0)
    tests = [
        ("Book I fugues, merged", "wtc1/wtc1f*.krn", merged),
        (
            "The same, with a player's timing",
            "wtc1/wtc1f*.krn",
            lambda p: played(merged(p), random),
        ),
        ("Chorales, merged", "chorales/*.krn", merged),
        ("Beethoven sonatas, staves kept", "beethoven/*.krn", lambda p: merged(p, True)),
        ("Beethoven sonatas, merged", "beethoven/*.krn", merged),
    ]
    print("| Music | Pieces | Precision | Recall |\n| --- | --- | --- | --- |")
    for name, pattern, strip in tests:
        pieces = [m21nets.read(path) for path in sorted(kern.glob(pattern))]
        right, made, notated = np.sum([link_counts(p, strip(p)) for p in pieces], axis=0)
        print(f"| {name} | {len(pieces)} | {right / made:.1%} | {right / notated:.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
