"""Counting the patterns of a TR network by piece, and testing them between groups."""

from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.significance import fisher_greater, q_values, testable
from m21nets.sequences.suffixes import Cells, SuffixIndex
from m21nets.transitions.network import Pattern, TRNetwork

type Codes = tuple[int, ...]  # a pattern as the index has it, without spelling
_RATES_TRIED = 200
_SATURATED = 20  # expected occurrences at which a piece is sure to have a pattern
_EXACT_SUM = 2**52  # whole numbers up to this are exact as floats


class Sample(NamedTuple):
    """An index of the pieces of all groups."""

    suffix_index: SuffixIndex
    piece_at: Ints  # the piece that each position of the text belongs to
    group_of: Ints  # the group of each piece

    @property
    def sizes(self) -> Ints:
        """The number of pieces in each group."""
        return np.bincount(self.group_of)


class Counts(NamedTuple):
    """Patterns, each with a column for each group. A rate is occurrences per symbol of a piece."""

    cells: Cells
    pieces: Ints  # how many have it
    rates: Floats  # summed over the pieces
    piece_set: Ints  # equal for patterns that are in the very same pieces


def codes_of(index: SuffixIndex, cells: Cells, row: int) -> Codes:
    """The pattern of a cell."""
    start = index.suffixes[cells.row[row]]
    return tuple(index.text[start : start + cells.length[row]].tolist())


def pattern_symbols(network: TRNetwork, cells: Cells, row: int) -> Pattern:
    """The pattern of a cell, as one of its occurrences spells it."""
    return network.pattern_at(network.index.suffixes[cells.row[row]], cells.length[row])


def pattern_label(network: TRNetwork, cells: Cells, row: int) -> str:
    """The same as text."""
    show = network.viewpoint.text if network.viewpoint else str
    return " ".join(map(show, pattern_symbols(network, cells, row)))


def count_by_piece(sample: Sample, max_length: int, min_count: int) -> Counts:
    """Every pattern up to a length that is in at least `min_count` pieces."""
    index, piece_count, groups = sample.suffix_index, len(sample.group_of), len(sample.sizes)
    symbols = _symbol_counts(sample)
    # A set of pieces is known by the sum of their random codes.
    piece_codes = np.random.default_rng(0).integers(_EXACT_SUM // piece_count, size=piece_count)
    room, found = index.lengths(), []
    rows = np.arange(len(room))
    for length in range(1, max_length + 1):
        rows = rows[room[rows] >= length]
        opens = index.shared[rows] < length
        pattern, patterns = np.cumsum(opens) - 1, int(opens.sum())
        pairs = pattern * piece_count + sample.piece_at[index.suffixes[rows]]
        pairs, occurrences = np.unique(pairs, return_counts=True)
        which, piece = np.divmod(pairs, piece_count)
        cell, rate = which * groups + sample.group_of[piece], occurrences / symbols[piece]
        pieces = np.bincount(cell, minlength=patterns * groups).reshape(-1, groups)
        rates = np.bincount(cell, rate, patterns * groups).reshape(-1, groups)
        common = pieces.sum(axis=1) >= min_count
        cells = Cells(rows[opens], np.bincount(pattern), np.full(patterns, length))
        piece_set = np.bincount(which, piece_codes[piece], patterns).astype(np.int64)
        columns = pieces[common], rates[common], piece_set[common]
        found.append(Counts(cells.take(np.flatnonzero(common)), *columns))
        rows = rows[common[pattern]]  # no extension of a rare pattern is common
        if not len(rows):
            break
    all_cells, *arrays = zip(*found, strict=True)
    return Counts(Cells.join(all_cells), *map(np.concatenate, arrays))


def significance(sample: Sample, counts: Counts, fdr: float) -> tuple[Floats, Floats]:
    """The p and q of each pattern being in more pieces of each group than of the others."""
    total, population = counts.pieces.sum(axis=1), len(sample.group_of)
    p, least_p = np.ones((2, *counts.pieces.shape))
    for group, size in enumerate(sample.sizes.tolist()):
        odds = _odds_by_length(sample, group)
        p[:, group] = fisher_greater(counts.pieces[:, group], total, size, population, odds)
        least_p[:, group] = fisher_greater(np.minimum(total, size), total, size, population, odds)
    # Patterns that are in the very same pieces are one hypothesis.
    _, first, hypothesis = np.unique(counts.piece_set, return_index=True, return_inverse=True)
    q = np.ones((len(first), p.shape[1]))
    tested = testable(least_p[first].ravel(), fdr).reshape(q.shape)
    q[tested] = q_values(p[first][tested])
    return p, q[hypothesis]


def _symbol_counts(sample: Sample) -> Ints:
    index = sample.suffix_index
    lengths = np.bincount(sample.piece_at[index.starts], index.ends - index.starts)
    return lengths.astype(np.int64)


def _odds_by_length(sample: Sample, group: int) -> Floats:
    """How far length alone favours a group, for a pattern that is in 0, 1, 2... pieces.

    Longer pieces hold more of everything. This is the log odds ratio if a pattern is as likely at
    any symbol as at any other. Real patterns cluster, so shorter pieces are granted no discount.
    """
    symbols, inside = _symbol_counts(sample), sample.group_of == group
    rates = np.geomspace(0.1 / symbols.sum(), _SATURATED / symbols.min(), _RATES_TRIED)
    missing = np.exp(-np.minimum(np.outer(rates, symbols), _SATURATED))
    own, others = missing[:, inside].mean(axis=1), missing[:, ~inside].mean(axis=1)
    log_odds = np.log((1 - own) / own) - np.log((1 - others) / others)
    expected_pieces = (1 - missing).sum(axis=1)
    by_count: Floats = np.interp(np.arange(len(symbols) + 1), expected_pieces, log_odds)
    return by_count.clip(min=0)
