"""The table of bars, and where a time falls in it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.metre import bar_lengths, beat_lengths, guess_metre, quarters_in
from m21nets.score.timing import snap, tidy

BAR_DTYPE = np.dtype(
    [
        ("start", "f8"),
        ("number", "i4"),  # as printed
        ("numerator", "i2"),
        ("denominator", "i2"),
        ("missing", "f8"),  # quarter notes that a pickup lacks at its start
    ]
)
_SAME_TIME = 1e-6


def bar_table(
    start: Floats,
    end: float,
    number: ArrayLike | None,
    metre: ArrayLike,
    openings: Sequence[int] = (0,),
) -> Table:
    """Bars from their starts and (numerator, denominator) pairs, with the pickups found.

    Without printed numbers, an opening pickup is bar 0 and the first full bar is bar 1.
    `openings` are the rows at which movements start.
    """
    bars = np.zeros(len(start), BAR_DTYPE)
    bars["start"] = start
    bars["numerator"], bars["denominator"] = (
        zip(*metre, strict=True) if isinstance(metre, list) else np.transpose(metre)
    )
    full = bar_lengths(bars)
    length = np.concatenate((start[1:], (end,))) - start
    lacking = np.maximum(tidy(full - length), 0)
    for row in openings:
        if row + 1 < len(bars):
            bars["missing"][row] = lacking[row]
    # A bar split by a repeat sign or a double bar: the second half leads into the next bar.
    for index in (lacking[:-1] * lacking[1:]).nonzero()[0].tolist():
        halves = abs(length[index] - lacking[index + 1]) < _SAME_TIME
        if halves and not bars["missing"][index]:
            bars["missing"][index + 1] = lacking[index + 1]
    if number is None:
        for row, stop in pairwise([*openings, len(bars)]):
            bars["number"][row:stop] = (bars["missing"][row:stop] == 0).cumsum()
    else:
        bars["number"] = number
    return bars


def bars_from_starts(start: Floats, end: float) -> Table:
    """Bars of which only the starts are known: each takes the metre that its length suggests."""
    length = snap(np.diff(start))
    if not len(length):
        return bar_table(start, end, None, (4, 4))
    usual = float(np.sort(length)[len(length) // 2])
    length = np.append(length, usual)
    # A short bar that stands alone is a pickup or half a bar, not a change of metre.
    repeated = np.diff(length, prepend=0) * np.diff(length, append=0) == 0
    length = np.where((length < usual) & ~repeated, usual, length)
    denominator = np.select([length % 1 == 0, length % 0.5 == 0], [4, 8], 16)
    numerator = np.clip(np.rint(length * denominator / 4), 1, np.iinfo(np.int16).max)
    return bar_table(start, end, None, np.column_stack([numerator, denominator]))


def display_bars(first: float, end: float) -> Table:
    """Bars of four quarter notes, for music whose metre is unknown; bar 1 starts at time 0."""
    index = np.arange(min(np.floor(first / 4), 0), max(np.ceil(end / 4), 1))
    return bar_table(4.0 * index, 4 * index[-1] + 4, index + 1, (4, 4))


def guessed_bars(onset: Floats, end: Floats) -> Table:
    """Bars in the metre that the accents of some notes suggest."""
    metre, downbeat = guess_metre(onset, end)
    length = quarters_in(metre)
    starts = np.arange(downbeat, end.max() + 1, length)
    return bar_table(starts, starts[-1] + length, None, metre)


def bar_indexes(bars: Table, times: ArrayLike) -> Ints:
    """The row of `bars` in which each time falls."""
    indexes: Ints = bars["start"][1:].searchsorted(np.add(times, _SAME_TIME), "right")
    return indexes


def bar_and_beat(bars: Table, times: ArrayLike) -> tuple[Ints, Floats]:
    """The printed bar number and the beat, counted from 1, of each time."""
    index = bar_indexes(bars, times)
    into_bar = times - (bars["start"] - bars["missing"])[index]
    return bars["number"][index], tidy(1 + into_bar / beat_lengths(bars)[index])


def metrical_strength(bars: Table, times: ArrayLike) -> Floats:
    """1 on a downbeat, 1/2 in the middle of four beats, 1/4 on another beat, 0 between beats."""
    beat = snap(bar_and_beat(bars, times)[1])
    beats_in_bar = bar_lengths(bars) / beat_lengths(bars)
    middle = (beats_in_bar[bar_indexes(bars, times)] == 4) & (beat == 3)
    return np.select([beat == 1, middle, beat % 1 == 0], [1, 0.5, 0.25], 0.0)
