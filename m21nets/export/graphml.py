"""GraphML that opens in Gephi laid out, sized and coloured."""

from collections.abc import Iterator

from m21nets.export.columns import Column, GephiGraph, for_gephi, xml_text
from m21nets.export.styles import Graph
from m21nets.storage import FilePath, atomic_write

_LOOKS = {
    "node": {"label": "string", "x": "double", "y": "double", "size": "double", "color": "string"},
    "edge": {"weight": "double", "color": "string", "label": "string"},
}


def write_graphml(graph: Graph, path: FilePath) -> None:
    """Write any networkx graph for Gephi, Cytoscape or igraph; the graph is left unchanged."""
    prepared = for_gephi(graph)
    with atomic_write(path) as file:
        file.writelines(f"{line}\n".encode() for line in _lines(prepared))


def _lines(graph: GephiGraph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, columns in (("node", graph.node_columns), ("edge", graph.edge_columns)):
        keys = [(f"{owner[0]}_{name}", name, kind) for name, kind in _LOOKS[owner].items()]
        for key, name, kind in keys + [column[:3] for column in columns]:
            yield f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    for row, (node, style) in enumerate(graph.styles.items()):
        yield (
            f'<node id="{graph.ids[node]}"><data key="n_label">{xml_text(style.label)}</data>'
            f'<data key="n_x">{style.x}</data><data key="n_y">{style.y}</data>'
            f'<data key="n_size">{style.size}</data><data key="n_color">{style.color}</data>'
            f"{_data(graph.node_columns, row)}</node>"
        )
    for row, edge in enumerate(graph.edges):
        label = "" if edge.label is None else f'<data key="e_label">{xml_text(edge.label)}</data>'
        yield (
            f'<edge source="{graph.ids[edge.source]}" target="{graph.ids[edge.target]}">'
            f'<data key="e_weight">{float(edge.weight)}</data>'
            f'<data key="e_color">{edge.color}</data>{label}{_data(graph.edge_columns, row)}</edge>'
        )
    yield "</graph>\n</graphml>"


def _data(columns: list[Column], row: int) -> str:
    return "".join(
        f'<data key="{column.id}">{value}</data>'
        for column in columns
        if (value := column.values[row]) is not None
    )
