"""The key network, run with numpy. `corpus_scripts/key_model` trains it in PyTorch.

It is a U-Net: time is halved four times and then restored, which lets a step draw on distant
ones at little cost.
"""

from typing import NamedTuple

import numpy as np

from m21nets.keys.features import KeyFeatures, stacked
from m21nets.keys.layers import Layers, sections
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax

MODES = ("major", "lydian", "mixolydian", "minor", "dorian", "phrygian")
HALVINGS = 4
COARSE_REACHES = (1, 2, 4, 1)
TIME_IN_KEY_SCALE = 4
TINY = 1e-36  # stands for a probability of zero under a logarithm
_SECTION, _OVERLAP = 2048, 128  # steps


class KeyPrediction(NamedTuple):
    """Probabilities, whose last axis is the tonic, and the states that they were read from."""

    key: Floats  # (6, 12), in the order of MODES
    local: Floats  # (steps, 2, 12): major and minor
    tonicized: Floats  # likewise, but an applied chord counts for the key that it points to
    change: Floats  # (steps,): that a new key starts here
    summary: Floats  # (12, POOLS * width + 2): the state of the whole piece
    state: Floats | None  # (steps, 12, width), if asked for


def predict_keys(layers: Layers, features: KeyFeatures, keep_state: bool = False) -> KeyPrediction:
    """The key of the whole, and of each step."""
    composites, scalars = stacked(features.steps.composites), stacked(features.steps.scalars)
    of_piece = layers.dense("piece_composites", stacked(features.piece)[None])
    local, tonicized, change, pooled, states = [], [], [], [], []
    for rows, kept in sections(len(scalars), _SECTION, _OVERLAP):
        state: Floats = of_piece + layers.dense("scalars", scalars[rows, None])
        layers.add("composites", composites[rows], state)
        state = _through_time(layers, np.maximum(state, 0, out=state))[kept]
        local.append(layers.choice("local", state))
        tonicized.append(layers.choice("tonicized", state))
        change.append(layers.event("change", state)[:, 0])
        pooled.append(features.pools[:, rows][:, kept] @ state.reshape(len(state), -1))
        if keep_state:
            states.append(state)

    local_keys = np.concatenate(local)
    time_in_key = (features.pools[0] @ local_keys.reshape(-1, 24)).reshape(2, 12).T
    by_pool = np.sum(pooled, axis=0).reshape(len(features.pools), 12, -1)
    summary = np.hstack([*by_pool, TIME_IN_KEY_SCALE * time_in_key])
    return KeyPrediction(
        _main_key(layers, summary),
        local_keys,
        np.concatenate(tonicized),
        np.concatenate(change),
        summary,
        np.concatenate(states) if keep_state else None,
    )


def _through_time(layers: Layers, state: Floats) -> Floats:
    finer = []
    for level in range(HALVINGS):
        finer.append(layers.block(f"down.{level}", state))
        state = finer[-1][::2].copy()
        state[: len(finer[-1]) // 2] += finer[-1][1::2]
        state *= 0.5
    for index, reach in enumerate(COARSE_REACHES):
        if index == 1:
            state += layers.dense("context", state.mean(axis=0))
        state = layers.block(f"coarse.{index}", state, reach)
    for level in reversed(range(HALVINGS)):
        coarse, state = state, finer.pop()
        state[::2] += coarse
        state[1::2] += coarse[: len(state) // 2]
        state *= 0.5
        state = layers.block(f"up.{level}", state)
    return state


def _main_key(layers: Layers, summary: Floats) -> Floats:
    state = layers.dense("summary", summary[None])
    state = layers.block("decide.1", layers.block("decide.0", state))
    mode_given_key = softmax(layers.dense("mode", state)[0].T.reshape(2, 3, 12), (1,))
    key: Floats = layers.choice("key", state)[0][:, None] * mode_given_key
    return key.reshape(len(MODES), 12)
