"""What a reader hands to the builder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import Barlines, StaffBar
from m21nets.readers.signatures import key_of_signature
from m21nets.readers.titles import Credit
from m21nets.score.signs import Clef, DeclaredKey, KeySignature, Sign

HEAD_FIELDS = ("slot", "offset", "duration", "pitch", "tpc", "part", "voice", "tie", "link")
_TENOR = re.compile(r"(?i)\W*(?:contra|counter)?[- ]?(?:t|ct|tenor[es]?|ténors?)\W*[0-9IV]*\W*")


class Transposition(NamedTuple):
    """From this place on, a part sounds so many semitones and steps above what is written.

    It holds for one `staff` of the part, or for all if that is 0.
    """

    slot: int
    offset: float
    semitones: int
    steps: int | None = None
    staff: int = 0

    @property
    def fifths(self) -> int:
        """The change of spelling; the plainest one if the steps are missing or make no sense."""
        stated = None if self.steps is None else 7 * self.semitones - 12 * self.steps
        return (7 * self.semitones + 5) % 12 - 5 if stated is None or abs(stated) > 12 else stated


def sounds_as_given(
    change: Transposition, name: str, clefs: Sequence[Clef], software: Sequence[str]
) -> bool:
    """Whether a transposition is only the octave that Sibelius states for a tenor.

    It gives the notes under an octave clef as they sound, and still states that octave as a
    change; even for a singer whose clef has been replaced by the bass clef.
    """
    if not any("Sibelius" in program for program in software):
        return False
    singer = change.semitones == -12 and _TENOR.fullmatch(name.strip()) is not None
    return any(
        change.semitones == 12 * clef.octave or (singer and clef.sign == "F") for clef in clefs
    )


@dataclass
class DraftPart:
    """One part as found. A head of it stands `offset` quarter notes into the bar `bars[slot]`."""

    name: str = ""
    bars: list[StaffBar] = field(default_factory=list)
    transpositions: list[Transposition] = field(default_factory=list)
    signs: list[tuple[int, float, Sign]] = field(default_factory=list)
    has_default_key: bool = False  # its program saved C major, which nobody may have chosen

    @property
    def clefs(self) -> list[Clef]:
        """The clefs that were marked."""
        return [sign for _, _, sign in self.signs if isinstance(sign, Clef)]

    def mark(self, slot: int, offset: float, sign: Sign) -> None:
        """Note a sign as it is written, placed like a head; the builder fills in part and time.

        The barline that closes a bar is at ``(slot + 1, 0)``. ``Ending("1")`` opens a bracket and
        ``Ending("")`` closes it; one left open runs to the next ending or special barline. It does
        no harm to mark a sign in every part, or a clef or signature that is already in force.
        ``Clef("TAB", 5)`` marks a tablature, which is left out if it copies another staff.
        """
        self.signs.append((slot, offset, sign))

    def mark_key(
        self, slot: int, offset: float, sharps: int, mode: str = "", *, chosen: bool = False
    ) -> None:
        """Note a signature, and the key that it declares with the mode that a program saved.

        C major is what programs save when nobody has `chosen`, and then declares nothing.
        """
        self.mark(slot, offset, KeySignature(sharps))
        key = key_of_signature(sharps, mode)
        if key and (chosen or sharps or key.mode != "major"):
            self.mark(slot, offset, DeclaredKey(key.tpc, key.mode))
        elif key:
            self.has_default_key = True


@dataclass
class Draft:
    """What a reader found, before any of it is interpreted.

    `heads` has the values of `HEAD_FIELDS` for each notehead in turn, flat for the sake of speed;
    part 1 is ``parts[0]``. A reader that knows times from the start of the score gives those as
    offsets, with `barlines` in place of slots and the bars of each part. A head that is not
    printed has `silent.HIDDEN` added to its tie flags.
    """

    origin: str
    heads: list[float] | Floats = field(default_factory=list)
    parts: list[DraftPart] = field(default_factory=list)
    barlines: Barlines = field(default_factory=Barlines)
    title: str = ""  # of the work; placeholders are dropped by the builder
    composer: str = ""
    coded_voices: bool = False  # voices are given as `voicing` codes, which also tell the staff
    spelled: bool = True
    movement_title: str = ""  # of the one movement or song that the file holds
    movement_number: str = ""
    software: Sequence[str] = ()  # the programs that saved it, whose habits the builder knows
    credits: list[Credit] = field(default_factory=list)
    # A format with no sure mark for movements has them found, and gives the titles over its bars.
    find_movements: bool = False
    headings: dict[int, str] = field(default_factory=dict)  # by slot
