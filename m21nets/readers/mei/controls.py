"""What MEI writes after the staves of a bar and points into them: ties, lines, signs and words."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.mei import values
from m21nets.readers.mei.markup import reference
from m21nets.readers.mei.pitches import Written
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
    """Where an event starts, and its rows in the table of written notes."""

    slot: int
    offset: float
    staff: Staff
    first_row: int = 0
    stop_row: int = 0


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

    def __init__(self, notes: Floats, starts: Floats, places: dict[str, Place]) -> None:
        self._notes, self._starts, self._places = notes, starts, places
        self.time = starts[notes[:, Written.SLOT].astype(np.intp)] + notes[:, Written.OFFSET]
        self.tied: dict[int, int | None] = {}
        self.lines: list[OctaveLine] = []
        self.repeats: list[Repeat] = []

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
        if place := self._places.get(reference(control.attributes.get(pointer))):
            return place
        stamped = values.stamp(control.attributes.get(stamp))
        if not stamped or not control.staves:
            return None
        slot = max(min(control.slot + stamped[0], len(self._starts) - 2), 0)
        offset = stamped[1] * control.beat
        if abs((nearest := round(offset * 24) / 24) - offset) < _ROUNDED_STAMP:
            offset = nearest
        return Place(slot, offset, control.staves[0])

    def _time(self, place: Place) -> float:
        return float(self._starts[place.slot]) + place.offset

    @cached_property
    def _by_staff_and_time(self) -> tuple[Ints, Floats]:
        places = self._notes[:, Written.STAFF] + 1j * self.time
        order = places.argsort(kind="stable")
        return order, places[order]

    def _tie(self, control: Control, start: Place) -> None:
        rows: Sequence[int] = range(start.first_row, start.stop_row)
        if "startid" not in control.attributes:
            order, places = self._by_staff_and_time
            around = self._time(start) + np.array([-_ROUNDED_STAMP, _ROUNDED_STAMP])
            rows = order[slice(*np.searchsorted(places, start.staff.index + 1j * around))].tolist()
            if rows and rows[0] in self.tied:
                return
        end = self._places.get(reference(control.attributes.get("endid")))
        if end and len(rows) == 1 == end.stop_row - end.first_row and end[:2] >= start[:2]:
            self.tied[rows[0]] = end.first_row
        else:
            self.tied |= dict.fromkeys(rows)

    def _octave(self, control: Control, start: Place) -> None:
        end = self._place(control, "endid", "tstamp2")
        if end and control.attributes.get("coll") != "coll":  # that adds an octave, and moves none
            span = (self._time(start), self._time(end) + _ROUNDED_STAMP + SAME_TIME)
            octaves = values.octaves(control.attributes)
            staves = control.staves if "staff" in control.attributes else [start.staff]
            self.lines += [OctaveLine(staff.index, *span, octaves) for staff in staves]

    def _copy(self, control: Control, start: Place) -> None:
        """A copy mark, as for colla parte: music from another staff or from an earlier place."""
        end = self._place(control, "endid", "tstamp2") or start._replace(offset=np.inf)
        source = self._place(control, "origin.startid", "origin.tstamp") or start
        named = control.origin or (source.staff if source.stop_row else start.staff)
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
