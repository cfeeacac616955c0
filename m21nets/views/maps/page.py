"""Placing cards and edges on a page."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from m21nets.views.maps.cards import CAPTION_SIZE, Card
from m21nets.views.maps.rows import GAP, ROW_GAP, Link, arrange, fill_rows
from m21nets.views.maps.shapes import Drawing, Group, Path, Shape, Text, polyline, rectangle

_MARGIN = 12.0
_ARROW = 6.0
_PORT_PITCH = 16.0  # between the edges that meet a card
_LEAST_GAP, _WIDEST_GAP = 26.0, 76.0  # between two rows
_GAP_PER_TRAVEL = 0.05  # a gap widens with the distance that edges travel sideways in it
_LABEL_ROOM = 12.0


class Edge(NamedTuple):
    """A link, and how it is drawn."""

    link: Link
    color: str
    width: float
    tip: str
    dashed: bool = False
    label: str = ""


class Page:
    """Cards in tiers from the top down, each tier in as many rows as it needs."""

    def __init__(
        self, cards: list[Card], edges: list[Edge], tiers: Sequence[list[int]], zones: list[int]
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
            Group(card.shapes, _MARGIN + self._x[n] - card.width / 2, tops[n], (n,), card.tip)
            for n, card in enumerate(self._cards)
        ]
        foot = Group(legend.shapes, _MARGIN + GAP / 2, y - _LEAST_GAP / 2)
        width, height = self.width + 2 * _MARGIN, foot.y + legend.height + _MARGIN
        paper = Group([Path(rectangle(0, 0, width, height), "#ffffff")])
        return Drawing(name, width, height, [paper, *edges, *cards, foot])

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
