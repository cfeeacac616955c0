"""The training loop of all the small networks, which runs many seeds side by side.

Each seed has its own random stream, so it learns the same in company as it does alone.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

import numpy as np

from m21nets.errors import InputError, OptionError, check_count
from m21nets.numeric.arrays import Floats, Ints

# Takes weight arrays with a leading axis of seeds, and the pattern that each seed meets at each
# step, (steps, seeds). Changes the weights in place and returns each seed's worst error.
Epoch: TypeAlias = Callable[[list[Floats], Ints], Floats]

_SHUFFLES_AT_ONCE = 1024  # steps drawn per call of a seed's generator, which is slow to call


class ConvergenceWarning(UserWarning):
    """Training stopped at its limit of epochs, before the patterns were learned."""


@dataclass(frozen=True, eq=False)
class Training:
    """What one run left: the weights, and the worst absolute error after each epoch."""

    weights: list[Floats]
    errors: Floats
    converged: bool

    def __str__(self) -> str:
        outcome = "converged" if self.converged else "did not converge"
        return f"{outcome} in {len(self.errors)} epochs, worst error {self.errors[-1]:.3f}"


def check_fraction(option: str, value: object) -> None:
    """Refuse a value that is not a number from 0 to 1."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise OptionError(f"{option} is {value!r}: give a number from 0 to 1")


def checked_seeds(seeds: int | Iterable[int]) -> list[int]:
    """The given seeds; a count stands for that many, from 0."""
    if not isinstance(seeds, Iterable):
        check_count("seeds", seeds)
        return list(range(seeds))
    listed = list(seeds)
    check_count("the number of seeds", len(listed))
    for seed in listed:
        check_count("seed", seed, 0)
    return listed


def train_side_by_side(
    epoch: Epoch,
    seeds: Sequence[int],
    *,
    shapes: Sequence[tuple[int, ...]],
    spread: float,
    pattern_count: int,
    criterion: float,
    max_epochs: int,
) -> list[Training]:
    """Train from weights within ±`spread`, until a seed's worst error is under `criterion`."""
    streams = [np.random.default_rng(seed) for seed in seeds]
    weights = [np.array([s.uniform(-spread, spread, shape) for s in streams]) for shape in shapes]
    final = [np.empty_like(layer) for layer in weights]
    history: list[Floats] = []
    lengths = np.zeros(len(seeds), int)
    learning = np.arange(len(seeds))
    block = max(_SHUFFLES_AT_ONCE // pattern_count, 1)
    in_order = np.tile(np.arange(pattern_count), (block, 1))
    for count in range(max_epochs):
        if count % block == 0:
            orders = np.stack([streams[run].permuted(in_order, axis=1) for run in learning], -1)
        with np.errstate(over="ignore", invalid="ignore"):
            worst = epoch(weights, orders[count % block])
        if not np.isfinite(worst).all():
            raise InputError("training diverged: lower the rate, or scale the inputs down")
        history.append(np.zeros(len(seeds)))
        history[-1][learning] = worst
        done = (worst < criterion) | (count + 1 == max_epochs)
        if done.any():  # finished seeds leave the arrays, so stragglers cost little
            lengths[learning[done]] = count + 1
            for kept, layer in zip(final, weights, strict=True):
                kept[learning[done]] = layer[done]
            if done.all():
                break
            weights = [layer[~done] for layer in weights]
            learning, orders = learning[~done], orders[..., ~done]
    errors = [row[:length] for row, length in zip(np.transpose(history), lengths, strict=True)]
    runs = [
        Training([layer[run] for layer in final], curve.copy(), bool(curve[-1] < criterion))
        for run, curve in enumerate(errors)
    ]
    _warn_unless_converged(runs, criterion)
    return runs


def _warn_unless_converged(runs: Sequence[Training], criterion: float) -> None:
    failed = [run for run in runs if not run.converged]
    if failed:
        share = f" for {len(failed)} of {len(runs)} seeds" if len(runs) > 1 else ""
        warnings.warn(
            f"training did not converge{share}: after {len(failed[0].errors)} epochs the worst "
            f"error is {max(run.errors[-1] for run in failed):.3g}, not under {criterion:g}; "
            "raise max_epochs, or try another rate or a larger network",
            ConvergenceWarning,
            stacklevel=5,  # the caller of fit or fit_seeds
        )
