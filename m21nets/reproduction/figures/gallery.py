"""Every figure, by the name of its file."""

from collections.abc import Iterator

from matplotlib.figure import Figure

from m21nets.reproduction.figures import maps, networks, transitions
from m21nets.scales.network import ValueUnitNetwork


def draw_figures(mode_network: ValueUnitNetwork) -> Iterator[tuple[str, Figure]]:
    """Draw the figures one at a time."""
    yield "completion", networks.completion_figure()
    yield "hidden-space", networks.hidden_space_figure(mode_network)
    yield "weights", networks.weights_figure(mode_network)
    yield "spokes", maps.spokes_figure()
    yield "mds-2d", maps.flat_map_figure()
    yield "mds-3d", maps.solid_map_figure()
    yield "tonnetz", maps.tonnetz_figure()
    yield "transition-map", transitions.transition_map_figure()
