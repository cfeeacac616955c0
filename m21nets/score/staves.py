"""Laying a piece out as a score would show it: its bars, its staves, and the layers on each."""

from bisect import bisect_right, insort
from collections import defaultdict
from fractions import Fraction
from heapq import heappop, heappush
from itertools import accumulate
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.score.bars import bar_indexes
from m21nets.score.note_values import Bar, Event, exact, note_values, place_in_bars, written_times
from m21nets.score.signs import Clef
from m21nets.score.staff_signs import MIDDLE_C, needs_two_staves, stated_clefs, usual_clef

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_SHORTEST = Fraction(1, 16)
_AFTER_GRACE_NOTES = 1 << 31


class Staff(NamedTuple):
    """Each layer maps the index of a bar to the single note values that fill it.

    The first layer has every bar, and the others only those in which they sound. The first of the
    `clefs` is in force at the start.
    """

    part: int
    number: int
    clefs: list[Clef]
    layers: list[dict[int, list[Event]]]
    voices: list[int]  # of each layer; 0 for one that takes what overlaps in a voice
    fermatas: set[Fraction]
    guessed: bool  # the source gives it no clef


type _Line = list[Event]
type _Voices = dict[int, _Line]


def lay_out(piece: "Piece", *, crossing: bool = False) -> tuple[list[Bar], list[Staff]]:
    """The bars and, top down, the staves, with the rhythms of `piece.timing`.

    Staves and clefs are the source's, if it has any. With `crossing`, a voice that crosses between
    staves is kept whole in each bar, on the staff that has most of it.
    Times that no tuplet can show are rounded to a sixteenth of a quarter note or a coarser grid.
    """
    starts = list(accumulate(map(exact, np.diff(piece.bars["start"], prepend=0).tolist())))
    chords = _chords(piece, starts, _home_staves(piece) if crossing else piece.notes["staff"])
    stops = (
        each.stop
        for part in chords.values()
        for voices in part.values()
        for line in voices.values()
        for each in line
    )
    bars = _bars(piece, starts, max(stops, default=starts[0]))
    fermatas: defaultdict[tuple[int, int], set[Fraction]] = defaultdict(set)
    for sign in piece.notation.fermatas:
        fermatas[sign.part, sign.staff].add(_on_paper(sign.time, bars))
    barlines = {_on_paper(sign.time, bars) for sign in piece.notation.barlines}
    pitch, stated, staves = piece.notes["pitch"], stated_clefs(piece), []
    for part in piece.parts or [1]:
        clefs, name = stated.get(part, {}), piece.parts.get(part, "")
        own = {number: chords[part].get(number, {}) for number in sorted({*chords[part], *clefs})}
        if len(own) < 2 and not clefs:
            own = _by_range(next(iter(own.values()), {}), name, pitch)
        for number, voices in own.items():
            lines = _lines(voices) or [(0, [])]
            rows = [row for _, line in lines for each in line for row in each.rows]
            shown = clefs.get(number) or [usual_clef(name if len(own) < 2 else "", pitch[rows])]
            held = fermatas[part, number]
            signs = {*held, *barlines, *(_on_paper(clef.time, bars) for clef in shown)}
            layers = [
                _in_bars(line, bars, signs, every_bar=not n) for n, (_, line) in enumerate(lines)
            ]
            numbers = [voice for voice, _ in lines]
            staves.append(Staff(part, number, shown, layers, numbers, held, number not in clefs))
    return bars, staves


def _on_paper(time: float, bars: list[Bar]) -> Fraction:
    index, offset = place_in_bars(bars, time)
    return bars[index].start + offset


def _home_staves(piece: "Piece") -> Ints:
    """For each note, the staff on which its voice has most notes in its bar."""
    notes = piece.notes
    bar = bar_indexes(piece.bars, notes["onset"])
    places = np.column_stack([notes["part"], notes["voice"], bar, notes["staff"]])
    found, index, counts = np.unique(places, axis=0, return_inverse=True, return_counts=True)
    by_count = found[counts.argsort(kind="stable")].tolist()
    homes = {(part, voice, bar): staff for part, voice, bar, staff in by_count}
    home = np.array([homes[part, voice, bar] for part, voice, bar, _ in found.tolist()], np.int64)
    return np.where(notes["voice"] == 0, notes["staff"], home[index.reshape(-1)])


def _chords(piece: "Piece", starts: list[Fraction], staff: Ints) -> dict[int, dict[int, _Voices]]:
    """For each part, staff and voice, its notes grouped by when they start and stop, in order."""
    notes, (onset, end) = piece.notes, piece.timing
    lines: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row, line in enumerate(notes[["part", "voice"]].tolist()):
        lines[line].append(row)
    chords: defaultdict[int, dict[int, _Voices]] = defaultdict(dict)
    for (part, voice), rows in sorted(lines.items()):
        written = written_times(piece.bars, starts, np.append(onset[rows], end[rows]))
        found: defaultdict[tuple[Fraction, int, Fraction, int], list[int]] = defaultdict(list)
        columns = (onset[rows], end[rows], notes["link"][rows], staff[rows])
        for row, begins, ends, link, number in zip(
            rows, *(each.tolist() for each in columns), strict=True
        ):
            start, stop = written[begins], written[ends]
            if ends > begins and stop <= start:
                stop = start + _SHORTEST
            # Grace notes come first, one after another in the order of the source.
            found[start, link if stop == start else _AFTER_GRACE_NOTES, -stop, number or 1].append(
                row
            )
        for place in sorted(found):
            line_on_staff = chords[part].setdefault(place[3], {}).setdefault(voice, [])
            line_on_staff.append(Event(place[0], -place[2], tuple(found[place])))
    return chords


def _bars(piece: "Piece", starts: list[Fraction], end: Fraction) -> list[Bar]:
    bars = [
        Bar(start, stop, number, (numerator, denominator), exact(missing))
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


def _by_range(voices: _Voices, name: str, pitch: Ints) -> dict[int, _Voices]:
    """The voices on each staff of a part that names none: two where it spans the keyboard."""
    rows = [row for line in voices.values() for each in line for row in each.rows]
    if not needs_two_staves(name, pitch[rows]):
        return {1: voices}
    middle = np.quantile(pitch[rows], [0.25, 0.75], method="higher").mean()
    named = [(voice, line) for voice, line in voices.items() if voice]
    # Voices keep their order, so the only choice is where the lower staff takes over.
    gains = [len(line) * (_height(line, pitch) - middle) for _, line in named]
    upper = 1 + int(np.argmax(np.cumsum(gains))) if named else 0
    staves = [dict(named[:upper]), dict(named[upper:])]
    for staff, right_hand in zip(staves, (True, False), strict=True):
        hand = (
            each._replace(rows=tuple(r for r in each.rows if (pitch[r] >= MIDDLE_C) == right_hand))
            for each in voices.get(0, [])
        )
        if line := [each for each in hand if each.rows]:
            staff[0] = line
    return dict(enumerate(filter(None, staves), 1))


def _height(line: _Line, pitch: Ints) -> float:
    return float(pitch[[row for each in line for row in each.rows]].mean())


def _lines(voices: _Voices) -> list[tuple[int, _Line]]:
    """The first layer of each voice with its number, and then the layers of what overlaps."""
    layers = {voice: _layers(line) for voice, line in voices.items()}
    firsts = [(voice, own[0]) for voice, own in layers.items()]
    return firsts + [(0, line) for own in layers.values() for line in own[1:]]


def _layers(chords: _Line) -> list[_Line]:
    """Chords shared out among as few lines as keeps them from overlapping, the first preferred."""
    layers: list[_Line] = []
    free: list[int] = []
    sounding: list[tuple[Fraction, int]] = []
    for each in chords:
        while sounding and sounding[0][0] <= each.start:
            heappush(free, heappop(sounding)[1])
        index = heappop(free) if free else len(layers)
        if index == len(layers):
            layers.append([])
        layers[index].append(each)
        heappush(sounding, (each.stop, index))
    return layers


def _in_bars(
    line: _Line, bars: list[Bar], signs: set[Fraction], every_bar: bool
) -> dict[int, _Line]:
    contents: defaultdict[int, _Line] = defaultdict(list)
    for each in line:
        index = max(bisect_right(bars, each.start, key=attrgetter("start")) - 1, 0)
        contents[index].append(each)
        while bars[index].stop < each.stop:
            contents[index := index + 1].append(each)
    for time in sorted(signs) if every_bar else ():  # a rest is divided where a sign stands
        index = max(bisect_right(bars, time, key=attrgetter("start")) - 1, 0)
        if not any(each.start <= time < each.stop for each in contents[index]):
            insort(contents[index], Event(time, time), key=attrgetter("start"))
    indexes = range(len(bars)) if every_bar else contents
    return {index: note_values(contents[index], bars[index]) for index in indexes}
