"""Metre: how long bars and beats are, and what pulse the notes suggest where none is written."""

from math import ceil

import numpy as np

from m21nets.numeric.arrays import Floats, Table

type Metre = tuple[int, int]
_ACCENT_GRID = 2  # accents are counted on eighth notes
_LONGEST_ACCENT = 4  # quarter notes; a longer note is no more of an accent
_DOWNBEAT_AT_ZERO = 1.3  # most sources put a downbeat at time 0


def checked_metre(numerator: int, denominator: int) -> Metre:
    """A time signature, or ValueError if no score could have it."""
    if not (0 < numerator < 10_000 and 0 < denominator < 10_000):
        raise ValueError(f"{numerator}/{denominator} is not a metre")
    return numerator, denominator


def quarters_in(metre: Metre) -> float:
    """The length of a full bar."""
    return 4 * metre[0] / metre[1]


def bars_to_fill(quarters: float, metre: Metre) -> int:
    """How many bars a passage takes, the last of which may not be full."""
    return ceil((quarters - 1e-9) / quarters_in(metre))


def bar_lengths(bars: Table) -> Floats:
    """Quarter notes in a full bar of the metre of each row of a table of bars."""
    lengths: Floats = 4.0 * bars["numerator"] / bars["denominator"]
    return lengths


def beat_lengths(bars: Table) -> Floats:
    """Quarter notes in one beat of each bar: 1.5 in 6/8."""
    numerator = bars["numerator"]
    compound = (numerator % 3 == 0) & (numerator > 3)
    lengths: Floats = np.where(compound, 12.0, 4.0) / bars["denominator"]
    return lengths


def pulse(onsets: Floats, *, quantile: float | None = None) -> float:
    """The usual time from one onset to the next, or 1 if there is no next.

    It is the geometric mean of the rising steps, or the step at `quantile` among them.

    >>> pulse(np.array([0, 1, 1, 5.0])), pulse(np.array([0, 1, 2, 6.0]), quantile=0.5)
    (2.0, 1.0)
    """
    steps = np.diff(onsets)
    steps = steps[steps > 0]
    if not len(steps):
        return 1.0
    if quantile is None:
        return float(np.exp(np.log(steps).mean()))
    return float(np.sort(steps)[int(len(steps) * quantile + 1e-9)])


def weighted_pulse(onsets: Floats) -> tuple[float, float]:
    """The pulse that fills most of the time, and how many pulses there are; needs two onsets.

    Weighing each step by its length hides the tiny ones within a chord that is played by hand.

    >>> weighted_pulse(np.array([0, 1, 1, 2, 50.0]))
    (1.0, 4.0)
    """
    steps = np.diff(onsets)
    steps = np.sort(steps[steps > 0])
    steps = np.minimum(steps, steps[(len(steps) - 1) * 9 // 10])  # long silences do not count
    time = steps.sum()
    usual = float(np.exp(steps @ np.log(steps) / time))
    return usual, float(time / usual + 1)


def guess_metre(onset: Floats, end: Floats) -> tuple[Metre, float]:
    """Whichever of 4/4, 3/4 and 6/8 fits the long notes best, and a downbeat before the first."""
    origin = np.floor(onset[0] / 12) * 12 - 12  # whole bars before time 0, in any of the metres
    place = (onset - origin) * _ACCENT_GRID
    on_grid = place == np.rint(place)
    weight = np.sqrt(np.minimum(end - onset, _LONGEST_ACCENT))[on_grid]
    accent = np.bincount(place[on_grid].astype(np.intp), weight, minlength=48)
    centred = accent - accent.mean()

    def autocorrelation(*lags: int) -> float:
        return float(np.mean([centred[lag:] @ centred[:-lag] for lag in lags]))

    if autocorrelation(8, 16) >= autocorrelation(6, 12, 18):
        metre = 4, 4
    else:
        metre = (6, 8) if autocorrelation(3) > autocorrelation(2, 4) else (3, 4)
    period = int(quarters_in(metre) * _ACCENT_GRID)
    totals = np.bincount(np.arange(len(accent)) % period, accent)
    totals[0] *= _DOWNBEAT_AT_ZERO
    return metre, float(origin + totals.argmax() / _ACCENT_GRID)
