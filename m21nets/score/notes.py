"""The table of notes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from m21nets.errors import InputError
from m21nets.numeric.arrays import Bools, Floats, Table
from m21nets.score.bars import bar_and_beat

MAX_FIFTHS = 35  # of a spelling from C: five sharps or flats
MAX_STAVES = 255  # in a part; any further ones count as the last
NOTE_DTYPE = np.dtype(
    [
        ("onset", "f8"),  # quarter notes from the start of the score
        ("duration", "f8"),  # 0 for a grace note
        ("pitch", "i2"),  # MIDI number, as it sounds
        ("tpc", "i2"),  # spelling, in fifths from C
        ("part", "i2"),  # from 1, top down
        ("voice", "i2"),  # as notated, within the part; 0 where the source gives none
        ("bar", "i4"),  # as printed
        ("beat", "f8"),  # from 1, in the metre's beats
        ("link", "i4"),  # where the note stands in its source
        ("held", "?"),  # in an excerpt: struck before the excerpt begins
        ("staff", "u1"),  # from 1, top down within the part; 0 where the source has none
    ]
)


def note_table(bars: Table, keep: Bools | None = None, /, **columns: NDArray[Any]) -> Table:
    """The rows to keep, sorted by onset, pitch, part and voice, with bar and beat filled in."""
    place = (columns["pitch"] * 2.0**16 + columns["part"]) * 2.0**16 + columns["voice"]
    # Complex numbers sort by one part and then the other, and several times faster than lexsort.
    order = (columns["onset"] + 1j * place).argsort(kind="stable")
    if keep is not None:
        order = order[keep[order]]
    notes = np.zeros(len(order), NOTE_DTYPE)
    for name, column in columns.items():
        notes[name] = column[order]
    notes["bar"], notes["beat"] = bar_and_beat(bars, notes["onset"])
    return notes


def checked_column(
    name: str,
    values: ArrayLike,
    length: int | None = None,
    whole_between: tuple[int, int] | None = None,
) -> Floats:
    """A caller's column as floats, refused if the table could not hold it unchanged."""
    try:
        column = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a list of numbers ({error})") from error
    if column.ndim != 1 or length not in (None, len(column)):
        raise InputError(f"{name} has shape {column.shape}; give a flat list, one value per note")
    wrong, wanted = ~np.isfinite(column), "finite numbers"
    if whole_between:
        low, high = whole_between
        wrong |= (column < low) | (column > high) | (column != np.floor(column))
        wanted = f"whole numbers from {low} to {high}"
    if wrong.any():
        index = wrong.argmax()
        raise InputError(f"{name}[{index}] is {column[index]:g}; give {wanted}")
    return column
