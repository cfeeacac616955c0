"""Writing files atomically, and the one container format for everything that is saved."""

import io
import json
import os
import re
import shutil
import stat
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from m21nets.errors import OptionError, ReadError, WriteError

type FilePath = str | os.PathLike[str]
DRAFT_PREFIX = ".m21nets-draft-"
_LONGEST_NAME = 80  # characters
_JSON_FORMAT = 1


def full_path(path: FilePath) -> Path:
    """A path with ``~`` and links resolved. `Path` would raise on a name such as ``~draft``."""
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"a {type(path).__name__} is no path: give the name of a file or folder")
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
        check_replaceable(target)
        draft = draft_in(target.parent)
        try:
            with draft.open("xb") as file:
                yield file
            move_into_place(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def draft_in(folder: Path) -> Path:
    """A free name for a file or folder that is still being written."""
    return folder / (DRAFT_PREFIX + os.urandom(6).hex())


def check_replaceable(target: Path) -> None:
    """Refuse a file that its owner has protected, or that another program holds."""
    if not target.exists():
        return
    if target.is_dir():
        raise WriteError(f"{target}: a folder is in the way; move it or write elsewhere")
    if not target.is_file():  # replacing a device or a pipe would destroy it
        raise WriteError(f"{target}: is not an ordinary file; choose another name")
    if not target.stat().st_mode & stat.S_IWUSR:
        raise WriteError(f"{target}: is read-only; make it writable, or write elsewhere")
    with held_elsewhere(target):
        target.open("r+b").close()


def move_into_place(draft: Path, target: Path) -> None:
    """Replace a file in one step."""
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)  # a private file stays private
    with held_elsewhere(target):
        draft.replace(target)


@contextmanager
def held_elsewhere(target: Path) -> Iterator[None]:
    """Explain the refusal that Windows gives for a file that another program has open."""
    try:
        yield
    except PermissionError as error:
        raise WriteError(
            f"{target}: cannot be replaced ({error.strerror or error}); if it is open in Excel or "
            "another program, close it and run the same command again"
        ) from error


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
    compressed: bool = True,
) -> None:
    """Save arrays and a JSON header as a NumPy ``.npz`` archive, without pickle."""
    about = {"kind": kind, "version": version, "details": details, "arrays": list(arrays)}
    header = json.dumps(about).encode()
    members: dict[str, Any] = {"header": np.frombuffer(header, np.uint8), **arrays}
    with atomic_write(path) as file:
        save = np.savez_compressed if compressed else np.savez
        save(file, **members)


def load_arrays(path: FilePath, kind: str, newest_version: int) -> Saved:
    """Load what `save_arrays` wrote, refusing other kinds of file and later versions."""
    try:
        content = full_path(path).read_bytes()
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # NumPy stops where an array's header says so, which may be short of the checksum.
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        # A damaged directory can hide members. Files of 0.1.0 do not list theirs.
        arrays = {name: arrays[name] for name in header.get("arrays", arrays)}
        found, saved = header["kind"], Saved(int(header["version"]), header["details"], arrays)
    except Exception as error:  # zipfile and NumPy's parser raise a dozen kinds on damaged bytes
        raise ReadError(f"{path}: damaged, or not a saved {kind}; save it again") from error
    if found != kind:
        raise ReadError(f"{path}: holds a saved {found}, not a {kind}; choose another file")
    if saved.version > newest_version:
        raise ReadError(f"{path}: has format version {saved.version}; upgrade m21nets to open it")
    return saved


def read_json(path: Path, **kinds: type) -> dict[str, Any]:
    """One of our own JSON files, which must have a field of each of these names and kinds."""
    try:
        content = dict(json.loads(path.read_bytes()))
        if content["format"] > _JSON_FORMAT:
            raise ReadError(f"{path}: has format version {content['format']}; upgrade m21nets")
        if not all(isinstance(content[name], kind) for name, kind in kinds.items()):
            raise TypeError("a field is of the wrong kind")
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise damaged_record(path) from error
    return content


def damaged_record(path: Path) -> ReadError:
    """The error for a file that describes a folder of results."""
    return ReadError(
        f"{path}: is missing or damaged; delete it with the earlier results and run the command "
        "that wrote them again, or choose another folder"
    )


def write_json(path: Path, content: dict[str, Any], indent: int | None = None) -> None:
    """Write one of our own JSON files; its version is 1 unless `content` has a ``"format"``."""
    with atomic_write(path) as file:
        file.write(json.dumps({"format": _JSON_FORMAT} | content, indent=indent).encode())


def free_name(text: str, taken: set[str]) -> str:
    """Text as a file name that any system accepts and that is not yet taken; then it is."""
    name = re.sub(r"[^\w.-]+", "-", text)[:_LONGEST_NAME].strip(".-") or "piece"
    names = (name + f"_{number}" * (number > 1) for number in count(1))
    taken.add((free := next(n for n in names if n.casefold() not in taken)).casefold())
    return free
