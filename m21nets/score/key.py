"""A key as a value: a spelled tonic and a mode."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from m21nets.errors import OptionError, check_choice
from m21nets.score.pitch import NAME_PATTERN, music21_name, parse_tpc, tpc_name

if TYPE_CHECKING:
    import music21

CHURCH_MODES = {
    "major": (0, 2, 4, 5, 7, 9, 11),
    "minor": (0, 2, 3, 5, 7, 8, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "phrygian": (0, 1, 3, 5, 7, 8, 10),
    "lydian": (0, 2, 4, 6, 7, 9, 11),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "locrian": (0, 1, 3, 5, 6, 8, 10),
}
MINOR_VARIANTS = {
    "harmonic minor": (0, 2, 3, 5, 7, 8, 11),
    "melodic minor": (0, 2, 3, 5, 7, 9, 11),
}
NORTH_INDIAN_SCALES = {
    "bilawal": CHURCH_MODES["major"],
    "kalyan": CHURCH_MODES["lydian"],
    "khamaj": CHURCH_MODES["mixolydian"],
    "bhairav": (0, 1, 4, 5, 7, 8, 11),
    "purvi": (0, 1, 4, 6, 7, 8, 11),
    "marwa": (0, 1, 4, 6, 7, 9, 11),
    "kafi": CHURCH_MODES["dorian"],
    "asavari": CHURCH_MODES["minor"],
    "bhairavi": CHURCH_MODES["phrygian"],
    "todi": (0, 1, 3, 6, 7, 8, 11),
}
SCALES = CHURCH_MODES | MINOR_VARIANTS | NORTH_INDIAN_SCALES  # semitones above the tonic

_MAJOR_SCALE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)
_SHORT_MODES = {mode[:3]: mode for mode in CHURCH_MODES} | {
    "m": "minor",
    "aeo": "minor",
    "aeolian": "minor",
    "ion": "major",
    "ionian": "major",
}


def scale_fifths(mode: str) -> tuple[int, ...]:
    """The spelling of each degree of a mode, in fifths from its tonic."""
    degrees = zip(_MAJOR_SCALE_FIFTHS, SCALES[mode], SCALES["major"], strict=True)
    return tuple(fifths + 7 * (own - major) for fifths, own, major in degrees)


@dataclass(frozen=True, eq=False, repr=False)
class Key:
    """A tonic and a mode. Two keys are equal when both agree, spelling included.

    >>> key = Key.parse("Eb dorian")
    >>> key.tonic, key.tonic_pc, key.quality, key.sharps
    ('Eb', 3, 'minor', -5)
    """

    tpc: int
    mode: str = "major"

    def __post_init__(self) -> None:
        check_choice("mode", self.mode, SCALES)

    @staticmethod
    def parse(text: "str | Key") -> "Key":
        """Read ``"Eb dorian"``, ``"F sharp minor"``, ``"Am"``, or ``"c"`` for C minor."""
        if isinstance(text, Key):
            return text
        normalized = re.sub(
            r"(?i)[ -]?sharp", "#", re.sub(r"(?i)[ -]?flat", "b", str(text).strip())
        )
        match = re.fullmatch(rf"({NAME_PATTERN})[\s:]*([A-Za-z][A-Za-z _-]*)?", normalized)
        if not match:
            raise OptionError(f"{text!r} is not a key: write it like 'C minor' or 'F# dorian'")
        unstated = "major" if normalized[0].isupper() else "minor"
        mode = "major" if match[4] == "M" else re.sub("[ _-]+", " ", match[4] or unstated).lower()
        return Key(parse_tpc(match[1]), _SHORT_MODES.get(mode, mode))

    @property
    def tonic(self) -> str:
        """The tonic's name, such as ``"Eb"``."""
        return tpc_name(self.tpc)

    @property
    def tonic_pc(self) -> int:
        """The tonic's pitch class: 0 for C."""
        return 7 * self.tpc % 12

    @property
    def quality(self) -> str:
        """``"major"`` or ``"minor"``, by the mode's third."""
        return "major" if SCALES[self.mode][2] == 4 else "minor"

    @property
    def church_mode(self) -> str:
        """The church mode with this scale, or else the quality: what a key signature can show."""
        same = (mode for mode, scale in CHURCH_MODES.items() if scale == SCALES[self.mode])
        return next(same, self.quality)

    @property
    def sharps(self) -> int:
        """The key signature: sharps, or flats if negative."""
        return self.tpc + min(scale_fifths(self.church_mode)) + 1

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        names = "tonic", "tonic_pc", "mode", "quality"
        return {"key": str(self)} | {name: getattr(self, name) for name in names}

    def to_music21(self) -> "music21.key.Key":
        """This key as music21 has it; a scale that music21 lacks becomes major or minor."""
        import music21

        return music21.key.Key(music21_name(self.tpc), self.church_mode)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and (self.tpc, self.mode) == (other.tpc, other.mode)

    def __hash__(self) -> int:
        return hash((self.tpc, self.mode))

    def __str__(self) -> str:
        return f"{self.tonic} {self.mode}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"
