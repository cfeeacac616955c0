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
_COUNT_POWER = 0.25  # between cells that explain as much, the commoner wins


def choose_cells(
    lines: Lines, patterns: Sequence[Pattern], most: int, min_count: int
) -> list[Pattern]:
    """The cells that make up the most of some patterns, starting with one of the first pattern."""
    texts = [lines.text_of(pattern, rhythmic=True) for pattern in patterns]
    weights = [len(p.first) * (_MOTIF_WEIGHT if p.motif else 1) for p in patterns]
    places, holders = _stretches(lines, patterns, texts)
    lengths = np.array(list(map(len, places)), np.intp)
    found = lines.rhythmic_steps.cells_at(np.array(list(places.values()), np.intp), lengths)
    counts = dict(zip(places, found.occurrences.tolist(), strict=True))

    def worth(cell: str) -> float:
        uses = {number: texts[number].count(cell) for number in holders[cell]}
        explained = len(cell) * sum(weights[number] * uses[number] for number in uses)
        return float((sum(uses.values()) > 1) * explained * counts[cell] ** _COUNT_POWER)

    def has_own_life(cell: str) -> bool:
        return bool(counts[cell] >= _OWN_LIFE * max(len(patterns[n].first) for n in holders[cell]))

    frequent = [cell for cell in places if counts[cell] >= min_count]
    waiting = list(filter(has_own_life, frequent))
    leading = [cell for cell in waiting if 0 in holders[cell]]
    if not leading and patterns and patterns[0].motif:
        leading = [cell for cell in frequent if 0 in holders[cell]]  # the best motif has a cell
    waiting = list(filter(worth, waiting))
    least = _LEAST_SHARE * max(map(worth, waiting), default=0)
    cells: list[Pattern] = []
    while (leading or waiting) and len(cells) < most:
        best = max(leading or waiting, key=lambda cell: (worth(cell), counts[cell]))
        if not leading and worth(best) <= least:
            break
        first = lines.runs(lines.rhythmic_steps, places[best], len(best) + 1, stated_there=True)
        if len(first) >= min_count:
            cells.append(Pattern("cell", "cell", first, len(best) + 1))
        for number in holders[best]:
            texts[number] = texts[number].replace(best, chr(END))
        leading = []
    return cells


def _stretches(
    lines: Lines, patterns: Sequence[Pattern], texts: Sequence[str]
) -> tuple[dict[str, int], dict[str, set[int]]]:
    """Each stretch of a cell's length: its place in the first pattern with it, and all with it."""
    places: dict[str, int] = {}
    holders = defaultdict(set)
    for number, (pattern, text) in enumerate(zip(patterns, texts, strict=True)):
        statement = lines.statement(pattern).tolist()
        for steps in (notes - 1 for notes in _CELL_NOTES if notes < pattern.length):
            for at in range(len(text) - steps + 1):
                if chr(END) not in (cell := text[at : at + steps]):
                    places.setdefault(cell, statement[at])
                    holders[cell].add(number)
    return places, holders
