"""The trained network over temporal composites: six modes, and local keys."""

from functools import cache
from pathlib import Path

import numpy as np

from m21nets.keys.evidence import Evidence, LocalEvidence
from m21nets.keys.model import KeyModel
from m21nets.keys.network import MODES, TINY
from m21nets.keys.steps import sounds_of
from m21nets.score.piece import Piece

WEIGHTS = Path(__file__).parents[1] / "network.npz"
_CHANGE_COST = 0.5


def weigh(piece: Piece) -> Evidence:
    return piece.cached(_predict)[0]


def follow(piece: Piece) -> LocalEvidence:
    return piece.cached(_predict)[1]


def evidence_from(model: KeyModel, piece: Piece) -> tuple[Evidence, LocalEvidence]:
    """What a model, the shipped one or another, makes of a piece."""
    sounds = sounds_of(piece)
    # Starting on C makes even the rounding errors the same in every transposition.
    first = int(sounds.pitch[0])
    edges, verdict = model.judge(sounds._replace(pitch=sounds.pitch - first))
    key, local, tonicized = (np.roll(each, first, -1) for each in verdict[:3])
    # The path with the highest sum of probabilities is the one expected to be right for longest.
    followed = LocalEvidence(edges, local, local, tonicized, _CHANGE_COST)
    return Evidence(MODES, np.log(np.maximum(key, TINY))), followed


def _predict(piece: Piece) -> tuple[Evidence, LocalEvidence]:
    """One run gives the key and the local keys, and most callers want both."""
    return evidence_from(_shipped(), piece)


@cache
def _shipped() -> KeyModel:
    return KeyModel.load(WEIGHTS)
