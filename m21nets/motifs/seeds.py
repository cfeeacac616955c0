"""Choosing, among the cells of the network, the figures that are worth a full search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.ragged import ranks, window_sums
from m21nets.sequences.suffixes import longest_repeats

SHORTEST, LONGEST = 3, 48  # notes in a motif
_MOST_SEEDS = 300
_MOST_WORK = 10_000_000  # seeds times places, beyond which a large set gets fewer seeds
_CELLS_AT_ONCE = 1 << 16


class Seeds(NamedTuple):
    """Figures, each given by one place where it stands."""

    first: Ints
    length: Ints  # in notes

    def take(self, which: Ints | slice) -> "Seeds":
        """Some of these seeds."""
        return Seeds(self.first[which], self.length[which])


def choose_seeds(m: Melodies, salience: Salience) -> Seeds:
    """The figures whose exact repeats best fit the likely beginnings and ends of motifs."""
    # A figure may differ from all its returns, so it need only be half made of a repeat.
    repeat = longest_repeats(m.shapes)[: len(m)]
    reach = np.minimum(m.room, 2 * np.maximum(repeat, np.roll(repeat, -3)) + 1)
    lengths = np.arange(SHORTEST, min(LONGEST, reach.max()) + 1)
    if not len(lengths):
        return Seeds(lengths, lengths)
    wanted = int(min(8 + 1.5 * len(m) ** 0.55, _MOST_SEEDS, 40 + _MOST_WORK / len(m)))
    fits = Salience(*(-np.logaddexp(0, -odds) for odds in salience))
    unbroken = -np.logaddexp(0, salience.begins)
    batches = np.array_split(
        lengths, min(len(lengths) * len(m) // _CELLS_AT_ONCE + 1, len(lengths))
    )
    cells = [_best_cells(m, fits, unbroken, reach, batch, 8 * wanted) for batch in batches]
    first, length, promise = map(np.concatenate, zip(*cells, strict=True))
    # Each further seed from one start counts for less, so that other figures get their turn.
    order = np.lexsort((-promise, first))
    promise[order] -= 2 * np.log1p(ranks(first[order]))
    chosen = np.argsort(-promise, kind="stable")[:wanted]
    seeds = np.hstack([Seeds(first[chosen], length[chosen]), _most_saving(m, wanted // 4 + 2)])
    return _without_loops(m, Seeds(*seeds))


def _most_saving(m: Melodies, most: int) -> Seeds:
    """The maximal repeats that would shorten the music most, however little they stand out."""
    index = m.figures
    cells = index.maximal_repeats(SHORTEST - 1)
    cells = cells.take(np.flatnonzero(cells.length < LONGEST))
    first = index.suffixes[cells.row].astype(np.intp)
    count = window_sums(m.weight[index.suffixes], cells.row, cells.occurrences)
    saving = (count - 1) * (
        window_sums(m.figure_bits, first, cells.length) - np.log2(len(m) / count)
    )
    best = np.argsort(-saving, kind="stable")[:most]
    return Seeds(first[best], cells.length[best].astype(np.intp) + 1)


def _best_cells(
    m: Melodies, fits: Salience, unbroken: Floats, reach: Ints, lengths: Ints, most: int
) -> tuple[Ints, Ints, Floats]:
    """The best place, the length and the promise of the best cells of some lengths.

    `fits` and `unbroken` (that no other motif begins) are the logarithms of probabilities.
    """
    level, place = np.nonzero(reach >= lengths[:, None])
    length = lengths[level]
    fit = fits.begins[place] + fits.ends[place + length - 1]
    fit += 0.5 * window_sums(fits.inside, place, length) / length
    fit += 0.5 * window_sums(unbroken, place + 1, length - 2)
    index = m.figures
    cell = np.cumsum(index.shared[:-1] < lengths[:, None] - 1)[level * len(m) + index.rows[place]]
    mass = np.bincount(cell, np.exp(fit) * np.sqrt(m.weight)[place])
    best = np.full(len(mass), -np.inf)
    np.maximum.at(best, cell, fit)
    leaders = np.flatnonzero(fit == best[cell])
    leaders = leaders[np.unique(cell[leaders], return_index=True)[1]]
    promise = np.log(mass[cell[leaders]] + 1e-300) + 0.4 * np.log(length[leaders])
    top = np.argpartition(-promise, min(most, len(promise) - 1))[:most]
    return place[leaders[top]], length[leaders[top]], promise[top]


def _without_loops(m: Melodies, seeds: Seeds) -> Seeds:
    """Cut each seed that goes round the same notes again to one turn, and drop bare trills."""
    kept: dict[tuple[int, int], None] = {}
    for first, length in zip(seeds.first.tolist(), seeds.length.tolist(), strict=True):
        # The last note is left out, as it may already belong to the next harmony.
        own = slice(first, first + length - 1)
        pitch, rhythm = m.pitch[own].tolist(), m.rhythm[own].tolist()
        turn = _period(list(zip(pitch, rhythm, strict=True)), 0.3)
        if not turn and len(set(rhythm)) == 1:  # figuration keeps its shape as the harmony moves
            turn = _period(np.sign(m.semitones[own]).tolist()[:-1], 0.7)
            turn *= turn > SHORTEST
        if turn >= SHORTEST:
            kept[first, turn] = None
        elif not turn or length <= 2 * SHORTEST or m.pitch[own.stop] != pitch[-turn]:
            kept[first, length] = None
    return Seeds(*np.array(list(kept), np.intp).reshape(-1, 2).T)


def _period(values: Sequence[object], least: float) -> int:
    """The shortest turn that the values go round again, for at least a share of it; or 0."""
    turns = range(1, int(len(values) / (1 + least)) + 1)
    repeats = (turn for turn in turns if values[turn:] == values[:-turn])
    return next((turn for turn in repeats if len(values) - turn >= min(turn, SHORTEST)), 0)
