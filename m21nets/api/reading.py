"""Reading sources: paths, music21 streams, ``corpus:NAME`` and ``example:NAME``."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from m21nets.errors import InputError, ReadError
from m21nets.readers.files import read_file
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    import music21

Source: TypeAlias = "str | os.PathLike[str] | Piece | music21.stream.Stream[Any]"


def read(source: Source, *, part: PartChoice | None = None, bars: BarRange | None = None) -> Piece:
    """Read the one piece in a source, or some parts or bars of it (see `Piece.select`).

    >>> read("corpus:bach/bwv66.6", part="Soprano", bars=1).note_names()
    ['A4', 'B4', 'C#5', 'E5']
    """
    pieces = list(islice(each_piece(source), 2))
    if len(pieces) != 1:
        name = source if isinstance(source, str | os.PathLike) else "the stream"
        problem = "several pieces; use read_all" if pieces else "no piece; choose another source"
        raise InputError(f"{name}: holds {problem}")
    return pieces[0].select(part, bars)


def read_all(source: Source) -> list[Piece]:
    """Read every piece in a source, in the order of the file."""
    return list(each_piece(source))


def each_piece(source: Source) -> Iterator[Piece]:
    """The pieces of a source, each read only when it is reached."""
    if isinstance(source, Piece):
        return iter([source])
    if isinstance(source, str | os.PathLike):
        return read_file(locate(source))

    import music21

    from m21nets.readers.stream import read_stream

    if not isinstance(source, music21.stream.Stream):
        raise InputError(
            f"cannot read a {type(source).__name__}: give a path, a music21 stream or a Piece"
        )
    return read_stream(source)


def locate(source: str | os.PathLike[str]) -> Path:
    """The file that a path or a ``corpus:`` or ``example:`` name stands for."""
    if isinstance(source, str) and source.startswith("example:"):
        from m21nets.readers.examples import example_path

        return example_path(source.removeprefix("example:"))
    if isinstance(source, str) and source.startswith("corpus:"):
        from music21 import corpus, exceptions21

        try:
            found = corpus.getWork(source.removeprefix("corpus:"))
        except exceptions21.CorpusException as error:
            raise ReadError(f"{source}: not in music21's corpus; check the name") from error
        return Path(found[0] if isinstance(found, list) else found)
    return Path(source).expanduser()
