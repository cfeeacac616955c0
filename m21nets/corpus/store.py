"""The result for each piece, kept as soon as it arrives."""

import json
import sqlite3
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from m21nets.corpus.job import Result
from m21nets.errors import ReadError, WriteError

VERSION = 2
_MASK_BYTES = 2  # a row's key is that of its piece, then a bit for each analysis that it holds
_MIGRATIONS = {
    0: "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, record TEXT, notes BLOB)",
    1: "ALTER TABLE results ADD COLUMN tables TEXT; ALTER TABLE results ADD COLUMN checksum INT; "
    "CREATE TABLE listing (entry TEXT, key BLOB)",
}


class Entry(NamedTuple):
    """A piece of the corpus, with the key of its result; or a file that gives none, and why."""

    path: str
    piece: int
    key: bytes | str
    alone: bool = True  # the only piece of its file

    @property
    def source(self) -> str:
        """The name by which functions and commands read this very piece."""
        return self.path if self.alone else f"{self.path}#{self.piece}"


class Store:
    """The results that hold at least the analyses of `mask`, by the key of their piece."""

    def __init__(self, connection: sqlite3.Connection, mask: int) -> None:
        self._connection, self._mask = connection, mask
        self.transient: dict[bytes, Result] = {}  # failures, remembered for this run alone

    def verify(self, key: bytes) -> bool:
        """Whether a sound result is kept. A damaged one is dropped, so that it is made again."""
        rows = self._rows("record, notes, tables, checksum", key)
        for *row, checksum in rows:
            if checksum == _checksum(row):
                return True
            self._connection.execute("DELETE FROM results WHERE key = ?", row[:1])
            warnings.warn("a kept result is damaged; reading its score again", stacklevel=1)
        return key in self.transient

    def put(self, key: bytes, result: Result) -> None:
        """Keep a result, in a transaction of its own."""
        if result.permanent:
            key += self._mask.to_bytes(_MASK_BYTES)
            row = key, json.dumps(result.record).encode(), result.notes, result.tables.encode()
            insert = "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)"
            self._connection.execute(insert, (*row, _checksum(row)))
        else:
            self.transient[key] = result

    def record(self, key: bytes | str) -> dict[str, Any]:
        """The record under the key of an `Entry`."""
        if isinstance(key, str):
            return {"error": key}
        if key in self.transient:
            return self.transient[key].record
        text = self._get("record", key)
        return dict(json.loads(text)) if text else {"error": "no result is kept"}

    def tables(self, key: bytes) -> dict[str, list[list[Any]]]:
        """The rows of each analysis under a key."""
        return dict(json.loads(self._get("tables", key)))

    def notes(self, key: bytes) -> bytes:
        """The packed piece under a key."""
        return bytes(self._get("notes", key))

    def save_listing(self, entries: Iterable[Entry]) -> None:
        """Remember the pieces of a run, so that its results can be used without the scores."""

        def row(path: str, piece: int, key: bytes | str, alone: bool) -> tuple[str, bytes | None]:
            if isinstance(key, bytes) and key not in self.transient:
                return json.dumps([path, piece, None, alone]), key
            return json.dumps([path, piece, self.record(key)["error"], alone]), None

        with self._connection:
            self._connection.execute("BEGIN")
            self._connection.execute("DELETE FROM listing")
            self._connection.executemany("INSERT INTO listing VALUES (?, ?)", starmap(row, entries))

    def listing(self) -> list[Entry]:
        """The pieces of the last run; none if that is not remembered, or is damaged."""
        rows = self._connection.execute("SELECT entry, key FROM listing ORDER BY rowid")
        saved = ((Entry(*json.loads(text)), key) for text, key in rows)
        try:
            return [entry._replace(key=key or entry.key) for entry, key in saved]
        except ValueError, TypeError:
            return []

    def _get(self, column: str, key: bytes) -> Any:
        return next((value for _, value in self._rows(column, key)), None)

    def _rows(self, columns: str, key: bytes) -> list[Any]:
        """The whole key and some columns of each result for a piece that has our analyses."""
        query = f"SELECT key, {columns} FROM results WHERE key BETWEEN ? AND ? ORDER BY key"
        rows = self._connection.execute(query, (key, key + b"\xff" * _MASK_BYTES))
        return [
            row for row in rows if int.from_bytes(row[0][len(key) :]) & self._mask == self._mask
        ]


def _checksum(row: Iterable[object]) -> int:
    return zlib.crc32(b"".join(value for value in row if isinstance(value, bytes)))


@contextmanager
def open_store(path: Path, mask: int) -> Iterator[Store]:
    """Open or start a store. SQLite keeps it whole through a kill or a full disk."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.text_factory = bytes  # damaged text must reach its checksum undecoded
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise ReadError(f"{path}: has format version {version}; upgrade m21nets")
            # Exclusive locking lets the write-ahead log work on network disks too.
            connection.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; "
                "PRAGMA synchronous = NORMAL"
            )
            if version < VERSION:
                steps = "; ".join(_MIGRATIONS[step] for step in range(version, VERSION))
                connection.executescript(f"BEGIN; {steps}; PRAGMA user_version = {VERSION}; COMMIT")
            yield Store(connection, mask)
    except sqlite3.OperationalError as error:
        raise WriteError(
            f"{path}: cannot be written ({error}); make room, then run the same command to carry on"
        ) from error
    except sqlite3.DatabaseError as error:
        raise ReadError(f"{path}: is damaged ({error}); delete it and run again") from error
