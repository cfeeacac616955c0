"""Reading several sources: lists, folders, globs, archives and parts of music21's corpus."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, MappingView
from functools import partial
from pathlib import Path
from typing import Any, cast

from m21nets.api.reading import Source, piece_readers
from m21nets.errors import InputError, ReadError
from m21nets.readers.files import Portion, file_and_number
from m21nets.readers.music21_corpus import corpus_folder
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece

type Sources = Source | Iterable[Source]
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tbz2", ".txz")


class SkippedWarning(UserWarning):
    """A file of a folder or an archive could not be read, and the others were used without it."""


def listed(sources: Sources) -> list[Any]:
    """The sources in a list, an iterator, a pandas column or the like; or the one source."""
    music21 = sys.modules.get("music21")  # whoever holds one of its objects has imported it
    if music21 and isinstance(sources, music21.stream.iterator.StreamIterator):  # part.notes
        return [sources]
    if music21 and isinstance(sources, music21.metadata.bundles.MetadataBundle):  # corpus.search
        return list(map(_name_of_entry, cast(Any, sources)))
    if isinstance(sources, set | frozenset):
        return sorted(sources, key=str)
    several = isinstance(sources, list | tuple | Iterator | MappingView)
    return list(cast(Any, sources)) if several or getattr(sources, "ndim", 0) == 1 else [sources]


def _name_of_entry(entry: Any) -> Any:
    """What music21's search of its corpus found. It knows a tune by its X: field, not its place."""
    if entry.number is not None:
        return entry.parse()
    path = Path(entry.sourcePath)
    return path if path.is_absolute() else f"corpus:{path.as_posix()}"


def is_archive(path: Path) -> bool:
    """Whether a path is an archive that can be read in place."""
    return path.name.lower().endswith(ARCHIVES) and path.name[0] != "." and os.path.isfile(path)  # noqa: PTH113


def is_glob(name: str) -> bool:
    """Whether a name has wildcards."""
    return any(sign in name for sign in "*?[")


def is_collection(source: object) -> bool:
    """Whether a source is a folder, a glob, an archive or a folder of music21's corpus."""
    if not isinstance(source, str | os.PathLike):
        return False
    name = os.fspath(source)
    if name.startswith("corpus:"):
        return is_glob(name) or os.path.isdir(corpus_folder() / name.removeprefix("corpus:"))  # noqa: PTH112
    path = os.path.expanduser(file_and_number(name)[0])  # noqa: PTH111
    if not os.path.lexists(path):
        return is_glob(name) and not _archive_above(Path(path))
    return os.path.isdir(path) or is_archive(Path(path))  # noqa: PTH112


def all_readers(source: Source) -> Iterable[Callable[[], Piece]]:
    """For each piece of a source or a collection, a function that reads it or says why not."""
    if is_collection(source):
        return _collection_readers(str(source))
    if isinstance(source, str | os.PathLike):
        file, number = file_and_number(os.fspath(source))
        if archive := _archive_above(Path(file)):
            return _member_readers(archive, Path(file).as_posix(), number)
    return piece_readers(source)


def read_many(
    sources: Sources, part: PartChoice | None = None, bars: BarRange | None = None
) -> list[Piece]:
    """Every piece of a source or a collection, or of each in a list."""
    return list(iter_pieces(sources, part, bars))


def iter_pieces(
    sources: Sources, part: PartChoice | None = None, bars: BarRange | None = None
) -> Iterator[Piece]:
    """The same, each read when it is reached. In a collection, a bad file only gives a warning."""
    found = False
    for source in listed(sources):
        collection = is_collection(source)
        for read in all_readers(source):
            try:
                piece = read().select(part, bars)
                if collection:
                    piece.require_notes()
            except (ReadError, InputError) as error:
                if not collection:
                    raise
                warnings.warn(f"skipped {error}", SkippedWarning, stacklevel=4)
            else:
                found = True
                yield piece
    if not found:
        raise InputError("no piece was given or could be read; give a source or a list of sources")


def _collection_readers(path: str) -> Iterator[Callable[[], Piece]]:
    from m21nets.api.inputs import Inputs

    found = None
    for found in Inputs([path]):
        yield partial(_read, found.content)
    if found is None:
        raise InputError(f"{path}: no scores found; check the path")


def _member_readers(archive: Path, name: str, number: int | None) -> list[Callable[[], Piece]]:
    """The pieces of one file in an archive, named as a corpus run names it."""
    from m21nets.api.inputs import Inputs

    found = [each for each in Inputs([str(archive)]) if each.path == name]
    chosen = [each.content for each in found if number in (None, each.number)]
    if not chosen:
        raise ReadError(f"{name}: no such score in {archive}; check the name")
    return [partial(_read, content) for content in chosen]


def _read(content: Portion | str) -> Piece:
    if isinstance(content, str):
        raise ReadError(content)
    return content.read()


def _archive_above(path: Path) -> Path | None:
    return next(filter(is_archive, path.parents), None)
