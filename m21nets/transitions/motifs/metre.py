"""Bars to measure motifs by, guessed from the accents where the source has none."""

import numpy as np

from m21nets.score.arrays import Table
from m21nets.score.bars import bar_table
from m21nets.score.piece import Piece

_GRID = 2  # accents are counted on eighth notes


def working_bars(piece: Piece) -> Table:
    """The bars of the piece, or else bars of 4/4, 3/4 or 6/8 that start on its longest notes."""
    if piece.metred:
        return piece.bars
    onset, end = piece.timing
    origin = np.floor(onset[0] / 12) * 12 - 12  # whole bars before time 0, in any of the metres
    place = (onset - origin) * _GRID
    on_grid = place == np.rint(place)
    weight = np.sqrt(np.minimum(end - onset, 4))[on_grid]
    accent = np.bincount(place[on_grid].astype(np.intp), weight, minlength=48)
    centred = accent - accent.mean()

    def likeness(*lags: int) -> float:
        return float(np.mean([centred[lag:] @ centred[:-lag] for lag in lags]))

    if likeness(8, 16) >= likeness(6, 12, 18):
        metre, period = (4, 4), 8
    else:
        metre, period = (6, 8) if likeness(3) > likeness(2, 4) else (3, 4), 6
    totals = np.bincount(np.arange(len(accent)) % period, accent)
    totals[0] *= 1.3  # most sources put a downbeat at time 0
    starts = np.arange(origin + totals.argmax() / _GRID, end.max() + 1, period / _GRID)
    return bar_table(starts, starts[-1] + period / _GRID, None, metre)
