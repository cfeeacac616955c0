"""All the voices at once: pieces as sequences of the chords that are struck."""

from collections.abc import Sequence

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.score.piece import Piece
from m21nets.score.timing import ticks
from m21nets.sequences.suffixes import END, SuffixIndex, gram_groups

_SPREAD = 0.1  # quarter notes within which a player's notes make one chord
_PASSAGE = 24  # chords in the shortest passage whose return makes no new occurrence of a motif
# Sums of these stand for sets of intervals above the bass.
_FINGERPRINTS = np.arange(1, 129, dtype=np.uint64) ** 9 * np.uint64(0x9E3779B97F4A7C15) >> 20


class Chords:
    """The chords of some pieces end to end, indexed so that transposition does not matter.

    The symbol at a chord stands for its shape, the next one's, and the step and time between them.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self.rows = [np.flatnonzero(piece.notes["duration"]) for piece in pieces]
        first, time, bass, symbol = zip(*map(_chords, pieces, self.rows), strict=True)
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

    def at(self, piece: Ints, row: Ints) -> Ints:
        """The chord that holds each of some notes."""
        offsets = np.cumsum([0, *map(len, self.pieces)])
        rows = np.concatenate([own + start for own, start in zip(self.rows, offsets, strict=False)])
        chords: Ints = self._of_notes[np.searchsorted(rows, offsets[piece] + row)]
        return chords

    def copies(self) -> list[Floats]:
        """For each row of each piece, how often the passage around it is heard."""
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
    performed = piece.performed
    onset = (piece.notes["onset"] if performed else piece.timing.onset)[rows]
    pitch = piece.notes["pitch"][rows].astype(np.int64)
    begins = np.diff(onset, prepend=-np.inf) > _SPREAD * performed
    first = np.flatnonzero(begins)
    bass = np.minimum.reduceat(pitch, first)
    above_bass = staff_steps(interval_size(pitch - bass[np.cumsum(begins) - 1]))
    shape = np.add.reduceat(_FINGERPRINTS[above_bass], first).astype(np.int64)
    bass_step = staff_steps(interval_size(np.roll(bass, -1) - bass))
    symbol = (shape * 1_000_003 + np.roll(shape, -1)) * 257 + bass_step
    if not performed:
        symbol = symbol * 1_000_003 + ticks(np.diff(onset[first], append=0))
    return first, onset[first], bass, symbol
