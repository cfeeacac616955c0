"""CSV that pandas, R and spreadsheets all read as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

from m21nets.storage import FilePath, atomic_write

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def print_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows; text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)


def write_csv(path: FilePath, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file atomically, with the byte-order mark that tells Excel it is UTF-8."""
    with (
        atomic_write(path) as file,
        io.TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text,
    ):
        print_csv(text, header, rows)


def _cell(value: object) -> object:
    if isinstance(value, str):
        text = value.replace("\r\n", "\n").replace("\r", "\n")  # a bare return would end the row
        return "'" + text if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
    return round(value, 6) if isinstance(value, float) else value
