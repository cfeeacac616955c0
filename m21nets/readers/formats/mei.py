"""MEI 3 to 5 in common notation or tablature. It is read bar by bar, to keep memory small."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from lxml import etree

from m21nets.errors import M21NetsError, ReadError
from m21nets.readers.builder import build
from m21nets.readers.content import Content, as_ascii
from m21nets.readers.draft import Draft
from m21nets.readers.mei import header
from m21nets.readers.mei.markup import Copier, counts, name_of
from m21nets.readers.mei.music import Music
from m21nets.readers.mei.values import EarlyNotationError
from m21nets.readers.xml import chunks_of, elements
from m21nets.score.limits import MAX_MEGABYTES, MAX_XML_MEGABYTES, check_bytes
from m21nets.score.piece import Piece
from m21nets.score.signs import Ending, Movement

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

MEGABYTES = MAX_XML_MEGABYTES

_ROOTS = ("mei", "meiCorpus", "music")
_READ = ("meiHead", "scoreDef", "staffDef", "measure", "section", "surface")
_TAGS = tuple(f"{{*}}{name}" for name in _READ)
# What stands within these is either read with them, or is no part of the music.
_CLOSED = frozenset({"meiHead", "front", "back", "annot", "scoreDef", "measure", "staff"})
_TAGS_OF_TWO_DIVISIONS = 4
_STRUCTURE = re.compile(rb"<(?:!--|(?P<end>/)?(?:\w{1,20}:)?(?P<name>body|mdiv)\b)")
_MUSIC_OR_STRUCTURE = re.compile(
    _STRUCTURE.pattern + rb"|<(?:\w{1,20}:)?(?:measure|staff)\b|copyof"
)


class _Setting(NamedTuple):
    """The elements around a bar that tell where it belongs."""

    movement: "Element | None" = None
    version: "Element | None" = None  # the `score` or the `parts`; a movement may have both
    part: "Element | None" = None
    ending: "Element | None" = None


def count_movements(content: Content) -> int:
    """How many movements `read` will mark: the divisions that hold music of their own."""
    data = as_ascii(content.data)
    if data.count(b"mdiv") < _TAGS_OF_TWO_DIVISIONS:
        return 1
    count, in_body, awaits_music = 0, False, False
    position = 0
    while found := (_MUSIC_OR_STRUCTURE if awaits_music else _STRUCTURE).search(data, position):
        position, name = found.end(), found["name"]
        if name is None and found[0] == b"<!--":
            position = data.find(b"-->", position) % (len(data) + 1)  # to the end, if it has none
        elif name == b"body":
            in_body, awaits_music = not found["end"], False
        elif name == b"mdiv":
            awaits_music = in_body and not found["end"]
        else:
            count, awaits_music = count + 1, False
    return max(count, 1)


def read(content: Content) -> Piece:
    """The piece in an MEI file."""
    reader = _Reader(content)
    try:
        for element in _elements(content):
            reader.take(element)
        draft = reader.finish()
    except EarlyNotationError as error:
        raise ReadError(
            f"{content.origin}: is in {error}, which is not read; use a transcription in modern "
            "note values and bars"
        ) from None
    except (ValueError, ArithmeticError) as error:
        if isinstance(error, M21NetsError):
            raise
        raise content.damaged(error, reader.place) from error
    return build(draft)


def _elements(content: Content) -> Iterator["Element"]:
    """Bars and definitions in the order of their ends, then the root."""
    stream = elements(content, chunks_of(content.data), *_TAGS)
    if b"copyof" not in as_ascii(content.data):
        for element in stream:
            yield element
            _release(element)
        return
    # An original may stand anywhere, so the whole file has to be in memory.
    check_bytes(content.origin, len(content.data), MAX_MEGABYTES)
    *_, root = stream
    Copier(root).write_out()
    yield from (element for _, element in etree.iterwalk(root, ("end",), _TAGS))
    yield root


def _release(element: "Element") -> None:
    if name_of(element.tag) in ("measure", "surface"):
        element.clear()
        before = element.getprevious()
        if before is not None and before.tag == element.tag and counts(element):
            element.getparent().remove(before)  # type: ignore[union-attr]


def _setting(holder: "Element") -> _Setting | None:
    """Where the children of an element belong; None if they are not to be read by themselves."""
    found: dict[str, Element] = {}
    for each in (holder, *holder.iterancestors()):
        name = name_of(each.tag)
        if name in _CLOSED or not counts(each):
            return None
        found.setdefault("score" if name == "parts" else name, each)
    return _Setting(*map(found.get, ("mdiv", "score", "part", "ending")))


class _Reader:
    """Follows the structure of a file, and hands its bars and definitions on."""

    def __init__(self, content: Content) -> None:
        self.draft, self.music = Draft(content.origin, coded_voices=True), Music(content.origin)
        self.place = ""
        self._current = _Setting()
        self._first_slot = 0  # of the movement
        self._movement_titles: list[str] = []
        self._work_title = ""  # of the latest work in a corpus of several
        self._headers = 0
        self._mensural = False
        self._holder: Element | None = None
        self._holder_setting: _Setting | None = None

    def take(self, element: "Element") -> None:
        name, holder = name_of(element.tag), element.getparent()
        if holder is None:
            if name not in _ROOTS:
                raise ReadError(
                    f"{self.draft.origin}: holds <{name[:60]}>, not an MEI score; "
                    "export or fetch it again as MEI"
                )
        elif name == "meiHead":
            self._take_header(element)
        elif name != "surface":
            self._mensural |= element.get("notationtype", "").startswith("mensural")
            if holder is not self._holder:
                self._holder, self._holder_setting = holder, _setting(holder)
            if self._holder_setting and counts(element):
                self._take_music(name, element, self._holder_setting)

    def finish(self) -> Draft:
        draft, music = self.draft, self.music
        self.place = ""
        draft.heads, draft.parts = music.heads(), music.staves.parts
        self._enter(self._current._replace(ending=None))
        for part in draft.parts:
            part.bars = music.bars
        if draft.parts:
            draft.parts[0].signs += music.signs
        if draft.title:  # an edition's header says more exactly what its first page does
            draft.credits = [credit for credit in draft.credits if credit.kind == "composer"]
        if len(self._movement_titles) == 1:
            draft.movement_title = self._movement_titles[0] or draft.movement_title
        return draft

    def _take_header(self, element: "Element") -> None:
        title, subtitle = header.titles(element)
        if not self._headers:
            self.draft.title, self.draft.movement_title = title, subtitle
        else:
            self._work_title = title
        self.draft.composer = self.draft.composer or header.composer(element)
        self._headers += 1
        element.clear()

    def _take_music(self, name: str, element: "Element", setting: _Setting) -> None:
        music, current = self.music, self._current
        if name == "section" and element.find("{*}staff") is None:
            return
        if setting.movement is current.movement and current.version not in (None, setting.version):
            return
        self._enter(setting)
        if name == "scoreDef":
            music.staves.define_score(element, music.slot)
            if not music.bars:
                self.draft.credits += header.printed_credits(element)
        elif name == "staffDef":
            music.staves.define_staff(element, music.slot)
        elif name == "section" and self._mensural:
            raise EarlyNotationError("mensural notation")
        else:
            self.place = f"bar {element.get('n', str(music.slot + 1))[:20]}"
            opens = music.slot == self._first_slot
            if opens and music.slot == len(music.bars):
                self._mark_movement(setting.movement)
            music.read_measure(element, opens_movement=opens)

    def _enter(self, setting: _Setting) -> None:
        music, before = self.music, self._current
        if setting.ending is not before.ending and before.ending is not None:
            music.signs.append((music.slot, 0.0, Ending("")))
        if setting.movement is not before.movement:
            self._first_slot = music.slot = len(music.bars)
            music.staves.start_movement()
        if setting.part is not before.part:
            music.slot = self._first_slot
            music.staves.start_part("" if setting.part is None else setting.part.get("label", ""))
        if setting.ending is not before.ending and setting.ending is not None:
            passes = re.findall(
                "[0-9]+", setting.ending.get("n") or setting.ending.get("label", "")
            )
            label = ",".join(passes[:20]) or ("1" if before.ending is None else "2")
            music.signs.append((music.slot, 0.0, Ending(label)))
        self._current = setting

    def _mark_movement(self, division: "Element | None") -> None:
        """A division within others, such as a scene of an act, is named by all their labels."""
        around = [] if division is None else [division, *division.iterancestors("{*}mdiv")]
        labels = [self._work_title, *(each.get("label", "") for each in reversed(around))]
        self._movement_titles.append(title := ", ".join(filter(None, labels)))
        self.music.signs.append((self.music.slot, 0.0, Movement(title)))
