"""Choosing the reader for a file."""

from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath
from pkgutil import iter_modules

from m21nets.errors import ReadError
from m21nets.readers import formats
from m21nets.score.piece import Piece


@cache
def readers() -> dict[str, Callable[[bytes, str], Iterator[Piece]]]:
    """The reader for each lower-case suffix."""
    modules = [
        import_module(f"{formats.__name__}.{m.name}") for m in iter_modules(formats.__path__)
    ]
    return {suffix: module.read for module in modules for suffix in module.SUFFIXES}


def read_file(path: Path) -> Iterator[Piece]:
    """The pieces in a file, one at a time."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    return read_bytes(data, str(path))


def read_bytes(data: bytes, origin: str) -> Iterator[Piece]:
    """The pieces in the contents of a file; the suffix of `origin` tells the format."""
    reader = readers().get(PurePath(origin).suffix.lower())
    if reader is None:
        raise ReadError(f"{origin}: not a known kind of score; export it as MusicXML")
    if not data.strip():
        raise ReadError(f"{origin}: the file is empty; save or fetch it again")
    return reader(data, origin)
