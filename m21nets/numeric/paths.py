"""The best sequence of choices when every change of mind has a cost."""

import numpy as np

from m21nets.numeric.arrays import Floats, Ints


def best_path(scores: Floats, change_costs: Floats | float) -> Ints:
    """The column for each row that gives the highest total, less a cost for each change.

    This is Viterbi's algorithm for a hidden Markov model whose changes are all equally likely.
    `change_costs` is one number, or for each row the cost of entering it in another column.

    >>> best_path(np.array([[2.0, 0], [0, 1], [2, 0], [0, 9]]), 1.0).tolist()
    [0, 0, 0, 1]
    """
    totals = scores.astype(np.float64)
    costs = np.broadcast_to(change_costs, len(totals))[1:]
    for before, now, cost in zip(totals, totals[1:], costs.tolist(), strict=False):
        now += np.maximum(before, before[before.argmax()] - cost)
    path = totals.argmax(axis=1).tolist()
    worth_keeping = totals[:-1] >= (totals[:-1].max(axis=1) - costs)[:, None]
    for row in range(len(path) - 2, -1, -1):
        if worth_keeping[row, path[row + 1]]:
            path[row] = path[row + 1]
    return np.array(path)


def run_means(values: Floats, weights: Floats, firsts: Ints) -> Floats:
    """The weighted mean of each run of values, given the first row of each run."""
    means: Floats = np.add.reduceat(values * weights, firsts) / np.add.reduceat(weights, firsts)
    return means
