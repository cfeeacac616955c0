"""The notes and rests of one MEI layer in one bar, and when each starts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from m21nets.readers.mei import values
from m21nets.readers.mei.markup import EDITORIAL, XML_ID, children, edited, name_of, reference
from m21nets.readers.mei.values import Attributes
from m21nets.score.metre import Metre, quarters_in

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_TIMED = frozenset({"note", "chord", "rest", "space", "tabGrp"})
_GROUPS = frozenset({"beam", "bTrem", "ligature", "clefGrp", "layer"})
_SIGNS = frozenset({"clef", "keySig", "meterSig", "meterSigGrp"})
_WHOLE_BARS = frozenset({"mRest", "mSpace", "multiRest", "mRpt", "mRpt2", "multiRpt"})
_PARTIAL_REPEATS = frozenset({"beatRpt", "halfmRpt"})
_UNTIMED = _SIGNS | _WHOLE_BARS
_WHOLE = 4.0
_NEUMES = frozenset({"syllable", "neume", "uneume", "ineume"})


@dataclass(slots=True)
class Event:
    """Something in a layer. Its `length` is None for a space that fills what the others leave."""

    name: str
    element: "Element"
    attributes: dict[str, str]
    length: float | None
    sounds: bool = True
    in_tuplet: bool = False


@dataclass
class TupletSpan:
    """A tuplet that is written apart from its notes, and names its first and last."""

    first: str
    last: str
    ratio: float | None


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


@dataclass
class Layer:
    """Collects the events of a layer, given its bar and the defaults of its staff."""

    bar: Bar
    pulses: float
    default_length: float
    events: list[Event] = field(default_factory=list)
    has_open_spaces: bool = False
    _latest_length: float = 1.0
    _has_marked_tuplets: bool = False

    def collect(self, elements: "Iterable[Element]", *, sounds: bool = True) -> None:
        """Add some elements, and all that they hold."""
        for element in elements:
            name = name_of(element.tag)
            if name in _TIMED:
                attributes = dict(element.items())
                event = Event(name, element, attributes, None, sounds)
                if "sameas" in attributes:
                    self._share(event)
                dur = attributes.get("dur")
                if dur and not (len(element) and self._has_dot(event)):
                    self._latest_length = event.length = values.quarters(
                        dur, attributes.get("dots")
                    )
                else:
                    event.length = self._implied_length(event)
                if "grace" in attributes:
                    event.length = 0.0
                if "tuplet" in attributes:
                    self._has_marked_tuplets = True
                self.events.append(event)
            elif name in _UNTIMED:
                self.events.append(Event(name, element, dict(element.items()), 0.0))
            elif name in EDITORIAL:
                self.collect(edited(element), sounds=sounds)
            else:
                self._collect_group(name, element, sounds)

    def _collect_group(self, name: str, element: "Element", sounds: bool) -> None:
        first = len(self.events)
        if name in _PARTIAL_REPEATS:
            self.events.append(Event(name, element, {}, self._repeated_length(name, element)))
        elif name in _NEUMES:
            raise values.EarlyNotationError("neume notation")
        elif name in _GROUPS or name in ("tuplet", "fTrem", "graceGrp"):
            if not len(element) and (shared := reference(element.get("sameas"))):
                # Taken out of the index, so that a group cannot come to hold itself.
                self.collect(self.bar.by_id.pop(shared, ()), sounds=False)
            self.collect(element, sounds=sounds and element.get("visible") != "false")
        if name == "tuplet":
            self._make_tuplet(self.events[first:], values.tuplet_ratio(dict(element.items())))
        elif name in ("fTrem", "graceGrp"):  # both notes of a tremolo show its whole length
            _scale(self.events[first:], 0.5 if name == "fTrem" else 0.0)

    def _repeated_length(self, name: str, element: "Element") -> float:
        if name == "halfmRpt":
            dur = element.get("dur")
            return (
                values.quarters(dur, element.get("dots"))
                if dur
                else quarters_in(self.bar.metre) / 2
            )
        beats = element.get("beatdef") or element.get("beatDef") or "1"
        return 4 / self.bar.metre[1] * values.number(beats, "beatdef", 0, 9999)

    def _share(self, event: Event) -> None:
        """A note that two layers share sounds in the other one, which also gives its value."""
        original = self.bar.by_id.get(reference(event.attributes["sameas"]))
        if original is not None and original.get("sameas") is None:
            event.sounds = False
            for name in ("dur", "dots", "grace"):
                if value := original.get(name):
                    event.attributes.setdefault(name, value)

    def _has_dot(self, event: Event) -> bool:
        return "dots" not in event.attributes and event.element.find("{*}dot") is not None

    def _implied_length(self, event: Event) -> float | None:
        """The length of an event whose attributes do not give its whole value."""
        attributes = event.attributes
        if dur := attributes.get("dur"):
            return values.quarters(dur, str(len(event.element.findall("{*}dot"))))
        for name, note in children(event.element):
            if name == "note" and (dur := note.get("dur")):
                if note.get("grace"):
                    return 0.0
                return values.quarters(dur, note.get("dots") or attributes.get("dots"))
        pulses = attributes.get("dur.ppq") or attributes.get("dur.ges", "").removesuffix("p")
        if self.pulses and pulses.isdecimal() and pulses != attributes.get("dur.ges"):
            event.in_tuplet = True  # whatever tuplet it is in, that is its real length
            return int(pulses[:12]) / self.pulses
        if event.name == "space":
            self.has_open_spaces = True
            return None
        return self.default_length or self._latest_length

    def apply_tuplets(self, spans: Sequence[TupletSpan]) -> list[TupletSpan]:
        """Shorten what spans or the attribute ``tuplet`` put in a tuplet; returns the open spans.

        A span whose `first` is empty began in the bar before.
        """
        still_open = []
        places = _places(self.events) if spans else {}
        explicit = [event.in_tuplet for event in self.events] if spans else []
        for span in spans:
            first, last = places.get(span.first), places.get(span.last)
            if not span.first and last is not None:
                first = 0
            if first is None:
                continue
            if last is None:
                still_open.append(TupletSpan("", span.last, span.ratio))
            stop = _end_of_mark(self.events, first) if last is None else last + 1
            if not all(explicit[first:stop]):  # some files say it in both ways
                self._make_tuplet(self.events[first:stop], span.ratio)
        if self._has_marked_tuplets:
            for first, event in enumerate(self.events):
                if not event.in_tuplet and event.attributes.get("tuplet", "").startswith("i"):
                    self._make_tuplet(self.events[first : _end_of_mark(self.events, first)], None)
        return still_open

    def find_bar_rest(self) -> None:
        """A whole rest by itself fills a bar of any metre."""
        if len(self.events) == 1 and self.events[0].name == "rest" and self.length == _WHOLE:
            self.events[0].name, self.events[0].length = "mRest", 0.0

    def _make_tuplet(self, events: Sequence[Event], ratio: float | None) -> None:
        if ratio is None:
            written = sum(event.length or 0.0 for event in events)
            ratio = values.usual_ratio(written, compound=self.bar.is_compound)
        _scale(events, ratio)
        for event in events:
            event.in_tuplet = True

    @property
    def length(self) -> float:
        """The sum of the note values that it states."""
        return sum(event.length or 0.0 for event in self.events)

    def fill_spaces(self, bar_length: float) -> None:
        """Share what the other events leave of the bar among the spaces without a value."""
        spaces = [event for event in self.events if event.length is None]
        left = max(bar_length - self.length, 0.0)
        values_in_beam = {
            event.element.getparent(): event.length for event in self.events[::-1] if event.length
        }
        for index, space in enumerate(spaces):
            space.length = left / (len(spaces) - index)
            holder = space.element.getparent()
            if holder is not None and name_of(holder.tag) == "beam":  # its note is on another staff
                space.length = min(space.length, values_in_beam.get(holder) or left)
            left -= space.length


def tuplet_span(attributes: Attributes) -> TupletSpan:
    """The tuplet that a ``tupletSpan`` describes."""
    members = attributes.get("plist", "").split() or [""]
    first, last = attributes.get("startid", members[0]), attributes.get("endid", members[-1])
    return TupletSpan(reference(first) or "?", reference(last), values.tuplet_ratio(attributes))


def _places(events: Sequence[Event]) -> dict[str, int]:
    """The index of the event that each id names; the notes of a chord name the chord."""
    places = {}
    for index, event in enumerate(events):
        for each in event.element.iter("{*}note") if event.name == "chord" else ():
            places[each.get(XML_ID, "-")] = index
        places[event.attributes.get(XML_ID, "-")] = index
    return places


def _end_of_mark(events: Sequence[Event], first: int) -> int:
    """Where the tuplet that starts at an event stops: after its ``t``, or else with the layer."""
    for index in range(first + 1, len(events)):
        mark = events[index].attributes.get("tuplet", "")
        if mark.startswith(("t", "i")):
            return index + mark.startswith("t")
    return len(events)


def _scale(events: Sequence[Event], ratio: float) -> None:
    for event in events:
        if event.length and ("dur" in event.attributes or not event.in_tuplet):
            event.length *= ratio
