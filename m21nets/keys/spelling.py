"""Spelling a tonic as the score does: D sharp minor is not E flat minor."""

from collections import defaultdict

import numpy as np

from m21nets.score.key import Key, scale_fifths
from m21nets.score.piece import Piece


class Speller:
    """Chooses among the enharmonic names of a key by the notes of a piece, or some rows of it."""

    def __init__(self, piece: Piece, rows: slice = slice(None)) -> None:
        self._time_on: defaultdict[int, float] = defaultdict(float)
        notes = piece.notes[rows]
        if piece.spelled and len(notes):
            flattest = int(notes["tpc"].min())
            totals = np.bincount(notes["tpc"] - flattest, notes["duration"])
            self._time_on.update(enumerate(totals.tolist(), flattest))

    def tonic(self, tonic_pc: int, mode: str) -> int:
        """The tpc whose scale covers most of the notes, or else has the simplest signature."""
        degrees, sharps_on_c = scale_fifths(mode), Key(0, mode).sharps
        names = [tpc for tpc in range(7 * tonic_pc % 12 - 12, 20, 12) if abs(tpc + sharps_on_c) < 9]
        return max(
            names,
            key=lambda tpc: (
                sum(self._time_on[tpc + degree] for degree in degrees),
                -abs(tpc + sharps_on_c),
                -abs(tpc - 2),
            ),
        )
