"""What a drawing is made of. Sizes are in pixels, and y grows downward."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from m21nets.export.labels import text_width
from m21nets.export.palette import INK

_BOLD = 1.12  # how much wider bold type is
_ARC = 0.45  # of a rounded corner's radius: how far its control points lie from the corner


class Path(NamedTuple):
    """Lines and curves, as the path data of SVG."""

    data: str
    fill: str | None = None
    stroke: str | None = None
    width: float = 1.0
    dashed: bool = False


class Text(NamedTuple):
    """One line of text; `y` is its baseline."""

    x: float
    y: float
    text: str
    size: float
    color: str = INK
    bold: bool = False
    centred: bool = False

    @property
    def width(self) -> float:
        """Enough room for it in any common typeface."""
        return self.size * text_width(self.text) * (_BOLD if self.bold else 1)


class Glyph(NamedTuple):
    """A sign of the music font, with its origin at `x` and `y`."""

    name: str
    x: float
    y: float
    scale: float  # pixels to a unit of the font


class Group(NamedTuple):
    """Shapes that belong together, placed with their origin at `x` and `y`."""

    shapes: Sequence[Shape]
    x: float = 0.0
    y: float = 0.0
    nodes: tuple[int, ...] = ()  # by their order in the graph: one node, or the ends of an edge
    tip: str = ""  # shown when the pointer rests on it
    scale: float = 1.0


type Shape = Path | Text | Glyph | Group


class Drawing(NamedTuple):
    """Groups, from the back to the front."""

    name: str
    width: float
    height: float
    groups: Sequence[Group]


def flattened(
    group: Group, x: float = 0, y: float = 0, scale: float = 1
) -> Iterator[tuple[Shape, float, float, float]]:
    """The shapes in a group and in the groups within it, each with its origin and scale."""
    x, y, scale = x + scale * group.x, y + scale * group.y, scale * group.scale
    for shape in group.shapes:
        if isinstance(shape, Group):
            yield from flattened(shape, x, y, scale)
        else:
            yield shape, x, y, scale


def segment(x1: float, y1: float, x2: float, y2: float) -> str:
    """The path data of a straight line."""
    return f"M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"


def polyline(points: Sequence[tuple[float, float]]) -> str:
    """The path data of straight lines through some points."""
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def rectangle(x: float, y: float, width: float, height: float) -> str:
    """The path data of a rectangle."""
    return f"M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z"


def rounded(x: float, y: float, width: float, height: float, radius: float) -> str:
    """The path data of a rectangle with round corners, or of a circle."""
    r, near = f"{radius:.1f}", f"{radius * (1 - _ARC):.1f}"
    far, across, down = f"{radius * _ARC:.1f}", width - 2 * radius, height - 2 * radius
    return (
        f"M{x + radius:.1f} {y:.1f}h{across:.1f}c{near} 0 {r} {far} {r} {r}"
        f"v{down:.1f}c0 {near} -{far} {r} -{r} {r}h{-across:.1f}c-{near} 0 -{r} -{far} -{r} -{r}"
        f"v{-down:.1f}c0 -{near} {far} -{r} {r} -{r}z"
    )
