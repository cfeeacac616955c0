"""All the voices at once: pieces as sequences of the chords that are struck."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.bars import bar_indexes
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.score.piece import Piece
from m21nets.score.timing import ticks
from m21nets.sequences.suffixes import END, SuffixIndex, gram_groups

_SPREAD = 0.1  # quarter notes within which a player's notes make one chord
_PASSAGE = 24  # chords in the shortest passage whose repeat makes no new occurrence of a motif
# Sums of these stand for sets of intervals above the bass.
_FINGERPRINTS = np.arange(1, 129, dtype=np.uint64) ** 9 * np.uint64(0x9E3779B97F4A7C15) >> 20
_HASH_BASE, _BASS_STEPS = 1_000_003, 257  # primes; the second exceeds the range of a bass step


class Chords:
    """The chords of some pieces end to end, indexed so that transposition does not matter.

    The symbol at a chord stands for its shape, the next one's, and the step and time between them.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.rows = [np.flatnonzero(piece.notes["duration"]) for piece in pieces]
        first, time, bass, symbol = zip(*map(_chords, pieces, self.rows, strict=True), strict=True)
        self.sizes = [
            np.diff(own, append=len(rows)) for own, rows in zip(first, self.rows, strict=True)
        ]
        self.edges = np.cumsum([0, *map(len, first)])  # where each piece's chords begin
        self.piece: Ints = np.repeat(np.arange(len(pieces)), np.diff(self.edges))
        self.first: Ints = np.concatenate(first)  # each chord's place in `rows`
        self.size: Ints = np.concatenate(self.sizes)
        self._of_notes: Ints = np.repeat(np.arange(len(self.size)), self.size)
        self.time: Floats = np.concatenate(time)
        self.bass: Ints = np.concatenate(bass)
        text = np.unique(np.concatenate(symbol), return_inverse=True)[1] + 1
        text[self.edges[1:] - 1] = END
        self.index = SuffixIndex(text)

    def notes(self, first: int, last: int) -> Ints:
        """The row numbers of the notes from one chord to another of the same piece."""
        rows = self.rows[int(self.piece[first])]
        return rows[self.first[first] : self.first[last] + self.size[last]]

    def pitch_sets(self) -> list[int]:
        """Each chord as a number with one bit for each of its pitches."""
        pairs = zip(self.pieces, self.rows, strict=True)
        pitch = np.concatenate([piece.notes["pitch"][rows] for piece, rows in pairs])
        sets = [0] * len(self.size)
        for chord, key in zip(self._of_notes.tolist(), pitch.tolist(), strict=True):
            sets[chord] |= 1 << key
        return sets

    def downbeats(self) -> Ints:
        """The chords that begin a bar, in those pieces that are not performances."""
        on_downbeat = np.zeros(len(self.time), bool)
        for piece, (low, high) in zip(self.pieces, pairwise(self.edges), strict=True):
            if not piece.performed:
                bars, time = piece.metrical_bars, self.time[low:high]
                downbeat = (bars["start"] - bars["missing"])[bar_indexes(bars, time)]
                on_downbeat[low:high] = ticks(time) == ticks(downbeat)
        return np.flatnonzero(on_downbeat)

    def at(self, piece: Ints, row: Ints) -> Ints:
        """The chord that holds each of some notes."""
        offsets = np.cumsum([0, *map(len, self.pieces)])
        rows = np.concatenate([own + start for own, start in zip(self.rows, offsets, strict=False)])
        chords: Ints = self._of_notes[np.searchsorted(rows, offsets[piece] + row)]
        return chords

    def copies(self) -> list[Floats]:
        """For each row of each piece, how often the passage around it occurs."""
        group = gram_groups(self.index, _PASSAGE)
        counts = np.bincount(group)[group]
        reach = 1
        while reach < _PASSAGE:  # each count holds for the whole length of its passage
            step = min(reach, _PASSAGE - reach)
            counts[step:] = np.maximum(counts[step:], counts[:-step])
            reach += step
        result: list[Floats] = [np.ones(len(piece)) for piece in self.pieces]
        for number, own in enumerate(np.split(counts, self.edges[1:-1])):
            result[number][self.rows[number]] = np.repeat(own, self.sizes[number])
        return result


def _chords(piece: Piece, rows: Ints) -> tuple[Ints, Floats, Ints, Ints]:
    """For each chord of a piece: its first place in `rows`, its time, its bass and its symbol."""
    performed = piece.performed
    onset = (piece.notes["onset"] if performed else piece.timing.onset)[rows]
    pitch = piece.notes["pitch"][rows].astype(np.int64)
    begins = np.ones(len(rows), bool)
    begins[1:] = onset[1:] - onset[:-1] > (_SPREAD if performed else 0)
    first = np.flatnonzero(begins)
    time, bass = onset[first], np.minimum.reduceat(pitch, first)
    above_bass = staff_steps(interval_size(pitch - bass[begins.cumsum() - 1]))
    shape = np.add.reduceat(_FINGERPRINTS[above_bass], first).astype(np.int64)
    following = np.arange(1, len(first) + 1) % len(first)
    bass_step = staff_steps(interval_size(bass[following] - bass))
    # The symbol is a polynomial hash, which may overflow.
    two_shapes = shape * _HASH_BASE + shape[following]
    symbol = two_shapes * _BASS_STEPS + bass_step
    if not performed:
        symbol = symbol * _HASH_BASE + ticks(time[following] - time)
    return first, time, bass, symbol
