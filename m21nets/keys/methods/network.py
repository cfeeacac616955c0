"""The trained network over temporal composites: six modes, and local keys."""

from weakref import WeakKeyDictionary

import numpy as np

from m21nets.keys.evidence import Evidence, LocalEvidence
from m21nets.keys.model import Prediction, shipped_model
from m21nets.keys.network import MODES, TINY
from m21nets.keys.steps import sounds_of
from m21nets.score.piece import Piece

# A change of key costs this much, and more where the network finds one unlikely.
_LEAST_COST, _COST_OF_SURPRISE = 0.0, 0.5
# The network's state is far larger than the piece. So it is kept for the chord network only from
# the latest piece, and only if that has no more notes than this.
_MOST_NOTES_KEPT = 20_000
_latest: WeakKeyDictionary[Piece, Prediction] = WeakKeyDictionary()


def weigh(piece: Piece) -> Evidence:
    return piece.cached(_evidence)[0]


def follow(piece: Piece) -> LocalEvidence:
    return piece.cached(_evidence)[1]


def prediction_with_state(piece: Piece) -> Prediction:
    """What the chord network goes on from."""
    return _latest.get(piece) or shipped_model().predict(sounds_of(piece), keep_state=True)


def evidence_from(prediction: Prediction) -> tuple[Evidence, LocalEvidence]:
    """The evidence for the main key and for the local keys, at the pitch of the piece."""
    keys = prediction.keys
    key, local, tonicized = (
        np.roll(each, prediction.shift, -1) for each in (keys.key, keys.local, keys.tonicized)
    )
    costs = _LEAST_COST - _COST_OF_SURPRISE * np.log(keys.change + TINY)
    # The path with the highest sum of probabilities is the one expected to be right for longest.
    followed = LocalEvidence(prediction.steps.edges, local, local, costs, tonicized)
    return Evidence(MODES, np.log(np.maximum(key, TINY))), followed


def _evidence(piece: Piece) -> tuple[Evidence, LocalEvidence]:
    """One run gives the key and the local keys, and most callers want both."""
    if len(piece) > _MOST_NOTES_KEPT:
        return evidence_from(shipped_model().predict(sounds_of(piece)))
    prediction = prediction_with_state(piece)
    _latest.clear()
    _latest[piece] = prediction
    return evidence_from(prediction)
