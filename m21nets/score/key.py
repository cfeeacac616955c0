"""A key as a value: a spelled tonic and a mode."""

import re
import sys
from dataclasses import dataclass
from numbers import Integral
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
_OTHER_NAMES = {"aeolian": "minor", "ionian": "major"}
_SHORT_MODES = {mode[:3]: mode for mode in (*CHURCH_MODES, *_OTHER_NAMES)} | {"m": "minor"}


def mode_named(name: object) -> str:
    """Our name for a mode, in which aeolian is minor and ionian is major."""
    lower = name.strip().lower() if isinstance(name, str) else name
    check_choice("mode", lower, SCALES | _OTHER_NAMES)
    return _OTHER_NAMES.get(str(lower), str(lower))


def scale_fifths(mode: str) -> tuple[int, ...]:
    """The spelling of each degree of a mode, in fifths from its tonic."""
    degrees = zip(_MAJOR_SCALE_FIFTHS, SCALES[mode], SCALES["major"], strict=True)
    return tuple(fifths + 7 * (own - major) for fifths, own, major in degrees)


@dataclass(frozen=True, eq=False, repr=False)
class Key:
    """A tonic and a mode. Two keys are equal when both agree, spelling included.

    A key also equals the music21 key of the same tonic and mode.

    Attributes
    ----------
    tpc
        The tonic, in fifths from C: 1 is G and -1 is F.
    mode
        A church mode, a variant of the minor or a North Indian scale. Aeolian becomes "minor",
        and ionian "major".

    Examples
    --------
    >>> key = Key.parse("Eb dorian")
    >>> key.tonic, key.tonic_pc, key.quality, key.sharps
    ('Eb', 3, 'minor', -5)
    """

    tpc: int
    mode: str = "major"

    def __post_init__(self) -> None:
        if not isinstance(self.tpc, int | Integral):
            raise OptionError(
                f"the tonic is {self.tpc!r}: give fifths from C, or use Key.parse('C minor')"
            )
        if not isinstance(self.mode, str) or self.mode not in SCALES:
            object.__setattr__(self, "mode", mode_named(self.mode))

    @staticmethod
    def parse(text: "str | Key | music21.key.Key") -> Key:
        """The key that a text names.

        Parameters
        ----------
        text
            Such as ``"Eb dorian"``, ``"F sharp minor"``, ``"Am"``, or ``"c"`` for C minor. A key,
            ours or music21's, will do too.

        Returns
        -------
        Key
        """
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
        if isinstance(other, Key):
            return (self.tpc, self.mode) == (other.tpc, other.mode)
        music21 = sys.modules.get("music21")  # if it is not imported, `other` is none of its keys
        if music21 and isinstance(other, music21.key.Key):
            mode = _OTHER_NAMES.get(other.mode, other.mode)
            return (music21_name(self.tpc), self.mode) == (other.tonic.name, mode)
        return NotImplemented

    def __hash__(self) -> int:
        return hash((self.tpc, self.mode))

    def __str__(self) -> str:
        return f"{self.tonic} {self.mode}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"
