"""Viewpoints on all that sounds at each moment, with one sequence for all parts together."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from m21nets.errors import InputError
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.pitch import pitch_name, tpc_name
from m21nets.score.timing import TICKS_PER_QUARTER, ticks
from m21nets.transitions.viewpoints.context import Context

MAX_TICKS = 2_000_000


class Track(NamedTuple):
    """Symbols, each of which holds from its time until the next."""

    times: Floats
    symbols: Sequence[Hashable]


def _sounding(
    context: Context, rows: Ints, onset: Ints, end: Ints, moments: Ints
) -> Iterator[list[tuple[int, int, bool]]]:
    """(pitch, tpc, struck) of all that sounds at each moment, from the bass up."""
    notes = context.piece.notes[rows]
    table = np.column_stack([onset, end, notes["pitch"], notes["tpc"]])
    coming = table[np.argsort(-onset, kind="stable")].tolist()
    ringing: dict[int, tuple[int, int, int]] = {}  # by pitch: struck at, stops at, tpc
    for now in moments.tolist():
        while coming and coming[-1][0] <= now:
            struck, stop, pitch, tpc = coming.pop()
            ringing[pitch] = (struck, max(stop, ringing.get(pitch, (0, stop))[1]), tpc)
        ringing = {pitch: note for pitch, note in ringing.items() if note[1] > now}
        yield [(pitch, tpc, struck == now) for pitch, (struck, _, tpc) in sorted(ringing.items())]


def _timed_notes(context: Context) -> tuple[Ints, Ints, Ints]:
    onset, end = context.piece.timing
    rows = np.flatnonzero(end > onset)
    return rows, ticks(onset[rows]), ticks(end[rows])


def chord(context: Context) -> Track:
    """``"C Eb G"``: the pitch classes that sound whenever a note begins, from C up."""
    rows, onset, end = _timed_notes(context)
    moments = np.unique(onset)
    symbols = [
        " ".join(tpc_name(tpc) for _, tpc in sorted({p % 12: t for p, t, _ in notes}.items()))
        for notes in _sounding(context, rows, onset, end, moments)
    ]
    return Track(moments / TICKS_PER_QUARTER, symbols)


def grid(context: Context) -> Track:
    """``"~C3 Eb4"`` or ``"rest"``: all that sounds at each tick, with ``~`` on held notes."""
    rows, onset, end = _timed_notes(context)
    first = int(onset.min())
    if context.tick:
        tick = max(int(ticks(context.tick)), 1)
        first = round(first / tick) * tick
    else:
        tick = int(np.gcd.reduce(np.append(onset, end) - first))
    onset = (onset - first + tick // 2) // tick
    end = np.maximum((end - first + tick // 2) // tick, onset + 1)
    total = int(end.max())
    if total > MAX_TICKS:
        raise InputError(
            f"{context.piece.origin}: its grid would have {total:,} ticks, over the limit of "
            f"{MAX_TICKS:,}; choose a coarser one, such as tick=0.25 (--tick 0.25)"
        )
    changes = np.unique(np.concatenate([onset, onset + 1, end]))
    symbols: list[str] = []
    sounding = _sounding(context, rows, onset, end, changes[:-1])
    for notes, length in zip(sounding, np.diff(changes).tolist(), strict=True):
        names = ("~" * (not struck) + pitch_name(pitch, tpc) for pitch, tpc, struck in notes)
        symbols += [" ".join(names) or "rest"] * length
    return Track((first + tick * np.arange(total)) / TICKS_PER_QUARTER, symbols)


VERTICAL: dict[str, Callable[[Context], Track]] = {"chord": chord, "grid": grid}
