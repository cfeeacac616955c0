"""Bharucha's autoassociator: it learns patterns, then expects what is missing from a new one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from m21nets.composites.patterns import Patterns, checked_patterns, peaking_at_one
from m21nets.composites.training import Trainable, Training, checked_seeds, train_side_by_side
from m21nets.errors import InputError
from m21nets.numeric.arrays import Floats, Ints

_INITIAL_SPREAD = 0.01


@dataclass(eq=False, repr=False, kw_only=True)
class Autoassociator(Trainable):
    """Weights from input units to as many expectation units, trained by the delta rule.

    Training stops once every error is under `criterion`. Completion comes from stopping early:
    a much lower criterion trains the weights towards the identity, which only echoes its input.

    Parameters
    ----------
    rate
        How far each weight moves at a step, from 0 to 1.
    criterion
        The worst error at which training stops.
    max_epochs
        Training stops here at the latest.
    seed
        Fixes the first weights and the order of the patterns.

    References
    ----------
    J. Bharucha, "Neural Nets, Temporal Composites, and Tonality", in The Psychology of Music, 2nd
    edition, 1999.

    Examples
    --------
    >>> from m21nets.composites.patterns import training_set
    >>> network = Autoassociator(seed=0).fit(training_set("major-keys"))
    >>> bool(network.expect("D E F G A B")[0] > 0.45)  # the missing C
    True
    """

    rate: float = 0.05
    criterion: float = 0.2

    _KIND = "autoassociator"

    @property
    def weights(self) -> Floats:
        """``weights[i, e]`` links input `i` to expectation `e`."""
        return self.training.weights[0]

    def fit(self, patterns: Patterns) -> Self:
        """Learn a row for each pattern, from fresh weights. Each is first scaled to peak at 1.

        Parameters
        ----------
        patterns
            A row of numbers for each pattern, or its notes as in ``"C E G"``.

        Returns
        -------
        Autoassociator
            This network.
        """
        (self._training,) = self._train(patterns, [self.seed])
        return self

    def fit_seeds(self, patterns: Patterns, seeds: int | Iterable[int]) -> list[Self]:
        """A new network for each seed: what `fit` would give, but trained side by side.

        Parameters
        ----------
        patterns
            A row of numbers for each pattern, or its notes as in ``"C E G"``.
        seeds
            The seeds, or how many from 0 up.

        Returns
        -------
        list of Autoassociator
        """
        seeds = checked_seeds(seeds)
        return list(map(self._trained_copy, self._train(patterns, seeds), seeds, strict=True))

    def expect(self, pattern: Patterns) -> Floats:
        """The expectation at each unit, for a pattern or a row of each, scaled to peak at 1.

        Parameters
        ----------
        pattern
            One pattern, as numbers or note names, or a row for each of several.

        Returns
        -------
        numpy.ndarray
        """
        inputs = peaking_at_one(checked_patterns("pattern", pattern, len(self.weights)))
        expected: Floats = inputs @ self.weights
        return expected

    def averaged_over_keys(self) -> Self:
        """A copy whose weights depend on the interval alone, so that all keys are treated alike."""
        units = np.arange(len(self.weights))
        intervals = (units - units[:, None]) % len(units)
        means = np.bincount(intervals.ravel(), self.weights.ravel()) / len(units)
        return self._trained_copy(replace(self.training, weights=[means[intervals]]), self.seed)

    def _fits(self, layers: list[Floats]) -> bool:
        return [layer.shape for layer in layers] == [(len(layers[0]),) * 2]

    def _train(self, given: Patterns, seeds: list[int]) -> list[Training]:
        patterns = peaking_at_one(np.atleast_2d(checked_patterns("patterns", given)))
        energy = float((patterns**2).sum(axis=1).max())
        if not energy:
            raise InputError("the patterns are all zeros: give something to learn")
        if self.rate * energy >= 2:
            raise InputError(
                f"rate is {self.rate:g}, at which these patterns make training diverge: "
                f"keep it under {2 / energy:.3g}"
            )

        def epoch(layers: list[Floats], order: Ints) -> Floats:
            (weights,) = layers
            for shown in patterns[order, None]:  # (seeds, 1, units)
                weights += shown.mT * (self.rate * (shown - shown @ weights))
            worst: Floats = np.abs(patterns - patterns @ weights).max(axis=(1, 2))
            return worst

        return train_side_by_side(
            epoch,
            seeds,
            shapes=[(patterns.shape[1],) * 2],
            spread=_INITIAL_SPREAD,
            pattern_count=len(patterns),
            criterion=self.criterion,
            max_epochs=self.max_epochs,
        )
