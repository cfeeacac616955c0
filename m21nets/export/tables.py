"""CSV that pandas, R and spreadsheets all read as it was meant."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from m21nets.storage import FilePath, atomic_write

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
type RowWriter = Callable[[Iterable[object]], object]


def csv_writer(file: TextIO, header: Sequence[str]) -> RowWriter:
    """Start a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    return lambda row: writer.writerow(map(_cell, row))


def print_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a whole table."""
    write = csv_writer(file, header)
    for row in rows:
        write(row)


@contextmanager
def csv_file(path: FilePath, header: Sequence[str]) -> Iterator[RowWriter]:
    """Write a file atomically, with the byte-order mark that tells Excel it is UTF-8."""
    with (
        atomic_write(path) as file,
        io.TextIOWrapper(file, "utf-8-sig", "backslashreplace", newline="") as text,
    ):
        yield csv_writer(text, header)


def _cell(value: object) -> object:
    if isinstance(value, str):
        # A bare return would end the row, and pandas stops at a NUL.
        text = value.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
        return "'" + text if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
    if isinstance(value, float):  # a p-value must not be rounded to nothing
        return float(f"{value:.3g}") if 0 < value < 1e-4 else round(value, 6)
    return value
