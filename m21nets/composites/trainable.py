"""What every small network has: its settings, the record of its training, and a file format."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import ClassVar, Self

import numpy as np

from m21nets.composites.training import Training, check_fraction
from m21nets.errors import InputError, ReadError, check_count
from m21nets.numeric.arrays import Floats
from m21nets.storage import FilePath, load_arrays, save_arrays

_FORMAT_VERSION = 1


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
        """Write the settings, weights and record to a versioned ``.npz`` file."""
        layers = {f"layer{index}": layer for index, layer in enumerate(self.training.weights)}
        # A sweep over an array gives numpy's own numbers, which JSON does not take.
        settings = {name: np.asarray(value).tolist() for name, value in asdict(self).items()}
        details = {"settings": settings, "converged": self.converged}
        save_arrays(path, self._KIND, _FORMAT_VERSION, details, {"errors": self.errors, **layers})

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Read what `save` wrote."""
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
