"""The CSV files of a corpus, written a piece at a time."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from m21nets.analysis import ANALYSES
from m21nets.corpus.job import ORIGIN
from m21nets.corpus.store import Store
from m21nets.export.tables import csv_file
from m21nets.score.key import Key

Row = dict[str, Any]

_WHICH = ("id", "path", "piece")
_COLUMNS = {
    "pieces.csv": (
        *("title", "composer", "notes", "bars", "parts", "quarters", "key", "tonic", "mode"),
        *("probability", "declared_key", "key_agrees"),
        *(name for entry in ANALYSES for name in entry.summary),
    ),
    "composites.csv": tuple(f"pc{pitch_class}" for pitch_class in range(12)),
    "errors.csv": ("error",),
    **{f"{entry.name}.csv": entry.columns for entry in ANALYSES},
}


class Entry(NamedTuple):
    """A piece of the corpus, with the key of its result; or a file that gives none, and why."""

    path: str
    piece: int
    key: bytes | str


class Tables(NamedTuple):
    """What the graphs and the report need from the tables."""

    pieces: list[Row]
    errors: list[Row]
    key_sequences: list[list[str]]


def write_tables(entries: Iterable[Entry], store: Store, folder: Path, names: list[str]) -> Tables:
    """Write those of the tables that are in `names`."""
    tables = Tables([], [], [])
    kept = {"pieces.csv": tables.pieces, "errors.csv": tables.errors}
    with ExitStack() as files:
        writers = {
            name: files.enter_context(csv_file(folder / name, _WHICH + columns))
            for name, columns in _COLUMNS.items()
            if name in names
        }
        for number, (path, piece, key) in enumerate(entries, 1):
            record: Row = {"error": key} if isinstance(key, str) else store.record(key)
            for name, row in _rows(record, path):
                writers[name]([number, path, piece, *map(row.get, _COLUMNS[name])])
                if name in kept:
                    kept[name].append({"id": number, "path": path, "piece": piece} | row)
            if spans := record.get("tables", {}).get("local_keys"):
                column = _COLUMNS["local_keys.csv"].index("key")
                tables.key_sequences.append([span[column] for span in spans])
    return tables


def _rows(record: Row, path: str) -> Iterator[tuple[str, Row]]:
    if "error" in record:
        yield "errors.csv", {"error": record["error"].replace(ORIGIN, path)}
        return
    yield "pieces.csv", _piece_row(record)
    yield "composites.csv", dict(zip(_COLUMNS["composites.csv"], record["composite"], strict=True))
    for name, rows in record["tables"].items():
        for values in rows:
            yield f"{name}.csv", dict(zip(_COLUMNS[f"{name}.csv"], values, strict=True))


def _piece_row(record: Row) -> Row:
    row = {name: record[name] for name in ("title", "composer", "notes", "bars", "quarters")}
    row |= {"parts": len(record["parts"]), "declared_key": record["declared_key"] or ""}
    if found := record.get("key"):
        row |= {name: found[name] for name in ("key", "tonic", "mode", "probability")}
        row["key_agrees"] = None
        if row["declared_key"]:
            declared = Key.parse(row["declared_key"])
            row["key_agrees"] = (declared.tonic_pc, declared.mode) == (
                found["tonic_pc"],
                found["mode"],
            )
    return row | dict(record["summary"])
