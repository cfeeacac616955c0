"""Cells: the few notes, in one rhythm, of which the longer patterns are made."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from m21nets.sequences.suffixes import END
from m21nets.transitions.structure.lines import Lines, Pattern

_CELL_NOTES = (3, 4)
_MOTIF_WEIGHT = 3  # a motif's cells matter more than those of a figure that covers as much
_LEAST_SHARE = 0.15  # of the best cell's worth
_OWN_LIFE = 1.5  # a cell occurs this many times as often as any pattern that holds it
_FREE = "\0"  # stands for the steps that a chosen cell has taken; no cell holds an END


def choose_cells(
    lines: Lines, patterns: Sequence[Pattern], most: int, min_count: int
) -> list[Pattern]:
    """The cells that make up the most of some patterns; the first is a part of the first."""
    texts = [lines.text_of(pattern, rhythmic=True) for pattern in patterns]
    weights = [len(p.first) * (_MOTIF_WEIGHT if p.motif else 1) for p in patterns]
    places, holders = {}, defaultdict(set)
    for number, (pattern, text) in enumerate(zip(patterns, texts, strict=True)):
        for steps in (notes - 1 for notes in _CELL_NOTES if notes < pattern.length):
            for at in range(len(text) - steps + 1):
                if chr(END) not in (cell := text[at : at + steps]):
                    places.setdefault(cell, int(pattern.first[0]) + at)
                    holders[cell].add(number)

    def worth(cell: str) -> int:
        uses = {number: texts[number].count(cell) for number in holders[cell]}
        in_common = sum(uses.values()) > 1
        return in_common * len(cell) * sum(weights[number] * uses[number] for number in uses)

    cells: list[Pattern] = []
    leading = [cell for cell in places if 0 in holders[cell]]
    waiting = [cell for cell in places if worth(cell) or cell in leading]
    least = _LEAST_SHARE * max(map(worth, waiting), default=0)
    while waiting and len(cells) < most:
        best = max(leading or waiting, key=worth)
        if not leading and worth(best) <= least:
            break
        waiting.remove(best)
        first = lines.runs(lines.rhythmic_steps, places[best], len(best) + 1)
        usual = max(len(patterns[number].first) for number in holders[best])
        if len(first) >= max(min_count, 0 if leading else _OWN_LIFE * usual):
            # It is shown as the best pattern has it, which also makes it a part of that one.
            first = np.append(places[best], first[np.abs(first - places[best]) >= len(best)])
            cells.append(Pattern("cell", "cell", first, first + len(best)))
            for number in holders[best]:
                texts[number] = texts[number].replace(best, _FREE)
            leading = []
        elif best in leading:
            leading.remove(best)
    return cells
