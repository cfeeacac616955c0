"""The bytes of a MusicXML file: its place in an archive, and where its movements start."""

import re
from collections.abc import Iterator

from m21nets.readers.content import Content
from m21nets.readers.movements import Seam, movement_slots
from m21nets.readers.xml import Archive, chunks_of, elements, root_name

_CONTAINER = "META-INF/container.xml"
_BAR = re.compile(rb"""<measure(?=[\s>/])(?:[^<>]*?\snumber\s*=\s*["']\s*([0-9]{1,9})(?![0-9]))?""")
_WORDS = re.compile(rb"<(?:words|rehearsal)[^<>]*>([^<]*)")
_COMMENT = re.compile(rb"<!--[^-]*(?:-[^-]+)*-->")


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


def later_movements(content: Content) -> list[int]:
    """The bars, counted from 0, at which further movements start. The XML is only scanned."""
    xml, end = _first_part(content)
    numbers = _BAR.findall(xml, 0, end)
    if b"1" not in numbers[2:] and b"0" not in numbers[2:]:
        return []
    xml = _COMMENT.sub(b"", xml[:end])
    bars = list(_BAR.finditer(xml))
    edges = [*(bar.start() for bar in bars), len(xml)]

    def seam(slot: int) -> Seam:
        before, after = xml[edges[slot - 1] : edges[slot]], xml[edges[slot] : edges[slot + 1]]
        final = b"light-heavy" in before and b"backward" not in before
        words = b" ".join(_WORDS.findall(after)).decode(errors="replace")
        return Seam(final, b"<beats>" in after, words)

    return movement_slots([int(bar[1]) if bar[1] else None for bar in bars], seam)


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
    if b"\0" in xml[:8]:
        xml = xml.replace(b"\0", b"")  # the tags of UTF-16 become ASCII
    end = xml.find(b"</part>")
    return xml, len(xml) if end < 0 or root_name(xml) == "score-timewise" else end
