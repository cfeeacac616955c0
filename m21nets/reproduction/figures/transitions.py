"""The transition map of Turjanmaa's example."""

from matplotlib.figure import Figure

from m21nets.api.plots import plot_map
from m21nets.reproduction.figures.canvas import WARM, canvas
from m21nets.reproduction.transition_claims import EXAMPLE
from m21nets.transitions.network import TRNetwork


def transition_map_figure() -> Figure:
    """Every cell that the example makes."""
    network = TRNetwork.from_sequences([EXAMPLE])
    figure = canvas(
        f"The transition map of {' '.join(EXAMPLE)}",
        f"{len(network.symbols)} input cells and {network.cell_count} transition cells; "
        "orange ones fire twice.",
        5.6,
        6.6,
    )
    graph = network.to_networkx()
    for cell in graph.nodes.values():
        cell["label"] = cell["pattern"].replace(" ", "")  # so that neighbours read apart
        if cell["level"] and cell["count"] > 1:
            cell["color"] = WARM
    plot_map(graph, ax=figure.subplots())
    return figure
