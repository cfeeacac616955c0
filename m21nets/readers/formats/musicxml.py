"""MusicXML, plain or packed, by part or by time. It is read bar by bar, to keep memory small."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, Any

from m21nets.errors import ReadError
from m21nets.readers.barring import StaffBar
from m21nets.readers.builder import build
from m21nets.readers.content import Content
from m21nets.readers.draft import HEAD_FIELDS, Draft, DraftPart, Transposition
from m21nets.readers.musicxml import signs
from m21nets.readers.musicxml.files import may_hold_movements, score_chunks
from m21nets.readers.signatures import only_music21
from m21nets.readers.silent import HIDDEN
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.voicing import STAFF
from m21nets.readers.xml import QUARTERS_OF_TYPE, bar_number, elements, number
from m21nets.score.limits import MAX_QUARTERS, MAX_XML_MEGABYTES, check_size
from m21nets.score.metre import Metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import midi_of, tpc_of
from m21nets.score.signs import Fermata, Sign

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MEGABYTES = MAX_XML_MEGABYTES

_ROOTS = ("score-partwise", "score-timewise")
# One walk over a bar meets these in the order of the file. The first kind ends what came before.
_SIGNS = ("direction", "harmony", "barline", "sound")
_EVENTS = frozenset(("note", "backup", "forward", "attributes", "figured-bass", *_SIGNS))
_DETAILS = ("step", "alter", "octave", "duration", "voice", "staff", "chord", "grace", "cue")
_TAGS = (*_EVENTS, *_DETAILS, "tie", "tied", "accidental", "actual-notes", "notehead", "fermata")
_HEAD_WIDTH = len(HEAD_FIELDS)
_TIES = {"start": TIE_START, "stop": TIE_STOP}
_ACCIDENTALS = {"sharp": "1", "flat": "-1", "double-sharp": "2", "flat-flat": "-2"}
_SILENT_STAVES = ("ossia", "cue", "alternate")


def count_movements(content: Content) -> int | None:
    """1, or None if only parsing can tell."""
    return None if may_hold_movements(content) else 1


def read(content: Content) -> Piece:
    """The piece in a MusicXML file."""
    heads: list[float] = []
    parts: dict[str | None, _Part] = {}
    for count, element in enumerate(elements(content, score_chunks(content), "measure")):
        parent = element.getparent()
        if parent is None:
            break
        label = element.get("number", "")
        printed = bar_number(label)
        bars = [(parent, element)] if parent.tag == "part" else [(bar, bar) for bar in element]
        for owner, bar in bars:
            part = parts.get(name := owner.get("id"))
            if part is None:
                part = parts[name] = _Part(len(parts) + 1, heads)
                check_size(content.origin, parts=len(parts))
            try:
                part.read_bar(bar, printed)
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
        part.found.name = signs.text_at(listed[name], "part-name") if name in listed else ""
    draft = Draft(content.origin, heads, [part.found for part in parts.values()], coded_voices=True)
    draft.software = _software(element)
    signs.read_titles(element, draft)
    draft.find_movements = True
    if parts:
        draft.headings = signs.headings_of_pages(element, next(iter(parts.values())).new_pages)
    return build(draft)


def _software(element: "Element") -> list[str]:
    named = element.getroottree().iterfind("identification/encoding/software")
    return [each.text or "" for each in named]


@lru_cache(maxsize=4096)
def _pitch(step: str | None, alter: str | None, octave: str | None) -> tuple[int, int]:
    """MIDI number and spelling; a microtone goes to the nearest semitone."""
    letter = (step or "").strip().upper()
    if len(letter) != 1 or letter not in "ABCDEFG":
        raise ValueError(f"<step> holds {letter[:20]!r}, not a letter from A to G")
    tpc = tpc_of(letter, round(number(alter or "0", "alter", -4, 4)))
    return midi_of(tpc, int(number(octave, "octave", -1, 9))), tpc


class _Part:
    """Reads the bars of one part in turn. Its times are in divisions until a head is stored."""

    def __init__(self, place: int, heads: list[float]) -> None:
        self.number, self.heads, self.found = place, heads, DraftPart()
        self.divisions = 1.0
        self.metre: Metre | None = None
        self.new_pages: list[int] = []  # their first slots, from page 2 on
        self.silenced: set[tuple[str, int]] = set()  # staves without pitches, and why
        self.codes: dict[tuple[str | int | None, str | None], int] = {}
        self.labels: dict[str, int] = {}
        self.lengths: dict[tuple[str | None, str | None], tuple[float, float]] = {}

    def read_bar(self, bar: "Element", printed: int | None) -> None:
        heads, lengths, codes, part = self.heads, self.lengths, self.codes, self.number
        slot, count_before, metre_before = len(self.found.bars), len(heads), self.metre
        if part == 1 and slot and len(bar) and bar[0].get("new-page") == "yes":
            self.new_pages.append(slot)
        # `written` adds up the durations in the file, and `time` what they are without rounding.
        time = written = onset = end = padding = longest_rest = 0.0
        layer, code, tie = 1, 0, 0
        event: Any = None
        kind = step = alter = octave = duration = voice = staff = tuplet = None
        chord = grace = cue = fermata = rounded = False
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
                    if fermata:
                        self.found.mark(slot, onset, Fermata(int(signs.figure(staff)) or 1))
                    if step is None:
                        longest_rest = max(longest_rest, length)
                    elif not cue:
                        if not chord or not code:
                            key = (voice or layer, staff)
                            code = codes.get(key) or self._code(*key)
                        if code > 0:
                            pitch, tpc = _pitch(step, alter, octave)
                            if event.get("print-object") == "no":
                                tie |= HIDDEN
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
                elif tag in _SIGNS and (tag != "sound" or element.getparent() is bar):
                    self._signs(element, slot, time)
                event, kind, tie = element, tag, 0
                step = alter = octave = duration = voice = staff = tuplet = None
                chord = grace = cue = fermata = False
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
            elif tag == "notehead":
                cue = cue or element.text == "slash"  # a rhythm without a pitch
                tie |= HIDDEN * (element.text == "none")  # how MuseScore 4 hides a note
            elif tag == "fermata":
                fermata = True
            else:
                tie |= _TIES.get(element.get("type", ""), 0)
        resting = len(heads) == count_before and longest_rest >= end
        if padding > end:  # a skip can fill a bar, but not stretch it
            end = max(end, min(padding, quarters_in(self.metre))) if self.metre else padding
        stated_metre = None if self.metre is metre_before else self.metre
        self.found.bars.append(StaffBar(end, printed, stated_metre, resting))

    def _quarters(self, duration: str | None) -> float:
        return number(duration, "duration", 0, MAX_QUARTERS * self.divisions) / self.divisions

    def _unrounded(self, time: float) -> float:
        """The place that a jump means, where rounded tuplets leave it a division or two off."""
        nearest = round(time * 12) / 12
        return nearest if abs(nearest - time) < min(3 / self.divisions, 0.015) else time

    def _lengths(
        self, note: "Element", duration: str | None, tuplet: str | None
    ) -> tuple[float, float]:
        """A note's length as the file states it, and as it is where that is a rounded tuplet."""
        printed = (
            QUARTERS_OF_TYPE.get(note.findtext("type") or "") if tuplet or not duration else None
        )
        if printed:
            printed *= 2 - 0.5 ** len(note.findall("dot"))
            if tuplet:
                normal = note.findtext("time-modification/normal-notes")
                printed *= number(normal, "normal-notes", 0, 1e9)
                printed /= number(tuplet, "actual-notes", 0, 1e9) or 1
            if not duration:
                return printed, printed
        stated = self._quarters(duration)
        rounded = printed and abs(printed - stated) < min(1.001 / self.divisions, stated / 5)
        self.lengths[duration, tuplet] = stated, printed if printed and rounded else stated
        return self.lengths[duration, tuplet]

    def _code(self, voice: str | int, staff: str | None) -> int:
        """The `voicing` code of a voice on a staff, or -1 if that staff's notes are no pitches."""
        name, staff_number = str(voice).strip(), int(number(staff or "1", "staff", 0, 999))
        numeric = name.isdecimal() and len(name) < 4
        label = int(name) if numeric else self.labels.setdefault(name, 1000 + len(self.labels))
        if label + 1 >= STAFF:
            raise ValueError("the part has thousands of voices")
        silent = any(each in (0, staff_number) for _, each in self.silenced)
        self.codes[voice, staff] = -1 if silent else STAFF * staff_number + label + 1
        return self.codes[voice, staff]

    def _attributes(self, attributes: "Element", slot: int, time: float) -> None:
        for element in attributes:
            tag = element.tag
            if tag == "divisions":
                self.divisions = number(element.text, "divisions", 1e-6, 1e12)
                self.lengths.clear()
            elif tag == "time":
                self.metre = signs.metre_of(element) or self.metre
            elif tag == "key" and _staff(element) == 1:
                if fifths := element.findtext("fifths"):
                    sharps = int(number(fifths, "fifths", -20, 20))
                    mode = element.findtext("mode") or ""
                    chosen = bool(mode) and only_music21(_software(element))
                    self.found.mark_key(slot, time, sharps, mode, chosen=chosen)
            elif tag == "transpose":
                semitones, steps, octaves = (
                    round(number(element.findtext(name) or "0", name, -127, 127))
                    for name in ("chromatic", "diatonic", "octave-change")
                )
                shift = semitones + 12 * octaves, steps + 7 * octaves
                self.found.transpositions.append(
                    Transposition(slot, time, *shift, _staff(element, "0"))
                )
            elif tag == "clef":
                clef = signs.clef_of(element, _staff(element))
                self.found.mark(slot, time, clef)
                self._silence("drums", clef.staff, clef.sign == "percussion")
            elif tag == "staff-details" and (kind := element.findtext("staff-type")):
                is_top = self.number == _staff(element) == 1  # then it copies no staff above it
                silent = kind in _SILENT_STAVES and not (is_top and kind == "alternate")
                self._silence("spare", _staff(element), silent)
            elif tag == "measure-style" and (slash := element.find("slash")) is not None:
                # Slashes that spare a voice are drawn beside real notes.
                drawn = slash.get("type") == "start" and slash.find("except-voice") is None
                self._silence("slashes", _staff(element, "0"), drawn)

    def _silence(self, reason: str, staff: int, silent: bool) -> None:
        """Start or stop leaving out the notes of a staff, or with 0 those of all."""
        before = self.silenced
        if silent:
            self.silenced = before | {(reason, staff)}
        else:
            self.silenced = {
                each for each in before if each[0] != reason or staff not in (0, each[1])
            }
            self.silenced -= {(reason, 0)}
        if self.silenced != before:
            self.codes.clear()

    def _signs(self, element: "Element", slot: int, time: float) -> None:
        found: Iterable[Sign | None]
        if element.tag == "barline":
            found = signs.signs_of_barline(element)
            location = element.get("location", "right")
            if location != "middle":
                slot, time = slot + (location == "right"), 0.0
        elif element.tag == "harmony":
            found = [signs.chord_of(element)]
            time = max(time + signs.figure(element.findtext("offset")) / self.divisions, 0.0)
        else:
            found = signs.signs_of_direction(element)
        for sign in found:
            if sign:
                self.found.mark(slot, time, sign)


def _staff(element: "Element", default: str = "1") -> int:
    return int(number(element.get("number", default), "staff", 0, 999))
