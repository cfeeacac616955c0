"""A line of notes as the values that are written for it: notes, ties and rests, beam by beam."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.score.bars import bar_indexes
from m21nets.score.metre import beat_lengths
from m21nets.score.piece import Piece
from m21nets.score.staves import Bar, _cuts, tuplet_of
from m21nets.score.timing import as_fraction

REST = -1
_TUPLETS = (1, 3, 5, 7)
_MOST_FLAGS = 4
_MOST_VALUES = 4  # for each note; more would be long silences, or the ties of a drone
_SHORTEST_REST = Fraction(1, 8)


class Value(NamedTuple):
    """One written note or rest."""

    note: int  # its place in the line, or `REST`
    flags: int = 0  # 1 for a quaver; 0 for a crotchet, -1 for a minim, -2 for a semibreve
    dots: int = 0
    tuplet: int = 1
    tied_back: bool = False
    bar: int = 0
    beat: int = 0  # values are beamed together within a beat
    stem: bool = True


def written_values(piece: Piece, rows: Ints) -> list[Value]:
    """The values of some notes in order; heads without stems if no rhythm can be written."""
    values = [] if piece.performed else list(_values(piece, rows))
    writable = all(each.tuplet in _TUPLETS and each.flags <= _MOST_FLAGS for each in values)
    if values and writable and len(values) <= _MOST_VALUES * len(rows):
        return values
    return [Value(note, stem=False) for note in range(len(rows))]


def _values(piece: Piece, rows: Ints) -> Iterator[Value]:
    onsets, ends = (times[rows] for times in piece.timing)
    table = piece.metrical_bars
    first, last = bar_indexes(table, [onsets[0], onsets[-1]]).tolist()
    if last - first > _MOST_VALUES * len(rows):
        return
    # The last note is cut short at the end of its bar.
    limits = np.append(table["start"][first : last + 2], ends.max())[: last - first + 2]
    edges, shown = list(map(as_fraction, limits.tolist())), table[first : last + 1]
    bars = [
        Bar(start, stop, int(row["number"]), (int(row["numerator"]), int(row["denominator"])), gap)
        for (start, stop), row, gap in zip(
            pairwise(edges), shown, map(as_fraction, shown["missing"].tolist()), strict=True
        )
    ]
    beats = list(map(_beamed_together, bars, beat_lengths(shown).tolist()))
    number = 0
    for note, start, stop in _stretches(onsets.tolist(), ends.tolist(), edges[-1]):
        time = start
        while time < stop:
            while time >= bars[number].stop:
                number += 1
            bar = bars[number]
            for begin, end in pairwise(_cuts(time, min(stop, bar.stop), bar)):
                beat = int(float(begin - bar.start + bar.missing) / beats[number] + 1e-9)
                yield Value(note, *_look(end - begin), begin > start and note != REST, number, beat)
            time = min(stop, bar.stop)


def _stretches(
    onsets: list[float], ends: list[float], limit: Fraction
) -> Iterator[tuple[int, Fraction, Fraction]]:
    """The notes and the rests between them, each with its start and stop."""
    starts = [*map(as_fraction, onsets), limit]
    for note, (start, following) in enumerate(pairwise(starts)):
        stop = min(as_fraction(ends[note]), following)
        resting = note < len(onsets) - 1 and following > stop
        if resting and following - stop < _SHORTEST_REST:
            stop, resting = following, False
        yield note, start, stop
        if resting:
            yield REST, stop, following


def _beamed_together(bar: Bar, beat: float) -> float:
    """Quarter notes under one beam: a beat, but the whole of a bar of 3/8."""
    return float(bar.full) if beat < 1 and bar.full <= 2 else max(beat, 1.0)


@cache
def _look(length: Fraction) -> tuple[int, int, int]:
    """The flags, dots and tuplet of one note value."""
    actual, normal = tuplet_of(length)
    plain = length * actual / normal
    flags = plain.denominator.bit_length() - plain.numerator.bit_length()
    return max(flags, -2), plain.numerator.bit_count() - 1, actual
