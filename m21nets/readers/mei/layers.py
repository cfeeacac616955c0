"""The notes and rests in MEI's layers, and how long each lasts."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.mei import values
from m21nets.readers.mei.markup import (
    EDITORIAL,
    XML_ID,
    attributes_of,
    children,
    edited,
    name_of,
    reference,
)
from m21nets.readers.mei.staves import Staff, Staves
from m21nets.readers.mei.symbols import (
    NO_PITCH,
    UNSTATED,
    Field,
    Symbol,
    fields_on_staff,
    symbol_of,
)
from m21nets.readers.xml import number
from m21nets.score.metre import Metre, quarters_in

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

Items = list[tuple[str, str]]

_TIMED = frozenset({"note", "chord", "rest", "space", "tabGrp"})
_GROUPS = frozenset({"beam", "bTrem", "ligature", "clefGrp", "tuplet", "fTrem", "graceGrp"})
_WHOLE_BARS = frozenset({"mRest", "mSpace", "multiRest", "mRpt", "mRpt2", "multiRpt"})
_SIGNS = _WHOLE_BARS | {"clef", "keySig", "meterSig", "meterSigGrp", "beatRpt", "halfmRpt"}
_NEUMES = frozenset({"syllable", "neume", "uneume", "ineume"})
_FROM_CHORD = ("tie", "staff", "visible", "cue")
_LOOK_BACK = 20  # rows in which to find the value or octave that a note leaves out
_ABOVE_MIDDLE_C = 31  # the step of F4, the middle of octave 4
_SILENT: Items = [("cue", "true")]


@dataclass
class Bar:
    """A ``measure`` and its metre."""

    element: "Element"
    metre: Metre

    @property
    def is_compound(self) -> bool:
        """Whether its beats are divided in three."""
        count, unit = self.metre
        return count % 3 == 0 and (count > 3 or unit > 4)

    @cached_property
    def by_id(self) -> dict[str, "Element"]:
        """What it holds."""
        return {name: each for each in self.element.iter("*") if (name := each.get(XML_ID))}


class TupletSpan(NamedTuple):
    """A tuplet that is written apart from its notes; `first` is None if it began a bar before."""

    first: str | None
    last: str
    ratio: float | None


class Events:
    """All events of a file, one to a row, layer after layer.

    The notes of a chord take no time of their own, and are followed by a row for the chord.
    """

    def __init__(self, staves: Staves) -> None:
        self.staves = staves
        self.lengths: list[float] = []
        self.fields = array("h")  # those of `Field`, for each row in turn
        self.rows: dict[str, int] = {}  # by id
        self.chords: dict[int, int] = {}  # the row of each note of a chord: that of the chord
        self.shares: dict[int, float] = {}  # of its chord's length, for a note with its own value
        self.fermatas: list[int] = []

    def table(self) -> Ints:
        """The fields, with a row for each event."""
        return np.array(self.fields, np.int64).reshape(-1, len(Field))

    def times(self, layer_starts: Ints) -> tuple[Floats, Floats]:
        """The offset and duration of each event, given the first row of the layer of each."""
        lengths = np.array(self.lengths, np.float64)
        elapsed = np.cumsum(lengths) - lengths
        lengths[list(self.chords)] = lengths[list(self.chords.values())]
        lengths[list(self.shares)] *= list(self.shares.values())
        return (elapsed - elapsed[layer_starts]).round(9), lengths


class Layer:
    """Adds the events of one layer in one bar. Its rows run from `first` to before `stop`."""

    def __init__(self, events: Events, bar: Bar, staff: Staff) -> None:
        self.events, self.bar, self.staff = events, bar, staff
        self.first = self.stop = len(events.lengths)
        self.signs: list[tuple[int, str, Element]] = []
        self.spaces: list[int] = []
        self.open_spaces: list[tuple[int, Element]] = []  # those that have no value
        self.tuplet_marks: dict[int, str] = {}
        self.in_tuplets: set[int] = set()
        self._exact: set[int] = set()  # rows whose length is given in pulses, tuplets included

    @property
    def length(self) -> float:
        """The sum of its note values."""
        return sum(self.events.lengths[self.first : self.stop])

    def collect(self, elements: "Iterable[Element]", inherited: Items) -> None:
        """Add some elements, and all that they hold, with attributes that override their own."""
        events = self.events
        lengths, fields, rows = events.lengths, events.fields, events.rows
        for element in elements:
            name = name_of(element.tag)
            if name in _TIMED:
                items: Any = element.items()
                if items and items[0][0] == XML_ID:  # without it, the attributes are sure to recur
                    rows[items.pop(0)[1]] = len(lengths)
                if len(element) and name != "chord":
                    items += _details(element)
                symbol = symbol_of(name, tuple(items + inherited if inherited else items))
                if symbol.is_simple:
                    lengths.append(symbol.length or 0.0)
                    fields += symbol.fields
                else:
                    self._add_involved(name, element, symbol)
            elif name == "beam" and len(element):
                self.collect(element, inherited)
            elif name in _SIGNS:
                self._add_sign(name, element)
            elif name in _GROUPS:
                self._add_group(name, element, inherited)
            elif name in EDITORIAL:
                self.collect(edited(element), inherited)
            elif name == "gap":  # music that is lost or illegible
                self._add_involved("space", element, symbol_of("space", ()))
            elif name in _NEUMES:
                raise values.EarlyNotationError("neume notation")
        self.stop = len(lengths)

    def _add_involved(self, name: str, element: "Element", symbol: Symbol) -> None:
        events, attributes, row = self.events, symbol.attributes, len(self.events.lengths)
        if "sameas" in attributes:
            symbol = self._shared(name, symbol)
        length = symbol.length
        if name in ("chord", "tabGrp"):
            length = self._add_chord_notes(element, symbol)
        self._note_marks(row, symbol)
        if "tuplet" in attributes:
            self.tuplet_marks[row] = attributes["tuplet"][:1]
        if length is None:
            length = self._implied_length(name, element, attributes)
        if name == "space":
            self.spaces.append(row)
        events.fields += self._fields(symbol)
        events.lengths.append(length)

    def _add_chord_notes(self, chord: "Element", symbol: Symbol) -> float | None:
        """Returns the length of the chord, which its notes may give."""
        events, length, first = self.events, symbol.length, len(self.events.lengths)
        shared = [
            (name, symbol.attributes[name]) for name in _FROM_CHORD if name in symbol.attributes
        ]
        for name, note in children(chord):
            if name != "note":
                continue
            row = len(events.lengths)
            items: Any = note.items()
            if items and items[0][0] == XML_ID:
                events.rows[items.pop(0)[1]] = row
            own = symbol_of(name, (*shared, *items, *(_details(note) if len(note) else ())))
            if own.length is not None and own.attributes.get("dur") != symbol.attributes.get("dur"):
                if length is None:
                    length = own.length
                elif length:  # a longer or shorter note on the same stem
                    events.shares[row] = own.length / length
            self._note_marks(row, own)
            events.fields += NO_PITCH if "sameas" in own.attributes else self._fields(own)
            events.lengths.append(0.0)
        events.chords |= dict.fromkeys(range(first, len(events.lengths)), len(events.lengths))
        if identity := chord.get(XML_ID):
            events.rows[identity] = len(events.lengths)
        return length

    def _note_marks(self, row: int, symbol: Symbol) -> None:
        if XML_ID in symbol.attributes:
            self.events.rows.setdefault(symbol.attributes[XML_ID], row)
        if "fermata" in symbol.attributes:
            self.events.fermatas.append(row)

    def _fields(self, symbol: Symbol) -> array[int]:
        if not symbol.needs_staff:
            return symbol.fields
        shown = self.events.staves.by_label.get(symbol.attributes.get("staff", ""))
        steps = self.events.fields[-_LOOK_BACK * len(Field) :: len(Field)]
        before = next((step for step in reversed(steps) if step != UNSTATED), _ABOVE_MIDDLE_C)
        return fields_on_staff(symbol, self.staff, shown, before)

    def _shared(self, name: str, symbol: Symbol) -> Symbol:
        """A note that two layers share sounds in the other one, which also gives its value."""
        original = self.bar.by_id.get(reference(symbol.attributes["sameas"]))
        if original is None or original.get("sameas") is not None:
            return symbol
        value = [(key, text) for key, text in original.items() if key in ("dur", "dots", "grace")]
        return symbol_of(name, (*value, *symbol.attributes.items(), *_SILENT))

    def _implied_length(
        self, name: str, element: "Element", attributes: values.Attributes
    ) -> float:
        """The length of an event that has no note value."""
        lengths = self.events.lengths
        gestural = attributes.get("dur.ges", "")  # MEI 3 gives pulses there, as in "256p"
        pulses = attributes.get("dur.ppq") or (gestural[:-1] if gestural.endswith("p") else "")
        if self.staff.pulses and pulses.isdecimal():
            self._exact.add(len(lengths))
            return int(pulses[:12]) / self.staff.pulses
        if name == "space":
            self.open_spaces.append((len(lengths), element))
            return 0.0
        before = next(filter(None, lengths[: -_LOOK_BACK - 1 : -1]), 1.0)
        return self.staff.default_length or before

    def _add_sign(self, name: str, element: "Element") -> None:
        events, length = self.events, 0.0
        if name == "halfmRpt":
            dur, half = element.get("dur"), quarters_in(self.bar.metre) / 2
            length = values.quarters(dur, element.get("dots")) if dur else half
        elif name == "beatRpt":
            beats = element.get("beatdef") or element.get("beatDef") or "1"
            length = 4 / self.bar.metre[1] * number(beats, "@beatdef", 0, 9999)
        row = events.rows[element.get(XML_ID, "-")] = len(events.lengths)
        if name == "mRest" and element.get("fermata"):
            events.fermatas.append(row)
        self.signs.append((row, name, element))
        events.fields += NO_PITCH
        events.lengths.append(length)

    def _add_group(self, name: str, element: "Element", inherited: Items) -> None:
        first = len(self.events.lengths)
        if not len(element) and (shared := reference(element.get("sameas"))):
            # It leaves the index, so that a group cannot come to hold itself.
            self.collect(self.bar.by_id.pop(shared, ()), _SILENT)
        self.collect(element, inherited)
        if name == "tuplet":
            self.make_tuplet(first, self.stop, values.tuplet_ratio(attributes_of(element)))
        elif name in ("fTrem", "graceGrp"):  # both notes of a tremolo show its whole length
            self._scale(first, self.stop, 0.5 if name == "fTrem" else 0.0)

    def make_tuplet(self, first: int, stop: int, ratio: float | None) -> None:
        """Put some rows in a tuplet; without a ratio, in the usual one for their note values."""
        if ratio is None:
            written = sum(self.events.lengths[first:stop])
            ratio = values.usual_ratio(written, compound=self.bar.is_compound)
        self._scale(first, stop, ratio)
        self.in_tuplets.update(range(first, stop))

    def _scale(self, first: int, stop: int, ratio: float) -> None:
        for row in range(first, stop):
            if row not in self._exact:
                self.events.lengths[row] *= ratio

    def apply_tuplets(self, spans: Iterable[TupletSpan]) -> list[TupletSpan]:
        """Shorten what spans or the attribute ``tuplet`` mark; returns the spans left open."""
        still_open, in_elements = [], set(self.in_tuplets)
        for span in spans:
            last = self._row(span.last)
            first = self._row(span.first) if span.first else last and self.first
            if first is None:
                continue
            if last is None:
                still_open.append(span._replace(first=None))
            stop = self._end_of_mark(first) if last is None else self._after(last)
            if not in_elements.issuperset(range(first, stop)):  # some files say it in both ways
                self.make_tuplet(first, stop, span.ratio)
        for first, mark in self.tuplet_marks.items():
            if mark == "i" and self._after(first) - 1 not in self.in_tuplets:
                self.make_tuplet(first, self._end_of_mark(first), None)
        return still_open

    def _row(self, identity: str) -> int | None:
        row = self.events.rows.get(identity, -1)
        return row if self.first <= row < self.stop else None

    def _after(self, row: int) -> int:
        """The row that follows an event, or the chord of which it is a note."""
        return self.events.chords.get(row, row) + 1

    def _end_of_mark(self, first: int) -> int:
        """Where the tuplet that starts at a row stops: after its ``t``, or else with the layer."""
        for row in range(self._after(first), self.stop):
            if (mark := self.tuplet_marks.get(row)) in ("t", "i"):
                return self._after(row) if mark == "t" else row
        return self.stop

    def fill_spaces(self, bar_length: float) -> None:
        """Share what the other events leave of the bar among the spaces without a value."""
        left = max(bar_length - self.length, 0.0)
        beamed: dict[Element | None, float] = {}
        for index, (row, space) in enumerate(self.open_spaces):
            holder = space.getparent()
            if holder not in beamed:
                beamed[holder] = _value_in_beam(holder)
            share = min(left / (len(self.open_spaces) - index), beamed[holder])
            self.events.lengths[row] = share
            left -= share


def tuplet_span(attributes: values.Attributes) -> TupletSpan:
    """The tuplet that a ``tupletSpan`` describes."""
    members = attributes.get("plist", "").split() or [""]
    first, last = attributes.get("startid", members[0]), attributes.get("endid", members[-1])
    return TupletSpan(reference(first) or "?", reference(last), values.tuplet_ratio(attributes))


def _details(element: "Element") -> Items:
    """The accidentals and dots that are children of a note or rest, as if they were attributes."""
    items, dots = [], 0
    for name, child in children(element):
        if name == "accid":
            printed, played = child.get("accid"), child.get("accid.ges")
            if printed:  # an editor's accidental stands above its note, and is for that alone
                items.append(("accid.ges" if child.get("func") == "edit" else "accid", printed))
            if played:
                items.append(("accid.ges", played))
        elif name == "dot":
            dots += 1
    return [*items, ("dots", str(dots))] if dots else items


def _value_in_beam(holder: "Element | None") -> float:
    """A space under a beam stands for a note on another staff, of the value of its neighbours."""
    if holder is not None and name_of(holder.tag) == "beam":
        for each in holder:
            if dur := each.get("dur"):
                return values.quarters(dur)
    return float("inf")
