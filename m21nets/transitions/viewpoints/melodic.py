"""Viewpoints with a symbol for each note of a voice.

Each function gets the rows of all voices end to end. One that looks back gives a value for the
first note of a voice too, which is then dropped.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.key import scale_fifths
from m21nets.score.pitch import tpc_name
from m21nets.score.timing import snap
from m21nets.transitions.viewpoints.context import Context


class Melodic(NamedTuple):
    """How to make symbols, and how many earlier notes each of them needs."""

    symbols: Callable[[Context, Ints], Sequence[Hashable]]
    context_notes: int = 0


def _changes(values: Table) -> Ints:
    changes: Table = np.diff(values.astype(np.int64), prepend=0)
    return changes


def _durations(context: Context, rows: Ints) -> Floats:
    onset, end = context.piece.timing
    return snap(end[rows] - onset[rows])


def pitch(context: Context, rows: Ints) -> list[str]:
    """``"Ab4"``"""
    return context.piece.note_names(rows)


def pitch_class(context: Context, rows: Ints) -> list[str]:
    """``"Ab"``"""
    return list(map(tpc_name, context.piece.notes["tpc"][rows].tolist()))


def interval(context: Context, rows: Ints) -> list[int]:
    """Semitones from the note before."""
    return list(_changes(context.piece.notes["pitch"][rows]).tolist())


def diatonic_interval(context: Context, rows: Ints) -> list[int]:
    """Steps of the staff from the note before: 1 for a second up, -2 for a third down."""
    notes = context.piece.notes
    semitones, fifths = _changes(notes["pitch"][rows]), _changes(notes["tpc"][rows])
    return list(((7 * semitones - fifths) // 12).tolist())


def contour(context: Context, rows: Ints) -> list[str]:
    """``"up"``, ``"down"`` or ``"same"``"""
    signs = np.sign(_changes(context.piece.notes["pitch"][rows]))
    return [("same", "up", "down")[sign] for sign in signs.tolist()]


def degree(context: Context, rows: Ints) -> list[str]:
    """``"3"`` or ``"#4"``: the degree in the scale of the local key."""
    piece = context.piece
    keys = context.keys_at(piece.notes["onset"][rows])
    scales = {key: scale_fifths(key.mode) for key in set(keys)}
    symbols = []
    for key, tpc in zip(keys, piece.notes["tpc"][rows].tolist(), strict=True):
        fifths, scale = tpc - key.tpc, scales[key]
        if not piece.spelled:  # take the spelling that lies nearest to the scale
            flattest = min(scale) - 1
            fifths = flattest + (fifths - flattest) % 12
        step = 4 * fifths % 7
        sharps = (fifths - scale[step]) // 7
        symbols.append("#" * sharps + "b" * -sharps + str(step + 1))
    return symbols


def duration(context: Context, rows: Ints) -> list[float]:
    """Quarter notes."""
    return list(_durations(context, rows).tolist())


def duration_ratio(context: Context, rows: Ints) -> list[float]:
    """This duration over the one before."""
    durations = _durations(context, rows)
    return list(snap(durations / np.roll(durations, 1)).tolist())


MELODIC = {
    "pitch": Melodic(pitch),
    "pitch-class": Melodic(pitch_class),
    "interval": Melodic(interval, 1),
    "diatonic-interval": Melodic(diatonic_interval, 1),
    "contour": Melodic(contour, 1),
    "degree": Melodic(degree),
    "duration": Melodic(duration),
    "duration-ratio": Melodic(duration_ratio, 1),
}
