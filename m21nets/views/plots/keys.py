"""Plots of keys."""

import math
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from m21nets.export.palette import FAINT, key_color, text_color
from m21nets.keys.evidence import QUALITIES
from m21nets.keys.local import KeySpan
from m21nets.keys.spelling import Speller
from m21nets.numeric.arrays import Ints
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.views.plots.canvas import add_legend, axes_or_new, finish, mark, mark_time
from m21nets.views.text import short_key, with_signs
from m21nets.views.timeline import NO_KEY, keyscape, start_of

_COLUMNS, _ROWS = 720, 360
_COARSER = 5  # names are placed on a grid of so many cells
_LEAST_DEPTH = 10  # cells between a name and the next colour
_KEYS_IN_LEGEND = 14


def draw_local_keys(piece: Piece, spans: Sequence[KeySpan], ax: Axes | None) -> Axes:
    """A row for each key, in the order of fifths, with a bar wherever the piece is in it."""
    keys = _in_fifths({span.key for span in spans})
    ax = axes_or_new(ax, 9, 1.1 + 0.27 * len(keys))
    rows = [keys.index(span.key) for span in spans]
    starts, ends = np.array([(span.start, span.end) for span in spans]).T
    ax.vlines(ends[:-1], rows[:-1], rows[1:], colors=FAINT, linewidths=0.8, zorder=1)
    colors = [key_color(span.key) for span in spans]
    ax.barh(rows, ends - starts, 0.76, starts, color=colors, zorder=2)
    ax.set_yticks(range(len(keys)), list(map(with_signs, keys)))
    ax.set_ylim(-0.6, len(keys) - 0.4)
    mark_time(ax, piece)
    return finish(ax, piece, "local keys")


def draw_keyscape(piece: Piece, ax: Axes | None) -> Axes:
    """A dome in which each point has the colour of the key of a window centred below it."""
    # Height is the square root of a window's length, which leaves room for the short windows.
    cells = keyscape(piece, _COLUMNS, ((np.arange(_ROWS) + 0.5) / _ROWS) ** 2)
    speller = Speller(piece)
    keys = [Key(speller.tonic(pc, mode), mode) for mode in QUALITIES for pc in range(12)]
    colors = to_rgba_array([*map(key_color, keys), "#ffffff00"])  # NO_KEY takes the last
    start, length = start_of(piece), piece.end - start_of(piece)
    ax = axes_or_new(ax, 9, 4.5, (0.075, 0.105, 0.8, 0.825))
    pixels = np.rint(255 * colors).astype(np.uint8).take(cells, axis=0)
    extent = (start, piece.end, 0, 1)
    ax.imshow(pixels, origin="lower", extent=extent, aspect="auto", interpolation="nearest")
    for code, (row, column, depth) in _label_places(cells).items():
        key, x = keys[code], start + length * (column + 0.5) / _COLUMNS
        text = with_signs(key) if depth > 4 * _LEAST_DEPTH else short_key(key)
        ink = text_color(key_color(key))
        ax.text(x, (row + 0.5) / _ROWS, text, color=ink, size=9, ha="center", va="center")
    _mark_windows(ax, piece)
    _name_largest(np.bincount(cells[cells != NO_KEY], minlength=24), keys, ax)
    mark_time(ax, piece)
    return finish(ax, piece, "keyscape")


def _mark_windows(ax: Axes, piece: Piece) -> None:
    seconds = piece.seconds(piece.end) - piece.seconds(start_of(piece))
    total, unit = (piece.bar_count, "bars") if piece.metred else (seconds, "seconds")
    marks = [length for length in 2 ** np.arange(20) if total / 200 < length <= total]
    mark(ax.yaxis, [math.sqrt(length / total) for length in marks], marks)
    ax.set_ylabel(f"Length of the window, in {unit}")


def _label_places(cells: Ints) -> dict[int, tuple[int, int, int]]:
    """For each key with room for its name: the row, column and depth of its innermost cell."""
    found, inner = {}, cells[::_COARSER, ::_COARSER]
    for depth in count(_COARSER, _COARSER):
        around = np.pad(inner, 1, constant_values=NO_KEY)
        sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
        inner = np.where(np.all(np.equal(sides, inner), axis=0), inner, NO_KEY)
        if not (left := set(inner[inner != NO_KEY].tolist())):
            break
        for code in left if depth >= _LEAST_DEPTH else ():
            places = np.argwhere(inner == code)
            row, column = (_COARSER * places[len(places) // 2]).tolist()
            found[code] = row, column, depth
    return found


def _name_largest(areas: Ints, keys: Sequence[Key], ax: Axes) -> None:
    largest = [keys[code] for code in np.argsort(-areas)[:_KEYS_IN_LEGEND] if areas[code]]
    swatches = {with_signs(key): key_color(key) for key in _in_fifths(largest)[::-1]}
    add_legend(ax, swatches, bbox_to_anchor=(1.01, 1))


def _in_fifths(keys: Iterable[Key]) -> list[Key]:
    return sorted(keys, key=lambda key: (key.sharps, key.tpc, key.mode))
