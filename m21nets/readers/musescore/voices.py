"""The music of one staff of a MuseScore file, bar by bar.

From version 3 on, each voice of a bar is an element, and ties and lines say where they end. In
version 2 a bar holds its voices in a row, with jumps back in time, and ids join the two ends.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from lxml import etree

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import StaffBar
from m21nets.readers.musescore import values
from m21nets.readers.musescore.bars import Bars
from m21nets.readers.musescore.instruments import Instruments, Staff
from m21nets.readers.musescore.values import OCTAVES, TPC_OF_C, child_integer, integer, text_of
from m21nets.readers.silent import HIDDEN
from m21nets.readers.staff_heads import (
    Column,
    OctaveLine,
    Repeat,
    bar_starts,
    octave_shifts,
    tempo_words,
)
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.limits import MAX_BARS
from m21nets.score.metre import checked_metre
from m21nets.score.pitch import writable_signature
from m21nets.score.signs import Barline, BarlineKind, Ending, Fermata, Sign, Tempo, Words

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

Place = tuple[int, float]  # a slot and an offset

_VOICES = 4  # to a staff
_PITCHES = {str(pitch): pitch for pitch in range(128)}
_SPELLINGS = {str(tpc): tpc - TPC_OF_C for tpc in range(-8, 41)}
_GRACES = frozenset({"acciaccatura", "appoggiatura", "grace4", "grace16", "grace32"})
_GRACES_AFTER = frozenset({"grace8after", "grace16after", "grace32after"})
_CHORD_DETAILS = _GRACES | _GRACES_AFTER | {"duration", "Tuplet", "track", "move", "staffMove"}
_CHORD_DETAILS |= {"small", "Articulation"}
_NOTE_DETAILS = frozenset({"Spanner", "Tie", "endSpanner", "visible", "head", "play", "small"})
_NOTE_DETAILS |= {"tpc2"}
_SLASH_HEADS = ("slash", "5")  # MuseScore 2 numbers the shapes
_WORDS = ("StaffText", "SystemText", "RehearsalMark", "Marker", "Jump")
_BARLINES: dict[str | None, BarlineKind] = {
    "double": "double",
    "end": "final",
    "start-repeat": "repeat start",
    "end-repeat": "repeat end",
}
_ROUNDED_TICKS = 0.02  # quarter notes by which whole ticks can miss the end of a tuplet


@dataclass
class Notes:
    """The heads of all staves, flat in the columns of `staff_heads`, and what will alter them."""

    heads: list[float] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    ottavas: list[tuple[int, Place, Place, int]] = field(default_factory=list)

    def apply_ottavas(self, heads: Floats, bars: Sequence[StaffBar]) -> None:
        """MuseScore saves sounding pitch, except under an octave line."""
        if not self.ottavas:
            return
        starts = bar_starts(bars)

        def time(place: Place) -> float:
            return float(starts[min(place[0], len(bars))]) + place[1]

        lines = [OctaveLine(n, time(first), time(last), by) for n, first, last, by in self.ottavas]
        onset = starts[heads[:, Column.SLOT].astype(np.intp)] + heads[:, Column.OFFSET]
        heads[:, Column.PITCH] += 12 * octave_shifts(lines, heads[:, Column.STAFF], onset)


class StaffReader:
    """Reads the bars of one staff in turn."""

    def __init__(self, staff: Staff, instruments: Instruments, bars: Bars, notes: Notes) -> None:
        self.slot = 0
        self._staff, self._instruments, self._bars, self._notes = staff, instruments, bars, notes
        self._time = 0.0
        self._stretch = 1.0  # where the staff has a time signature of its own
        self._tuplets = [1.0]  # the ratio of each that is open, those around it included
        self._tuplets_by_id: dict[str | None, float] = {}
        self._ties: set[str | None] = set()
        self._lines: dict[str | None, tuple[Ending | int, Place]] = {}
        self._graces_after: list[int] = []  # where their offsets stand in the heads
        self._bar_of_repeat = 1
        staff.keys.append((0, 0.0, self._sounding(0), ""))

    def read_measure(self, measure: "Element") -> None:
        """Read the next ``Measure``."""
        if measure.get("len") and measure.find("multiMeasureRest") is not None:
            return  # it only shows the empty bars that are there as well
        etree.strip_elements(measure, "eid")  # each element has one, which we need not meet
        self._time, self._bar_of_repeat = 0.0, 1
        self._read_events(measure, 0)
        if self.slot == len(self._bars.found):
            self._bars.add(measure)
        self.slot += 1

    def _read_events(self, holder: "Element", voice: int) -> None:
        voices = 0
        for element in holder:
            tag = element.tag
            if tag == "Chord" or tag == "Rest":
                self._read_chord(element, voice)
            elif tag == "voice":
                self._time, self._tuplets = 0.0, [1.0]
                self._read_events(element, voices % _VOICES)
                voices += 1
            elif action := _ACTIONS.get(tag):
                action(self, element)

    def _read_chord(self, chord: "Element", voice: int) -> None:
        """Store the notes of a chord, and go on to its end; a rest is a chord with no notes."""
        staff, notes = self._staff, []
        kind = dots = stated = None
        ratio, shown, grace, small = self._tuplets[-1], staff.index, "", False
        for child in chord:
            tag = child.tag
            if tag == "Note":
                notes.append(child)
            elif tag == "durationType":
                kind = child.text
            elif tag == "dots":
                dots = child.text
            elif tag not in _CHORD_DETAILS:
                continue
            elif tag == "duration":  # of a whole-bar rest, or of one half of a tremolo
                stated = values.duration(child)
            elif tag == "Tuplet":
                ratio = self._tuplets_by_id.get(child.text, 1.0)
            elif tag == "track":
                voice = integer(child.text, "track", 0, 10**6) % _VOICES
            elif tag in ("move", "staffMove"):
                shown = self._neighbour(integer(child.text, tag, -99, 99))
            elif tag == "small":
                small = child.text != "0"
            elif tag == "Articulation":
                if "fermata" in (child.findtext("subtype") or ""):
                    self._fermata(child)
            else:
                grace = tag
        if grace or (kind == "measure" and stated is None):
            length = 0.0
        else:
            length = (stated or values.quarters(kind, dots)) * ratio / self._stretch

        heads, first = self._notes.heads, len(self._notes.heads)
        if not (staff.drums or staff.under_drum_clef or staff.is_copy):
            for note in notes:
                if found := self._read_note(note, small):
                    pitch, tpc, tie = found
                    heads += (
                        self.slot,
                        self._time,
                        length,
                        pitch,
                        tpc,
                        staff.index,
                        shown,
                        voice,
                        tie,
                    )
        self._time += length
        # Grace notes that follow their note are saved before it, like all others.
        if grace in _GRACES_AFTER:
            self._graces_after += range(first + Column.OFFSET, len(heads), len(Column))
        elif self._graces_after and length:
            while self._graces_after:
                heads[self._graces_after.pop()] = self._time

    def _read_note(self, note: "Element", small: bool) -> tuple[int, int, int] | None:
        """Pitch, spelling and tie; None for a rhythm slash or a cue note."""
        pitch = tpc = None
        tie, played = 0, True
        for child in note:
            tag = child.tag
            if tag == "pitch":
                pitch = child.text
            elif tag == "tpc":
                tpc = child.text
            elif tag not in _NOTE_DETAILS:
                continue
            elif tag == "Spanner":
                if child.get("type") == "Tie":
                    tie |= TIE_START if child.find("prev") is None else TIE_STOP
            elif tag == "Tie":
                self._ties.add(child.get("id"))
                tie |= TIE_START
            elif tag == "endSpanner":
                tie |= TIE_STOP * (child.get("id") in self._ties)
            elif tag == "tpc2":  # as shown, which can differ even where nothing is transposed
                if not self._staff.fifths and not self._instruments.concert_pitch:
                    tpc = child.text
            elif tag == "small":
                small = child.text != "0"
            elif tag == "play":
                played = child.text != "0"
            elif tag == "visible":
                tie |= HIDDEN * (child.text == "0")
            elif child.text in _SLASH_HEADS:
                return None
        if small and not played:
            return None
        number = _PITCHES.get(pitch or "") or integer(pitch, "pitch", 0, 127)
        spelling = _SPELLINGS.get(tpc or "")
        if spelling is None or (7 * spelling - number) % 12:
            spelling = (7 * number + 3) % 12 - 3  # from E flat to G sharp
        return number, spelling, tie

    def _neighbour(self, distance: int) -> int:
        """The staff of the same part to which a chord is moved."""
        staves, index = self._instruments.staves, self._staff.index + distance
        known = 0 <= index < len(staves) and staves[index].part == self._staff.part
        return index if known else self._staff.index

    def _mark(self, sign: Sign | None) -> None:
        if sign:
            self._staff.found.mark(self.slot, self._time, sign)

    def _sounding(self, sharps: int) -> int:
        """The signature of one that is saved as it is shown."""
        sharps += 0 if self._instruments.concert_pitch else self._staff.fifths
        return writable_signature(sharps)

    def _jump(self, element: "Element") -> None:
        if element.tag == "location":
            self._time += values.fraction(element.findtext("fractions", "0"))
        elif element.tag == "move":
            self._time = values.fraction(element.text)
        elif (
            abs((time := self._bars.offset_of_tick(element.text, self.slot)) - self._time)
            > _ROUNDED_TICKS
        ):
            self._time = time
        self._time = max(self._time, 0.0)

    def _tuplet(self, element: "Element") -> None:
        normal, actual = (
            child_integer(element, t, 1, 9999, 1) for t in ("normalNotes", "actualNotes")
        )
        if name := element.get("id"):
            around = self._tuplets_by_id.get(element.findtext("Tuplet"), 1.0)
            self._tuplets_by_id[name] = around * normal / actual
        else:
            self._tuplets.append(self._tuplets[-1] * normal / actual)

    def _end_tuplet(self, _: "Element") -> None:
        self._tuplets = self._tuplets[:-1] or [1.0]

    def _time_signature(self, element: "Element") -> None:
        if self._time or element.findtext("isCourtesy") == "1":
            return  # at the end of a bar it only warns of the next
        upper, lower, more, less = (
            child_integer(element, tag, 1, 9999, default)
            for tag, default in (("sigN", 4), ("sigD", 4), ("stretchN", 1), ("stretchD", 1))
        )
        self._stretch = more / less
        if self.slot == len(self._bars.found):
            count = upper * less / more  # of the whole score's metre
            metre = (int(count), lower) if count % 1 == 0 else (upper * less, lower * more)
            self._bars.metre = checked_metre(*metre)

    def _key_signature(self, element: "Element") -> None:
        if element.findtext("isCourtesy") == "1":
            return
        if element.find("concertKey") is None:  # before MuseScore 4.1
            sharps = self._sounding(child_integer(element, "accidental", -20, 20))
        else:
            sharps = child_integer(element, "concertKey", -20, 20)
        self._staff.keys.append((self.slot, self._time, sharps, element.findtext("mode") or ""))

    def _clef(self, element: "Element") -> None:
        if element.findtext("isCourtesy") != "1" and not self._staff.tablature:
            name = element.findtext("concertClefType") or element.findtext("subtype")
            self._staff.under_drum_clef = (name or "").startswith("PERC")
            self._mark(values.clef(name, self._staff.number))

    def _barline(self, element: "Element") -> None:
        if kind := _BARLINES.get(element.findtext("subtype")):
            place = (self.slot, 0.0) if kind == "repeat start" else (self.slot + 1, 0.0)
            self._bars.signs.append((*place, Barline(kind)))

    def _fermata(self, element: "Element") -> None:
        following = element.getnext()
        at_barline = following is not None and following.tag == "BarLine"
        if not at_barline and element.findtext("visible") != "0":
            self._mark(Fermata(self._staff.number))

    def _tempo(self, element: "Element") -> None:
        shown = element.findtext("visible") != "0"
        words = tempo_words(text_of(element.find("text"))) if shown else ""
        self._mark(Tempo(round(60 * float(element.findtext("tempo") or 0), 2), words))

    def _words(self, element: "Element") -> None:
        words, label = text_of(element.find("text")).strip(), element.findtext("label") or ""
        if not words and element.tag == "Marker":
            words = "Segno" if "segno" in label else "Coda"
        if element.findtext("visible") != "0":
            ends_bar = element.tag == "Jump" or label in ("fine", "coda")  # that is "To Coda"
            place = (self.slot + 1, 0.0) if ends_bar else (self.slot, self._time)
            self._staff.found.mark(*place, Words(words))

    def _harmony(self, element: "Element") -> None:
        fifths = 0 if self._instruments.concert_pitch else self._staff.fifths
        for harmony in element.iter("Harmony"):  # a fretboard diagram holds its own
            self._mark(values.harmony(harmony, fifths))

    def _instrument_change(self, element: "Element") -> None:
        for instrument in element.iterchildren("Instrument"):
            self._staff.change_instrument(instrument)

    def _count_repeat(self, element: "Element") -> None:
        self._bar_of_repeat = integer(element.text, "measureRepeatCount", 0, 99) or 1

    def _measure_repeat(self, element: "Element") -> None:
        """The sign stands in one bar of the group that repeats the group before."""
        count, index = child_integer(element, "subtype", 0, 99) or 1, self._staff.index
        first = self.slot + 1 - self._bar_of_repeat
        slots = range(max(first, 0), first + count)
        self._notes.repeats += [Repeat(index, slot, index, slot - count) for slot in slots]

    def _spanner(self, element: "Element") -> None:
        if element.get("type") in ("Ottava", "Volta"):
            line, end = element.find(element.get("type", "")), element.find("next/location")
            if line is not None and end is not None:
                slot = self.slot + child_integer(end, "measures", 0, MAX_BARS)
                offset = self._time + values.fraction(end.findtext("fractions", "0"))
                self._add_line(_line_value(line), (self.slot, self._time), (slot, offset))

    def _open_line(self, element: "Element") -> None:
        self._lines[element.get("id")] = (_line_value(element), (self.slot, self._time))

    def _close_line(self, element: "Element") -> None:
        if opened := self._lines.pop(element.get("id"), None):
            self._add_line(*opened, (self.slot, self._time))

    def _add_line(self, value: Ending | int, start: Place, end: Place) -> None:
        if isinstance(value, Ending):
            closing = end[0] + (end[1] > _ROUNDED_TICKS)
            self._bars.signs += [(start[0], 0.0, value), (closing, 0.0, Ending(""))]
        else:
            self._notes.ottavas.append((self._staff.index, start, end, value))


def _line_value(line: "Element") -> Ending | int:
    """The ending of a volta, or the octaves of an ottava, which MuseScore 2 may give by number."""
    if line.tag == "Volta":
        return Ending(",".join(re.findall("[0-9]+", line.findtext("endings") or "")[:20]) or "1")
    kind = line.findtext("subtype") or "8va"
    by_number = {str(number): octaves for number, octaves in enumerate(OCTAVES.values())}
    return OCTAVES.get(kind) or by_number.get(kind, 0)


_ACTIONS = {
    **dict.fromkeys(("location", "tick", "move"), StaffReader._jump),
    **dict.fromkeys(_WORDS, StaffReader._words),
    **dict.fromkeys(("Harmony", "FretDiagram"), StaffReader._harmony),
    **dict.fromkeys(("MeasureRepeat", "RepeatMeasure"), StaffReader._measure_repeat),
    **dict.fromkeys(("Ottava", "Volta"), StaffReader._open_line),
    "endSpanner": StaffReader._close_line,
    "Spanner": StaffReader._spanner,
    "Tuplet": StaffReader._tuplet,
    "endTuplet": StaffReader._end_tuplet,
    "TimeSig": StaffReader._time_signature,
    "KeySig": StaffReader._key_signature,
    "Clef": StaffReader._clef,
    "BarLine": StaffReader._barline,
    "Fermata": StaffReader._fermata,
    "Tempo": StaffReader._tempo,
    "InstrumentChange": StaffReader._instrument_change,
    "measureRepeatCount": StaffReader._count_repeat,
}
