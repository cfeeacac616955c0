"""The trained network over temporal composites: six modes, and local keys."""

from weakref import WeakKeyDictionary

import numpy as np

from m21nets.keys.evidence import Evidence, LocalEvidence
from m21nets.keys.model import Prediction, shipped_model
from m21nets.keys.network import MODES, TINY
from m21nets.keys.steps import sounds_of
from m21nets.score.piece import Piece

# A change of key must gain so many steps in the right key, and so many more for each nat of the
# network's surprise. Analysts mark briefer keys in shorter music, so there the second part shrinks.
_LEAST_COST, _COST_OF_SURPRISE = 0.3, 2.5
_FULL_LENGTH = 800  # steps
# The network's state is far larger than the piece. So a prediction is kept only for
# the latest piece, and only if that has no more notes than this.
_MOST_NOTES_KEPT = 20_000
_latest: WeakKeyDictionary[Piece, Prediction] = WeakKeyDictionary()


def weigh(piece: Piece) -> Evidence:
    return piece.cached(_main_evidence)


def follow(piece: Piece) -> LocalEvidence:
    return piece.cached(_local_evidence)


def prediction_of(
    piece: Piece, *, main_key_only: bool = False, needs_state: bool = False
) -> Prediction:
    """What the shipped model makes of a piece. One run serves all that can share it."""
    if not main_key_only and (known := _latest.get(piece)):
        return known
    sounds, keep = sounds_of(piece), len(piece) <= _MOST_NOTES_KEPT
    prediction = shipped_model().predict(
        sounds, keep_state=keep or needs_state, main_key_only=main_key_only
    )
    if keep and prediction.is_complete:
        _latest.clear()
        _latest[piece] = prediction
    return prediction


def local_evidence_from(prediction: Prediction) -> LocalEvidence:
    """At the pitch of the piece."""
    keys = prediction.keys
    local, tonicized = (
        np.roll(each, prediction.shift, -1) for each in (keys.local, keys.tonicized)
    )
    length = min(len(local) / _FULL_LENGTH, 1)
    costs = _LEAST_COST - _COST_OF_SURPRISE * length * np.log(keys.change + TINY)
    # The path with the highest sum of probabilities is the one expected to be right for longest.
    return LocalEvidence(prediction.steps.edges, local, local, costs, tonicized)


def _main_evidence(piece: Piece) -> Evidence:
    prediction = prediction_of(piece, main_key_only=True)
    key = np.roll(prediction.keys.key, prediction.shift, -1)
    return Evidence(MODES, np.log(np.maximum(key, TINY)))


def _local_evidence(piece: Piece) -> LocalEvidence:
    return local_evidence_from(prediction_of(piece))
