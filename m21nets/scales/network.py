"""Layered networks of value units, trained by Dawson and Schopflocher's rule."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from m21nets.composites.patterns import Patterns, checked_patterns
from m21nets.composites.training import (
    Trainable,
    Training,
    checked_seeds,
    train_side_by_side,
)
from m21nets.errors import InputError, OptionError, check_choice, check_count
from m21nets.numeric.arrays import Floats, Ints

RULES = ("dawson-schopflocher", "backpropagation")
_INITIAL_SPREAD = 0.1


def value_unit(net: Floats) -> tuple[Floats, Floats]:
    """The Gaussian ``exp(-pi * net**2)``: on for a net input near 0, off on either side."""
    scaled = -np.pi * net
    activation = np.exp(scaled * net)
    return activation, (scaled + scaled) * activation


def logistic_unit(net: Floats) -> tuple[Floats, Floats]:
    """The sigmoid: off for a low net input, on for a high one."""
    activation = 0.5 + 0.5 * np.tanh(0.5 * net)  # this form cannot overflow
    return activation, activation * (1 - activation)


# Each gives the activation and its slope, for a net input.
UNITS: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "value": value_unit,
    "logistic": logistic_unit,
}


@dataclass(eq=False, repr=False)
class ValueUnitNetwork(Trainable):
    """A feed-forward network that learns targets from 0 to 1, a pattern at a time.

    Parameters
    ----------
    hidden_units
        The size of the hidden layer, 0 for a perceptron, or a list of sizes.
    unit
        ``"value"`` for Gaussian units, or ``"logistic"``.
    rule
        ``"dawson-schopflocher"``, the default for value units, or ``"backpropagation"``.
    biases
        By default, logistic units have them and value units do not.
    rate
        How far each weight moves at a step, from 0 to 1.
    criterion
        How near its target every output must come for training to stop.
    max_epochs
        Training stops here at the latest.
    seed
        Fixes the first weights and the order of the patterns.

    References
    ----------
    M. Dawson, Connectionist Representations of Tonal Music, 2018, chapters 3 and 4.

    Examples
    --------
    >>> network = ValueUnitNetwork(0).fit(["C E G", "C Eb G"], [1, 0])
    >>> network.converged, bool(network.predict("C Eb G") < 0.1)
    (True, True)
    """

    hidden_units: int | Sequence[int] = 2
    _: KW_ONLY
    unit: str = "value"
    rule: str | None = None
    biases: bool | None = None
    rate: float = 0.01
    criterion: float = 0.1

    _KIND = "value-unit network"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("unit", self.unit, UNITS)
        logistic = self.unit == "logistic"
        self.rule = RULES[logistic] if self.rule is None else self.rule
        self.biases = logistic if self.biases is None else bool(self.biases)
        check_choice("rule", self.rule, RULES)
        if logistic and self.rule != "backpropagation":
            raise OptionError(f"the {self.rule} rule is for value units: use backpropagation")
        if isinstance(self.hidden_units, Sequence):
            for size in self.hidden_units:
                check_count("the size of a hidden layer", size)
            self._hidden_sizes = self.hidden_units = tuple(self.hidden_units)
        else:
            check_count("hidden_units", self.hidden_units, 0)
            self._hidden_sizes = (self.hidden_units,) if self.hidden_units else ()

    @property
    def weights(self) -> list[Floats]:
        """An array for each layer, a row per sending unit; with `biases`, those are a last row."""
        return self.training.weights

    def fit(self, inputs: Patterns, targets: ArrayLike) -> Self:
        """Learn from fresh weights.

        Parameters
        ----------
        inputs
            A row of numbers for each pattern, or its notes as in ``"C E G"``.
        targets
            A value from 0 to 1, or a row of them, for each pattern.

        Returns
        -------
        ValueUnitNetwork
            This network.
        """
        (self._training,) = self._train(inputs, targets, [self.seed])
        return self

    def fit_seeds(
        self, inputs: Patterns, targets: ArrayLike, seeds: int | Iterable[int]
    ) -> list[Self]:
        """A new network for each seed: what `fit` would give, but trained side by side.

        Parameters
        ----------
        inputs
            A row of numbers for each pattern, or its notes as in ``"C E G"``.
        targets
            A value from 0 to 1, or a row of them, for each pattern.
        seeds
            The seeds, or how many from 0 up.

        Returns
        -------
        list of ValueUnitNetwork
        """
        seeds = checked_seeds(seeds)
        return list(
            map(self._trained_copy, self._train(inputs, targets, seeds), seeds, strict=True)
        )

    def predict(self, pattern: Patterns) -> Floats:
        """The outputs for a pattern, or for a row of each. A lone output unit has no axis.

        Parameters
        ----------
        pattern
            One pattern, as numbers or note names, or a row for each of several.

        Returns
        -------
        numpy.ndarray
        """
        outputs = self._activations(pattern)[-1]
        return np.take(outputs, 0, axis=-1) if outputs.shape[-1] == 1 else outputs

    def hidden(self, pattern: Patterns) -> Floats:
        """The activations of all hidden units: the pattern's place in hidden unit space.

        Parameters
        ----------
        pattern
            One pattern, as numbers or note names, or a row for each of several.

        Returns
        -------
        numpy.ndarray
        """
        if not self._hidden_sizes:
            raise InputError("a perceptron has no hidden units: use predict, or train with some")
        return np.concatenate(self._activations(pattern)[:-1], axis=-1)

    def _activations(self, pattern: Patterns) -> list[Floats]:
        signal = checked_patterns("pattern", pattern, len(self.weights[0]) - bool(self.biases))
        return [activation for _, _, activation, _ in self._forward(self.weights, signal)]

    def _forward(self, layers: list[Floats], signal: Floats) -> list[tuple[Floats, ...]]:
        """What each layer receives, and its net input, activation and slope."""
        steps: list[tuple[Floats, ...]] = []
        for weights in layers:
            received = signal
            if self.biases:
                received = np.concatenate([signal, np.ones((*signal.shape[:-1], 1))], axis=-1)
            net = received @ weights
            signal, slope = UNITS[self.unit](net)
            steps.append((received, net, signal, slope))
        return steps

    def _shapes(self, inputs: int, outputs: int) -> list[tuple[int, int]]:
        sizes = pairwise([inputs, *self._hidden_sizes, outputs])
        return [(senders + bool(self.biases), receivers) for senders, receivers in sizes]

    def _fits(self, layers: list[Floats]) -> bool:
        shapes = self._shapes(len(layers[0]) - bool(self.biases), layers[-1].shape[-1])
        return [layer.shape for layer in layers] == shapes

    def _train(self, given: Patterns, wanted: ArrayLike, seeds: list[int]) -> list[Training]:
        inputs = np.atleast_2d(checked_patterns("inputs", given))
        targets = _checked_targets(wanted, len(inputs))
        pulls_to_mu = self.rule == "dawson-schopflocher"

        def epoch(layers: list[Floats], order: Ints) -> Floats:
            for shown, target in zip(inputs[order, None], targets[order, None], strict=True):
                steps = self._forward(layers, shown)  # arrays of (seeds, 1, units)
                _, net, output, slope = steps[-1]
                signal = (target - output) * slope
                if pulls_to_mu:  # this term still teaches where the Gaussian is flat
                    signal -= target * net
                signal *= self.rate
                for depth in reversed(range(len(layers))):
                    change = steps[depth][0].mT @ signal
                    if depth:  # passed back through the weights before they change
                        slope = steps[depth - 1][3]
                        signal = (signal @ layers[depth].mT)[..., : slope.shape[-1]] * slope
                    layers[depth] += change
            worst: Floats = np.abs(targets - self._forward(layers, inputs)[-1][2]).max(axis=(1, 2))
            return worst

        return train_side_by_side(
            epoch,
            seeds,
            shapes=self._shapes(inputs.shape[1], targets.shape[1]),
            spread=_INITIAL_SPREAD,
            pattern_count=len(inputs),
            criterion=self.criterion,
            max_epochs=self.max_epochs,
        )


def _checked_targets(wanted: ArrayLike, count: int) -> Floats:
    targets = checked_patterns("targets", wanted)
    if len(targets) != count:
        raise InputError(f"there are {count} inputs and {len(targets)} targets: give one for each")
    if targets.min() < 0 or targets.max() > 1:
        raise InputError("targets must lie from 0 to 1, as the activations do: rescale them")
    return targets.reshape(count, -1)
