"""Places for nodes, such that no two boxes overlap. The same graph always gets the same.

Nodes are numbered from 0. A *box* is the width and height of a node with its label, and a *place*
is the x and y of its centre.
"""

import math
from itertools import pairwise

import numpy as np

from m21nets.export.crossings import reduce_crossings
from m21nets.numeric.arrays import Floats, Ints

_GAP = 80.0
_GAP_IN_A_CLUSTER, _GAP_BETWEEN_CLUSTERS = 40.0, 0.2  # the second as a share of their size
_ASPECT = 1.6  # of a page: width over height
_WIDEST_ASPECT = 4.0  # of a row to each level, before the rows are moved apart
_SLACK = 1.1  # a page is this much wider than its fullest row, so that nodes can move
_MOST_STRETCH = 1.8
_FEW_NODES = 40
_CHORD_ALLOWANCE = 1.15  # a chord is shorter than its arc, and most so on a small circle


def in_levels(boxes: Floats, levels: Floats, edges: Ints, canvas: float) -> Floats:
    """A row for each level, if that fits a square `canvas`; otherwise rows in the shape of a page.

    Either way, a higher level is never lower down.
    """
    # Where a level takes several rows, nodes without edges go below, out of the way.
    order = np.lexsort((np.isin(np.arange(len(boxes)), edges), levels))
    rank = np.argsort(order)
    edges = np.sort(rank[edges[edges[:, 0] != edges[:, 1]]], axis=1)
    widths, heights = (boxes[order] + (_GAP, 1.5 * _GAP)).T
    rows, width = _page_of_rows(levels[order], widths, heights, edges, canvas)
    y = np.zeros(len(boxes))
    for below, row in pairwise(rows):
        y[row] = y[below[0]] + (heights[below].max() + heights[row].max()) / 2
    y *= np.clip(width / _ASPECT / (y.max() or 1), 1, _MOST_STRETCH)  # steep edges read better
    places: Floats = np.column_stack([reduce_crossings(rows, widths, width, y, edges), y])[rank]
    return places


def _page_of_rows(
    levels: Floats, widths: Floats, heights: Floats, edges: Ints, canvas: float
) -> tuple[list[Ints], float]:
    """The rows, and the width that they may fill, that fit a page at the largest scale."""
    by_level: list[Ints] = np.split(np.arange(len(levels)), np.flatnonzero(np.diff(levels)) + 1)
    widest = max(float(widths[level].sum()) for level in by_level)
    height = sum(heights[level].max() for level in by_level)
    fitting = len(levels) <= _FEW_NODES or _SLACK * max(widest, height) <= canvas
    if fitting and widest <= _WIDEST_ASPECT * height:
        return by_level, _SLACK * widest
    highest_parent = np.full(len(levels), -1)
    np.maximum.at(highest_parent, edges[:, 1], edges[:, 0])
    width = math.sqrt(_ASPECT * (widths @ heights))
    while True:
        rows = _rows(by_level, widths, highest_parent, width)
        too_tall = _ASPECT * sum(float(heights[row].max()) for row in rows) / (_SLACK * width)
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


def in_a_ring(boxes: Floats, edges: Ints, weights: Floats) -> Floats:
    """One circle, with strongly linked nodes next to each other."""
    order = _by_strongest_links(len(boxes), edges[np.argsort(weights, kind="stable")])
    diameters = np.hypot(*boxes[order].T) + _GAP
    arcs = diameters.cumsum()
    radius = max(_CHORD_ALLOWANCE * arcs[-1] / math.tau, 0.6 * diameters.max())
    angles = math.tau * (arcs - diameters / 2) / arcs[-1]
    places: Floats = radius * np.column_stack([np.sin(angles), np.cos(angles)])[np.argsort(order)]
    return places


def _by_strongest_links(count: int, weakest_first: Ints) -> list[int]:
    """A depth-first walk that takes the heaviest edge first."""
    links: list[list[int]] = [[] for _ in range(count)]
    for one, other in weakest_first.tolist():
        links[one].append(other)
        links[other].append(one)
    seen: dict[int, None] = {}
    waiting = list(range(count))[::-1]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += links[node]
    return list(seen)


def in_clusters(boxes: Floats, families: Ints) -> Floats:
    """A round cluster for each family, with its earlier members nearer the centre.

    The clusters fill a square, the largest in the middle and the nodes without a family last.
    """
    _, cluster, counts = np.unique(families, return_inverse=True, return_counts=True)
    by_cluster, stops = np.argsort(cluster, kind="stable"), counts.cumsum()
    boxes = boxes + _GAP_IN_A_CLUSTER
    places, outlines = np.zeros_like(boxes), boxes[by_cluster[stops - 1]]
    for number in np.flatnonzero(counts > 1).tolist():
        members = by_cluster[stops[number] - counts[number] : stops[number]]
        places[members], outline = _in_shelves(boxes[members], rounded=True)
        outlines[number] = outline + _GAP_BETWEEN_CLUSTERS * outline.min() + _GAP
    tallest_first = np.lexsort((-outlines[:, 1], counts == 1))
    centres, _ = _in_shelves(outlines[tallest_first], rounded=False)
    places += centres[np.argsort(tallest_first)][cluster]
    return places


def _in_shelves(boxes: Floats, rounded: bool) -> tuple[Floats, Floats]:
    """Places in rows that grow outward from the middle, and the size of the disc or square."""
    widths, heights = boxes.T
    across = math.sqrt(widths @ heights * (4 / math.pi if rounded else 1))
    ends, places = widths.cumsum(), np.zeros_like(boxes)
    first, top, bottom, widest = 0, 0.0, 0.0, 0.0
    while first < len(boxes):
        off_centre = min(top, -bottom) if rounded else 0
        room = math.sqrt(max(across**2 - 4 * off_centre**2, across**2 / 4))
        stop = max(int(np.searchsorted(ends, ends[first] - widths[first] / 2 + room)), first + 1)
        height = float(heights[first:stop].max())
        if not first:
            top, bottom, y = height / 2, -height / 2, 0.0
        elif top <= -bottom:
            top, y = top + height, top + height / 2
        else:
            bottom, y = bottom - height, bottom - height / 2
        members = np.arange(first, stop)
        members = np.append(members[1::2][::-1], members[::2])  # to the left and right in turn
        right = widths[members].cumsum()
        places[members, 0], places[members, 1] = right - (widths[members] + right[-1]) / 2, y
        first, widest = stop, max(widest, float(right[-1]))
    places[:, 1] -= (top + bottom) / 2
    return places, np.array([widest, top - bottom])
