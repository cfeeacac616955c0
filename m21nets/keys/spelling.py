"""Spelling a tonic as the score does: D sharp minor is not E flat minor."""

from functools import cache

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.key import Key, scale_fifths
from m21nets.score.piece import Piece

_FIFTHS = np.arange(-18, 24)  # every spelling in a scale of up to eight sharps or flats


class Speller:
    """Chooses among the enharmonic names of a key by the notes of a piece, or some rows of it.

    Where the notes do not decide, the simplest signature wins, leaning to that of `home`.
    """

    def __init__(self, piece: Piece, rows: slice = slice(None), home: Key | None = None) -> None:
        notes = piece.notes[rows]
        column = np.clip(notes["tpc"] - _FIFTHS[0], 0, len(_FIFTHS) - 1)
        time_on = np.bincount(column, notes["duration"], len(_FIFTHS))
        # Whole numbers, so that equal sums are equal and can be weighed above the signature.
        self._time_on = np.rint(time_on * (1e6 / (time_on.sum() or 1))) * 100
        self._lean = home.sharps / 2 if home else 0

    def tonic(self, tonic_pc: int, mode: str) -> int:
        """The tpc whose scale covers most of the notes."""
        return self.tonics(mode)[tonic_pc]

    def tonics(self, mode: str) -> list[int]:
        """The same for each of the 12 pitch classes."""
        names, sharps, scales = _candidates(mode)
        awkward = np.abs(sharps - self._lean) + 10 * (np.abs(sharps) > 7) + np.abs(names - 2) / 100
        best = (scales @ self._time_on - awkward).argmax(axis=1)
        return list(names[np.arange(12), best].tolist())


@cache
def _candidates(mode: str) -> tuple[Ints, Ints, Floats]:
    """For each pitch class, its flattest and sharpest name, their signatures and their scales."""
    sharps_on_c = Key(0, mode).sharps
    on_pitch_class = 7 * np.arange(12) + sharps_on_c
    sharps = np.column_stack([(on_pitch_class + 8) % 12 - 8, 8 - (8 - on_pitch_class) % 12])
    names = sharps - sharps_on_c
    return names, sharps, np.isin(_FIFTHS - names[..., None], scale_fifths(mode)).astype(float)
