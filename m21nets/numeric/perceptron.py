"""Small trained networks that score named features, and the files that hold them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from m21nets.errors import ReadError
from m21nets.numeric.arrays import Floats
from m21nets.storage import load_arrays, save_arrays

type Features = dict[str, NDArray[Any]]  # named columns, with one value for each example
_KIND, _VERSION = "set of perceptrons", 2


@dataclass(frozen=True)
class Perceptron:
    """Linear layers with rectifiers between them. The last row of a layer is its bias.

    >>> network = Perceptron(("length",), [np.array([[2.0], [1.0]])])
    >>> network({"length": np.array([3.0, 4.0])}).tolist()
    [7.0, 9.0]
    """

    inputs: tuple[str, ...]  # the feature that each row of the first layer weighs
    layers: Sequence[Floats]

    def __call__(self, features: Features) -> Floats:
        """A score for each example, or a row of scores if there are several outputs."""
        if unmatched := features.keys() ^ self.inputs:
            raise ReadError(
                f"the weights and the code disagree about the inputs {sorted(unmatched)}; "
                "reinstall m21nets, or train the model again"
            )
        rows: Floats = np.array([features[name] for name in self.inputs], np.float32).T
        for layer in self.layers[:-1]:
            rows = rows @ layer[:-1]
            rows += layer[-1]
            np.maximum(rows, 0, out=rows)
        scores: Floats = rows @ self.layers[-1][:-1] + self.layers[-1][-1]
        return scores[:, 0] if scores.shape[1] == 1 else scores


type Networks = Mapping[str, Perceptron]


def logistic(log_odds: Floats) -> Floats:
    """Scores as probabilities, without overflow.

    >>> logistic(np.array([0.0, 1e9])).tolist()
    [0.5, 1.0]
    """
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def save_perceptrons(path: Path, networks: Networks) -> None:
    """Save named networks in one file, each with the names of its inputs."""
    details = {}
    arrays: dict[str, Floats] = {}
    for name, network in networks.items():
        details[name] = {"inputs": network.inputs, "layers": len(network.layers)}
        arrays |= {f"{name}{depth}": layer for depth, layer in enumerate(network.layers)}
    save_arrays(path, _KIND, _VERSION, details, arrays)


@cache
def load_perceptrons(path: Path) -> Networks:
    """The networks of a file, by name. Each must have one name for each of its inputs."""
    saved = load_arrays(path, _KIND, _VERSION)
    networks = {}
    for name, details in saved.details.items():
        inputs = tuple(details["inputs"])
        layers = [saved.arrays[f"{name}{depth}"] for depth in range(details["layers"])]
        if not len(set(inputs)) == len(inputs) == len(layers[0]) - 1:
            raise ReadError(f"{path}: the inputs of {name!r} are misnamed; reinstall m21nets")
        networks[name] = Perceptron(inputs, layers)
    return networks
