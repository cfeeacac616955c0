"""How much room a label takes, and which labels have room where not all do."""

import math
import string
from collections.abc import Sequence

import numpy as np

from m21nets.numeric.arrays import Bools, Floats

FONT_SIZE = 56.0  # a layout leaves room for a label of this size on each node
LABEL_HEIGHT = 1.25 * FONT_SIZE
# In ems, for DejaVu Sans, which is wider than the other common faces.
_CHARACTER_WIDTHS = {
    **dict.fromkeys(string.ascii_lowercase + string.digits + "$*?_{}–EFLPSTY", 0.64),
    **dict.fromkeys(" !'(),-./:;[\\]|·IJfijlrt", 0.4),
    **dict.fromkeys("ABCDGHKNOQRUVXZ", 0.77),
    **dict.fromkeys("#&+<=>^~×−w", 0.84),
    **dict.fromkeys("♭♯", 0.5),
}
_GRID = LABEL_HEIGHT / 4


def text_width(text: str) -> float:
    """The width of some text, in ems."""
    return sum(_CHARACTER_WIDTHS.get(character, 1) for character in text)


def labels_with_room(labels: Sequence[str], places: Floats, order: Sequence[int]) -> Bools:
    """Which labels to show, each centred on its place, if earlier ones in `order` have priority."""
    cells = ((places - places.min(axis=0)) / _GRID).astype(np.intp)
    taken = np.zeros(cells.max(axis=0) + 1, bool)
    shown = np.zeros(len(labels), bool)
    rise = math.ceil(LABEL_HEIGHT / _GRID)
    for node in order:
        column, row = cells[node].tolist()
        if not taken[column, row]:
            reach = math.ceil(FONT_SIZE * (text_width(labels[node]) + 1) / 2 / _GRID)
            box = taken[
                max(column - reach, 0) : column + reach + 1, max(row - rise, 0) : row + rise + 1
            ]
            if not box.any():
                box[:] = shown[node] = True
    return shown
