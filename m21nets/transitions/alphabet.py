"""Numbering symbols, which may be any hashable values."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from m21nets.errors import InputError
from m21nets.numeric.arrays import Ints
from m21nets.sequences.suffixes import END


class _Numbering(dict[Hashable, int]):
    """Gives each new key the next number, from 1."""

    def __init__(self) -> None:
        self.in_order: list[Hashable] = []

    def __missing__(self, symbol: Hashable) -> int:
        if symbol != symbol:
            raise InputError("NaN cannot be a symbol, as it equals nothing; drop or replace it")
        self.in_order.append(symbol)
        number = self[symbol] = len(self) + 1
        return number


class Alphabet:
    """Symbols with a *number* each, as they were given, and the *code* of their input cell.

    The two differ where `identity` makes several symbols one, such as the spellings of a pitch.
    """

    def __init__(self, identity: Callable[[Hashable], Hashable] | None = None) -> None:
        self._identity = identity
        self._numbers = _Numbering()
        self._codes = _Numbering() if identity else self._numbers
        self._code_by_number = [END]
        self.symbols = self._numbers.in_order  # the one with number n is at index n - 1

    def learn(self, sequence: Iterable[Hashable]) -> Ints:
        """The number of each symbol, with new ones added."""
        known = len(self._numbers)
        try:
            symbols = sequence.tolist() if isinstance(sequence, np.ndarray) else sequence
            numbers = np.fromiter(map(self._numbers.__getitem__, symbols), np.int32)
            if self._identity and len(self._numbers) > known:
                identities = list(map(self._identity, self.symbols[known:]))
                self._code_by_number += map(self._codes.__getitem__, identities)
        except (TypeError, InputError) as error:
            while len(self._numbers) > known:
                del self._numbers[self.symbols.pop()]
            raise InputError(
                f"a sequence must be a list of hashable symbols, such as text or numbers ({error})"
            ) from error
        return numbers.astype(np.min_scalar_type(len(self._numbers)))

    def codes_of(self, numbers: Ints) -> Ints:
        """The codes for an array of numbers."""
        if not self._identity:
            return numbers
        return np.array(self._code_by_number, np.min_scalar_type(len(self._codes)))[numbers]

    def code(self, symbol: Hashable) -> int | None:
        """The code of a symbol, or None if it has not been learned."""
        try:
            if self._identity and (number := self._numbers.get(symbol)):
                return self._code_by_number[number]
            return self._codes.get(self._identity(symbol) if self._identity else symbol)
        except TypeError as error:
            raise InputError(f"{symbol!r} cannot be a symbol; give a hashable value") from error
