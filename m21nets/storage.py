"""Writing files atomically, and the one container format for everything that is saved."""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from m21nets.errors import ReadError, WriteError

FilePath: TypeAlias = str | os.PathLike[str]
DRAFT_PREFIX = ".m21nets-draft-"


def full_path(path: FilePath) -> Path:
    """A path with ``~`` and links resolved. `Path` would raise on a name such as ``~draft``."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


@contextmanager
def writing(path: FilePath) -> Iterator[Path]:
    """The full form of a path, with the system's refusals turned into ours."""
    try:
        yield full_path(path)
    except OSError as error:
        raise WriteError(
            f"{path}: cannot be written ({error.strerror or error}); "
            "check the path, its permissions and the free space"
        ) from error


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    with writing(path) as target:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = _draft_in(target.parent)
        try:
            with draft.open("xb") as file:
                yield file
            _move(draft, target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: FilePath, drafts: Path | None = None) -> Iterator[Path]:
    """A folder whose files move into the folder `path` only once all of them are complete.

    It is made in `path`, or in `drafts`, which must be on the same disk.
    """
    with writing(path) as target:
        draft = _draft_in(drafts or target)
        draft.mkdir(parents=True)
        try:
            yield draft
            moves = {file: target / file.name for file in draft.iterdir()}
            if blocked := next(filter(Path.is_dir, moves.values()), None):
                raise WriteError(f"{blocked}: a folder is in the way; move it or write elsewhere")
            for file, destination in moves.items():
                _move(file, destination)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _draft_in(folder: Path) -> Path:
    return folder / (DRAFT_PREFIX + os.urandom(6).hex())


def _move(draft: Path, target: Path) -> None:
    if target.exists() and not target.is_file():  # replacing a device or a pipe would destroy it
        raise WriteError(f"{target}: is not an ordinary file; choose another name")
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)  # a private file stays private
    draft.replace(target)


class Saved(NamedTuple):
    """The contents of a saved file."""

    version: int
    details: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def save_arrays(
    path: FilePath,
    kind: str,
    version: int,
    details: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    """Save arrays and a JSON header as a NumPy ``.npz`` archive, without pickle."""
    header = json.dumps({"kind": kind, "version": version, "details": details}).encode()
    members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
    with atomic_write(path) as file:
        np.savez_compressed(file, **members)


def load_arrays(path: FilePath, kind: str, newest_version: int) -> Saved:
    """Load what `save_arrays` wrote, refusing other kinds of file and later versions."""
    try:
        with full_path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        found, saved = header["kind"], Saved(int(header["version"]), header["details"], arrays)
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise ReadError(f"{path}: damaged, or not a saved {kind}; save it again") from error
    if found != kind:
        raise ReadError(f"{path}: holds a saved {found}, not a {kind}; choose another file")
    if saved.version > newest_version:
        raise ReadError(f"{path}: has format version {saved.version}; upgrade m21nets to open it")
    return saved
