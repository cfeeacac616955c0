"""The search index on disk: a file for each shard, and a list of them with their checksums.

``index.json`` names the folder of the shards, and for each column of each its offset, its size
and its CRC-32. No column is used before its checksum has been compared.
"""

import json
import math
import mmap
import os
import shutil
import warnings
import zlib
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from m21nets.corpus.index.shard import COLUMNS, Shard, ShardBuilder
from m21nets.errors import InputError, ReadError
from m21nets.numeric.arrays import Table
from m21nets.storage import write_json

VERSION = 2
CHECKED_WHOLE = 200_000_000  # bytes; in a larger index, a search checks only what it reads
_LIST = "index.json"
_ALIGNMENT = 8


class DamagedIndexError(ReadError):
    """A file of the index is missing, cut short or changed."""

    def __init__(self, path: Path, results: Path) -> None:
        super().__init__(
            f"{path}: the search index is damaged; to repair it, run the same "
            f"`m21nets corpus ... -o {results}` again"
        )


class IndexWriter:
    """Builds a new index beside the old, which stays in use until `finish`."""

    def __init__(self, private: Path) -> None:
        self._private, self._folder = private, private / f"index-{os.urandom(6).hex()}"
        self._folder.mkdir()
        self._shards: list[dict[str, list[int]]] = []

    def write(self, builder: ShardBuilder) -> None:
        """Add a shard."""
        columns = {}
        with (self._folder / f"{len(self._shards)}.shard").open("wb") as file:
            for name, data in builder.data.items():
                data += bytes(padding := -len(data) % _ALIGNMENT)
                columns[name] = [file.tell(), len(data) - padding, zlib.crc32(data)]
                file.write(data)
        self._shards.append(columns)

    def finish(self) -> None:
        """Make this the index, and delete any other."""
        listing = {"format": VERSION, "folder": self._folder.name, "shards": self._shards}
        write_json(self._private / _LIST, listing | {"checksum": _checksum(listing)})
        _delete(set(self._private.glob("index-*")) - {self._folder})


def open_shards(private: Path) -> list[Shard]:
    """The shards of an index, in the order of its pieces."""
    if not (private / _LIST).exists():
        raise InputError(
            f"{private.parent}: has no index; make one with `m21nets corpus PATH -o "
            f"{private.parent}`, with patterns among its analyses"
        )
    listing = _read_listing(private)
    if listing["format"] == VERSION:
        return _open(private, listing, CHECKED_WHOLE)
    from m21nets.corpus.index.first_release import open_shard

    return [
        open_shard(private / listing["folder"] / str(number), private.parent)
        for number in range(listing["shards"])
    ]


def has_index(private: Path) -> bool:
    """Whether there is an index of the present format, with every byte as it was written."""
    if not (private / _LIST).exists():
        return False
    _verify.cache_clear()
    try:
        listing = _read_listing(private)
        if listing["format"] == VERSION:
            _open(private, listing, math.inf)
            return True
    except DamagedIndexError:
        warnings.warn(f"{private.parent}: the search index is damaged; rebuilding it", stacklevel=3)
    return False


def delete_index(private: Path) -> None:
    """Remove an index that no longer answers to the other results."""
    (private / _LIST).unlink(missing_ok=True)
    _delete(private.glob("index-*"))


def _delete(folders: Iterable[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _checksum(listing: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(listing).encode())


def _read_listing(private: Path) -> dict[str, Any]:
    damage = DamagedIndexError(private / _LIST, private.parent)
    try:
        listing = dict(json.loads((private / _LIST).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise damage from error
    if listing.get("format") == 1:  # which has no checksums
        folder, shards = listing.get("folder"), listing.get("shards")
        sound = isinstance(folder, str) and folder.isprintable() and (private / folder).is_dir()
        sound = sound and shards == len(list((private / listing["folder"]).glob("*.text")))
    else:
        sound = listing.pop("checksum", None) == _checksum(listing)
    if not sound:
        raise damage
    if listing["format"] > VERSION:
        raise ReadError(f"{private / _LIST}: has format {listing['format']}; upgrade m21nets")
    return listing


def _open(private: Path, listing: Mapping[str, Any], checked_up_to: float) -> list[Shard]:
    shards = []
    total = sum(size for columns in listing["shards"] for _, size, _ in columns.values())
    for number, columns in enumerate(listing["shards"]):
        path = private / listing["folder"] / f"{number}.shard"
        shards.append(Shard(partial(_column, path, columns), columns))
        if total <= checked_up_to:
            _check(path, columns.values())
    return shards


def _column(path: Path, columns: Mapping[str, list[int]], name: str) -> Table:
    offset, size, _ = columns[name]
    _check(path, [columns[name]])
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.frombuffer(mapped, COLUMNS[name], size // COLUMNS[name].itemsize, offset)


def _check(path: Path, columns: Iterable[list[int]]) -> None:
    try:
        status = path.stat()
        version = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        sound = all(_verify(path, version, *column) for column in columns)
    except OSError:
        sound = False
    if not sound:
        raise DamagedIndexError(path, path.parents[2])


@lru_cache(maxsize=1 << 14)
def _verify(path: Path, version: object, offset: int, size: int, checksum: int) -> bool:
    """Whether a column is sound; a process asks once for each `version` of the file."""
    with path.open("rb") as file:
        file.seek(offset)
        return zlib.crc32(file.read(size + -size % _ALIGNMENT)) == checksum
