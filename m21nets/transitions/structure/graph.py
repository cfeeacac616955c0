"""The graph of a structure map."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from m21nets.motifs.results import Occurrence
from m21nets.numeric.arrays import Floats
from m21nets.score.piece import Piece
from m21nets.transitions.graph import Map, starts_end_to_end


class StructureMap(Map):
    """How a piece is built: a `networkx.DiGraph` whose edges run from the part to the whole.

    Nodes are numbered from 0, and their attributes are plain text and numbers.

    Parameters
    ----------
    args, backend, kwargs
        Those of `networkx.DiGraph`. To make a map, call `structure_map` instead.

    Attributes
    ----------
    pieces
        The pieces that it describes.
    """

    pieces: Sequence[Piece] = ()
    _listers: Mapping[Hashable, Callable[[], list[Occurrence]]] = {}
    _listed: dict[Hashable, list[Occurrence]] = {}  # noqa: RUF012 - `of` gives each map its own
    _CARRIED = ("pieces", "_listers", "_listed")

    @classmethod
    def of(
        cls, pieces: Sequence[Piece], listers: Sequence[Callable[[], list[Occurrence]]]
    ) -> StructureMap:
        """Start a map that has no nodes yet.

        Parameters
        ----------
        pieces
            The pieces that it describes.
        listers
            For each node to come, the function that lists its occurrences.

        Returns
        -------
        StructureMap
        """
        graph = cls()
        graph.pieces, graph._listers, graph._listed = pieces, dict(enumerate(listers)), {}
        return graph

    def occurrences(self, node: Hashable) -> list[Occurrence]:
        """List the places where a node sounds.

        Parameters
        ----------
        node
            A node of the map.

        Returns
        -------
        list of Occurrence
            The statement, then its exact and transposed forms, then the others.
            A segment or a piece has one for each passage that it stands for, with all its notes.
        """
        self._check_node(node)
        if node in self._listers and node not in self._listed:
            self._listed[node] = self._listers[node]()
        return list(self._listed.get(node, ()))

    def spans(self, node: Hashable) -> tuple[Floats, Floats]:
        """Tell when a node sounds.

        Parameters
        ----------
        node
            A node of the map.

        Returns
        -------
        tuple of two arrays
            The start and the end of each occurrence, with several pieces laid end to end.
        """
        shifts = starts_end_to_end(self.pieces)
        times = [
            (shifts[each.piece] + each.start, shifts[each.piece] + each.end)
            for each in self.occurrences(node)
        ]
        starts, ends = np.reshape(times, (-1, 2)).T
        return starts, ends
