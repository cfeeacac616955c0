"""music21 streams of any kind, read in one walk and left unchanged."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from math import inf, remainder
from typing import Any

from music21 import (
    chord,
    clef,
    expressions,
    harmony,
    instrument,
    key,
    layout,
    meter,
    note,
    spanner,
    stream,
    text,
)

from m21nets.errors import InputError
from m21nets.readers import stream_signs
from m21nets.readers.barring import StaffBar
from m21nets.readers.builder import build
from m21nets.readers.draft import Draft, DraftPart, Transposition
from m21nets.readers.movements import movements_of
from m21nets.readers.signatures import only_music21
from m21nets.readers.silent import HIDDEN
from m21nets.readers.stream_origins import (
    Origin,
    Origins,
    metadata_of,
    own_metadata,
    transposition_of,
)
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.titles import Credit
from m21nets.readers.voicing import STAFF
from m21nets.score.limits import check_size
from m21nets.score.metre import Metre, bars_to_fill, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, tpc_of
from m21nets.score.signs import Clef, Ending, Fermata, Sign

type Stream = stream.Stream[Any]
_TIES = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START + TIE_STOP}
_SILENT_STAVES = ("ossia", "cue", "alternate")
_PITCHED = (note.Note, chord.Chord)
_MAX_DEPTH = 256
_BARLINE = inf  # the time of a sign that closes its measure
_AS_WRITTEN = Origin()


def stream_readers(source: Stream, *, movements: bool) -> list[Callable[[], Piece]]:
    """A function that reads each piece in a stream: the scores of an Opus, or its `movements`."""
    if isinstance(source, stream.Opus):
        scores = [element for element in source.elements if element.isStream]
        return [partial(_read, score, f"the stream#{n}") for n, score in enumerate(scores, 1)]
    if not movements:
        return [partial(_read, source, "the stream")]
    return [piece.select for piece in movements_of(_read(source, "the stream"))]


def _read(source: Stream, origin: str) -> Piece:
    return read_with_heads(source, origin)[0]


def read_with_heads(source: Stream, origin: str = "the stream") -> tuple[Piece, list[note.Note]]:
    """A stream's piece, and its noteheads, which the ``link`` column indexes."""
    own = own_metadata(source)
    metadata = own or metadata_of(source)
    software = metadata.software if metadata else ()
    walker = _Walker(origin, from_midi=bool(metadata) and metadata.fileFormat == "midi")
    walker.keys_are_chosen = not software or only_music21(software)
    walker.walk(source, walker.new_staff(source, _is_written(source, None)), 0.0, -1, 0, 0)
    draft = walker.finish()
    draft.software = software
    if own:
        stream_signs.read_titles(own, draft)
    return build(draft), walker.noteheads


def _is_written(source: Stream, outer: bool | None) -> bool | None:
    """Whether a stream is at written pitch, as it or the stream around it says; else None."""
    return outer if source.atSoundingPitch == "unknown" else not source.atSoundingPitch


def _in_order(source: Stream) -> list[tuple[float, float, int, Any]]:
    """Each element with its offset. `Stream.elements` would have music21 sort, slowly."""
    offsets: Any = source._offsetDict
    elements = [
        (float(offsets[id(element)][0]), element.classSortOrder, index, element)
        for index, element in enumerate(source._elements)
    ]
    elements.sort()
    return elements


@lru_cache(maxsize=4096)
def _pitch(step: str, alter: float, octave: int | None) -> tuple[int, int]:
    tpc = tpc_of(step, round(alter))
    return midi_of(tpc, 4 if octave is None else octave), tpc


@dataclass
class _Staff:
    """A Part, or what stands outside any. Times are from the start of the whole stream."""

    source: Stream
    written: bool | None  # not at sounding pitch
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
    signs: list[tuple[int, float, Sign]] = field(default_factory=list)
    mixed: bool = False  # it has been flattened from several staves, whose signs contradict
    traced: bool = False  # its notes have to be traced to the parts that they came from


class _Walker:
    def __init__(self, origin: str, from_midi: bool) -> None:
        self.origin, self.from_midi = origin, from_midi
        self.keys_are_chosen = True  # C major too, and not left there by a notation program
        self.origins = Origins()
        self.credits: list[Credit] = []
        self.brackets: list[spanner.RepeatBracket] = []
        self.measures: dict[int, tuple[_Staff, int]] = {}  # staff and slot, by id
        self.staves: list[_Staff] = []
        self.groups: list[layout.StaffGroup] = []
        self.noteheads: list[note.Note] = []

    def new_staff(self, source: Stream, written: bool | None) -> _Staff:
        kinds = (clef.Clef, instrument.Instrument)
        opening = [
            next(kind for kind in kinds if isinstance(each, kind))
            for each in source._elements
            if isinstance(each, kinds) and not source.elementOffset(each)
        ]
        mixed = not isinstance(source, stream.Part) and len(opening) > len(set(opening))
        self.staves.append(
            _Staff(source, written, DraftPart(), mixed=mixed, traced=mixed or written is None)
        )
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
                    self._read_sign(element, staff, time, slot)
                    continue
                length = float(element.duration.quarterLength)
                if time + length > staff.end:
                    staff.end = time + length
                for expression in element.expressions:
                    if isinstance(expression, expressions.Fermata):
                        staff.signs.append((slot, time, Fermata()))
                origin = self._origin(element, staff) if staff.traced else _AS_WRITTEN
                silent = staff.drums or staff.ossia or origin.silent
                if silent or not isinstance(element, _PITCHED):
                    staff.longest_rests[slot] = max(staff.longest_rests.get(slot, 0), length)
                    continue
                hidden = element._style is not None and element._style.hideObjectOnPrint
                for head in (element,) if isinstance(element, note.Note) else element.notes:
                    shape, pitch = head.notehead, head.pitch
                    if shape == "slash":  # a rhythm without a pitch
                        continue
                    if pitch._microtone is None:  # `alter` would first make one, slowly
                        alter = accidental.alter if (accidental := pitch.accidental) else 0
                    else:
                        alter = pitch.alter
                    midi, tpc = _pitch(pitch.step, alter, pitch.octave)
                    tie = _TIES.get(head.tie.type, 0) if head.tie else 0
                    if shape is None or hidden or (head._style and head._style.hideObjectOnPrint):
                        tie += HIDDEN
                    midi, tpc = midi + origin.semitones, tpc + origin.fifths
                    staff.heads.append((slot, time, length, midi, tpc, voice, tie, len(noteheads)))
                    noteheads.append(head)
            elif isinstance(element, stream.Measure):
                staff.starts.append(time)
                staff.numbers.append(element.number)
                own_slot = len(staff.starts) - 1
                self.measures[id(element)] = staff, own_slot
                self.walk(element, staff, time, own_slot, voice, depth + 1)
                for barline in element._endElements:
                    self._read_sign(barline, staff, _BARLINE, own_slot)
                staff.ends[time] = staff.end
            elif isinstance(element, stream.Voice) or (element.isStream and slot >= 0):
                voices += 1
                name = str(element.id)
                label = int(name) + 1 if name.isdecimal() and len(name) < 4 else voices + 1
                self.walk(element, staff, time, slot, min(label, STAFF - 1), depth + 1)
            elif isinstance(element, stream.Stream):
                written = _is_written(element, staff.written)
                # A plain Stream is a part if it sounds along with others, and a passage if not.
                apart = isinstance(element, stream.Part) or time < staff.end - 1e-9
                inner = self.new_staff(element, written) if apart else staff
                self.walk(element, inner, time, -1, 0, depth + 1)
            else:
                self._read_sign(element, staff, time, slot)

    def _origin(self, element: Any, staff: _Staff) -> Origin:
        """What its own part did to an object, in a stream that does not say."""
        origin = self.origins.of(element)
        if origin is None:
            if isinstance(staff.source, stream.Part) and isinstance(element, note.NotRest):
                staff.traced = False  # the part is its notes' first home, as after parsing kern
            return _AS_WRITTEN
        return Origin(silent=origin.silent) if staff.written is False else origin

    def _read_sign(self, sign: object, staff: _Staff, time: float, slot: int) -> None:
        if isinstance(sign, meter.TimeSignature):
            try:
                staff.metres[time] = checked_metre(sign.numerator, sign.denominator)
            except ValueError as error:
                raise InputError(f"{self.origin}: {error}; correct it") from error
        elif isinstance(sign, key.KeySignature):
            self._read_key(sign, staff, time, slot)
        elif isinstance(sign, spanner.RepeatBracket):
            self.brackets.append(sign)
        elif isinstance(sign, text.TextBox):
            self.credits += [stream_signs.credit_of(sign)] if sign.page == 1 else []
        elif isinstance(sign, layout.StaffLayout):
            staff.ossia = sign.staffType.value in _SILENT_STAVES and not staff.mixed
        elif isinstance(sign, layout.StaffGroup):
            self.groups.append(sign)
        elif isinstance(sign, instrument.Instrument):
            staff.found.name = staff.found.name or sign.partName or sign.instrumentName or ""
            changes = staff.found.transpositions
            if staff.written and not staff.mixed and (sign.transposition or changes):
                changes.append(transposition_of(sign, slot, time))
        elif staff.mixed and isinstance(sign, clef.Clef):
            pass
        elif found := stream_signs.sign_of(sign):
            staff.signs.append((slot, time, found))
            if isinstance(sign, clef.Clef):
                staff.drums = isinstance(sign, clef.PercussionClef)

    def _read_key(self, sign: key.KeySignature, staff: _Staff, time: float, slot: int) -> None:
        if sign.sharps is None:  # it is not one of the usual signatures
            return
        sharps, mode = sign.sharps, sign.mode if isinstance(sign, key.Key) else ""
        if staff.traced:
            fifths = self._origin(sign, staff).fifths
            if fifths and staff.mixed:  # a part in C tells it better
                return
            sharps += fifths
        if self.from_midi and mode == "major":  # its flag for minor is unset
            mode = ""
        marked = DraftPart()
        marked.mark_key(slot, time, sharps, mode, chosen=self.keys_are_chosen)
        staff.signs += marked.signs
        staff.found.has_default_key |= marked.has_default_key

    def _mark_endings(self) -> None:
        for bracket in self.brackets:
            spanned = [self.measures[id(m)] for m in bracket if id(m) in self.measures]
            if spanned:
                (staff, first), (_, last) = spanned[0], spanned[-1]
                label = ",".join(map(str, bracket.numberRange)) or "1"
                staff.signs.append((first, staff.starts[first], Ending(label)))
                staff.signs.append((last, _BARLINE, Ending("")))

    def finish(self) -> Draft:
        self._mark_endings()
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
            if outside is not first and not part.transpositions:  # they hold for all parts
                first.signs += [(-1, time, sign) for _, time, sign in outside.signs]
            part.bars = _bars(group)
            part.transpositions = [
                Transposition(*_place(_edges(first), slot, time), semitones, steps)
                for slot, time, semitones, steps, _ in part.transpositions
            ]
            parts.append(part)
            for index, staff in enumerate(group):
                edges = _edges(staff)
                late = len(edges) - len(staff.starts)
                for slot, time, sign in stream_signs.with_tempo_words(staff.signs):
                    if isinstance(sign, Clef | Fermata):
                        sign = sign._replace(staff=index + 1)
                    if time == _BARLINE:
                        part.mark(slot + late + 1, 0, sign)
                    else:
                        part.mark(*_place(edges, slot + late if slot >= 0 else -1, time), sign)
                for slot, time, length, midi, tpc, voice, tie, link in staff.heads:
                    slot, offset = _place(edges, slot + late if slot >= 0 else -1, time)
                    code = STAFF * (index + 1) + voice
                    heads += (slot, offset, length, midi, tpc, number, code, tie, link)
        return Draft(
            self.origin, heads, parts, coded_voices=True, credits=self.credits, find_movements=True
        )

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
            count = bars_to_fill(stop - start, metres[start])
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
