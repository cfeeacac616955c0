"""The bytes of a MusicXML file: its place in an archive, and where its movements start."""

import re
from collections.abc import Iterator

from m21nets.readers.content import Content
from m21nets.readers.movements import Seam, movement_slots
from m21nets.readers.xml import Archive, chunks_of, elements

_CONTAINER = "META-INF/container.xml"
_BAR = re.compile(rb"""<measure(?=[\s>/])(?:[^<>]*?\snumber\s*=\s*["']\s*([0-9]{1,9}))?""")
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
    xml = _first_part(content)
    if not _may_restart(_BAR.findall(xml)):
        return []
    xml = _COMMENT.sub(b"", xml)
    bars = list(_BAR.finditer(xml))
    edges = [*(bar.start() for bar in bars), len(xml)]

    def seam(slot: int) -> Seam:
        before, after = xml[edges[slot - 1] : edges[slot]], xml[edges[slot] : edges[slot + 1]]
        final = b"light-heavy" in before and b"backward" not in before
        words = b" ".join(_WORDS.findall(after)).decode(errors="replace")
        return Seam(final, b"<beats>" in after, words)

    return movement_slots([int(bar[1]) if bar[1] else None for bar in bars], seam)


def _may_restart(numbers: list[bytes]) -> bool:
    return b"1" in numbers[2:] or b"0" in numbers[2:]


def _first_part(content: Content) -> bytes:
    """The XML up to the end of the first part, or all of a score that is written by time."""
    chunks: list[bytes] = []
    by_time = False
    for chunk in score_chunks(content):
        chunks.append(chunk.replace(b"\0", b""))  # the tags of UTF-16 become ASCII
        recent = b"".join(chunks[-2:])
        by_time = by_time or b"<score-timewise" in recent
        if not by_time and b"</part>" in recent:
            return b"".join(chunks).partition(b"</part>")[0]
    return b"".join(chunks)
