"""What the plots and the report show along the time of a piece."""

import math

import numpy as np

from m21nets.composites.temporal import temporal_composites
from m21nets.score.arrays import Floats
from m21nets.score.piece import Piece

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
