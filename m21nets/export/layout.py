"""Positions for nodes, such that no two boxes overlap. The same graph always gets the same."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import networkx as nx

Positions: TypeAlias = dict[Hashable, tuple[float, float]]

_GAP = 80.0
_SWEEPS = 12
_SWEPT_NODES = 20_000  # in all sweeps together; larger graphs get two


class Box(NamedTuple):
    """The room that a node and its label take around the node's centre."""

    width: float
    above: float
    below: float


def in_levels(
    graph: "nx.Graph[Any]", boxes: Mapping[Hashable, Box], levels: Mapping[Hashable, float]
) -> Positions:
    """A row for each level, lowest at the bottom, with each node drawn to its neighbours."""
    by_level = defaultdict(list)
    for node, level in levels.items():
        by_level[level].append(node)
    rows = [by_level[level] for level in sorted(by_level)]
    lower, higher = defaultdict(list), defaultdict(list)
    for one, other in graph.edges():
        low, high = (one, other) if levels[one] <= levels[other] else (other, one)
        lower[high].append(low)
        higher[low].append(high)

    x: dict[Hashable, float] = {}
    for row in rows:
        x |= _packed(row, [0.0] * len(row), boxes)
    best, shortest = x, math.inf
    for sweep in range(max(2, min(_SWEEPS, _SWEPT_NODES // len(levels)))):
        for row in rows[:: 1 if sweep % 2 == 0 else -1]:
            wishes = {}
            for node in row:
                # The first sweep builds on the rows below; later ones weigh both sides.
                pulls = lower[node] + higher[node] if sweep else lower[node]
                wishes[node] = sum(map(x.__getitem__, pulls)) / len(pulls) if pulls else x[node]
            row.sort(key=wishes.__getitem__)
            x |= _packed(row, [wishes[node] for node in row], boxes)
        length = sum(abs(x[high] - x[low]) for high, lows in lower.items() for low in lows)
        if length < shortest:
            best, shortest = dict(x), length

    rises = (
        max(boxes[n].above for n in below) + max(boxes[n].below for n in above) + _GAP
        for below, above in pairwise(rows)
    )
    heights = accumulate(rises, initial=0.0)
    return _centred({n: (best[n], y) for row, y in zip(rows, heights, strict=True) for n in row})


def _packed(
    row: list[Hashable], wishes: list[float], boxes: Mapping[Hashable, Box]
) -> dict[Hashable, float]:
    """The positions nearest to the wished ones that keep the order and the gaps."""
    gaps = ((boxes[a].width + boxes[b].width) / 2 + _GAP for a, b in pairwise(row))
    offsets = list(accumulate(gaps, initial=0.0))
    blocks: list[tuple[float, int]] = []  # nodes that touch move as one: mean shift, size
    for wish, offset in zip(wishes, offsets, strict=True):
        shift, size = wish - offset, 1
        while blocks and blocks[-1][0] > shift:
            other_shift, other_size = blocks.pop()
            shift = (shift * size + other_shift * other_size) / (size + other_size)
            size += other_size
        blocks.append((shift, size))
    shifts = (shift for shift, size in blocks for _ in range(size))
    return {node: offset + shift for node, offset, shift in zip(row, offsets, shifts, strict=True)}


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
    weighted = [
        (u, v, w if isinstance(w, int | float) else 1) for u, v, w in graph.edges(data="weight")
    ]
    for one, other, _ in sorted(weighted, key=lambda edge: edge[2]):
        links[one].append(other)
        links[other].append(one)
    seen: dict[Hashable, None] = {}
    waiting = list(graph)[::-1]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += links[node]
    return list(seen)


def _centred(positions: Positions) -> Positions:
    if not positions:
        return {}
    mid_x, mid_y = ((min(axis) + max(axis)) / 2 for axis in zip(*positions.values(), strict=True))
    return {node: (round(x - mid_x, 1), round(y - mid_y, 1)) for node, (x, y) in positions.items()}
