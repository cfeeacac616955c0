"""The bytes of a MusicXML file: its place in an archive, and whether it may hold movements."""

import re
from collections.abc import Iterator

from m21nets.readers.content import Content, as_ascii
from m21nets.readers.movement_breaks import is_as_long_as_a_work
from m21nets.readers.xml import Archive, chunks_of, elements, root_name

_CONTAINER = "META-INF/container.xml"
_BAR = re.compile(rb"""<measure(?=[\s>/])(?:[^<>]*?\snumber\s*=\s*["']\s*([0-9]{1,9})(?![0-9]))?""")
# A heavy barline with no repeat sign.
_FINAL_BARLINE = re.compile(rb"light-heavy(?:[^<]*<(?!repeat|/barline)){0,20}[^<]*</barline")


def score_chunks(content: Content) -> Iterator[bytes]:
    """The XML of the score, unpacked if need be."""
    if not content.data.startswith(b"PK"):
        return chunks_of(content.data)
    archive = Archive(content)
    named: list[str | None] = []
    if _CONTAINER in archive.names:
        listing = elements(content, archive.chunks(_CONTAINER), "{*}rootfile")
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


def may_hold_movements(content: Content) -> bool:
    """Whether the first part shows any sign of a second movement. The XML is only scanned."""
    xml, end = _first_part(content)
    numbers = _BAR.findall(xml, 0, end)
    last_bar = xml.rfind(b"</measure>", 0, max(xml.rfind(b"</measure>", 0, end), 0))
    return (
        not {b"0", b"1"}.isdisjoint(numbers[2:])
        or _FINAL_BARLINE.search(xml, 0, last_bar) is not None
        or is_as_long_as_a_work(len(numbers), xml.count(b"<beats>", 0, end))
    )


def _first_part(content: Content) -> tuple[bytes, int]:
    """The XML, and where its first part ends. In a score written by time, all bars are wanted."""
    xml = content.data
    if xml.startswith(b"PK"):
        chunks: list[bytes] = []
        for chunk in score_chunks(content):
            chunks.append(chunk)
            if b"</part>" in chunk and b"<score-partwise" in chunks[0]:
                break
        xml = b"".join(chunks)
    xml = as_ascii(xml)
    end = xml.find(b"</part>")
    return xml, len(xml) if end < 0 or root_name(xml) == "score-timewise" else end
