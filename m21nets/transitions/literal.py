"""The TR network as it is defined: one object per cell, each stepping by the state table.

It grows with the square of its input, so it is for watching short sequences. `TRNetwork` holds
the same cells in linear space.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from m21nets.errors import InputError
from m21nets.transitions.network import TRNetwork

MAX_SYMBOLS = 500


@dataclass(eq=False, repr=False)
class Cell:
    """Stores one pattern and detects it. An input cell has no inputs `a` and `b`."""

    pattern: tuple[Hashable, ...]
    a: Cell | None = None
    b: Cell | None = None
    state: bool = False
    out: bool = False

    @property
    def level(self) -> int:
        """0 for an input cell; a cell at level k fires on k + 1 symbols."""
        return len(self.pattern) - 1

    def step(self, symbol: Hashable) -> None:
        """Fire if B comes straight after A; an input cell fires on its own symbol."""
        if self.a is None or self.b is None:
            self.out = self.pattern == (symbol,)
        else:
            self.out = self.b.out and self.state
            self.state = self.a.out

    def __repr__(self) -> str:
        return f"<Cell {' '.join(map(str, self.pattern))}>"


class LiteralNetwork:
    """A TR network with an object for each cell, which can be watched as it fires.

    Parameters
    ----------
    sequences
        A list of sequences, with 500 symbols at most in all.

    Examples
    --------
    >>> network = LiteralNetwork(["GEDECEDE"])
    >>> for fired in network.run("EDC"):
    ...     print(fired)
    [<Cell E>]
    [<Cell D>, <Cell E D>]
    [<Cell C>]
    """

    def __init__(self, sequences: Iterable[Iterable[Hashable]]) -> None:
        learned = TRNetwork.from_sequences(sequences).sequences()  # which refuses what is no symbol
        if sum(map(len, learned)) > MAX_SYMBOLS:
            raise InputError(f"a literal network takes {MAX_SYMBOLS} symbols; use TRNetwork")
        self.cells: dict[tuple[Hashable, ...], Cell] = {}  # from the lowest level up
        for length in range(1, max(map(len, learned), default=0) + 1):
            for symbols in learned:
                for start in range(len(symbols) - length + 1):
                    pattern = symbols[start : start + length]
                    inputs = self.cells.get(pattern[:-1]), self.cells.get(pattern[1:])
                    self.cells.setdefault(pattern, Cell(pattern, *inputs))

    def step(self, symbol: Hashable) -> list[Cell]:
        """Present one symbol.

        Parameters
        ----------
        symbol
            Any symbol, known or not.

        Returns
        -------
        list of Cell
            The cells that fire, lowest level first.
        """
        for cell in self.cells.values():
            cell.step(symbol)
        return [cell for cell in self.cells.values() if cell.out]

    def run(self, sequence: Iterable[Hashable]) -> Iterator[list[Cell]]:
        """Clear every state, then present a sequence.

        Parameters
        ----------
        sequence
            The symbols, in order.

        Returns
        -------
        iterator of list of Cell
            The cells that fire on each symbol.
        """
        if not isinstance(sequence, Iterable):
            raise InputError(f"{sequence!r} is no sequence; give a list of symbols")
        for cell in self.cells.values():
            cell.state = cell.out = False
        return map(self.step, sequence)
