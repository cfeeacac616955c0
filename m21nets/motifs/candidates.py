"""Candidates for motifs: figures, each with the places where it was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from m21nets.motifs.comparing import Similarity
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.scanning import Matches
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import Runs

_SURE = 0.7  # a probability


@dataclass(frozen=True)
class Candidates:
    """Seeds with their accepted matches; each seed has at least itself."""

    melodies: Melodies
    seeds: Seeds
    matches: Matches
    probability: Floats  # that each match is an occurrence
    similarity: Similarity

    def __len__(self) -> int:
        return len(self.seeds.first)

    @cached_property
    def edges(self) -> Ints:
        """Seed `i` has the matches from ``edges[i]`` up to ``edges[i + 1]``."""
        return self.matches.seed.searchsorted(np.arange(len(self) + 1))

    @property
    def counts(self) -> Ints:
        """How many matches each seed has."""
        return self.edges[1:] - self.edges[:-1]

    @cached_property
    def earliest(self) -> Ints:
        """For each seed, the match that is nearest to the start of its piece."""
        elapsed = self.melodies.bars_elapsed[self.matches.first]
        by_time = np.lexsort((elapsed, self.matches.seed))
        return by_time[self.edges[:-1]]

    def places(self) -> list[Ints]:
        """For each seed, the places of all the notes of its matches."""
        runs = Runs(self.matches.length)
        places = runs.counting_from(self.matches.first)
        bounds = [*runs.first[self.edges[:-1]].tolist(), len(places)]
        return [places[bounds[seed] : bounds[seed + 1]] for seed in range(len(self))]

    def pattern(self, seed: int, score: float) -> Pattern:
        """One of these candidates, as the places of its occurrences."""
        own = slice(self.edges[seed], self.edges[seed + 1])
        spans = zip(self.matches.first[own].tolist(), self.matches.last[own].tolist(), strict=True)
        copies = [np.arange(first, last + 1) for first, last in spans]
        return Pattern.of(self.melodies, copies, self._faithful[own].tolist(), float(score))

    @cached_property
    def _faithful(self) -> Bools:
        """Whether each match could serve as the statement of its motif."""
        as_many_notes = self.matches.length == self.seeds.length[self.matches.seed]
        close = (self.probability > _SURE) | (self.similarity.size_and_rhythm == 1)
        faithful: Bools = as_many_notes & close
        return faithful

    def only(self, seed: int) -> Candidates:
        """One of these candidates."""
        own = np.arange(self.edges[seed], self.edges[seed + 1])
        return Candidates(
            self.melodies,
            self.seeds.take(slice(seed, seed + 1)),
            self.matches.take(own)._replace(seed=np.zeros(len(own), np.intp)),
            self.probability[own],
            self.similarity.take(own),
        )

    @staticmethod
    def join(groups: Sequence[Candidates]) -> Candidates:
        """Several groups as one."""
        if len(groups) == 1:
            return groups[0]
        matches, earlier_seeds = [], 0
        for group in groups:
            matches.append(group.matches._replace(seed=group.matches.seed + earlier_seeds))
            earlier_seeds += len(group)
        return Candidates(
            groups[0].melodies,
            Seeds(*np.hstack([group.seeds for group in groups])),
            Matches(*np.hstack(matches)),
            np.hstack([group.probability for group in groups]),
            Similarity(*np.hstack([group.similarity for group in groups])),
        )
