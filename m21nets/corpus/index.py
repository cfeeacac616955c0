"""The search index: the intervals of every voice, in shards that are searched on disk.

In a shard, position `i` of the text is the interval from note `i` to the next in its voice, or
`END` at the last note. A shard is built in memory, and only one at a time.
"""

import mmap
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from pydivsufsort import divsufsort

from m21nets.corpus.folder import read_json, write_json
from m21nets.errors import InputError, ReadError
from m21nets.numeric.arrays import Ints, Table
from m21nets.score.piece import Piece
from m21nets.sequences.suffixes import END, find_rows

SHARD_NOTES = 4_000_000
UNISON = 128  # the code of the interval 0; the widest intervals are 1 and 255
PLACE_DTYPE = np.dtype(
    [("onset", "<f8"), ("beat", "<f4"), ("bar", "<i4"), ("part", "<i2"), ("pitch", "u1")]
)
_POINTER = "index.json"


def interval_text(piece: Piece) -> Ints:
    """The codes of all voices of a piece, end to end."""
    pitch = piece.notes["pitch"][np.concatenate(piece.voices)]
    text: Ints = (np.diff(pitch, append=0) + UNISON).astype(np.uint8)
    text[np.cumsum(list(map(len, piece.voices))) - 1] = END
    return text


class IndexWriter:
    """Builds a new index beside the old, which stays in use until `finish`."""

    def __init__(self, private: Path) -> None:
        self._private, self._folder = private, private / f"index-{os.urandom(6).hex()}"
        self._folder.mkdir()
        self._shards = self._size = 0
        self._pending: list[tuple[dict[str, Any], Ints, Table]] = []

    def add(self, piece: Piece, text: Ints, about: dict[str, Any]) -> None:
        """Index a piece with its `interval_text`; `about` comes back with each match."""
        rows = np.concatenate(piece.voices)
        places = piece.notes[rows][list(PLACE_DTYPE.names or ())].astype(PLACE_DTYPE)
        places["onset"] = piece.timing.onset[rows]
        self._pending.append((about | {"parts": piece.parts, "start": self._size}, text, places))
        self._size += len(text)
        if self._size >= SHARD_NOTES:
            self._flush()

    def _flush(self) -> None:
        pieces, texts, places = zip(*self._pending, strict=True)
        shard, text = self._folder / str(self._shards), np.concatenate(texts)
        write_json(shard.with_suffix(".json"), {"pieces": pieces})
        shard.with_suffix(".text").write_bytes(text.tobytes())
        np.save(shard.with_suffix(".suffixes.npy"), divsufsort(text).astype("<i4"))
        np.save(shard.with_suffix(".places.npy"), np.concatenate(places, dtype=PLACE_DTYPE))
        self._shards, self._size, self._pending = self._shards + 1, 0, []

    def finish(self) -> None:
        """Make this the index, and delete any other."""
        if self._pending:
            self._flush()
        write_json(self._private / _POINTER, {"folder": self._folder.name, "shards": self._shards})
        _delete(set(self._private.glob("index-*")) - {self._folder})


def has_index(private: Path) -> bool:
    """Whether there is an index to search."""
    return (private / _POINTER).exists() and all(s.parent.exists() for s in _shards(private))


def delete_index(private: Path) -> None:
    """Remove an index that no longer answers to the other results."""
    (private / _POINTER).unlink(missing_ok=True)
    _delete(private.glob("index-*"))


def _delete(folders: Iterable[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _shards(private: Path) -> list[Path]:
    pointer = read_json(private / _POINTER)
    return [private / pointer["folder"] / str(number) for number in range(pointer["shards"])]


class Shard:
    """One part of the index, mapped from disk."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self.places: Table = np.load(path.with_suffix(".places.npy"), mmap_mode="r")
            self._suffixes = np.load(path.with_suffix(".suffixes.npy"), mmap_mode="r")
            with path.with_suffix(".text").open("rb") as file:
                self._text = mmap.mmap(file.fileno(), len(self.places), access=mmap.ACCESS_READ)
        except (OSError, ValueError, EOFError) as error:
            raise ReadError(
                f"{path.parent}: the index is damaged ({error}); "
                "delete this folder and run `m21nets corpus` again"
            ) from error

    def find(self, codes: bytes) -> Ints:
        """The notes at which these intervals begin."""
        rows = find_rows(self._text, self._suffixes, codes, range(len(self._suffixes)))
        return np.sort(self._suffixes[rows.start : rows.stop])

    def describe(self, notes: Ints) -> Iterator[tuple[dict[str, Any], tuple[Any, ...]]]:
        """The piece and the place of each note, in order of piece and then of time."""
        if len(notes):
            pieces = read_json(self._path.with_suffix(".json"))["pieces"]
            owners = np.searchsorted([piece["start"] for piece in pieces], notes, "right") - 1
            places = self.places[notes]
            for match in np.lexsort((places["onset"], owners)):
                yield pieces[owners[match]], places[match].item()


def open_shards(private: Path) -> Iterator[Shard]:
    """The shards of an index, in the order of its pieces."""
    if not has_index(private):
        raise InputError(
            f"{private.parent}: has no index; make one with `m21nets corpus PATH -o "
            f"{private.parent}`, with patterns among its analyses"
        )
    return map(Shard, _shards(private))
