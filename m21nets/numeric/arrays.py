"""Names for the array types that pass between modules, and their distinct values."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Table: TypeAlias = NDArray[Any]  # a structured array


def sorted_distinct(values: ArrayLike) -> NDArray[Any]:
    """``np.unique``, whose plain form spends 10 ms of a command on importing masked arrays.

    >>> sorted_distinct([3, 1, 3]).tolist()
    [1, 3]
    """
    distinct: NDArray[Any] = np.unique(values, return_counts=True)[0]
    return distinct
