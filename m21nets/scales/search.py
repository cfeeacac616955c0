"""The search for the fewest hidden units that learn a task."""

import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from m21nets.composites.patterns import Patterns
from m21nets.composites.training import (
    ConvergenceWarning,
    check_fraction,
    checked_seeds,
)
from m21nets.errors import check_count
from m21nets.scales.network import ValueUnitNetwork


class Search(NamedTuple):
    """`fewest` is None if no size learned reliably. `networks` has all that were tried, by size."""

    fewest: int | None
    networks: dict[int, list[ValueUnitNetwork]]

    @property
    def converged(self) -> dict[int, int]:
        """How many seeds learned the task, for each number of hidden units."""
        return {size: sum(n.converged for n in tried) for size, tried in self.networks.items()}

    def __repr__(self) -> str:
        return f"<Search: fewest={self.fewest}, converged={self.converged}>"


def fewest_hidden_units(
    inputs: Patterns,
    targets: ArrayLike,
    *,
    seeds: int | Iterable[int] = 20,
    reliability: float = 0.9,
    max_hidden_units: int = 8,
    max_epochs: int = 3000,
    **settings: Any,
) -> Search:
    """Try a perceptron, then one hidden unit more at a time, until enough of the seeds converge.

    Parameters
    ----------
    inputs
        A row of numbers for each pattern, or its notes as in ``"C E G"``.
    targets
        A value from 0 to 1, or a row of them, for each pattern.
    seeds
        The seeds, or how many from 0 up.
    reliability
        The share of seeds that must converge.
    max_hidden_units
        The largest network to try.
    max_epochs
        Training stops here at the latest.
    **settings
        Any options of `ValueUnitNetwork`.

    Returns
    -------
    Search
        The `fewest` that sufficed, or None, and all the `networks` that were tried.

    References
    ----------
    M. Dawson, Connectionist Representations of Tonal Music, 2018, chapters 3 and 4.

    Examples
    --------
    >>> fewest_hidden_units(["C E G", "C Eb G"], [1, 0], seeds=2).fewest
    0
    """
    check_fraction("reliability", reliability)
    check_count("max_hidden_units", max_hidden_units, 0)
    seeds = checked_seeds(seeds)
    tried: dict[int, list[ValueUnitNetwork]] = {}
    for size in range(max_hidden_units + 1):
        network = ValueUnitNetwork(size, max_epochs=max_epochs, **settings)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            tried[size] = network.fit_seeds(inputs, targets, seeds)
        if sum(trial.converged for trial in tried[size]) / len(seeds) >= reliability:
            return Search(size, tried)
    warnings.warn(
        f"training did not converge reliably with up to {max_hidden_units} hidden units; "
        "raise max_hidden_units or max_epochs, or try another rate",
        ConvergenceWarning,
        stacklevel=2,
    )
    return Search(None, tried)
