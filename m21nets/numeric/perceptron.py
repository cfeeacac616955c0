"""Small trained networks that score rows of features, and the files that hold them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.storage import load_arrays, save_arrays

_KIND, _VERSION = "set of perceptrons", 1


@dataclass(frozen=True)
class Perceptron:
    """Linear layers with rectifiers between them. The last row of a layer is its bias.

    >>> Perceptron([np.array([[2.0], [1.0]])])(np.array([[3.0], [4.0]])).tolist()
    [7.0, 9.0]
    """

    layers: Sequence[Floats]

    def __call__(self, rows: Floats) -> Floats:
        """A score for each row of features, or a row of scores if there are several outputs."""
        for layer in self.layers[:-1]:
            rows = rows @ layer[:-1]
            rows += layer[-1]
            np.maximum(rows, 0, out=rows)
        scores: Floats = rows @ self.layers[-1][:-1] + self.layers[-1][-1]
        return scores[:, 0] if scores.shape[1] == 1 else scores


def feature_rows(columns: Sequence[np.typing.ArrayLike]) -> Floats:
    """Columns of one length as the rows that a perceptron takes."""
    return np.array(columns, np.float32).T


def save_perceptrons(path: Path, networks: Mapping[str, Perceptron]) -> None:
    """Save named networks in one file."""
    depths = {name: len(network.layers) for name, network in networks.items()}
    arrays = {
        f"{name}{depth}": layer
        for name, network in networks.items()
        for depth, layer in enumerate(network.layers)
    }
    save_arrays(path, _KIND, _VERSION, depths, arrays)


@cache
def load_perceptrons(path: Path) -> Mapping[str, Perceptron]:
    """The networks of a file, by name."""
    saved = load_arrays(path, _KIND, _VERSION)
    return {
        name: Perceptron([saved.arrays[f"{name}{depth}"] for depth in range(depths)])
        for name, depths in saved.details.items()
    }
