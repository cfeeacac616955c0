"""What all plots share: new axes, quiet frames, bar numbers and saving."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

from m21nets.errors import OptionError
from m21nets.export.palette import FAINT, INK, MUTED
from m21nets.score.piece import Piece
from m21nets.storage import FilePath, atomic_write
from m21nets.transitions.labels import shortened
from m21nets.views.text import printable
from m21nets.views.timeline import start_of

# Without these, matplotlib would read a title such as "$5 and $10" as a formula.
NO_FORMULAS: dict[str, Any] = {"parse_math": False, "usetex": False}
_LONGEST_TITLE = 80
_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def axes_or_new(
    ax: Axes | None,
    width: float,
    height: float,
    box: tuple[float, float, float, float] | None = None,
) -> Axes:
    """The given axes, or those of a new pyplot figure of a size in inches.

    A fixed `box` (left, bottom, width, height) spares the figure a second drawing for its layout.
    """
    if ax is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=(width, height), layout="none" if box else "constrained")
        return figure.add_axes(box) if box else figure.add_subplot()
    if not isinstance(ax, Axes):
        raise OptionError(f"ax is a {type(ax).__name__}: give one matplotlib Axes, or None")
    return ax


def finish(ax: Axes, piece: Piece, subject: str) -> Axes:
    """Name the plot, and let its frame recede behind the data."""
    name = shortened(printable(piece.name), _LONGEST_TITLE)
    ax.set_title(f"{name}: {subject}", loc="left", y=1, color=INK, size=11, **NO_FORMULAS)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(FAINT)
    ax.tick_params(color=FAINT, labelcolor=INK, labelsize=9)
    ax.tick_params(axis="y", length=0)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(color=MUTED, size=9)
    return ax


def mark_time(ax: Axes, piece: Piece) -> None:
    """Make x run over the piece in quarter notes, marked in bars, or without a metre in seconds."""
    (_number_bars if piece.metred else _mark_seconds)(ax, piece)
    ax.set_xlim(start_of(piece), piece.end)


def _mark_seconds(ax: Axes, piece: Piece) -> None:
    first, last = piece.tempo_map.seconds([start_of(piece), piece.end])
    seconds = np.array(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(first, last))
    seconds = seconds[(first <= seconds) & (seconds <= last)]
    mark(ax.xaxis, piece.tempo_map.quarters(seconds).tolist(), (f"{each:g}" for each in seconds))
    ax.set_xlabel("Seconds")


def _number_bars(ax: Axes, piece: Piece) -> None:
    bars = piece.bars[piece.bars["start"] < piece.end]
    step = max(
        1, np.diff(MaxNLocator(16, integer=True, steps=[1, 2, 4, 10]).tick_values(0, len(bars)))[0]
    )
    complete = bars[bars["missing"] == 0]
    marked = complete[(complete["number"] % step == 0) | (complete["number"] == 1) & (step > 2)]
    if not 1 < len(marked) <= 24:  # the printed numbers are missing or start again and again
        marked = complete[:: int(step)]
    mark(ax.xaxis, marked["start"].tolist(), marked["number"].tolist())
    ax.set_xlabel("Bar")


def mark(axis: Axis, places: Sequence[float], labels: Iterable[object]) -> None:
    """Like ``set_ticks``, which is slow because it builds every tick at once."""
    axis.set_major_locator(FixedLocator(places))
    axis.set_major_formatter(FixedFormatter(list(map(str, labels))))


def add_legend(ax: Axes, swatches: Mapping[str, str], **placing: Any) -> None:
    """Name colours, with the legend's top left corner where `placing` puts it."""
    patches = [Patch(color=color, label=name) for name, color in swatches.items()]
    style: dict[str, Any] = {"fontsize": 9, "labelcolor": INK, "handlelength": 1, "frameon": False}
    ax.legend(handles=patches, loc="upper left", borderaxespad=0, borderpad=0, **style, **placing)


def save(figure: Figure, path: FilePath) -> None:
    """Write SVG, PNG or PDF by the suffix, with the same bytes on every run."""
    kind = Path(path).suffix.lower().removeprefix(".")
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "m21nets"}
    with matplotlib.rc_context(settings), atomic_write(path) as file:
        figure.savefig(file, format=kind, metadata=_WITHOUT_DATE.get(kind))
