"""The whole picture of a map: cards in rows, edges between them, and a legend."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeGuard

from m21nets.export import palette
from m21nets.export.styles import Graph, edge_color, family_color
from m21nets.transitions.graph import Map, TransitionMap
from m21nets.transitions.structure.graph import StructureMap
from m21nets.views.maps import legends
from m21nets.views.maps.cards import (
    CAPTION_SIZE,
    Card,
    Timeline,
    form_card,
    structure_card,
    transition_card,
)
from m21nets.views.maps.rows import GAP, LAST_ZONE, ROW_GAP, Link, arrange, fill_rows
from m21nets.views.maps.shapes import Drawing, Group, Path, Shape, Text, polyline, rectangle
from m21nets.views.text import printable

MOST_CARDS = 300
_MARGIN = 12.0
_ARROW = 6.0
_BOLD_EDGE, _FINE_EDGE = 2.2, 1.0


class _Edge(NamedTuple):
    link: Link
    color: str
    width: float
    tip: str
    change: str = ""  # written on the edge to a variant


def has_cards(graph: Graph) -> TypeGuard[Map]:
    """Whether a graph is one of our maps, small enough to be drawn with a card for each node."""
    if isinstance(graph, TransitionMap):  # the graph of a whole network has no roles
        return len(graph) <= MOST_CARDS and any(role for _, role in graph.nodes(data="role"))
    return isinstance(graph, StructureMap) and bool(graph.pieces)


def draw_map(graph: Map) -> Drawing:
    """A structure map or a transition map, with the parts below the wholes."""
    if isinstance(graph, StructureMap):
        return _structure_drawing(graph)
    assert isinstance(graph, TransitionMap)
    return _transition_drawing(graph)


def _structure_drawing(graph: StructureMap) -> Drawing:
    nodes, timeline = list(graph), Timeline(graph)
    about = [graph.nodes[node] for node in nodes]
    cards = [structure_card(graph, node, timeline) for node in nodes]
    edges = list(_structure_edges(graph, timeline))
    tiers: dict[str, list[int]] = {"piece": [], "segment": [], "pattern": []}
    # Each motif's family has a column, on the left; the segments stand in their order.
    zones = list(map(_zone, about))
    for number, data in enumerate(about):
        tier = data["kind"] if data.get("kind") in tiers else "pattern"
        tiers[tier].append(number)
        zones[number] = zones[number] if tier == "pattern" else number
    # Cells sink, and patterns that are made of others rise.
    tiers["pattern"].sort(
        key=lambda n: (zones[n], about[n].get("kind") == "cell", -graph.in_degree(nodes[n]))
    )
    page = _Page(cards, edges, list(tiers.values()), zones)
    if len(tiers["piece"]) == len(graph.pieces) == 1 and tiers["segment"]:
        (piece,) = tiers["piece"]
        page.spread(piece, form_card(graph, nodes[piece], timeline, page.width - GAP))
    return page.drawing("Structure map", legends.of_structure(graph, page.width))


def _zone(about: Mapping[str, Any]) -> int:
    rank = about.get("motif")
    return rank if isinstance(rank, int) and rank > 0 else LAST_ZONE


def _structure_edges(graph: StructureMap, timeline: Timeline) -> Iterator[_Edge]:
    number = {node: index for index, node in enumerate(graph)}
    for part, whole, data in graph.edges(data=True):
        lower, upper = graph.nodes[part], graph.nodes[whole]
        family = family_color(lower)
        bundle: Hashable
        if upper.get("kind") in ("segment", "piece"):
            bold = bool(family) or part in timeline.colors
            color = family or timeline.colors.get(whole) or timeline.colors.get(part)
            bundle = ("to", number[whole], family)
        else:
            bold = bool(family and family_color(upper))
            color, bundle = family, ("from", number[part], bold)
        color = color or palette.NEUTRAL
        zone = _zone(lower) if bold else LAST_ZONE
        change = printable(data.get("change", ""))
        relation = f"varied as {upper.get('label')}" if change else f"part of {upper.get('label')}"
        yield _Edge(
            Link(number[part], number[whole], (number[whole], change) if change else bundle, zone),
            color if bold or change else palette.tint(color, 0.45),
            _BOLD_EDGE if bold else _FINE_EDGE,
            f"{lower.get('label')}, {relation}: {change or data.get('where', '')}",
            change,
        )


def _transition_drawing(graph: TransitionMap) -> Drawing:
    number = {node: index for index, node in enumerate(graph)}
    cards = [transition_card(graph, node) for node in graph]
    levels = [level for _, level in graph.nodes(data="level", default=1)]
    edges = []
    for lower, upper, data in graph.edges(data=True):
        # The edges from input cells are the longest, and say the least.
        from_input, color = not levels[number[lower]], edge_color(data)
        edges.append(
            _Edge(
                Link(number[lower], number[upper], (number[lower], color)),
                palette.tint(color, 0.5) if from_input else color,
                _FINE_EDGE if from_input else 1.6,
                legends.PORTS.get(data.get("port"), ""),
            )
        )
    longest_first = sorted(range(len(cards)), key=lambda card: -levels[card])
    tiers = [[card for card in longest_first if bool(levels[card]) == tier] for tier in (1, 0)]
    page = _Page(cards, edges, tiers, [LAST_ZONE] * len(cards))
    return page.drawing("Transition map", legends.of_transitions(graph, page.width))


class _Page:
    """Cards in tiers from the top down, each tier in as many rows as it needs."""

    def __init__(
        self, cards: list[Card], edges: list[_Edge], tiers: Sequence[list[int]], zones: list[int]
    ) -> None:
        self._cards, self._edges, self._spread = cards, edges, -1
        links = [edge.link for edge in edges]
        self._rows = fill_rows(tiers, [(card.width, card.height) for card in cards], links, zones)
        self._row_of = {card: number for number, row in enumerate(self._rows) for card in row}
        widths = [card.width for card in cards]
        self._x, self._lanes, self.width = arrange(self._rows[::-1], widths, links, zones)

    def spread(self, card: int, wide: Card) -> None:
        """Replace a card by one as wide as the page, which edges reach straight from below."""
        self._cards[card], self._x[card], self._spread = wide, self.width / 2, card

    def drawing(self, name: str, legend: Card) -> Drawing:
        """The edges, the cards over them, and the legend at the foot."""
        bands, y = [], _MARGIN
        for row in self._rows:
            bands.append((y, y + max(self._cards[card].height for card in row)))
            y = bands[-1][1] + ROW_GAP
        tops = {
            card: (sum(bands[row]) - self._cards[card].height) / 2
            for card, row in self._row_of.items()
        }
        routed = sorted(zip(self._edges, self._lanes, strict=True), key=lambda pair: pair[0].width)
        edges = [self._edge(edge, lanes, bands, tops) for edge, lanes in routed]
        cards = [
            Group(card.shapes, _MARGIN + self._x[n] - card.width / 2, tops[n], (n,), card.tip)
            for n, card in enumerate(self._cards)
        ]
        foot = Group(legend.shapes, _MARGIN + GAP / 2, y - ROW_GAP / 2)
        width, height = self.width + 2 * _MARGIN, foot.y + legend.height + _MARGIN
        paper = Group([Path(rectangle(0, 0, width, height), "#ffffff")])
        return Drawing(name, width, height, [paper, *edges, *cards, foot])

    def _edge(
        self,
        edge: _Edge,
        lanes: Sequence[float],
        bands: Sequence[tuple[float, float]],
        tops: dict[int, float],
    ) -> Group:
        """Straight through each row, and in an S through each gap."""
        lower, upper = edge.link.lower, edge.link.upper
        xs = [self._x[lower], *lanes, self._x[upper]]
        xs[0] = self._towards(lower, xs[1])
        xs[-1] = xs[-2] if upper == self._spread else self._towards(upper, xs[-2])
        if upper == self._spread and not lanes:
            xs = [self._x[lower]] * 2
        tip_y = tops[upper] + self._cards[upper].height + 1
        row, data = self._row_of[lower], f"M{xs[0]:.1f} {tops[lower]:.1f}"
        for step, (start, stop) in enumerate(pairwise(xs)):
            last = step == len(xs) - 2
            low = bands[row - step][0]
            high = bands[self._row_of[upper] if last else row - step - 1][1] + _ARROW * last
            middle = (low + high) / 2
            data += (
                f"V{low:.1f}C{start:.1f} {middle:.1f} {stop:.1f} {middle:.1f} {stop:.1f} {high:.1f}"
            )
        half = 2 + edge.width
        head = [(xs[-1], tip_y), (xs[-1] - half, tip_y + _ARROW), (xs[-1] + half, tip_y + _ARROW)]
        shapes: list[Shape] = [
            Path(
                f"{data}V{tip_y + _ARROW - 1:.1f}", None, edge.color, edge.width, bool(edge.change)
            ),
            Path(polyline(head) + "z", edge.color),
        ]
        if edge.change:
            shapes.append(Text(xs[-1] + 8, tip_y + 12, edge.change, CAPTION_SIZE, edge.color))
        return Group(shapes, _MARGIN, 0, (lower, upper), edge.tip)

    def _towards(self, card: int, x: float) -> float:
        """Edges meet a card along its side, each the nearer to a corner the farther it goes."""
        reach = 0.4 * self._cards[card].width
        return self._x[card] + reach * math.tanh((x - self._x[card]) / (3 * reach))
