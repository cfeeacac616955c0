"""What MEI writes after the staves of a bar and points into them: ties, lines, signs and words."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.mei import values
from m21nets.readers.mei.layers import Events
from m21nets.readers.mei.markup import reference
from m21nets.readers.mei.pitches import Timed
from m21nets.readers.mei.staves import Staff
from m21nets.readers.mei.values import Attributes
from m21nets.readers.staff_heads import SAME_TIME, OctaveLine, Repeat, tempo_words
from m21nets.score.chord_symbols import parse_chord_symbol
from m21nets.score.signs import Fermata, Sign, Tempo, Words

WITH_TEXT = frozenset({"tempo", "dir", "reh", "harm", "repeatMark"})
CONTROLS = WITH_TEXT | {"tie", "octave", "fermata", "cpMark"}
_ROUNDED_STAMP = 0.01  # quarter notes; a triplet's time stamp may be 1.33 or 1.334
_REPEAT_MARKS = {"segno": "Segno", "coda": "Coda", "dalSegno": "D.S.", "daCapo": "D.C."}
_CHORD_SIGNS = str.maketrans({"𝄬": "b", "𝄭": "b", "𝄰": "#", "𝄱": "#"})


class Place(NamedTuple):
    """Where something starts, and the row of the event that is there, if it was named."""

    slot: int
    offset: float
    staff: Staff
    row: int | None = None


class Control(NamedTuple):
    """A control event, with the bar that holds it and the staves that it and its origin name."""

    name: str
    attributes: Attributes
    text: str
    slot: int
    beat: float  # quarter notes in one unit of its time stamps
    staves: Sequence[Staff]
    origin: Staff | None = None


class Controls:
    """Works out what control events mean, once all notes are known."""

    def __init__(self, events: Events, timed: Timed, starts: Floats) -> None:
        self._events, self._timed, self._starts = events, timed, starts
        self.tied: dict[int, int | None] = {}
        self.lines: list[OctaveLine] = []
        self.repeats: list[Repeat] = []
        for slot, offset, staff, _ in map(self._place_of, events.fermatas):
            staff.found.mark(slot, offset, Fermata(staff.number))

    def add(self, control: Control) -> None:
        """Take in one; it is passed over if it points nowhere."""
        start = self._place(control, "startid", "tstamp")
        if start is None and control.name in WITH_TEXT and control.staves:
            start = Place(control.slot, 0.0, control.staves[0])
        if start is None:
            return
        if control.name == "tie":
            self._tie(control, start)
        elif control.name == "octave":
            self._octave(control, start)
        elif control.name == "cpMark":
            self._copy(control, start)
        elif sign := _sign(control, start):
            start.staff.found.mark(start.slot, start.offset, sign)

    def _place(self, control: Control, pointer: str, stamp: str) -> Place | None:
        if (row := self._row(control, pointer)) is not None:
            return self._place_of(row)
        stamped = values.stamp(control.attributes.get(stamp))
        if not stamped or not control.staves:
            return None
        slot = max(min(control.slot + stamped[0], len(self._starts) - 2), 0)
        offset = stamped[1] * control.beat
        if abs((nearest := round(offset * 24) / 24) - offset) < _ROUNDED_STAMP:
            offset = nearest
        return Place(slot, offset, control.staves[0])

    def _row(self, control: Control, pointer: str) -> int | None:
        return self._events.rows.get(reference(control.attributes.get(pointer)))

    def _place_of(self, row: int) -> Place:
        timed = self._timed
        staff = self._events.staves.all[timed.staff.item(row)]
        return Place(timed.slot.item(row), timed.offset.item(row), staff, row)

    def _time(self, place: Place) -> float:
        return float(self._starts[place.slot]) + place.offset

    @cached_property
    def _by_staff_and_time(self) -> tuple[Ints, Floats]:
        places = self._timed.staff + 1j * self._timed.time
        order = places.argsort(kind="stable")
        return order, places[order]

    def _tie(self, control: Control, start: Place) -> None:
        """A tie from a chord, or from a mere time, is for each note there that is struck again."""
        if start.row is None:
            order, places = self._by_staff_and_time
            around = self._time(start) + np.array([-_ROUNDED_STAMP, _ROUNDED_STAMP])
            rows = order[slice(*np.searchsorted(places, start.staff.index + 1j * around))]
            if len(rows) and rows[0] not in self.tied:
                self.tied |= dict.fromkeys(rows.tolist())
            return
        end, time = self._row(control, "endid"), self._timed.time
        self.tied[start.row] = end if end is not None and time[end] >= time[start.row] else None
        note = start.row - 1
        while self._events.chords.get(note) == start.row and note not in self.tied:
            self.tied[note] = None
            note -= 1

    def _octave(self, control: Control, start: Place) -> None:
        end = self._place(control, "endid", "tstamp2")
        if not end and (value := control.attributes.get("dur")):
            end = start._replace(offset=start.offset + values.quarters(value) - 2 * _ROUNDED_STAMP)
        if end and control.attributes.get("coll") != "coll":  # that adds an octave, and moves none
            span = (self._time(start), self._time(end) + _ROUNDED_STAMP + SAME_TIME)
            octaves = values.octaves(control.attributes)
            staves = control.staves if "staff" in control.attributes else [start.staff]
            self.lines += [OctaveLine(staff.index, *span, octaves) for staff in staves]

    def _copy(self, control: Control, start: Place) -> None:
        """A copy mark, as for colla parte: music from another staff or from an earlier place."""
        end = self._place(control, "endid", "tstamp2") or start._replace(offset=np.inf)
        source = self._place(control, "origin.startid", "origin.tstamp") or start
        named = control.origin or (start.staff if source.row is None else source.staff)
        if (named, *source[:2]) == (start.staff, *start[:2]):
            return
        for slot in range(start.slot, end.slot + 1):
            first = start.offset if slot == start.slot else 0.0
            stop = end.offset + _ROUNDED_STAMP if slot == end.slot else np.inf
            origin = (named.index, source.slot + slot - start.slot)
            span = (first, stop, first + source.offset - start.offset)
            octaves = values.octaves(control.attributes)
            self.repeats.append(Repeat(start.staff.index, slot, *origin, *span, octaves))


def _sign(control: Control, start: Place) -> Sign | None:
    if control.name == "fermata":
        return Fermata(start.staff.number)
    if control.name == "harm":
        return parse_chord_symbol(control.text.translate(_CHORD_SIGNS))
    if control.name == "tempo":
        words = tempo_words(control.text or control.attributes.get("label", ""))
        return Tempo(values.tempo(control.attributes), words)
    function = control.attributes.get("func", "")
    return Words(_REPEAT_MARKS.get(function) or control.text or function.title())
