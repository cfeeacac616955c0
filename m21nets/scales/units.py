"""Activation functions. Each gives a unit's activation and its slope, for a net input."""

from collections.abc import Callable

import numpy as np

from m21nets.numeric.arrays import Floats


def value_unit(net: Floats) -> tuple[Floats, Floats]:
    """The Gaussian ``exp(-pi * net**2)``: on for a net input near 0, off on either side."""
    scaled = -np.pi * net
    activation = np.exp(scaled * net)
    return activation, (scaled + scaled) * activation


def logistic_unit(net: Floats) -> tuple[Floats, Floats]:
    """The sigmoid: off for a low net input, on for a high one."""
    activation = 0.5 + 0.5 * np.tanh(0.5 * net)  # this form cannot overflow
    return activation, activation * (1 - activation)


UNITS: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "value": value_unit,
    "logistic": logistic_unit,
}
