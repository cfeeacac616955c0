"""The legends that say how to read each map."""

from collections.abc import Sequence

from m21nets.export import palette
from m21nets.transitions.graph import TransitionMap
from m21nets.transitions.structure.graph import StructureMap
from m21nets.views.maps.cards import CAPTION_SIZE, Card
from m21nets.views.maps.shapes import (
    Group,
    Path,
    Shape,
    Text,
    polyline,
    rectangle,
    rounded,
    segment,
)
from m21nets.views.text import printable

PORTS = {"A": "begins (A)", "B": "ends (B)", "AB": "begins and ends"}
_UNITS = {"interval": "semitones", "diatonic-interval": "steps on the staff"}
_COUNT, _FIRST = "× how often", ", and where first"
_SAMPLE, _LINE, _BETWEEN = 30.0, 18.0, 20.0


def of_structure(graph: StructureMap, width: float) -> Card:
    """The kinds of edge and card that a structure map has."""
    roles = {about.get("role") for about in graph.nodes.values()}
    entries = [(_arrow(palette.MUTED), "is part of")]
    if any(about.get("relation") == "variant" for about in graph.edges.values()):
        entries.append((_arrow(palette.MUTED, dashed=True), "is varied as"))
    if any(about.get("motif") for about in graph.nodes.values()):
        entries.append((_swatch(palette.motif_color(1)), "a motif and its family"))
    if roles & {"figure", "accompaniment"}:
        entries.append((_swatch(palette.NEUTRAL), "another figure"))
    marks = "".join(rectangle(x, -8, 3, 7) for x in (2, 11, 21))
    strip: list[Shape] = [
        Path(rectangle(0, -8, _SAMPLE, 7), palette.RULE),
        Path(marks, palette.INK),
    ]
    several = len(graph.pieces) > 1
    entries.append((strip, f"where it sounds{', piece after piece' * several}"))
    entries.append(([], _COUNT + (", and in how many pieces" if several else _FIRST)))
    return _legend(entries, width)


def of_transitions(graph: TransitionMap, width: float) -> Card:
    """The ports, the motifs and the symbols of a transition map."""
    ports = {about.get("port") for about in graph.edges.values()}
    entries = [(_arrow(palette.EDGES[port]), text) for port, text in PORTS.items() if port in ports]
    if any(about.get("motif") for about in graph.nodes.values()):
        entries.append((_swatch(palette.motif_color(1)), "a motif, its variants and fragments"))
    one_piece = len(graph.network.pieces) == 1
    entries.append(([], _COUNT + _FIRST * one_piece))
    if viewpoint := graph.network.viewpoint:
        entries.append(([], "symbols: " + " and ".join(_UNITS.get(n, n) for n in viewpoint.names)))
    return _legend(entries, width)


def _arrow(color: str, dashed: bool = False) -> list[Shape]:
    head = polyline([(_SAMPLE, -4), (_SAMPLE - 6, -8), (_SAMPLE - 6, 0)]) + "z"
    return [Path(segment(0, -4, _SAMPLE - 5, -4), None, color, 1.8, dashed), Path(head, color)]


def _swatch(color: str) -> list[Shape]:
    return [Path(rounded(0, -10, _SAMPLE, 12, 3), palette.tint(color, 0.9), color, 1.5)]


def _legend(entries: Sequence[tuple[list[Shape], str]], width: float) -> Card:
    """Samples with their meanings, from left to right in as many lines as they need."""
    groups: list[Shape] = []
    x, y = 0.0, _LINE
    for sample, meaning in entries:
        text = Text(
            (_SAMPLE + 6) * bool(sample), 0, printable(meaning), CAPTION_SIZE, palette.MUTED
        )
        if x and x + text.x + text.width > width - _BETWEEN:
            x, y = 0, y + _LINE
        groups.append(Group([*sample, text], x, y))
        x += text.x + text.width + _BETWEEN
    return Card(groups, width, y, "")
