"""What the plots and the report show along the time of a piece."""

import math

import numpy as np

from m21nets.composites.temporal import temporal_composites
from m21nets.keys.local import key_probabilities
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.views.text import flattest_in

FULL_SHARE = 0.35  # of a temporal composite: from here up, a pitch class is drawn at its darkest
_COLUMNS_PER_QUARTER = 4
_FEWEST_COLUMNS, _MOST_COLUMNS = 120, 4000
NO_KEY = -1
_LEAST_PROBABILITY = 1e-3  # so that one odd chord cannot veto a key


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


def keyscape(piece: Piece, columns: int, shares: Floats) -> Ints:
    """The key of the window centred on each column, with a row for each share of the piece.

    Values are 12 * quality + tonic, and `NO_KEY` where a window is silent or would leave
    the piece. A window's key has the greatest sum over it of the local log probabilities.
    """
    edges, probabilities = key_probabilities(piece)
    support = np.log(probabilities.reshape(-1, 24) + _LEAST_PROBABILITY) * np.diff(edges)[:, None]
    running = np.vstack([np.zeros(24), np.cumsum(support, axis=0)])
    times = np.linspace(start_of(piece), piece.end, columns + 1)
    totals = np.column_stack([np.interp(times, edges, column) for column in running.T])
    silent = (times[1:] <= edges[0]).sum()  # columns before the first note
    keys = np.full((len(shares), columns), NO_KEY)
    widths = np.clip(np.rint(shares * columns), 1, columns).astype(int)
    for row, width in enumerate(widths.tolist()):
        best = (totals[width:] - totals[:-width]).argmax(axis=1)
        best[: max(silent - width + 1, 0)] = NO_KEY
        keys[row, width // 2 : width // 2 + len(best)] = best
    return keys
