"""Writing a graph in the format that a file name calls for."""

from collections.abc import Callable
from pathlib import Path

from m21nets.errors import check_choice
from m21nets.export.gexf import write_gexf
from m21nets.export.graphml import write_graphml
from m21nets.export.styles import Graph
from m21nets.storage import FilePath, atomic_write, full_path


def write_picture(graph: Graph, path: FilePath) -> None:
    """Draw a graph: a map with its notes on staves, and any other as discs and lines.

    Parameters
    ----------
    graph
        A structure map, a transition map, or any networkx graph.
    path
        A file whose name ends in .svg, .png or .pdf.

    Examples
    --------
    >>> from m21nets import structure_map
    >>> write_picture(structure_map("example:bwv847-opening"), "opening.svg")
    """
    from m21nets.views.maps.drawing import has_cards
    from m21nets.views.maps.svg import map_svg

    check_choice("suffix for a picture", suffix := _suffix(path), _PICTURES)
    if suffix == ".svg" and has_cards(graph):
        with atomic_write(path) as file:
            file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{map_svg(graph)}\n'.encode())
    else:
        from m21nets.views.plots.canvas import save  # matplotlib is slow to load
        from m21nets.views.plots.graph import figure_of

        save(figure_of(graph), path)


_PICTURES = dict.fromkeys((".svg", ".png", ".pdf"), write_picture)


def graph_writer(path: FilePath) -> Callable[[Graph, FilePath], None]:
    """The function that writes a file of this suffix."""
    writers = {".graphml": write_graphml, ".gexf": write_gexf, **_PICTURES}
    check_choice("suffix for a map", suffix := _suffix(path), writers)
    return writers[suffix]


def _suffix(path: FilePath) -> str:
    full_path(path)  # refuses what is no path
    return Path(path).suffix.lower()
