"""Tasks for the networks: Dawson's two, and others like them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from m21nets.composites.patterns import in_every_key, pitch_class_set
from m21nets.errors import InputError
from m21nets.numeric.arrays import Floats
from m21nets.scales.network import ValueUnitNetwork
from m21nets.score.key import SCALES

type Kinds = Mapping[str, str | Iterable[int]]  # each kind of scale or chord, built on C

MAJOR_AND_MINOR = {"major": SCALES["major"], "minor": SCALES["harmonic minor"]}
TRIADS = {"major": (0, 4, 7), "minor": (0, 3, 7), "diminished": (0, 3, 6), "augmented": (0, 4, 8)}


class Task(NamedTuple):
    """A row of 12 inputs for each pattern, and its targets: ``network.fit(*task)``."""

    inputs: Floats
    targets: Floats


def transposed_sets(kinds: Kinds = MAJOR_AND_MINOR) -> dict[str, Floats]:
    """Each kind on each of the 12 tonics, by name. The default is the 24 training scales."""
    if not kinds:
        raise InputError("there are no kinds of scale or chord: name at least one")
    return in_every_key({name: pitch_class_set(notes) for name, notes in kinds.items()})


def mode_task(kinds: Kinds = MAJOR_AND_MINOR) -> Task:
    """Tell the kinds apart on any tonic, with an output for each. Two share one: 1 for the first.

    Parameters
    ----------
    kinds
        The kinds of scale or chord by name, each as its notes on C.

    Returns
    -------
    Task
        The `inputs` and `targets`, as `ValueUnitNetwork.fit` takes them.

    Examples
    --------
    >>> [part.shape for part in mode_task(TRIADS)]
    [(48, 12), (48, 4)]
    """
    targets = np.repeat(np.eye(len(kinds)), 12, axis=0)
    return _task(kinds, targets[:, 0] if len(kinds) == 2 else targets)


def tonic_task(kinds: Kinds = MAJOR_AND_MINOR) -> Task:
    """Name the tonic or root, with an output for each pitch class."""
    return _task(kinds, np.tile(np.eye(12), (len(kinds), 1)))


def _task(kinds: Kinds, targets: Floats) -> Task:
    sets = transposed_sets(kinds)
    first_with: dict[bytes, tuple[str, Floats]] = {}
    for (name, notes), target in zip(sets.items(), targets, strict=True):
        other, other_target = first_with.setdefault(notes.tobytes(), (name, target))
        if np.any(target != other_target):
            raise InputError(
                f"{other} and {name} have the same pitch classes, so no network can tell them "
                "apart: leave one kind out"
            )
    return Task(np.array(list(sets.values())), targets)


def train_scale_mode_network(
    seed: int = 0, *, hidden_units: int = 2, **settings: Any
) -> ValueUnitNetwork:
    """Dawson's scale mode network: 1 for a major scale, 0 for a harmonic minor.

    Parameters
    ----------
    seed
        Fixes the first weights and the order of the patterns.
    hidden_units
        The size of the hidden layer; 0 for a perceptron.
    **settings
        Any options of `ValueUnitNetwork`.

    Returns
    -------
    ValueUnitNetwork

    References
    ----------
    M. Dawson, Connectionist Representations of Tonal Music, 2018, chapters 3 and 4.

    Examples
    --------
    >>> network = train_scale_mode_network(seed=0)
    >>> bool(network.predict("G A B C D E F#") > 0.9), network.hidden("G A B C D E F#").shape
    (True, (2,))
    """
    return ValueUnitNetwork(hidden_units, seed=seed, **settings).fit(*mode_task())


def train_scale_tonic_network(
    seed: int = 0, *, hidden_units: int = 0, rate: float = 0.1, **settings: Any
) -> ValueUnitNetwork:
    """Dawson's scale tonic perceptron: of its 12 outputs, C first, the tonic's turns on.

    Parameters
    ----------
    seed
        Fixes the first weights and the order of the patterns.
    hidden_units
        The size of the hidden layer; 0 for a perceptron.
    rate
        How far each weight moves at a step.
    **settings
        Any options of `ValueUnitNetwork`.

    Returns
    -------
    ValueUnitNetwork

    References
    ----------
    M. Dawson, Connectionist Representations of Tonal Music, 2018, chapters 3 and 4.

    Examples
    --------
    >>> int(train_scale_tonic_network().predict("A B C D E F G#").argmax())
    9
    """
    return ValueUnitNetwork(hidden_units, seed=seed, rate=rate, **settings).fit(*tonic_task())
