"""Where motifs and the nodes of a map occur, in a size that grows only with the piece.

An occurrence is a slice of one long list of note rows. A node's occurrences are a slice of the
suffix array, however many they are.
"""

from typing import Any

import numpy as np

from m21nets.motifs.results import Occurrence
from m21nets.numeric.arrays import Ints
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.lines import VoiceLine


class NoteLists:
    """Collects the long list, `rows`."""

    def __init__(self) -> None:
        self.rows: list[int] = []

    def of_occurrence(self, occurrence: Occurrence) -> dict[str, Any]:
        """Its slice of `rows`, its times and its kind."""
        first = self._add(occurrence.notes)
        times = {"start": round(occurrence.start, 4), "end": round(occurrence.end, 4)}
        return {"first": first, "stop": len(self.rows), **times, "kind": occurrence.kind}

    def of_network(self, network: TRNetwork) -> dict[str, Any]:
        """The suffix array, and the slice of `rows` and the times of each symbol in its text."""
        index = network.index
        slices, times = np.zeros((2, len(index.text)), int), np.zeros((2, len(index.text)))
        for line, start, end in zip(network.lines, index.starts, index.ends, strict=True):
            if isinstance(line, VoiceLine):
                firsts = self._add(line.rows) + np.arange(end - start)
                slices[:, start:end] = firsts, firsts + line.context_notes + 1
            elif line:
                edges = np.searchsorted(line.piece.timing.onset, line.edges)
                edges += self._add(np.arange(len(line.piece)))
                slices[:, start:end] = edges[:-1], edges[1:]
            if line:
                times[:, start:end] = line.times()
        columns = [index.suffixes.tolist(), *slices.tolist(), *times.round(4).tolist()]
        return dict(zip(("suffixes", "first", "stop", "start", "end"), columns, strict=True))

    def _add(self, rows: Ints) -> int:
        self.rows += rows.tolist()
        return len(self.rows) - len(rows)
