"""The graph that shows a network's cells, and what it shares with the structure map."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import networkx as nx
import numpy as np

from m21nets.display import Displayable
from m21nets.errors import InputError, check_count
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.piece import Piece
from m21nets.sequences.suffixes import NO_CELLS, Cells
from m21nets.transitions.network import Pattern, TRNetwork
from m21nets.transitions.viewpoints.lines import Place

if TYPE_CHECKING:
    DiGraph = nx.DiGraph[Any]
else:
    DiGraph = nx.DiGraph


def starts_end_to_end(pieces: Sequence[Piece]) -> dict[Piece, float]:
    """When each piece begins if they are played one after another."""
    return dict(zip(pieces, np.cumsum([0, *(p.end for p in pieces)]).tolist(), strict=False))


class Map(DiGraph, Displayable):
    """A graph that knows when its nodes sound, and passes that on to its copies and views."""

    _CARRIED: ClassVar[tuple[str, ...]] = ()  # the attributes that hold this knowledge

    def spans(self, node: Hashable) -> tuple[Floats, Floats]:
        """Tell when each occurrence starts and ends.

        Parameters
        ----------
        node
            A node of the map.
        """
        raise NotImplementedError

    def copy(self, as_view: bool = False) -> Self:
        """Copy the map, with its occurrences.

        Parameters
        ----------
        as_view
            Give a read-only view instead.
        """
        return self._pass_on(super().copy(as_view))

    def subgraph(self, nodes: Iterable[Any] | None) -> Self:
        """View a part of the map, with its occurrences.

        Parameters
        ----------
        nodes
            The nodes to keep.
        """
        return self._pass_on(super().subgraph(nodes))

    def edge_subgraph(self, edges: Iterable[Any]) -> Self:
        """View a part of the map, with its occurrences.

        Parameters
        ----------
        edges
            The edges to keep, with the nodes at their ends.
        """
        return self._pass_on(super().edge_subgraph(edges))

    def reverse(self, copy: bool = True) -> Self:
        """Turn the edges round.

        Parameters
        ----------
        copy
            If false, give a read-only view.
        """
        return self._pass_on(super().reverse(copy))

    def _pass_on(self, graph: Any) -> Self:
        derived: Self = graph
        for name in self._CARRIED:
            setattr(derived, name, getattr(self, name))
        return derived

    def _check_node(self, node: Hashable) -> None:
        if node not in self:
            raise InputError(f"{node!r} is no node of this map; graph.nodes lists them")


class TransitionMap(Map):
    """An ordinary `networkx.DiGraph`, which also knows where the pattern of each node occurs.

    Nodes are numbered from 0, and their attributes are plain text and numbers.

    Parameters
    ----------
    args, backend, kwargs
        Those of `networkx.DiGraph`. To make a map, call `transition_map` instead.

    Attributes
    ----------
    network
        The network as it was when the map was made.
    cells
        The cell of each node, as rows of the network's index.
    """

    network = TRNetwork()
    cells = NO_CELLS
    _CARRIED = ("network", "cells")

    @classmethod
    def of(cls, network: TRNetwork, cells: Cells, a: Ints, b: Ints) -> TransitionMap:
        """Make a map of some cells.

        Parameters
        ----------
        network
            The network that holds them.
        cells
            One for each node.
        a, b
            For each node, the nodes that feed its two ports, or -1.
        """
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

    def has_cell(self, node: Hashable) -> bool:
        """Tell whether a node stands for a cell, as one that you add yourself does not.

        Parameters
        ----------
        node
            A node of the map.
        """
        self._check_node(node)
        return isinstance(node, int | np.integer) and 0 <= int(node) < len(self.cells.row)

    def positions(self, node: int, most: int | None = None) -> Ints:
        """Find where a node's pattern starts in the text of the index, in order of time.

        Parameters
        ----------
        node
            A node of the map.
        most
            Give only the first so many.
        """
        if not self.has_cell(node):
            raise InputError(f"the node {node!r} was added to the map, and has no pattern")
        if most is not None:
            check_count("most", most)
        index, lines = self.network.index, self.network.lines
        row, count = int(self.cells.row[node]), int(self.cells.occurrences[node])
        positions = index.positions(row, count, most)
        if self.network.viewpoint is None:
            return positions
        if len(positions) < count:
            # A later voice of the last piece that is reached may have earlier occurrences.
            last = int(index.sequence_of(positions)[-1])
            while last + 1 < len(lines) and self._piece_at(last + 1) is self._piece_at(last):
                last += 1
            positions = index.suffixes[row : row + count]
            positions = positions[positions < index.ends[last]]
        pieces, starts, _ = self._times.at(positions)
        return positions[np.lexsort((positions, starts, pieces))[:most]]

    def pattern(self, node: int) -> Pattern:
        """Give the symbols of a node, in full.

        Parameters
        ----------
        node
            A node of the map.
        """
        return self.network.pattern_at(self.positions(node, 1)[0], self.cells.length[node])

    def places(self, node: int, most: int | None = None) -> list[Place]:
        """List the occurrences of a node's pattern, in order of time.

        Parameters
        ----------
        node
            A node of the map.
        most
            Give only the first so many.
        """
        return self.network.places_at(self.positions(node, most), int(self.cells.length[node]))

    def spans(self, node: Any) -> tuple[Floats, Floats]:
        """Tell when each occurrence starts and ends, with several pieces laid end to end.

        Parameters
        ----------
        node
            A node of the map.
        """
        if not self.has_cell(node):
            return np.zeros(0), np.zeros(0)
        positions = self.positions(node)
        shifts = self._shifts[self.network.index.sequence_of(positions)]
        last = positions + self.cells.length[node] - 1
        return self._times.at(positions)[1] + shifts, self._times.at(last)[2] + shifts

    def _piece_at(self, sequence: int) -> Piece | None:
        line = self.network.lines[sequence]
        return line.piece if line else None

    @cached_property
    def _times(self) -> _SymbolTimes:
        return _SymbolTimes(self.network)

    @cached_property
    def _shifts(self) -> Floats:
        starts = starts_end_to_end(self.network.pieces)
        return np.array([starts[line.piece] if line else 0.0 for line in self.network.lines])


class _SymbolTimes:
    """The times of a network's symbols, found a sequence at a time: a corpus has a great many."""

    def __init__(self, network: TRNetwork) -> None:
        self._index, self._lines = network.index, network.lines
        self._starts, self._ends = np.empty((2, len(self._index.text)))
        self._opening = np.full(len(self._lines), -1)  # the first sequence of the same piece

    def at(self, positions: Ints) -> tuple[Ints, Floats, Floats]:
        """For each position: a number that puts the pieces in order, its start and its end."""
        sequences = self._index.sequence_of(positions)
        for sequence in set(sequences[self._opening[sequences] < 0].tolist()):
            self._fill(sequence)
        return self._opening[sequences], self._starts[positions], self._ends[positions]

    def _fill(self, sequence: int) -> None:
        own = slice(self._index.starts[sequence], self._index.ends[sequence])
        opening = sequence
        if line := self._lines[sequence]:
            self._starts[own], self._ends[own] = line.times()
            while opening and (before := self._lines[opening - 1]) and before.piece is line.piece:
                opening -= 1
        else:
            self._starts[own] = np.arange(own.start, own.stop)
            self._ends[own] = self._starts[own] + 1
        self._opening[sequence] = opening
