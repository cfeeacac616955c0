"""What the plots and the report show along the time of a piece."""

import math

import numpy as np

from m21nets.composites.temporal import temporal_composites
from m21nets.numeric.arrays import Floats
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.views.text import flattest_in

FULL_SHARE = 0.35  # of a temporal composite: from here up, a pitch class is drawn at its darkest
_COLUMNS_PER_QUARTER = 4
_FEWEST_COLUMNS, _MOST_COLUMNS = 120, 4000


def start_of(piece: Piece) -> float:
    """When the first bar begins, or the first note if that is earlier."""
    return float(min(piece.bars["start"][0], piece.notes["onset"][0]))


def composite_columns(piece: Piece, half_life: float | None = 4.0) -> Floats:
    """Temporal composites at the ends of equal steps through the piece: ``(steps, 12)``."""
    piece.require_notes()
    start = start_of(piece)
    steps = math.ceil((piece.end - start) * _COLUMNS_PER_QUARTER)
    times = np.linspace(start, piece.end, min(max(steps, _FEWEST_COLUMNS), _MOST_COLUMNS) + 1)
    return temporal_composites(piece, half_life=half_life, times=times[1:]).composites


def in_fifths(key: Key) -> list[int]:
    """The pitch classes from sharp to flat, so that a change of key shifts one band up or down."""
    return [7 * (flattest_in(key) + step) % 12 for step in range(11, -1, -1)]
