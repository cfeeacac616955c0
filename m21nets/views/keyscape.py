"""The keyscape: the key of every stretch of a piece, from a beat up to the whole."""

import numpy as np

from m21nets.keys.local import key_probabilities
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.piece import Piece
from m21nets.views.timeline import start_of

NO_KEY = -1
_LEAST_PROBABILITY = 1e-3  # so that one odd chord cannot veto a key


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
