"""The records of a harmonic analysis."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from m21nets.keys.records import KeyedRecord
from m21nets.score.key import Key
from m21nets.score.pitch import music21_name, parse_tpc
from m21nets.score.positions import Position

if TYPE_CHECKING:
    import music21


@dataclass(frozen=True, repr=False)
class Harmony(KeyedRecord):
    """One chord, for as long as its bass and its key last.

    Attributes
    ----------
    start, end
        In quarter notes from the start of the score.
    bar, beat
        Where it starts, as printed.
    key
        The local key in which `numeral` counts.
    numeral
        Such as ``"V65/V"``, ``"N6"``, ``"Ger65"`` or ``"Cad64"``.
    symbol
        Such as ``"D7/F#"``; in a lead sheet, as it is written.
    root_pc, bass_pc
        Pitch classes, 0 for C. The cadential six-four counts as a dominant, with its root in the
        bass.
    quality
        "major", "minor", "diminished", "augmented", "dominant seventh", "major seventh",
        "minor seventh", "half-diminished seventh", "diminished seventh" or "augmented sixth".
    probability
        That the root and the quality are right: the mean over its time.
    written
        True if the chord is one of the source's own chord symbols.
    seconds
        `start` at the tempo of the source.
    metred
        False if the metre is unknown, and the bars are only nominal.
    """

    start: float
    end: float
    bar: int
    beat: float
    key: Key
    numeral: str
    symbol: str
    root_pc: int
    bass_pc: int
    quality: str
    probability: float
    written: bool = False
    seconds: float = 0.0
    metred: bool = True

    def to_music21(self) -> "music21.roman.RomanNumeral":
        """A music21 numeral with the same root, bass and length, in the major or minor key."""
        from music21 import key, pitch, roman

        major_or_minor = key.Key(music21_name(self.key.tpc), self.key.quality)
        numeral = roman.RomanNumeral(self.numeral, major_or_minor)
        if self.numeral.startswith("Cad"):
            numeral.root(numeral.bass())
        elif numeral.bass().pitchClass != self.bass_pc:  # a written bass from outside the chord
            root, name = numeral.root(), self.symbol.rpartition("/")[2]
            numeral.bass(pitch.Pitch(music21_name(parse_tpc(name)), octave=3), allow_add=True)
            numeral.root(root)
        numeral.quarterLength = self.end - self.start
        return numeral

    def __str__(self) -> str:
        return f"{self.numeral} in {self.key} ({self.symbol}) at {_position(self)}"

    def __repr__(self) -> str:
        return f"<Harmony {self}>"


@dataclass(frozen=True, repr=False)
class Cadence(KeyedRecord):
    """The close of a phrase.

    Attributes
    ----------
    time
        When the goal chord arrives, in quarter notes from the start of the score.
    bar, beat
        The same, as printed.
    kind
        "PAC" (perfect authentic), "IAC" (imperfect authentic), "HC" (half) or "DC" (deceptive).
    key
        The key of the cadence, which may be too brief to be one of the local keys.
    probability
        That an analyst would mark a cadence of this kind here.
    seconds
        `time` at the tempo of the source.
    metred
        False if the metre is unknown, and the bars are only nominal.
    """

    time: float
    bar: int
    beat: float
    kind: str
    key: Key
    probability: float
    seconds: float = 0.0
    metred: bool = True

    def __str__(self) -> str:
        return f"{self.kind} in {self.key} at {_position(self)}"

    def __repr__(self) -> str:
        return f"<Cadence {self}>"


def _position(record: Harmony | Cadence) -> Position:
    return Position(record.bar, record.beat, record.seconds, record.metred)
