"""The graph that shows a network's cells, and the links between them."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from m21nets.display import Displayable
from m21nets.numeric.arrays import Floats, Ints
from m21nets.sequences.suffixes import NO_CELLS, Cells
from m21nets.transitions.network import Pattern, TRNetwork
from m21nets.transitions.viewpoints.lines import Place

if TYPE_CHECKING:
    DiGraph = nx.DiGraph[Any]
else:
    DiGraph = nx.DiGraph


class TransitionMap(DiGraph, Displayable):
    """An ordinary `networkx.DiGraph`, which also knows where the pattern of each node occurs.

    Nodes are numbered from 0, and their attributes are plain text and numbers.
    """

    network = TRNetwork()
    cells = NO_CELLS  # by node

    @classmethod
    def of(cls, network: TRNetwork, cells: Cells, a: Ints, b: Ints) -> "TransitionMap":
        """A node for each cell, with edges from the nodes `a` and `b`, where those are not -1."""
        graph = cls()
        graph.network, graph.cells = network.snapshot(), cells
        columns = zip(cells.length.tolist(), cells.occurrences.tolist(), strict=True)
        graph.add_nodes_from(
            (node, {"level": length - 1, "count": count})
            for node, (length, count) in enumerate(columns)
        )
        for port, sources, wanted in (("A", a, a != b), ("B", b, a != b), ("AB", a, a == b)):
            nodes = np.flatnonzero(wanted & (sources >= 0))
            edges = zip(sources[nodes].tolist(), nodes.tolist(), strict=True)
            graph.add_edges_from(edges, port=port)
        return graph

    def positions(self, node: int, most: int | None = None) -> Ints:
        """Where the pattern of a node starts in the text of the index, in order of time."""
        row, count = int(self.cells.row[node]), int(self.cells.occurrences[node])
        if self.network.viewpoint is None:
            return self.network.index.positions(row, count, most)
        positions = self.network.index.suffixes[row : row + count]
        starts = self._times[0][positions]
        if most and most < count:
            early = starts <= np.partition(starts, most)[most]
            positions, starts = positions[early], starts[early]
        return positions[np.lexsort((positions, starts))[:most]]

    def pattern(self, node: int) -> Pattern:
        """The symbols of a node, in full."""
        return self.network.pattern_at(self.positions(node, 1)[0], self.cells.length[node])

    def places(self, node: int, most: int | None = None) -> list[Place]:
        """The occurrences of a node's pattern; the first `most` if given."""
        return self.network.places_at(self.positions(node, most), int(self.cells.length[node]))

    def spans(self, node: Hashable) -> tuple[Floats, Floats]:
        """When each occurrence starts and ends, with several pieces laid end to end."""
        if not isinstance(node, int) or not 0 <= node < len(self.cells.row):  # added by the user
            return np.zeros(0), np.zeros(0)
        positions, (starts, ends) = self.positions(node), self._times
        return starts[positions], ends[positions + self.cells.length[node] - 1]

    @cached_property
    def _times(self) -> tuple[Floats, Floats]:
        index, pieces = self.network.index, self.network.pieces
        starts = np.arange(len(index.text), dtype=np.float64)
        ends = starts + 1
        shifts = dict(zip(pieces, np.cumsum([0, *(p.end for p in pieces)]).tolist(), strict=False))
        for line, first, stop in zip(self.network.lines, index.starts, index.ends, strict=True):
            if line:
                starts[first:stop], ends[first:stop] = np.add(line.times(), shifts[line.piece])
        return starts, ends

    def copy(self, as_view: bool = False) -> "TransitionMap":
        """A copy that still knows its occurrences."""
        return self._pass_on(super().copy(as_view))

    def subgraph(self, nodes: Iterable[Any] | None) -> "TransitionMap":
        """A view of some nodes that still knows their occurrences."""
        return self._pass_on(super().subgraph(nodes))

    def edge_subgraph(self, edges: Iterable[Any]) -> "TransitionMap":
        """A view of some edges whose nodes still know their occurrences."""
        return self._pass_on(super().edge_subgraph(edges))

    def reverse(self, copy: bool = True) -> "TransitionMap":
        """The map with its edges turned round."""
        return self._pass_on(super().reverse(copy))

    def _pass_on(self, graph: Any) -> "TransitionMap":
        derived: TransitionMap = graph
        derived.network, derived.cells = self.network, self.cells
        return derived
