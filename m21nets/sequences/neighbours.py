"""Which sequences have most patterns in common, without comparing every pair."""

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.numeric.ragged import ranks
from m21nets.sequences.suffixes import END, sorted_suffixes

_REACH = 8  # rows of the suffix array, either way, that count as near
_CHUNK = 1 << 12  # symbols handled at once


def likely_neighbours(text: Ints, count: int) -> Ints:
    """A row for each sequence of a text, with up to `count` others, likeliest first; then -1.

    Suffixes that lie near each other in the suffix array begin with the longest patterns that they
    share with any. So each suffix votes for the sequences of those near it, and a common pattern
    gets no more votes than a rare one.
    """
    ends = np.flatnonzero(text == END)
    sizes = np.diff(ends, prepend=-1)
    starts = ends + 1 - sizes
    rows, owners = _rows_and_owners(text, ends)
    offsets = np.delete(np.arange(-_REACH, _REACH + 1), _REACH)
    neighbours = np.full((len(sizes), count), -1, np.int32)
    for chunk in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(starts // _CHUNK)) + 1):
        own_rows = rows[starts[chunk[0]] :][: sizes[chunk].sum()]
        voters = np.repeat(chunk, sizes[chunk])[:, None]
        voted = owners.take(own_rows[:, None] + offsets, mode="clip")
        pairs, votes = np.unique((voters * len(sizes) + voted)[voters != voted], return_counts=True)
        one, other = np.divmod(pairs, len(sizes))
        order = np.lexsort((-votes / np.sqrt(sizes[other]), one))
        rank = ranks(one[order])
        best = order[rank < count]
        neighbours[one[best], rank[rank < count]] = other[best]
    return neighbours


def _rows_and_owners(text: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The row of each position in the suffix array, and the sequence of each row."""
    owners = sorted_suffixes(text)  # overwritten a chunk at a time, to save memory
    rows = np.empty_like(owners)
    for first in range(0, len(text), _CHUNK):
        suffixes = owners[first : first + _CHUNK]
        rows[suffixes] = np.arange(first, first + len(suffixes))
        suffixes[:] = np.searchsorted(ends, suffixes)
    return rows, owners
