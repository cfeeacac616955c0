"""The colours of every picture, page and graph file.

The first six motifs take Okabe and Ito's colours for colour-blind readers. Keys go round circles of
lightness and blue-to-yellow, the two directions that red-green colour blindness leaves whole.
"""

from functools import cache

from m21nets.score.key import Key

INK = "#22262b"
MUTED = "#5f6872"
FAINT = "#c9ced4"
RULE = "#e3e6ea"
DENSE = "#1d3557"  # the dark end of a scale of amounts
NEUTRAL = "#98a2ad"
ACCENT = "#3b2a8c"  # what is chosen or in focus, where it belongs to no motif
CATEGORIES = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255")
MOTIFS_COLORED = len(CATEGORIES)  # views show no more, so that no colour comes twice
# For the segments of a structure map: duller than the motifs, and unlike them.
SEGMENTS = ("#6a5acd", "#b59a00", "#3d9aa8", "#a0674b", "#708238", "#b0567e", "#4a6fa5", "#5f6872")
# By the port of an edge in a transition map, and by its relation in a structure map.
EDGES = {"A": "#7d8792", "B": "#c9a35f", "AB": "#3b424a", "part": "#98a2ad", "variant": "#882255"}
_READABLE_LUMINANCE = 0.4  # black type on it has a contrast of 9 to 1
# In fifths from C major and from A minor. The minor circle is the redder and the darker.
_KEY_CIRCLES = (
    "9bd7fc c7eadd dfe8a5 ddd161 c3af1d 9a8c15 6e713d 486360 2f618a 276fb9 3d8de4 69b4fe",
    "aabcf3 d3cad9 f1c0aa f89f74 e67349 c3483c 9c2c48 7c2560 6b2f84 6748af 6e6ed8 8499f2",
)


def motif_color(rank: int) -> str:
    """The colour of the motif of a rank, counted from 1."""
    return CATEGORIES[(rank - 1) % len(CATEGORIES)]


@cache
def tint(color: str, share: float) -> str:
    """A colour mixed with a share of white."""
    return "#" + bytes(round(c + (255 - c) * share) for c in bytes.fromhex(color[1:])).hex()


def key_color(key: Key) -> str:
    """Keys a fifth apart get neighbouring colours; a minor key is near its relative major."""
    minor = key.quality == "minor"
    return "#" + _KEY_CIRCLES[minor].split()[(key.tpc - 3 * minor) % 12]


def text_color(background: str) -> str:
    """Black or white, whichever reads better on a colour."""
    return "#000000" if _luminance(background) > 0.18 else "#ffffff"


@cache
def behind_text(color: str) -> str:
    """A colour made just pale enough for black type to stand out on it."""
    tints = (tint(color, tenths / 10) for tenths in range(11))
    return next(each for each in tints if _luminance(each) >= _READABLE_LUMINANCE)


def _luminance(color: str) -> float:
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(color[1:]))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
