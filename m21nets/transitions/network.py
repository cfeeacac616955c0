"""The transition recognition network."""

from collections.abc import Hashable, Iterable
from copy import copy
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from m21nets.errors import InputError
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.sequences.suffixes import END, SuffixIndex, join_sequences
from m21nets.storage import FilePath
from m21nets.transitions.alphabet import Alphabet
from m21nets.transitions.recognition import Firing, Recognizer
from m21nets.transitions.viewpoints.lines import Line, Place
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice

if TYPE_CHECKING:
    from m21nets.transitions.graph import TransitionMap
    from m21nets.transitions.sharing import SharedPattern

type Pattern = tuple[Hashable, ...]
MAX_SYMBOLS = 200_000_000
MAX_CELLS = 200_000


class TRNetwork:
    """A transition recognition network: a cell for every pattern in some sequences.

    The model is Ville Turjanmaa's. A suffix array holds all its cells in linear space. Make one
    with `tr_network` or `from_sequences`.

    Parameters
    ----------
    viewpoint
        How scores become symbols; None for plain sequences.

    Examples
    --------
    >>> network = TRNetwork.from_sequences(["GEDECEDE"])
    >>> len(network.symbols), network.cell_count, network.count("EDE")
    (4, 25, 2)
    >>> network.following("E")
    {'D': 0.6666666666666666, 'C': 0.3333333333333333}
    """

    def __init__(self, viewpoint: Viewpoint | None = None) -> None:
        if not isinstance(viewpoint, Viewpoint | None):
            raise InputError("make a network with tr_network(source) or TRNetwork.from_sequences")
        self.viewpoint = viewpoint
        self.alphabet = Alphabet(viewpoint.identity if viewpoint else None)
        self.numbers: list[Ints] = []  # each sequence, as numbers in the alphabet
        self.lines: list[Line | None] = []  # where each sequence stands in a score
        self._size = 0

    @classmethod
    def from_sequences(cls, sequences: Iterable[Iterable[Hashable]]) -> TRNetwork:
        """Learn sequences of any hashable symbols. No pattern spans two sequences.

        Parameters
        ----------
        sequences
            A list of sequences: texts, lists or arrays.

        Returns
        -------
        TRNetwork
            A new network.
        """
        if isinstance(sequences, str | bytes) or not isinstance(sequences, Iterable):
            raise InputError("from_sequences takes a list of sequences; put this one in a list")
        return cls().add(*sequences)

    def add(self, *sequences: Iterable[Hashable] | Piece) -> TRNetwork:
        """Learn more. The next question rebuilds the suffix array, so add in batches.

        Parameters
        ----------
        sequences
            Sequences of symbols, or pieces if the network has a viewpoint.

        Returns
        -------
        TRNetwork
            This network, so that calls can be chained.
        """
        return self.add_views(view for item in sequences for view in self._view(item))

    def add_views(self, views: Iterable[tuple[Iterable[Hashable], Line | None]]) -> TRNetwork:
        """Learn sequences whose places in a score are known.

        Parameters
        ----------
        views
            Pairs of symbols and their line, as `Viewpoint.view` gives them.

        Returns
        -------
        TRNetwork
            This network, so that calls can be chained.
        """
        return self.extend([(self.alphabet.learn(symbols), line) for symbols, line in views])

    def extend(self, learned: list[tuple[Ints, Line | None]]) -> TRNetwork:
        """Add sequences that are already numbered by this network's alphabet.

        Parameters
        ----------
        learned
            Pairs of numbers and their line in a score, or None.

        Returns
        -------
        TRNetwork
            This network, so that calls can be chained.
        """
        size = self._size + sum(len(numbers) + 1 for numbers, _ in learned)
        if size > MAX_SYMBOLS:
            raise InputError(f"a network holds {MAX_SYMBOLS:,} symbols; split the sequences")
        self._size = size
        self.numbers.extend(numbers for numbers, _ in learned)
        self.lines.extend(line for _, line in learned)
        for stale in ("index", "all_numbers", "cell_count"):
            self.__dict__.pop(stale, None)
        return self

    def snapshot(self) -> TRNetwork:
        """A network that shares this one's index, and is not changed by what this one learns."""
        frozen = copy(self)
        frozen.numbers, frozen.lines = list(self.numbers), list(self.lines)
        return frozen

    def _view(
        self, item: Iterable[Hashable] | Piece
    ) -> Iterable[tuple[Iterable[Hashable], Line | None]]:
        named = self.viewpoint is not None and isinstance(item, str | PathLike)
        # A stream would be taken for a list of symbols.
        if named or hasattr(item, "recurse") or not isinstance(item, Iterable | Piece):
            raise InputError("give a list of symbols, or for a score m21nets.read(source)")
        if not isinstance(item, Piece):
            return [(item, None)]
        if self.viewpoint is None:
            raise InputError("this network has no viewpoint for scores; make one with tr_network")
        return self.viewpoint.view(item)

    @cached_property
    def all_numbers(self) -> Ints:
        """The sequences end to end, laid out as the text of the index."""
        return join_sequences(self.numbers)

    @cached_property
    def index(self) -> SuffixIndex:
        """The suffix array, built on the first question after an `add`."""
        return SuffixIndex(self.alphabet.codes_of(self.all_numbers))

    @property
    def symbols(self) -> list[Hashable]:
        """The symbol of each input cell."""
        return [self.pattern_at(p, 1)[0] for p in self.index.suffixes[self.index.input_cells().row]]

    @property
    def pieces(self) -> list[Piece]:
        """The pieces that it has learned."""
        return list(dict.fromkeys(line.piece for line in self.lines if line))

    @cached_property
    def cell_count(self) -> int:
        """The number of transition cells: distinct patterns of two or more symbols."""
        new = self.index.lengths() - np.maximum(self.index.shared[:-1], 1)
        return int(np.maximum(new, 0).sum(dtype=np.int64))

    def sequences(self) -> list[Pattern]:
        """All that it has learned, in order."""
        symbols = [None, *self.alphabet.symbols]
        return [tuple(map(symbols.__getitem__, numbers.tolist())) for numbers in self.numbers]

    def pattern_at(self, position: int, length: int) -> Pattern:
        """The symbols at a position of the index's text.

        Parameters
        ----------
        position
            Where they start, from 0.
        length
            How many.

        Returns
        -------
        tuple
            The symbols.
        """
        symbols = self.alphabet.symbols
        return tuple(symbols[n - 1] for n in self.all_numbers[position:][:length].tolist())

    def places_at(self, positions: Ints, length: int) -> list[Place]:
        """The places of the patterns at some positions of the index's text.

        Parameters
        ----------
        positions
            Where they start, from 0.
        length
            The symbols in each.

        Returns
        -------
        list of Place
            One for each position.
        """
        sequences = self.index.sequence_of(positions)
        offsets = positions - self.index.starts[sequences]
        return [
            line.place(sequence, at, length)
            if (line := self.lines[sequence])
            else Place(sequence, at, float(at), float(at + length))
            for sequence, at in zip(sequences.tolist(), offsets.tolist(), strict=True)
        ]

    def _find(self, pattern: Iterable[Hashable]) -> tuple[range, int]:
        """The rows of the index that start with a pattern, and its length."""
        if isinstance(pattern, str) and self.viewpoint:
            raise InputError(
                f"{pattern!r}: give a list of symbols, such as ['C4', 'D4'] or [2, -1]"
            )
        if not isinstance(pattern, Iterable) or not (symbols := list(pattern)):
            raise InputError("a pattern must be a sequence of one or more symbols")
        codes = [code for code in map(self.alphabet.code, symbols) if code]
        return self.index.find(codes) if len(codes) == len(symbols) else range(0), len(symbols)

    def count(self, pattern: Iterable[Hashable]) -> int:
        """Count a pattern, in logarithmic time.

        Parameters
        ----------
        pattern
            One or more symbols, in a list.

        Returns
        -------
        int
            Its occurrences, overlapping ones included.
        """
        return len(self._find(pattern)[0])

    def locate(self, pattern: Iterable[Hashable]) -> list[Place]:
        """Find a pattern.

        Parameters
        ----------
        pattern
            One or more symbols, in a list.

        Returns
        -------
        list of Place
            Every occurrence, in the order of the sequences.
        """
        rows, length = self._find(pattern)
        return self.places_at(self.index.positions(rows.start, len(rows)), length)

    def following(self, pattern: Iterable[Hashable]) -> dict[Hashable, float]:
        """Tell what comes after a pattern.

        Parameters
        ----------
        pattern
            One or more symbols, in a list.

        Returns
        -------
        dict
            Each next symbol with its probability, likeliest first.
        """
        rows, length = self._find(pattern)
        counts = {}
        while rows:
            position = int(self.index.suffixes[rows.start]) + length
            code = int(self.index.text[position])
            same = self.index.find([code], rows, length)
            if code != END:
                counts[self.pattern_at(position, 1)[0]] = len(same)
            rows = range(same.stop, rows.stop)
        total = sum(counts.values())
        return {s: n / total for s, n in sorted(counts.items(), key=lambda item: -item[1])}

    def shared(
        self,
        first: int | Piece,
        second: int | Piece,
        *,
        min_length: int = 3,
        top: int | None = None,
        limit: int = 50,
    ) -> list["SharedPattern"]:
        """Find the longest patterns that two pieces or sequences have in common.

        Parameters
        ----------
        first, second
            Pieces of this network, or the numbers of its sequences, from 0.
        min_length
            The fewest symbols in a pattern.
        top, limit
            The most patterns to give, under either name.

        Returns
        -------
        list of SharedPattern
            Longest first. None is a part of another.
        """
        from m21nets.transitions.sharing import shared_patterns

        return shared_patterns(self, first, second, min_length, limit if top is None else top)

    def recognizer(self) -> Recognizer:
        """A listener to feed symbol by symbol; it knows what the network has learned so far."""
        return Recognizer(self.index, self.alphabet)

    def recognize(self, music: Iterable[Hashable] | Piece) -> list[Firing]:
        """Play something to the network, which learns nothing from it.

        Parameters
        ----------
        music
            A sequence of symbols, or a piece, whose voices are taken in turn.

        Returns
        -------
        list of Firing
            What fires on each symbol.
        """
        firings = []
        for sequence, (symbols, line) in enumerate(self._view(music)):
            listener = self.recognizer()
            for position, symbol in enumerate(symbols):
                place = line.place(sequence, position, 1) if line else None
                firings.append(listener.step(symbol, place))
        return firings

    def to_networkx(
        self, *, max_level: int | None = None, min_count: int = 1, max_cells: int = MAX_CELLS
    ) -> "TransitionMap":
        """Make a graph of every cell; `transition_map` picks out the readable part instead.

        Parameters
        ----------
        max_level
            Leave out the cells above this level.
        min_count
            Leave out the cells that fire fewer times than this.
        max_cells
            Refuse a graph of more cells.

        Returns
        -------
        TransitionMap
            A `networkx.DiGraph` without cycles.
        """
        from m21nets.transitions.full_graph import full_graph

        return full_graph(self, max_level, min_count, max_cells)

    def save(self, path: FilePath) -> None:
        """Write the network, with the notes of its pieces, to a file that `load` opens.

        Parameters
        ----------
        path
            The file to write, a NumPy archive.
        """
        from m21nets.transitions.saving import save_network

        save_network(self, path)

    @staticmethod
    def load(path: FilePath, *, viewpoint: ViewpointChoice | None = None) -> TRNetwork:
        """Open a file that `save` wrote.

        Parameters
        ----------
        path
            The file.
        viewpoint
            Needed only to go on learning scores with a viewpoint that had a function, since a
            function is not saved.

        Returns
        -------
        TRNetwork
            The network as it was saved.
        """
        from m21nets.transitions.saving import load_network

        return load_network(path, viewpoint)

    def __repr__(self) -> str:
        symbols = self._size - len(self.numbers)
        return f"<TRNetwork of {symbols:,} symbols in {len(self.numbers):,} sequences>"
