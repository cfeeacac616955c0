"""Plots of a source. Each draws on the matplotlib axes `ax`, or on new ones, and returns them."""

import networkx as nx
from matplotlib.axes import Axes

from m21nets.api.sources import Sources
from m21nets.api.transitions import transition_map
from m21nets.export.looks import Graph
from m21nets.views.plots import graph


def plot_map(source: "Sources | Graph", ax: Axes | None = None) -> Axes:
    """The transition map of a source, or any networkx graph."""
    return graph.draw_graph(source if isinstance(source, nx.Graph) else transition_map(source), ax)
