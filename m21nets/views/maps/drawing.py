"""The whole picture of a map: cards in rows, edges between them, and a legend."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeGuard

from m21nets.export import palette
from m21nets.export.styles import Graph, edge_color, family_color
from m21nets.transitions.graph import Map, TransitionMap
from m21nets.transitions.structure.graph import StructureMap
from m21nets.views.maps import legends
from m21nets.views.maps.cards import (
    Timeline,
    form_card,
    is_leading,
    structure_card,
    transition_card,
)
from m21nets.views.maps.page import Edge, Page
from m21nets.views.maps.rows import GAP, LAST_ZONE, Link
from m21nets.views.maps.shapes import Drawing
from m21nets.views.text import printable

MOST_CARDS = 300
_BOLD_EDGE, _FINE_EDGE = 2.2, 1.0
# A class follows the arrows of about a dozen patterns, of which a few may be lesser figures.
_PATTERNS_WITH_ARROWS, _FEWEST_FIGURES_WITH_ARROWS = 11, 2
_FEWEST_IN_A_PANEL = 3


def has_cards(graph: Graph) -> TypeGuard[Map]:
    """Whether a graph is one of our maps, small enough to be drawn with a card for each node."""
    if isinstance(graph, TransitionMap):  # the graph of a whole network has no roles
        return len(graph) <= MOST_CARDS and any("role" in about for about in graph.nodes.values())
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
    lesser = _lesser_figures(graph)
    edges = list(_structure_edges(graph, timeline, lesser))
    tiers: dict[str, list[int]] = {"piece": [], "segment": [], "pattern": []}
    # Each motif's family has a column, on the left; the segments stand in their order.
    zones = list(map(_zone, about))
    for number, data in enumerate(about):
        tier = data["kind"] if data.get("kind") in tiers else "pattern"
        if nodes[number] not in lesser:
            tiers[tier].append(number)
        zones[number] = zones[number] if tier == "pattern" else number
    tiers["pattern"].sort(key=lambda n: (zones[n], _sinking(graph, nodes[n])))
    page = Page(cards, edges, list(tiers.values()), zones)
    if len(tiers["piece"]) == len(graph.pieces) == 1 and tiers["segment"]:
        (piece,) = tiers["piece"]
        page.spread(piece, form_card(graph, nodes[piece], timeline, page.width - GAP))
    return page.drawing("Structure map", legends.of_structure(graph, page.width))


def _lesser_figures(graph: StructureMap) -> set[Hashable]:
    """The figures whose arrows would hide those of the motifs, and the cells that make only them.

    The parts of a motif keep their arrows first, then the figures that explain the most, which
    come earlier in the map. So does the first figure of a segment that would have no other arrow.
    """
    about = graph.nodes
    passages = [node for node in graph if about[node].get("kind") in ("segment", "piece")]
    leading = {node for node in graph if is_leading(about[node])}
    others = [n for n in graph if n not in leading and n not in passages and graph.occurrences(n)]
    cells = [node for node in others if about[node].get("kind") == "cell"]
    figures = [node for node in others if node not in cells]
    figures.sort(key=lambda figure: leading.isdisjoint(graph.successors(figure)))
    with_arrows = max(_PATTERNS_WITH_ARROWS - len(leading), _FEWEST_FIGURES_WITH_ARROWS)
    lesser = set(figures[with_arrows:])
    for passage in passages:
        if lesser.issuperset(parts := list(graph.predecessors(passage))):
            lesser.difference_update(parts[:1])
    lesser.update([cell for cell in cells if lesser.issuperset(graph.successors(cell))])
    return lesser if len(lesser) >= _FEWEST_IN_A_PANEL else set()


def _sinking(graph: StructureMap, node: Hashable) -> tuple[bool, bool, int]:
    """Cells sink. What is made of others rises, and most so if a motif or a head waits below it."""
    parts = [graph.nodes[part] for part in graph.predecessors(node)]
    awaited = any(is_leading(part) and part.get("role") != "cell" for part in parts)
    return graph.nodes[node].get("role") == "cell", not awaited, -len(parts)


def _zone(about: Mapping[str, Any]) -> int:
    rank = about.get("motif")
    return rank if is_leading(about) and isinstance(rank, int) and rank > 0 else LAST_ZONE


def _structure_edges(
    graph: StructureMap, timeline: Timeline, left_out: set[Hashable]
) -> Iterator[Edge]:
    number = {node: index for index, node in enumerate(graph)}
    for source, target, data in graph.edges(data=True):
        if source in left_out or target in left_out:
            continue
        lower, upper = graph.nodes[source], graph.nodes[target]
        family = family_color(lower)
        leading = is_leading(lower) and upper.get("role") != "fragment"
        bundle: Hashable
        if upper.get("kind") in ("segment", "piece"):
            bold = leading or source in timeline.colors
            of_segment = timeline.colors.get(target) or timeline.colors.get(source)
            color = family if leading else of_segment
            bundle = ("to", number[target], color)
        else:
            bold = leading and bool(family_color(upper))
            color, bundle = family, ("from", number[source], bold)
        color = color or palette.NEUTRAL
        zone = _zone(lower) if bold else LAST_ZONE
        change = printable(data.get("change", ""))
        relation = f"varied as {upper.get('label')}" if change else f"part of {upper.get('label')}"
        bundle = (number[target], change) if change else bundle
        yield Edge(
            Link(number[source], number[target], bundle, zone),
            color if bold or change else palette.tint(color, 0.45),
            _BOLD_EDGE if bold else _FINE_EDGE,
            f"{lower.get('label')}, {relation}: {change or data.get('where', '')}",
            dashed=bool(change),
            label="" if change in str(upper.get("label")).lower() else change,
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
            Edge(
                Link(number[lower], number[upper], (number[lower], color)),
                palette.tint(color, 0.5) if from_input else color,
                _FINE_EDGE if from_input else 1.6,
                legends.PORTS.get(data.get("port", ""), ""),
            )
        )
    longest_first = sorted(range(len(cards)), key=lambda card: -levels[card])
    tiers = [[card for card in longest_first if bool(levels[card]) == tier] for tier in (1, 0)]
    page = Page(cards, edges, tiers, [LAST_ZONE] * len(cards))
    return page.drawing("Transition map", legends.of_transitions(graph, page.width))
