"""A few notes of one line on a small staff, or a sketch of their contour if there is no font.

A *height* counts lines and spaces up from the middle line of the staff, which is at y = 0.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from m21nets.export.palette import INK, MUTED, NEUTRAL
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.score.pitch import alteration_of
from m21nets.score.staff_signs import signature
from m21nets.transitions.structure.lines import staff_positions
from m21nets.views.maps.font import UNITS_PER_SPACE, outlines
from m21nets.views.maps.rhythm import REST, Value, written_values
from m21nets.views.maps.shapes import Glyph, Path, Shape, Text, polyline, rounded

SPACE = 5.0  # between two lines of the staff; the sizes below are in such spaces
_HEAD, _ACCIDENTAL, _CLEF, _DOT, _BARLINE, _FLAG = 1.25, 1.15, 3.2, 0.6, 0.9, 0.6
_ADVANCE = {-2: 3.4, -1: 3.0, 0: 2.6, 1: 2.2}  # by flags
_LEAST_ADVANCE = 1.85
_STEM, _BEAMED_STEM = 3.3, 2.7
_BEAM, _BEAM_PITCH, _STEEPEST_BEAM = 0.48, 0.75, 0.2
_MIDDLE_LINES = {"treble": 41, "bass": 29}  # B4 and D3, in steps from the C of MIDI note 0
_CLEF_HEIGHTS = {"treble": -2, "bass": 2}
_SHARP_HEIGHTS, _FLAT_HEIGHTS = (4, 1, 5, 2, -1, 3, 0), (0, 3, -1, 2, -2, 1, -3)  # in the treble
_VALUES_PER_NOTE = 1.2  # rests and ties take room too
_STEP = SPACE / 2  # pixels from one height to the next
_SKETCH_STEP, _SKETCH_HEIGHT = 9.0, 28.0  # pixels


class Staff(NamedTuple):
    """Shapes, and the room that they take to the right of, above and below their origin."""

    shapes: list[Shape]
    width: float
    above: float
    below: float


class _Note(NamedTuple):
    value: Value
    x: float  # of the left of its head, in spaces
    height: int


def staff_of(piece: Piece, rows: Ints, most: int) -> Staff:
    """The first `most` of some notes, with an ellipsis if there are more."""
    shown = rows[:most]
    if outlines():
        values = written_values(piece, shown)[: int(most * _VALUES_PER_NOTE)]
        shown = shown[: max(value.note for value in values) + 1]
        staff = _engraved(piece, shown, values)
    else:
        staff = _sketched(piece, shown)
    if len(shown) == len(rows):
        return staff
    more = Text(staff.width + 2, 3, "…", 12, MUTED)
    return staff._replace(shapes=[*staff.shapes, more], width=staff.width + more.width + 2)


def _sketched(piece: Piece, rows: Ints) -> Staff:
    notes = piece.notes[rows]
    pitch = notes["pitch"] - (notes["pitch"].max() + notes["pitch"].min()) / 2
    y = -pitch * min(_SKETCH_HEIGHT / max(np.ptp(pitch), 1), SPACE / 2)
    waits = np.sqrt(np.diff(notes["onset"]).clip(1e-3))  # longer notes take more room
    steps = _SKETCH_STEP * (waits / np.median(waits) if len(waits) else waits).clip(0.7, 2)
    points = list(zip((3 + np.append(0, steps.cumsum())).tolist(), y.tolist(), strict=True))
    dots = "".join(rounded(x - 2.5, y - 2.5, 5, 5, 2.5) for x, y in points)
    shapes: list[Shape] = [Path(polyline(points), stroke=NEUTRAL, width=1.2), Path(dots, INK)]
    return Staff(shapes, points[-1][0] + 3, _SKETCH_HEIGHT / 2 + 4, _SKETCH_HEIGHT / 2 + 4)


def _engraved(piece: Piece, rows: Ints, values: Sequence[Value]) -> Staff:
    tpc = piece.notes["tpc"][rows].tolist()
    steps = piece.cached(staff_positions)[rows].tolist()
    middle = (max(steps) + min(steps)) / 2
    clef = min(_MIDDLE_LINES, key=lambda name: abs(_MIDDLE_LINES[name] - middle))
    pen = _Pen(clef, _signature_at(piece, int(rows[0])))
    heights = [step - _MIDDLE_LINES[clef] for step in steps]
    for _, bar in groupby(values, key=lambda value: value.bar):
        pen.begin_bar(with_line=piece.metred)
        for group in _beamed(list(bar)):
            pen.write(group, heights, tpc)
    return pen.finish()


def _signature_at(piece: Piece, row: int) -> int:
    onset, part = piece.notes["onset"][row], piece.notes["part"][row]
    in_force = [s for s in piece.notation.signatures if s.time <= onset and s.part in (0, part)]
    return min(max(in_force[-1].sharps if in_force else piece.cached(signature), -7), 7)


def _beamed(values: Sequence[Value]) -> Iterator[list[Value]]:
    """The values of a bar in groups that share a beam; others stand alone."""
    for (_, joined), run in groupby(values, key=lambda v: (v.beat, v.flags > 0 and v.note != REST)):
        if joined:
            yield list(run)
        else:
            yield from ([value] for value in run)


class _Pen:
    """Writes from left to right, and keeps track of the accidentals and of the room taken."""

    def __init__(self, clef: str, sharps: int) -> None:
        self._glyphs: list[Shape] = []
        self._lines: list[str] = []  # stems, barlines and ledger lines
        self._solids: list[str] = []  # beams and ties
        self._lowest, self._highest = -7.0, 7.0
        self._sharps = sharps
        self._alterations: dict[int, int] = {}  # by height, in this bar
        self._last: _Note | None = None
        self._x = 0.3
        self._put(clef, self._x, _CLEF_HEIGHTS[clef])
        self._x += _CLEF
        for height in (_SHARP_HEIGHTS if sharps > 0 else _FLAT_HEIGHTS)[: abs(sharps)]:
            self._put(
                f"accidental{1 if sharps > 0 else -1}", self._x, height - 2 * (clef == "bass")
            )
            self._x += 0.85
        self._x += 0.8

    def begin_bar(self, with_line: bool) -> None:
        if self._last and with_line:
            self._upright(self._x, -4, 4)
            self._x += _BARLINE
            self._alterations = {}

    def write(self, group: Sequence[Value], heights: Sequence[int], tpc: Sequence[int]) -> None:
        """A rest, a note, or several under one beam."""
        value = group[0]
        if value.note == REST:
            self._put(f"rest{value.flags}", self._x, 2 if value.flags == -2 else 0)
            self._advance(value, 1)
            return
        notes = [self._head(each, heights[each.note], tpc[each.note]) for each in group]
        extremes = max(note.height for note in notes) + min(note.height for note in notes)
        direction = 1 if extremes < 0 else -1
        if value.stem and value.flags > -2:
            self._stems(notes, direction)

    def finish(self) -> Staff:
        """All that has been written, on its five lines."""
        width = SPACE * self._x
        staff = "".join(_level(0, height, self._x) for height in range(-4, 5, 2))
        shapes: list[Shape] = [
            Path(staff, stroke=MUTED, width=0.5),
            Path("".join(self._lines), stroke=INK, width=0.7),
            Path("".join(self._solids), INK),
        ]
        return Staff(shapes + self._glyphs, width, _STEP * self._highest, -_STEP * self._lowest)

    def _head(self, value: Value, height: int, tpc: int) -> _Note:
        alteration = alteration_of(tpc)
        # The signature gives a letter the spelling that lies among its own seven fifths.
        by_signature = alteration_of((tpc - self._sharps + 1) % 7 + self._sharps - 1)
        if not value.tied_back and self._alterations.get(height, by_signature) != alteration:
            self._alterations[height] = alteration
            self._put(f"accidental{min(max(alteration, -2), 2)}", self._x - 0.1, height, reach=3)
            self._x += _ACCIDENTAL + 0.6 * (alteration < -1)
        note = _Note(value, self._x, height)
        self._put({-2: "whole", -1: "half"}.get(value.flags, "black"), note.x, height, reach=1)
        for ledger in (*range(6, height + 1, 2), *range(-6, height - 1, -2)):
            self._lines.append(_level(note.x - 0.3, ledger, _HEAD + 0.6))
        if value.tied_back and self._last:
            self._tie(self._last.x + _HEAD, note.x, height)
        self._advance(value, height | 1)
        self._last = note
        return note

    def _advance(self, value: Value, dot_height: int) -> None:
        for dot in range(value.dots):
            self._put("dot", self._x + _HEAD + 0.3 + _DOT * dot, dot_height)
        self._x += _ADVANCE.get(value.flags, _LEAST_ADVANCE) + _DOT * value.dots

    def _stems(self, notes: Sequence[_Note], direction: int) -> None:
        """The stems of a group, up for 1 and down for -1, with their flags or beams."""
        xs = [note.x + (_HEAD - 0.07 if direction > 0 else 0.07) for note in notes]
        most = max(max(note.value.flags for note in notes), 1)
        length = 2 * ((_STEM if len(notes) == 1 else _BEAMED_STEM) + (most - 1) * _BEAM_PITCH / 2)
        slope = (notes[-1].height - notes[0].height) / 2 / (xs[-1] - xs[0] or 1)
        slope = min(max(slope, -2 * _STEEPEST_BEAM), 2 * _STEEPEST_BEAM)
        levels = [direction * (note.height - slope * x) for note, x in zip(notes, xs, strict=True)]
        base = direction * (max(levels) + length)
        for note, x in zip(notes, xs, strict=True):
            self._upright(x, note.height, base + slope * x)
        self._reach(*sorted(base + slope * x for x in (xs[0], xs[-1])))
        value, middle = notes[0].value, (xs[0] + xs[-1]) / 2
        if len(notes) == 1 and value.flags > 0:
            self._put(f"flag{value.flags}{'up' if direction > 0 else 'down'}", xs[0], base)
            self._x += _FLAG * (direction > 0)
        for level in range(most if len(notes) > 1 else 0):
            edge = base - direction * 2 * _BEAM_PITCH * level
            for left, right in _beam_spans([note.value.flags > level for note in notes], xs):
                self._beam(left, edge + slope * left, right - left, slope, direction)
        if tuplet := next((note.value.tuplet for note in notes if note.value.tuplet > 1), None):
            beyond = base + slope * middle + (0.8 if direction > 0 else -3.6)
            self._put(f"tuplet{tuplet}", middle - 0.5, beyond, reach=2.5)

    def _beam(self, left: float, height: float, width: float, slope: float, direction: int) -> None:
        """From its outer left corner; it thickens towards the heads."""
        (x, y), (across, down) = _point(left, height), _point(width, slope * width)
        thickness, edge = direction * _BEAM * SPACE, f"{across:.1f} {down:.1f}"
        self._solids.append(f"M{x:.1f} {y:.1f}v{thickness:g}l{edge}v{-thickness:g}z")

    def _tie(self, left: float, right: float, height: int) -> None:
        side = 1 if height >= 0 else -1
        (x1, y), (x2, _) = _point(left, height + side), _point(right, height + side)
        middle, rise = (x1 + x2) / 2, -side * SPACE
        self._solids.append(
            f"M{x1:.1f} {y:.1f}Q{middle:.1f} {y + rise:.1f} {x2:.1f} {y:.1f}"
            f"Q{middle:.1f} {y + 0.6 * rise:.1f} {x1:.1f} {y:.1f}z"
        )

    def _put(self, name: str, x: float, height: float, reach: float = 0) -> None:
        self._glyphs.append(Glyph(name, *_point(x, height), SPACE / UNITS_PER_SPACE))
        self._reach(height - reach, height + reach)

    def _upright(self, x: float, start: float, stop: float) -> None:
        self._lines.append(f"M{SPACE * x:.1f} {-_STEP * start:.1f}V{-_STEP * stop:.1f}")

    def _reach(self, low: float, high: float) -> None:
        self._lowest, self._highest = min(self._lowest, low), max(self._highest, high)


def _point(x: float, height: float) -> tuple[float, float]:
    return SPACE * x, -_STEP * height


def _level(left: float, height: float, width: float) -> str:
    """The path data of a line of the staff, or of a ledger line."""
    return f"M{SPACE * left:.1f} {-_STEP * height:.1f}h{SPACE * width:.1f}"


def _beam_spans(beamed: Sequence[bool], xs: Sequence[float]) -> Iterator[tuple[float, float]]:
    """One level of beams: from stem to stem, and a stub where neither neighbour has the level."""
    for (left, one), (right, other) in pairwise(zip(xs, beamed, strict=True)):
        if one and other:
            yield left - 0.07, right + 0.07
    around = [False, *beamed, False]
    for index, x in enumerate(xs):
        if beamed[index] and not around[index] and not around[index + 2]:
            yield (x - 1, x) if index else (x, x + 1)
