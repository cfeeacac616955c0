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
from m21nets.views.plots.canvas import NO_FORMULAS
from m21nets.views.text import printable

_DASHES = (0, (3, 2))


def _points_per_unit(transform: Transform, renderer: RendererBase) -> float:
    (_, low), (_, high) = transform.transform([(0, 0), (0, 1)])
    return float(abs(high - low) / renderer.points_to_pixels(1))


class ScaledText(PlotText):
    """Text that grows and shrinks with the data, so that labels stay apart on axes of any size."""

    def __init__(self, x: float, y: float, text: str, height: float, **style: Any) -> None:
        super().__init__(x, y, printable(text), in_layout=False, zorder=4, **NO_FORMULAS, **style)
        self._height = height

    def draw(self, renderer: RendererBase) -> None:
        self.set_fontsize(max(self._height * _points_per_unit(self.get_transform(), renderer), 1))
        super().draw(renderer)


class _ScaledPaths(PathCollection):
    """Paths whose lines grow and shrink likewise."""

    def __init__(self, paths: list[Outline], styles: list[Path]) -> None:
        super().__init__(
            paths,
            facecolors=[style.fill or "none" for style in styles],
            edgecolors=[style.stroke or "none" for style in styles],
            linestyles=[_DASHES if style.dashed else "solid" for style in styles],
            snap=False,
        )
        self._widths = [style.width for style in styles]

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
    paths, styles = [], []
    for shape, x, y, scale in flattened(Group(drawing.groups)):
        onto_the_page = Affine2D().scale(scale).translate(x, y)
        match shape:
            case Path(data) if data:
                paths.append(_outline(data).transformed(onto_the_page))
                styles.append(shape._replace(width=scale * shape.width))
            case Glyph(name, right, down, size):
                placing = Affine2D().scale(size, -size).translate(right, down) + onto_the_page
                paths.append(_outline(outlines()[name]).transformed(placing))
                styles.append(Path("", INK))
            case Text(right, down, text, size, color, bold, centred):
                style = {"ha": "center" if centred else "left", "weight": 700 if bold else 400}
                left, baseline = x + scale * right, y + scale * down
                ax.add_artist(ScaledText(left, baseline, text, scale * size, color=color, **style))
    ax.add_collection(_ScaledPaths(paths, styles), autolim=False)
    ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0), aspect="equal")
    ax.set_axis_off()
    return ax
