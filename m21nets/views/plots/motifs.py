"""Motifs on a piano roll."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.transforms import ScaledTranslation

from m21nets.export.palette import FAINT, RULE, motif_color
from m21nets.motifs.results import Motif
from m21nets.score.piece import Piece
from m21nets.score.pitch import pitch_name
from m21nets.transitions.labels import motif_names
from m21nets.views.plots.canvas import add_legend, axes_or_new, finish, mark_time
from m21nets.views.text import with_signs


def draw_motifs(piece: Piece, motifs: Sequence[Motif], ax: Axes | None) -> Axes:
    """Every note as a bar; a note in several motifs has the colour of the best."""
    ranks = np.zeros(len(piece), int)
    for rank, motif in reversed(list(enumerate(motifs, 1))):
        for occurrence in motif.occurrences:
            ranks[occurrence.notes] = rank
    notes = piece.notes
    x = notes["onset"][:, None] + notes["duration"][:, None] * np.array([0, 0.92, 0.92, 0])
    y = notes["pitch"][:, None] + np.array([-0.5, -0.5, 0.5, 0.5])
    corners = np.stack([x, y], axis=-1)
    ax = axes_or_new(ax, 11, 4.5)
    for rank in (0, *range(len(motifs), 0, -1)):
        color = motif_color(rank) if rank else FAINT
        bars = PolyCollection(list(corners[ranks == rank]), color=color, linewidths=0.3, zorder=2)
        ax.add_collection(bars, autolim=False)
    low, high = int(notes["pitch"].min()), int(notes["pitch"].max())
    octaves = range(low - low % 12, high + 2, 12)
    ax.set_yticks(octaves, [pitch_name(pitch, 0) for pitch in octaves])
    ax.set_ylim(low - 2 if len(octaves) > 1 else octaves[0] - 2, high + 2)
    ax.grid(color=RULE)
    if motifs:
        names = motif_names(motifs)
        swatches = {
            f"{names[rank - 1]}: {with_signs(motif)}": motif_color(rank)
            for rank, motif in enumerate(motifs, 1)
        }
        below = ax.transAxes + ScaledTranslation(0, -0.52, ax.figure.dpi_scale_trans)
        add_legend(ax, swatches, bbox_to_anchor=(0, 0), bbox_transform=below, ncols=2)
    mark_time(ax, piece)
    return finish(ax, piece, "motifs")
