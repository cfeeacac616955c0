"""Drawings as SVG that stands on its own, in a file or inside a page."""

from m21nets.export.columns import xml_text
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.transitions.graph import Map
from m21nets.views.maps.cards import MOST_NOTES
from m21nets.views.maps.drawing import draw_map
from m21nets.views.maps.font import outlines
from m21nets.views.maps.shapes import Drawing, Glyph, Group, Path, Shape, Text, flattened
from m21nets.views.maps.staff import staff_of

_FONTS = "DejaVu Sans, Verdana, Segoe UI, Helvetica, Arial, sans-serif"


def map_svg(graph: Map) -> str:
    """A map, with groups of class "node" and "edge" that are numbered by the order of its nodes."""
    return to_svg(draw_map(graph))


def staff_svg(piece: Piece, rows: Ints) -> str:
    """Some notes of one line on a small staff."""
    staff = staff_of(piece, rows, MOST_NOTES)
    group = Group(staff.shapes, 1, staff.above + 1)
    return to_svg(Drawing("", staff.width + 2, staff.above + staff.below + 2, [group]))


def to_svg(drawing: Drawing) -> str:
    """A drawing with a name defines each sign once, under an id that begins with that name."""
    prefix = drawing.name.lower().replace(" ", "-")
    used = {s.name for s, *_ in flattened(Group(drawing.groups)) if isinstance(s, Glyph)}
    signs = "".join(f'<path id="{prefix}-{n}" d="{outlines()[n]}"/>' for n in sorted(used))
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" font-family="{_FONTS}">'
        + (f"<defs>{signs}</defs>" if prefix else "")
        + "\n".join(_group(group, prefix) for group in drawing.groups)
        + "</svg>"
    )


def _group(group: Group, prefix: str) -> str:
    elements = [_element(shape, prefix) for shape in group.shapes]
    scaling = "" if group.scale == 1 else f" scale({group.scale:g})"
    attributes = f' transform="translate({group.x:.1f} {group.y:.1f}){scaling}"'
    if len(group.nodes) == 1:
        attributes += f' class="node" data-node="{group.nodes[0]}"'
        elements[0] = elements[0].replace("<path", '<path class="shape card"', 1)
    elif group.nodes:
        attributes += ' class="edge" data-source="{}" data-target="{}"'.format(*group.nodes)
    tip = group.tip and f"<title>{xml_text(group.tip)}</title>"
    return f"<g{attributes}>{''.join(elements)}{tip}</g>"


def _element(shape: Shape, prefix: str) -> str:
    match shape:
        case Glyph(name, x, y, scale):
            sign = f'use href="#{prefix}-{name}"' if prefix else f'path d="{outlines()[name]}"'
            return f'<{sign} transform="matrix({scale:g} 0 0 {-scale:g} {x:.1f} {y:.1f})"/>'
        case Path(data, fill, stroke, width, dashed):
            outline = f' stroke="{stroke}" stroke-width="{width:g}"' if stroke else ""
            dashes = ' stroke-dasharray="5 3"' * dashed
            return data and f'<path d="{data}" fill="{fill or "none"}"{outline}{dashes}/>'
        case Text(x, y, text, size, color, bold, centred):
            style = ' font-weight="bold"' * bold + ' text-anchor="middle"' * centred
            place = f'x="{x:.1f}" y="{y:.1f}" font-size="{size:g}"'
            return f'<text {place} fill="{color}"{style}>{xml_text(text)}</text>'
        case Group():
            return _group(shape, prefix)
