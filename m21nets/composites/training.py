"""What the small networks share: their settings, their file format and their training loop.

Many seeds run side by side. Each has its own random stream, and learns as it would alone.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from numbers import Real
from typing import ClassVar, Self

import numpy as np

from m21nets.errors import InputError, OptionError, ReadError, check_count
from m21nets.numeric.arrays import Floats, Ints
from m21nets.storage import FilePath, load_arrays, save_arrays

# Takes weight arrays with a leading axis of seeds, and the pattern that each seed meets at each
# step, (steps, seeds). Changes the weights in place and returns each seed's worst error.
type Epoch = Callable[[list[Floats], Ints], Floats]

_SHUFFLES_AT_ONCE = 1024  # steps drawn per call of a seed's generator, which is slow to call
_FORMAT_VERSION = 1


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
    weights: list[Floats] = [
        np.array([s.uniform(-spread, spread, shape) for s in streams]) for shape in shapes
    ]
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


@dataclass(eq=False, repr=False, kw_only=True)
class Trainable(ABC):
    """A network that learns until its worst error is under `criterion`, or for `max_epochs`."""

    rate: float
    criterion: float
    max_epochs: int = 10_000
    seed: int = 0

    _KIND: ClassVar[str]  # its name in a saved file

    def __post_init__(self) -> None:
        check_fraction("rate", self.rate)
        check_fraction("criterion", self.criterion)
        check_count("max_epochs", self.max_epochs)
        check_count("seed", self.seed, 0)
        self._training: Training | None = None

    @property
    def training(self) -> Training:
        """The whole record of training."""
        if self._training is None:
            raise InputError(f"this {self._KIND} is not trained yet: call fit first")
        return self._training

    @property
    def errors(self) -> Floats:
        """The worst absolute error over all patterns, after each epoch."""
        return self.training.errors

    @property
    def epochs(self) -> int:
        """How many times each pattern was presented."""
        return len(self.training.errors)

    @property
    def converged(self) -> bool:
        """Whether the criterion was met."""
        return self.training.converged

    def save(self, path: FilePath) -> None:
        """Write the settings, weights and record to a versioned ``.npz`` file.

        Parameters
        ----------
        path
            The file.
        """
        layers = {f"layer{index}": layer for index, layer in enumerate(self.training.weights)}
        # A sweep over an array gives numpy's own numbers, which JSON does not take.
        settings = {name: np.asarray(value).tolist() for name, value in asdict(self).items()}
        details = {"settings": settings, "converged": self.converged}
        save_arrays(path, self._KIND, _FORMAT_VERSION, details, {"errors": self.errors, **layers})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read what `save` wrote.

        Parameters
        ----------
        path
            The file.
        """
        _, details, arrays = load_arrays(path, cls._KIND, _FORMAT_VERSION)
        try:
            network = cls(**details["settings"])
            errors = arrays.pop("errors")
            layers = [arrays[f"layer{index}"] for index in range(len(arrays))]
            if not (errors.ndim == 1 and errors.size and network._fits(layers)):
                raise ValueError("the arrays do not fit the settings")
            if not all(np.isfinite(array).all() for array in [errors, *layers]):
                raise ValueError("the arrays are not finite")
            network._training = Training(layers, errors, bool(details["converged"]))
        except (LookupError, TypeError, ValueError) as error:
            raise ReadError(f"{path}: the saved {cls._KIND} is damaged; save it again") from error
        return network

    @abstractmethod
    def _fits(self, layers: list[Floats]) -> bool:
        """Whether a network with these settings can have weights of these shapes."""

    def _trained_copy(self, training: Training, seed: int) -> Self:
        copy = replace(self, seed=seed)
        copy._training = training
        return copy

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, seed {self.seed}: {self._training or 'not trained'}>"
