"""A picture of a map as cards, or of any other graph as discs and lines."""

import math
from collections.abc import Callable, Hashable, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from m21nets.export import palette
from m21nets.export.labels import FONT_SIZE
from m21nets.export.styles import (
    Graph,
    NodeStyle,
    edge_color,
    edge_opacity,
    edge_weight,
    node_styles,
)
from m21nets.numeric.arrays import Floats
from m21nets.views.maps.drawing import draw_map, has_cards
from m21nets.views.plots.canvas import axes_or_new
from m21nets.views.plots.shapes import ScaledText, paint

MOST_LABELS = 600  # of a larger graph, only the largest nodes are named
_LABEL_POINTS = 9
_PIXELS_PER_INCH = 96  # of a drawing
_LARGEST_INCHES = 30
_BACKING = {"boxstyle": "round,pad=0.05", "facecolor": "white", "linewidth": 0, "alpha": 0.65}
_CURVE = np.linspace(0, 1, 24)[:, None]


def draw_graph(graph: Graph, ax: Axes | None = None) -> Axes:
    """Draw a graph on some axes, or on new ones that are large enough for its text."""
    (width, height), draw = _picture(graph)
    return draw(axes_or_new(ax, width, height, (0, 0, 1, 1)))


def figure_of(graph: Graph) -> Figure:
    """The same on a figure that pyplot does not know of."""
    inches, draw = _picture(graph)
    figure = Figure(inches, dpi=150)
    draw(figure.add_axes((0, 0, 1, 1)))
    return figure


def _picture(graph: Graph) -> tuple[tuple[float, float], Callable[[Axes], Axes]]:
    """The best size in inches, and what draws the picture."""
    if has_cards(graph):
        drawing = draw_map(graph)
        size: Floats = np.array([drawing.width, drawing.height]) / _PIXELS_PER_INCH
        draw = partial(paint, drawing)
    else:
        styles = node_styles(graph)
        low, high = _bounds(styles)
        size, draw = (high - low) * _LABEL_POINTS / FONT_SIZE / 72, partial(_draw, graph, styles)
    width, height = np.maximum(size * min(1, _LARGEST_INCHES / float(size.max())), 1).tolist()
    return (width, height), draw


def _bounds(styles: Mapping[Hashable, NodeStyle]) -> tuple[Floats, Floats]:
    corners = np.array([style.corners for style in styles.values()] or [(0, 0, 0, 0)])
    return corners[:, :2].min(axis=0) - FONT_SIZE, corners[:, 2:].max(axis=0) + 2 * FONT_SIZE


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
    for style in sorted(styles.values(), key=lambda style: -style.size)[:MOST_LABELS]:
        backing = _BACKING if style.radius < FONT_SIZE / 2 else None  # a disc is backing enough
        centred = {"ha": "center", "va": "center", "color": palette.INK, "bbox": backing}
        ax.add_artist(ScaledText(style.x, style.y, style.label, FONT_SIZE, **centred))
    low, high = _bounds(styles)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    return ax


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
