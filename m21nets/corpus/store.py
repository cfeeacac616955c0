"""The result for each piece, kept as soon as it arrives."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from m21nets.corpus.job import Result
from m21nets.errors import ReadError, WriteError

VERSION = 1


class Store:
    """Results by key. Those that are not lasting are remembered for this run alone."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.passing: dict[bytes, Result] = {}

    def __contains__(self, key: bytes) -> bool:
        return key in self.passing or self._get("1", key) is not None

    def put(self, key: bytes, result: Result) -> None:
        """Keep a result, in a transaction of its own."""
        if result.permanent:
            row = key, json.dumps(result.record), result.notes
            self._connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", row)
        else:
            self.passing[key] = result

    def record(self, key: bytes) -> dict[str, Any]:
        """The record under a key."""
        if key in self.passing:
            return self.passing[key].record
        return dict(json.loads(self._get("record", key)))

    def notes(self, key: bytes | str) -> bytes:
        """The packed piece under a key."""
        return bytes(self._get("notes", key))

    def _get(self, column: str, key: bytes | str) -> Any:
        query = f"SELECT {column} FROM results WHERE key = ?"
        row = self._connection.execute(query, (key,)).fetchone()
        return row and row[0]


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """Open or start a store. SQLite keeps it whole through a kill or a full disk."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise ReadError(f"{path}: has format version {version}; upgrade m21nets")
            # Exclusive locking lets the write-ahead log work on network disks too.
            connection.executescript(
                f"""PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL; PRAGMA user_version = {VERSION};
                CREATE TABLE IF NOT EXISTS results
                (key BLOB PRIMARY KEY, record TEXT, notes BLOB)"""
            )
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise WriteError(
            f"{path}: cannot be written ({error}); make room, then run the same command to carry on"
        ) from error
    except sqlite3.DatabaseError as error:
        raise ReadError(f"{path}: is damaged ({error}); delete it and run again") from error
