"""GraphML that opens in Gephi laid out, sized and coloured."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from m21nets.export.columns import Column, Edge, column_of, for_gephi, xml_text, xml_value
from m21nets.export.styles import Graph, NodeStyle, edge_color
from m21nets.storage import FilePath, atomic_write

_VISUAL_KEYS = {
    "node": {"label": "string", "x": "double", "y": "double", "size": "double", "color": "string"},
    "edge": {"weight": "double", "color": "string", "label": "string"},
}
_Values = Iterable[tuple[Column, str | None]]


def write_graphml(graph: Graph, path: FilePath) -> None:
    """Write a graph for Gephi, Cytoscape or igraph, with a layout, sizes, colours and labels.

    Parameters
    ----------
    graph
        A map, or any networkx graph. It is left unchanged.
    path
        The file to write.

    Examples
    --------
    >>> from m21nets import transition_map
    >>> write_graphml(transition_map("example:bwv847-opening"), "opening.graphml")
    """
    prepared = for_gephi(graph)
    ids, node_columns, edge_columns = prepared.ids, prepared.node_columns, prepared.edge_columns
    nodes = (
        _node(ids[node], style, ((column, column.values[row]) for column in node_columns))
        for row, (node, style) in enumerate(prepared.styles.items())
    )
    edges = (
        _edge(ids[edge.source], ids[edge.target], edge, ((c, c.values[row]) for c in edge_columns))
        for row, edge in enumerate(prepared.edges)
    )
    _write(path, prepared.directed, node_columns, edge_columns, chain(nodes, edges))


def write_graphml_rows(
    path: FilePath,
    node_types: Mapping[str, str],
    nodes: Iterable[tuple[Hashable, NodeStyle, Mapping[str, Any]]],
    edge_types: Mapping[str, str],
    edges: Iterable[tuple[Hashable, Hashable, float, Mapping[str, Any]]],
    directed: bool = False,
) -> None:
    """The same a row at a time, for more nodes than should be held in a graph.

    The types are those of GraphML, by the name of an attribute that Gephi does not reserve. Nodes
    have distinct ids; edges have a weight above 0, and no two have the same ends.
    """
    node_columns, edge_columns = (
        {name: column_of(prefix, name, kind, n) for n, (name, kind) in enumerate(types.items())}
        for prefix, types in (("n", node_types), ("e", edge_types))
    )

    def values(columns: Mapping[str, Column], data: Mapping[str, Any]) -> _Values:
        return ((each, xml_value(data.get(name), each.type)) for name, each in columns.items())

    node_lines = (_node(xml_text(n), style, values(node_columns, data)) for n, style, data in nodes)
    edge_lines = (
        _edge(
            xml_text(source),
            xml_text(target),
            Edge(source, target, weight, edge_color(data), None),
            values(edge_columns, data),
        )
        for source, target, weight, data in edges
    )
    lines = chain(node_lines, edge_lines)
    _write(path, directed, list(node_columns.values()), list(edge_columns.values()), lines)


def _write(
    path: FilePath,
    directed: bool,
    node_columns: Sequence[Column],
    edge_columns: Sequence[Column],
    elements: Iterable[str],
) -> None:
    lines = chain(
        ['<?xml version="1.0" encoding="UTF-8"?>'],
        ['<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'],
        _keys("node", node_columns),
        _keys("edge", edge_columns),
        [f'<graph edgedefault="{"directed" if directed else "undirected"}">'],
        elements,
        ["</graph>", "</graphml>"],
    )
    with atomic_write(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def _keys(owner: str, columns: Sequence[Column]) -> Iterator[str]:
    visual = [(f"{owner[0]}_{name}", name, kind) for name, kind in _VISUAL_KEYS[owner].items()]
    for key, name, kind in [*visual, *((c.id, c.title, c.type) for c in columns)]:
        yield f'<key id="{key}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'


def _node(identifier: str, style: NodeStyle, values: _Values) -> str:
    return (
        f'<node id="{identifier}"><data key="n_label">{xml_text(style.label)}</data>'
        f'<data key="n_x">{style.x}</data><data key="n_y">{style.y}</data>'
        f'<data key="n_size">{style.size}</data><data key="n_color">{style.color}</data>'
        f"{_data(values)}</node>"
    )


def _edge(source: str, target: str, edge: Edge, values: _Values) -> str:
    label = "" if edge.label is None else f'<data key="e_label">{xml_text(edge.label)}</data>'
    return (
        f'<edge source="{source}" target="{target}">'
        f'<data key="e_weight">{float(edge.weight)}</data>'
        f'<data key="e_color">{edge.color}</data>{label}{_data(values)}</edge>'
    )


def _data(values: _Values) -> str:
    return "".join(f'<data key="{c.id}">{value}</data>' for c, value in values if value is not None)
