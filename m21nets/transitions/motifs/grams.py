"""What a suffix index tells about each position of its text."""

import numpy as np

from m21nets.score.arrays import Ints
from m21nets.transitions.suffixes import SuffixIndex


def gram_groups(index: SuffixIndex, length: int) -> Ints:
    """A number for each position, the same wherever the same `length` symbols begin."""
    return np.cumsum(index.shared[:-1] < length, dtype=np.intp)[index.rows]


def longest_repeats(index: SuffixIndex) -> Ints:
    """How many symbols from each position on are also found somewhere else."""
    longest: Ints = np.maximum(index.shared[:-1], index.shared[1:])[index.rows]
    return longest
