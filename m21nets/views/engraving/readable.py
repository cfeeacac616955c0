"""Choices that make a score easier to read: plain rhythms for a player's, and clefs."""

from dataclasses import replace

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.piece import Piece
from m21nets.score.staves import Staff

_GRID = 0.25  # quarter notes
_SHORTEST_REST = 0.5
_MIDDLE_C = 60
_CLEFS_BY_NAME = {"tenor": "tenor", "viola": "alto"}


def with_plain_rhythms(piece: Piece) -> Piece:
    """The same rows, with each part that was played in by hand as one line of chords on a grid."""
    if piece.spelled:
        return piece
    notes, (onset, end) = piece.notes.copy(), piece.timing
    notes["onset"], notes["duration"] = onset, end - onset
    for part in piece.parts:
        if len(rows := np.flatnonzero((notes["part"] == part) & (end > onset))):
            times = _tidied(onset[rows], end[rows], piece.quantize)
            notes["onset"][rows], notes["duration"][rows] = times[0], times[1] - times[0]
    return replace(piece, notes=notes, quantize=None, sequenced=False)


def _tidied(onset: Floats, end: Floats, grid: float | None) -> tuple[Floats, Floats]:
    """Starts and ends. A part that is nearly all on 32nds or sextuplets only loses tiny rests."""
    following = np.append(onset, np.inf)[np.searchsorted(onset, end - 1e-3)]
    times = np.array([onset, end])
    on_grid = [abs(times * division - np.rint(times * division)) < 0.01 for division in (8, 6)]
    if grid or np.any(on_grid, axis=0).all(axis=0).mean() < 0.9:
        return _as_chords(onset, end, grid or _GRID)
    return onset, np.where((following - end < _GRID) & (end % _GRID > 0), following, end)


def _as_chords(onset: Floats, end: Floats, grid: float) -> tuple[Floats, Floats]:
    """Notes struck together end together: at the next chord, unless a real rest comes first."""
    starts, chord = np.unique(np.rint(onset / grid) * grid, return_inverse=True)
    ends = starts + grid
    np.maximum.at(ends, chord, np.rint(end / grid) * grid)
    following = np.append(starts[1:], np.inf)
    ends = np.where(following - ends < _SHORTEST_REST, following, ends)
    return starts[chord], ends[chord]


def clefs(staff: Staff, name: str, pitch: Ints, bars: int) -> list[str]:
    """The clef of each bar: the staff's usual one, except in bars that lie far outside it."""
    usual = _CLEFS_BY_NAME.get(name.strip().lower(), "treble" if staff.treble else "bass")
    other, side = {"treble": ("bass", -1), "bass": ("treble", 1)}.get(usual, (usual, 0))
    chosen, clef = [], usual
    for bar in range(bars):
        rows = [row for layer in staff.layers for event in layer.get(bar, ()) for row in event.rows]
        if rows:
            beyond = side * (pitch[rows].mean() - _MIDDLE_C)
            clef = other if beyond > (5 if clef == usual else 0) else usual
        chosen.append(clef)
    return chosen
