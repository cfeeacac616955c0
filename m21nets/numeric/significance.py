"""Exact tests of counts, and the control of false discoveries among many tests."""

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.probability import softmax


def fisher_greater(
    inside: Ints, total: Ints, group_size: int, population: int, log_odds: Floats | None = None
) -> Floats:
    """The chance that at least `inside` of `total` random members of a population are in a group.

    This is the one-sided form of Fisher's exact test. ``log_odds[total]`` is the logarithm of the
    odds ratio by which chance itself favours the group; by default, it does not.

    >>> fisher_greater(np.array([3, 0]), np.array([3, 3]), 3, 6).round(3).tolist()
    [0.05, 1.0]
    """
    log_factorial = np.append(0.0, np.cumsum(np.log(np.arange(1, population + 1))))

    def log_choose(n: int, k: Ints | int) -> Floats:
        ways: Floats = log_factorial[n] - log_factorial[k] - log_factorial[n - k]
        return ways

    chances = np.ones(len(total))
    order = np.argsort(total, kind="stable")
    others = population - group_size
    for tests in np.split(order, np.flatnonzero(np.diff(total[order])) + 1) if len(order) else ():
        drawn = int(total[tests[0]])
        possible = np.arange(max(drawn - others, 0), min(drawn, group_size) + 1)
        ways = log_choose(group_size, possible) + log_choose(others, drawn - possible)
        favour = 0 if log_odds is None else log_odds[drawn]
        at_least = np.cumsum(softmax(ways + favour * possible, (0,))[::-1])[::-1]
        chances[tests] = at_least[inside[tests] - possible[0]]
    return np.minimum(chances, 1)


def testable(least_p: Floats, level: float) -> Bools:
    """The tests that could be significant, given the least p-value that each can reach.

    Leaving out the others costs no validity and gains power (Tarone 1990; Gilbert 2005).

    >>> testable(np.array([0.001, 0.02, 0.04, 0.5]), 0.05).tolist()
    [True, True, False, False]
    """
    counts = np.arange(1, len(least_p) + 2)
    able = np.searchsorted(np.sort(least_p), level / counts, "right")
    chosen: Bools = least_p <= level / counts[np.argmax(able <= counts)]
    return chosen


def q_values(p_values: Floats) -> Floats:
    """The least false discovery rate at which each test counts (Benjamini and Hochberg 1995).

    >>> q_values(np.array([0.04, 0.01, 0.9])).round(2).tolist()
    [0.06, 0.03, 0.9]
    """
    order = np.argsort(p_values, kind="stable")
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    rates = np.empty(len(order))
    rates[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(rates, 1)
