"""Positions for nodes, such that no two boxes overlap. The same graph always gets the same."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import accumulate, pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from m21nets.export.crossings import reduce_crossings
from m21nets.numeric.arrays import Floats, Ints

if TYPE_CHECKING:
    import networkx as nx

Positions: TypeAlias = dict[Hashable, tuple[float, float]]

_GAP = 80.0
_ASPECT = 1.6  # of a page: width over height
_SLACK = 1.1  # a page is this much wider than its fullest row, so that nodes can move
_MOST_STRETCH = 1.8
_FEW_NODES = 40  # up to here, each level has exactly one row


class Box(NamedTuple):
    """The room that a node and its label take around the node's centre."""

    width: float
    above: float
    below: float


def in_levels(
    graph: "nx.Graph[Any]",
    boxes: Mapping[Hashable, Box],
    levels: Mapping[Hashable, float],
    canvas: float,
) -> Positions:
    """A row for each level, if that fits a square `canvas`; otherwise rows in the shape of a page.

    Either way, a higher level is never lower down.
    """
    # Where a level takes several rows, nodes without edges go below, out of the way.
    nodes = sorted(levels, key=lambda node: (levels[node], graph.degree[node] > 0))
    number = {node: index for index, node in enumerate(nodes)}
    pairs = (sorted((number[one], number[other])) for one, other in graph.edges() if one != other)
    places = _arranged(
        tuple((levels[n], *boxes[n]) for n in nodes), tuple(map(tuple, pairs)), canvas
    )
    return _centred(dict(zip(nodes, places, strict=True)))


def _arranged(
    nodes: tuple[tuple[float, ...], ...], pairs: tuple[tuple[int, ...], ...], canvas: float
) -> list[tuple[float, float]]:
    table, edges = np.array(nodes), np.array(pairs, np.intp).reshape(-1, 2)
    sizes = table[:, 1:] + np.array([_GAP, 0, _GAP])
    rows, width = _page_of_rows(table[:, 0], sizes, edges, canvas)
    y = np.zeros(len(nodes))
    for below, row in pairwise(rows):
        y[row] = y[below[0]] + sizes[below, 1].max() + sizes[row, 2].max()
    y *= np.clip(width / _ASPECT / (y.max() or 1), 1, _MOST_STRETCH)  # steep edges read better
    x = reduce_crossings(rows, sizes[:, 0], width, y, edges)
    return list(zip(x.tolist(), y.tolist(), strict=True))


def _page_of_rows(
    levels: Floats, sizes: Floats, edges: Ints, canvas: float
) -> tuple[list[Ints], float]:
    """The rows, and the width that they may fill, that fit a page at the largest scale."""
    by_level: list[Ints] = np.split(np.arange(len(levels)), np.flatnonzero(np.diff(levels)) + 1)
    heights = sizes[:, 1] + sizes[:, 2]
    widest = max(sizes[level, 0].sum() for level in by_level)
    if len(levels) <= _FEW_NODES:
        return by_level, _SLACK * widest
    if max(widest, sum(heights[level].max() for level in by_level)) <= canvas:
        return by_level, min(_SLACK * widest, canvas)
    highest_parent = np.full(len(levels), -1)
    np.maximum.at(highest_parent, edges[:, 1], edges[:, 0])
    width = math.sqrt(_ASPECT * (sizes[:, 0] @ heights))
    while True:
        rows = _rows(by_level, sizes[:, 0], highest_parent, width)
        too_tall = _ASPECT * sum(heights[row].max() for row in rows) / (_SLACK * width)
        if too_tall <= 1:
            return rows, _SLACK * width
        width *= max(too_tall**0.4, 1.05)  # wider rows are fewer, so a full step would overshoot


def _rows(by_level: list[Ints], widths: Floats, highest_parent: Ints, room: float) -> list[Ints]:
    """A crowded level takes several rows. Sparse ones share a row if no edge would lie along it."""
    rows: list[Ints] = []
    for level in by_level:
        needed = widths[level].sum()
        unlinked = rows and highest_parent[level].max() < rows[-1].min()
        if unlinked and widths[rows[-1]].sum() + needed <= room:
            rows[-1] = np.append(rows[-1], level)
        else:
            count = min(math.ceil(needed / room), len(level))
            rows += np.array_split(level, count)
    return rows


def in_rings(graph: "nx.Graph[Any]", boxes: Mapping[Hashable, Box]) -> Positions:
    """One circle, or for many nodes several, with strongly linked nodes next to each other."""
    order = _by_strongest_links(graph)
    reach = [math.hypot(boxes[n].width / 2, boxes[n].below) + _GAP / 2 for n in order]
    positions: Positions = {}
    radius, start = 0.0, 0
    widest = max(reach, default=0)
    while start < len(order):
        stop = min(len(order), start + max(48, round(math.pi * radius / widest)))
        arcs = list(accumulate(2 * size for size in reach[start:stop]))
        # A chord is shorter than its arc, and most so on a small circle.
        radius = max(1.15 * arcs[-1] / math.tau, radius + (2 if start else 1.2) * widest)
        for node, arc, size in zip(order[start:stop], arcs, reach[start:stop], strict=True):
            angle = math.tau * (arc - size) / arcs[-1]
            positions[node] = (radius * math.sin(angle), radius * math.cos(angle))
        start = stop
    return _centred(positions)


def _by_strongest_links(graph: "nx.Graph[Any]") -> list[Hashable]:
    """A depth-first walk that takes the heaviest edge first."""
    links = defaultdict(list)
    for one, other, _ in sorted(graph.edges(data=True), key=lambda edge: edge_weight(edge[2])):
        links[one].append(other)
        links[other].append(one)
    seen: dict[Hashable, None] = {}
    waiting = list(graph)[::-1]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += links[node]
    return list(seen)


def edge_weight(attributes: Mapping[str, Any]) -> float:
    """An edge's weight, or 1 if it has none that can be drawn."""
    weight = attributes.get("weight")
    return float(weight) if isinstance(weight, Real) and 0 < float(weight) < math.inf else 1


def _centred(positions: Positions) -> Positions:
    if not positions:
        return {}
    mid_x, mid_y = ((min(axis) + max(axis)) / 2 for axis in zip(*positions.values(), strict=True))
    return {node: (round(x - mid_x, 1), round(y - mid_y, 1)) for node, (x, y) in positions.items()}
