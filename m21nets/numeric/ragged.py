"""Sums over many short runs of an array at once."""

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints


def ragged_range(lengths: Ints) -> Ints:
    """
    >>> ragged_range(np.array([2, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    steps: Ints = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    return steps


def window_sums(values: Floats | Ints | Bools, first: Ints, count: Ints | int) -> Floats:
    """The sum of `count` values from each place in `first`.

    >>> window_sums(np.array([1, 2, 3, 4]), np.array([0, 2]), 2).tolist()
    [3.0, 7.0]
    """
    totals = np.zeros(len(values) + 1)
    values.cumsum(out=totals[1:], dtype=np.float64)
    sums: Floats = totals[first + count] - totals[first]
    return sums


def ranks(groups: Ints) -> Ints:
    """How many equal values come before each value of a sorted array.

    >>> ranks(np.array([4, 4, 7, 7, 7])).tolist()
    [0, 1, 0, 1, 2]
    """
    return np.arange(len(groups)) - np.searchsorted(groups, groups)
