"""Every figure, by the name of its file."""

from collections.abc import Callable

from matplotlib.figure import Figure

from m21nets.reproduction.figures import maps, networks
from m21nets.scales.network import ValueUnitNetwork

# Each is given a trained scale mode network.
FIGURES: dict[str, Callable[[ValueUnitNetwork], Figure]] = {
    "completion": lambda _: networks.completion_figure(),
    "hidden-space": networks.hidden_space_figure,
    "weights": networks.weights_figure,
    "spokes": lambda _: maps.spokes_figure(),
    "mds-2d": lambda _: maps.flat_map_figure(),
    "mds-3d": lambda _: maps.solid_map_figure(),
    "tonnetz": lambda _: maps.tonnetz_figure(),
    "transition-map": lambda _: networks.transition_map_figure(),
}
