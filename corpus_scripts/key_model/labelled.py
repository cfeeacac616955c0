"""A piece with its labels, in the plain form that training and evaluation share."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from m21nets.keys.chords import CADENCES, CHORD_QUALITIES, QUALITY_NAMES
from m21nets.keys.network import MODES
from m21nets.keys.steps import Sounds, Steps
from m21nets.numeric.arrays import Bools, Floats, Ints, Table
from m21nets.numeric.probability import shares
from m21nets.score.key import Key
from m21nets.score.piece import Piece

UNKNOWN = -1
FOLDS = 5
NO_CADENCE = len(CADENCES)
_VALIDATION_SHARE = 10  # one work in so many


class Label(NamedTuple):
    """What holds from `time` until the next label; a cadence or a phrase end happens at `time`."""

    time: float
    key: int = UNKNOWN  # see `key_number`
    tonicized: int = UNKNOWN  # the key to which an applied chord points, or else `key`
    chord: int = UNKNOWN  # see `chord_number`
    position: int = UNKNOWN  # in POSITIONS
    bass: int = UNKNOWN  # a pitch class
    cadence: int = UNKNOWN  # in CADENCES, or NO_CADENCE
    phrase_end: int = UNKNOWN  # 0 or 1


LABEL_DTYPE = np.dtype([("time", "f8"), *((name, "i1") for name in Label._fields[1:])])


def key_number(key: Key) -> int:
    """0 to 11 for keys with a major third, 12 to 23 for those with a minor third."""
    return 12 * (key.quality == "minor") + key.tonic_pc


def chord_number(quality: str, root_pc: int) -> int:
    """Twelve numbers for each quality, in the order of QUALITY_NAMES."""
    return 12 * QUALITY_NAMES.index(quality) + root_pc


def chord_fields(pitch_classes: Collection[int], bass_pc: int) -> dict[str, int]:
    """The fields of a `Label` for these tones; none if they make no chord of the vocabulary.

    >>> chord_fields({0, 4, 7}, 4)
    {'chord': 0, 'position': 1, 'bass': 4}
    """
    for root_pc in sorted(pitch_classes, key=lambda pc: (pc - bass_pc) % 12):
        for name, quality in CHORD_QUALITIES.items():
            tones = [(root_pc + above) % 12 for above in quality.semitones]
            if set(tones) == set(pitch_classes) and name != "augmented sixth":
                chord = chord_number(name, root_pc)
                return {"chord": chord, "position": tones.index(bass_pc), "bass": bass_pc}
    return {}


def label_table(rows: list[Label]) -> Table:
    """Labels in order of time."""
    labels = np.array(rows, LABEL_DTYPE)
    return labels[np.argsort(labels["time"], kind="stable")]


@dataclass(frozen=True)
class Labelled:
    """Notes in order of onset, all with a length, and what is known of their keys and chords."""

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
    performed: bool = False

    @classmethod
    def of(cls, piece: Piece, source: str, key: Key, labels: Table, **details: str) -> Labelled:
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
            performed=piece.performed,
            **details,
        )

    @property
    def fold(self) -> int:
        """One of FOLDS groups, fixed by the name of the work."""
        return zlib.crc32(self.work.encode()) % FOLDS

    @property
    def for_validation(self) -> bool:
        """Whether this is one of the training works on which settings are chosen."""
        return self.split == "train" and zlib.crc32(self.work.encode()) % _VALIDATION_SHARE == 0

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
        pitch = self.pitch.astype(np.intp)
        return Sounds(self.onset, self.end, pitch, tpc, self.bars, self.performed)

    def main_key_shares(self, steps: Steps, time: Floats) -> Floats:
        """24 probabilities. An excerpt is mostly in the key in which it spends the most time."""
        if self.key != UNKNOWN:
            return np.eye(24)[self.key]
        keys = self.labels_of(steps)["key"]
        return shares(np.bincount(keys[keys != UNKNOWN], time[keys != UNKNOWN], 24) ** 2)

    def labels_of(self, steps: Steps) -> Table:
        """The label half a beat into each step."""
        return self.labels_at(steps.edges[:-1] + np.minimum(np.diff(steps.edges), steps.unit) / 2)

    def labels_at(self, times: Floats) -> Table:
        """The label in force at each time; the first also covers what comes before it."""
        return self.labels[np.maximum(np.searchsorted(self.labels["time"], times, "right") - 1, 0)]

    def forgetting(self, *fields: str) -> Labelled:
        """The same piece without some of its labels."""
        labels = self.labels.copy()
        for field in fields:
            labels[field] = UNKNOWN
        return replace(self, labels=labels)

    def keeping(self, rows: Bools | Ints | slice) -> Labelled:
        """Some of the notes, or the notes in another order."""
        columns = ("onset", "end", "pitch", "part", *(() if self.tpc is None else ("tpc",)))
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def between(self, start: float, stop: float) -> Labelled:
        """An excerpt, with its notes cut to fit."""
        cut = self.keeping((self.onset < stop - 1e-6) & (self.end > start + 1e-6))
        return replace(
            cut, onset=np.maximum(cut.onset, start), end=np.minimum(cut.end, stop), key=UNKNOWN
        )
