"""The graph of pieces that share patterns."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from m21nets.numeric.arrays import Ints, Table
from m21nets.sequences.suffixes import END

PATTERN_INTERVALS = 7  # eight notes: rare enough to mean something, and one 64-bit number
LINKS_PER_PIECE = 5
MAX_PATTERNS = 8_000_000  # in all pieces together; past it, an even sample of patterns is used
_NEIGHBOURS = 8  # a pattern that more pieces have proposes only the next as a partner for each
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so that distinct patterns stay distinct
_PLACE_VALUES = np.uint64(256) ** np.arange(PATTERN_INTERVALS, dtype=np.uint64)


def fingerprint(text: Ints, total_notes: int) -> Ints:
    """The distinct patterns in the interval text of a piece, sorted."""
    if len(text) <= PATTERN_INTERVALS:
        return np.zeros(0, np.uint64)
    windows = sliding_window_view(text, PATTERN_INTERVALS)
    patterns = np.sort(windows[(windows != END).all(axis=1)] @ _PLACE_VALUES * _SCRAMBLE)
    patterns = patterns[np.diff(patterns, prepend=np.uint64(0)) != 0]
    return np.compress(patterns <= (2**64 - 1) // -(-total_notes // MAX_PATTERNS), patterns)


def strongest_links(fingerprints: list[Ints]) -> Iterator[tuple[int, int, int, float]]:
    """Pairs of pieces, how many patterns they share, and that as a share of the two pieces'."""
    for one, other in _likely_pairs(fingerprints).tolist():
        few, many = sorted((fingerprints[one], fingerprints[other]), key=len)
        shared = int((many.take(many.searchsorted(few), mode="clip") == few).sum())
        yield one, other, shared, shared / (len(few) * len(many)) ** 0.5


def _likely_pairs(fingerprints: list[Ints]) -> Ints:
    """Each piece's best partners, where a pattern counts the less the more pieces have it."""
    count, sizes = len(fingerprints), np.array(list(map(len, fingerprints)))
    if count < 2:
        return np.zeros((0, 2), np.intp)
    patterns = np.concatenate(fingerprints)
    order = np.argsort(patterns, kind="stable")
    owner = np.repeat(np.arange(count, dtype=np.int32), sizes)[order]
    patterns = patterns[order]
    group = np.cumsum(np.diff(patterns, prepend=np.uint64(0)) != 0, dtype=np.int32)
    del order, patterns
    others = np.bincount(group) - 1
    pairs: Ints = np.zeros(0, np.int64)
    scores: Table = np.zeros(0)
    for distance in range(1, _NEIGHBOURS + 1):
        at = np.flatnonzero(group[distance:] == group[:-distance])
        at = at[(others[group[at]] <= _NEIGHBOURS) | (distance == 1)]
        proposed = owner[at].astype(np.int64) * count + owner[at + distance]
        pairs, which = np.unique(np.append(pairs, proposed), return_inverse=True)
        scores = np.bincount(which, np.append(scores, 1 / others[group[at]]))
    one, other = np.divmod(pairs, count)
    scores = np.tile(scores / np.sqrt(sizes[one] * sizes[other]), 2)
    ends = np.append(one, other)
    best_first = np.lexsort((-scores, ends))
    rank = np.arange(len(ends)) - np.searchsorted(ends[best_first], ends[best_first])
    kept = np.unique(best_first[rank < LINKS_PER_PIECE] % max(len(pairs), 1))
    return np.column_stack([one[kept], other[kept]])
