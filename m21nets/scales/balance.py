"""Tritone balance: what the hidden units of the scale mode network detect."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from m21nets.composites.by_bar import sounding_by_bar
from m21nets.composites.patterns import pitch_class_set
from m21nets.score.piece import Piece
from m21nets.score.pitch import PITCH_CLASS_NAMES

TRITONE_NAMES = tuple(f"{PITCH_CLASS_NAMES[low]}-{PITCH_CLASS_NAMES[low + 6]}" for low in range(6))


class Balance(NamedTuple):
    """The six tritones of a set of pitch classes. A tritone goes by its lower one, 0 to 5."""

    present: tuple[int, ...]  # tritones with both notes
    absent: tuple[int, ...]  # tritones with neither
    unbalanced: tuple[int, ...]  # pitch classes that sound without their partner

    @property
    def balanced(self) -> int:
        """How many tritones are balanced: 1 in a major scale, 3 in a harmonic minor."""
        return len(self.present) + len(self.absent)

    def __str__(self) -> str:
        present, absent = (" ".join(TRITONE_NAMES[low] for low in lows) for lows in self[:2])
        lone = " ".join(PITCH_CLASS_NAMES[note] for note in self.unbalanced)
        return (
            f"present {present or 'none'}; absent {absent or 'none'}; unbalanced {lone or 'none'}"
        )


class BarBalance(NamedTuple):
    """The balance of all that sounds in one bar."""

    bar: int  # as printed
    start: float
    balance: Balance


def balance_of(notes: str | Iterable[int]) -> Balance:
    """The tritone balance of a set of notes.

    Parameters
    ----------
    notes
        Note names, pitch classes or MIDI numbers.

    Returns
    -------
    Balance
        The tritones that are `present` and `absent`, and the `unbalanced` notes.

    Examples
    --------
    >>> print(balance_of("A B C D E F G#"))
    present D-Ab F-B; absent C#-G; unbalanced C E A
    """
    return _balance(tuple(pitch_class_set(notes).astype(bool).tolist()))


def balance_by_bar(piece: Piece) -> list[BarBalance]:
    """The balance of each bar; in a silent one, all six tritones are absent."""
    balances = (_balance(tuple(row)) for row in sounding_by_bar(piece).tolist())
    bars = piece.bars
    return list(
        map(BarBalance, bars["number"].tolist(), bars["start"].tolist(), balances, strict=True)
    )


@cache
def _balance(has: tuple[bool, ...]) -> Balance:
    return Balance(
        tuple(low for low in range(6) if has[low] and has[low + 6]),
        tuple(low for low in range(6) if not has[low] and not has[low + 6]),
        tuple(note for note in range(12) if has[note] and not has[note - 6]),
    )


def interval_class_vector(notes: str | Iterable[int]) -> tuple[int, ...]:
    """How many pairs of the notes lie 1 to 6 semitones apart. It shows no absent tritone.

    >>> interval_class_vector("C E G")
    (0, 0, 1, 1, 1, 0)
    """
    gaps = [high - low for low, high in combinations(np.flatnonzero(pitch_class_set(notes)), 2)]
    return tuple(sum(int(gap) in (size, 12 - size) for gap in gaps) for size in range(1, 7))
