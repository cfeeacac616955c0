"""Pieces of a known form, made of periods with seeded melodies over plain cadences."""

from typing import NamedTuple

import numpy as np

from m21nets import Piece

MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])
OPENINGS = ([0, 3, 4, 0], [0, 5, 1, 4], [0, 4, 5, 2], [0, 4, 4, 0], [0, 1, 4, 4], [5, 3, 0, 4])
RHYTHMS = {
    3: ([1, 1, 1], [2, 1], [1.5, 0.5, 1], [1, 0.5, 0.5, 1], [0.5, 0.5, 1, 1]),
    4: ([1, 1, 1, 1], [2, 1, 1], [1.5, 0.5, 1, 1], [0.5] * 4 + [1, 1], [1, 0.5, 0.5, 2], [0.5] * 8),
}
SYNCOPATED = ([1.5, 1, 1.5], [0.5, 1, 1, 1.5], [1, 0.5, 1, 1.5], [0.5, 0.5, 0.5, 1.5, 1])


class Bar(NamedTuple):
    """Notes as (onset in the bar, duration, pitch)."""

    length: int
    notes: list


def _pitch(degree):
    return int(12 * (degree // 7) + MAJOR[degree % 7])


def period(seed, key=0, beats=4, chords=None, pace=1.0, rhythms=None, octave=0, solo=False):
    """Eight bars that close in a major key. Its accompaniment moves at a `pace`, in beats."""
    random = np.random.default_rng(seed)
    rhythms = rhythms or RHYTHMS[beats]
    chords = chords or [*OPENINGS[seed % len(OPENINGS)], *random.choice([5, 3, 0], 1), 1, 4, 0]
    bars = []
    for number, root in enumerate(chords):
        last = number == len(chords) - 1
        lengths = [beats] if last else rhythms[random.integers(len(rhythms))]
        degrees = [7] if last else root + random.choice([0, 2, 4, 7], len(lengths))
        onsets = np.cumsum(lengths) - lengths
        notes = [
            (onset, length, 60 + 12 * octave + key + _pitch(degree))
            for onset, length, degree in zip(onsets, lengths, degrees, strict=True)
        ]
        if not solo:
            notes.append((0, beats, 36 + key + _pitch(root)))
            step = beats if last else pace
            for turn, onset in enumerate(np.arange(0, beats, step)):
                notes.append((onset, step, 36 + key + _pitch(root + (9, 4)[turn % 2])))
        bars.append(Bar(beats, notes))
    return bars


def compose(*passages):
    bars = [bar for passage in passages for bar in passage]
    starts = np.cumsum([0, *(bar.length for bar in bars[:-1])])
    rows = [
        (start + onset, length, pitch)
        for start, bar in zip(starts, bars, strict=True)
        for onset, length, pitch in bar.notes
    ]
    return Piece.from_notes(*np.transpose(rows), bars=starts)


def exposition(second_key):
    """Two periods in C and three in a second key, each with an accompaniment of its own."""
    first = period(1) + period(2, pace=0.25)
    paces = {3: 0.5, 4: 2, 5: 0.25}
    return first + [b for seed, pace in paces.items() for b in period(seed, second_key, pace=pace)]


def development():
    return period(6, 3, pace=0.25) + period(7, -4, pace=0.5) + period(8, -2, pace=0.25)
