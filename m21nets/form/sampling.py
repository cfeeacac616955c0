"""A piece sampled on a grid of equal steps within each bar."""

from typing import Any, NamedTuple

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ragged_range
from m21nets.score.metre import bar_lengths
from m21nets.score.piece import Piece

STEPS = 24  # in a bar: fine enough for both duple and triple divisions
LETTERS = 7
EPSILON = 1e-6  # quarter notes within which two times are the same
_LONGEST_NOTE = 4 * STEPS  # a pedal note says nothing more after this
NO_PITCH = 128  # above all MIDI numbers


class Samples(NamedTuple):
    """What sounds at each step. All arrays but the first two have a row for each bar."""

    downbeats: Floats  # one more than there are bars; an opening upbeat lies before the first
    bar_rows: Ints  # each bar's row in the table of metrical bars
    letters: Floats  # by step and letter name: how many such notes sound
    top: Ints  # by step: the highest pitch, or -1 in a rest
    top_letter: Ints
    bass: Ints  # by step: the lowest pitch, or -1 in a rest
    bass_letter: Ints
    attacks: Ints  # by step: how many notes begin
    top_attacks: Bools  # by step: whether the highest note begins
    onsets: Floats  # by step: when its first note begins, if any does


def sample(piece: Piece) -> Samples:
    """Sample the notes. Letter names stand for pitches, so that a change of mode changes little."""
    bar_rows, downbeats = _whole_bars(piece)
    count = len(bar_rows)
    size = count * STEPS
    timing = piece.timing
    rows = np.flatnonzero((timing.end > timing.onset) & (timing.end > downbeats[0]))
    onset, end = timing.onset[rows], timing.end[rows]
    first, stop = np.rint(np.interp([onset, end], downbeats, STEPS * np.arange(count + 1)))
    first = np.minimum(first.astype(np.intp), size - 1)
    length = np.clip(stop.astype(np.intp) - first, 1, _LONGEST_NOTE)
    pitch = piece.notes["pitch"][rows].astype(np.intp)
    letter = 4 * piece.notes["tpc"][rows].astype(np.intp) % LETTERS  # a fifth is four steps

    note = np.repeat(np.arange(len(rows)), length)
    step = first[note] + ragged_range(length)
    letters = np.bincount(step * LETTERS + letter[note], minlength=size * LETTERS)
    spelled = pitch * LETTERS + letter
    top, bass = np.full(size, -1), np.full(size, NO_PITCH * LETTERS)
    np.maximum.at(top, step, spelled[note])
    np.minimum.at(bass, step, spelled[note])
    bass[top < 0] = -1
    top_attacks = np.zeros(size, bool)
    top_attacks[first[top[first] == spelled]] = True
    onsets = np.zeros(size)
    onsets[first[::-1]] = onset[::-1]
    by_step: tuple[Any, ...] = (
        *np.divmod(top, LETTERS),
        *np.divmod(bass, LETTERS),
        np.bincount(first, minlength=size),
        top_attacks,
        onsets,
    )
    return Samples(
        downbeats,
        bar_rows,
        letters.reshape(count, STEPS, LETTERS).astype(np.float32),
        *(values.reshape(count, STEPS) for values in by_step),
    )


def _whole_bars(piece: Piece) -> tuple[Ints, Floats]:
    """The bars in which the piece sounds, with each upbeat joined to the bar before it."""
    bars = piece.metrical_bars
    start, full = bars["start"], bar_lengths(bars)
    length = np.diff(start, append=start[-1] + full[-1])
    short = length < full - EPSILON
    upbeat = (bars["missing"] > 0) | (short & (2 * length <= full) & ~np.roll(short, -1))
    sounding = (start + length > piece.notes["onset"][0] + EPSILON) & (start < piece.end - EPSILON)
    rows = np.flatnonzero(sounding & ~upbeat)
    if not len(rows):
        rows = np.flatnonzero(sounding)[:1] if sounding.any() else np.zeros(1, np.intp)
    return rows, np.append(start[rows], start[rows[-1]] + full[rows[-1]])
