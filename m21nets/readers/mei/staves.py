"""The staves that MEI defines, their parts, and the clef, key and metre in force on each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from m21nets.readers.draft import DraftPart, Transposition
from m21nets.readers.mei import values
from m21nets.readers.mei.markup import XML_ID, attributes_of, children, name_of, reference, text_of
from m21nets.readers.mei.values import ALTERATIONS, STEPS, Attributes
from m21nets.readers.titles import one_line
from m21nets.readers.xml import number
from m21nets.score.limits import check_size
from m21nets.score.metre import Metre
from m21nets.score.pitch import alteration_of, midi_of, parse_pitch, tpc_of
from m21nets.score.signs import USUAL_CLEF_LINES, Clef, Tempo

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_STEP_FIFTHS = [tpc_of(letter) for letter in STEPS]
_FOR_STAVES = ("key", "clef", "trans", "ppq", "dur", "oct", "mm", "midi")  # the rest is layout
_MOST_DEFINITIONS = 300_000  # a scoreDef counts once for each staff
_GUITAR = "E4 B3 G3 D3 A2 E2"
_LUTE = "G4 D4 A3 F3 C3 G2"
_TUNINGS = {
    "guitar.standard": _GUITAR,
    "guitar.drop.D": "E4 B3 G3 D3 A2 D2",
    "guitar.open.D": "D4 A3 F#3 D3 A2 D2",
    "guitar.open.G": "D4 B3 G3 D3 G2 D2",
    "guitar.open.A": "E4 C#4 A3 E3 A2 E2",
    "lute.renaissance.6": _LUTE,
    "lute.baroque.d.major": "F#4 D4 A3 F#3 D3 A2 G2 F#2 E2 D2 C#2 B1 A1",
    "lute.baroque.d.minor": "F4 D4 A3 F3 D3 A2 G2 F2 E2 D2 C2 B1 A1",
}


class Signature(NamedTuple):
    """A key signature. An irregular one has `listed` semitones for each step."""

    sharps: int
    mode: str = ""
    tonic: str = ""
    listed: list[int] | None = None


@dataclass(eq=False)
class Staff:
    """One staff, and what is in force on it at the place that has been reached."""

    index: int
    part: int
    number: int
    found: DraftPart
    signature: list[int] = field(default_factory=lambda: [0] * len(STEPS))  # semitones, by step
    # The slot, offset, `unpitched` and the seven steps of `signature`, each time that they change.
    changes: list[tuple[float, ...]] = field(default_factory=list)
    sharps: int = 0
    clef_octave: int = 0
    semitones: int = 0
    fifths: int = 0  # from written to sounding pitch
    has_own_key: bool = False  # its signature was given apart from the score's
    unpitched: bool = False
    courses: dict[str, int] = field(default_factory=dict)  # the pitch of each open string
    pulses: float = 0.0  # to a quarter note, for ``dur.ppq``
    default_length: float = 0.0
    default_octave: str = ""

    def set_clef(self, attributes: Attributes, slot: int, offset: float, prefix: str = "") -> None:
        """Take a clef from a ``clef`` element, or with the prefix ``clef.`` from a definition."""
        shape = attributes.get(prefix + "shape", "")
        if self.unpitched != (shape == "perc"):
            self.unpitched = not self.unpitched
            self.changes.append((slot, offset, self.unpitched, *self.signature))
        if sign := next((each for each in USUAL_CLEF_LINES if shape.startswith(each)), None):
            line = attributes.get(prefix + "line") or str(USUAL_CLEF_LINES[sign])
            self.clef_octave = -1 if shape == "GG" else values.octaves(attributes, prefix)
            line_number = int(number(line, "@clef.line", 0, 99))
            self.found.mark(slot, offset, Clef(sign, line_number, self.clef_octave, self.number))

    def set_key(self, key: Signature, slot: int, offset: float, *, own: bool = True) -> None:
        """Take a key signature: its own, or the whole score's, which is then at concert pitch."""
        shift = self.fifths if self.has_own_key and not own else 0
        sharps = key.sharps - shift
        self.has_own_key |= own
        self.sharps = sharps
        regular = [-alteration_of(fifths - sharps) for fifths in _STEP_FIFTHS]
        self.signature = key.listed or regular
        self.changes.append((slot, offset, self.unpitched, *self.signature))
        if self.number == 1:
            self.found.mark_key(slot, offset, sharps, key.mode, chosen=bool(key.tonic))

    def set_tuning(self, standard: str | None, courses: list["Element"]) -> None:
        """Tune the strings of a tablature, by the name of a tuning or course by course."""
        names = _TUNINGS.get(standard or "", "").split()
        self.courses |= {str(n): parse_pitch(name)[0] for n, name in enumerate(names, 1)}
        for course in courses:
            if (letter := course.get("pname")) in STEPS:
                tpc = tpc_of(letter, ALTERATIONS.get(course.get("accid", ""), 0))
                octave = int(number(course.get("oct"), "@oct", 0, 9))
                self.courses[course.get("n", "")] = midi_of(tpc, octave)


class Staves:
    """All staves of a file. Those of later movements join the parts of the same name."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.all: list[Staff] = []
        self.parts: list[DraftPart] = []
        self.metre: Metre | None = None
        self.by_label: dict[str, Staff] = {}  # by the `n` and the id that the music calls it
        self._by_name: dict[tuple[str, int], tuple[int, list[Staff]]] = {}
        self._names_used: Counter[str] = Counter()
        self._is_fresh = True
        self._part_name = ""
        self._definitions = 0
        self._unused: dict[str, Element] = {}
        self._general: list[Element] = []

    def start_movement(self) -> None:
        """The next full definition lists the instruments anew."""
        self._names_used.clear()
        self._is_fresh, self._general = True, []

    def start_part(self, name: str) -> None:
        """Each separately encoded part numbers its staves for itself."""
        self.by_label, self._part_name = {}, name

    def find(self, label: str, slot: int) -> Staff:
        """The staff that the music calls so; one that was never defined is a part of its own."""
        if label not in self.by_label:
            self._join("", [(label, None)], slot)
            self._is_fresh = False
            if (definition := self._unused.pop(label, None)) is not None:
                self._define(self.by_label[label], definition, slot)
        return self.by_label[label]

    def define_score(self, definition: "Element", slot: int) -> None:
        """Take in a ``scoreDef``."""
        groups = [each for name, each in children(definition) if name == "staffGrp"]
        if groups and self._is_fresh:
            self.by_label, self._is_fresh = {}, False
        self._general = [] if self.by_label else [*self._general[-1:], definition]
        if len(definition) or any(
            name.startswith(_FOR_STAVES) for name in attributes_of(definition)
        ):
            for staff in dict.fromkeys(self.by_label.values()):
                self._define(staff, definition, slot)
        self._define(None, definition, slot)
        for group in groups:
            self._define_group(group, definition, slot)

    def define_staff(self, definition: "Element", slot: int, label: str = "1") -> None:
        """Take in a ``staffDef``. One for a staff that is not listed waits for its music."""
        label = definition.get("n", label)
        if label in self.by_label:
            self._define(self.by_label[label], definition, slot)
        else:
            self._unused[label] = definition

    def of_element(self, element: "Element", position: int, slot: int) -> Staff:
        """The staff whose music a ``staff`` element holds."""
        by_id = self.by_label.get("#" + reference(element.get("def")))
        return by_id or self.find(element.get("n") or str(position), slot)

    def _define_group(self, group: "Element", score: "Element", slot: int) -> None:
        members = [(name, each) for name, each in children(group) if name.startswith("staff")]
        definitions = [each for name, each in members if name == "staffDef"]
        if len(definitions) == len(members) and _is_one_instrument(group, definitions):
            self._define_part(_label(group), definitions, score, slot)
            return
        for name, member in members:
            if name == "staffGrp":
                self._define_group(member, score, slot)
            else:
                self._define_part("", [member], score, slot)

    def _define_part(
        self, name: str, definitions: list["Element"], score: "Element", slot: int
    ) -> None:
        first = len(self.by_label) + 1
        labelled = [(each.get("n") or str(n), each) for n, each in enumerate(definitions, first)]
        if new := [(label, each) for label, each in labelled if label not in self.by_label]:
            name = name or next(filter(None, map(_label, definitions)), "")
            for staff in self._join(name, new, slot):
                self._define(staff, score, slot)
        for label, definition in labelled:
            self._define(self.by_label[label], definition, slot)

    def _join(
        self, name: str, labelled: "Sequence[tuple[str, Element | None]]", slot: int
    ) -> list[Staff]:
        """Give some staves a part: a new one, or an earlier movement's of the same name."""
        name = name or self._part_name
        self._names_used[name] += 1
        key = (name, self._names_used[name])
        if key not in self._by_name:
            self.parts.append(DraftPart(name))
            self._by_name[key] = (len(self.parts), [])
        part, own = self._by_name[key]
        for index, (label, definition) in enumerate(labelled):
            if index == len(own):
                own.append(Staff(len(self.all), part, index + 1, self.parts[part - 1]))
                self.all.append(own[-1])
                check_size(self.origin, parts=len(self.all))
            elif own[index].semitones:
                _transpose(own[index], {"trans.semi": "0"}, slot)
            own[index].has_own_key = False
            own[index].set_key(Signature(0), slot, 0.0, own=False)
            self.by_label[label] = own[index]
            if definition is not None and (identity := definition.get(XML_ID)):
                self.by_label["#" + identity] = own[index]
            for general in self._general:
                self._define(own[index], general, slot)
        return own[: len(labelled)]

    def _define(self, staff: Staff | None, definition: "Element", slot: int) -> None:
        self._definitions += 1 + len(definition)
        if self._definitions > _MOST_DEFINITIONS:
            raise ValueError(f"its staves are defined anew more than {_MOST_DEFINITIONS:,} times")
        attributes = attributes_of(definition)
        self.metre = values.metre(attributes, "meter.") or self.metre
        key = _signature(attributes, "key.")
        if staff:
            _define_by_attributes(staff, attributes, slot)
        for name, child in children(definition):
            if name in ("meterSig", "meterSigGrp"):
                self.metre = metre_of(child) or self.metre
            elif staff and name == "clef":
                staff.set_clef(attributes_of(child), slot, 0.0)
            elif name == "keySig":
                key = signature_of(child) or key
            elif staff and name == "tuning":
                staff.set_tuning(child.get("tuning.standard"), child.findall("{*}course"))
        if staff and key:
            staff.set_key(key, slot, 0.0, own=name_of(definition.tag) == "staffDef")
        if staff and "trans.semi" in attributes:
            _transpose(staff, attributes, slot)


def metre_of(element: "Element") -> Metre | None:
    """The metre of a ``meterSig``; of a group, the sum if they are mixed and else the first."""
    terms = [m for each in element.iter("{*}meterSig") if (m := values.metre(attributes_of(each)))]
    if len(terms) < 2 or element.get("func") != "mixed":
        return terms[0] if terms else None
    unit = max(lower for _, lower in terms)
    count = sum(upper * unit / lower for upper, lower in terms)
    return values.metre({"count": str(count), "unit": str(unit)})


def signature_of(element: "Element") -> Signature | None:
    """The signature of a ``keySig``, which may list its accidentals one by one."""
    signs = {
        each.get("pname"): ALTERATIONS.get(each.get("accid", ""), 0)
        for each in element.iterfind("{*}keyAccid")
    }
    if not signs:
        return _signature(attributes_of(element))
    listed = [signs.get(letter, 0) for letter in STEPS]
    return Signature(max(-7, min(sum(listed), 7)), listed=listed)


def _signature(attributes: Attributes, prefix: str = "") -> Signature | None:
    get = attributes.get
    sharps = values.sharps(get(prefix + "sig") or get("keysig", ""))  # MEI 5 has `keysig`
    if sharps is None:
        return None
    return Signature(sharps, get(prefix + "mode", ""), get(prefix + "pname", ""))


def _define_by_attributes(staff: Staff, attributes: Attributes, slot: int) -> None:
    notation = attributes.get("notationtype", "")
    if notation.startswith("tab"):
        staff.set_clef({"shape": "TAB"}, slot, 0.0)
        staff.set_tuning("lute.renaissance.6" if "lute" in notation else "guitar.standard", [])
    if "clef.shape" in attributes:
        staff.set_clef(attributes, slot, 0.0, "clef.")
    if "ppq" in attributes:
        staff.pulses = number(attributes["ppq"], "@ppq", 0, 1e9)
    if "dur.default" in attributes:
        staff.default_length = values.quarters(attributes["dur.default"])
    octave = attributes.get("oct.default") or attributes.get("octave.default")
    staff.default_octave = octave or staff.default_octave
    if figure := values.tempo(attributes):
        staff.found.mark(slot, 0.0, Tempo(figure))


def _transpose(staff: Staff, attributes: Attributes, slot: int) -> None:
    semitones = round(number(attributes["trans.semi"], "@trans.semi", -127, 127))
    stated = attributes.get("trans.diat")
    steps = round(number(stated, "@trans.diat", -127, 127)) if stated else None
    if semitones == 12 * staff.clef_octave:  # the notes under such a clef have their octave already
        semitones, steps = 0, 0
    if semitones != staff.semitones:
        change = Transposition(slot, 0.0, semitones, steps, staff.number)
        staff.semitones, staff.fifths = semitones, change.fifths
        staff.found.transpositions.append(change)


def _label(element: "Element") -> str:
    return one_line(text_of(element.find("{*}label")) or element.get("label", ""))


def _is_one_instrument(group: "Element", definitions: list["Element"]) -> bool:
    """Staves under a brace, or under one name, unless each is named as an instrument."""
    symbols = [group.get("symbol"), *(each.get("symbol") for each in group.iterfind("{*}grpSym"))]
    names = set(filter(None, map(_label, definitions)))
    if "brace" in symbols:
        return len(names) < 2
    return not names and bool(_label(group)) and len(definitions) < 3
