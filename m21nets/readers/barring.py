"""Lining up the bars of several parts, and turning barlines into the table of bars."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Table
from m21nets.score.bars import bar_table, bars_from_starts, display_bars
from m21nets.score.metre import Metre, quarters_in
from m21nets.score.timing import tidy

_ROUNDING = 0.04  # quarter notes that rounded tuplets can gain or lose in a bar


class StaffBar(NamedTuple):
    """One part's view of a bar. `number` is None if unprinted, `metre` if unchanged or unknown."""

    length: float
    number: int | None = None
    metre: Metre | None = None
    resting: bool = False  # it holds a whole-bar rest, whose length says little


class Barlines(NamedTuple):
    """The start of each bar and the end of the last, with numbers and metres as in `StaffBar`."""

    edges: Sequence[float] | Floats = (0.0,)
    numbers: Sequence[int | None] = ()
    metres: Sequence[Metre | None] = ()


def line_up(staves: Sequence[Sequence[StaffBar]]) -> tuple[list[float], Barlines]:
    """The edges of each staff's bars, staff after staff, and the barlines of the piece.

    At each barline all staves wait for the longest, so that none drifts after an irregular bar.
    A staff that is barred in another way, as in polymetre, keeps its own time.
    """
    leader = max(staves, key=lambda staff: (len(staff), any(bar.metre for bar in staff)))
    leader_full = _full_lengths(leader)
    leader_end = sum(_lengths([leader], leader_full))
    own_lengths: list[list[float] | None] = []
    for staff in staves:
        full = _full_lengths(staff) if any(bar.metre for bar in staff) else leader_full
        in_step = full[: len(staff)] == leader_full[: len(staff)]
        stops_early = in_step and len(staff) < len(leader)  # or else it omits some barlines
        shares_barlines = not in_step and len(staff) == len(leader)  # as 2/4 may with 6/8
        if stops_early or shares_barlines:  # if it ends with the others, its own time is right
            in_step = abs(sum(_lengths([staff], full)) - leader_end) > _ROUNDING
        own_lengths.append(None if in_step else _lengths([staff], full))
    together = [staff for staff, own in zip(staves, own_lengths, strict=True) if own is None]
    edges = list(accumulate(_lengths(together, leader_full), initial=0.0))
    starts: list[float] = []
    for staff, own in zip(staves, own_lengths, strict=True):
        starts += (edges if own is None else list(accumulate(own, initial=0.0)))[: len(staff) + 1]
    return starts, Barlines(edges, [bar.number for bar in leader], [bar.metre for bar in leader])


def _carried(metres: Sequence[Metre | None]) -> list[Metre]:
    """The metre in force in each bar; nothing if none is ever stated."""
    current = next(filter(None, metres), None)
    return [current := metre or current for metre in metres] if current else []


def _full_lengths(staff: Sequence[StaffBar]) -> list[float]:
    return list(map(quarters_in, _carried([bar.metre for bar in staff]))) or [0.0] * len(staff)


def _lengths(staves: Sequence[Sequence[StaffBar]], full: list[float]) -> list[float]:
    """The length of each bar that some staves share; `full` is 0 where there is no metre."""
    longest = [0.0] * max(map(len, staves))
    for staff in staves:
        for index, (length, _, _, resting) in enumerate(staff):
            if resting and full[index]:  # a whole rest fills any bar, even a pickup
                length = min(length, full[index]) if index else 0.0
            if length > longest[index]:
                longest[index] = length
    if longest and not longest[0]:
        longest[0] = min(full[0], max(staff[0].length for staff in staves if staff))
    return [
        length if length == expected != 0 else _meant(length, expected)
        for length, expected in zip(longest, full, strict=False)
    ]


def _meant(length: float, full: float) -> float:
    """A bar that is empty, or misses its metre by less than a note, is meant to be full."""
    miss = abs(length - full)
    no_note_value = miss < 0.125 and abs(miss * 48 - round(miss * 48)) > 1e-6
    if full and (not length or miss < _ROUNDING or no_note_value):
        return full
    return length or 4.0


def table_of_bars(
    barlines: Barlines, end: float, movements: Sequence[float] = ()
) -> tuple[Table, bool]:
    """The bars of a piece whose last note stops at `end`, and whether they mean anything."""
    metres = _carried(barlines.metres)
    if not metres and len(barlines.edges) < 3:
        return display_bars(0, end), False
    edges = tidy(barlines.edges)
    openings = np.searchsorted(edges, np.subtract(movements, 1e-6)).tolist() if movements else [0]
    if metres:
        bars = bar_table(edges[:-1], float(edges[-1]), None, metres, openings)
    else:
        bars = bars_from_starts(edges[:-1], float(edges[-1]))
    for row, stop in pairwise([*openings, len(bars)]):
        printed = barlines.numbers[row:stop]
        if printed.count(None) < len(printed):
            bars["number"][row:stop] = _numbers(printed, (bars["missing"][row:stop] == 0).tolist())
    return bars, True


def _numbers(printed: Sequence[int | None], complete: list[bool]) -> list[int]:
    """Count on through unnumbered bars, but never up to the next printed number."""
    following, ahead = np.inf, []
    for number in reversed(printed):
        ahead.append(following := following if number is None else number)
    numbers: list[int] = []
    for number, counts, limit in zip(printed, complete, reversed(ahead), strict=True):
        if number is None and numbers:
            number = numbers[-1] + (counts and numbers[-1] + 1 != limit)
        elif number is None:
            first = next(index for index, known in enumerate(printed) if known is not None)
            number = int(limit) - 1 - sum(complete[1:first])
        numbers.append(number)
    return numbers
