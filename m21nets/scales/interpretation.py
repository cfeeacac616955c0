"""Looking inside a trained scale mode network."""

from typing import NamedTuple

import numpy as np

from m21nets.errors import InputError
from m21nets.numeric.arrays import Floats
from m21nets.scales.balance import TRITONE_NAMES, Balance, balance_of
from m21nets.scales.network import ValueUnitNetwork
from m21nets.scales.tasks import MAJOR_AND_MINOR, Kinds, transposed_sets


class MinorScale(NamedTuple):
    """A row of Dawson's Table 4-1. The arrays have a value for each hidden unit."""

    name: str
    hidden: Floats  # activations
    balance: Balance  # its unbalanced notes are the tonic triad
    unbalanced_net: Floats  # the net input that those notes send


def hidden_unit_space(
    network: ValueUnitNetwork, kinds: Kinds = MAJOR_AND_MINOR
) -> dict[str, Floats]:
    """Where each scale lies, by name: a coordinate for each hidden unit.

    Parameters
    ----------
    network
        A trained scale mode network.
    kinds
        The kinds of scale or chord by name, each as its notes on C.

    Returns
    -------
    dict

    Examples
    --------
    >>> from m21nets import train_scale_mode_network
    >>> hidden_unit_space(train_scale_mode_network())["C major"].shape
    (2,)
    """
    scales = transposed_sets(kinds)
    return dict(zip(scales, network.hidden(scales), strict=True))


def pitch_class_weights(network: ValueUnitNetwork) -> Floats:
    """The weights from the 12 pitch classes, C first, with a column for each unit fed."""
    inputs = len(network.weights[0]) - bool(network.biases)
    if inputs != 12:
        raise InputError(f"this network has {inputs} inputs: give one trained on 12 pitch classes")
    return network.weights[0][:12]


def weights_by_tritone(network: ValueUnitNetwork) -> dict[str, Floats]:
    """For each tritone, such as ``"C-F#"``, a row of weights for each of its two notes.

    Parameters
    ----------
    network
        A trained scale mode network.

    Returns
    -------
    dict

    Examples
    --------
    >>> from m21nets import train_scale_mode_network
    >>> weights_by_tritone(train_scale_mode_network())["C-F#"].shape
    (2, 2)
    """
    weights = pitch_class_weights(network)
    return {name: weights[[low, low + 6]] for low, name in enumerate(TRITONE_NAMES)}


def minor_scale_table(network: ValueUnitNetwork) -> list[MinorScale]:
    """Each harmonic minor scale, from C up, as the network sees it.

    Parameters
    ----------
    network
        A trained scale mode network.

    Returns
    -------
    list of MinorScale
        The rows of Dawson's Table 4-1.

    Examples
    --------
    >>> from m21nets import train_scale_mode_network
    >>> minor_scale_table(train_scale_mode_network())[0].balance.unbalanced
    (0, 3, 7)
    """
    weights = pitch_class_weights(network)
    rows = []
    for name, scale in transposed_sets({"minor": MAJOR_AND_MINOR["minor"]}).items():
        balance = balance_of(np.flatnonzero(scale))
        sent = weights[list(balance.unbalanced)].sum(axis=0)
        rows.append(MinorScale(name, network.hidden(scale), balance, sent))
    return rows
