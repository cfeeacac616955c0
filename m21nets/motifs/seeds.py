"""Choosing, among the cells of the TR network, the figures that are worth a full search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.ragged import ranks, window_sums
from m21nets.sequences.suffixes import longest_repeats

SHORTEST, LONGEST = 3, 48  # notes in a motif
_FEWEST_SEEDS, _ALWAYS_AFFORDABLE, _MOST_SEEDS = 8, 40, 300
_SEED_FACTOR, _SEED_EXPONENT = 1.5, 0.55  # of the power of the notes that is added to the fewest
_SALIENT_PER_COMPRESSING, _FEWEST_COMPRESSING = 4, 2  # seeds of the two sorts
_MOST_WORK = 10_000_000  # seeds times places, beyond which a large set gets fewer seeds
_CELLS_AT_ONCE = 1 << 16
_SPARE_CELLS = 8  # cells kept from each batch, for each seed that is wanted
_FREE_HEAD = 3  # notes at the head of a figure that may differ from all its other occurrences
# The terms of a cell's score, beside the log-probabilities of its first and last notes.
_INSIDE_WEIGHT = _UNBROKEN_WEIGHT = 0.5
_LENGTH_WEIGHT = 0.4
_SAME_START_PENALTY = 2
# How much of its period a figure must go round again to be an ostinato: in notes, or in contour.
_REPEAT_OF_NOTES, _REPEAT_OF_CONTOUR = 0.3, 0.7


class Seeds(NamedTuple):
    """Figures to search for, each given by one place where it stands."""

    first: Ints
    length: Ints  # in notes

    @property
    def last(self) -> Ints:
        """The place of each one's last note."""
        return self.first + self.length - 1

    def take(self, which: Ints | slice) -> Seeds:
        """Some of these seeds."""
        return Seeds(self.first[which], self.length[which])


def choose_seeds(melodies: Melodies, salience: Salience) -> Seeds:
    """The figures that best fit the likely beginnings and ends of motifs, and the best repeats."""
    # A figure may differ from all its other occurrences, so only half of it need be a repeat.
    repeat = longest_repeats(melodies.shapes)[: len(melodies)]
    after_head = repeat.take(np.arange(len(repeat)) + _FREE_HEAD, mode="wrap")
    longest = np.minimum(melodies.remaining, 2 * np.maximum(repeat, after_head) + 1)
    lengths = np.arange(SHORTEST, min(LONGEST, longest.max()) + 1)
    if not len(lengths):
        return Seeds(lengths, lengths)
    wanted = _seed_count(len(melodies))
    batches = min(len(lengths) * len(melodies) // _CELLS_AT_ONCE + 1, len(lengths))
    cells = [
        _best_cells(melodies, salience, longest, batch, _SPARE_CELLS * wanted)
        for batch in np.array_split(lengths, batches)
    ]
    first, length, score = map(np.concatenate, zip(*cells, strict=True))
    # Each further seed from one start counts for less, so that other figures get their turn.
    by_start = np.lexsort((-score, first))
    score[by_start] -= _SAME_START_PENALTY * np.log1p(ranks(first[by_start]))
    salient = Seeds(first, length).take(np.argsort(-score, kind="stable")[:wanted])
    further = _FEWEST_COMPRESSING + wanted // _SALIENT_PER_COMPRESSING
    compressing = _most_compressing(melodies, further)
    return _without_ostinatos(melodies, Seeds(*np.hstack([salient, compressing])))


def _seed_count(places: int) -> int:
    """About the square root of the notes: 27 for a tune of 100, 75 for a fugue of 1,000."""
    usual = _FEWEST_SEEDS + _SEED_FACTOR * places**_SEED_EXPONENT
    affordable = _ALWAYS_AFFORDABLE + _MOST_WORK / places
    return int(min(usual, affordable, _MOST_SEEDS))


def _most_compressing(melodies: Melodies, most: int) -> Seeds:
    """The maximal repeats that would shorten the music most, however little they stand out."""
    index = melodies.figures
    cells = index.maximal_repeats(SHORTEST - 1)
    cells = cells.take(np.flatnonzero(cells.length < LONGEST))
    first = index.suffixes[cells.row].astype(np.intp)
    count = window_sums(melodies.weight[index.suffixes], cells.row, cells.occurrences)
    figure_bits = window_sums(melodies.figure_bits, first, cells.length)
    pointer_bits = np.log2(len(melodies) / count)
    saving = (count - 1) * (figure_bits - pointer_bits)
    best = np.argsort(-saving, kind="stable")[:most]
    return Seeds(first[best], cells.length[best].astype(np.intp) + 1)


def _log_probability(log_odds: Floats) -> Floats:
    return -np.logaddexp(0, -log_odds)


def _best_cells(
    melodies: Melodies, salience: Salience, longest: Ints, lengths: Ints, most: int
) -> tuple[Ints, Ints, Floats]:
    """The best place, the length and the score of the best cells of some lengths."""
    # Every figure of these lengths, and the log-probability that it is a motif.
    level, place = np.nonzero(longest >= lengths[:, None])
    length = lengths[level]
    fit = _log_probability(salience.begins)[place]
    fit += _log_probability(salience.ends)[place + length - 1]
    fit += _INSIDE_WEIGHT * window_sums(_log_probability(salience.inside), place, length) / length
    no_other_begins = _log_probability(-salience.begins)
    fit += _UNBROKEN_WEIGHT * window_sums(no_other_begins, place + 1, length - 2)

    # Equal figures make one cell: they are neighbours in the index, and share all their intervals.
    index = melodies.figures
    opens_cell = index.shared[:-1] < lengths[:, None] - 1  # by length, then row
    cell = opens_cell.cumsum().reshape(opens_cell.shape)[level, index.rows[place]]
    expected_motifs = np.bincount(cell, np.exp(fit) * np.sqrt(melodies.weight)[place])

    # The figure that fits best stands for its cell.
    best_fit = np.full(len(expected_motifs), -np.inf)
    np.maximum.at(best_fit, cell, fit)
    best = np.flatnonzero(fit == best_fit[cell])
    best = best[np.unique(cell[best], return_index=True)[1]]
    expected = expected_motifs[cell[best]] + np.finfo(float).tiny
    score = np.log(expected) + _LENGTH_WEIGHT * np.log(length[best])
    top = np.argpartition(-score, min(most, len(score) - 1))[:most]
    return place[best[top]], length[best[top]], score[top]


def _without_ostinatos(melodies: Melodies, seeds: Seeds) -> Seeds:
    """Cut each seed that goes round the same notes again to one period, and drop bare trills."""
    kept: dict[tuple[int, int], None] = {}  # a set that keeps its order
    for first, length in zip(seeds.first.tolist(), seeds.length.tolist(), strict=True):
        # The last note is left out, as it may already belong to the next harmony.
        last = first + length - 1
        pitch, rhythm = melodies.pitch[first:last].tolist(), melodies.rhythm[first:last].tolist()
        period = _period(list(zip(pitch, rhythm, strict=True)), _REPEAT_OF_NOTES)
        if not period and len(set(rhythm)) == 1:  # figuration keeps its shape as the harmony moves
            contour = np.sign(melodies.semitones[first : last - 1]).tolist()
            if (contour_period := _period(contour, _REPEAT_OF_CONTOUR)) > SHORTEST:
                period = contour_period
        if period >= SHORTEST:
            length = period
        elif period and length > 2 * SHORTEST and melodies.pitch[last] == pitch[-period]:
            continue  # one or two notes over and over, to the very end
        kept[first, length] = None
    return Seeds(*np.array(list(kept), np.intp).reshape(-1, 2).T)


def _period(values: Sequence[object], least: float) -> int:
    """The shortest period that the values go round again, for at least a share of it; or 0."""
    for period in range(1, int(len(values) / (1 + least)) + 1):
        # Most periods fail on the first value, which spares copying the rest.
        repeats = values[period] == values[0] and values[period:] == values[:-period]
        if repeats and len(values) - period >= min(period, SHORTEST):
            return period
    return 0
