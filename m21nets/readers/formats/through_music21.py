"""Formats that only music21 parses. Its pickles are not among them: loading one runs code."""

import tempfile
import warnings
import zlib
from contextlib import redirect_stderr, suppress
from io import StringIO
from pathlib import Path

from m21nets.errors import ReadError
from m21nets.readers.content import Content
from m21nets.readers.formats import MUSIC21_FORMATS
from m21nets.readers.xml import Archive, elements
from m21nets.score.limits import MAX_MEGABYTES, check_bytes
from m21nets.score.piece import Piece

_FORMAT_OF = {suffix: name for name, each in MUSIC21_FORMATS.items() for suffix in each}


def recognises(suffix: str, opening: bytes) -> bool:
    """MuseData, which opens with a comment or names its work, shares ``.md`` with Markdown."""
    return suffix != ".md" or b"WK#:" in opening or opening.startswith((b"&", b"@"))


def read(content: Content) -> Piece:
    """The piece that music21 finds in a file."""
    suffix = Path(content.origin).suffix.lower()
    _check_safety(content, suffix)

    from music21 import converter, stream

    from m21nets.readers.stream import read_with_heads

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "score" + suffix)
        path.write_bytes(content.data)
        try:
            with warnings.catch_warnings(action="ignore"), redirect_stderr(StringIO()):
                parser = converter.Converter()
                parser.parseFileNoPickle(path, format=_FORMAT_OF[suffix])
        except Exception as error:  # its parsers raise every kind of error on damaged files
            raise content.damaged(f"music21 cannot read it ({error})") from error
    if parser.stream is None:
        raise content.damaged("music21 finds no score in it")
    if isinstance(parser.stream, stream.Opus):
        raise ReadError(
            f"{content.origin}: holds several pieces; parse it with music21 and pass the result "
            "to read_all, or save each piece by itself"
        )
    if parser.stream.metadata and parser.stream.metadata.movementName == path.name:
        parser.stream.metadata.movementName = None  # the name of our copy is no title
    return read_with_heads(parser.stream, content.origin)[0]


def _check_safety(content: Content, suffix: str) -> None:
    """music21 would expand entities and unpack without limit."""
    documents = []
    if content.data.startswith(b"PK") or suffix == ".capx":
        archive = Archive(content, MAX_MEGABYTES)
        documents = [archive.chunks(name) for name in archive.names if name.endswith(".xml")]
    elif content.data.startswith(b"[NWZ]"):
        with suppress(zlib.error):  # music21 reports that
            unpacked = zlib.decompressobj().decompress(content.data[6:], MAX_MEGABYTES * 10**6 + 1)
            check_bytes(content.origin, len(unpacked), MAX_MEGABYTES)
    for chunks in documents:
        for element in elements(content, chunks, "{*}system"):
            element.clear()
