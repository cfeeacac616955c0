"""Times as a score shows them: exact fractions, cut into single note values and rests."""

from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Table
from m21nets.score.bars import bar_indexes

_SAME_TIME = 1e-6
_BREVE, _LONGEST_VALUE = 8, 14  # quarter notes; the longest is a breve with two dots
_DIVISIONS = np.array([4, 3, 8, 6, 12, 16, 64, 96, 80, 56, 72, 44, 52, 60, 68, 76])  # of a quarter
_PLAIN = 6  # so many of them are worth rounding to


class Event(NamedTuple):
    """A note, chord or rest (no `rows` of the note table); a grace note stops as it starts."""

    start: Fraction
    stop: Fraction
    rows: tuple[int, ...] = ()
    tied_back: bool = False
    tied_on: bool = False


class Bar(NamedTuple):
    """A row of the table of bars, with exact times."""

    start: Fraction
    stop: Fraction
    number: int
    metre: tuple[int, int]
    missing: Fraction

    @property
    def full(self) -> Fraction:
        """The length that its metre asks for."""
        return Fraction(4 * self.metre[0], self.metre[1])

    @property
    def beat(self) -> Fraction:
        """What beams and rests are grouped by: a quarter note, or three of a smaller unit."""
        count, unit = self.metre
        return Fraction(12, unit) if count % 3 == 0 and unit > 4 else Fraction(1)


def tuplet_of(length: Fraction) -> tuple[int, int]:
    """How many notes of this length stand in the time of how many plain ones.

    >>> tuplet_of(Fraction(1, 6)), tuplet_of(Fraction(3, 4))
    ((3, 2), (1, 1))
    """
    actual = _odd_part(length.denominator)
    return actual, 1 << (actual.bit_length() - 1)


def _odd_part(number: int) -> int:
    return number // (number & -number)


@lru_cache(maxsize=4096)
def _notatable(fractions: tuple[float, ...]) -> tuple[Fraction, ...]:
    """Places in one quarter note as they are, if one tuplet can show them all, or else rounded."""
    places = np.array(fractions)[:, None]
    errors = np.abs(np.rint(places * _DIVISIONS) / _DIVISIONS - places).max(axis=0)
    fitting = [*_DIVISIONS[errors < 1e-5], *_DIVISIONS[:_PLAIN][errors[:_PLAIN] < 0.02], 16]
    return tuple(Fraction(round(place * fitting[0]), int(fitting[0])) for place in fractions)


def exact(time: float) -> Fraction:
    """One time by itself, as the fraction that a score would show."""
    whole, fraction = divmod(time, 1)
    return int(whole) + _notatable((round(fraction, 7),))[0]


def written_times(bars: Table, starts: list[Fraction], times: Floats) -> dict[float, Fraction]:
    """The time on paper for each of one voice's times."""
    distinct = sorted(set(times.tolist()))
    index = bar_indexes(bars, distinct)
    offset: Floats = np.round(distinct - bars["start"][index], 7)
    whole, fraction = offset // 1, offset % 1
    places = zip(index.tolist(), whole.tolist(), fraction.round(7).tolist(), strict=True)
    written: list[Fraction] = []
    for (row, quarter), together in groupby(places, key=lambda place: place[:2]):
        fractions = _notatable(tuple(place[2] for place in together))
        written += [starts[row] + int(quarter) + each for each in fractions]
    return dict(zip(distinct, written, strict=True))


def note_values(chords: list[Event], bar: Bar) -> list[Event]:
    """One line's share of a bar, with rests between its chords, cut into single note values."""
    time, events = bar.start, []
    for each in [*chords, Event(bar.stop, bar.stop)]:
        if time < each.start:
            events.append(Event(time, each.start))
        if each.rows:
            events.append(each)
        time = each.stop
    return [
        Event(start, stop, rows, bool(rows) and start > begins, bool(rows) and stop < ends)
        for begins, ends, rows, _, _ in events
        for span in pairwise(_beat_cuts(max(begins, bar.start), min(ends, bar.stop), bar, rows))
        for start, stop in pairwise(value_cuts(*span, bar))
    ]


def _beat_cuts(start: Fraction, stop: Fraction, bar: Bar, rows: tuple[int, ...]) -> list[Fraction]:
    """Rests show the beats, and so does a plain note that is tied over from a tuplet."""
    if rows and (_odd_part(start.denominator) == 1 or _odd_part((stop - start).denominator) > 1):
        return [start, stop]
    if start == stop or (start, stop) == (bar.start, bar.stop):
        return [start, stop]
    cuts, beat = [start], bar.beat
    while cuts[-1] < stop:
        position, beats = (cuts[-1] - bar.start + bar.missing) / beat, 1
        while position % (2 * beats) == 0 and cuts[-1] + 2 * beats * beat <= stop:
            beats *= 2
        cuts.append(min(cuts[-1] + (beats - position % 1) * beat, stop))
    return cuts


def value_cuts(start: Fraction, stop: Fraction, bar: Bar) -> list[Fraction]:
    """Where to divide a stretch of a bar so that each piece is one note value."""
    # On export, music21 would move whatever straddles the end of the metre into the next bar.
    for barline in (bar.start + bar.full, bar.start + bar.full - bar.missing):
        if start < barline < stop:
            return value_cuts(start, barline, bar)[:-1] + value_cuts(barline, stop, bar)
    cuts = [start]
    while (left := stop - cuts[-1]) and not (left <= _LONGEST_VALUE and _is_one_value(left)):
        past_beat = (cuts[-1] - bar.start + bar.missing) % 1
        if past_beat and left > 1 - past_beat:
            left = 1 - past_beat
        elif left > 1:
            left = Fraction(min(int(left), _BREVE))
        if not _is_one_value(left):  # the largest power of two in it, keeping any tuplet
            left = Fraction(1 << (left.numerator.bit_length() - 1), left.denominator)
        cuts.append(cuts[-1] + left)
    return [*cuts, stop]


def _is_one_value(length: Fraction) -> bool:
    """Whether one note shows it: plain or dotted, or plain within a tuplet."""
    odd = _odd_part(length.numerator)
    return odd == 1 or (odd in (3, 7) and length.denominator.bit_count() == 1)


def place_in_bars(bars: Sequence[Bar], time: float) -> tuple[int, Fraction]:
    """The index of the bar in which a sign stands, and how far into it; never outside the bars."""
    index = max(bisect_right(bars, time + _SAME_TIME, key=attrgetter("start")) - 1, 0)
    bar = bars[index]
    return index, min(exact(max(time - bar.start, 0.0)), bar.stop - bar.start)
