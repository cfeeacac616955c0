"""Each piece's nearest pieces and its family, at a cost that grows only as the corpus does.

TR indexes of the melodies propose neighbours, and alignment ranks them. Then the neighbours of
each piece's neighbours are tried too.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from m21nets.corpus.index.melody import LEVELS, MAX_SEMITONES, Melodies
from m21nets.corpus.similarity.scoring import LEAST_NOTES, RELATED, direct_scores
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ranks
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.sequences.neighbours import likely_neighbours
from m21nets.sequences.suffixes import END

KEPT = 10  # nearest pieces of each
_ALL_PAIRS = 64  # up to so many pieces, comparing them all costs no more
_PROPOSED = 8  # neighbours of a piece from each index
_FOLLOWED = 5  # the closest variants of a piece, whose own are tried
_ROUNDS = 2
_PIECES_AT_ONCE = 1000
_SAMPLED_PAIRS, _PAIRS_A_PIECE = 2000, 8  # the most that are aligned to measure chance
_QUARTILE = 0.675  # standard deviations from the median, in a normal distribution
# The score that makes a family lies between these. A small corpus may be all one family, which
# would pass for chance, so the upper limit rises with the number of pieces.
_LEAST_THRESHOLD = 0.35
_MOST_THRESHOLD = {50: 0.4, 3000: 0.6}
_LEAST_WEIGHT = 0.02  # of a link that only just reaches the threshold
_SWEEPS = 10

# For each interval in semitones, negative ones from the end: its steps on the staff, above `END`.
_SEMITONES = np.roll(np.arange(-2 * MAX_SEMITONES, 2 * MAX_SEMITONES + 1), -2 * MAX_SEMITONES)
_STEP_CODES = (staff_steps(interval_size(_SEMITONES)) + 2 * MAX_SEMITONES).astype(np.uint8)


class Nearest(NamedTuple):
    """A row for each piece, with its nearest first; -1 and a score of -inf fill the rest."""

    pieces: Ints
    scores: Floats
    chance: float  # the score from which a resemblance is taken to mean something

    def links(self, most: int = KEPT) -> tuple[Ints, Ints, Floats]:
        """The pairs above chance in which one is among the other's `most` nearest."""
        one, rank = np.nonzero(self.scores[:, :most] >= self.chance)
        other, scores = self.pieces[one, rank], self.scores[one, rank]
        one, other = np.minimum(one, other), np.maximum(one, other)
        _, distinct = np.unique(one * len(self.pieces) + other, return_index=True)
        return one[distinct].astype(np.int32), other[distinct].astype(np.int32), scores[distinct]


def nearest_pieces(melodies: Melodies) -> Nearest:
    """The `KEPT` most alike melodies of each, among those that are proposed."""
    shape = len(melodies.lengths), KEPT
    chance = _chance_level(melodies) if shape[0] else _LEAST_THRESHOLD
    nearest = Nearest(np.full(shape, -1, np.int32), np.full(shape, -np.inf, np.float32), chance)
    if shape[0] <= _ALL_PAIRS:
        _try(nearest, melodies, np.tile(np.arange(shape[0]), (shape[0], 1)))
    else:
        proposed = np.hstack([likely_neighbours(text, _PROPOSED) for text in _texts(melodies)])
        _try(nearest, melodies, proposed)
        for _ in range(_ROUNDS):
            related = nearest.scores[:, :_FOLLOWED] >= RELATED
            followed = np.where(related, nearest.pieces[:, :_FOLLOWED], -1)
            onward = np.where(related[:, :, None], followed[followed], -1).reshape(shape[0], -1)
            for tried in proposed.T:
                onward[onward == tried[:, None]] = -1
            _try(nearest, melodies, proposed := onward)
    return nearest


def find_families(melodies: Melodies, nearest: Nearest) -> Ints:
    """The family of each melody, numbered from 1 with the largest first.

    Each melody joins the family to which its links weigh most, until none moves: label propagation
    (Raghavan, Albert and Kumara 2007). One chance resemblance therefore cannot merge two families.
    """
    lengths = melodies.lengths
    one, other, scores = nearest.links()
    reliable = (np.minimum(lengths[one], lengths[other]) >= LEAST_NOTES) | (scores == 1)
    ends = np.append(one[reliable], other[reliable])
    order = np.argsort(ends, kind="stable")
    partners = np.append(other[reliable], one[reliable])[order]
    weights = np.tile(scores[reliable] - nearest.chance + _LEAST_WEIGHT, 2)[order]
    edges = np.searchsorted(ends[order], np.arange(len(lengths) + 1))
    labels = np.arange(len(lengths))
    for _ in range(_SWEEPS):
        before = labels.copy()
        for piece in np.flatnonzero(np.diff(edges)):
            own, totals = slice(edges[piece], edges[piece + 1]), defaultdict[int, float](float)
            links = zip(labels[partners[own]].tolist(), weights[own].tolist(), strict=True)
            for label, weight in links:
                totals[label] += weight
            labels[piece] = max(totals, key=totals.__getitem__)
        if np.array_equal(labels, before):
            break
    _, first, which, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    numbers: Ints = np.argsort(np.lexsort((first, -sizes)))[which] + 1
    return numbers


def _chance_level(melodies: Melodies) -> float:
    """The best score that a melody can expect among as many unrelated ones of the same kind.

    It is higher among jigs, which all move in quavers, than among songs, and in a larger corpus.
    """
    count = len(melodies.lengths)
    sampled = min(_SAMPLED_PAIRS, _PAIRS_A_PIECE * count)
    pairs = np.random.default_rng(0).integers(count, size=(2, sampled))
    scores = direct_scores(melodies, pairs[0], pairs[1])
    lower, median = np.quantile(scores, [0.25, 0.5])
    expected = median + (median - lower) / _QUARTILE * np.sqrt(2 * np.log(count))
    most = np.interp(np.log(count), np.log(list(_MOST_THRESHOLD)), list(_MOST_THRESHOLD.values()))
    return float(np.clip(expected, _LEAST_THRESHOLD, most))


def step_text(melodies: Melodies, kept: Bools | None = None) -> Ints:
    """The steps from each note of a melody to the next, then `END`; or between the `kept` notes."""
    pitch, last = melodies.notes["pitch"], np.zeros(len(melodies.notes), bool)
    last[melodies.edges[1:] - 1] = True
    if kept is not None:
        pitch, last = pitch[kept | last], last[kept | last]
    text: Ints = _STEP_CODES[np.diff(pitch, append=pitch[-1:])]
    text[last] = END
    return text


def _texts(melodies: Melodies) -> Iterator[Ints]:
    """Whole; without repeated notes, which vary with the words; and without weak notes."""
    pitch = melodies.notes["pitch"]
    yield step_text(melodies)
    yield step_text(melodies, np.diff(pitch, append=pitch[-1:]) != 0)
    yield step_text(melodies, melodies.notes["accent"] >= LEVELS // 2)


def _try(nearest: Nearest, melodies: Melodies, proposed: Ints) -> None:
    """Align each piece with those in its row, and keep the best of each on both sides."""
    count = len(proposed)
    for first in range(0, count, _PIECES_AT_ONCE):
        row, column = np.nonzero(proposed[first : first + _PIECES_AT_ONCE] >= 0)
        one, other = row + first, proposed[row + first, column]
        known = (nearest.pieces[one] == other[:, None]).any(axis=1)
        pairs = np.minimum(one, other) * count + np.maximum(one, other)
        one, other = np.divmod(np.unique(pairs[(one != other) & ~known]), count)
        scores = direct_scores(melodies, one, other)
        _keep_best(nearest, np.append(one, other), np.append(other, one), np.tile(scores, 2))


def _keep_best(nearest: Nearest, one: Ints, other: Ints, scores: Floats) -> None:
    better = scores > nearest.scores[one, -1]
    better[better] = (nearest.pieces[one[better]] != other[better, None]).all(axis=1)
    changed = np.unique(one[better])
    one = np.append(np.repeat(changed, KEPT), one[better])
    other = np.append(nearest.pieces[changed], other[better])
    scores = np.append(nearest.scores[changed], scores[better])
    order = np.lexsort((other, -scores, one))
    best = order[ranks(one[order]) < KEPT]
    nearest.pieces[changed] = other[best].reshape(-1, KEPT)
    nearest.scores[changed] = scores[best].reshape(-1, KEPT)
