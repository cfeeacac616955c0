"""Choices that make a score easier to read: plain rhythms, few layers, and fitting clefs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.note_values import Bar
from m21nets.score.piece import Piece
from m21nets.score.signs import Clef
from m21nets.score.staff_signs import BASS, MIDDLE_C, TREBLE, needs_two_staves
from m21nets.score.staves import Staff

_GRID = 0.25  # quarter notes
_SHORTEST_REST = 0.5
_MOST_AT_ONCE = 5  # chords of different lengths on a staff; verovio takes their cube in time
_MOST_VOICES = 8  # on a staff
_FAR_OUTSIDE = 5  # semitones past middle C, on the other clef's side
_MIDDLE_LINES = {("G", 2): 71, ("F", 4): 50}


def with_plain_rhythms(piece: Piece) -> Piece:
    """The same rows, with each hand of a part that was played in as a line of chords on a grid."""
    if piece.spelled:
        return piece
    notes, (onset, end) = piece.notes.copy(), piece.timing
    notes["onset"], notes["duration"] = onset, end - onset
    for part, name in piece.parts.items():
        own = np.flatnonzero((notes["part"] == part) & (end > onset))
        left_hand = (notes["pitch"][own] < MIDDLE_C) & needs_two_staves(name, notes["pitch"][own])
        for rows in filter(len, (own[left_hand], own[~left_hand])):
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


def with_few_layers(piece: Piece) -> Piece:
    """The same rows; where too many notes overlap for a staff to show, the oldest are cut short."""
    notes, (onset, end) = piece.notes.copy(), piece.timing
    staves: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for row, staff in enumerate(notes[["part", "staff"]].tolist()):
        staves[staff].append(row)
    ends = end.copy()
    for rows in staves.values():
        if len(set(notes["voice"][rows].tolist())) > _MOST_VOICES:
            notes["voice"][rows] = 1
        lasting = [row for row in rows if end[row] > onset[row]]
        ends[lasting] = _ends_in_few_layers(onset[lasting], end[lasting], notes["voice"][lasting])
    notes["onset"], notes["duration"] = onset, ends - onset
    return replace(piece, notes=notes, quantize=None, sequenced=False)


def _ends_in_few_layers(onset: Floats, end: Floats, voice: Ints) -> Floats:
    chords, index = np.unique(np.column_stack([onset, voice, end]), axis=0, return_inverse=True)
    starts, ends = chords[:, 0].tolist(), chords[:, 2].tolist()
    sounding: list[int] = []  # the oldest first
    for chord, start in enumerate(starts):
        sounding = [other for other in sounding if ends[other] > start]
        if len(sounding) < _MOST_AT_ONCE:
            sounding.append(chord)
        elif starts[sounding[0]] < start:
            ends[sounding[0]] = start
            sounding = [*sounding[1:], chord]
        else:  # all were struck together, so it ends with the last of them
            ends[chord] = min(ends[chord], ends[sounding[-1]])
    return np.array(ends)[index.reshape(-1)]


def fitting_clefs(staff: Staff, bars: Sequence[Bar], pitch: Ints) -> list[Clef]:
    """The source's clefs; a guessed one gives way in bars that lie far outside it."""
    by_bar = [
        [row for layer in staff.layers for event in layer.get(bar, ()) for row in event.rows]
        for bar in range(len(bars))
    ]
    usual = staff.clefs[0]
    if not staff.guessed or usual not in (TREBLE, BASS):
        rows = [row for in_bar in by_bar for row in in_bar]
        alone = len(staff.clefs) == 1 and rows
        return [_in_its_octave(usual, float(np.median(pitch[rows])))] if alone else staff.clefs
    other, side = (BASS, -1) if usual == TREBLE else (TREBLE, 1)
    chosen: list[Clef] = []
    for bar, rows in zip(bars, by_bar, strict=True):
        if rows:
            present = chosen[-1]._replace(time=0.0) if chosen else usual
            beyond = side * (pitch[rows].mean() - MIDDLE_C)
            clef = other if beyond > (_FAR_OUTSIDE if present == usual else 0) else usual
            if not chosen or clef != present:
                chosen.append(clef._replace(time=float(bar.start)))
    return chosen or [usual]


def _in_its_octave(clef: Clef, median: float) -> Clef:
    """A guitar, a double bass or a piccolo, shown as it sounds, needs an octave sign."""
    distance = median - _MIDDLE_LINES.get((clef.sign, clef.line), median)
    return (
        clef._replace(octave=int(np.sign(distance)))
        if abs(distance) >= 12 and not clef.octave
        else clef
    )
