"""The look that all the figures share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from m21nets.export.palette import CATEGORIES, FAINT, INK, MUTED, text_color
from m21nets.score.pitch import PITCH_CLASS_NAMES
from m21nets.views.text import KEYS_IN_FIFTHS, short_key, with_signs

WARM, COOL = CATEGORIES[:2]
QUALITY_COLORS = {"major": WARM, "minor": COOL}
NOTE_LABELS = [with_signs(name) for name in PITCH_CLASS_NAMES]
_USUAL_KEYS = {f"{PITCH_CLASS_NAMES[key.tonic_pc]} {key.mode}": key for key in KEYS_IN_FIFTHS}


def key_label(key: str) -> str:
    """
    >>> key_label("Bb major"), key_label("Ab minor")
    ('B♭', 'g♯')
    """
    return short_key(_USUAL_KEYS[key])


def canvas(title: str, caption: str, width: float, height: float) -> Figure:
    """An empty figure of a size in inches, under a title and a line of explanation."""
    figure = Figure((width, height), dpi=110)
    figure.set_layout_engine("constrained", rect=(0.01, 0.01, 0.98, 0.99 - 0.72 / height))
    left = 0.15 / width
    figure.text(left, 1 - 0.32 / height, title, size=13, weight="bold", color=INK)
    figure.text(left, 1 - 0.57 / height, caption, size=9.5, color=MUTED)
    return figure


def quieten(axes: Axes) -> None:
    """Let the frame recede behind the data."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
    axes.tick_params(color=FAINT, labelcolor=INK)


def draw_key(axes: Axes, key: str, x: float, y: float, fill: str) -> None:
    """A key as a labelled disc."""
    ink = text_color(fill)
    axes.plot(x, y, "o", markersize=21, color=fill, markeredgecolor="white", zorder=3)
    axes.text(x, y, key_label(key), color=ink, ha="center", va="center_baseline", zorder=4)
