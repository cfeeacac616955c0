"""Placing cards and edges on a page."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from m21nets.export import palette
from m21nets.views.maps.cards import CAPTION_SIZE, Card
from m21nets.views.maps.rows import GAP, ROW_GAP, Link, arrange, fill_rows, slide_width
from m21nets.views.maps.shapes import (
    Drawing,
    Group,
    Path,
    Shape,
    Text,
    polyline,
    rectangle,
    segment,
)

_MARGIN = 12.0
_ARROW = 6.0
_PORT_PITCH = 16.0  # between the edges that meet a card
_LEAST_GAP, _WIDEST_GAP = 26.0, 76.0  # between two rows
_GAP_PER_TRAVEL = 0.05  # a gap widens with the distance that edges travel sideways in it
_LABEL_ROOM = 12.0
_PANEL_SCALE, _PANEL_GAP, _PANEL_HEADING = 0.72, 8.0, 24.0
_PANEL_TITLE = "Other figures, without their arrows"


class Edge(NamedTuple):
    """A link, and how it is drawn."""

    link: Link
    color: str
    width: float
    tip: str
    dashed: bool = False
    label: str = ""


class Page:
    """Cards in tiers from the top down, each tier in as many rows as it needs.

    Cards that are in no tier have no edges, and stand smaller in a panel below.
    """

    def __init__(
        self, cards: list[Card], edges: list[Edge], tiers: Sequence[list[int]], zones: list[int]
    ) -> None:
        self._cards, self._edges, self._spread = cards, edges, -1
        links = [edge.link for edge in edges]
        self._panel = sorted(set(range(len(cards))).difference(*tiers))
        panel_area = sum(math.prod(self._room_in_panel(card)) for card in self._panel)
        sizes = [(card.width, card.height) for card in cards]
        self._rows = fill_rows(tiers, sizes, links, zones, panel_area)
        self._row_of = {card: number for number, row in enumerate(self._rows) for card in row}
        widths = [card.width for card in cards]
        height = sum(max(cards[card].height for card in row) + ROW_GAP for row in self._rows)
        least = slide_width(height, panel_area) if self._panel else 0
        self._x, self._lanes, self.width = arrange(self._rows[::-1], widths, links, zones, least)

    def spread(self, card: int, wide: Card) -> None:
        """Replace a card by one as wide as the page, which edges reach straight from below."""
        self._cards[card], self._x[card], self._spread = wide, self.width / 2, card

    def drawing(self, name: str, legend: Card) -> Drawing:
        """The edges, the cards over them, and the legend at the foot."""
        routes = self._routes()
        bands, y = [], _MARGIN
        for row, gap in zip(self._rows, self._gaps(routes), strict=True):
            bands.append((y, y + max(self._cards[card].height for card in row)))
            y = bands[-1][1] + gap
        tops = {
            card: (sum(bands[row]) - self._cards[card].height) / 2
            for card, row in self._row_of.items()
        }
        # Bold edges lie over fine ones, and labels over all.
        routed = sorted(
            zip(self._edges, routes, strict=True), key=lambda pair: (pair[0].label, pair[0].width)
        )
        edges = [self._edge(edge, route, bands, tops) for edge, route in routed]
        cards = [
            self._placed(card, self._x[card] - self._cards[card].width / 2, tops[card])
            for card in sorted(tops)
        ]
        if self._panel:
            panel, bottom = self._panel_from(y - _LEAST_GAP / 2)
            cards, y = cards + panel, bottom + _LEAST_GAP / 2
        foot = Group(legend.shapes, _MARGIN + GAP / 2, y - _LEAST_GAP / 2)
        width, height = self.width + 2 * _MARGIN, foot.y + legend.height + _MARGIN
        paper = Group([Path(rectangle(0, 0, width, height), "#ffffff")])
        return Drawing(name, width, height, [paper, *edges, *cards, foot])

    def _placed(self, card: int, left: float, top: float, scale: float = 1.0) -> Group:
        shapes, _, _, tip = self._cards[card]
        return Group(shapes, _MARGIN + left, top, (card,), tip, scale)

    def _room_in_panel(self, card: int) -> tuple[float, float]:
        _, width, height, _ = self._cards[card]
        return _PANEL_SCALE * width + _PANEL_GAP, _PANEL_SCALE * height + _PANEL_GAP

    def _panel_from(self, top: float) -> tuple[list[Group], float]:
        """The heading and the cards of the panel, line after line, and where it ends."""
        rule = Path(segment(0, 0, self.width - GAP, 0), stroke=palette.FAINT)
        title = Text(0, _PANEL_HEADING - _PANEL_GAP, _PANEL_TITLE, CAPTION_SIZE, palette.MUTED)
        groups = [Group([rule, title], _MARGIN + GAP / 2, top)]
        left, top = GAP / 2, top + _PANEL_HEADING
        bottom = top
        for card in self._panel:
            width, height = self._room_in_panel(card)
            if left + width > self.width:
                left, top = GAP / 2, bottom
            groups.append(self._placed(card, left, top, _PANEL_SCALE))
            left, bottom = left + width, max(bottom, top + height)
        return groups, bottom

    def _routes(self) -> list[list[float]]:
        """The x of each edge in each of its rows, upward. Edges meet a card side by side."""
        links = [edge.link for edge in self._edges]
        routes = [
            [self._x[link.lower], *lanes, self._x[link.upper]]
            for link, lanes in zip(links, self._lanes, strict=True)
        ]
        for link, route in zip(links, routes, strict=True):
            if link.upper == self._spread:
                route[-1] = route[-2]
        for end, following in ((0, 1), (-1, -2)):
            meeting = defaultdict(list)
            for link, route in zip(links, routes, strict=True):
                meeting[link.upper if end else link.lower].append(route)
            for card, own in meeting.items():
                ports = self._ports(card, sorted({route[following] for route in own}))
                for route in own:
                    route[end] = (
                        route[following] if card == self._spread else ports[route[following]]
                    )
        return routes

    def _ports(self, card: int, neighbours: list[float]) -> dict[float, float]:
        """Where on a card to meet the edges from some places: as near them as there is room."""
        reach = 0.4 * self._cards[card].width
        pitch = min(_PORT_PITCH, 2 * reach / len(neighbours))
        left, right = self._x[card] - reach, self._x[card] + reach
        ports = {}
        for number, x in enumerate(neighbours):
            ports[x] = min(max(x, left), right - pitch * (len(neighbours) - 1 - number))
            left = ports[x] + pitch
        return ports

    def _gaps(self, routes: Sequence[Sequence[float]]) -> list[float]:
        """The gap under each row."""
        gaps = [_LEAST_GAP] * len(self._rows)
        for edge, route in zip(self._edges, routes, strict=True):
            top = self._row_of[edge.link.upper]
            for row, (high, low) in enumerate(pairwise(route[::-1]), top):
                wanted = _LEAST_GAP + _GAP_PER_TRAVEL * abs(high - low) * min(edge.width / 2, 1)
                gaps[row] = max(gaps[row], min(wanted, _WIDEST_GAP))
            gaps[top] = max(gaps[top], (ROW_GAP + _LABEL_ROOM) * bool(edge.label))
        return gaps

    def _edge(
        self,
        edge: Edge,
        route: Sequence[float],
        bands: Sequence[tuple[float, float]],
        tops: dict[int, float],
    ) -> Group:
        """Straight through each row, and in an S through each gap."""
        lower, upper = edge.link.lower, edge.link.upper
        x, y = route[-1], tops[upper] + self._cards[upper].height + 1  # the tip of the arrow
        data = f"M{route[0]:.1f} {tops[lower]:.1f}"
        for step, (start, stop) in enumerate(pairwise(route)):
            row, last = self._row_of[lower] - step, step == len(route) - 2
            low = bands[row][0]
            high = bands[self._row_of[upper]][1] + _ARROW if last else bands[row - 1][1]
            bend = f"{(low + high) / 2:.1f}"
            data += f"V{low:.1f}C{start:.1f} {bend} {stop:.1f} {bend} {stop:.1f} {high:.1f}"
        half = 2 + edge.width
        head = polyline([(x, y), (x - half, y + _ARROW), (x + half, y + _ARROW)]) + "z"
        shapes: list[Shape] = [
            Path(f"{data}V{y + _ARROW - 1:.1f}", None, edge.color, edge.width, edge.dashed),
            Path(head, edge.color),
        ]
        if edge.label:
            text = Text(x, y + _ARROW + 13, edge.label, CAPTION_SIZE, edge.color, centred=True)
            text = text._replace(x=self._within(upper, x, text.width))
            backing = rectangle(text.x - text.width / 2, text.y - 10, text.width, 13)
            shapes += [Path(backing, "#ffffff"), text]
        return Group(shapes, _MARGIN, 0, (lower, upper), edge.tip)

    def _within(self, card: int, x: float, width: float) -> float:
        """The nearest centre for something of a width that keeps it under a card."""
        spare = max(self._cards[card].width - width, 0) / 2
        return min(max(x, self._x[card] - spare), self._x[card] + spare)
