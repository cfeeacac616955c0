"""Figures of the scales themselves: spokes, MDS maps and the Tonnetz."""

from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from m21nets.export.palette import FAINT, INK, MUTED, NEUTRAL, tint
from m21nets.reproduction.figures.canvas import (
    COOL,
    NOTE_LABELS,
    QUALITY_COLORS,
    WARM,
    canvas,
    draw_key,
)
from m21nets.scales.balance import balance_of
from m21nets.scales.maps import scale_map, tonnetz
from m21nets.scales.tasks import transposed_sets
from m21nets.score.key import Key, scale_fifths
from m21nets.score.pitch import PITCH_CLASS_NAMES, tpc_name
from m21nets.views.text import with_signs

_FIFTHS = 7 * np.arange(13) % 12  # round the circle and back to C
_CASES = "Upper case is major, lower case minor."
_TURN, _TILT = 56, 32  # degrees: a view from which no two scales overlap


def spokes_figure() -> Figure:
    """Three scales as spokes on the circle of pitch classes."""
    figure = canvas(
        "Tritone balance",
        "A harmonic minor has three balanced tritones; the minor a tritone away has the same.",
        8,
        4,
    )
    lines: dict[str, dict[str, Any]] = {
        "balanced: both present": {"color": WARM, "linewidth": 2.5},
        "balanced: both absent": {"color": WARM, "linewidth": 1.2, "linestyle": (0, (2, 3))},
        "unbalanced": {"color": COOL, "linewidth": 2.5},
    }
    clock = np.exp(1j * np.pi * (0.5 - np.arange(12) / 6))
    scales = transposed_sets()
    for axes, name in zip(figure.subplots(1, 3), ("C major", "A minor", "Eb minor"), strict=True):
        present, absent, unbalanced = balance_of(np.flatnonzero(scales[name]))
        diameters = [[(clock[low], -clock[low]) for low in lows] for lows in (present, absent)]
        spokes = [(np.complex128(0), clock[note]) for note in unbalanced]
        for style, segments in zip(lines.values(), [*diameters, spokes], strict=True):
            for ends in segments:
                axes.plot(np.real(ends), np.imag(ends), **style)
        for label, at, inside in zip(_spelled_in(name), 1.2 * clock, scales[name], strict=True):
            font = {"color": INK, "weight": "bold"} if inside else {"color": NEUTRAL}
            axes.text(at.real, at.imag, label, ha="center", va="center", **font)
        axes.set(xlim=(-1.45, 1.45), ylim=(-1.4, 1.4), aspect="equal")
        axes.set_title(with_signs(name).replace("minor", "harmonic minor"), size=10)
        axes.set_axis_off()
    samples = [Line2D([], [], label=name, **style) for name, style in lines.items()]
    figure.legend(handles=samples, loc="lower center", ncols=3, frameon=False)
    return figure


def _spelled_in(scale: str) -> list[str]:
    key = Key.parse(scale.replace("minor", "harmonic minor"))
    own = {7 * tpc % 12: tpc for tpc in (key.tpc + fifths for fifths in scale_fifths(key.mode))}
    return [with_signs(tpc_name(own[pc])) if pc in own else NOTE_LABELS[pc] for pc in range(12)]


def _bare_axes(figure: Figure) -> Axes:
    axes = figure.add_subplot(aspect="equal", xmargin=0.06, ymargin=0.06)
    axes.set_axis_off()
    return axes


def _fill(key: str, paleness: float) -> str:
    return tint(QUALITY_COLORS[key.split()[1]], paleness)


def flat_map_figure() -> Figure:
    """Multidimensional scaling of the 24 scales in two dimensions."""
    points, explained = scale_map(2)
    caption = f"MDS explains {explained:.1%} of the variance. {_CASES}"
    figure = canvas("The scales in two dimensions", caption, 5.8, 6)
    axes = _bare_axes(figure)
    for ring in np.array(list(points.values())).reshape(2, 12, 2):
        axes.plot(-ring[_FIFTHS, 1], ring[_FIFTHS, 0], color=FAINT)
    for name, (x, y) in points.items():  # turned to put C at the top
        draw_key(axes, name, -y, x, _fill(name, 0.55))
    return figure


def solid_map_figure() -> Figure:
    """Multidimensional scaling of the 24 scales in three dimensions."""
    points, explained = scale_map(3)
    figure = canvas(
        "The scales in three dimensions",
        f"MDS explains {explained:.1%}. The third axis is one of several that fit equally.",
        6.4,
        5.6,
    )
    axes = _bare_axes(figure)
    turn, tilt = np.radians([_TURN, _TILT])
    view = np.array(
        [
            [np.cos(turn), np.sin(turn), 0],
            [-np.sin(turn) * np.sin(tilt), np.cos(turn) * np.sin(tilt), np.cos(tilt)],
        ]
    )
    solid = np.array(list(points.values()))
    floor = (solid * [1, 1, 0]) @ view.T
    for color, ring in zip(QUALITY_COLORS.values(), floor.reshape(2, 12, 2), strict=True):
        axes.plot(*ring[_FIFTHS].T, color=tint(color, 0.6), linewidth=1, marker=".")
    for name, (x, y), (_, foot) in zip(points, solid @ view.T, floor, strict=True):
        axes.plot([x, x], [foot, y], color=NEUTRAL, linewidth=0.8)
        draw_key(axes, name, x, y, _fill(name, 0.55))
    return figure


def tonnetz_figure() -> Figure:
    """A patch of the Tonnetz round B minor. The graph closes on itself, so triads recur."""
    figure = canvas(
        "The Tonnetz of triads",
        f"From b, both g♯ and d are two links away, and f is four. {_CASES}",
        7.4,
        5,
    )
    axes = _bare_axes(figure)
    graph = tonnetz()
    rise = np.exp(1j * np.pi / 3)  # a major third; a step to the right is a fifth
    nodes = [
        (f"{PITCH_CLASS_NAMES[(11 + 7 * fifths + 4 * thirds) % 12]} {quality}", at)
        for fifths, thirds in product(range(-5, 6), range(-2, 3))
        for quality, lift in (("major", 0), ("minor", -1j / np.sqrt(3)))
        if abs((at := fifths + thirds * rise + lift + 1j / np.sqrt(3)).real) < 3.1
        and abs(at.imag) < 1.8
    ]
    for (one, start), (other, end) in combinations(nodes, 2):
        if abs(start - end) < 0.6:
            axes.plot([start.real, end.real], [start.imag, end.imag], color=FAINT)
            middle, relation = (start + end) / 2, graph.edges[one, other]["relation"]
            paper = {"color": "white", "pad": 0.5}
            axes.text(
                middle.real,
                middle.imag,
                relation,
                size=7,
                color=MUTED,
                ha="center",
                va="center",
                bbox=paper,
            )
    marks = {"B minor": INK, "Ab minor": COOL, "D minor": COOL, "F minor": COOL}
    for name, at in sorted(nodes, key=lambda node: abs(node[1])):  # only the nearest is marked
        fill = marks.pop(name, _fill(name, 0.8))
        draw_key(axes, name, at.real, at.imag, fill)
    return figure
