"""Groups from a column of the user's own table, as a spreadsheet saves it."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from m21nets.errors import InputError, ReadError
from m21nets.readers.content import Content
from m21nets.readers.files import file_and_number
from m21nets.score.limits import MAX_MEGABYTES, check_bytes
from m21nets.score.piece import Piece
from m21nets.storage import FilePath, full_path

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20  # that may stand above the header
_NUMBER_COLUMN = "piece"  # as in pieces.csv


class Metadata(NamedTuple):
    """A table, and the column that names the groups."""

    origin: str
    header: list[str]
    rows: dict[int, list[str]]  # by their numbers in a spreadsheet
    column: int


def read_metadata(path: FilePath, by: str) -> Metadata:
    """Read a CSV file. Its header is the first row that has a cell called `by`."""
    try:
        check_bytes(str(path), full_path(path).stat().st_size, MAX_MEGABYTES)
        data = full_path(path).read_bytes()
    except OSError as error:
        raise ReadError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ReadError(f"{path}: is a workbook; choose File > Save As > CSV")
    lines, wanted = Content(data, str(path)).lines(), _normalized(by)
    try:
        for number, line in enumerate(lines[:_TITLE_LINES], 1):
            for delimiter in _DELIMITERS:
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                header = list(map(_normalized, cells))
                if wanted in header and sum(map(bool, header)) > 1:
                    table = csv.reader(lines[number:], delimiter=delimiter, skipinitialspace=True)
                    padded = (row + [""] * len(header) for row in table)
                    rows = dict(enumerate(padded, number + 1))
                    return Metadata(str(path), header, rows, header.index(wanted))
    except csv.Error as error:
        raise ReadError(f"{path}: is no table ({error}); save it again as CSV") from error
    first = next((line for line in lines if line.strip()), "")
    raise InputError(
        f"{path}: has no column {by!r} beside one of file names; its first line is {first[:200]!r}"
    )


def groups_of(metadata: Metadata, pieces: Sequence[Piece]) -> tuple[list[str | None], list[str]]:
    """The group of each piece, if it has one; and a message for each row that names no piece."""
    named: defaultdict[str, set[int]] = defaultdict(set)
    for index, piece in enumerate(pieces):
        for name in _names(piece):
            named[name].add(index)
    others = [column for column in range(len(metadata.header)) if column != metadata.column]
    readings = [_match(metadata, column, named) for column in others]
    # The column of files is the one that tells the most pieces apart.
    matches = max(
        readings, key=lambda found: len(set(map(frozenset, found.values())) - {frozenset()})
    )
    if not any(matches.values()):
        raise InputError(
            f"{metadata.origin}: no column holds the names, paths or titles of these pieces, "
            f"such as {PurePosixPath(pieces[0].origin).name}"
        )
    spellings: dict[str, str] = {}
    chosen: dict[int, tuple[int, str]] = {}  # the line and the group of each piece
    # A row for one tune of a book, or a longer path, prevails over a row that fits more pieces.
    for line, found in sorted(matches.items(), key=lambda item: (len(item[1]), item[0])):
        if text := " ".join(metadata.rows[line][metadata.column].split()):
            group = spellings.setdefault(_normalized(text), text)
            for index in found:
                first_line, first_group = chosen.setdefault(index, (line, group))
                if first_group != group and len(matches[first_line]) == len(found):
                    raise InputError(
                        f"{metadata.origin}: rows {first_line} and {line} give "
                        f"{pieces[index].origin} two groups; give each file's folder too"
                    )
    unused = [f"{metadata.origin}, row {n}: fits no piece" for n, fit in matches.items() if not fit]
    return [chosen[index][1] if index in chosen else None for index in range(len(pieces))], unused


def _match(metadata: Metadata, column: int, named: dict[str, set[int]]) -> dict[int, set[int]]:
    """The pieces that each row stands for, if this column names them."""
    header, matches = metadata.header, {}
    for line, row in metadata.rows.items():
        if any(cell.strip() for cell in row):
            number = row[header.index(_NUMBER_COLUMN)].strip() if _NUMBER_COLUMN in header else ""
            # The table may give more of a path than the command did.
            names = (n for end in _endings(row[column]) for n in (f"{end}#{number}", end))
            matches[line] = next((named[name] for name in names if name in named), set())
    return matches


def _names(piece: Piece) -> set[str]:
    """What a table may call a piece: the end of its path, with or without a suffix; its title."""
    file, number = file_and_number(piece.origin)
    stem = file.removesuffix(PurePosixPath(file).suffix)
    ends = _endings(file) + _endings(stem)
    return {*ends, *(f"{end}#{number or 1}" for end in ends), _normalized(piece.title)} - {""}


def _endings(path: str) -> list[str]:
    """A path, and then without each of its leading folders in turn."""
    path = _normalized(path)
    return [path, *(_normalized(path[cut.end() :]) for cut in re.finditer("[/:]", path))]


def _normalized(text: str) -> str:
    """Without the differences that typing makes, or a spreadsheet: it saves 007 as 7."""
    words = " ".join(unicodedata.normalize("NFC", text).casefold().replace("\\", "/").split())
    return words.lstrip("0") or "0" if words.isdecimal() else words
