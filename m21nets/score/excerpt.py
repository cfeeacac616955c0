"""Choosing parts and ranges of bars."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from m21nets.errors import InputError, OptionError
from m21nets.numeric.arrays import Table
from m21nets.score.notes import note_table
from m21nets.score.timing import tidy

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

type PartChoice = int | str | Sequence[int | str]
type BarRange = int | tuple[int, int]


def notes_in_parts(piece: "Piece", choice: PartChoice) -> tuple[Table, dict[int, str]]:
    """The notes and the names of the chosen parts."""
    wanted = choice if isinstance(choice, list | tuple | range | set) else [choice]
    if not wanted or not all(isinstance(part, str | Integral) for part in wanted):
        raise OptionError(f"part={choice!r}: give a part's name or number, or a list of them")
    numbers = sorted({_part_number(piece, part) for part in wanted})
    names = {number: piece.parts[number] for number in numbers}
    return piece.notes[np.isin(piece.notes["part"], numbers)], names


def _part_number(piece: "Piece", part: object) -> int:
    text = str(part).strip().casefold()
    matches = [number for number in piece.parts if str(number) == text] or [
        number for number, name in piece.parts.items() if name.casefold() == text
    ]
    if len(matches) != 1:
        listing = ", ".join(f"{number} ({name})" for number, name in piece.parts.items())
        problem = "several parts are called" if matches else "there is no part"
        raise InputError(f"{piece.origin}: {problem} {part!r}; choose by number from {listing}")
    return matches[0]


def bar_range(choice: BarRange) -> tuple[int, int]:
    """The first and last bar that ``bars=`` asks for."""
    pair = tuple(choice) if isinstance(choice, list | tuple) else (choice, choice)
    if len(pair) != 2 or not all(isinstance(bar, Integral) for bar in pair) or pair[0] > pair[1]:
        raise OptionError(f"bars={choice!r}: give a bar number, or (first, last) in rising order")
    return pair[0], pair[1]


def notes_in_bars(piece: "Piece", choice: BarRange) -> tuple[Table, Table]:
    """The notes that sound in a range of bars, cut to fit it, and those bars."""
    pair, number = bar_range(choice), piece.bars["number"]
    rows = np.flatnonzero((number >= pair[0]) & (number <= pair[1]))
    if not len(rows):
        raise InputError(
            f"{piece.origin}: there is no bar {pair[0]}; "
            f"choose from {number.min()} to {number.max()}"
        )
    bars = piece.bars[rows]
    edges = np.append(piece.bars["start"], np.inf)
    # Where the numbering starts again, as in a set of variations, each stretch is taken.
    stretches = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    notes = np.concatenate([_cut(piece.notes, edges[s[0]], edges[s[-1] + 1]) for s in stretches])
    return note_table(bars, **{name: notes[name] for name in notes.dtype.names or ()}), bars


def _cut(notes: Table, start: float, stop: float) -> Table:
    onset, end = tidy(notes["onset"]), tidy(notes["onset"] + notes["duration"])
    inside = (onset < stop) & ((onset >= start) | (end > start))
    notes, onset, end = notes[inside], onset[inside], end[inside]
    held, cut = onset < start, (onset < start) | (end > stop)
    notes["duration"][cut] = tidy(np.minimum(end, stop) - np.maximum(onset, start))[cut]
    notes["onset"][held] = start
    notes["held"] |= held
    return notes
