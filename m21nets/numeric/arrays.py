"""Names for the array types that pass between modules, and their distinct values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Table = NDArray[Any]  # a structured array


def sorted_distinct(values: ArrayLike) -> NDArray[Any]:
    """``np.unique``, whose plain form spends 10 ms of a command on importing masked arrays.

    >>> sorted_distinct([3, 1, 3]).tolist()
    [1, 3]
    """
    distinct: NDArray[Any] = np.unique(values, return_counts=True)[0]
    return distinct
