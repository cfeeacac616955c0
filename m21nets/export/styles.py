"""How the nodes and edges of a graph look in Gephi, and in a picture of discs and lines."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from m21nets.errors import InputError
from m21nets.export import palette
from m21nets.export.labels import FONT_SIZE, LABEL_HEIGHT, labels_with_room, text_width
from m21nets.export.layout import in_a_ring, in_clusters, in_levels
from m21nets.numeric.arrays import Floats, Ints

type Graph = nx.Graph[Any]

# Gephi centres a layout on its mean, and rescales it unless the radii span exactly this range or
# a node touches the edge of the canvas.
SMALLEST, LARGEST = 4.0, 100.0
CANVAS = 10_000.0
_EDGE = CANVAS / 2 - 1
NO_LABEL = "\N{NO-BREAK SPACE}"  # for an empty label, Gephi would show the node's id
_LEAST_RADIUS = 0.25 * FONT_SIZE
_UNLABELLED_BOX = (3 * LABEL_HEIGHT, LABEL_HEIGHT)  # wide, so that there are many rows for labels
_MOST_IN_A_RING = 60
# Beside the commonest node of a map, which counts as 1.
_SIZE_BY_KIND = {"piece": 1.6, "segment": 1.3}
_LEAST_IN_A_FAMILY, _MOTIF_SIZE, _BEST_MOTIF_EXTRA = 0.7, 1.05, 0.4
_MOTIF_ROLES = ("motif", "subject", "countersubject")
_PALENESS_OF_RELATIVES = 0.35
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
        """Left, bottom, right and top of the node with its label, which is centred on it."""
        half_width = max(self.radius, FONT_SIZE * text_width(self.label) / 2)
        half_height = max(self.radius, LABEL_HEIGHT / 2)
        return self.x - half_width, self.y - half_height, self.x + half_width, self.y + half_height


def check_graph(graph: object) -> None:
    """Refuse anything but a networkx graph."""
    if not isinstance(graph, nx.Graph):
        raise InputError(f"cannot draw a {type(graph).__name__} as a graph; see transition_map")


def node_styles(graph: Graph, for_gephi: bool = False) -> dict[Hashable, NodeStyle]:
    """Lay out any graph: in rows by `level`, in clusters by `family`, or else as suits its size.

    A node's own `color` and `label` are kept, and so are `x`, `y` and `size` if all have them.
    For Gephi, the layout stays within the canvas, if need be at the cost of some labels.
    """
    check_graph(graph)
    if not graph:
        return {}
    nodes = list(graph.nodes.values())
    labels = [str(d.get("label", d.get("pattern", node))) for node, d in graph.nodes(data=True)]
    own_sizes, xs, ys = (_numbers(nodes, name) for name in ("size", "x", "y"))
    sizes = _spanning_the_range(_prominence(nodes)) if own_sizes is None else own_sizes
    if xs is not None and ys is not None:
        places = np.column_stack([xs, ys])
    elif for_gephi:
        places, fitted_sizes, labels = _on_the_canvas(
            partial(_layout, graph, CANVAS), sizes, labels
        )
        sizes = fitted_sizes if own_sizes is None else own_sizes
    else:
        places = _centred(_layout(graph, 0, _boxes(sizes, labels)))
    segments = segment_colors(graph)
    colors = [_node_color(data, segments.get(node)) for node, data in graph.nodes(data=True)]
    return dict(zip(graph, _styles(places, sizes, colors, labels), strict=True))


def family_styles(
    labels: Sequence[str], counts: ArrayLike, families: Ints, colors: Sequence[str]
) -> Iterator[NodeStyle]:
    """Styles for Gephi without a graph: a cluster to a family, earlier members in its middle."""
    if not len(labels):
        return iter(())
    sizes = _spanning_the_range(np.sqrt(np.asarray(counts, np.float64)))
    _, first, family, members = np.unique(
        families, return_index=True, return_inverse=True, return_counts=True
    )
    # If labels are scarce, each family's first member names it, and large families come first.
    priority = members[family] * np.where(first[family] == np.arange(len(labels)), len(labels), 1)
    places, sizes, shown = _on_the_canvas(
        partial(in_clusters, families=families), sizes, labels, priority
    )
    return _styles(places, sizes, list(map(palette.behind_text, colors)), shown)


def family_color(attributes: Mapping[str, Any]) -> str | None:
    """A node's own colour, or that of the motif that it belongs to."""
    rank = attributes.get("motif")
    of_motif = palette.motif_color(rank) if isinstance(rank, int) and rank > 0 else None
    return _own_color(attributes) or of_motif


def segment_colors(graph: Graph) -> dict[Hashable, str]:
    """A colour for each segment of a structure map, and for each of its pieces that has none."""
    kinds = dict(graph.nodes(data="kind"))
    lowest = [
        node
        for node, kind in kinds.items()
        if kind == "segment"
        or (
            kind == "piece"
            and all(kinds[part] != "segment" for part in nx.all_neighbors(graph, node))
        )
    ]
    return {
        node: _own_color(graph.nodes[node]) or palette.SEGMENTS[number % len(palette.SEGMENTS)]
        for number, node in enumerate(lowest)
    }


def edge_color(attributes: Mapping[str, Any]) -> str:
    """An edge's own colour, or that of its port or relation."""
    kind = str(attributes.get("port", attributes.get("relation")))
    return _own_color(attributes) or palette.EDGES.get(kind, palette.NEUTRAL)


def edge_weight(attributes: Mapping[str, Any]) -> float:
    """An edge's weight, or 1 if it has none that can be drawn."""
    weight = attributes.get("weight")
    return float(weight) if isinstance(weight, Real) and 0 < float(weight) < math.inf else 1


def edge_opacity(start: NodeStyle, end: NodeStyle) -> float:
    """The long edges of a map are the ones that cross others, so pictures let them fade."""
    return round(min(max(12 * FONT_SIZE / (math.dist(start[:2], end[:2]) or 1), 0.3), 1), 2)


def _styles(
    places: Floats, sizes: Floats, colors: Sequence[str], labels: Sequence[str]
) -> Iterator[NodeStyle]:
    xs, ys = places.T
    return map(
        NodeStyle, map(float, xs), map(float, ys), map(float, sizes), colors, labels, strict=True
    )


def _layout(graph: Graph, canvas: float, boxes: Floats) -> Floats:
    number = {node: index for index, node in enumerate(graph)}
    edges = np.array([(number[a], number[b]) for a, b in graph.edges()], np.intp).reshape(-1, 2)
    nodes = list(graph.nodes.values())
    if (levels := _numbers(nodes, "level")) is not None:
        return in_levels(boxes, levels, edges, canvas)
    if all("family" in data for data in nodes):
        _, families = np.unique([str(data["family"]) for data in nodes], return_inverse=True)
        return in_clusters(boxes, families)
    weights = np.array([edge_weight(data) for _, _, data in graph.edges(data=True)])
    if len(boxes) <= _MOST_IN_A_RING:
        places = in_a_ring(boxes, edges, weights)
        if _reach(_centred(places)) <= _EDGE:
            return places
    strength = np.bincount(edges.ravel(), np.repeat(weights, 2), len(boxes))
    hubs_first = np.argsort(-strength, kind="stable")
    communities = _communities(len(boxes), edges, weights)
    return in_clusters(boxes[hubs_first], communities[hubs_first])[np.argsort(hubs_first)]


def _communities(count: int, edges: Ints, weights: Floats) -> Ints:
    """A number for each node, shared within a community as the Louvain method finds them."""
    links: nx.MultiGraph[int] = nx.empty_graph(count, nx.MultiGraph)
    links.add_weighted_edges_from(zip(*edges.T.tolist(), weights.tolist(), strict=True))
    families = np.zeros(count, np.intp)
    for members in nx.community.louvain_communities(links, seed=0):
        families[list(members)] = min(members)
    return families


def _on_the_canvas(
    lay_out: Callable[[Floats], Floats],
    sizes: Floats,
    labels: Sequence[str],
    priority: Ints | None = None,
) -> tuple[Floats, Floats, list[str]]:
    """Places, sizes and labels that Gephi will not shrink: it would leave the type as it is.

    What does not fit gets smaller nodes, and then fewer labels.
    """
    low_sizes = _shrunk(sizes, (LABEL_HEIGHT / 2 - SMALLEST) / (LARGEST - SMALLEST))
    for tried in (sizes, low_sizes):
        boxes = _boxes(tried, labels)
        if boxes.prod(axis=1).sum() < CANVAS**2:
            places = _centred(lay_out(boxes))
            if _reach(places) <= _EDGE:
                return places if tried is sizes else _to_the_edge(places), tried, list(labels)
    places = _centred(lay_out(np.tile(_UNLABELLED_BOX, (len(sizes), 1))))
    sizes, places = _shrunk(low_sizes, min(_EDGE / (_reach(places) or 1), 1)), _to_the_edge(places)
    order = np.argsort(-(sizes if priority is None else priority), kind="stable")
    shown = labels_with_room(labels, places, order.tolist())
    return (
        places,
        sizes,
        [text if room else NO_LABEL for text, room in zip(labels, shown, strict=True)],
    )


def _shrunk(sizes: Floats, factor: float) -> Floats:
    return (SMALLEST + factor * (sizes - SMALLEST)).round(1)


def _to_the_edge(places: Floats) -> Floats:
    return (places * _EDGE / (_reach(places) or 1)).round(1)


def _boxes(sizes: Floats, labels: Sequence[str]) -> Floats:
    diameters = 2 * np.maximum(sizes, _LEAST_RADIUS)
    widths = FONT_SIZE * np.fromiter(map(text_width, labels), np.float64)
    return np.column_stack([np.maximum(diameters, widths), np.maximum(diameters, LABEL_HEIGHT)])


def _centred(places: Floats) -> Floats:
    centred: Floats = (places - places.mean(axis=0)).round(1)
    return centred


def _reach(places: Floats) -> float:
    return float(np.abs(places).max())


def _numbers(nodes: Sequence[Mapping[str, Any]], name: str) -> Floats | None:
    """An attribute of every node, or None if one of them lacks a number for it."""
    values = []
    for data in nodes:
        if not isinstance(value := data.get(name), int | float | Real) or not math.isfinite(value):
            return None
        values.append(float(value))
    return np.array(values)


def _prominence(nodes: Sequence[Mapping[str, Any]]) -> Floats:
    """Area grows with count, but motifs outrank other patterns, and segments outrank motifs."""
    counts = _numbers(nodes, "count")
    radii: Floats = np.ones(len(nodes)) if counts is None else np.sqrt(np.abs(counts))
    radii /= radii.max() or 1
    for node, data in enumerate(nodes):
        rank = data.get("motif")
        if (kind := str(data.get("kind"))) in _SIZE_BY_KIND:
            radii[node] = _SIZE_BY_KIND[kind]
        elif isinstance(rank, int) and rank > 0:
            if data.get("role") in _MOTIF_ROLES:
                radii[node] = _MOTIF_SIZE + _BEST_MOTIF_EXTRA / rank
            radii[node] = max(radii[node], _LEAST_IN_A_FAMILY)
    return radii


def _spanning_the_range(radii: Floats) -> Floats:
    shares = (radii - radii.min()) / (np.ptp(radii) or 1)
    sizes: Floats = (SMALLEST + (LARGEST - SMALLEST) * shares).round(1)
    return sizes


def _own_color(attributes: Mapping[str, Any]) -> str | None:
    color = attributes.get("color")
    return color if isinstance(color, str) and _COLOR.fullmatch(color) else None


def _node_color(data: Mapping[str, Any], of_segment: str | None) -> str:
    """Labels are centred on their nodes, so our own colours are pale enough to read them on."""
    if own := _own_color(data):
        return own
    color = palette.behind_text(of_segment or family_color(data) or palette.FAINT)
    relative = family_color(data) and data.get("role") not in _MOTIF_ROLES
    return palette.tint(color, _PALENESS_OF_RELATIVES) if relative else color
