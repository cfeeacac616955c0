"""A graph as Gephi can take it: unique ids, one edge per pair, and one type per column."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from m21nets.export.styles import Graph, NodeStyle, edge_color, edge_weight, node_styles

# Gephi takes these names for its drawing or drops them, so data under them gets another name.
_RESERVED = {"id", "timeset", "label", "color", "r", "g", "b"}
_NODE_RESERVED = _RESERVED | {"x", "y", "z", "size", "nodelabel", "xpos", "ypos", "zpos"}
_EDGE_RESERVED = _RESERVED | {"weight", "edgelabel"}
_TYPES: dict[frozenset[type], str] = {
    frozenset([bool]): "boolean",
    frozenset([int]): "long",
    frozenset([float]): "double",
    frozenset([int, float]): "double",
}
_XML_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    **{character: f"&#{ord(character)};" for character in "\t\n\r"},
}
# Those, and the characters that XML cannot hold at all.
_XML_SPECIAL = re.compile('[&<>"\x00-\x1f\ud800-\udfff\ufffe\uffff]')


def xml_text(value: object) -> str:
    """Text that stays text inside an XML element or a quoted attribute."""
    return _XML_SPECIAL.sub(lambda found: _XML_ESCAPES.get(found[0], "\ufffd"), str(value))


class Column(NamedTuple):
    """One attribute: its values are ready for XML, and None where there is none."""

    id: str
    title: str
    type: str
    values: list[str | None]


class Edge(NamedTuple):
    """The one edge between two nodes."""

    source: Hashable
    target: Hashable
    weight: float
    color: str
    label: str | None


@dataclass
class GephiGraph:
    """All that a graph file holds, whichever its format."""

    directed: bool
    ids: dict[Hashable, str]
    styles: dict[Hashable, NodeStyle]
    edges: list[Edge]
    node_columns: list[Column]
    edge_columns: list[Column]


def for_gephi(graph: Graph) -> GephiGraph:
    """Prepare any networkx graph, which is left unchanged."""
    styles = node_styles(graph, for_gephi=True)
    ids = {node: xml_text(node) for node in graph}
    if len(set(ids.values()) - {""}) < len(ids):
        ids = {node: str(number) for number, node in enumerate(graph)}
    node_data = [_unused(data, styles[node]._asdict()) for node, data in graph.nodes(data=True)]

    edges: dict[tuple[Hashable, Hashable], Edge] = {}
    edge_data = []
    for source, target, data in graph.edges(data=True):
        weight = edge_weight(data)
        if earlier := edges.get((source, target)):
            edges[source, target] = earlier._replace(weight=earlier.weight + weight)
        else:
            label = None if data.get("label") is None else str(data["label"])
            edge = edges[source, target] = Edge(source, target, weight, edge_color(data), label)
            edge_data.append(_unused(data, {"weight": weight, "color": edge.color, "label": label}))
    return GephiGraph(
        graph.is_directed(),
        ids,
        styles,
        list(edges.values()),
        _columns("n", node_data, _NODE_RESERVED),
        _columns("e", edge_data, _EDGE_RESERVED),
    )


def column_of(prefix: str, title: str, kind: str, number: int) -> Column:
    """A column without values. Its id is its title if that is a plain word, or else its number."""
    simple = title.isascii() and title.isidentifier()
    return Column(f"{prefix}_{title.lower() if simple else number}", xml_text(title), kind, [])


def xml_value(value: object, kind: str) -> str | None:
    """A value as a column of some type holds it, or None if it is missing."""
    if (scalar := _scalar(value)) is None:
        return None
    if kind == "double":
        return repr(float(scalar))
    return str(scalar).lower() if kind == "boolean" else xml_text(scalar)


def _unused(data: Mapping[Any, Any], shown: Mapping[str, object]) -> dict[Any, Any]:
    """The attributes that the visual keys do not already carry."""
    return {k: v for k, v in data.items() if k not in shown or _scalar(v) != shown[k]}


def _columns(prefix: str, rows: Sequence[Mapping[Any, Any]], reserved: set[str]) -> list[Column]:
    columns: list[Column] = []
    taken = set(reserved)
    for name in dict.fromkeys(name for row in rows for name in row):
        title = str(name)
        while title.lower() in taken:
            title += "_value"
        taken.add(title.lower())
        values = [_scalar(row.get(name)) for row in rows]
        types = set(map(type, values)) - {type(None)}
        kind = _TYPES.get(frozenset(types), "string")
        columns.append(column_of(prefix, title, kind, len(columns)))
        columns[-1].values.extend(xml_value(value, kind) for value in values)
    return columns


def _scalar(value: object) -> bool | int | float | str | None:
    if value is None or isinstance(value, str | bool):
        return str(value) if isinstance(value, np.str_) else value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, float | Real):
        return float(value) if math.isfinite(value) else None
    return str(value)
