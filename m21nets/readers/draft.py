"""What a reader hands to the builder."""

from dataclasses import dataclass, field
from typing import NamedTuple

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import Barlines, StaffBar
from m21nets.readers.signatures import key_of_signature
from m21nets.readers.titles import Credit
from m21nets.score.signs import DeclaredKey, KeySignature, Sign

HEAD_FIELDS = ("slot", "offset", "duration", "pitch", "tpc", "part", "voice", "tie", "link")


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


@dataclass
class DraftPart:
    """One part as found. A head of it stands `offset` quarter notes into the bar `bars[slot]`."""

    name: str = ""
    bars: list[StaffBar] = field(default_factory=list)
    transpositions: list[Transposition] = field(default_factory=list)
    signs: list[tuple[int, float, Sign]] = field(default_factory=list)

    def mark(self, slot: int, offset: float, sign: Sign) -> None:
        """Note a sign as it is written, placed like a head; the builder fills in part and time.

        The barline that closes a bar is at ``(slot + 1, 0)``. ``Ending("1")`` opens a bracket and
        ``Ending("")`` closes it; one left open runs to the next ending or special barline. It does
        no harm to mark a sign in every part, or a clef or signature that is already in force.
        """
        self.signs.append((slot, offset, sign))

    def mark_key(self, slot: int, offset: float, sharps: int, mode: str = "") -> None:
        """Note a signature, and the key that it declares with the mode that a program saved.

        C major declares nothing, since it is what programs save when nobody has chosen.
        """
        self.mark(slot, offset, KeySignature(sharps))
        key = key_of_signature(sharps, mode)
        if key and (sharps or key.mode != "major"):
            self.mark(slot, offset, DeclaredKey(key.tpc, key.mode))


@dataclass
class Draft:
    """What a reader found, before any of it is interpreted.

    `heads` has the values of `HEAD_FIELDS` for each notehead in turn, flat for the sake of speed;
    part 1 is ``parts[0]``. A reader that knows times from the start of the score gives those as
    offsets, with `barlines` in place of slots and the bars of each part.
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
    credits: list[Credit] = field(default_factory=list)
