"""Reading sources: paths, music21 streams, ``corpus:NAME`` and ``example:NAME``."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from m21nets.errors import InputError, ReadError
from m21nets.readers.files import NUMBERED, Portion, load, split
from m21nets.readers.movements import movements_of
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    import music21

type Source = str | os.PathLike[str] | Piece | music21.stream.Stream[Any]
_NO_PATH = re.compile(r"(?i)tinynotation:|https?://|.*\n")  # what music21 would parse or fetch


def read(
    source: Source,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
    quantize: float | None = None,
) -> Piece:
    """Read the one piece in a source, or some parts or bars of it.

    A work of several movements is read whole; `read_all` gives one piece for each.

    Parameters
    ----------
    source
        A path, a music21 stream (left unchanged), a `Piece`, ``"corpus:NAME"`` for music21's
        corpus, or ``"example:NAME"``. ``"book.abc#3"`` is the third tune or movement of a file.
    part
        A part's name or number from 1, or a list of them.
    bars
        A printed bar number, or a ``(first, last)`` pair with both included.
    quantize
        The grid, in quarter notes, on which analyses see a performance; 0 for none. By default
        the reader chooses.

    Returns
    -------
    Piece

    Examples
    --------
    >>> read("corpus:bach/bwv66.6", part="Soprano", bars=1).note_names()
    ['A4', 'B4', 'C#5', 'E5']
    """
    readers = piece_readers(source, movements=False)
    if len(readers) == 1:
        return readers[0]().select(part, bars).quantized(quantize)
    if isinstance(source, str | os.PathLike):
        raise InputError(
            f"{source}: holds several pieces ({len(readers)}); use read_all, "
            f"or choose one as in '{source}#1'"
        )
    problem = "several pieces; use read_all" if readers else "no piece; choose another source"
    raise InputError(f"the stream: holds {problem}")


def read_all(source: Source, *, quantize: float | None = None) -> list[Piece]:
    """Read every piece in a source: the tunes of a book, or the movements of a work.

    Parameters
    ----------
    source
        As for `read`.
    quantize
        As for `read`.

    Returns
    -------
    list of Piece
        In the order of the file. Each movement has its own title, key and bars, from time 0.

    Examples
    --------
    >>> [tune.title for tune in read_all("corpus:essenFolksong/han1")][2]
    'Tian xin shun'
    """
    return [piece.quantized(quantize) for piece in each_piece(source)]


def each_piece(source: Source) -> Iterator[Piece]:
    """The pieces of a source, each read only when it is reached."""
    for reader in piece_readers(source, movements=False):
        yield from movements_of(reader())


def piece_readers(source: Source, *, movements: bool = True) -> list[Callable[[], Piece]]:
    """For each piece of a source, a function that reads it; one may fail and the others work."""
    if isinstance(source, Piece):
        pieces = movements_of(source) if movements else [source]
        return [piece.select for piece in pieces]
    if isinstance(source, str | os.PathLike):
        return [portion.read for portion in portions(source, movements=movements)]
    music21 = sys.modules.get("music21")  # whoever holds a stream has imported it
    if music21 and isinstance(source, music21.stream.iterator.StreamIterator):  # part.notes
        source = source.stream()
    if not music21 or not isinstance(source, music21.stream.Stream):
        raise InputError(f"cannot read a {type(source).__name__}: {_what_to_give(source)}")

    from m21nets.readers.stream import stream_readers

    return stream_readers(source, movements=movements)


def _what_to_give(source: object) -> str:
    if hasattr(source, "activeSite"):
        return "put it into a music21 stream first, as in stream.Stream([element])"
    if isinstance(source, list | tuple | set):
        return "read its sources one by one; for pitches and times, use Piece.from_notes"
    return "give a path, a music21 stream or a Piece"


def portions(source: str | os.PathLike[str], *, movements: bool = True) -> list[Portion]:
    """The unparsed pieces that a path or name stands for: all of a file's, or the one after #."""
    path, number = locate(source), _without_number(source)[1]
    found = split(load(path), str(path), movements=movements or number is not None)
    if number is None:
        return found
    if not 1 <= number <= len(found):
        raise InputError(f"{path}: there is no piece {number}; choose from #1 to #{len(found)}")
    return [found[number - 1]]


def locate(source: str | os.PathLike[str]) -> Path:
    """The file that a path or a ``corpus:`` or ``example:`` name stands for."""
    source = _without_number(source)[0]
    if isinstance(source, str) and source.startswith("example:"):
        from m21nets.readers.examples import example_path

        return example_path(source.removeprefix("example:"))
    if isinstance(source, str) and source.startswith("corpus:"):
        from m21nets.readers.music21_corpus import corpus_path

        return corpus_path(source.removeprefix("corpus:"))
    if isinstance(source, str) and _NO_PATH.match(source) and not os.path.lexists(source):
        raise ReadError(
            f"{source[:40]!r}: is not a path; save the score to a file, or give the stream that "
            "music21.converter.parse makes of it"
        )
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on "~draft.krn")


def _without_number(source: str | os.PathLike[str]) -> tuple[str | os.PathLike[str], int | None]:
    if not isinstance(source, str):
        source = Path(os.fsdecode(source))
    if numbered := NUMBERED.fullmatch(os.fspath(source)):
        return numbered[1] if isinstance(source, str) else Path(numbered[1]), int(numbered[2])
    return source, None
