"""The whole trained model: a committee of networks, and a linear model for each idiom."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from m21nets.keys.features import features_of
from m21nets.keys.idioms import IdiomModel
from m21nets.keys.network import IDIOMS, Committee, Verdict
from m21nets.keys.steps import Sounds, cut_into_steps
from m21nets.keys.tallies import tallies_of
from m21nets.numeric.arrays import Floats
from m21nets.storage import FilePath, load_arrays, save_arrays

_KIND, _VERSION = "key model", 1
# Short music is the hardest to judge and costs the least, so more members hear it.
_MEMBER_STEPS, _FEWEST_MEMBERS = 200, 2
_WORTH_ASKING = 0.02  # the least probability of an idiom at which its model has a say


class KeyModel:
    """Trained weights by name; those of the networks have a first axis for the member."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights

    @classmethod
    def load(cls, path: FilePath) -> "KeyModel":
        """Read a file that `save` wrote."""
        _, shapes, arrays = load_arrays(path, _KIND, _VERSION)
        ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
        parts = zip(shapes, np.split(arrays["weights"].astype(np.float32), ends[:-1]), strict=True)
        return cls({name: values.reshape(shapes[name]) for name, values in parts})

    def save(self, path: FilePath) -> None:
        """As one array, which loads several times as fast as a hundred small ones."""
        shapes = {name: values.shape for name, values in self.weights.items()}
        joined = np.concatenate([values.ravel() for values in self.weights.values()])
        save_arrays(path, _KIND, _VERSION, shapes, {"weights": joined.astype(np.float16)})

    @cached_property
    def committee(self) -> Committee:
        return Committee.of({n: w for n, w in self.weights.items() if not n.startswith(IDIOMS)})

    def judge(self, sounds: Sounds) -> tuple[Floats, Verdict]:
        """The edges of the steps, and the keys of the whole and of each step."""
        steps = cut_into_steps(sounds)
        features = features_of(sounds, steps)
        members = max(_MEMBER_STEPS // len(features.step_facts), _FEWEST_MEMBERS)
        heard = self.committee[:members].judge(features)
        asked = {name: p for name, p in zip(IDIOMS, heard.idiom, strict=True) if p >= _WORTH_ASKING}
        if not asked:
            return steps.edges, heard
        tallies = tallies_of(sounds, steps, features)
        neither = max(1 - sum(asked.values()), 0)
        key, local = neither * heard.key, neither * heard.local
        for name, probability in asked.items():
            model = IdiomModel(*(self.weights[f"{name}.{part}"] for part in IdiomModel._fields))
            revised = model.revise(heard, tallies)
            key = key + probability * revised.key
            local = local + probability * revised.local
        return steps.edges, heard._replace(key=key, local=local)
