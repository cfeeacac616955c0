"""A picture of a transition map, or of any other graph."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text

from m21nets.export import palette
from m21nets.export.layout import edge_weight
from m21nets.export.styles import FONT_SIZE, Graph, NodeStyle, edge_color, edge_opacity, node_styles
from m21nets.numeric.arrays import Floats
from m21nets.transitions.graph import TransitionMap
from m21nets.views.plots.canvas import PLAIN_TEXT, axes_or_new
from m21nets.views.text import printable, with_signs

MOST_LABELS = 600  # of a larger graph, only the largest nodes are named
_LABEL_POINTS = 9
_LARGEST_INCHES = 30
_BACKING = {"boxstyle": "square,pad=0.05", "facecolor": "white", "linewidth": 0, "alpha": 0.8}
_CURVE = np.linspace(0, 1, 24)[:, None]


class _Label(Text):
    """Text that grows and shrinks with the map, so that labels stay apart on axes of any size."""

    def __init__(self, x: float, y: float, text: str, **style: Any) -> None:
        style |= {"ha": "center", "va": "center", "in_layout": False, "zorder": 4, **PLAIN_TEXT}
        super().__init__(x, y, printable(text), **style)

    def draw(self, renderer: RendererBase) -> None:
        (_, low), (_, high) = self.get_transform().transform([(0, 0), (0, FONT_SIZE)])
        self.set_fontsize(max(abs(high - low) / renderer.points_to_pixels(1), 1))
        super().draw(renderer)


def draw_graph(graph: Graph, ax: Axes | None = None) -> Axes:
    """Draw a graph with the layout, sizes and colours that its Gephi file has."""
    styles = node_styles(graph)
    return _draw(graph, styles, axes_or_new(ax, *_inches(styles)))


def figure_of(graph: Graph) -> Figure:
    """A figure that pyplot does not know of, large enough for the labels to be legible."""
    styles = node_styles(graph)
    figure = Figure(_inches(styles), dpi=150)
    _draw(graph, styles, figure.add_axes((0, 0, 1, 1)))
    return figure


def _bounds(styles: Mapping[Hashable, NodeStyle]) -> tuple[Floats, Floats]:
    corners = np.array([style.corners for style in styles.values()] or [(0, 0, 0, 0)])
    return corners[:, :2].min(axis=0) - FONT_SIZE, corners[:, 2:].max(axis=0) + 2 * FONT_SIZE


def _inches(styles: Mapping[Hashable, NodeStyle]) -> tuple[float, float]:
    low, high = _bounds(styles)
    size = (high - low) * _LABEL_POINTS / FONT_SIZE / 72
    width, height = np.maximum(size * min(1, _LARGEST_INCHES / size.max()), 1).tolist()
    return width, height


def _draw(graph: Graph, styles: Mapping[Hashable, NodeStyle], ax: Axes) -> Axes:
    _draw_edges(graph, styles, ax)
    diameters = [2 * style.radius for style in styles.values()]
    discs = EllipseCollection(
        diameters,
        diameters,
        0,
        units="xy",
        offsets=np.reshape([style[:2] for style in styles.values()], (-1, 2)),
        offset_transform=ax.transData,
        facecolors=[style.color for style in styles.values()],
        edgecolors="white",
        linewidths=0.6,
        zorder=3,
    )
    ax.add_collection(discs, autolim=False)
    _draw_labels(graph, styles, ax)
    low, high = _bounds(styles)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    return ax


def _draw_labels(graph: Graph, styles: Mapping[Hashable, NodeStyle], ax: Axes) -> None:
    of_notes = isinstance(graph, TransitionMap) and bool(graph.network.pieces)
    for node in sorted(styles, key=lambda node: -styles[node].size)[:MOST_LABELS]:
        style, data = styles[node], graph.nodes[node]
        text = with_signs(style.label) if of_notes else style.label
        below = style.y - style.radius - 0.7 * FONT_SIZE
        ax.add_artist(_Label(style.x, below, text, color=palette.INK, bbox=_BACKING))
        if data.get("role") == "motif" and "motif" in data:
            ax.add_artist(
                _Label(
                    style.x,
                    style.y - 0.08 * FONT_SIZE,
                    f"M{data['motif']}",
                    color="white",
                    weight="bold",
                )
            )


def _draw_edges(graph: Graph, styles: Mapping[Hashable, NodeStyle], ax: Axes) -> None:
    """Edges between levels all run upward, so only those of other graphs need arrows."""
    edges = list(graph.edges(data=True))
    arrows = graph.is_directed() and not all("port" in data for _, _, data in edges)
    weights = np.sqrt([edge_weight(data) for _, _, data in edges])
    shares = weights / weights.max() if len(edges) and np.ptp(weights) else np.full(len(edges), 0.2)
    lines, heads, colors = [], [], []
    for (source, target, data), share in zip(edges, shares, strict=True):
        start, end = styles[source], styles[target]
        colors.append(
            to_rgba(edge_color(data), edge_opacity(start, end) if "port" in data else 0.7)
        )
        line = _loop(start) if source == target else _line(start, end, arrows)
        if arrows:
            line, head = _with_head(line, end, FONT_SIZE * (0.35 + 0.5 * share))
            heads.append(head)
        lines.append(line)
    ax.add_collection(LineCollection(lines, colors=colors, linewidths=4 * shares), autolim=False)
    ax.add_collection(PolyCollection(heads, facecolors=colors, linewidths=0), autolim=False)


def _line(start: NodeStyle, end: NodeStyle, bent: bool) -> Floats:
    """Bending keeps the two directions between a pair of nodes apart."""
    one, other = np.array(start[:2]), np.array(end[:2])
    if not bent:
        return np.array([one, other])
    bend = (one + other) / 2 + 0.12 * (other - one)[::-1] * (1, -1)
    curve: Floats = (1 - _CURVE) ** 2 * one + 2 * _CURVE * (1 - _CURVE) * bend + _CURVE**2 * other
    return curve


def _loop(node: NodeStyle) -> Floats:
    radius, angles = (node.radius + FONT_SIZE) / 2, math.tau * _CURVE
    return np.hstack([node.x + radius * np.sin(angles), node.y + radius * (1 - np.cos(angles))])


def _with_head(line: Floats, end: NodeStyle, length: float) -> tuple[Floats, Floats]:
    """The line cut short of its node, and the triangle that fills the gap."""
    centre = np.array(end[:2])
    outside = np.flatnonzero(np.hypot(*(line - centre).T) > end.radius + length)
    line = line[: outside[-1] + 1] if len(outside) else line[:1]
    back = line[-1] - centre
    back = back / (np.hypot(*back) or 1)
    tip, base = centre + end.radius * back, centre + (end.radius + length) * back
    side = 0.4 * length * back[::-1] * (1, -1)
    return np.vstack([line, base]), np.array([tip, base + side, base - side])
