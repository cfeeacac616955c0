"""The pieces of a corpus as they come back from the store, one in memory at a time."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from m21nets.analysis import ANALYSES, Row
from m21nets.corpus.job import ORIGIN
from m21nets.corpus.store import Entry, Store
from m21nets.harmony.results import Harmony
from m21nets.keys.local import KeySpan
from m21nets.score.key import Key
from m21nets.score.packing import piece_from_bytes
from m21nets.score.piece import Piece
from m21nets.transitions.viewpoints.context import DefaultTonality, Tonality

type Tables = dict[str, list[list[Any]]]


def _named_rows(tables: Tables, name: str) -> list[Row]:
    columns = next((entry.columns for entry in ANALYSES if entry.name == name), ())
    return [dict(zip(columns, row, strict=True)) for row in tables.get(name, ())]


@dataclass
class KeptPiece:
    """One analysed piece. Each part of it is fetched when it is first asked for."""

    id: int  # joins the tables of a run
    entry: Entry
    store: Store
    analyses: Collection[str]  # the store may hold more than were asked for

    @cached_property
    def record(self) -> dict[str, Any]:
        """What the file says of itself, its composite and its key."""
        return self.store.record(self.entry.key)

    @cached_property
    def row(self) -> Row:
        """Its row of ``pieces.csv``, but for what depends on the other pieces."""
        record = self.record
        row: Row = {"id": self.id, "path": self.entry.path, "piece": self.entry.piece}
        row |= {name: value for name, value in record.items() if not isinstance(value, list | dict)}
        row |= {"parts": len(record["parts"]), "declared_key": record["declared_key"] or ""}
        if "keys" in self.analyses:
            found = record["key"]
            row |= {name: found[name] for name in ("key", "tonic", "mode", "probability")}
            row["key_agrees"] = None
            if row["declared_key"]:
                declared = Key.parse(row["declared_key"])
                same_tonic = declared.tonic_pc == found["tonic_pc"]
                row["key_agrees"] = same_tonic and declared.mode == found["mode"]
        for entry in ANALYSES:
            if entry.option in self.analyses:
                row |= record["summaries"][entry.name]
        return row

    @cached_property
    def tables(self) -> Tables:
        """The rows of each analysis, with the columns of its entry in `ANALYSES`."""
        kept = self.store.tables(cast(bytes, self.entry.key))
        return {e.name: kept[e.name] for e in ANALYSES if e.option in self.analyses}

    def rows(self, name: str) -> list[Row]:
        """The rows of one analysis by the names of their columns; none if it was not chosen."""
        return _named_rows(self.tables, name)

    @property
    def tonality(self) -> Tonality:
        """Its keys and harmony, for viewpoints; what was not kept is found when asked for."""
        return _KeptTonality(self.piece, self.row.get("key"), self.tables)

    @cached_property
    def piece(self) -> Piece:
        """Its notes and voices, which are kept with ``"patterns"``."""
        return piece_from_bytes(self.store.notes(cast(bytes, self.entry.key)), self.entry.source)


@dataclass
class _KeptTonality(DefaultTonality):
    key_name: str | None
    tables: Tables

    @cached_property
    def key(self) -> Key:
        return Key.parse(self.key_name) if self.key_name else super().key

    @cached_property
    def local_keys(self) -> list[KeySpan]:
        return (
            list(map(KeySpan.from_dict, _named_rows(self.tables, "local_keys")))
            or super().local_keys
        )

    @cached_property
    def harmonies(self) -> list[Harmony]:
        return (
            list(map(Harmony.from_dict, _named_rows(self.tables, "harmonies"))) or super().harmonies
        )


class KeptPieces:
    """The pieces of a run that did not fail, in order of path."""

    def __init__(self, entries: Sequence[Entry], store: Store, analyses: Collection[str]) -> None:
        self.analyses, self._entries, self._store = analyses, entries, store
        self.ids, self._failed, self.total_notes = array("i"), array("i"), 0
        for number, entry in enumerate(entries, 1):
            record = store.record(entry.key)
            (self._failed if "error" in record else self.ids).append(number)
            self.total_notes += record.get("notes", 0)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: int) -> KeptPiece:
        number = self.ids[index]
        return KeptPiece(number, self._entries[number - 1], self._store, self.analyses)

    def __iter__(self) -> Iterator[KeptPiece]:
        return map(self.__getitem__, range(len(self)))

    @property
    def error_count(self) -> int:
        """How many pieces or files failed."""
        return len(self._failed)

    def errors(self) -> Iterator[Row]:
        """The rows of ``errors.csv``."""
        for number in self._failed:
            path, piece, key, _ = entry = self._entries[number - 1]
            message = self._store.record(key)["error"].replace(ORIGIN, entry.source)
            yield {"id": number, "path": path, "piece": piece, "error": message}
