"""Plots of composites."""

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from m21nets.composites.tonal import tonal_composite
from m21nets.export.palette import DENSE, INK, NEUTRAL, RULE, key_color
from m21nets.score.key import SCALES, Key
from m21nets.score.piece import Piece
from m21nets.views.plots.canvas import axes_or_new, finish, mark_time
from m21nets.views.text import pitch_class_names, with_signs
from m21nets.views.timeline import FULL_SHARE, composite_columns, in_fifths, start_of


def draw_composite(piece: Piece, key: Key, ax: Axes | None) -> Axes:
    """A bar for each pitch class from the tonic up, filled if it is in the key's scale."""
    order = [(key.tonic_pc + step) % 12 for step in range(12)]
    shares, names = tonal_composite(piece)[order], pitch_class_names(key)
    colors = [key_color(key) if step in SCALES[key.mode] else "white" for step in range(12)]
    ax = axes_or_new(ax, 6.5, 3)
    ax.bar(range(12), shares, color=colors, edgecolor=NEUTRAL, linewidth=0.6, zorder=2)
    ax.set_xticks(range(12), [names[pc] for pc in order])
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    ax.grid(axis="y", color=RULE)
    ax.set_ylabel("Share of the sounding time")
    return finish(ax, piece, f"composite in {with_signs(key)}")


def draw_temporal_composites(
    piece: Piece, key: Key, half_life: float | None, ax: Axes | None
) -> Axes:
    """A row for each pitch class, in fifths, that is the darker the more it rings."""
    order, names = in_fifths(key), pitch_class_names(key)
    shares = composite_columns(piece, half_life)[:, order].T
    ax = axes_or_new(ax, 9, 3.2)
    image = ax.imshow(
        shares,
        LinearSegmentedColormap.from_list("share", ["white", DENSE]),
        vmin=0,
        vmax=FULL_SHARE,
        extent=(start_of(piece), piece.end, 11.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    ax.set_yticks(range(12), [names[pc] for pc in order])
    scale = ax.figure.colorbar(
        image, ax.inset_axes((1.01, 0, 0.012, 1)), extend="max", format=PercentFormatter(1, 0)
    )
    scale.ax.set_frame_on(False)
    scale.ax.tick_params(length=0, labelcolor=INK, labelsize=8)
    mark_time(ax, piece)
    return finish(ax, piece, "temporal composites")
