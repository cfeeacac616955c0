"""How each node and edge of a graph looks, the same in every file and picture."""

import math
import re
import string
from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import networkx as nx

from m21nets.errors import InputError
from m21nets.export import palette
from m21nets.export.layout import Box, in_levels, in_rings

Graph: TypeAlias = "nx.Graph[Any]"

# Gephi rescales a layout unless the radii span exactly this range.
SMALLEST, LARGEST = 4.0, 100.0
FONT_SIZE = 56.0  # the layout leaves room for a label of this size under each node
_LEAST_RADIUS = 0.25 * FONT_SIZE
_LABEL_HEIGHT = 1.35 * FONT_SIZE
# In ems, for DejaVu Sans, which is wider than the other common faces.
_CHARACTER_WIDTHS = {
    **dict.fromkeys(string.ascii_lowercase + string.digits + "$*?_{}EFLPSTY", 0.64),
    **dict.fromkeys(" !'(),-./:;[\\]|IJfijlrt", 0.4),
    **dict.fromkeys("ABCDGHKNOQRUVXZ", 0.77),
    **dict.fromkeys("#&+<=>^~w", 0.84),
}
_COLOR = re.compile("#[0-9a-fA-F]{6}")


class NodeStyle(NamedTuple):
    """A node's centre (y grows upward), radius, colour and label."""

    x: float
    y: float
    size: float
    color: str
    label: str

    @property
    def radius(self) -> float:
        """The radius in pictures, where the smallest nodes must still be seen."""
        return max(self.size, _LEAST_RADIUS)

    @property
    def corners(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of the node with its label."""
        width, above, below = _box(self.size, self.label)
        return self.x - width / 2, self.y - below, self.x + width / 2, self.y + above


def node_styles(graph: Graph, canvas: float = 0) -> dict[Hashable, NodeStyle]:
    """Lay out any graph: in rows if every node has a `level`, otherwise in rings.

    Rows are packed into the shape of a page, unless one for each level fits a square `canvas`.
    A node's own `color` and `label` are kept, and so are `x`, `y` and `size` if all have them.
    """
    if not isinstance(graph, nx.Graph):
        raise InputError(f"cannot draw a {type(graph).__name__} as a graph; see transition_map")
    nodes = dict(graph.nodes(data=True))
    labels = {node: str(d.get("label", d.get("pattern", node))) for node, d in nodes.items()}
    sizes = _numbers(nodes, "size") or _sizes(nodes)
    xs, ys = _numbers(nodes, "x"), _numbers(nodes, "y")
    if xs and ys:
        positions = {node: (xs[node], ys[node]) for node in nodes}
    else:
        boxes = {node: _box(size, labels[node]) for node, size in sizes.items()}
        levels = _numbers(nodes, "level")
        positions = in_levels(graph, boxes, levels, canvas) if levels else in_rings(graph, boxes)
    return {
        n: NodeStyle(*positions[n], sizes[n], _color(data), labels[n]) for n, data in nodes.items()
    }


def edge_color(attributes: Mapping[str, Any]) -> str:
    """An edge's own colour, or that of its port."""
    return _own_color(attributes) or palette.PORTS.get(str(attributes.get("port")), palette.NEUTRAL)


def edge_opacity(start: NodeStyle, end: NodeStyle) -> float:
    """The long edges of a map are the ones that cross others, so pictures let them fade."""
    return round(min(max(12 * FONT_SIZE / (math.dist(start[:2], end[:2]) or 1), 0.3), 1), 2)


def _box(size: float, label: str) -> Box:
    radius = max(size, _LEAST_RADIUS)
    width = FONT_SIZE * sum(_CHARACTER_WIDTHS.get(character, 1) for character in label)
    return Box(max(2 * radius, width), radius, radius + _LABEL_HEIGHT)


def _numbers(nodes: Mapping[Hashable, Mapping[str, Any]], name: str) -> dict[Hashable, float]:
    """An attribute of every node, or nothing if one of them lacks a number for it."""
    values = {}
    for node, data in nodes.items():
        if not isinstance(value := data.get(name), int | float | Real) or not math.isfinite(value):
            return {}
        values[node] = float(value)
    return values


def _sizes(nodes: Mapping[Hashable, Mapping[str, Any]]) -> dict[Hashable, float]:
    """Area grows with count, but the motifs outrank all else."""
    counts = _numbers(nodes, "count") or dict.fromkeys(nodes, 1.0)
    weights = {node: math.sqrt(abs(count)) for node, count in counts.items()}
    heaviest = max(weights.values(), default=0)
    for node, data in nodes.items():
        if data.get("role") == "motif":
            weights[node] = heaviest * (1.4 + 0.8 / data.get("motif", 1))
        elif data.get("role") in ("variant", "fragment"):
            weights[node] = max(weights[node], 0.6 * heaviest)
    low, high = min(weights.values(), default=0), max(weights.values(), default=0)
    if low == high:  # Gephi would shrink the layout along with equal nodes of any other size
        return dict.fromkeys(nodes, SMALLEST)
    scale = (LARGEST - SMALLEST) / (high - low)
    return {node: round(SMALLEST + scale * (weight - low), 1) for node, weight in weights.items()}


def _own_color(attributes: Mapping[str, Any]) -> str | None:
    color = attributes.get("color")
    return color if isinstance(color, str) and _COLOR.fullmatch(color) else None


def _color(data: Mapping[str, Any]) -> str:
    if own := _own_color(data):
        return own
    if isinstance(rank := data.get("motif"), int) and rank > 0:
        paleness = {"variant": 0.25, "fragment": 0.5}.get(str(data.get("role")), 0)
        return palette.tint(palette.motif_color(rank), paleness)
    return palette.MUTED if data.get("level") == 0 else palette.NEUTRAL
