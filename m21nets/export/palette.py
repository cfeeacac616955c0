"""The colours of every picture, page and graph file.

Motifs take Okabe and Ito's colours for colour-blind readers. Keys go round a circle of lightness
and blue-to-yellow, the two directions that red-green colour blindness leaves whole.
"""

import math
from functools import cache

from m21nets.score.key import Key

INK = "#22262b"
MUTED = "#5f6872"
FAINT = "#c9ced4"
NEUTRAL = "#98a2ad"
ACCENT = "#3b2a8c"  # what is chosen or in focus, where it belongs to no motif
CATEGORIES = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c7a00")
MOTIFS_COLORED = len(CATEGORIES)  # views show no more, so that no colour comes twice
PORTS = {"A": "#7d8792", "B": "#c3b59c", "AB": "#4b535c"}


def motif_color(rank: int) -> str:
    """The colour of the motif of a rank, counted from 1."""
    return CATEGORIES[(rank - 1) % len(CATEGORIES)]


def tint(color: str, share: float) -> str:
    """A colour mixed with a share of white."""
    return _hex([channel + (255 - channel) * share for channel in bytes.fromhex(color[1:])])


@cache
def key_color(key: Key) -> str:
    """Keys a fifth apart get neighbouring colours; a minor key is near its relative major."""
    minor = key.quality == "minor"
    angle = 2 * math.pi * ((key.tpc - 3 * minor) % 12 + minor / 2) / 12
    lightness = 0.73 + 0.13 * math.cos(angle)
    red = (0.055 if minor else -0.025) - 0.035 * math.cos(angle)
    return _from_oklab(lightness, red, 0.11 * math.sin(angle + 0.35))


def text_color(background: str) -> str:
    """Ink or white, whichever reads better on a colour."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(background[1:]))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.22 else "#ffffff"


def _from_oklab(lightness: float, a: float, b: float) -> str:
    long = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3
    medium = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3
    short = (lightness - 0.0894841775 * a - 1.2914855480 * b) ** 3
    linear = (
        4.0767416621 * long - 3.3077115913 * medium + 0.2309699292 * short,
        -1.2684380046 * long + 2.6097574011 * medium - 0.3413193965 * short,
        -0.0041960863 * long - 0.7034186147 * medium + 1.7076147010 * short,
    )
    return _hex([255 * min(max(channel, 0), 1) ** (1 / 2.2) for channel in linear])


def _hex(channels: list[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
