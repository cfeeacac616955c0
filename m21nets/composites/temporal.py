"""Temporal composites: what is still ringing at each moment."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from m21nets.composites.tonal import Weight, decay_rate, gathered, note_strengths
from m21nets.numeric.arrays import Floats, Ints, sorted_distinct
from m21nets.score.notes import checked_column
from m21nets.score.piece import Piece
from m21nets.score.timing import snap, snap_spans

_LARGEST_EXPONENT = 500  # exp() of this leaves a float64 room for the sum


class TemporalComposites(NamedTuple):
    """`composites[i]` holds the 12 pitch classes, C first, at `times[i]`."""

    times: Floats
    composites: Floats


def decayed_sum(times: Floats, inputs: Floats, rate: float) -> Floats:
    """Running sums of rows that arrive at rising `times` and then decay, in linear time."""
    sums = np.empty(inputs.shape)
    exponent = rate * times
    start = 0
    while start < len(times):
        stop = int(np.searchsorted(exponent, exponent[start] + _LARGEST_EXPONENT, "right"))
        growth = np.exp(exponent[start:stop] - exponent[start])[:, None]
        carried = sums[start - 1] * np.exp(exponent[start - 1] - exponent[start]) if start else 0
        sums[start:stop] = (carried + np.cumsum(inputs[start:stop] * growth, axis=0)) / growth
        start = stop
    return sums


def temporal_composites(
    piece: Piece,
    *,
    half_life: float | None = 4.0,
    weight: Weight = "duration",
    metrical_bias: float = 0.0,
    times: ArrayLike | None = None,
    normalize: bool = True,
) -> TemporalComposites:
    """The composite at each of `times`; by default, whenever a note adds to it or stops."""
    rate = decay_rate(half_life)
    strength = note_strengths(piece, weight, metrical_bias)
    notes, strength = piece.notes[strength > 0], strength[strength > 0]
    onset, end = snap_spans(notes["onset"], notes["onset"] + notes["duration"])
    events = sorted_distinct(onset if weight == "onset" else np.append(onset, end))
    if times is not None:
        asked = checked_column("times", times)
    else:  # by duration, nothing has built up yet at the first onset
        asked = events if weight == "onset" else events[1:]
    moments = sorted_distinct(np.append(events, snap(asked)))

    def arriving(at: Floats, amount: Floats | None) -> Floats | Ints:
        cells = 12 * np.searchsorted(moments, at) + notes["pitch"] % 12
        return np.bincount(cells, amount, minlength=12 * len(moments)).reshape(-1, 12)

    inputs = arriving(onset, strength).astype(np.float64)
    if weight == "duration":
        level = np.cumsum(inputs - arriving(end, strength), axis=0)
        level *= np.cumsum(arriving(onset, None) - arriving(end, None), axis=0) > 0  # exact zeros
        inputs[0] = 0
        inputs[1:] = level[:-1] * gathered(np.diff(moments), rate)[:, None]
    composites = decayed_sum(moments, inputs, rate)[np.searchsorted(moments, snap(asked))]
    if normalize:
        totals = composites.sum(axis=1, keepdims=True)
        np.divide(composites, totals, out=composites, where=totals > 0)
    return TemporalComposites(asked, composites)
