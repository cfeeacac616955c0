"""A motif while it is still being worked on: its occurrences as places in the melodies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.numeric.arrays import Ints


class Pattern(NamedTuple):
    """The occurrences of a figure. Each is a single melody, but may pass from line to line."""

    occurrences: list[Ints]  # by piece, then time, then from the top down
    statement: Ints  # one of them: the first that is faithful to the figure
    doublings: list[Ints]  # copies in octaves or unison, which are no further occurrences
    score: float
    role: str | None = None

    @classmethod
    def of(
        cls,
        melodies: Melodies,
        copies: Sequence[Ints],
        faithful: Sequence[bool],
        score: float,
        role: str | None = None,
    ) -> Pattern:
        """Gather copies of a figure, of which at least one is faithful.

        Of those that sound together in octaves, the highest faithful one stands for them all.
        """
        first = np.array([places[0] for places in copies])
        depth = -melodies.pitch[first]
        doubled = set()
        if melodies.has_doublings:
            sounding: set[int] = set()
            for copy in np.lexsort((depth, np.logical_not(faithful))).tolist():
                tones = melodies.tone[copies[copy]].tolist()
                if 2 * len(sounding.intersection(tones)) > len(tones):
                    doubled.add(copy)
                else:
                    sounding.update(tones)
        in_order = np.lexsort((depth, melodies.time[first])).tolist()
        kept = [copy for copy in in_order if copy not in doubled]
        statement = next(copies[copy] for copy in kept if faithful[copy])
        doublings = [copies[copy] for copy in doubled]
        return cls([copies[copy] for copy in kept], statement, doublings, score, role)

    @property
    def recurs(self) -> bool:
        """Whether it occurs more than once."""
        return len(self.occurrences) > 1

    def places(self) -> Ints:
        """The places of all its notes, doublings included."""
        return np.concatenate(self.occurrences + self.doublings)

    def with_copies(self, melodies: Melodies, copies: Sequence[Ints]) -> Pattern:
        """The same pattern, with the same statement, and some more copies."""
        every = [*self.occurrences, *self.doublings, *copies]
        is_statement = [places is self.statement for places in every]
        return Pattern.of(melodies, every, is_statement, self.score, self.role)
