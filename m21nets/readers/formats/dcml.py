"""The notes tables of the DCML corpora, as ms3 writes them. Each staff is a part.

Repeat signs and signatures come from the table of measures, if it lies where the corpora keep it.
"""

import csv
import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from m21nets.errors import ReadError
from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.barring import Barlines
from m21nets.readers.builder import build
from m21nets.readers.content import Content, as_ascii
from m21nets.readers.draft import Draft, DraftPart
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.limits import check_size
from m21nets.score.metre import Metre, checked_metre, quarters_in
from m21nets.score.piece import Piece
from m21nets.score.pitch import MOST_SHARPS
from m21nets.score.signs import Barline, BarlineKind, Ending, KeySignature, Words

_NEEDED = ("mc", "mn", "mc_onset", "timesig", "staff", "voice", "duration", "tpc", "midi")
_NEEDED_OF_MEASURES = ("mc", "keysig", "repeats")
_BARLINES: dict[str, BarlineKind] = {"double": "double", "end": "final"}
_JUMPS = {"start": "D.C.", "segno": "D.S."}
_TITLE_ROWS = 30
_TIES = {1: TIE_START, 0: TIE_START | TIE_STOP, -1: TIE_STOP}


def recognises(suffix: str, opening: bytes) -> bool:
    """A corpus keeps its tables of bars, harmonies and metadata under the same suffix."""
    return {b"tpc", b"midi"} <= set(re.findall(rb"\w+", as_ascii(opening).lower()))


def companions(path: Path) -> list[Path]:
    """Where the table of measures may be: beside the notes, or in a folder beside theirs."""
    name = path.name.replace(".notes.", ".measures.")
    beside = [path.with_name(name)] if name != path.name else []
    folder = path.absolute().parent
    return [*beside, folder.parent / "measures" / name] if folder.name == "notes" else beside


def read(content: Content) -> Piece:
    """The piece in a notes table, with first and second endings one after the other."""
    table = _Table(content, "notes", _NEEDED)
    if not table.lines:
        return build(Draft(content.origin))
    mc, staff, voice = (np.array(table.column(n, _count)) for n in ("mc", "staff", "voice"))
    offset, duration = (4 * np.array(table.column(n, _time)) for n in ("mc_onset", "duration"))
    pitch, tpc = (table.column(name, _integer) for name in ("midi", "tpc"))
    tie = table.column("tied", _tie) if "tied" in table.columns else [0] * len(mc)
    check_size(content.origin, len(mc), bars=int(mc.max()), parts=int(staff.max()))
    barlines = _barlines(table, mc, offset, offset + duration)
    onset = np.array(barlines.edges)[mc - 1] + offset
    heads = np.array([0 * mc, onset, duration, pitch, tpc, staff, voice, tie, table.lines], float)
    parts = [DraftPart(f"Staff {number + 1}") for number in range(staff.max())]
    _mark_endings(parts[0], table, barlines)
    if content.companion:
        origin = f"{content.origin}'s table of measures"
        measures = _Table(Content(content.companion, origin), "measures", _NEEDED_OF_MEASURES)
        _mark_measures(parts, measures, barlines)
    return build(Draft(content.origin, heads.T, parts, barlines))


def _mark_measures(parts: list[DraftPart], measures: _Table, barlines: Barlines) -> None:
    """The signatures, repeat signs, special barlines and jumps in a table of measures."""
    if not measures.lines:
        return
    counts, signatures = measures.column("mc", _count), measures.column("keysig", _integer)
    texts = (measures.texts(name) for name in ("repeats", "barline", "markers", "jump_bwd"))
    edges, last, top, in_force = barlines.edges, len(barlines.edges) - 1, parts[0], None
    for count, sharps, repeat, barline, marker, jump in zip(
        counts, signatures, *texts, strict=True
    ):
        start, end = float(edges[min(count - 1, last)]), float(edges[min(count, last)])
        if sharps != in_force and abs(sharps) <= MOST_SHARPS:
            in_force = sharps
            check_size(measures.content.origin, len(top.signs) * len(parts))
            for part in parts:
                part.mark(0, start, KeySignature(sharps))
        if repeat.startswith("start"):
            top.mark(0, start, Barline("repeat start"))
        if repeat.endswith("end"):
            top.mark(0, end, Barline("repeat end"))
        if barline in _BARLINES:
            top.mark(0, end, Barline(_BARLINES[barline]))
        if marker:
            top.mark(0, end if marker == "fine" else start, Words(marker.title()))
        if jump in _JUMPS:
            top.mark(0, end, Words(_JUMPS[jump]))


def _mark_endings(part: DraftPart, table: _Table, barlines: Barlines) -> None:
    """The endings, by the bars that they hold, and the repeat signs that they imply."""
    if not any(table.columns.get("volta", ())):
        return
    voltas = dict(zip(table.column("mc", _count), table.column("volta", _volta), strict=True))
    before = 0
    for count, volta in sorted(voltas.items()):
        if volta != before:
            time = float(barlines.edges[count - 1])
            part.mark(0, time, Ending(str(volta or "")))
            if volta > before > 0:
                part.mark(0, time, Barline("repeat end"))
        before = volta


def _barlines(table: _Table, mc: Ints, offset: Floats, end: Floats) -> Barlines:
    """Every bar from the first, though the table shows only those in which a note starts."""
    distinct, first_rows = np.unique(mc, return_index=True)
    counts, rows = distinct.tolist(), first_rows.tolist()
    numbers, metres = table.column("mn", _integer, rows), table.column("timesig", _metre, rows)
    late = [0.0] * len(rows)  # how far into its printed bar each encoded bar starts
    if "mn_onset" in table.columns:
        late = (4 * np.array(table.column("mn_onset", _time, rows)) - offset[rows]).tolist()
    starts: list[float] = []
    for name in ("quarterbeats_all_endings", "quarterbeats"):  # the second omits first endings
        if not starts and all(table.columns.get(name, [""])):
            starts = (np.array(table.column(name, _time, rows)) - offset[rows]).tolist()
    if not starts:
        starts = [(counts[0] - 1) * quarters_in(metres[0])]
        for bar, (count, following) in enumerate(pairwise(counts)):
            bars = following - count - (late[bar + 1] > 0)
            starts.append(starts[-1] + bars * quarters_in(metres[bar]) + late[bar + 1] - late[bar])
    for (start, next_start), row in zip(pairwise(starts), rows[1:], strict=True):
        if next_start < start - 1e-6:
            raise table.content.damaged("a bar starts before the last", f"line {table.lines[row]}")

    edges: list[float] = []
    all_numbers: list[int | None] = []
    all_metres: list[Metre | None] = []
    full = quarters_in(metres[0])
    before, next_barline = -full, 0.0
    for count, start, number, metre, into in zip(
        counts, starts, numbers, metres, late, strict=True
    ):
        if silent := count - 1 - len(edges):  # full bars if there is room, or else equal ones
            between = next_barline + full * np.arange(silent)
            if not before < between[0] <= between[-1] < start - 1e-6:
                between = np.linspace(max(before, 0), start, silent + 2)[1:-1]
            edges += between.tolist()
        edges.append(start)
        all_numbers += [*[None] * silent, number]
        all_metres += [*[None] * silent, metre]
        full = quarters_in(metre)
        before, next_barline = start, start + full - into
    edges[0] = 0.0
    last_length = float(end[mc == counts[-1]].max())
    return Barlines([*edges, edges[-1] + last_length], all_numbers, all_metres)


class _Table:
    def __init__(self, content: Content, kind: str, needed: tuple[str, ...]) -> None:
        self.content = content
        lines = content.lines()
        # A spreadsheet may have a title above the table.
        opening = enumerate(lines[:_TITLE_ROWS])
        above = next((n for n, line in opening if all(name in line.lower() for name in needed)), 0)
        lines[:above] = [""] * above
        heading = lines[above]
        delimiter = max("\t;,", key=heading.count)  # a spreadsheet saves with its own
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        try:
            rows = {line: row for line, row in enumerate(reader, 1) if "".join(row).strip()}
        except csv.Error as error:
            raise content.damaged(error, f"line {reader.line_num}") from error
        header = [name.strip().lower() for name in rows.pop(next(iter(rows), 0), [])]
        if missing := [name for name in needed if name not in header]:
            raise ReadError(
                f"{content.origin}: is not a DCML {kind} table, for its first line lacks the "
                f"columns {', '.join(missing)}; choose a .{kind}.tsv file"
            )
        for line, row in rows.items():
            if len(row) < len(header) or (len(row) > len(header) and any(row[len(header) :])):
                raise content.damaged(
                    f"{len(row)} fields for {len(header)} columns", f"line {line}"
                )
        self.lines = list(rows)
        self.columns = dict(zip(header, zip(*rows.values(), strict=False), strict=False))
        if "mc_playthrough" in header or len(set(self.columns.get("piece", ()))) > 1:
            raise ReadError(
                f"{content.origin}: unfolds repeats or joins pieces; choose a .notes.tsv file"
            )

    def texts(self, name: str) -> list[str]:
        """The cells of a column, which are all empty if the table lacks it."""
        return self.column(name, str) if name in self.columns else [""] * len(self.lines)

    def column[Value](
        self, name: str, parse: Callable[[str], Value], rows: list[int] | None = None
    ) -> list[Value]:
        """The values of a column, or of some of its rows; each distinct text is parsed once."""
        cells = self.columns[name] if rows is None else [self.columns[name][row] for row in rows]
        values = {}
        for text in dict.fromkeys(cells):
            try:
                values[text] = parse(text.strip().replace("−", "-"))
            except (ValueError, KeyError, ArithmeticError) as error:
                line = self.lines[self.columns[name].index(text)]
                problem = f"the column {name} cannot hold {text[:20]!r}"
                raise self.content.damaged(problem, f"line {line}") from error
        return list(map(values.__getitem__, cells))


def _integer(text: str) -> int:
    if not (value := float(text)).is_integer() or abs(value) > 1e9:
        raise ValueError(text)
    return int(value)


def _count(text: str) -> int:
    if (value := _integer(text)) < 1:
        raise ValueError(text)
    return value


def _time(text: str) -> float:
    numerator, _, denominator = text.partition("/")
    if not 0 <= (value := float(numerator) / float(denominator or 1)) < 1e9:
        raise ValueError(text)
    return value


def _tie(text: str) -> int:
    return _TIES[_integer(text)] if text else 0


def _volta(text: str) -> int:
    return _integer(text) if text else 0


def _metre(text: str) -> Metre:
    numerator, denominator = text.split("/")
    return checked_metre(int(numerator), int(denominator))
