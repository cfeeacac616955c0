"""Written chord symbols: how long each lasts, and its tones as evidence for the key."""

from typing import NamedTuple

import numpy as np

from m21nets.keys.chords import CHORD_QUALITIES
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.metre import bar_lengths
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

_ROOT_AND_FIFTH = (0, 1)  # all that a suspended or a power chord is sure to have
# A symbol is not taken to hold through a long passage without any: it lasts at most so many
# bars, or so many times as long as most of the others.
_LONGEST = 4


class WrittenChord(NamedTuple):
    """A symbol and the time for which it holds."""

    start: float
    end: float
    symbol: ChordSymbol

    @property
    def tones(self) -> list[int]:
        """Its spelled tones, with the bass first."""
        quality = CHORD_QUALITIES.get(self.symbol.quality)
        fifths = quality.fifths if quality else _ROOT_AND_FIFTH
        return [self.symbol.bass, *(self.symbol.root + above for above in fifths)]


def written_chords(piece: Piece) -> list[WrittenChord]:
    """The chords that the symbols of a piece name, in order; N.C. leaves a gap."""
    symbols = piece.notation.chord_symbols
    if not symbols:
        return []
    times = snap([*(symbol.time for symbol in symbols), piece.end])
    times = np.clip(times, min(piece.bars["start"][0], piece.timing.onset[0]), times[-1])
    gaps = np.diff(times[:-1])
    usual = max(bar_lengths(piece.bars).max(), np.median(gaps) if len(gaps) > _LONGEST else 0)
    ends = np.minimum(times[1:], times[:-1] + _LONGEST * usual)
    chords = map(WrittenChord, times[:-1].tolist(), ends.tolist(), symbols, strict=True)
    return [chord for chord in chords if chord.end > chord.start and chord.symbol.quality != "none"]
