"""The CSV files of a corpus, written a piece at a time."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from m21nets.analysis import ANALYSES
from m21nets.corpus.kept import KeptPieces
from m21nets.export.tables import csv_file

_WHICH = ("id", "path", "piece")
_FIRST_COLUMNS = (
    *_WHICH,
    *("title", "composer", "notes", "bars", "parts", "quarters", "key", "tonic", "mode"),
    *("probability", "declared_key", "key_agrees", "key_changes", "motifs"),
    *("family", "seconds", "metred"),
)
_PIECE_COLUMNS = tuple(
    dict.fromkeys([*_FIRST_COLUMNS, *(name for entry in ANALYSES for name in entry.summary)])
)
_PITCH_CLASSES = tuple(f"pc{pitch_class}" for pitch_class in range(12))


def write_tables(pieces: KeptPieces, families: Sequence[int] | None, folder: Path) -> None:
    """Write ``pieces.csv``, ``composites.csv`` and the table of each chosen analysis."""
    with ExitStack() as files:
        write_piece = files.enter_context(csv_file(folder / "pieces.csv", _PIECE_COLUMNS))
        write_composite = files.enter_context(
            csv_file(folder / "composites.csv", _WHICH + _PITCH_CLASSES)
        )
        writers = {
            entry.name: files.enter_context(
                csv_file(folder / f"{entry.name}.csv", _WHICH + entry.columns)
            )
            for entry in ANALYSES
            if entry.option in pieces.analyses
        }
        for index, kept in enumerate(pieces):
            row = kept.row | {"family": None if families is None else families[index]}
            which = [row[name] for name in _WHICH]
            write_piece(map(row.get, _PIECE_COLUMNS))
            write_composite(which + kept.record["composite"])
            for name, rows in kept.tables.items():
                for values in rows:
                    writers[name](which + values)


def write_omissions(
    errors: Iterable[Mapping[str, object]], passed_over: Iterable[str], folder: Path
) -> None:
    """Write ``errors.csv`` and ``passed_over.csv``, which name all that was not analysed."""
    columns = (*_WHICH, "error")
    with csv_file(folder / "errors.csv", columns) as write:
        for error in errors:
            write(map(error.get, columns))
    with csv_file(folder / "passed_over.csv", ["path"]) as write:
        for name in passed_over:
            write([name])
