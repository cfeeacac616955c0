"""MuseScore 2 to 4, plain or packed. It is read bar by bar, to keep memory small."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from m21nets.errors import M21NetsError, ReadError
from m21nets.readers.builder import build
from m21nets.readers.content import Content
from m21nets.readers.draft import Draft
from m21nets.readers.movement_breaks import is_as_long_as_a_work
from m21nets.readers.musescore.bars import Bars
from m21nets.readers.musescore.instruments import Instruments
from m21nets.readers.musescore.values import text_of
from m21nets.readers.musescore.voices import Notes, StaffReader
from m21nets.readers.staff_heads import Column, heads_for_draft
from m21nets.readers.titles import Credit, points
from m21nets.readers.xml import Archive, chunks_of, elements
from m21nets.score.limits import MAX_XML_MEGABYTES, check_size
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MEGABYTES = MAX_XML_MEGABYTES

_FRAMES = ("VBox", "HBox", "TBox")
_TAGS = ("Measure", "Part", "metaTag", "Division", "concertPitch", *_FRAMES)
# A section break, a bar number that goes back, or a final barline.
_BREAK = re.compile(rb"<(?:subtype>(?:section|end)<|noOffset>-)")
_END_OF_STAFF = re.compile(rb"</(?:Measure|[HVTF]Box)>\s*</Staff>")
_BAR = re.compile(rb"<Measure[ >/]")
_LONGEST_END = 200  # bytes
_CREDIT_KINDS = {"work title": "title", "movement title": "subtitle"}


def count_movements(content: Content) -> int | None:
    """1, or None if only parsing can tell. Breaks are saved with the first staff."""
    text = bytearray()
    for chunk in _score_chunks(content):
        text += chunk
        if end := _END_OF_STAFF.search(text, max(len(text) - len(chunk) - _LONGEST_END, 0)):
            del text[end.end() :]
            break
    bars = [bar.start() for bar in _BAR.finditer(text)]
    has_break = bars and _BREAK.search(text, 0, bars[-1])
    return None if has_break or is_as_long_as_a_work(len(bars), text.count(b"<TimeSig")) else 1


def read(content: Content) -> Piece:
    """The piece in a MuseScore file; the parts that were extracted from it are passed over."""
    score = _Score(content)
    try:
        for element in elements(content, _score_chunks(content), *_TAGS):
            score.take(element)
    except (ValueError, ArithmeticError) as error:
        if isinstance(error, M21NetsError):
            raise
        raise content.damaged(error, score.place) from error
    return build(score.finish())


def _score_chunks(content: Content) -> Iterator[bytes]:
    if not content.data.startswith(b"PK"):
        return chunks_of(content.data)
    archive = Archive(content)
    scores = [name for name in archive.names if name.lower().endswith(".mscx")]
    if not scores:
        raise content.damaged("the archive holds no MuseScore score")
    return archive.chunks(min(scores, key=lambda name: name.count("/")))  # parts lie in folders


def _styled_at_concert_pitch(content: Content) -> bool:
    """MuseScore 4 keeps that setting beside the score, in the archive."""
    if not content.data.startswith(b"PK"):
        return False
    archive, style = Archive(content), "score_style.mss"
    found = (
        elements(content, archive.chunks(style), "concertPitch") if style in archive.names else ()
    )
    return any(each.tag == "concertPitch" and each.text == "1" for each in found)


class _Score:
    """Follows the structure of a file, and hands each bar to the reader of its staff."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._instruments, self._bars, self._notes = Instruments(), Bars(), Notes()
        self._tags: dict[str | None, str] = {}
        self._credits: list[Credit] = []
        self._main: Element | None = None  # the first Score; those within it are its parts
        self._staff_element: Element | None = None
        self._reader: StaffReader | None = None
        self._staves_begun = self._bars_read = 0

    @property
    def place(self) -> str:
        return f"staff {self._staves_begun}, bar {self._reader.slot + 1}" if self._reader else ""

    def take(self, element: "Element") -> None:
        tag, holder = element.tag, element.getparent()
        if self._main is None:
            self._main = self._main_score(element.getroottree().getroot())
        if holder is None:
            return
        if tag == "Measure" or tag in _FRAMES:
            if holder is not self._staff_element and holder.tag == "Staff":
                self._begin_staff(holder)
            if holder is self._staff_element:
                self._take_bar_or_frame(element)
                del holder[: holder.index(element)]
        elif holder is self._main:
            self._take_heading(element)
        elif tag == "concertPitch" and holder.getparent() is self._main:
            self._instruments.concert_pitch = element.text == "1"
        if holder.tag in ("Staff", "Score"):
            element.clear()

    def finish(self) -> Draft:
        notes, bars, instruments = self._notes, self._bars, self._instruments
        heads = np.fromiter(notes.heads, np.float64, len(notes.heads)).reshape(-1, len(Column))
        notes.apply_ottavas(heads, bars.found)
        origin = self._content.origin
        check_size(origin, bars=len(bars.found) * len(instruments.parts))
        parts = instruments.finished_parts(bars.found)
        if parts:
            parts[0].signs += bars.all_signs()
        return Draft(
            origin,
            heads_for_draft(origin, heads, instruments.staves, notes.repeats),
            parts,
            title=self._tags.get("workTitle", ""),
            composer=self._tags.get("composer", ""),
            coded_voices=True,
            movement_title=self._tags.get("movementTitle", ""),
            movement_number=self._tags.get("movementNumber", ""),
            credits=self._credits,
            find_movements=True,
            headings=bars.headings,
        )

    def _main_score(self, root: "Element") -> "Element":
        origin, score = self._content.origin, root.find("Score")
        if root.tag != "museScore":
            raise ReadError(
                f"{origin}: holds <{str(root.tag)[:60]}>, not a MuseScore score; "
                "save or fetch it again"
            )
        if root.get("version", "").startswith(("0.", "1.")):
            raise ReadError(f"{origin}: is from MuseScore 1; save it again with a later MuseScore")
        if score is None:
            raise self._content.damaged("holds no score")
        return score

    def _take_heading(self, element: "Element") -> None:
        if element.tag == "Part":
            self._instruments.add(element)
            check_size(self._content.origin, parts=len(self._instruments.staves))
        elif element.tag == "metaTag":
            self._tags[element.get("name")] = element.text or ""
        elif element.tag == "Division":
            self._bars.set_division(element.text)

    def _begin_staff(self, element: "Element") -> None:
        instruments = self._instruments
        self._staff_element, self._reader = element, None
        if element.getparent() is not self._main:
            return
        if not self._staves_begun:
            instruments.silence_linked_copies()
            if instruments.transposes and _styled_at_concert_pitch(self._content):
                instruments.concert_pitch = True
        self._staves_begun += 1
        if self._staves_begun > len(instruments.staves):
            raise ValueError("a staff belongs to no part")
        staff = instruments.staves[self._staves_begun - 1]
        self._reader = StaffReader(staff, instruments, self._bars, self._notes)

    def _take_bar_or_frame(self, element: "Element") -> None:
        if self._reader is None:
            return
        if element.tag == "Measure":
            self._reader.read_measure(element)
            self._bars_read += 1
            if not self._bars_read % 256:
                notes = len(self._notes.heads) // len(Column)
                check_size(self._content.origin, notes, bars=self._bars_read)
        else:
            credits = [_credit(text) for text in element.iter("Text")]
            self._bars.take_frame(element, credits)
            if not self._bars.found:
                self._credits += credits


def _credit(text: "Element") -> Credit:
    style = (text.findtext("style") or "").lower()
    kind = _CREDIT_KINDS.get(style, style)
    if kind.startswith(("user", "frame")):  # as an imported score has, with no meaning of its own
        kind = ""
    align = (text.findtext("align") or "").partition(",")[0]
    return Credit(text_of(text.find("text")), kind, points(text.findtext("size")), align)
