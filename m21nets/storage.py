"""Writing files atomically, and the one container format for everything that is saved."""

import json
import os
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


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".m21nets-{os.urandom(6).hex()}.tmp"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)  # a private file stays private
        draft.replace(target)
    except OSError as error:
        raise WriteError(
            f"{path}: cannot be written ({error.strerror or error}); "
            "check the path, its permissions and the free space"
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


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
        with Path(path).expanduser().open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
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
