"""Writing a graph in the format that a file name calls for."""

from collections.abc import Callable
from pathlib import Path

from m21nets.errors import check_choice
from m21nets.export.gexf import write_gexf
from m21nets.export.graphml import write_graphml
from m21nets.export.styles import Graph
from m21nets.storage import FilePath


def write_picture(graph: Graph, path: FilePath) -> None:
    """Write any networkx graph as SVG, PNG or PDF."""
    from m21nets.views.plots.canvas import save  # matplotlib is slow to load
    from m21nets.views.plots.graph import figure_of

    check_choice("suffix for a picture", Path(path).suffix.lower(), _PICTURES)
    save(figure_of(graph), path)


_PICTURES = dict.fromkeys((".svg", ".png", ".pdf"), write_picture)


def graph_writer(path: FilePath) -> Callable[[Graph, FilePath], None]:
    """The function that writes a file of this suffix."""
    writers = {".graphml": write_graphml, ".gexf": write_gexf, **_PICTURES}
    check_choice("suffix for a map", suffix := Path(path).suffix.lower(), writers)
    return writers[suffix]
