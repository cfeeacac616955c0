"""Painting the drawing of a map on matplotlib axes."""

from functools import lru_cache
from typing import Any

from fontTools.pens.basePen import BasePen
from fontTools.svgLib.path import parse_path
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.path import Path as Outline
from matplotlib.text import Text as PlotText
from matplotlib.transforms import Affine2D, Transform

from m21nets.export.palette import INK
from m21nets.views.maps.font import outlines
from m21nets.views.maps.shapes import Drawing, Glyph, Group, Path, Text, flattened
from m21nets.views.plots.canvas import PLAIN_TEXT
from m21nets.views.text import printable

_DASHES = (0, (3, 2))


def _points_per_unit(transform: Transform, renderer: RendererBase) -> float:
    (_, low), (_, high) = transform.transform([(0, 0), (0, 1)])
    return float(abs(high - low) / renderer.points_to_pixels(1))


class ScaledText(PlotText):
    """Text that grows and shrinks with the data, so that labels stay apart on axes of any size."""

    def __init__(self, x: float, y: float, text: str, height: float, **style: Any) -> None:
        super().__init__(x, y, printable(text), in_layout=False, zorder=4, **PLAIN_TEXT, **style)
        self._height = height

    def draw(self, renderer: RendererBase) -> None:
        self.set_fontsize(max(self._height * _points_per_unit(self.get_transform(), renderer), 1))
        super().draw(renderer)


class _ScaledPaths(PathCollection):
    """Paths whose lines grow and shrink likewise."""

    def __init__(self, paths: list[Outline], looks: list[Path]) -> None:
        super().__init__(
            paths,
            facecolors=[look.fill or "none" for look in looks],
            edgecolors=[look.stroke or "none" for look in looks],
            linestyles=[_DASHES if look.dashed else "solid" for look in looks],
            snap=False,
        )
        self._widths = [look.width for look in looks]

    def draw(self, renderer: RendererBase) -> None:
        scale = _points_per_unit(self.get_transform(), renderer)
        self.set_linewidth([scale * width for width in self._widths])
        super().draw(renderer)


class _OutlinePen(BasePen):  # type: ignore[misc]
    """Collects what the parser of path data finds."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[tuple[Any, Any]] = []

    def _moveTo(self, point: Any) -> None:
        self.steps.append((point, Outline.MOVETO))

    def _lineTo(self, point: Any) -> None:
        self.steps.append((point, Outline.LINETO))

    def _curveToOne(self, *points: Any) -> None:
        self.steps += [(point, Outline.CURVE4) for point in points]

    def _closePath(self) -> None:
        self.steps.append((self.steps[-1][0], Outline.CLOSEPOLY))


@lru_cache(maxsize=256)
def _outline(data: str) -> Outline:
    parse_path(data, pen := _OutlinePen())
    points, codes = zip(*pen.steps, strict=True)
    return Outline(points, codes)


def paint(drawing: Drawing, ax: Axes) -> Axes:
    """Fill some axes with a drawing, whose pixels become their units."""
    paths, looks = [], []
    for shape, x, y in flattened(Group(drawing.groups)):
        match shape:
            case Path(data) if data:
                paths.append(_outline(data).transformed(Affine2D().translate(x, y)))
                looks.append(shape)
            case Glyph(name, right, down, scale):
                placing = Affine2D().scale(scale, -scale).translate(x + right, y + down)
                paths.append(_outline(outlines()[name]).transformed(placing))
                looks.append(Path("", INK))
            case Text(right, down, text, size, color, bold, centred):
                style = {"ha": "center" if centred else "left", "weight": 700 if bold else 400}
                ax.add_artist(ScaledText(x + right, y + down, text, size, color=color, **style))
    ax.add_collection(_ScaledPaths(paths, looks), autolim=False)
    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    return ax
