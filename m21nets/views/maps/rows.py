"""Cards in rows, with edges that climb through the gaps between them.

This is Sugiyama's scheme for layered graphs: each edge gets a *lane* in every row that it passes,
and edges of one bundle share their lanes.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from m21nets.export.crossings import reduce_crossings

GAP, ROW_GAP = 14.0, 42.0
LAST_ZONE = 1_000_000  # of the cards that belong to no family
_LANE, _USUAL_PITCH, _LEAST_WIDTH = 9.0, 120.0, 620.0
_ASPECT = 1.6  # of the rows, which leaves room for the lanes on a slide
_ROOMS_TRIED = np.linspace(0.9, 1.5, 7)  # beside the width of cards that waste no room
_BLOCKS_TRIED = (1.2, 1.5, 1.9)  # the width of the families, beside their share of the cards
_FAMILY_PULL = 4  # the edges within the families count as so many, and are the straightest
_MOST_PASSED_OVER = 4  # where no families are drawn, so that cards keep nearly to their order
_LANE_COST = 0.02  # of the size of the page, for each row that an edge of a family passes


class Link(NamedTuple):
    """An edge between two cards, by their numbers."""

    lower: int
    upper: int
    bundle: Hashable
    zone: int = LAST_ZONE  # of its lanes


class Arrangement(NamedTuple):
    """The x of each card's centre, and of each link in the rows between its ends, upward."""

    cards: dict[int, float]
    lanes: list[list[float]]
    width: float


def fill_rows(
    tiers: Sequence[Sequence[int]],
    sizes: Sequence[tuple[float, float]],
    links: Sequence[Link],
    zones: Sequence[int],
    area_below: float,
) -> list[list[int]]:
    """Rows from the top down, tier after tier, that fill a slide the best with what lies below."""
    widths = [width + GAP for width, _ in sizes]
    above: list[set[int]] = [set() for _ in sizes]
    for link in links:
        above[link.lower].add(link.upper)
    cards = [card for tier in tiers for card in tier]
    area = area_below + sum(widths[card] * (sizes[card][1] + ROW_GAP) for card in cards)

    def cost(rows: list[list[int]]) -> float:
        row_of = {card: number for number, row in enumerate(rows) for card in row}
        lanes = sum(row_of[k.lower] - row_of[k.upper] - 1 for k in links if k.zone != LAST_ZONE)
        height = sum(max(sizes[card][1] for card in row) + ROW_GAP for row in rows)
        width = max(sum(widths[card] for card in row) for row in rows)
        return max(width, slide_width(height, area_below)) * (1 + _LANE_COST * lanes)

    if not cards:
        return []
    rooms = math.sqrt(_ASPECT * area) * _ROOMS_TRIED
    tried = (
        [row for tier in tiers for row in _filled(tier, widths, above, zones, room, slack)]
        for room in rooms.tolist()
        for slack in _BLOCKS_TRIED[: None if min(zones) < LAST_ZONE else 1]
    )
    return min(tried, key=cost)


def slide_width(height: float, area_below: float) -> float:
    """The width of a slide that holds rows of a height, and an area that is spread under them."""
    half = _ASPECT * height / 2  # the root of: width = aspect * (height + area_below / width)
    return half + math.sqrt(half**2 + _ASPECT * area_below)


def _filled(
    order: Sequence[int],
    widths: Sequence[float],
    above: Sequence[set[int]],
    zones: Sequence[int],
    room: float,
    slack: float,
) -> Iterator[list[int]]:
    """Each row takes, in order, the cards that fit and that lead only to higher rows.

    The zones before the last take no more than their share of a row, so that they form a block.
    """
    total = sum(widths[card] for card in order)
    share = sum(widths[card] for card in order if zones[card] != LAST_ZONE) / (total or 1)
    waiting = list(order)
    while waiting:
        row: list[int] = []
        used, unplaced = 0.0, set(waiting)
        ready = [card for card in waiting if unplaced.isdisjoint(above[card])]
        for card in ready or waiting:  # a user may have added a cycle
            if row and not share and waiting.index(card) - len(row) > _MOST_PASSED_OVER:
                break
            limit = room if zones[card] == LAST_ZONE else room * min(share * slack, 1)
            if not row or used + widths[card] <= limit:
                row.append(card)
                used += widths[card]
        yield row
        waiting = [card for card in waiting if card not in row]


def arrange(
    rows: Sequence[Sequence[int]],
    widths: Sequence[float],
    links: Sequence[Link],
    zones: Sequence[int],
    least_width: float,
) -> Arrangement:
    """Order rows, given from the bottom up, so that few edges cross; lower zones go to the left."""
    row_of = {card: number for number, row in enumerate(rows) for card in row}
    members: list[dict[Hashable, tuple[float, int]]] = [
        {card: (widths[card] + GAP, zones[card]) for card in row} for row in rows
    ]
    routes = []
    for link in links:
        passed = range(row_of[link.lower] + 1, row_of[link.upper])
        for row in passed:
            members[row][row, link.bundle] = (_LANE, link.zone)
        routes.append([link.lower, *((row, link.bundle) for row in passed), link.upper])
    number = {item: n for n, item in enumerate(item for row in members for item in row)}
    if not number:
        return Arrangement({}, [], _LEAST_WIDTH)
    pulls = {
        (number[low], number[high]): 1 if link.zone == LAST_ZONE else _FAMILY_PULL
        for link, route in zip(links, routes, strict=True)
        for low, high in pairwise(route)
    }
    steps = [step for step, pull in pulls.items() for _ in range(pull)]
    width = max(
        _LEAST_WIDTH, least_width, *(sum(room for room, _ in row.values()) for row in members)
    )
    rooms, item_zones = np.array([item for row in members for item in row.values()]).T
    x = reduce_crossings(
        [np.array([number[item] for item in row]) for row in members],
        rooms,
        width,
        np.repeat(np.arange(len(rows)) * _USUAL_PITCH, list(map(len, members))),
        np.array(steps, np.intp).reshape(-1, 2),
        item_zones.astype(np.intp),
    )
    middle = ((x - rooms / 2).min() + (x + rooms / 2).max()) / 2
    places = dict(zip(number, (x - middle + width / 2).tolist(), strict=True))
    lanes = [[places[item] for item in route[1:-1]] for route in routes]
    return Arrangement({card: places[card] for card in row_of}, lanes, width)
