"""Feeding new symbols to a network, and seeing which cells fire."""

from bisect import bisect_left
from collections.abc import Hashable
from dataclasses import dataclass, field

from m21nets.transitions.alphabet import Alphabet
from m21nets.transitions.suffixes import SuffixIndex
from m21nets.transitions.viewpoints.lines import Place


@dataclass(frozen=True, slots=True)
class Firing:
    """The network's answer to one symbol."""

    symbol: Hashable
    position: int
    level: int  # of the highest cell that fires; -1 if even the symbol is new
    count: int  # how often the network had met that cell's pattern
    surprising: bool  # the pattern that was being followed has never gone on like this
    place: Place | None
    _heard: list[Hashable] = field(repr=False, compare=False)

    @property
    def cells(self) -> list[tuple[Hashable, ...]]:
        """The patterns that fire, from the input cell up."""
        return [self._last(length) for length in range(1, self.level + 2)]

    @property
    def new(self) -> tuple[Hashable, ...] | None:
        """The shortest pattern ending here that the network lacks, if there is one."""
        return self._last(self.level + 2) if self.level < self.position else None

    def _last(self, length: int) -> tuple[Hashable, ...]:
        return tuple(self._heard[self.position + 1 - length : self.position + 1])


class Recognizer:
    """Follows the longest known pattern that ends with the latest symbol.

    The cells that fire are those of that pattern and of its suffixes.
    """

    def __init__(self, index: SuffixIndex, alphabet: Alphabet) -> None:
        self._index, self._alphabet = index, alphabet
        self._heard: list[Hashable] = []
        self._codes: list[int] = []  # of the pattern being followed
        self._rows: range | None = None

    def step(self, symbol: Hashable, place: Place | None = None) -> Firing:
        """Present the next symbol."""
        code, followed = self._alphabet.code(symbol), len(self._codes)
        self._heard.append(symbol)
        if code is None:
            self._codes, self._rows = [], None
        else:
            self._codes.append(code)
            self._rows = self._index.find([code], self._rows, followed) or self._shorten()
        length, count = len(self._codes), len(self._rows or ()) if self._codes else 0
        position = len(self._heard) - 1
        return Firing(symbol, position, length - 1, count, length <= followed, place, self._heard)

    def _shorten(self) -> range:
        """Drop as few symbols from the front as make the pattern a known one."""

        def known(dropped: int) -> bool:
            return bool(self._index.find(self._codes[dropped:]))

        del self._codes[: bisect_left(range(len(self._codes)), True, 1, key=known)]
        return self._index.find(self._codes)
