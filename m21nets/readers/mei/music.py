"""The bars of an MEI file, read in turn."""

from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import StaffBar
from m21nets.readers.mei.controls import CONTROLS, WITH_TEXT, Control, Controls
from m21nets.readers.mei.layers import Bar, Events, Layer, TupletSpan, tuplet_span
from m21nets.readers.mei.markup import attributes_of, children, text_of
from m21nets.readers.mei.pitches import Timed, sounding_heads
from m21nets.readers.mei.staves import Staff, Staves, metre_of, signature_of
from m21nets.readers.mei.symbols import NO_PITCH
from m21nets.readers.staff_heads import VOICES_TO_A_STAFF, Repeat, bar_starts, heads_for_draft
from m21nets.readers.xml import bar_number, number
from m21nets.score.limits import MAX_BARS, MAX_NOTES, check_size
from m21nets.score.metre import quarters_in
from m21nets.score.signs import Barline, BarlineKind, Sign

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_BARLINES: dict[str | None, tuple[BarlineKind, ...]] = {
    "rptstart": ("repeat start",),
    "rptend": ("repeat end",),
    "rptboth": ("repeat end", "repeat start"),
    "dbl": ("double",),
    "end": ("final",),
}
_BARS_REPEATED = {"mRpt": "1", "mRpt2": "2", "multiRpt": "2"}
_VOICES: dict[str | None, int] = {str(n): n for n in range(VOICES_TO_A_STAFF)}
_MOST_TUPLET_SPANS = 1000  # in one bar
_EVENTS_TO_A_NOTE = 2  # rests, chords and signs are counted with the notes while reading
_WHOLE = 4.0
_INVISIBLE = [("visible", "false")]


class Music:
    """Collects the bars, notes and signs of a file."""

    def __init__(self, origin: str) -> None:
        self.staves = Staves(origin)
        self.bars: list[StaffBar] = []
        self.slot = 0  # of the next bar; each separately encoded part goes back to its start
        self.signs: list[tuple[int, float, Sign]] = []  # those that belong to no staff
        self._origin = origin
        self._events = Events(self.staves)
        self._layers: list[int] = []  # the first row, slot, staff and voice of each in turn
        self._controls: list[Control] = []
        self._repeats: list[Repeat] = []
        self._repeating: dict[Staff, tuple[int, int]] = {}  # bars back, and the slot it stops at
        self._open_tuplets: list[TupletSpan] = []

    def read_measure(self, measure: "Element", *, opens_movement: bool = False) -> None:
        """Read a ``measure``, or a section that holds its staves with no bars."""
        # What is common and has no bearing on the notes is quicker to remove than to pass over.
        etree.strip_attributes(measure, "stem.dir", "stem.y")
        etree.strip_elements(measure, "{*}slur", "{*}artic", "{*}verse", "{*}dynam", "{*}hairpin")
        staves, spans, controls = self._sort_out(measure)
        if self._repeating:
            self._end_repeats(staves)
        layers = self._read_layers(Bar(measure, self.staves.metre or (4, 4)), staves, spans)
        may_be_short = opens_movement or measure.get("metcon") == "false"
        length, count = self._measure(layers, may_be_short)
        for name, element in controls:
            self._keep_control(name, element)

        printed = bar_number(measure.get("n") or measure.get("label") or "")
        self._mark_barline(measure.get("left"))
        for index in range(count):
            self._add_bar(length, None if printed is None else printed + index)
        self._mark_barline(measure.get("right"))

    def heads(self) -> Floats:
        """The heads for the draft, once all bars are read."""
        self._end_repeats([])
        events, starts = self._events, bar_starts(self.bars)
        layers = np.array(self._layers, np.intp).reshape(-1, 4)
        sizes = np.diff(layers[:, 0], append=len(events.lengths))
        first, slot, staff, voice = np.repeat(layers, sizes, axis=0).T
        offset, duration = events.times(first)
        timed = Timed(slot, offset, starts[slot] + offset, duration, staff, voice)
        controls = Controls(events, timed, starts)
        for control in self._controls:
            controls.add(control)
            check_size(self._origin, bars=len(controls.repeats))
        staves = self.staves.all
        heads = sounding_heads(timed, events.table(), staves, controls.tied, controls.lines)
        return heads_for_draft(self._origin, heads, staves, self._repeats + controls.repeats)

    def _sort_out(
        self, measure: "Element"
    ) -> "tuple[list[tuple[Staff, Element]], list[TupletSpan], list[tuple[str, Element]]]":
        """The staves, tuplet spans and control events of a bar; definitions take effect at once."""
        staves: list[tuple[Staff, Element]] = []
        spans, self._open_tuplets, controls = self._open_tuplets, [], []
        for name, child in children(measure):
            if name == "staff":
                staff = self.staves.by_label.get(child.get("n", ""))
                staves.append(
                    (staff or self.staves.of_element(child, len(staves) + 1, self.slot), child)
                )
            elif name in CONTROLS:
                controls.append((name, child))
            elif name == "tupletSpan":
                spans.append(tuplet_span(attributes_of(child)))
            elif name == "staffDef":
                self.staves.define_staff(child, self.slot)
            elif name == "scoreDef":
                self.staves.define_score(child, self.slot)
        if len(spans) > _MOST_TUPLET_SPANS:
            raise ValueError(f"more than {_MOST_TUPLET_SPANS} tuplets in one bar")
        return staves, spans, controls

    def _read_layers(
        self, bar: Bar, staves: "list[tuple[Staff, Element]]", spans: list[TupletSpan]
    ) -> list[Layer]:
        layers = []
        for staff, element in staves:
            voice = 0
            for name, child in children(element):
                if name == "layer":
                    voice = _VOICES.get(child.get("n"), (voice + 1) % VOICES_TO_A_STAFF)
                    layers.append(layer := Layer(self._events, bar, staff))
                    self._layers += (layer.first, self.slot, staff.index, voice)
                    layer.collect(child, _INVISIBLE if child.get("visible") == "false" else [])
                    if spans or layer.tuplet_marks:
                        self._open_tuplets += layer.apply_tuplets(spans)
                elif name == "staffDef":
                    self.staves.define_staff(child, self.slot, element.get("n", "1"))
        return layers

    def _measure(self, layers: list[Layer], may_be_short: bool) -> tuple[float, int]:
        """Act on the signs in a bar; returns its length, and for how many bars it stands."""
        lengths, fields = self._events.lengths, self._events.fields
        longest, count, resting, with_spaces = 0.0, 1, False, []
        for layer in layers:
            length = sum(lengths[layer.first : layer.stop])
            if layer.spaces:
                with_spaces.append(layer)
            elif (
                length == _WHOLE
                and layer.stop == layer.first + 1
                and fields[layer.first * len(NO_PITCH)] == NO_PITCH[0]
            ):
                resting = True  # a whole rest by itself fills a bar of any metre
            elif length > longest:
                longest = length
        for layer in with_spaces:
            longest = max(longest, self._length_with_spaces(layer, longest, may_be_short))
        for layer in layers:
            if layer.signs and (bars := self._take_signs(layer)):
                count, resting = max(count, bars), True
        full = quarters_in(self.staves.metre) if self.staves.metre else 0.0
        if resting and not may_be_short:
            longest = max(longest, full)
        return longest or full or _WHOLE, count

    def _length_with_spaces(self, layer: Layer, longest: float, may_be_short: bool) -> float:
        """Spaces can fill a bar, which is as long as the other layers show, but not stretch it."""
        full = quarters_in(layer.bar.metre)
        if layer.open_spaces:
            layer.fill_spaces(longest if longest and may_be_short else max(longest, full))
        stop = layer.stop
        while layer.spaces and layer.spaces[-1] == stop - 1:
            stop = layer.spaces.pop()
        padded = min(layer.length, full) if self.staves.metre else layer.length
        return max(sum(self._events.lengths[layer.first : stop]), padded)

    def _take_signs(self, layer: Layer) -> int:
        """Act on what is no note or rest, and return how many whole bars that stands for."""
        if layer.stop == layer.first + 1 and layer.signs[0][1] == "mRest":
            return 1
        times = list(accumulate(self._events.lengths[layer.first : layer.stop], initial=0.0))
        return max(
            self._take_sign(
                name, element, layer.staff, times[row - layer.first], times[row - layer.first + 1]
            )
            for row, name, element in layer.signs
        )

    def _take_sign(
        self, name: str, element: "Element", staff: Staff, time: float, end: float
    ) -> int:
        slot = self.slot
        if name == "clef":
            if element.get("shape") and element.get("cautionary") != "true":
                staff.set_clef(attributes_of(element), slot, time)
        elif name == "keySig":
            if key := signature_of(element):
                staff.set_key(key, slot, time)
        elif name in ("meterSig", "meterSigGrp"):
            self.staves.metre = metre_of(element) or self.staves.metre
        elif name in _BARS_REPEATED:
            stated = element.get("num") if name == "multiRpt" else None
            count = int(number(stated or _BARS_REPEATED[name], "@num", 1, MAX_BARS))
            self._repeating[staff] = (count, slot + count)
            return 1
        elif name == "multiRest":
            return int(number(element.get("num", "1"), "@num", 0, MAX_BARS))
        elif end > time:  # a beat or half a bar is repeated
            source_slot, source = slot, 2 * time - end
            if source < 0 < slot:
                source_slot, source = slot - 1, source + self.bars[slot - 1].length
            self._repeats.append(
                Repeat(staff.index, slot, staff.index, source_slot, time, end, source)
            )
        return name in ("mRest", "mSpace")

    def _keep_control(self, name: str, element: "Element") -> None:
        attributes, known = attributes_of(element), self.staves.by_label
        labels = dict.fromkeys(attributes.get("staff", "").split())
        named = [known[label] for label in labels if label in known] or self.staves.all[:1]
        text = text_of(element).strip() if name in WITH_TEXT else ""
        beat = 4 / self.staves.metre[1] if self.staves.metre else 1.0
        origin = known.get(attributes.get("origin.staff", ""))
        self._controls.append(Control(name, attributes, text, self.slot, beat, named, origin))

    def _mark_barline(self, form: str | None) -> None:
        for kind in _BARLINES.get(form, ()):
            self.signs.append((self.slot, 0.0, Barline(kind)))

    def _add_bar(self, length: float, printed: int | None) -> None:
        slot = self.slot
        for staff, (back, stop) in list(self._repeating.items()):
            self._repeats.append(Repeat(staff.index, slot, staff.index, slot - back))
            if stop <= slot + 1:
                del self._repeating[staff]
        if slot == len(self.bars):
            self.bars.append(StaffBar(length, printed, self.staves.metre))
        elif length > self.bars[slot].length:
            self.bars[slot] = self.bars[slot]._replace(length=length)
        self.slot += 1
        notes = len(self._events.lengths) // _EVENTS_TO_A_NOTE
        bars = len(self.bars) * (len(self.staves.all) or 1)
        if notes > MAX_NOTES or bars > MAX_BARS:
            check_size(self._origin, notes, bars=bars)

    def _end_repeats(self, following: "list[tuple[Staff, Element]]") -> None:
        """A sign for several bars may stand in one ``measure``, with no empty ones after it."""
        resumes = [
            element.find(".//{*}note") is not None
            for staff, element in following
            if staff in self._repeating
        ]
        while self._repeating and all(resumes) and (resumes or not following):
            self._add_bar(self.bars[self.slot - 1].length, None)
