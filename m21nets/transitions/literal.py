"""The TR network as it is defined: one object per cell, each stepping by the state table.

It grows with the square of its input, so it is for watching short sequences. `TRNetwork` holds
the same cells in linear space.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from m21nets.errors import InputError

MAX_SYMBOLS = 500


@dataclass(eq=False, repr=False)
class Cell:
    """Stores one pattern and detects it. An input cell has no inputs `a` and `b`."""

    pattern: tuple[Hashable, ...]
    a: "Cell | None" = None
    b: "Cell | None" = None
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
    """Cells that can be watched as they fire.

    >>> network = LiteralNetwork(["GEDECEDE"])
    >>> for fired in network.run("EDC"):
    ...     print(fired)
    [<Cell E>]
    [<Cell D>, <Cell E D>]
    [<Cell C>]
    """

    def __init__(self, sequences: Iterable[Iterable[Hashable]]) -> None:
        learned = [tuple(sequence) for sequence in sequences]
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
        """Present one symbol, and return the cells that fire, lowest level first."""
        for cell in self.cells.values():
            cell.step(symbol)
        return [cell for cell in self.cells.values() if cell.out]

    def run(self, sequence: Iterable[Hashable]) -> Iterator[list[Cell]]:
        """Clear every state, then present a sequence."""
        for cell in self.cells.values():
            cell.state = cell.out = False
        return map(self.step, sequence)
