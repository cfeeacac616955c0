"""Finding the pieces in folders, globs, archives and music21's corpus."""

import glob
import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from m21nets.api.reading import locate
from m21nets.api.sources import ARCHIVES, is_archive, is_glob
from m21nets.errors import InputError, ReadError
from m21nets.readers.files import NUMBERED, OPENING, Portion, is_score, load, readers, split
from m21nets.readers.music21_corpus import corpus_folder
from m21nets.readers.xml import ZIP_ERRORS
from m21nets.score.limits import MAX_XML_MEGABYTES
from m21nets.storage import FilePath, full_path

_OTHER_ARCHIVES = (".7z", ".rar", ".tar.zst")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
# A KeyError is a link to a file that the archive lacks.
_ARCHIVE_FAULTS = (*ZIP_ERRORS, tarfile.TarError, KeyError)


class Found(NamedTuple):
    """A piece, or the reason why a file gives none."""

    path: str
    number: int  # in its file, from 1
    content: Portion | str


class Inputs:
    """Can be gone through again and again, and holds one file in memory at a time."""

    def __init__(
        self, paths: Iterable[FilePath], excluded: Callable[[Path], bool] | None = None
    ) -> None:
        self.paths = list(map(_as_text, paths))
        self._roots = [root for path in self.paths for root in _roots(path)]
        self._excluded = excluded or (lambda path: False)
        self._seen: set[str] = set()  # real paths, as text, which takes less memory
        self.passed_over: list[str] = []  # names, in the last pass

    def __iter__(self) -> Iterator[Found]:
        self._seen, self.passed_over = set(), []
        for name, path in self._roots:
            yield from self._visit(name, path, full_path(path))
        self._seen = set()

    def _visit(self, name: str, path: Path, real: Path) -> Iterator[Found]:
        if str(real) in self._seen or self._excluded(real):
            return
        self._seen.add(str(real))
        try:
            if path.is_dir():
                yield from self._folder(name, path, real)
            elif is_archive(path):
                yield from self._archive(name, path)
            elif is_score(path) and not _was_exported(path):
                yield from _pieces(name, partial(load, path))
            else:
                yield from self._other(name)
        except OSError as error:
            yield Found(name, 1, f"{name}: cannot be opened ({error.strerror}); check its rights")

    def _folder(self, name: str, path: Path, real: Path) -> Iterator[Found]:
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if entry.name.startswith(".") and entry.is_dir():  # such as .git
                if not self._excluded(real / entry.name):
                    self.passed_over.append(_join(name, entry.name) + "/")
            else:
                target = full_path(entry) if entry.is_symlink() else real / entry.name
                yield from self._visit(_join(name, entry.name), path / entry.name, target)

    def _archive(self, name: str, path: Path) -> Iterator[Found]:
        try:
            for member, opener in _members(path):
                inner = _join(name, str(PurePosixPath(member)).lstrip("/"))
                yield from self._member(inner, opener)
        except _ARCHIVE_FAULTS as error:
            yield Found(name, 1, f"{name}: the archive is damaged ({error}); fetch it again")

    def _member(self, name: str, opener: Callable[[], IO[bytes] | None]) -> Iterator[Found]:
        try:
            with opener() or io.BytesIO() as file:
                head = file.read(OPENING)
                # A little past the largest limit is enough for the reader to refuse it.
                wanted = is_score(Path(name), head)
                data = head + file.read(MAX_XML_MEGABYTES * 1_000_000) if wanted else None
        except _ARCHIVE_FAULTS as error:
            yield Found(name, 1, f"{name}: cannot be unpacked ({error}); pack it again")
            return
        if data is None:
            yield from self._other(name)
        else:
            yield from _pieces(name, partial(bytes, data))

    def _other(self, name: str) -> Iterator[Found]:
        """A file that is no score is passed over, unless scores may be packed in it."""
        path = PurePosixPath(name.lower())
        one_score = path.suffix in _COMPRESSED and PurePosixPath(path.stem).suffix in readers()
        packed = one_score or path.name.endswith((*ARCHIVES, *_OTHER_ARCHIVES))
        if packed and not path.name.startswith("."):
            yield Found(name, 1, f"{name}: cannot be read while it is packed; unpack it")
        else:
            self.passed_over.append(name)


def _was_exported(path: Path) -> bool:
    """Whether a notation program's own file, which we cannot read, has an export beside it."""
    if path.suffix.lower() in readers():
        return False
    return any(os.path.lexists(path.with_suffix(suffix)) for suffix in readers())


def _as_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"a corpus is made of files, not of a {type(path).__name__}; give the path of "
            "a folder, a file or an archive, a glob, or corpus:NAME"
        )
    return str(os.fspath(path))


def _roots(path: str) -> list[tuple[str, Path]]:
    """What a path on the command line stands for, and how results name it."""
    if path.startswith("corpus:") and (folder := corpus_folder() / path[len("corpus:") :]).is_dir():
        return [(path.rstrip("/"), folder)]
    if path.startswith("corpus:") and is_glob(path):
        matches = sorted(
            glob.glob(path[len("corpus:") :], root_dir=corpus_folder(), recursive=True)  # noqa: PTH207
        )
        if not matches:
            raise InputError(f"{path}: fits nothing in music21's corpus; check the name")
        return [(f"corpus:{Path(match).as_posix()}", corpus_folder() / match) for match in matches]
    located = locate(path)
    if NUMBERED.fullmatch(path) and os.path.lexists(path):
        return [(Path(path).as_posix(), Path(path))]
    if NUMBERED.fullmatch(path):
        raise InputError(f"{path}: a corpus takes whole files; leave out the # and the number")
    if path and os.path.lexists(located):
        if not path.startswith(("corpus:", "example:")):
            return [(located.as_posix(), located)]
        return [(path.removesuffix(located.suffix) + located.suffix, located)]
    matches = sorted(glob.glob(str(located), recursive=True)) if path else []  # noqa: PTH207
    if not matches:
        raise InputError(f"{path}: no such file or folder; check the path")
    return [(Path(match).as_posix(), Path(match)) for match in matches]


def _join(folder: str, name: str) -> str:
    return name if folder == "." else folder + "/" * (not folder.endswith((":", "/"))) + name


def _members(path: Path) -> Iterator[tuple[str, Callable[[], IO[bytes] | None]]]:
    """The files of an archive, which is read in place: nothing is unpacked to disk."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for item in archive.infolist():
                if not item.is_dir():
                    yield item.filename, partial(archive.open, item)
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if not member.isdir():
                yield member.name, partial(tar.extractfile, member)
        _check_end(tar)


def _check_end(tar: tarfile.TarFile) -> None:
    """`tarfile` takes a cut or garbled header for the end, which is marked by zeros."""
    tar.fileobj.seek(tar.offset)
    if tar.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it stops short of its end")
    # Compressed data has its checksum last; archives that were joined end to end have more files.
    while rest := tar.fileobj.read(tarfile.RECORDSIZE):
        if rest.strip(b"\0"):
            raise tarfile.ReadError("it goes on past its end")


def _pieces(name: str, contents: Callable[[], bytes]) -> Iterator[Found]:
    try:
        portions = split(contents(), name)
    except (ReadError, InputError) as error:
        yield Found(name, 1, str(error))
    else:
        yield from (Found(name, number, portion) for number, portion in enumerate(portions, 1))
