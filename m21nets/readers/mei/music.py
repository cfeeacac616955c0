"""The bars of an MEI file, read in turn."""

import re
from typing import TYPE_CHECKING

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import StaffBar
from m21nets.readers.mei import values
from m21nets.readers.mei.controls import CONTROLS, WITH_TEXT, Control, Controls, Place
from m21nets.readers.mei.layers import Bar, Event, Layer, TupletSpan, tuplet_span
from m21nets.readers.mei.markup import XML_ID, children, text_of
from m21nets.readers.mei.pitches import UNSTATED, Written, sounding_heads
from m21nets.readers.mei.staves import Staff, Staves, metre_of, signature_of
from m21nets.readers.mei.values import ALTERATIONS, STEPS
from m21nets.readers.staff_heads import VOICES_TO_A_STAFF, Repeat, bar_starts, heads_for_draft
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.limits import MAX_BARS, check_size
from m21nets.score.metre import quarters_in
from m21nets.score.pitch import LETTERS_BY_FIFTHS, alteration_of
from m21nets.score.signs import Barline, BarlineKind, Fermata, Sign

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_WIDTH = len(Written)
_LINES = {(letter, str(n)): 7 * n + step for letter, step in STEPS.items() for n in range(10)}
_TIES = {"i": TIE_START, "m": TIE_START | TIE_STOP, "t": TIE_STOP}
_BARLINES: dict[str | None, tuple[BarlineKind, ...]] = {
    "rptstart": ("repeat start",),
    "rptend": ("repeat end",),
    "rptboth": ("repeat end", "repeat start"),
    "dbl": ("double",),
    "end": ("final",),
}
_BARS_REPEATED = {"mRpt": "1", "mRpt2": "2", "multiRpt": "2"}
_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})")
_MOST_TUPLET_SPANS = 1000  # in one bar
# A note with none of these is plain, and is read by the shortest way.
_RARE = frozenset({"staff", "visible", "cue", "head.shape", "oct.ges", "pname.ges", "fermata"})


class Music:
    """Collects the bars, notes and signs of a file."""

    def __init__(self, origin: str) -> None:
        self.staves = Staves(origin)
        self.bars: list[StaffBar] = []
        self.slot = 0  # of the next bar; each separately encoded part goes back to its start
        self.signs: list[tuple[int, float, Sign]] = []  # those that belong to no staff
        self._origin = origin
        self._notes: list[float] = []
        self._places: dict[str, Place] = {}
        self._controls: list[Control] = []
        self._repeats: list[Repeat] = []
        self._repeating: dict[Staff, tuple[int, int]] = {}  # bars back, and the slot it stops at
        self._open_tuplets: list[TupletSpan] = []

    def read_measure(self, measure: "Element", *, opens_movement: bool = False) -> None:
        """Read a ``measure``, or a section that holds its staves with no bars."""
        staves, spans, controls = self._sort_out(measure)
        if self._repeating:
            self._end_repeats(staves)
        bar = Bar(measure, self.staves.metre or (4, 4))
        layers = [each for place in staves for each in self._layers(bar, *place, spans)]
        may_be_short = opens_movement or measure.get("metcon") == "false"
        if any(layer.has_open_spaces for layer, _, _ in layers):
            _fill_spaces([layer for layer, _, _ in layers], may_be_short)
        length, count, resting = 0.0, 1, False
        for layer, staff, voice in layers:
            end, bars = self._place(layer.events, staff, voice)
            length, count, resting = max(length, end), max(count, bars), resting or bars > 0
        full = quarters_in(self.staves.metre) if self.staves.metre else 0.0
        if resting and not may_be_short:
            length = max(length, full)
        for name, element in controls:
            self._keep_control(name, element)

        digits = _BAR_NUMBER.match(measure.get("n") or measure.get("label") or "")
        self._mark_barline(measure.get("left"))
        for index in range(count):
            self._add_bar(length or full or 4.0, digits and int(digits[1]) + index)
        self._mark_barline(measure.get("right"))

    def heads(self) -> Floats:
        """The heads for the draft, once all bars are read."""
        self._end_repeats([])
        notes = np.fromiter(self._notes, np.float64, len(self._notes)).reshape(-1, _WIDTH)
        controls = Controls(notes, bar_starts(self.bars), self._places)
        for control in self._controls:
            controls.add(control)
            check_size(self._origin, bars=len(controls.repeats))
        heads = notes[:, :9]
        if len(notes):
            parts = np.array([staff.part for staff in self.staves.all])
            part = parts[notes[:, Written.STAFF].astype(np.intp)]
            heads = sounding_heads(notes, controls.time, part, controls.tied, controls.lines)
        repeats = self._repeats + controls.repeats
        return heads_for_draft(self._origin, heads, self.staves.all, repeats)

    def _sort_out(
        self, measure: "Element"
    ) -> "tuple[list[tuple[Staff, Element]], list[TupletSpan], list[tuple[str, Element]]]":
        """The staves, tuplet spans and control events of a bar; definitions take effect at once."""
        staves: list[tuple[Staff, Element]] = []
        spans, self._open_tuplets, controls = self._open_tuplets, [], []
        for name, child in children(measure):
            if name == "staff":
                staves.append((self.staves.of_element(child, len(staves) + 1, self.slot), child))
            elif name in CONTROLS:
                controls.append((name, child))
            elif name == "tupletSpan":
                spans.append(tuplet_span(dict(child.items())))
            elif name == "staffDef":
                self.staves.define_staff(child, self.slot)
            elif name == "scoreDef":
                self.staves.define_score(child, self.slot)
        if len(spans) > _MOST_TUPLET_SPANS:
            raise ValueError(f"more than {_MOST_TUPLET_SPANS} tuplets in one bar")
        return staves, spans, controls

    def _layers(
        self, bar: Bar, staff: Staff, element: "Element", spans: list[TupletSpan]
    ) -> list[tuple[Layer, Staff, int]]:
        """The layers of one staff, each with that staff and the number of its voice."""
        layers: list[tuple[Layer, Staff, int]] = []
        for name, child in children(element):
            if name == "layer":
                layer = Layer(bar, staff.pulses, staff.default_length)
                layer.collect(child, sounds=child.get("visible") != "false")
                self._open_tuplets += layer.apply_tuplets(spans)
                layer.find_bar_rest()
                label = child.get("n", "")
                voice = int(label) if label.isdecimal() and len(label) < 3 else len(layers) + 1
                layers.append((layer, staff, voice % VOICES_TO_A_STAFF))
            elif name == "staffDef":
                self.staves.define_staff(child, self.slot, element.get("n", "1"))
        return layers

    def _place(self, events: list[Event], staff: Staff, voice: int) -> tuple[float, int]:
        """Store a layer's notes. Returns its length, and how many bars a rest or repeat fills."""
        notes, slot, places = self._notes, self.slot, self._places
        time = end = 0.0
        whole_bars = 0
        for event in events:
            name, attributes, length = event.name, event.attributes, event.length or 0.0
            row = len(notes) // _WIDTH
            if name == "note":
                if event.sounds:
                    self._add_note(event.element, attributes, time, length, staff, voice)
            elif name in ("chord", "tabGrp"):
                if event.sounds:
                    self._add_chord(event, time, staff, voice)
            elif name not in ("rest", "space"):
                whole_bars = max(whole_bars, self._take_sign(event, time, staff))
            if identity := attributes.get(XML_ID):
                places[identity] = Place(slot, time, staff, row, len(notes) // _WIDTH)
            if "fermata" in attributes:
                staff.found.mark(slot, time, Fermata(staff.number))
            time += length
            if name != "space":
                end = time
        if time > end:  # a space can fill a bar, but not stretch it
            end = max(end, min(time, quarters_in(self.staves.metre))) if self.staves.metre else time
        return end, whole_bars

    def _add_chord(self, chord: Event, time: float, staff: Staff, voice: int) -> None:
        shared, length = chord.attributes, chord.length or 0.0
        inherited = {
            name: shared[name] for name in ("tie", "staff", "visible", "cue") if name in shared
        }
        for name, note in children(chord.element):
            attributes = dict(note.items())
            if name != "note" or "sameas" in attributes:
                continue
            own, row = length, len(self._notes) // _WIDTH
            if "dur" in attributes and "dur" in shared:  # a longer or shorter note on the same stem
                dots = attributes.get(
                    "dots", shared.get("dots") if attributes["dur"] == shared["dur"] else None
                )
                own *= values.quarters(attributes["dur"], dots)
                own /= values.quarters(shared["dur"], shared.get("dots"))
            self._add_note(note, inherited | attributes, time, own, staff, voice)
            if identity := attributes.get(XML_ID):
                self._places[identity] = Place(
                    self.slot, time, staff, row, len(self._notes) // _WIDTH
                )
            if "fermata" in attributes:
                staff.found.mark(self.slot, time, Fermata(staff.number))

    def _add_note(
        self,
        note: "Element",
        attributes: dict[str, str],
        time: float,
        length: float,
        staff: Staff,
        voice: int,
    ) -> None:
        if staff.unpitched:
            return
        get = attributes.get
        printed, played = get("accid"), get("accid.ges")
        if len(note):
            for name, child in children(note):
                if name == "accid":
                    played = child.get("accid.ges", played)
                    if child.get("func") == "edit":  # it stands above its note, and is for it alone
                        played = played or child.get("accid")
                    else:
                        printed = child.get("accid", printed)
        step = _LINES.get((get("pname", ""), get("oct", "")))
        alteration, shown, octaves = ALTERATIONS.get(played or "", UNSTATED), staff, UNSTATED
        if step is None or not _RARE.isdisjoint(attributes):
            if _is_silent(attributes):
                return
            step, octaves, alteration = _unusual_pitch(attributes, staff, alteration)
            if step is None:
                return
            other = self.staves.by_label.get(get("staff", ""), staff)
            shown = other if other.part == staff.part else staff
        tie = 0
        if "tie" in attributes:
            for mark in attributes["tie"].split():
                tie |= _TIES.get(mark[0], 0)
        accidentals = (
            ALTERATIONS.get(printed or "", UNSTATED),
            alteration,
            shown.signature[step % 7],
        )
        self._notes += (
            self.slot,
            time,
            length,
            step,
            *accidentals,
            octaves,
            staff.index,
            shown.index,
            voice,
            tie,
        )

    def _take_sign(self, event: Event, time: float, staff: Staff) -> int:
        """Act on what is no note or rest, and return how many whole bars it stands for."""
        name, slot = event.name, self.slot
        if name == "clef":
            if "shape" in event.attributes and event.attributes.get("cautionary") != "true":
                staff.set_clef(event.attributes, slot, time)
        elif name == "keySig":
            if key := signature_of(event.element):
                staff.set_key(key, slot, time)
        elif name in ("meterSig", "meterSigGrp"):
            self.staves.metre = metre_of(event.element) or self.staves.metre
        elif name in _BARS_REPEATED:
            stated = event.attributes.get("num") if name == "multiRpt" else None
            count = int(values.number(stated or _BARS_REPEATED[name], "num", 1, MAX_BARS))
            self._repeating[staff] = (count, slot + count)
            return 1
        elif name == "multiRest":
            return int(values.number(event.attributes.get("num", "1"), "num", 0, MAX_BARS))
        elif length := event.length:  # a beat or half a bar is repeated
            source = (slot, time - length)
            if time < length and slot:
                source = (slot - 1, self.bars[slot - 1].length + time - length)
            span = (time, time + length, source[1])
            self._repeats.append(Repeat(staff.index, slot, staff.index, source[0], *span))
        return name in ("mRest", "mSpace")

    def _keep_control(self, name: str, element: "Element") -> None:
        attributes, known = dict(element.items()), self.staves.by_label
        labels = dict.fromkeys(attributes.get("staff", "").split())
        named = [known[label] for label in labels if label in known] or self.staves.all[:1]
        text = text_of(element).strip() if name in WITH_TEXT else ""
        beat = 4 / self.staves.metre[1] if self.staves.metre else 1.0
        origin = known.get(attributes.get("origin.staff", ""))
        self._controls.append(Control(name, attributes, text, self.slot, beat, named, origin))

    def _mark_barline(self, form: str | None) -> None:
        self.signs += [(self.slot, 0.0, Barline(kind)) for kind in _BARLINES.get(form, ())]

    def _add_bar(self, length: float, number: int | None) -> None:
        slot = self.slot
        for staff, (back, stop) in list(self._repeating.items()):
            self._repeats.append(Repeat(staff.index, slot, staff.index, slot - back))
            if stop == slot + 1:
                del self._repeating[staff]
        if slot == len(self.bars):
            self.bars.append(StaffBar(length, number, self.staves.metre))
        elif length > self.bars[slot].length:
            self.bars[slot] = self.bars[slot]._replace(length=length)
        self.slot += 1
        bars = len(self.bars) * max(len(self.staves.all), 1)
        check_size(self._origin, len(self._notes) // _WIDTH, bars=bars)

    def _end_repeats(self, following: "list[tuple[Staff, Element]]") -> None:
        """A sign for several bars may stand in one ``measure``, with no empty ones after it."""
        resumes = [
            element.find(".//{*}note") is not None
            for staff, element in following
            if staff in self._repeating
        ]
        while self._repeating and all(resumes) and (resumes or not following):
            self._add_bar(self.bars[self.slot - 1].length, None)


def _fill_spaces(layers: list[Layer], may_be_short: bool) -> None:
    """Spaces without a value fill the bar, which is as long as the other layers show."""
    longest = max((layer.length for layer in layers if not layer.has_open_spaces), default=0.0)
    length = longest if longest and may_be_short else max(longest, quarters_in(layers[0].bar.metre))
    for layer in layers:
        if layer.has_open_spaces:
            layer.fill_spaces(length)


def _is_silent(attributes: values.Attributes) -> bool:
    """Cue notes, rhythm slashes, and notes that are there only to be played back."""
    get = attributes.get
    return get("visible") == "false" or get("cue") == "true" or get("head.shape") == "slash"


def _unusual_pitch(
    attributes: values.Attributes, staff: Staff, alteration: int
) -> tuple[int | None, int, int]:
    """The step, the stated shift of octaves and the alteration; no step if it has no pitch."""
    get = attributes.get
    letter, octave = get("pname"), get("oct") or staff.default_octave
    if letter is None and (course := staff.courses.get(get("tab.course") or get("tab.string", ""))):
        return _spelled(course + int(values.number(get("tab.fret", "0"), "tab.fret", 0, 99)), staff)
    if letter is None and "pnum" in attributes:
        return _spelled(int(values.number(get("pnum"), "pnum", 12, 127)) - staff.semitones, staff)
    if letter is None and get("head.shape") == "x":
        return None, UNSTATED, alteration
    # On a transposing staff, programs disagree on whether these include the transposition.
    if not staff.semitones or letter is None:
        letter = get("pname.ges", letter)
    if letter is None or letter == "none":
        return None, UNSTATED, alteration
    if letter.lower() not in STEPS:
        raise ValueError(f"pname={letter[:20]!r} is not a letter from a to g")
    written = int(values.number(octave, "oct", 0, 9))
    stated = None if staff.semitones else get("oct.ges")
    octaves = int(values.number(stated, "oct.ges", 0, 9)) - written if stated else UNSTATED
    return 7 * written + STEPS[letter.lower()], octaves, alteration


def _spelled(pitch: int, staff: Staff) -> tuple[int, int, int]:
    """A bare MIDI number, spelled around the signature."""
    flattest = staff.sharps - 3
    tpc = flattest + (7 * pitch - flattest) % 12
    alteration = alteration_of(tpc)
    octave = (pitch - alteration) // 12 - 1
    return 7 * octave + STEPS[LETTERS_BY_FIFTHS[(tpc + 1) % 7].lower()], UNSTATED, alteration
