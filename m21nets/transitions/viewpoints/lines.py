"""Tying symbols to the score that they came from."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.bars import bar_and_beat
from m21nets.score.piece import Piece
from m21nets.score.positions import Position


class Place(NamedTuple):
    """One occurrence of a pattern. The fields from `piece` on are filled in only for scores.

    Attributes
    ----------
    sequence, position
        The number of its sequence, and of its first symbol in that, both from 0.
    start, end
        In quarter notes; outside a score, in symbols.
    piece
        The piece that it is in.
    part
        The number of its part; None where a symbol spans all parts.
    bar, beat
        Where it starts, as printed.
    notes
        Row numbers in ``piece.notes``.
    """

    sequence: int
    position: int
    start: float
    end: float
    piece: Piece | None = None
    part: int | None = None
    bar: int | None = None
    beat: float | None = None
    notes: Ints | None = None

    def __str__(self) -> str:
        if self.piece is None:
            return f"sequence {self.sequence + 1}, symbol {self.position + 1}"
        part = "" if self.part is None else f"{self.piece.parts[self.part]}, "
        if self.piece.metred and self.bar is not None and self.beat is not None:
            return f"{part}{Position(self.bar, self.beat, seconds=0, metred=True)}"
        return f"{part}{self.piece.position(self.start)}"

    def __repr__(self) -> str:
        return f"<Place {self}>"


@dataclass(frozen=True, eq=False)
class VoiceLine:
    """A sequence along one voice. Its first symbol takes `context_notes` + 1 notes."""

    piece: Piece
    rows: Ints
    context_notes: int

    def place(self, sequence: int, position: int, length: int) -> Place:
        """Where `length` symbols from `position` stand in the score."""
        rows, notes = self.rows[position : position + length + self.context_notes], self.piece.notes
        first, last = notes[rows[0]], notes[rows[-1]]
        start, end = float(first["onset"]), float(last["onset"] + last["duration"])
        where = int(first["part"]), int(first["bar"]), float(first["beat"])
        return Place(sequence, position, start, end, self.piece, *where, rows)

    def times(self) -> tuple[Floats, Floats]:
        """When each symbol starts and ends."""
        notes = self.piece.notes[self.rows]
        ends = (notes["onset"] + notes["duration"])[self.context_notes :]
        return notes["onset"][: len(ends)], ends


@dataclass(frozen=True, eq=False)
class TimeLine:
    """A sequence across all parts. Symbol `i` lasts from ``edges[i]`` to ``edges[i + 1]``."""

    piece: Piece
    edges: Floats

    def place(self, sequence: int, position: int, length: int) -> Place:
        """Where `length` symbols from `position` stand, with the notes that begin there."""
        start, end = self.edges[[position, position + length]].tolist()
        bar, beat = bar_and_beat(self.piece.bars, start)
        rows = np.arange(*np.searchsorted(self.piece.timing.onset, [start, end]))
        return Place(sequence, position, start, end, self.piece, None, int(bar), float(beat), rows)

    def times(self) -> tuple[Floats, Floats]:
        """When each symbol starts and ends."""
        return self.edges[:-1], self.edges[1:]


Line = VoiceLine | TimeLine
