"""The trained model of keys and harmony: its file, and what it predicts of a piece's keys."""

import math
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from m21nets.errors import ReadError
from m21nets.keys.features import feature_names, key_features
from m21nets.keys.layers import Layers
from m21nets.keys.network import KeyPrediction, predict_keys
from m21nets.keys.steps import Sounds, Steps, cut_into_steps
from m21nets.numeric.arrays import Floats
from m21nets.storage import FilePath, load_arrays, save_arrays

WEIGHTS = Path(__file__).with_name("network.npz")
_KIND, _VERSION = "key model", 2


class Prediction(NamedTuple):
    """The keys of a piece, with the notes and steps as the networks saw them.

    Those notes are lowered by `shift` semitones to start on a C, which makes even the rounding
    errors the same in every transposition. The keys are in the same transposition.
    """

    shift: int
    sounds: Sounds
    steps: Steps
    keys: KeyPrediction


class Model:
    """Trained weights by name."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Read a file that `save` wrote, if it was trained on the features that we compute."""
        _, details, arrays = load_arrays(path, _KIND, _VERSION)
        for group, names in feature_names().items():
            if details.get("inputs", {}).get(group) != names:
                raise ReadError(f"{path}: was trained on other {group}; train it again")
        shapes = details["shapes"]
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = zip(shapes, np.split(arrays["weights"], ends[:-1]), strict=True)
        return cls({name: values.reshape(shapes[name]) for name, values in parts})

    def save(self, path: FilePath) -> None:
        """As one array, which loads several times as fast as a hundred small ones."""
        shapes = {name: values.shape for name, values in self.weights.items()}
        joined = np.concatenate([values.ravel() for values in self.weights.values()])
        details = {"inputs": feature_names(), "shapes": shapes}
        save_arrays(path, _KIND, _VERSION, details, {"weights": joined.astype(np.float16)})

    @cached_property
    def key_layers(self) -> Layers:
        return Layers(self.weights, "keys.")

    @cached_property
    def chord_layers(self) -> Layers:
        return Layers(self.weights, "chords.")

    def predict(self, sounds: Sounds, keep_state: bool = False) -> Prediction:
        """The keys of the whole and of each step; `keep_state` is for the chord network."""
        shift = int(sounds.pitch[0])
        sounds = sounds._replace(pitch=sounds.pitch - shift)
        steps = cut_into_steps(sounds)
        features = key_features(sounds, steps)
        keys = predict_keys(self.key_layers, features, keep_state)
        return Prediction(shift, sounds, steps, keys)


@cache
def shipped_model() -> Model:
    """The model that comes with the package."""
    return Model.load(WEIGHTS)
