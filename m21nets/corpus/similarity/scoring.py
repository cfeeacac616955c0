"""How alike melodies are: 1 for the same tune, and about 0.15 for two that are unrelated.

Notes are matched on pitch, accent and length, as in Van Kranenburg, Volk, Wiering and Veltkamp
(2009). Each melody is aligned with the other, and may jump in it, so that a repeat which only one
of them writes out costs little.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from m21nets.corpus.index.melody import LEVELS, MAX_SEMITONES, Melodies
from m21nets.numeric.arrays import Floats, Ints
from m21nets.sequences.alignment import Penalties, alignment_scores

RELATED = 0.3  # 99 of 100 pairs of unrelated folk songs score less
LEAST_NOTES = 12  # a shorter melody resembles too many others to relate them
BRIDGES = 20  # the most variants of a melody through which it reaches others

_UNIT = 16  # whole-number points for a note of average weight that matches
_SHIFTS = 6  # semitones either way, once the mean pitches agree
_RUNNER_UP = 0.95  # a second transposition is tried if its pitches agree this nearly as well
_WIDEST = 2 * MAX_SEMITONES + _SHIFTS
_KINDS = LEVELS * LEVELS  # of notes: by accent and length
_PADDING = 1 << 24  # a code past the end of the table, whatever is added to it
_BATCH_NOTES = 60_000  # in one row of the alignments of a batch, which then stays in the cache
_BATCH_SPREAD = 1.25  # between the longest and shortest first melodies of a batch


class Scoring(NamedTuple):
    """The weights of the alignment. A note of average weight that matches scores 1."""

    accent_weight: float = 0.15  # added to a note's weight for each level of accent
    length_weight: float = 0.25
    near_pitch: float = 0.6  # the share of the weight that is lost a semitone away
    far_pitch: float = 0.8  # from a fourth away
    accent_cost: float = 0.2  # for each level by which two notes differ
    length_cost: float = 0.17
    gap: float = 0.8
    extension: float = 0.25
    jump: float = 3.5
    bridge: float = 0.75  # the share of a score that may come by way of a third melody


SCORING = Scoring()


class _Batch(NamedTuple):
    """Melodies as columns of equal height."""

    pitch: Ints
    kind: Ints
    weight: Ints  # 0 past the end of a melody
    lengths: Ints


def direct_scores(
    melodies: Melodies, first: Ints, second: Ints, scoring: Scoring = SCORING
) -> Floats:
    """The similarity of melody ``first[i]`` to melody ``second[i]``, for each `i`."""
    lengths, scores = melodies.lengths, np.zeros(len(first), np.float32)
    longer = lengths[first] >= lengths[second]
    first, second = np.where(longer, first, second), np.where(longer, second, first)
    for pairs in _batches(lengths[first], lengths[second]):
        one, other = (_batch(melodies, numbers[pairs], scoring) for numbers in (first, second))
        columns, shifts = _transpositions(one, other)
        one, other = (_Batch(*(a.take(columns, -1) for a in batch)) for batch in (one, other))
        other = other._replace(pitch=other.pitch + shifts)
        found = (_coverage(one, other, scoring) + _coverage(other, one, scoring)) / 2
        best = np.full(len(pairs), -np.inf)
        np.maximum.at(best, columns, found)
        scores[pairs] = best
    return scores


def bridged_scores(
    direct: Floats, to_bridges: Floats, from_bridges: Floats, scoring: Scoring = SCORING
) -> Floats:
    """One melody's scores with others, raised where a variant of it is a variant of them too.

    A tune changes by steps, so that distant members of a family are often joined by a third.
    Such a route is as good as its weaker link. `from_bridges` has a row for each variant.
    """
    routes = np.minimum(to_bridges[:, None], from_bridges).max(axis=0, initial=0)
    gain = np.where(routes >= RELATED, np.maximum(routes - direct, 0), 0)
    scores: Floats = direct + scoring.bridge * gain
    return scores


def bridges_of(direct: Floats, lengths: Ints) -> Ints:
    """The closest variants of a melody, given its scores with melodies of these lengths."""
    related = np.flatnonzero((direct >= RELATED) & (lengths >= LEAST_NOTES))
    return related[np.argsort(-direct[related], kind="stable")[:BRIDGES]]


def direct_matrix(melodies: Melodies, scoring: Scoring = SCORING) -> Floats:
    """`direct_scores` for all pairs."""
    count = len(melodies.lengths)
    matrix = np.eye(count, dtype=np.float32)
    rows_at_once = max(_BATCH_NOTES * 10 // count, 1)
    for top in range(0, count, rows_at_once):
        rows = np.arange(top, min(top + rows_at_once, count))
        first, second = np.nonzero(np.arange(count) < rows[:, None])
        first += top
        matrix[first, second] = direct_scores(melodies, first, second, scoring)
        matrix[second, first] = matrix[first, second]
    return matrix


def bridged_matrix(direct: Floats, lengths: Ints, scoring: Scoring = SCORING) -> Floats:
    """`bridged_scores` for all pairs, by the better route from either end."""
    matrix = np.empty_like(direct)
    for number, row in enumerate(direct):
        bridges = bridges_of(row, lengths)
        matrix[number] = bridged_scores(row, row[bridges], direct[bridges], scoring)
    symmetric: Floats = np.maximum(matrix, matrix.T)
    return symmetric


def _batches(longer: Ints, shorter: Ints) -> Iterator[Ints]:
    """Groups of pairs of much the same size, so that little work goes on padding."""
    size_class = (np.log(longer) / np.log(_BATCH_SPREAD)).astype(np.int8)
    order = np.lexsort((shorter, size_class))
    for group in np.split(order, np.flatnonzero(np.diff(size_class[order])) + 1):
        if len(group):
            yield from np.array_split(group, -(-int(longer[group].sum()) // _BATCH_NOTES))


def _batch(melodies: Melodies, numbers: Ints, scoring: Scoring) -> _Batch:
    starts = melodies.edges[numbers]
    lengths = melodies.edges[numbers + 1] - starts
    steps = np.arange(lengths.max())[:, None]
    notes = melodies.notes.take(starts + steps, mode="clip")
    kind = notes["accent"].astype(np.intp) * LEVELS + notes["length"]
    weight = _weights(scoring).take(kind) * (steps < lengths)
    return _Batch(notes["pitch"].astype(np.intp), kind, weight, lengths)


def _transpositions(one: _Batch, other: _Batch) -> tuple[Ints, Ints]:
    """Columns, each with a shift of `other` under which the two melodies share most pitches."""
    ours, theirs = _histograms(one)[:, _SHIFTS:-_SHIFTS], _histograms(other)
    shifted = sliding_window_view(theirs, ours.shape[1], axis=1)
    overlap = np.einsum("cp,csp->cs", ours, shifted)
    best, runner_up = np.argsort(-overlap, axis=1, kind="stable")[:, :2].T
    columns = np.arange(len(best))
    close = np.flatnonzero(overlap[columns, runner_up] >= _RUNNER_UP * overlap[columns, best])
    return np.append(columns, close), _SHIFTS - np.append(best, runner_up[close])


def _histograms(batch: _Batch) -> Floats:
    """The root of the weight on each pitch, with room to shift."""
    count, reach = len(batch.lengths), MAX_SEMITONES + _SHIFTS
    bins = batch.pitch + reach + (2 * reach + 1) * np.arange(count)
    totals = np.bincount(bins.ravel(), batch.weight.ravel(), count * (2 * reach + 1))
    roots: Floats = np.sqrt(totals.reshape(count, -1))
    return roots


def _coverage(one: _Batch, other: _Batch, scoring: Scoring) -> Floats:
    """What the first melodies score in the second, as a share of what they would in themselves."""
    first = ((one.pitch + _WIDEST) * _KINDS + one.kind) * _KINDS
    second = np.where(other.weight > 0, other.kind - other.pitch * _KINDS**2, _PADDING)
    penalties = Penalties(*(round(_UNIT * getattr(scoring, name)) for name in Penalties._fields))
    totals = alignment_scores(first, second, one.lengths, _table(scoring), penalties)
    shares: Floats = np.minimum(totals / one.weight.sum(axis=0), 1)
    return shares


@cache
def _weights(scoring: Scoring) -> Ints:
    """What a note of each kind scores against itself: long and accented notes count for more."""
    accent, length = np.array(np.divmod(np.arange(_KINDS), LEVELS)) - (LEVELS - 1) / 2
    weights = 1 + scoring.accent_weight * accent + scoring.length_weight * length
    points: Ints = np.rint(_UNIT * weights).astype(np.int16).clip(min=1)
    return points


@cache
def _table(scoring: Scoring) -> Ints:
    """The score of two notes by their distance in pitch and their kinds; last, that of padding."""
    accent, length = np.divmod(np.arange(_KINDS), LEVELS)
    semitones = np.abs(np.arange(-_WIDEST, _WIDEST + 1))
    pitch_cost = np.interp(semitones, [0, 1, 5], [0, scoring.near_pitch, scoring.far_pitch])
    weight = (_weights(scoring)[:, None] + _weights(scoring)) / 2
    kind_cost = scoring.accent_cost * np.abs(accent[:, None] - accent)
    kind_cost += scoring.length_cost * np.abs(length[:, None] - length)
    scores = weight * (1 - pitch_cost[:, None, None]) - _UNIT * kind_cost
    return np.append(np.rint(scores), -_UNIT * _UNIT).astype(np.int16)
