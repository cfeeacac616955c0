"""A piece with its key labels, in the plain form that training and evaluation share."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

from m21nets.keys.network import MODES
from m21nets.keys.steps import Sounds, Steps
from m21nets.numeric.arrays import Bools, Floats, Ints, Table
from m21nets.numeric.probability import shares
from m21nets.score.key import Key
from m21nets.score.piece import Piece

UNKNOWN = -1
FOLDS = 5
# Keys are numbered 12 * quality + tonic; chords 12 * (major, minor, diminished) + root.
LABEL_DTYPE = np.dtype([("time", "f8"), ("key", "i1"), ("tonicized", "i1"), ("chord", "i1")])


def key_number(key: Key) -> int:
    """0 to 11 for keys with a major third, 12 to 23 for those with a minor third."""
    return 12 * (key.quality == "minor") + key.tonic_pc


def label_table(rows: list[tuple[float, int, int, int]]) -> Table:
    """Labels in order of time; each holds until the next."""
    labels = np.array(rows, LABEL_DTYPE)
    return labels[np.argsort(labels["time"], kind="stable")]


@dataclass(frozen=True)
class Labelled:
    """Notes in order of onset, all with a length, and what is known of their keys."""

    name: str
    source: str
    onset: Floats
    end: Floats
    pitch: Ints
    tpc: Ints | None
    part: Ints
    bars: Floats | None
    key: int  # of the whole; UNKNOWN for an excerpt, whose labels then decide
    labels: Table  # empty where only the key of the whole is known
    mode: int = 0  # which of the three modes of that quality, in the order of MODES
    split: str = "train"
    work: str = ""  # pieces of one work, or tunes of one title, stay in one fold

    @classmethod
    def of(cls, piece: Piece, source: str, key: Key, labels: Table, **details: str) -> "Labelled":
        """The notes of a piece that has been read."""
        notes = piece.notes[piece.notes["duration"] > 0]
        return cls(
            details.pop("name"),
            source,
            notes["onset"].copy(),
            notes["onset"] + notes["duration"],
            notes["pitch"].copy(),
            notes["tpc"].copy() if piece.spelled else None,
            notes["part"].copy(),
            piece.bars["start"].copy() if piece.metred else None,
            key_number(key),
            labels,
            MODES.index(key.mode) % 3,
            **details,
        )

    @property
    def fold(self) -> int:
        """One of FOLDS groups, fixed by the name of the work."""
        return zlib.crc32(self.work.encode()) % FOLDS

    @property
    def mode_name(self) -> str:
        return MODES[3 * (self.key // 12) + self.mode]

    def piece(self) -> Piece:
        """The notes alone, as a user would type them in."""
        duration = self.end - self.onset
        return Piece.from_notes(self.onset, duration, self.pitch, self.tpc, bars=self.bars)

    def sounds(self) -> Sounds:
        """What the key model reads, without the cost of making a piece."""
        tpc = None if self.tpc is None else self.tpc.astype(np.intp)
        return Sounds(self.onset, self.end, self.pitch.astype(np.intp), tpc, self.bars)

    def main_key_shares(self, steps: Steps, time: Floats) -> Floats:
        """24 probabilities. An excerpt is mostly in the key in which it spends the most time."""
        if self.key != UNKNOWN:
            return np.eye(24)[self.key]
        return shares(np.bincount(self.labels_of(steps)["key"], time, 24) ** 2)

    def labels_of(self, steps: Steps) -> Table:
        """The label half a beat into each step."""
        return self.labels_at(steps.edges[:-1] + np.minimum(np.diff(steps.edges), steps.unit) / 2)

    def labels_at(self, times: Floats) -> Table:
        """The label in force at each time; the first also covers what comes before it."""
        return self.labels[np.maximum(np.searchsorted(self.labels["time"], times, "right") - 1, 0)]

    def keeping(self, rows: Bools | Ints | slice) -> "Labelled":
        """Some of the notes, or the notes in another order."""
        columns = ("onset", "end", "pitch", "part", *(() if self.tpc is None else ("tpc",)))
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def between(self, start: float, stop: float) -> "Labelled":
        """An excerpt, with its notes cut to fit."""
        cut = self.keeping((self.onset < stop - 1e-6) & (self.end > start + 1e-6))
        return replace(
            cut, onset=np.maximum(cut.onset, start), end=np.minimum(cut.end, stop), key=UNKNOWN
        )
