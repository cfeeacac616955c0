"""Laying a piece out as a score would show it: staves, layers, rests and tied note values."""

from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.bars import bar_indexes

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_MIDDLE_C = 60
_SHORTEST = Fraction(1, 16)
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


class Staff(NamedTuple):
    """Each layer maps the index of a bar to the single note values that fill it.

    The first layer has every bar, and the others only those in which they sound.
    """

    part: int
    treble: bool
    layers: list[dict[int, list[Event]]]


_Line: TypeAlias = list[Event]


def lay_out(piece: "Piece") -> tuple[list[Bar], list[Staff]]:
    """The bars and, top down, the staves, with the rhythms of `piece.timing`.

    Times that no tuplet can show are rounded to a sixteenth of a quarter note or a coarser grid.
    """
    starts = list(accumulate(map(_exact, np.diff(piece.bars["start"], prepend=0).tolist())))
    chords = _chords(piece, starts)
    stops = (each.stop for part in chords.values() for line in part.values() for each in line)
    bars = _bars(piece, starts, max(stops, default=starts[0]))
    pitch = piece.notes["pitch"]
    return bars, [
        Staff(
            part,
            _height(lines[0], pitch) >= _MIDDLE_C,
            [_in_bars(line, bars, starts, every_bar=not n) for n, line in enumerate(lines)],
        )
        for part in piece.parts or [1]
        for lines in _staves(chords[part], pitch)
    ]


def signature(piece: "Piece") -> int:
    """The sharps of the declared key, or else of the signature that saves the most accidentals."""
    if piece.declared_key:
        return piece.declared_key.sharps
    tpc = piece.notes["tpc"]
    return max(sorted(range(-7, 8), key=abs), key=lambda n: int((np.abs(tpc - n - 2) <= 3).sum()))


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


def _exact(time: float) -> Fraction:
    whole, fraction = divmod(time, 1)
    return int(whole) + _notatable((round(fraction, 7),))[0]


def _written_times(piece: "Piece", starts: list[Fraction], times: Floats) -> dict[float, Fraction]:
    """The time on paper for each of one voice's times."""
    distinct = sorted(set(times.tolist()))
    index = bar_indexes(piece.bars, distinct)
    offset: Floats = np.round(distinct - piece.bars["start"][index], 7)
    whole, fraction = offset // 1, offset % 1
    places = zip(index.tolist(), whole.tolist(), fraction.round(7).tolist(), strict=True)
    written: list[Fraction] = []
    for (row, quarter), together in groupby(places, key=lambda place: place[:2]):
        fractions = _notatable(tuple(place[2] for place in together))
        written += [starts[row] + int(quarter) + each for each in fractions]
    return dict(zip(distinct, written, strict=True))


def _chords(piece: "Piece", starts: list[Fraction]) -> dict[int, dict[int, _Line]]:
    """For each part and voice, its notes grouped by when they start and stop, in order."""
    notes, (onset, end) = piece.notes, piece.timing
    chords: defaultdict[int, dict[int, _Line]] = defaultdict(dict)
    for part, voice in sorted(set(notes[["part", "voice"]].tolist())):
        rows = np.flatnonzero((notes["part"] == part) & (notes["voice"] == voice))
        written = _written_times(piece, starts, np.append(onset[rows], end[rows]))
        found: defaultdict[tuple[Fraction, int, Fraction], list[int]] = defaultdict(list)
        columns = (rows, onset[rows], end[rows], notes["link"][rows])
        for row, begins, ends, link in zip(*(each.tolist() for each in columns), strict=True):
            start, stop = written[begins], written[ends]
            if ends > begins and stop <= start:
                stop = start + _SHORTEST
            # Grace notes come first, one after another in the order of the source.
            found[start, link if stop == start else 1 << 31, -stop].append(row)
        chords[part][voice] = [Event(at[0], -at[2], tuple(found[at])) for at in sorted(found)]
    return chords


def _bars(piece: "Piece", starts: list[Fraction], end: Fraction) -> list[Bar]:
    bars = [
        Bar(start, stop, number, (numerator, denominator), _exact(missing))
        for start, stop, (_, number, numerator, denominator, missing) in zip(
            starts, [*starts[1:], end], piece.bars.tolist(), strict=True
        )
    ]
    last = bars[-1]
    stop = last.start + last.full - last.missing
    if len(bars) > 1 and last.start < end <= stop - bars[0].missing:  # it completes the pickup
        stop -= bars[0].missing
    bars[-1] = last._replace(stop=max(stop, end))
    return bars


def _staves(voices: dict[int, _Line], pitch: Ints) -> list[list[_Line]]:
    """The lines on each staff of a part: two staves where it spans the keyboard."""
    rows = [row for line in voices.values() for each in line for row in each.rows]
    ranked = np.sort(pitch[rows]).tolist() or [_MIDDLE_C]
    low, bass, treble, high = (ranked[len(ranked) * n // 100] for n in (10, 25, 75, 90))
    wide = low < 55 and high > 65
    lines = [line for voice, line in voices.items() if voice or not wide]
    # Voices keep their order, so the only choice is where the lower staff takes over.
    gains = [len(line) * (_height(line, pitch) - (bass + treble) / 2) for line in lines]
    upper = 1 + int(np.argmax(np.cumsum(gains))) if wide and lines else len(lines)
    staves = []
    for own, right_hand in ((lines[:upper], True), (lines[upper:], False)):
        hand = [
            each._replace(rows=tuple(r for r in each.rows if (pitch[r] >= _MIDDLE_C) == right_hand))
            for each in (voices.get(0, []) if wide else [])
        ]
        layers = [_layers(line) for line in (*own, [each for each in hand if each.rows]) if line]
        staves.append([each[0] for each in layers] + [more for each in layers for more in each[1:]])
    return list(filter(None, staves)) or [[[]]]


def _height(line: _Line, pitch: Ints) -> float:
    rows = [row for each in line for row in each.rows]
    return float(pitch[rows].mean()) if rows else _MIDDLE_C


def _layers(chords: _Line) -> list[_Line]:
    """Chords shared out among as few lines as keeps them from overlapping."""
    layers: list[_Line] = []
    for each in chords:
        free = next((layer for layer in layers if layer[-1].stop <= each.start), None)
        if free is None:
            layers.append([each])
        else:
            free.append(each)
    return layers


def _in_bars(
    line: _Line, bars: list[Bar], starts: list[Fraction], every_bar: bool
) -> dict[int, _Line]:
    contents: defaultdict[int, _Line] = defaultdict(list)
    for each in line:
        index = max(bisect_right(starts, each.start) - 1, 0)
        contents[index].append(each)
        while bars[index].stop < each.stop:
            contents[index := index + 1].append(each)
    indexes = range(len(bars)) if every_bar else contents
    return {index: _values(contents[index], bars[index]) for index in indexes}


def _values(chords: _Line, bar: Bar) -> _Line:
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
        for start, stop in pairwise(_cuts(max(begins, bar.start), min(ends, bar.stop), bar))
    ]


def _cuts(start: Fraction, stop: Fraction, bar: Bar) -> list[Fraction]:
    """Where to divide a stretch of a bar so that each piece is one note value."""
    # On export, music21 would move whatever straddles the end of the metre into the next bar.
    for barline in (bar.start + bar.full, bar.start + bar.full - bar.missing):
        if start < barline < stop:
            return _cuts(start, barline, bar)[:-1] + _cuts(barline, stop, bar)
    cuts = [start]
    while (left := stop - cuts[-1]) and not (left <= 14 and _is_one_value(left)):
        past_beat = (cuts[-1] - bar.start + bar.missing) % 1
        if past_beat and left > 1 - past_beat:
            left = 1 - past_beat
        elif left > 1:
            left = Fraction(min(int(left), 8))
        if not _is_one_value(left):  # the largest power of two in it, keeping any tuplet
            left = Fraction(1 << (left.numerator.bit_length() - 1), left.denominator)
        cuts.append(cuts[-1] + left)
    return [*cuts, stop]


def _is_one_value(length: Fraction) -> bool:
    """Whether one note shows it: plain or dotted, or plain within a tuplet."""
    odd = _odd_part(length.numerator)
    return odd == 1 or (odd in (3, 7) and length.denominator.bit_count() == 1)
