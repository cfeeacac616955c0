"""Formats that only music21 parses."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from m21nets.errors import ReadError
from m21nets.score.piece import Piece

SUFFIXES = (".musicxml", ".xml", ".mxl", ".mid", ".midi", ".abc", ".mei", ".capx", ".md", ".nwctxt")


def read(data: bytes, origin: str) -> Iterator[Piece]:
    """The pieces that music21 finds in a file."""
    from music21 import converter

    from m21nets.readers.stream import read_stream

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "score" + Path(origin).suffix.lower())
        path.write_bytes(data)
        try:
            parsed = converter.parseFile(path, forceSource=True, storePickle=False)
        except Exception as error:  # its parsers raise every kind of error on damaged files
            raise ReadError(
                f"{origin}: music21 cannot read it ({error}); export it again"
            ) from error
    return read_stream(parsed, origin)
