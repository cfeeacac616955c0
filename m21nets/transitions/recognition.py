"""Feeding new symbols to a network, and seeing which cells fire."""

from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import dataclass, field

from m21nets.sequences.suffixes import SuffixIndex
from m21nets.transitions.alphabet import Alphabet
from m21nets.transitions.viewpoints.lines import Place


@dataclass(frozen=True, slots=True)
class Firing:
    """The network's answer to one symbol.

    Attributes
    ----------
    symbol, position
        What was presented, and how many symbols came before it.
    level
        Of the highest cell that fires; -1 if even the symbol is new.
    count
        How often the network had met that cell's pattern.
    surprising
        Whether the pattern that was being followed has never gone on like this.
    place
        Where the symbol stands in a score, or None.
    """

    symbol: Hashable
    position: int
    level: int
    count: int
    surprising: bool
    place: Place | None
    _symbols: list[Hashable] = field(repr=False, compare=False)

    @property
    def cells(self) -> list[tuple[Hashable, ...]]:
        """The patterns that fire, from the input cell up."""
        return [self._last(length) for length in range(1, self.level + 2)]

    @property
    def new(self) -> tuple[Hashable, ...] | None:
        """The shortest pattern ending here that the network lacks, if there is one."""
        return self._last(self.level + 2) if self.level < self.position else None

    def _last(self, length: int) -> tuple[Hashable, ...]:
        return tuple(self._symbols[self.position + 1 - length : self.position + 1])


class Recognizer:
    """Follows the longest known pattern that ends with the latest symbol.

    The cells that fire are those of that pattern and of its suffixes.
    """

    def __init__(self, index: SuffixIndex, alphabet: Alphabet) -> None:
        self._index, self._alphabet = index, alphabet
        self._symbols: list[Hashable] = []
        self._length = 0  # of the pattern being followed
        self._rows = range(len(index.text))

    def step(self, symbol: Hashable, place: Place | None = None) -> Firing:
        """Present the next symbol.

        Parameters
        ----------
        symbol
            Any symbol, known or not.
        place
            Where it stands in a score, to be passed on.

        Returns
        -------
        Firing
            The answer of the network.
        """
        code, followed = self._alphabet.code(symbol), self._length
        self._symbols.append(symbol)
        dropped, rows = (0, range(0)) if code is None else self._extend(code)
        self._length = followed - dropped + 1 if rows else 0
        self._rows = rows or range(len(self._index.text))
        position, surprising = len(self._symbols) - 1, self._length <= followed
        return Firing(
            symbol, position, self._length - 1, len(rows), surprising, place, self._symbols
        )

    def _extend(self, code: int) -> tuple[int, range]:
        """The fewest symbols to drop from the front so that `code` can follow, and the new rows."""
        index, length = self._index, self._length
        if (rows := index.find([code], self._rows, length)) or not length:
            return 0, rows
        start, tried = int(index.suffixes[self._rows.start]), {}

        def known(dropped: int) -> bool:
            rest = length - dropped
            tried[dropped] = index.find([code], index.rows_at(start + dropped, rest), rest)
            return bool(tried[dropped])

        # Doubling first keeps the cost in proportion to what is dropped, not to what is kept.
        most = 1
        while most < length and not known(most):
            most *= 2
        dropped = bisect_left(range(length), True, most // 2 + 1, min(most, length), key=known)
        return dropped, tried.get(dropped) or index.find([code])
