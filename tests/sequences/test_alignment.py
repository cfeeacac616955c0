from functools import cache

import numpy as np

from m21nets.sequences.alignment import Penalties, alignment_scores
from m21nets.sequences.neighbours import likely_neighbours
from m21nets.sequences.suffixes import join_sequences

GAP, EXTENSION, JUMP = PENALTIES = Penalties(5, 2, 12)
TABLE = np.array([-4, -3, -2, 6, -2, -3, -4, -99], np.int16)


def by_recursion(first, second):
    @cache
    def rest(i, j, in_gap):
        if i == len(first):
            return 0
        options = [rest(i + 1, j, True) - (min(EXTENSION, GAP) if in_gap else GAP)]
        for k, other in enumerate(second):
            cost = 0 if k == j else GAP if k - j in (1, 2) else JUMP
            options.append(TABLE[first[i] + 3 - other] - cost + rest(i + 1, k + 1, False))
        return max(options)

    return rest(0, 0, False)


def test_a_padded_batch_scores_as_each_pair_does_alone():
    rng = np.random.default_rng(0)
    first, second = rng.integers(4, size=(2, 9, 200))
    lengths, others = rng.integers(1, 10, size=(2, 200))
    padded = np.where(np.arange(9)[:, None] < others, 3 - second, 1000)
    assert alignment_scores(first, padded, lengths, TABLE, PENALTIES).tolist() == [
        by_recursion(first[: lengths[pair], pair], second[: others[pair], pair])
        for pair in range(200)
    ]


def test_sequences_with_passages_in_common_propose_each_other():
    rng = np.random.default_rng(0)
    sequences = rng.integers(1, 6, size=(400, 60))
    sequences[200:, 10:] = sequences[:200, :50]
    neighbours = likely_neighbours(join_sequences(list(sequences)), 3)
    assert neighbours[:, 0].tolist() == [*range(200, 400), *range(200)]
