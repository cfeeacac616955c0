"""Sums over many short runs of an array at once."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from m21nets.numeric.arrays import Bools, Floats, Ints


def ragged_range(lengths: Ints) -> Ints:
    """The numbers from 0 up to each length, end to end.

    >>> ragged_range(np.array([2, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    steps: Ints = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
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
    return np.arange(len(groups)) - groups.searchsorted(groups)


class Runs:
    """Runs of the given lengths, none empty, laid end to end in one array.

    >>> runs = Runs(np.array([2, 3]))
    >>> runs.expand(np.array([10, 20])).tolist(), runs.sum(runs.offsets).tolist()
    ([10, 10, 20, 20, 20], [1.0, 3.0])
    """

    def __init__(self, lengths: Ints) -> None:
        self.lengths = lengths
        self.last: Ints = lengths.cumsum() - 1  # the index of each run's last element
        self.first: Ints = self.last - lengths + 1
        self.offsets: Ints = np.arange(lengths.sum()) - self.first.repeat(lengths)  # within its run

    def expand[Values: NDArray[Any]](self, values: Values) -> Values:
        """One value of each run, repeated for all its elements."""
        return cast(Values, values.repeat(self.lengths))

    def counting_from(self, starts: Ints) -> Ints:
        """For each run, consecutive numbers from its own start."""
        return starts.repeat(self.lengths) + self.offsets

    def sum(self, values: Floats | Bools) -> Floats:
        """The total of each run."""
        return np.add.reduceat(values, self.first, dtype=np.float64)

    def mean(self, values: Floats | Bools) -> Floats:
        """The mean of each run, summed in single precision for speed."""
        means: Floats = np.add.reduceat(values, self.first, dtype=np.float32) / self.lengths
        return means
