"""music21 streams of any kind, read in one walk and left unchanged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

from music21 import chord, harmony, instrument, key, meter, note, stream

from m21nets.readers.builder import TIE_START, TIE_STOP, Draft, Transposition, build
from m21nets.score.key import SCALES, Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, parse_tpc, tpc_of

Stream: TypeAlias = "stream.Stream[Any]"
_TIES = {"start": TIE_START, "stop": TIE_STOP, "continue": TIE_START + TIE_STOP}


def read_stream(source: Stream, origin: str = "the stream") -> Iterator[Piece]:
    """The pieces in a stream: one, unless it is an Opus."""
    for score in source.scores if isinstance(source, stream.Opus) else [source]:
        yield read_with_heads(score, origin)[0]


def read_with_heads(source: Stream, origin: str = "the stream") -> tuple[Piece, list[note.Note]]:
    """A stream's piece, and its noteheads, which the ``link`` column indexes."""
    walker = _Walker(origin)
    walker.walk(source, 0.0, walker.new_staff(source), -1, 0, source.atSoundingPitch is False)
    if metadata := source.metadata:
        walker.draft.title = metadata.bestTitle or ""
        walker.draft.composer = metadata.composer or ""
    return build(walker.finish()), walker.noteheads


@dataclass
class _Staff:
    name: str
    part: int = 0
    heads: list[tuple[int, float, float, int, int, int, int, int]] = field(default_factory=list)
    starts: list[float] = field(default_factory=list)  # of its measures
    numbers: list[int] = field(default_factory=list)
    metres: dict[float, tuple[int, int]] = field(default_factory=dict)
    shifts: list[tuple[int, float, int, int]] = field(default_factory=list)
    end: float = 0.0


class _Walker:
    def __init__(self, origin: str) -> None:
        self.draft = Draft(origin)
        self.staves: list[_Staff] = []
        self.noteheads: list[note.Note] = []

    def new_staff(self, source: Stream) -> _Staff:
        self.staves.append(_Staff(getattr(source, "partName", None) or ""))
        return self.staves[-1]

    def walk(
        self, source: Stream, start: float, staff: _Staff, slot: int, voice: int, written: bool
    ) -> None:
        voices = 0
        for element in source.elements:
            time = start + source.elementOffset(element)
            if isinstance(element, note.GeneralNote):
                if isinstance(element, harmony.Harmony):
                    continue
                length = float(element.duration.quarterLength)
                staff.end = max(staff.end, time + length)
                if isinstance(element, note.Note | chord.Chord):
                    for head in element.notes if isinstance(element, chord.Chord) else (element,):
                        pitch = head.pitch
                        tpc = tpc_of(pitch.step, round(pitch.alter))
                        midi = midi_of(tpc, pitch.implicitOctave)
                        tie = _TIES.get(head.tie.type, 0) if head.tie else 0
                        link = len(self.noteheads)
                        staff.heads.append((slot, time, length, midi, tpc, voice or 1, tie, link))
                        self.noteheads.append(head)
            elif isinstance(element, stream.Measure):
                staff.starts.append(time)
                staff.numbers.append(element.number)
                self.walk(element, time, staff, len(staff.starts) - 1, 0, written)
            elif isinstance(element, stream.Part):
                transposing = {True: False, False: True}.get(element.atSoundingPitch, written)
                self.walk(element, time, self.new_staff(element), -1, 0, transposing)
            elif isinstance(element, stream.Stream):
                voices += 1
                self.walk(element, time, staff, slot, voices, written)
            elif isinstance(element, meter.TimeSignature):
                staff.metres[time] = (element.numerator, element.denominator)
            elif isinstance(element, key.Key) and not self.draft.declared_key and not staff.shifts:
                mode = {"ionian": "major", "aeolian": "minor"}.get(element.mode, element.mode)
                if mode in SCALES:
                    self.draft.declared_key = Key(parse_tpc(element.tonic.name), mode)
            elif written and isinstance(element, instrument.Instrument) and element.transposition:
                semitones = round(element.transposition.semitones)
                steps = element.transposition.generic.staffDistance
                staff.shifts.append((slot, time, semitones, 7 * semitones - 12 * steps))

    def finish(self) -> Draft:
        staves = [s for s in self.staves if s.heads or s.starts or s is not self.staves[0]]
        staves = staves or self.staves
        barred = max(staves, key=lambda staff: len(staff.starts))
        if not barred.starts:
            _add_bars(barred, self.staves[0].metres, max(staff.end for staff in staves))
        heads: list[float] = []
        for part, staff in enumerate(staves, 1):
            self.draft.parts[part] = staff.name
            # Staves that have the same bars are lined up by bar; any other keeps its own times.
            aligned = _same_bars(staff, barred)
            if aligned:
                self._add_bars_of(staff)
            starts = [0.0, *staff.starts[1:]]
            for slot, time, length, midi, tpc, voice, tie, link in staff.heads:
                slot = max(slot, 0) * aligned
                heads += (slot, time - starts[slot], length, midi, tpc, part, voice, tie, link)
            for slot, time, semitones, fifths in staff.shifts:
                slot = max(slot, 0) * aligned
                change = Transposition(part, slot, time - starts[slot], semitones, fifths)
                self.draft.transpositions.append(change)
        self.draft.heads = heads
        return self.draft

    def _add_bars_of(self, staff: _Staff) -> None:
        numbered = any(staff.numbers)
        edges = pairwise([0.0, *staff.starts[1:], staff.end])
        metres = sorted(staff.metres.items(), reverse=True)
        for slot, (number, (start, end)) in enumerate(zip(staff.numbers, edges, strict=False)):
            metre = None
            while metres and metres[-1][0] < end:
                metre = metres.pop()[1]
            self.draft.add_bar(slot, end - start, number if numbered else None, metre)


def _same_bars(staff: _Staff, other: _Staff) -> bool:
    return (
        len(staff.starts) == len(other.starts)
        and staff.starts[:1] == other.starts[:1]
        and list(staff.metres.values()) == list(other.metres.values())
    )


def _add_bars(staff: _Staff, shared_metres: dict[float, tuple[int, int]], end: float) -> None:
    """Give a staff without measures the bars that its time signatures imply."""
    staff.metres, staff.end = staff.metres or shared_metres, end
    changes = sorted(staff.metres)
    for start, stop in pairwise([*changes, end]):
        numerator, denominator = staff.metres[start]
        while start < stop:
            staff.starts.append(start)
            staff.numbers.append(0)
            start += 4 * numerator / denominator
