"""What a listener who knows the keys expects of a piece, and how far each note departs from it."""

from functools import cache

import numpy as np

from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import training_set
from m21nets.composites.temporal import temporal_composites
from m21nets.composites.tonal import Weight
from m21nets.errors import InputError
from m21nets.score.arrays import Floats
from m21nets.score.piece import Piece

HALF_LIFE = 4.0
_LEAST_EXPECTATION = 0.02  # no note is impossible, so none is infinitely surprising


@cache
def default_listener() -> Autoassociator:
    """An autoassociator trained on the 24 keys, which treats all transpositions alike."""
    return Autoassociator().fit(training_set("keys")).averaged_over_keys()


def listener(network: Autoassociator | None) -> Autoassociator:
    """The given network if it can hear pitch classes, or the default one for None."""
    if network is None:
        return default_listener()
    if not isinstance(network, Autoassociator) or len(network.weights) != 12:
        raise InputError("network must be an Autoassociator trained on patterns of 12 values")
    return network


def surprise(
    piece: Piece,
    *,
    network: Autoassociator | None = None,
    half_life: float | None = HALF_LIFE,
    weight: Weight = "duration",
) -> Floats:
    """Bits of surprise for each row of `piece.notes`, given what rang just before its onset.

    Notes struck together do not hear each other. With nothing before it, a note has log2(12) bits.
    """
    piece.require_notes()
    _, first, moment = np.unique(piece.timing.onset, return_index=True, return_inverse=True)
    times = piece.notes["onset"][first]
    if weight == "onset":  # an onset counts from its own instant, so ask at the one before
        last_of_previous = piece.notes["onset"][first[1:] - 1]
        times = np.append(times[0] - 1, last_of_previous)
    heard = temporal_composites(
        piece, half_life=half_life, weight=weight, times=times, normalize=False
    ).composites
    odds = np.maximum(listener(network).expect(heard), 0) + _LEAST_EXPECTATION
    bits: Floats = np.log2(odds.sum(axis=1)[moment] / odds[moment, piece.notes["pitch"] % 12])
    return bits
