"""Choosing, among the cells of the network, the figures that are worth a full search."""

from typing import NamedTuple

import numpy as np

from m21nets.score.arrays import Ints
from m21nets.transitions.motifs.melodies import Melodies
from m21nets.transitions.motifs.salience import Salience, gram_groups, longest_repeats

SHORTEST, LONGEST = 3, 48  # notes in a motif
_PER_START = 5
P = dict(inner=0.3, inside=1.0, count=1.0, length=1.0, n=1.0, edge=1.0)


class Seeds(NamedTuple):
    """Figures, each given by one place where it stands."""

    first: Ints
    length: Ints  # in notes


def choose_seeds(melodies: Melodies, salience: Salience) -> Seeds:
    """The figures whose exact repeats best fit the likely beginnings and ends of motifs."""
    m = melodies
    inside, begins, ends = (-np.logaddexp(0, -odds) for odds in salience)  # log-probabilities
    inside_sums = np.append(0, np.cumsum(inside))
    unbroken = np.append(0, np.cumsum(-np.logaddexp(0, salience.begins)))
    # A figure may differ from all its returns, so it need only be half made of a repeat.
    repeat = longest_repeats(m.shapes)[: len(m)]
    repeat = np.maximum(repeat, np.roll(repeat, -3))
    reach = np.minimum(m.room, 2 * repeat + 1)
    wanted = int(P["n"] * min(8 + len(m) // 20, 300))
    places = np.arange(len(m))
    found = [(places[:0], places[:0], np.zeros(0))]
    for length in range(SHORTEST, min(LONGEST, reach.max()) + 1):
        places = places[reach[places] >= length]
        stop = places + length
        fit = (
            P["edge"] * (begins[places] + ends[stop - 1])
            + P["inside"] * (inside_sums[stop] - inside_sums[places]) / length
            + P["inner"] * (unbroken[stop - 1] - unbroken[places + 1])
        )
        group = gram_groups(m.figures, length - 1)[places]
        mass = np.bincount(group, np.exp(fit) * m.weight[places] ** 0.5)
        best = np.full(len(mass), -np.inf)
        np.maximum.at(best, group, fit)
        leader = np.zeros(len(mass), np.intp)
        leads = np.flatnonzero(fit == best[group])[::-1]
        leader[group[leads]] = places[leads]
        top = np.flatnonzero(mass)
        if len(top) > wanted:
            top = top[np.argpartition(-mass[top], wanted)[:wanted]]
        promise = np.log(mass[top]) + P["length"] * np.log(length)
        found.append((leader[top], np.full(len(top), length), promise))
    first, lengths, promise = map(np.concatenate, zip(*found, strict=True))
    # Each further seed from one start counts for less, so that other figures get their turn.
    order = np.lexsort((-promise, first))
    rank = np.arange(len(order)) - np.searchsorted(first[order], first[order])
    promise[order] -= P["count"] * np.log1p(rank)
    chosen = np.argsort(-promise, kind="stable")[:wanted]
    return Seeds(first[chosen], lengths[chosen])
