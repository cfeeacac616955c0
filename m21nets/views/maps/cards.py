"""The card of each node: its name, its notes, how often it sounds, and where."""

import textwrap
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from m21nets.export import palette
from m21nets.export.styles import family_color, segment_colors
from m21nets.numeric.arrays import Floats, Ints
from m21nets.transitions.graph import TransitionMap, starts_end_to_end
from m21nets.transitions.labels import bar_text, is_melodic, short_title, shortened
from m21nets.transitions.structure.graph import StructureMap
from m21nets.views.maps.shapes import Group, Path, Shape, Text, rectangle, rounded
from m21nets.views.maps.staff import Staff, staff_of
from m21nets.views.text import printable, with_signs

MOST_NOTES = 26  # of a motif; other patterns show fewer
_FEWER_NOTES = 12
TITLE_SIZE, CAPTION_SIZE = 12.0, 11.0
_PAD, _TITLE_LINE, _CAPTION_LINE = 7.0, 15.0, 13.0
_STRIP, _FORM_STRIP = 7.0, 24.0
_PASSAGE_WIDTH, _PASSAGES_WIDTH = 190.0, 850.0  # of one segment or piece, and of all together
_LONGEST_CAPTION, _TITLE_SYMBOLS = 36, 5
_LONGEST_NAME = 18  # of a piece, under a pattern
_GREY_BORDER = palette.tint(palette.NEUTRAL, 0.2)


class Card(NamedTuple):
    """Shapes within a rectangle whose top left corner is the origin; the first is its outline."""

    shapes: list[Shape]
    width: float
    height: float
    tip: str


class Timeline:
    """The time of a structure map, coloured by its segments, or by its pieces if it has none."""

    def __init__(self, graph: StructureMap) -> None:
        self.colors = segment_colors(graph)
        self._start = float(graph.pieces[0].timing.onset[0])
        self._length = starts_end_to_end(graph.pieces)[graph.pieces[-1]] + graph.pieces[-1].end
        self._length -= self._start
        stretches = sorted(
            (start, end, position, node)
            for position, node in enumerate(self.colors)
            for start, end in zip(*self._shares(graph.spans(node)).tolist(), strict=True)
        )
        # Notes that are held over do not lengthen a segment.
        stops = [*(stretch[0] for stretch in stretches[1:]), 1.0]
        self.stretches = [(s[0], stop, s[3]) for s, stop in zip(stretches, stops, strict=False)]

    def _shares(self, spans: tuple[Floats, Floats]) -> Floats:
        shares: Floats = (np.array(spans) - self._start) / self._length
        return shares

    def strip(self, spans: tuple[Floats, Floats], color: str, width: float) -> Iterator[Path]:
        """A pale picture of the whole, with a mark for each span."""
        yield Path(rectangle(0, 0, width, _STRIP), palette.RULE)
        for node, own in self.colors.items():
            yield self._blocks(node, width, palette.tint(own, 0.72))
        yield self._marks(spans, color, width)

    def _marks(self, spans: tuple[Floats, Floats], color: str, width: float) -> Path:
        starts, ends = self._shares(spans) * width
        # Marks are counted by half pixels, since a corpus may have thousands.
        changes = np.zeros(int(2 * width) + 4)
        first = np.rint(2 * starts).astype(np.intp).clip(0, len(changes) - 3)
        stop = np.maximum(np.rint(2 * ends).astype(np.intp) - 1, first + 2)
        np.add.at(changes, first, 1)
        np.add.at(changes, stop.clip(0, len(changes) - 1), -1)
        edges = np.flatnonzero(np.diff(changes.cumsum() > 0, prepend=False)).reshape(-1, 2) / 2
        marks = (rectangle(left, 0, right - left, _STRIP) for left, right in edges.tolist())
        return Path("".join(marks), color)

    def passage_strip(
        self, node: Hashable, spans: tuple[Floats, Floats], color: str, width: float
    ) -> Iterator[Path]:
        """The same for a segment or a piece, on white."""
        yield Path(rectangle(0, 0, width, _STRIP), "#ffffff")
        if node in self.colors:
            yield self._blocks(node, width, color)
        else:
            yield self._marks(spans, color, width)

    def _blocks(self, node: Hashable, width: float, color: str) -> Path:
        own = [(start, stop) for start, stop, owner in self.stretches if owner == node]
        blocks = (rectangle(width * a, 0, width * (b - a), _STRIP) for a, b in own)
        return Path("".join(blocks), color)


def is_leading(about: Mapping[str, Any]) -> bool:
    """Whether a node stands out: a motif, its head, a variant or a cell of it, but no fragment."""
    return bool(family_color(about)) and about.get("role") != "fragment"


def structure_card(graph: StructureMap, node: Hashable, timeline: Timeline) -> Card:
    """A pattern on its staff, or a segment or piece by name; below, its places in the whole."""
    about = graph.nodes[node]
    title, occurrences = str(about.get("label", node)), graph.occurrences(node)
    if not occurrences:
        return _card(title, [], None, _GREY_BORDER, title)
    tip = f"{title}: {about.get('where', '')}".removesuffix(": ")
    if about.get("kind") in ("segment", "piece"):
        own = timeline.colors.get(node, palette.MUTED)
        least = min(_PASSAGE_WIDTH, _PASSAGES_WIDTH / max(len(timeline.colors), 1))
        strip = partial(timeline.passage_strip, node, graph.spans(node), own)
        return _card(title, [_passage_caption(about)], None, own, tip, True, strip, least)
    statement, color = occurrences[0], family_color(about)
    leading = is_leading(about)
    staff = staff_of(statement.piece, statement.notes, MOST_NOTES if leading else _FEWER_NOTES)
    if len(graph.pieces) > 1:
        pieces = len({each.piece for each in occurrences})
        place = (
            f"{pieces:,} pieces"
            if pieces > 1
            else shortened(short_title(statement.piece.name), _LONGEST_NAME)
        )
    else:
        place = bar_text(statement.piece, min(each.start for each in occurrences))
    caption = f"{len(occurrences):,}× · {place}"
    strip = partial(timeline.strip, graph.spans(node), color or palette.INK)
    return _card(title, [caption], staff, color or _GREY_BORDER, tip, leading, strip)


def form_card(graph: StructureMap, node: Hashable, timeline: Timeline, width: float) -> Card:
    """The one piece of a map, as wide as the page, with its segments in order."""
    about = graph.nodes[node]
    title = Text(_PAD, _PAD + 13, printable(about["piece"]), TITLE_SIZE + 3, bold=True)
    caption = Text(0, title.y, _passage_caption(about), TITLE_SIZE)
    fitting = len(title.text) * (width - caption.width - 6 * _PAD) / (title.width or 1)
    title = title._replace(text=shortened(title.text, int(fitting)))
    caption = caption._replace(x=title.width + 3 * _PAD)
    top, inner = title.y + _PAD, width - 2 * _PAD
    height = top + _FORM_STRIP + _PAD
    shapes: list[Shape] = [_outline(width, height, palette.MUTED, False), title, caption]
    for start, stop, segment in timeline.stretches:
        left, room = _PAD + inner * start, inner * (stop - start)
        fill = palette.tint(timeline.colors[segment], 0.45)
        shapes.append(Path(rectangle(left, top, room, _FORM_STRIP), fill, "#ffffff", 1.5))
        role = graph.nodes[segment]["role"]
        word = graph.nodes[segment]["label"].split()[-1] if role == "section" else role
        text = Text(left + room / 2, top + 16, printable(word), CAPTION_SIZE, centred=True)
        shapes += [text] * (text.width < room - 2)
    return Card(shapes, width, height, f"{about['piece']}: {caption.text}")


def transition_card(graph: TransitionMap, node: Any) -> Card:
    """A pattern by its symbols or its motif; a melodic one also on its staff."""
    about = graph.nodes[node]
    title, color = str(about.get("label", node)), family_color(about) or _GREY_BORDER
    if not graph.has_cell(node):
        return _card(title, [], None, color, title)
    (place,) = graph.places(node, 1)
    role, staff, caption = about["role"], None, f"{about.get('entries', about['count']):,}×"
    if place.piece and place.notes is not None:
        title = with_signs(title)
        if len(graph.network.pieces) == 1:
            caption += f" · {about.get('first_entry') or bar_text(place.piece, place.start)}"
        if is_melodic(graph.network):
            most = MOST_NOTES if role == "motif" else _FEWER_NOTES
            staff, title = staff_of(place.piece, place.notes, most), _symbols(about, place.notes)
    tip = f"{about['pattern']}: {about['where']}"
    if name := about.get("name"):
        return _card(name, [title] * (not staff) + [caption], staff, color, tip, role == "motif")
    return _card(title, [caption], staff, color, tip)


def _symbols(about: Mapping[str, Any], rows: Ints) -> str:
    """The symbols of a short pattern, or the length of a long one."""
    if about["level"] < _TITLE_SYMBOLS:
        return shortened(with_signs(about["pattern"]).replace("-", "−"))
    return f"{len(rows)} notes"


def _passage_caption(about: Mapping[str, Any]) -> str:
    form = about["role"] if about["kind"] == "piece" and about["role"] != "piece" else ""
    where = textwrap.shorten(about["where"], _LONGEST_CAPTION, placeholder=" …")
    return " · ".join(text for text in (form, where) if text and text != "pieces")


def _outline(width: float, height: float, color: str, strong: bool) -> Path:
    fill = palette.tint(color, 0.9) if strong else "#ffffff"
    return Path(rounded(0, 0, width, height, 5), fill, color, 2 if strong else 1)


def _card(
    title: str,
    captions: list[str],
    staff: Staff | None,
    color: str,
    tip: str,
    strong: bool = False,
    strip: Callable[[float], Iterator[Path]] | None = None,
    least_width: float = 0,
) -> Card:
    """From the top down: the title, the staff, the captions and a strip of the timeline."""
    texts = [Text(_PAD, _TITLE_LINE, printable(title), TITLE_SIZE, bold=strong)]
    y = _TITLE_LINE + 4
    shapes: list[Shape] = []
    if staff:
        shapes.append(Group(staff.shapes, _PAD, y + staff.above))
        y += staff.above + staff.below
    for caption in captions:
        y += _CAPTION_LINE
        text = shortened(printable(caption), _LONGEST_CAPTION)
        texts.append(Text(_PAD, y - 1, text, CAPTION_SIZE, palette.MUTED))
    inner = max(staff.width if staff else least_width, *(t.width for t in texts))
    if strip:
        shapes.append(Group(list(strip(inner)), _PAD, y + 3))
        y += _STRIP + 4
    width, height = inner + 2 * _PAD, y + 5
    return Card([_outline(width, height, color, strong), *shapes, *texts], width, height, tip)
