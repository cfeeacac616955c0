"""The keyscape: the key of every stretch of a piece, from a beat up to the whole."""

import numpy as np

from m21nets.keys.local import key_probabilities
from m21nets.score.arrays import Floats, Ints
from m21nets.score.piece import Piece
from m21nets.views.timeline import start_of

NO_KEY = -1
_LEAST_PROBABILITY = 1e-3  # so that one odd chord cannot veto a key


def keyscape(piece: Piece, columns: int, shares: Floats) -> Ints:
    """The key of the window centred on each column, with a row for each share of the piece.

    Values are 12 * quality + tonic, and `NO_KEY` where a window would leave the piece. The key of
    a window is the one with the greatest sum over it of the local key finder's log probabilities.
    """
    edges, probabilities = key_probabilities(piece)
    support = np.log(probabilities.reshape(-1, 24) + _LEAST_PROBABILITY) * np.diff(edges)[:, None]
    running = np.vstack([np.zeros(24), np.cumsum(support, axis=0)])
    # Windows start and end on a grid that is twice as fine as the columns.
    times = np.linspace(start_of(piece), piece.end, 2 * columns + 1)
    totals = np.column_stack([np.interp(times, edges, column) for column in running.T])
    keys = np.full((len(shares), columns), NO_KEY)
    centres = 2 * np.arange(columns) + 1
    for row, reach in enumerate(np.clip(np.rint(shares * columns), 1, columns - 1).astype(int)):
        inside = np.flatnonzero((centres >= reach) & (centres + reach <= 2 * columns))
        sums = totals[centres[inside] + reach] - totals[centres[inside] - reach]
        keys[row, inside] = np.where(sums.any(axis=1), sums.argmax(axis=1), NO_KEY)
    return keys
