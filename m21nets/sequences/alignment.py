"""Aligning many pairs of sequences at once, with affine gaps and with jumps."""

from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Ints

_UNREACHED = -12_000  # below any total, and far enough above the end of 16-bit numbers


class Penalties(NamedTuple):
    """What it costs to leave the diagonal, in the units of the table of scores."""

    gap: int  # to pass over a symbol of the first sequence, or one or two of the second
    extension: int  # for each further symbol of the first
    jump: int  # to carry on anywhere in the second


def alignment_scores(
    first: Ints, second: Ints, lengths: Ints, table: Ints, penalties: Penalties
) -> Ints:
    """How well all of each first sequence can be found in its second.

    The first is followed from start to end. The second may be left unfinished, or gone through
    in another order or several times, at the cost of a jump. That leaves no cell of a row
    dependent on another, so that a row is worked out for all pairs together.

    Each column of `first` and `second` holds one sequence, and `lengths` are those of the first.
    Matching two symbols scores ``table[one + other]``, or ``table[-1]`` if their sum is past the
    end, which is how the second sequences are padded. Totals must lie within ±12,000.

    >>> table = np.array([-2, -2, 3, -2, -2], np.int16)  # 3 where the symbols are equal
    >>> first, second = np.array([[0, 1, 2, 0, 1, 2]]).T, np.array([[0, 1, 2]]).T
    >>> alignment_scores(first, 2 - second, np.array([6]), table, Penalties(2, 1, 4)).tolist()
    [14]
    """
    gap, extension, jump = map(np.int16, penalties)
    # Row `start + j` holds the best total with `j` symbols of the second sequence used.
    start, shape = 2, (len(second) + 3, second.shape[1])
    totals, in_gap = np.full((2, *shape), _UNREACHED, np.int16)
    totals[start] = 0
    best = np.zeros((len(first) + 1, shape[1]), np.int16)
    for done, symbols in enumerate(first):
        opened = totals - gap
        matched = np.maximum(opened[: -start - 1], opened[1:-start])
        np.maximum(matched, totals[start:-1], out=matched)
        np.maximum(matched, best[done] - jump, out=matched)
        matched += table.take(second + symbols, mode="clip")
        in_gap -= extension
        np.maximum(in_gap, opened, out=in_gap)
        totals[start] = in_gap[start]
        np.maximum(matched, in_gap[start + 1 :], out=totals[start + 1 :])
        totals.max(axis=0, out=best[done + 1])
    scores: Ints = best[lengths, np.arange(shape[1])]
    return scores
