"""What a listener who knows the keys expects of a piece, and how far each note departs from it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.by_bar import last_onsets_before
from m21nets.composites.patterns import training_set
from m21nets.composites.temporal import temporal_composites
from m21nets.composites.tonal import Weight
from m21nets.errors import InputError
from m21nets.numeric.arrays import Bools, Floats
from m21nets.score.piece import Piece
from m21nets.score.pitch import tpc_name

HALF_LIFE = 4.0
_LISTENER = Path(__file__).with_name("listener.npz")
_LEAST_EXPECTATION = 0.02  # no note is impossible, so none is infinitely surprising
_NOTES_IN_A_SCALE = 7
_LEAST_IMPLIED = 0.15  # one or two notes do not imply a whole scale


class ImpliedNote(NamedTuple):
    """A pitch class that a passage lacks, and how strongly it is expected; 1 is as if heard."""

    name: str
    pitch_class: int
    expectation: float


def train_default_listener() -> Autoassociator:
    """An autoassociator trained on the 12 major keys, which treats all transpositions alike."""
    return Autoassociator().fit(training_set("major-keys")).averaged_over_keys()


@cache
def default_listener() -> Autoassociator:
    """The same from a file, which is quicker; running this module writes it again."""
    return Autoassociator.load(_LISTENER)


def listener(network: Autoassociator | None) -> Autoassociator:
    """The given network if it can hear pitch classes, or the default one for None."""
    if network is None:
        return default_listener()
    if not isinstance(network, Autoassociator) or len(network.weights) != 12:
        raise InputError("network must be an Autoassociator trained on patterns of 12 values")
    return network


def implied_notes(sounding: Bools, expected: Floats, centre: float) -> list[ImpliedNote]:
    """The pitch classes that do not sound but are among the seven most expected, best first.

    They are spelled near `centre`, the passage's mean place on the line of fifths.
    """
    level = expected.round(9)  # so that equal expectations stand or fall together
    least = np.sort(level)[-_NOTES_IN_A_SCALE]
    implied = ~sounding & (level >= least) & (level >= _LEAST_IMPLIED)
    flattest = round(centre) - 5
    return [
        ImpliedNote(tpc_name(flattest + (7 * pc - flattest) % 12), pc, float(expected[pc]))
        for pc in np.argsort(-level, kind="stable").tolist()
        if implied[pc]
    ]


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
    struck, first, moment = np.unique(piece.timing.onset, return_index=True, return_inverse=True)
    times = last_onsets_before(piece, struck) if weight == "onset" else piece.notes["onset"][first]
    composite = temporal_composites(
        piece, half_life=half_life, weight=weight, times=times, normalize=False
    ).composites
    odds = np.maximum(listener(network).expect(composite), 0) + _LEAST_EXPECTATION
    bits: Floats = np.log2(odds.sum(axis=1)[moment] / odds[moment, piece.notes["pitch"] % 12])
    return bits


if __name__ == "__main__":
    train_default_listener().save(_LISTENER)
