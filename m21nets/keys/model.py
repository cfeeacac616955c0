"""The trained model of keys and harmony: its file, and what it predicts of a piece's keys."""

import math
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from m21nets.errors import ReadError
from m21nets.keys.features import KeyFeatures, key_features, local_features
from m21nets.keys.layers import Layers
from m21nets.keys.network import KeyPrediction, predict_keys
from m21nets.keys.statistics import statistics_by_tonic, statistics_of
from m21nets.keys.steps import Sounds, Steps, cut_into_steps
from m21nets.keys.styles import key_by_style, style_features, style_shares, with_main_key
from m21nets.numeric.arrays import Floats
from m21nets.storage import FilePath, load_arrays, save_arrays

WEIGHTS = Path(__file__).with_name("network.npz")
_KIND, _VERSION = "key model", 2
_STEPS_AT_EACH_END = 32
_BEYOND_DOUBT = 0.93


class Prediction(NamedTuple):
    """The keys of a piece, with the notes and steps as the networks saw them.

    Those notes are lowered by `shift` semitones to start on a C, which makes even the rounding
    errors the same in every transposition. The keys are in the same transposition.
    """

    shift: int
    sounds: Sounds
    steps: Steps
    keys: KeyPrediction
    styles: dict[str, float]  # the probability of each style that had a say

    @property
    def is_complete(self) -> bool:
        """Whether it has the key of every step."""
        return len(self.keys.local) == len(self.steps.edges) - 1


class Model:
    """Trained weights by name."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: FilePath) -> Model:
        """Read a file that `save` wrote, if it was trained on the features that we compute."""
        _, details, arrays = load_arrays(path, _KIND, _VERSION)
        for group, names in feature_names().items():
            if details.get("inputs", {}).get(group) != names:
                raise ReadError(f"{path}: was trained on other {group}; train it again")
        shapes = details["shapes"]
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = zip(shapes, np.split(arrays["weights"].astype(np.float32), ends[:-1]), strict=True)
        return cls({name: values.reshape(shapes[name]) for name, values in parts})

    def save(self, path: FilePath) -> None:
        """As one uncompressed array, which is the quickest to load."""
        shapes = {name: values.shape for name, values in self.weights.items()}
        parts = [values.astype(np.float16).ravel() for values in self.weights.values()]
        details = {"inputs": feature_names(), "shapes": shapes}
        arrays = {"weights": np.concatenate(parts)}
        save_arrays(path, _KIND, _VERSION, details, arrays, compressed=False)

    @cached_property
    def key_layers(self) -> Layers:
        return Layers(self.weights, "keys.")

    @cached_property
    def chord_layers(self) -> Layers:
        return Layers(self.weights, "chords.")

    def predict(
        self, sounds: Sounds, *, keep_state: bool = False, main_key_only: bool = False
    ) -> Prediction:
        """The keys of the whole and of each step; `keep_state` is for the chord network.

        With `main_key_only`, the network first reads just the two ends of a long piece, along with
        the composites of all of it. Where they leave no doubt, it goes no further.
        """
        shift = int(sounds.pitch[0])
        sounds = sounds._replace(pitch=sounds.pitch - shift)
        steps = cut_into_steps(sounds)
        features = key_features(sounds, steps)

        @cache
        def statistics() -> Floats:
            return statistics_by_tonic(statistics_of(sounds, steps, features), steps)

        def from_features(read: KeyFeatures) -> Prediction:
            keys = predict_keys(self.key_layers, read, keep_state)
            if styles := style_shares(self.weights, style_features(read, keys)):
                revised = key_by_style(self.weights, styles, statistics(), keys.key)
                keys = with_main_key(keys, revised)
            return Prediction(shift, sounds, steps, keys, styles)

        if main_key_only and len(steps.edges) > 3 * _STEPS_AT_EACH_END:
            from_ends = from_features(features.at_both_ends(_STEPS_AT_EACH_END))
            if from_ends.keys.key.max() >= _BEYOND_DOUBT:
                return from_ends
        return from_features(features)


@cache
def shipped_model() -> Model:
    """The model that comes with the package."""
    return Model.load(WEIGHTS)


@cache
def feature_names() -> dict[str, list[str]]:
    """The names of all that the model reads, in order, by group."""
    one_note = Sounds(np.zeros(1), np.ones(1), np.zeros(1, np.intp), None, None)
    steps = cut_into_steps(one_note)
    of_keys, of_frames = key_features(one_note, steps), local_features(one_note, steps)
    return {
        "step composites": list(of_keys.steps.composites),
        "step scalars": list(of_keys.steps.scalars),
        "piece composites": list(of_keys.piece),
        "frame composites": list(of_frames.composites),
        "frame scalars": list(of_frames.scalars),
        "statistics": list(statistics_of(one_note, steps, of_keys)),
    }
