"""Sizes of intervals, judged from their semitones alone so that spelling plays no part.

The unit is half a step of the staff: 2 for any second, 4 for any third, and 7 for the tritone,
which may be a fourth (6) or a fifth (8). Two sizes agree if they differ by 1 at most.
"""

import numpy as np

from m21nets.numeric.arrays import Bools, Ints

STEP, OCTAVE = 2, 14  # the sizes of a second and an octave
_WITHIN_OCTAVE = np.array([0, 2, 2, 4, 4, 6, 7, 8, 10, 10, 12, 12])  # by semitones
_RISING = _WITHIN_OCTAVE[np.arange(128) % 12] + OCTAVE * (np.arange(128) // 12)
_SIZES = np.append(_RISING, -_RISING[:0:-1]).astype(np.int16)  # negative indexes fall


def interval_size(semitones: Ints) -> Ints:
    """The size of each interval, negative if it falls.

    >>> interval_size(np.array([1, 2, -3, -4, 6, 12])).tolist()
    [2, 2, -4, -4, 7, 14]
    """
    sizes: Ints = _SIZES.take(semitones)
    return sizes


def staff_steps(sizes: Ints) -> Ints:
    """Sizes as symbols, for which the tritone must be filed somewhere: with the fifths.

    >>> staff_steps(np.array([2, -4, -7, 8])).tolist()
    [1, -2, -4, 4]
    """
    steps: Ints = np.sign(sizes) * ((np.abs(sizes) + 1) // STEP)
    return steps


def written_steps(semitones: Ints, fifths: Ints) -> Ints:
    """The steps of the staff in spelled intervals, from their changes of pitch and of ``tpc``.

    >>> written_steps(np.array([3, 3]), np.array([9, -3])).tolist()  # A flat to B, A to C
    [1, 2]
    """
    steps: Ints = (7 * semitones - fifths) // 12
    return steps


def at_fourth_or_fifth(semitones: Ints) -> Bools:
    """Whether each interval is a perfect fourth or fifth, up or down, in any octave."""
    within_octave = semitones % 12
    perfect: Bools = (within_octave == 5) | (within_octave == 7)
    return perfect
