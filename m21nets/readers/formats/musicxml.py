"""MusicXML, plain or packed, by part or by time. It is read bar by bar, to keep memory small."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from m21nets.errors import ReadError
from m21nets.readers.barring import StaffBar
from m21nets.readers.builder import build
from m21nets.readers.content import Content
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart, Transposition
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.voicing import STAFF
from m21nets.readers.xml import Archive, chunks_of, elements
from m21nets.score.limits import MAX_QUARTERS, MAX_XML_MEGABYTES, check_size
from m21nets.score.metre import Metre, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, tpc_of

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MEGABYTES = MAX_XML_MEGABYTES

_ROOTS = ("score-partwise", "score-timewise")
# One walk over a bar meets these in the order of the file. The first kind ends what came before.
_EVENTS = ("note", "backup", "forward", "attributes", "direction", "harmony", "figured-bass")
_DETAILS = ("step", "alter", "octave", "duration", "voice", "staff", "chord", "grace", "cue")
_TAGS = (*_EVENTS, *_DETAILS, "tie", "tied", "accidental", "actual-notes")
_HEAD_WIDTH = len(HEAD_FIELDS)
_TIES = {"start": TIE_START, "stop": TIE_STOP}
_ACCIDENTALS = {"sharp": "1", "flat": "-1", "double-sharp": "2", "flat-flat": "-2"}
_TYPES = "maxima long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_QUARTERS = {name: 32 / 2**index for index, name in enumerate(_TYPES.split())}
_SILENT_STAVES = ("ossia", "cue", "alternate")
_BAR_NUMBER = re.compile(r"\s*([0-9]{1,9})")


def recognises(suffix: str, opening: bytes) -> bool:
    """A plain ``.xml`` file may hold anything."""
    return suffix != ".xml" or b"score-" in opening.replace(b"\0", b"") or b"<" not in opening


def read(content: Content) -> Piece:
    """The piece in a MusicXML file."""
    heads: list[float] = []
    parts: dict[str | None, _Part] = {}
    for count, element in enumerate(elements(content, _score_chunks(content), "measure")):
        parent = element.getparent()
        if parent is None:
            break
        label = element.get("number", "")
        number = int(digits[1]) if (digits := _BAR_NUMBER.match(label)) else None
        bars = [(parent, element)] if parent.tag == "part" else [(bar, bar) for bar in element]
        for owner, bar in bars:
            part = parts.get(name := owner.get("id"))
            if part is None:
                part = parts[name] = _Part(len(parts) + 1, heads)
                check_size(content.origin, parts=len(parts))
            try:
                part.read_bar(bar, number)
            except (ValueError, ArithmeticError) as error:
                raise content.damaged(error, f"part {part.number}, bar {label[:20]}") from error
        if not count % 256:
            check_size(content.origin, len(heads) // _HEAD_WIDTH, bars=count)
        element.clear()
        if parent.tag == "part" and parent[0] is not element:
            del parent[: parent.index(element)]
    if element.tag not in _ROOTS:
        raise ReadError(
            f"{content.origin}: holds <{str(element.tag)[:60]}>, not a MusicXML score; "
            "export or fetch it again as MusicXML"
        )
    listed = {each.get("id"): each for each in element.iterfind("part-list/score-part")}
    for name, part in parts.items():
        part.found.name = _text(listed[name], "part-name") if name in listed else ""
    title = _text(element, "work/work-title", "movement-title", _credit("title"))
    composer = _text(element, "identification/creator[@type='composer']", _credit("composer"))
    found = [part.found for part in parts.values()]
    return build(
        Draft(content.origin, heads, found, title=title, composer=composer, coded_voices=True)
    )


def _score_chunks(content: Content) -> Iterator[bytes]:
    if not content.data.startswith(b"PK"):
        return chunks_of(content.data)
    archive, container = Archive(content), "META-INF/container.xml"
    named: list[str | None] = []
    if container in archive.names:
        listing = elements(content, archive.chunks(container), "{*}rootfile")
        named = [entry.get("full-path") for entry in listing]
    # Some programs misspell an accented name in the container, or leave the container out.
    scores = [name for name in named if name in archive.names] or [
        name
        for name in archive.names
        if name.lower().endswith((".musicxml", ".xml"))
        and not name.startswith(("META-INF", "__MACOSX"))
    ]
    if not scores:
        raise content.damaged("the archive holds no MusicXML score")
    return archive.chunks(str(scores[0]))


def _credit(kind: str) -> str:
    return f"credit[credit-type='{kind}']/credit-words"


def _text(element: "Element", *paths: str) -> str:
    """The first text that one of the paths leads to."""
    found = (each for path in paths for each in element.iterfind(path))
    return next(filter(None, ("".join(map(str, each.itertext())).strip() for each in found)), "")


def _number(text: str | None, what: str, low: float, high: float) -> float:
    try:
        if low <= (value := float(text or "")) <= high:
            return value
    except ValueError:
        pass
    raise ValueError(f"<{what}> holds {(text or '')[:20]!r}, not a number from {low:g} to {high:g}")


@lru_cache(maxsize=4096)
def _pitch(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """MIDI number and spelling; a microtone goes to the nearest semitone."""
    letter = (step or "").strip().upper()
    if len(letter) != 1 or letter not in "ABCDEFG":
        raise ValueError(f"<step> holds {letter[:20]!r}, not a letter from A to G")
    tpc = tpc_of(letter, round(_number(alter or "0", "alter", -4, 4)))
    return midi_of(tpc, int(_number(octave, "octave", -1, 9))), tpc


def _metre(time: "Element") -> Metre | None:
    """A time signature; 3+2 over 8, and 3/8 with 2/4, are summed."""
    terms = [
        (sum(_number(n, "beats", 0, 9999) for n in (beats.text or "").split("+")), unit.text)
        for beats, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    ]
    units = [_number(unit, "beat-type", 1, 9999) for _, unit in terms]
    count = sum(beats * max(units) / unit for (beats, _), unit in zip(terms, units, strict=True))
    scale = 1 if count % 1 == 0 else 2
    return checked_metre(round(count * scale), int(max(units)) * scale) if count else None


class _Part:
    """Reads the bars of one part in turn. Its times are in divisions until a head is stored."""

    def __init__(self, number: int, heads: list[float]) -> None:
        self.number, self.heads, self.found = number, heads, DraftPart()
        self.divisions = 1.0
        self.metre: Metre | None = None
        self.drum_staves: set[int] = set()
        self.spare_staves: set[int] = set()
        self.codes: dict[tuple[str | int | None, str | None], int] = {}
        self.labels: dict[str, int] = {}
        self.lengths: dict[tuple[str | None, str | None], tuple[float, float]] = {}

    def read_bar(self, bar: "Element", number: int | None) -> None:
        heads, lengths, codes, part = self.heads, self.lengths, self.codes, self.number
        slot, count_before = len(self.found.bars), len(heads)
        # `written` adds up the durations in the file, and `time` what they are without rounding.
        time = written = onset = end = padding = longest_rest = 0.0
        layer, code, tie = 1, 0, 0
        event: Any = None
        kind = step = alter = octave = duration = voice = staff = tuplet = None
        chord = grace = cue = rounded = False
        for element in chain(bar.iter(*_TAGS), (bar,)):
            tag = element.tag
            if tag == "duration":
                duration = element.text
            elif tag == "voice":
                voice = element.text
            elif tag == "step":
                step = element.text or ""
            elif tag == "octave":
                octave = element.text
            elif tag == "staff":
                staff = element.text
            elif tag == "alter":
                alter = element.text
            elif tag == "note" or tag in _EVENTS or element is bar:
                if kind == "note":
                    stated = length = 0.0
                    if not grace:
                        known = lengths.get((duration, tuplet))
                        stated, length = known or self._lengths(event, duration, tuplet)
                    if not chord:
                        onset, time, written = time, time + length, written + stated
                        if time > end:
                            end = time
                    if step is None:
                        longest_rest = max(longest_rest, length)
                    elif not cue:
                        if not chord or not code:
                            key = (voice or layer, staff)
                            code = codes.get(key) or self._code(*key)
                        if code > 0:
                            pitch, tpc = _pitch(step, alter, octave)
                            link = len(heads) // _HEAD_WIDTH
                            heads += (slot, onset, length, pitch, tpc, part, code, tie, link)
                elif kind in ("backup", "forward"):
                    rounded = rounded or abs(time - written) > 1e-9
                    move = self._quarters(duration)
                    written = max(written + move if kind == "forward" else written - move, 0.0)
                    time = self._unrounded(written) if rounded else written
                    layer += time < 1e-9
                    padding = max(padding, time)
                if tag == "attributes":
                    self._attributes(element, slot, time)
                event, kind, tie = element, tag, 0
                step = alter = octave = duration = voice = staff = tuplet = None
                chord = grace = cue = False
            elif tag == "chord":
                chord = True
            elif tag == "accidental":
                if alter is None and element.get("editorial") != "yes":  # printed, but not stated
                    alter = _ACCIDENTALS.get(element.text or "")
            elif tag == "actual-notes":
                tuplet = element.text
            elif tag == "grace":
                grace = True
            elif tag == "cue":
                cue = True
            else:
                tie |= _TIES.get(element.get("type", ""), 0)
        resting = len(heads) == count_before and longest_rest >= end
        if padding > end:  # a skip can fill a bar, but not stretch it
            end = max(end, min(padding, quarters_in(self.metre))) if self.metre else padding
        self.found.bars.append(StaffBar(end, number, self.metre, resting))

    def _quarters(self, duration: str | None) -> float:
        return _number(duration, "duration", 0, MAX_QUARTERS * self.divisions) / self.divisions

    def _unrounded(self, time: float) -> float:
        """The place that a jump means, where rounded tuplets leave it a division or two off."""
        nearest = round(time * 12) / 12
        return nearest if abs(nearest - time) < min(3 / self.divisions, 0.015) else time

    def _lengths(
        self, note: "Element", duration: str | None, tuplet: str | None
    ) -> tuple[float, float]:
        """A note's length as the file states it, and as it is where that is a rounded tuplet."""
        printed = _QUARTERS.get(note.findtext("type") or "") if tuplet or not duration else None
        if printed:
            printed *= 2 - 0.5 ** len(note.findall("dot"))
            if tuplet:
                normal = note.findtext("time-modification/normal-notes")
                printed *= _number(normal, "normal-notes", 0, 1e9)
                printed /= _number(tuplet, "actual-notes", 0, 1e9) or 1
            if not duration:
                return printed, printed
        stated = self._quarters(duration)
        rounded = printed and abs(printed - stated) < min(1.001 / self.divisions, stated / 5)
        self.lengths[duration, tuplet] = stated, printed if printed and rounded else stated
        return self.lengths[duration, tuplet]

    def _code(self, voice: str | int, staff: str | None) -> int:
        """The `voicing` code of a voice on a staff, or -1 if that staff's notes are no pitches."""
        name, staff_number = str(voice).strip(), int(_number(staff or "1", "staff", 0, 999))
        numeric = name.isdecimal() and len(name) < 4
        label = int(name) if numeric else self.labels.setdefault(name, 1000 + len(self.labels))
        if label + 1 >= STAFF:
            raise ValueError("the part has thousands of voices")
        silent = staff_number in self.drum_staves | self.spare_staves
        self.codes[voice, staff] = -1 if silent else STAFF * staff_number + label + 1
        return self.codes[voice, staff]

    def _attributes(self, attributes: "Element", slot: int, time: float) -> None:
        for element in attributes:
            if element.tag == "divisions":
                self.divisions = _number(element.text, "divisions", 1e-6, 1e12)
                self.lengths.clear()
            elif element.tag == "time":
                self.metre = _metre(element) or self.metre
            elif element.tag == "key":
                if fifths := element.findtext("fifths"):
                    sharps = int(_number(fifths, "fifths", -20, 20))
                    self.found.mark_key(slot, time, sharps, element.findtext("mode") or "")
            elif element.tag == "transpose":
                semitones, steps, octaves = (
                    round(_number(element.findtext(name) or "0", name, -127, 127))
                    for name in ("chromatic", "diatonic", "octave-change")
                )
                change = Transposition(slot, time, semitones + 12 * octaves, steps + 7 * octaves)
                self.found.transpositions.append(change)
            elif element.tag == "clef":
                self._silence(self.drum_staves, element, element.findtext("sign") == "percussion")
            elif element.tag == "staff-details" and (kind := element.findtext("staff-type")):
                self._silence(self.spare_staves, element, kind in _SILENT_STAVES)

    def _silence(self, staves: set[int], element: "Element", silent: bool) -> None:
        staff = int(_number(element.get("number", "1"), "staff", 0, 999))
        if silent != (staff in staves):
            staves ^= {staff}
            self.codes.clear()
