"""The parts and staves that a MuseScore file lists before its music."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from m21nets.readers.barring import StaffBar
from m21nets.readers.draft import DraftPart, Transposition
from m21nets.readers.musescore import values

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


@dataclass
class Staff:
    """One staff, with what its present instrument means for it."""

    index: int
    part: int
    number: int
    found: DraftPart
    tablature: bool
    drums: bool
    fifths: int  # from written to sounding pitch
    names: set[str]  # its own, and those of the staves that it is linked to
    is_copy: bool = False
    under_drum_clef: bool = False
    keys: list[tuple[int, float, int, str]] = field(default_factory=list)  # at sounding pitch

    def change_instrument(self, instrument: "Element") -> None:
        """Go on with another instrument."""
        self.drums, self.fifths = _is_drum_set(instrument), _fifths(instrument)


class Instruments:
    """All parts and staves of a score."""

    def __init__(self) -> None:
        self.parts: list[DraftPart] = []
        self.staves: list[Staff] = []
        self.concert_pitch = False  # signatures and chord symbols are saved as they are shown
        self._transposing: set[int] = set()

    @property
    def transposes(self) -> bool:
        """Whether any instrument is written in another key than it sounds in."""
        return bool(self._transposing)

    def add(self, element: "Element") -> None:
        """Take in a ``Part``."""
        instrument = next(element.iterchildren("Instrument"), element)
        names = (
            instrument.find("longName"),
            element.find("trackName"),
            instrument.find("trackName"),
        )
        self.parts.append(part := DraftPart(next(filter(None, map(values.text_of, names)), "")))
        if fifths := _fifths(instrument):
            self._transposing.add(len(self.parts))
        clefs = {
            each.get("staff", "1"): each.text
            for each in instrument.iterchildren("clef", "concertClef")
        }
        for number, each in enumerate(element.iterchildren("Staff"), 1):
            index, kind = len(self.staves), each.find("StaffType")
            group = "" if kind is None else kind.get("group")
            drums = group == "percussion" or _is_drum_set(instrument)
            links = {link.text or "" for link in each.iterchildren("linkedTo", "eid")}
            place = (index, len(self.parts), number, part)
            self.staves.append(
                Staff(*place, group == "tablature", drums, fifths, {str(index + 1), *links})
            )
            name = each.findtext("defaultConcertClef") or each.findtext("defaultClef")
            name = "TAB" if group == "tablature" else name
            clef = values.clef(name or clefs.get(str(number), "G"), number)
            if clef and group != "percussion":
                part.mark(0, 0.0, clef)

    def silence_linked_copies(self) -> None:
        """Linked staves show the same notes. The first counts, if it can be, in staff notation."""
        taken: set[str] = set()
        for staff in sorted(self.staves, key=lambda staff: staff.tablature):
            staff.is_copy = not taken.isdisjoint(staff.names)
            taken |= staff.names

    def finished_parts(self, bars: list[StaffBar]) -> list[DraftPart]:
        """The parts with their bars and signatures."""
        tops = [staff for staff in self.staves if staff.number == 1 and not staff.drums]
        # Horns and the like are written in no key, so a part in C speaks for those that transpose.
        in_c = next((staff for staff in tops if staff.part not in self._transposing), None)
        for staff in tops:
            model = in_c if in_c and staff.part in self._transposing else staff
            for key in model.keys:
                staff.found.mark_key(*key)
        for part in self.parts:
            part.bars = bars
        return self.parts


def _is_drum_set(instrument: "Element") -> bool:
    return instrument.findtext("useDrumset", "0") != "0"


def _fifths(instrument: "Element") -> int:
    semitones = values.child_integer(instrument, "transposeChromatic", -127, 127)
    steps = values.child_integer(instrument, "transposeDiatonic", -127, 127)
    return Transposition(0, 0.0, semitones, steps).fifths
