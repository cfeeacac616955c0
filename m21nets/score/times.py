"""Times are floats in quarter notes; these functions make equal times compare equal."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from m21nets.score.arrays import Floats, Ints

TICKS_PER_QUARTER = 1024 * 9 * 5 * 7 * 11 * 13
# Wide enough for triplets typed with three decimals, and for the sum of two of them.
_TYPED_ERROR = 0.0012
_COMMON_DIVISIONS = (140, 96)  # quintuplets and septuplets; then, prevailing, twos and threes


def ticks(times: ArrayLike) -> Ints:
    """Times as whole numbers, fine enough to hold any notated rhythm exactly."""
    return np.rint(np.multiply(times, TICKS_PER_QUARTER, dtype=np.float64)).astype(np.int64)


def tidy(times: ArrayLike) -> Floats:
    """Remove the noise of float arithmetic, moving no time by more than 1e-7."""
    return ticks(times) / TICKS_PER_QUARTER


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


def as_fraction(time: float) -> Fraction:
    """The exact value of a snapped time."""
    return Fraction(round(time * TICKS_PER_QUARTER), TICKS_PER_QUARTER)
