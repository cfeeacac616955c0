"""Times are floats in quarter notes; these functions make equal times compare equal."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from m21nets.numeric.arrays import Floats, Ints

TICKS_PER_QUARTER = 1024 * 9 * 5 * 7 * 11 * 13
# Wide enough for triplets typed with three decimals, and for the sum of two of them.
_TYPED_ERROR = 0.0012
_COMMON_DIVISIONS = (140, 96)  # quintuplets and septuplets; then, prevailing, twos and threes
_NOTE_VALUES = (1 / 16, 1 / 12, 1 / 8, 1 / 6, 1 / 4, 1 / 3, 1 / 2, 1)  # the last that fits prevails


def ticks(times: ArrayLike) -> Ints:
    """Times as whole numbers, fine enough to hold any notated rhythm exactly."""
    return np.rint(np.asarray(times, np.float64) * TICKS_PER_QUARTER).astype(np.int64)


def tidy(times: ArrayLike) -> Floats:
    """Remove the noise of float arithmetic, moving no time by more than 1e-7."""
    exact: Floats = np.rint(np.asarray(times, np.float64) * TICKS_PER_QUARTER)
    return exact / TICKS_PER_QUARTER + 0.0  # adding 0 turns -0.0 into 0.0


def tidy_time(time: float) -> float:
    """`tidy` for a single time, without the cost of an array."""
    return round(time * TICKS_PER_QUARTER) / TICKS_PER_QUARTER


def snap(times: ArrayLike) -> Floats:
    """Times as they must be before they are compared or used as symbols.

    >>> snap([0.333, 1 / 3, 1 - 2 / 3]).tolist() == [1 / 3] * 3
    True
    """
    given = np.asarray(times, dtype=np.float64)
    snapped = tidy(given)
    for division in _COMMON_DIVISIONS:
        nearest = np.rint(given * division) / division
        snapped = np.where(np.abs(nearest - given) < _TYPED_ERROR, nearest, snapped)
    return snapped


def snap_spans(onset: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Snap both ends of each note. However short one is, it does not become a grace note."""
    first, last = snap(onset), snap(end)
    if (vanished := (last <= first) & (end > onset)).any():
        last[vanished] = snap(first[vanished] + 1 / 96)
    return first, last


def as_fraction(time: float) -> Fraction:
    """The exact value of a snapped time."""
    return Fraction(round(time * TICKS_PER_QUARTER), TICKS_PER_QUARTER)


def written_ends(onset: Floats, duration: Floats) -> Floats:
    """Where notes end on paper, given that a sequencer lets go of each a little early.

    >>> written_ends(np.array([0, 0.2, 1]), np.array([0.198, 0.475, 1.9])).tolist()
    [0.2, 0.7, 3.0]
    """
    slack = np.minimum(0.12 * duration + 0.005, 0.45)
    written = duration
    for value in _NOTE_VALUES:
        longer = np.ceil(duration / value - 1e-9) * value
        written = np.where(longer - duration < slack, longer, written)
    # A note that stops just short of another's onset reaches it, whatever tuplet that makes.
    onsets = np.append(np.sort(onset), np.inf)
    following = onsets[np.searchsorted(onsets, onset + duration - 1e-9)]
    end = np.where(
        following - onset - duration < np.minimum(slack, 0.02), following, onset + written
    )
    exact = np.abs(duration * 24 - np.rint(duration * 24)) < 1e-6
    return np.where(exact, onset + duration, end)


def off_the_grid(onset: Floats) -> bool:
    """Whether most steps between sorted onsets are no note value, as when a person plays."""
    steps = np.diff(snap(onset))
    twenty_fourths = steps[steps > 0] * 24
    off_grid = np.abs(twenty_fourths - np.rint(twenty_fourths)) > 0.05
    return bool(2 * off_grid.sum() > len(off_grid))
