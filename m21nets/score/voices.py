"""Single lines of notes."""

from typing import TYPE_CHECKING

import numpy as np

from m21nets.score.arrays import Ints

if TYPE_CHECKING:
    from m21nets.score.piece import Piece


def find_voices(piece: "Piece") -> tuple[Ints, ...]:
    """Each notated voice of each part, taking the top note of a chord and no grace notes."""
    notes, (onset, end) = piece.notes, piece.timing
    rows = np.lexsort((notes["pitch"], onset, notes["voice"], notes["part"]))
    rows = rows[(end > onset)[rows]]
    changes = np.diff(notes["part"][rows]) | np.diff(notes["voice"][rows])
    lines = np.split(rows, np.flatnonzero(changes) + 1)
    return tuple(line[np.diff(onset[line], append=np.inf) > 0] for line in lines if len(line))
