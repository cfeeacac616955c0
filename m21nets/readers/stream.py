"""music21 streams of any kind, read in one walk and left unchanged."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from math import remainder
from pathlib import PurePath
from typing import Any, TypeAlias

from music21 import chord, clef, harmony, instrument, key, layout, meter, note, stream

from m21nets.errors import InputError
from m21nets.readers.barring import StaffBar
from m21nets.readers.builder import build
from m21nets.readers.draft import Draft, DraftPart, Transposition
from m21nets.readers.signatures import key_of_signature
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.voicing import STAFF
from m21nets.score.limits import check_size
from m21nets.score.metre import Metre, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, tpc_of
from m21nets.score.signs import DeclaredKey

Stream: TypeAlias = "stream.Stream[Any]"
_TIES = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START + TIE_STOP}
_SILENT_STAVES = ("ossia", "cue", "alternate")
_MAX_DEPTH = 256


def stream_readers(source: Stream) -> list[Callable[[], Piece]]:
    """A function that reads each piece in a stream: one, unless it is an Opus."""
    if not isinstance(source, stream.Opus):
        return [partial(_read, source, "the stream")]
    scores = [element for element in source.elements if element.isStream]
    return [partial(_read, score, f"the stream#{n}") for n, score in enumerate(scores, 1)]


def _read(source: Stream, origin: str) -> Piece:
    return read_with_heads(source, origin)[0]


def read_with_heads(source: Stream, origin: str = "the stream") -> tuple[Piece, list[note.Note]]:
    """A stream's piece, and its noteheads, which the ``link`` column indexes."""
    walker = _Walker(origin)
    walker.walk(source, walker.new_staff(source, source.atSoundingPitch is False), 0.0, -1, 0, 0)
    draft = walker.finish()
    if metadata := source.metadata:
        draft.title, draft.composer = metadata.bestTitle or "", metadata.composer or ""
        if draft.title == PurePath(metadata.filePath or "").name:  # music21's stand-in for none
            draft.title = ""
    return build(draft), walker.noteheads


def _in_order(source: Stream) -> list[tuple[float, float, int, Any]]:
    """Each element with its offset. `Stream.elements` would have music21 sort, slowly."""
    offset_of = source.elementOffset
    return sorted(
        (float(offset_of(element)), element.classSortOrder, index, element)
        for index, element in enumerate(source._elements)
    )


@lru_cache(maxsize=4096)
def _pitch(step: str, alter: float, octave: int) -> tuple[int, int]:
    tpc = tpc_of(step, round(alter))
    return midi_of(tpc, octave), tpc


@dataclass
class _Staff:
    """A Part, or what stands outside any. Times are from the start of the whole stream."""

    source: Stream
    written: bool  # not at sounding pitch
    found: DraftPart
    heads: list[tuple[int, float, float, int, int, int, int, int]] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)  # of its measures
    numbers: list[int] = field(default_factory=list)
    longest_rests: dict[int, float] = field(default_factory=dict)  # by measure
    ends: dict[float, float] = field(default_factory=dict)  # of each one's notes, by its start
    metres: dict[float, Metre] = field(default_factory=dict)
    end: float = 0.0
    drums: bool = False
    ossia: bool = False


class _Walker:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.staves: list[_Staff] = []
        self.groups: list[layout.StaffGroup] = []
        self.noteheads: list[note.Note] = []

    def new_staff(self, source: Stream, written: bool) -> _Staff:
        self.staves.append(_Staff(source, written, DraftPart()))
        return self.staves[-1]

    def walk(
        self, source: Stream, staff: _Staff, start: float, slot: int, voice: int, depth: int
    ) -> None:
        if depth > _MAX_DEPTH:
            raise InputError(f"{self.origin}: nested more than {_MAX_DEPTH} deep; flatten it")
        voices, noteheads = 0, self.noteheads
        for offset, _, _, element in _in_order(source):
            time = start + offset
            if isinstance(element, note.GeneralNote):
                if isinstance(element, harmony.Harmony) and not element.writeAsChord:
                    continue
                length = float(element.duration.quarterLength)
                if time + length > staff.end:
                    staff.end = time + length
                if not isinstance(element, note.Note | chord.Chord) or staff.drums or staff.ossia:
                    staff.longest_rests[slot] = max(staff.longest_rests.get(slot, 0), length)
                    continue
                for head in (element,) if isinstance(element, note.Note) else element.notes:
                    pitch = head.pitch
                    midi, tpc = _pitch(pitch.step, pitch.alter, pitch.implicitOctave)
                    tie = _TIES.get(head.tie.type, 0) if head.tie else 0
                    staff.heads.append((slot, time, length, midi, tpc, voice, tie, len(noteheads)))
                    noteheads.append(head)
            elif isinstance(element, stream.Measure):
                staff.starts.append(time)
                staff.numbers.append(element.number)
                self.walk(element, staff, time, len(staff.starts) - 1, voice, depth + 1)
                staff.ends[time] = staff.end
            elif isinstance(element, stream.Voice) or (element.isStream and slot >= 0):
                voices += 1
                name = str(element.id)
                label = int(name) + 1 if name.isdecimal() and len(name) < 4 else voices + 1
                self.walk(element, staff, time, slot, min(label, STAFF - 1), depth + 1)
            elif isinstance(element, stream.Stream):
                sounding = element.atSoundingPitch
                written = staff.written if sounding == "unknown" else not sounding
                # A plain Stream is a part if it sounds along with others, and a passage if not.
                apart = isinstance(element, stream.Part) or time < staff.end - 1e-9
                inner = self.new_staff(element, written) if apart else staff
                self.walk(element, inner, time, -1, 0, depth + 1)
            else:
                self._read_sign(element, staff, time, slot)

    def _read_sign(self, sign: object, staff: _Staff, time: float, slot: int) -> None:
        if isinstance(sign, meter.TimeSignature):
            try:
                staff.metres[time] = checked_metre(sign.numerator, sign.denominator)
            except ValueError as error:
                raise InputError(f"{self.origin}: {error}; correct it") from error
        elif isinstance(sign, key.Key) and not staff.heads:
            if found := key_of_signature(sign.sharps, sign.mode):
                staff.found.mark(0, 0, DeclaredKey(found.tpc, found.mode))
        elif isinstance(sign, clef.Clef):
            staff.drums = isinstance(sign, clef.PercussionClef)
        elif isinstance(sign, layout.StaffLayout):
            staff.ossia = sign.staffType.value in _SILENT_STAVES
        elif isinstance(sign, layout.StaffGroup):
            self.groups.append(sign)
        elif isinstance(sign, instrument.Instrument):
            staff.found.name = staff.found.name or sign.partName or sign.instrumentName or ""
            if staff.written and (sign.transposition or staff.found.transpositions):
                shift = sign.transposition
                steps = shift.generic.staffDistance if shift and hasattr(shift, "generic") else None
                semitones = round(shift.semitones) if shift else 0
                staff.found.transpositions.append(Transposition(slot, time, semitones, steps))

    def finish(self) -> Draft:
        outside, *staves = self.staves
        if outside.heads or outside.starts or not staves:
            staves.insert(0, outside)
        end = max(staff.end for staff in staves)
        check_size(self.origin, len(self.noteheads), end, parts=len(staves))
        barred = max(staves, key=lambda staff: len(staff.starts))
        metres = outside.metres or next((staff.metres for staff in staves if staff.metres), {})
        measured = bool(barred.starts)
        if not measured:
            barred.starts = self._implied_bars(barred.metres or metres, end)
        for staff in staves:
            staff.metres = staff.metres or metres
            if not staff.starts:  # it takes the bars of the others
                staff.starts, staff.numbers = barred.starts, barred.numbers

        heads: list[float] = []
        parts = []
        for number, group in enumerate(self._instruments(staves), 1):
            first = group[0]
            part = first.found
            part.name = getattr(first.source, "_partName", None) or part.name
            part.signs = part.signs or outside.found.signs
            part.bars = _bars(group)
            part.transpositions = [
                Transposition(*_place(_edges(first), slot, time), semitones, steps)
                for slot, time, semitones, steps, _ in part.transpositions
            ]
            parts.append(part)
            for index, staff in enumerate(group):
                edges = _edges(staff)
                late = len(edges) - len(staff.starts)
                for slot, time, length, midi, tpc, voice, tie, link in staff.heads:
                    slot, offset = _place(edges, slot + late if slot >= 0 else -1, time)
                    code = STAFF * (index + 1) + voice
                    heads += (slot, offset, length, midi, tpc, number, code, tie, link)
        return Draft(self.origin, heads, parts, coded_voices=True)

    def _instruments(self, staves: list[_Staff]) -> list[list[_Staff]]:
        """The staves of each part: music21 splits a piano into PartStaffs that a group joins."""
        joined: dict[int, int] = {}
        for group in sorted(self.groups, key=len, reverse=True):
            members = group.getSpannedElements()
            if all(isinstance(member, stream.PartStaff) for member in members):
                joined |= {id(member): id(group) for member in members}
        parts: dict[tuple[int, int], list[_Staff]] = {}
        for staff in staves:
            owner = joined.get(id(staff.source), id(staff))
            parts.setdefault((owner, len(_edges(staff))), []).append(staff)
        return list(parts.values())

    def _implied_bars(self, metres: dict[float, Metre], end: float) -> list[float]:
        """The bars that time signatures imply where there are no measures."""
        starts: list[float] = []
        for start, stop in pairwise([*sorted(metres), end]):
            length = quarters_in(metres[start])
            count = -int((start + 1e-9 - stop) // length)
            check_size(self.origin, bars=len(starts) + count)
            starts += [start + length * index for index in range(count)]
        return starts


def _edges(staff: _Staff) -> list[float]:
    """When a staff's bars start, with one more before them if the first does not start at 0."""
    return staff.starts if staff.starts and staff.starts[0] <= 0 else [0.0, *staff.starts]


def _place(edges: list[float], slot: int, time: float) -> tuple[int, float]:
    if slot < 0:  # outside any measure
        slot = max(bisect_right(edges, time) - 1, 0)
    return slot, time - edges[slot]


def _bars(group: list[_Staff]) -> list[StaffBar]:
    first = group[0]
    edges = _edges(first)
    numbers: list[int | None] = [None] * len(edges)
    # music21 gives the number 0 to a measure that has none.
    numbers[len(edges) - len(first.numbers) :] = [number or None for number in first.numbers]
    sounding = {head[0] for staff in group for head in staff.heads}
    metres = sorted(first.metres.items(), reverse=True)
    end = max(edges[-1], *(staff.end for staff in group))
    bars, full = [], 0.0
    for slot, (start, stop) in enumerate(pairwise([*edges, end])):
        metre = None
        while metres and (metres[-1][0] < stop or metres[-1][0] == start):
            full = quarters_in(metre := metres.pop()[1])
        # music21 stretches a measure to hold a word or sign that is printed after its last note.
        last = max(staff.ends.get(start, start) for staff in group)
        if full and start < last < stop and abs(remainder(stop - start, full)) > 1e-6:
            stop = last
        rest = first.longest_rests.get(slot, 0)
        resting = slot not in sounding and rest >= stop - start - 1e-9
        bars.append(StaffBar(stop - start, numbers[slot], metre, resting))
    return bars
