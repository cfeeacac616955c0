"""A line of notes as the values that are written for it: notes, ties and rests, beam by beam."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.score.bars import bar_indexes
from m21nets.score.metre import beat_lengths
from m21nets.score.note_values import Bar, tuplet_of, value_cuts
from m21nets.score.piece import Piece
from m21nets.score.timing import TICKS_PER_QUARTER, ticks

REST = -1
_TUPLETS = (1, 3, 5, 7)
_MOST_FLAGS = 4
_MOST_VALUES = 4  # for each note; more would be long silences, or the ties of a drone
# In a MIDI file, a gap of less than a crotchet is more often staccato than a rest.
_SHORTEST_REST, _SHORTEST_PLAYED_REST = TICKS_PER_QUARTER // 8, TICKS_PER_QUARTER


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


class _Metre(NamedTuple):
    """What the values in a bar depend on. Its length, and what a pickup lacks, are in ticks."""

    length: int
    numerator: int
    denominator: int
    missing: int
    beat: float


def written_values(piece: Piece, rows: Ints) -> list[Value]:
    """The values of some notes in order; heads without stems if no rhythm can be written."""
    values = [] if piece.performed else list(_values(piece, rows))
    writable = all(each.tuplet in _TUPLETS and each.flags <= _MOST_FLAGS for each in values)
    if values and writable and len(values) <= _MOST_VALUES * len(rows):
        return values
    return [Value(note, stem=False) for note in range(len(rows))]


def _bars(piece: Piece) -> tuple[list[int], list[_Metre]]:
    """The barlines of a piece in ticks, with one at its end, and the metre of each bar."""
    table = piece.metrical_bars
    edges = ticks(np.append(table["start"], piece.timing.end.max()))
    lengths, missing = np.diff(edges), ticks(table["missing"])
    columns = lengths, table["numerator"], table["denominator"], missing, beat_lengths(table)
    return edges.tolist(), list(map(_Metre, *(column.tolist() for column in columns), strict=True))


def _values(piece: Piece, rows: Ints) -> Iterator[Value]:
    onsets, ends = (times[rows] for times in piece.timing)
    number, last = bar_indexes(piece.metrical_bars, [onsets[0], onsets[-1]]).tolist()
    if last - number > _MOST_VALUES * len(rows):
        return
    edges, bars = piece.cached(_bars)
    limit = edges[last + 1]  # the last note is cut short at the end of its bar
    shortest_rest = _SHORTEST_REST if piece.spelled else _SHORTEST_PLAYED_REST
    stretches = _stretches(ticks(onsets).tolist(), ticks(ends).tolist(), limit, shortest_rest)
    for note, start, stop in stretches:
        time = start
        while time < stop:
            while time >= edges[number + 1]:
                number += 1
            end, origin = min(stop, edges[number + 1]), edges[number]
            for symbol, beat in _cut_up(time - origin, end - origin, bars[number]):
                yield Value(note, *symbol, time > start and note != REST, number, beat)
                time = end


def _stretches(
    onsets: list[int], ends: list[int], limit: int, shortest_rest: int
) -> Iterator[tuple[int, int, int]]:
    """The notes and the rests between them, each with its start and stop in ticks."""
    for note, (start, following) in enumerate(pairwise([*onsets, limit])):
        stop = min(ends[note], following)
        resting = note < len(onsets) - 1 and following > stop
        if resting and following - stop < shortest_rest:
            stop, resting = following, False
        yield note, start, stop
        if resting:
            yield REST, stop, following


@lru_cache(maxsize=4096)
def _cut_up(start: int, stop: int, metre: _Metre) -> list[tuple[tuple[int, int, int], int]]:
    """The symbol and the beat of each value in a stretch of a bar."""
    first, last, length, missing = (
        Fraction(time, TICKS_PER_QUARTER) for time in (start, stop, metre.length, metre.missing)
    )
    bar = Bar(Fraction(0), length, 0, (metre.numerator, metre.denominator), missing)
    # A beam holds a beat, but the whole of a bar of 3/8.
    beamed = float(bar.full) if metre.beat < 1 and bar.full <= 2 else max(metre.beat, 1.0)
    return [
        (_symbol(end - begin), int(float(begin + missing) / beamed + 1e-9))
        for begin, end in pairwise(value_cuts(first, last, bar))
    ]


def _symbol(length: Fraction) -> tuple[int, int, int]:
    """The flags, dots and tuplet of one note value."""
    actual, normal = tuplet_of(length)
    written = length * actual / normal
    flags = written.denominator.bit_length() - written.numerator.bit_length()
    return max(flags, -2), written.numerator.bit_count() - 1, actual
