"""Rating each seed with its occurrences as a motif, and choosing a short list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.motifs.comparing import Likeness
from m21nets.motifs.matching import span_features
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import Stretches
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import feature_rows
from m21nets.numeric.ragged import ragged_range, window_sums

_NOTES_PER_MOTIF = 250
_FEWEST, _MOST = 3, 12  # motifs in a list
_WEAK = 0.2  # a score
_MOST_SHARED = 0.3  # of a motif's notes, with better motifs


class Candidates(NamedTuple):
    """Seeds with their occurrences; each seed has at least itself."""

    seeds: Seeds
    found: Stretches
    chance: Floats  # that each stretch is an occurrence
    likeness: Likeness

    def edges(self) -> Ints:
        """Seed `i` has the stretches from ``edges[i]`` up to ``edges[i + 1]``."""
        return np.searchsorted(self.found.seed, np.arange(len(self.seeds.first) + 1))

    def earliest(self, m: Melodies) -> Ints:
        """For each seed, the stretch that is nearest to the start of its piece."""
        return np.lexsort((m.elapsed[self.found.first], self.found.seed))[self.edges()[:-1]]

    def only(self, seed: int) -> "Candidates":
        """One of these candidates."""
        own = np.flatnonzero(self.found.seed == seed)
        return Candidates(
            self.seeds.take(slice(seed, seed + 1)),
            self.found.take(own)._replace(seed=np.zeros(len(own), np.intp)),
            self.chance[own],
            Likeness(*(column[own] for column in self.likeness)),
        )

    @staticmethod
    def join(groups: Sequence["Candidates"]) -> "Candidates":
        """Several groups as one."""
        seeds, found, chance, likeness = zip(*groups, strict=True)
        offsets = np.cumsum([0, *(len(own.first) for own in seeds)])
        shifted = [own._replace(seed=own.seed + n) for own, n in zip(found, offsets, strict=False)]
        return Candidates(
            Seeds(*np.hstack(seeds)),
            Stretches(*np.hstack(shifted)),
            np.hstack(chance),
            Likeness(*np.hstack(likeness)),
        )

    def places(self) -> list[Ints]:
        """For each seed, the places of all the notes of its occurrences."""
        sizes = self.found.last - self.found.first + 1
        places = np.repeat(self.found.first, sizes) + ragged_range(sizes)
        return np.split(places, np.cumsum(sizes)[self.edges()[1:-1] - 1])


def candidate_features(m: Melodies, salience: Salience, candidates: Candidates) -> Floats:
    """One row for each seed."""
    seeds, (seed, form, first, last), chance, likeness = candidates
    starts = candidates.edges()[:-1]
    weight, size = m.weight[first], last - first + 1
    count, distinct = np.bincount(seed), np.bincount(seed, weight)

    def mean(values: Floats | Ints | Bools) -> Floats:
        return np.bincount(seed, weight * values) / distinct

    def within(values: Floats | Ints, less: int = 0) -> Floats:
        return window_sums(values, seeds.first, seeds.length - less) / (seeds.length - less)

    spans = span_features(m, salience, first, last)
    opening = candidates.earliest(m)
    alone = window_sums(m.above + m.below == 0, first, size) / size
    after = np.minimum(last + 1, len(m) - 1)
    gap = np.append(first[1:] - last[:-1], 9)
    seed_last = seeds.first + seeds.length - 1
    bars = (m.clock[seed_last] - m.clock[seeds.first]) / m.bar_length[seeds.first]
    period = mean(
        np.minimum((m.clock[last] + m.duration[last] - m.clock[first]), 99) / m.bar_length[first]
    )
    covered = np.log(distinct * seeds.length)
    fit = mean(spans[0] + spans[1] + spans[2])
    step = np.log2(m.step / m.unit).clip(-3, 3)
    # The bits that would be saved by writing each occurrence as a changed copy.
    bits = within(m.figure_bits, 1) * (seeds.length - 1)
    copied = bits[seed] * (2 * np.minimum(likeness.sizes, likeness.size_and_rhythm + 0.25) - 1)
    saved = np.maximum(copied - np.log2(len(m) / distinct)[seed], 0)
    saving = np.log1p(mean(saved) * np.maximum(distinct - 1, 0.1))
    lines = np.bincount(np.unique(seed * len(m) + m.line[first]) // len(m))
    return feature_rows(
        [
            np.log(seeds.length),
            np.log(bars),
            np.abs(period - np.rint(period)),
            np.log(count),
            np.log(distinct),
            count == 2,
            covered - m.breadth[seeds.first],
            covered - covered.max(),
            fit - fit.max(),
            saving - saving.max(),
            saving - m.breadth[seeds.first],
            m.breadth[seeds.first],
            m.homophony[seeds.first],
            m.performed[seeds.first],
            mean(chance),
            *map(mean, spans),
            *(mean(1 / (1 + np.exp(-odds))) for odds in spans[:3]),
            *(column[opening] for column in spans[:4]),
            mean(likeness.sizes),
            mean(likeness.rhythm),
            mean(likeness.head),
            mean(likeness.tail),
            mean(likeness.last_size),
            mean(form > 0),
            mean((gap >= 0) & (gap <= 1)),
            mean(m.interval[first - 1] == m.interval[seeds.first - 1][seed]),
            mean(m.rhythm[first - 1] == m.rhythm[seeds.first - 1][seed]),
            mean(m.interval[last] == m.interval[seed_last][seed]),
            mean(m.rhythm[last] == m.rhythm[seed_last][seed]),
            mean(m.strength[first]),
            mean(m.strength[last]),
            np.log(lines),
            m.elapsed[first[opening]] == 0,
            np.log1p(m.elapsed[first[opening]]),
            m.progress[first[opening]],
            np.maximum.reduceat(m.progress[first], starts) - m.progress[first[opening]],
            alone[opening],
            alone[opening] * (m.above + m.below > 0)[after[opening]],
            np.log1p(within(m.bits, 1) * (seeds.length - 1)),
            within(m.semitones == 0, 1),
            within(np.abs(m.interval) == 2, 1),
            within(step, 1),
            np.sqrt(np.maximum(within(step**2, 1) - within(step, 1) ** 2, 0)),
            mean(m.height[first]),
        ]
    )


def usual_count(notes: int, pieces: int) -> int:
    """How many motifs to list for so many notes of distinct music, in so many pieces."""
    fewest = _FEWEST + pieces.bit_length() - 1
    return min(max(round(notes / _NOTES_PER_MOTIF), fewest), _MOST)


def shortlist(
    m: Melodies, candidates: Candidates, scores: Floats, most: int, to_the_end: bool = False
) -> dict[int, list[int]]:
    """The best candidates that cover different notes, each with the others that it displaces.

    After the first, weak ones are left out, unless the list is to go on `to_the_end`.
    """
    places, owner = candidates.places(), np.full(len(m), -1)
    _, _, first, last = candidates.found.take(candidates.earliest(m))
    chosen: dict[int, list[int]] = {}
    for candidate in np.argsort(-scores, kind="stable").tolist():
        if scores[candidate] <= (0 if to_the_end or not chosen else _WEAK):
            break
        owners = owner[places[candidate]]
        taken = owners[owners >= 0]
        born_in = owner[first[candidate] : last[candidate] + 1]
        if len(taken) > _MOST_SHARED * len(owners):
            chosen[int(np.bincount(taken).argmax())].append(candidate)
        elif born_in[0] >= 0 and (born_in == born_in[0]).all():  # first heard as a fragment
            chosen[int(born_in[0])].append(candidate)
        elif len(chosen) < most:
            chosen[candidate] = []
            owner[places[candidate][owners < 0]] = candidate
    return chosen
