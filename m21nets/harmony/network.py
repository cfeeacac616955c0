"""The chord network, which reads the frames of a piece and the state of the key network."""

from typing import NamedTuple

import numpy as np

from m21nets.keys.features import local_features, stacked
from m21nets.keys.layers import Layers, sections
from m21nets.keys.model import Prediction
from m21nets.keys.steps import Steps, cut_into_frames
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax

FRAME_REACHES = (1, 2, 4, 7, 1)
_SECTION = 1024  # frames


class ChordPrediction(NamedTuple):
    """Probabilities for each frame."""

    frames: Steps
    chord: Floats  # (frames, CHORD_QUALITIES, 12): on each root
    position: Floats  # (frames, POSITIONS, 12): given the root
    change: Floats  # (frames,): that a new chord or position starts here
    cadence: Floats  # (frames, CADENCES): that the goal chord of such a cadence starts here


def predict_chords(layers: Layers, keys: Prediction) -> ChordPrediction:
    """The chord and the cadence of each frame, given a prediction that has kept its state."""
    sounds, steps, key_state = keys.sounds, keys.steps, keys.keys.state
    assert key_state is not None
    frames = cut_into_frames(sounds, steps)
    composites, scalars = map(stacked, local_features(sounds, frames))
    step_of_frame = steps.of_note[frames.first_notes]
    outputs = []
    for rows, kept in sections(len(scalars), _SECTION, sum(FRAME_REACHES)):
        state = layers.dense("scalars", scalars[rows, None]).repeat(12, axis=1)
        layers.add("composites", composites[rows], state)
        np.maximum(state, 0, out=state)
        first, last = step_of_frame[rows][[0, -1]]
        state += layers.dense("key_state", key_state[first : last + 1])[step_of_frame[rows] - first]
        for index, reach in enumerate(FRAME_REACHES):
            state = layers.block(f"blocks.{index}", state, reach)
        state = state[kept]
        position = softmax(layers.dense("position", state).swapaxes(1, 2), (1,))
        change, cadence = layers.event("change", state)[:, 0], layers.event("cadence", state)
        outputs.append((layers.choice("chord", state), position, change, cadence))
    return ChordPrediction(frames, *map(np.concatenate, zip(*outputs, strict=True)))
