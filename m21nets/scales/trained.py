"""The two scale networks ready trained, from seed 0, so that finding a key need not train them.

``python -m m21nets.scales.trained`` writes the files again.
"""

from functools import cache
from pathlib import Path

from m21nets.scales.network import ValueUnitNetwork


def path_of(task: str) -> Path:
    """The file of the ``"mode"`` or the ``"tonic"`` network."""
    return Path(__file__).with_name(f"{task}.npz")


@cache
def trained_network(task: str) -> ValueUnitNetwork:
    """The ``"mode"`` or the ``"tonic"`` network."""
    return ValueUnitNetwork.load(path_of(task))


if __name__ == "__main__":
    from m21nets.scales.tasks import train_scale_mode_network, train_scale_tonic_network

    train_scale_mode_network(seed=0).save(path_of("mode"))
    train_scale_tonic_network(seed=0).save(path_of("tonic"))
