"""Sections and phrases, where no named form prescribes them."""

from math import log2

import numpy as np

from m21nets.form.boundaries import best_cuts, phrase_starts, texture_change
from m21nets.form.outline import Outline, Part
from m21nets.numeric.arrays import Floats

_LONGEST_UNGROUPED = 18  # bars; the phrases of a longer section are gathered into groups
_SHORTEST_SECTION = 8
_LONG_MATCH = 7


def section_strength(outline: Outline) -> Floats:
    """How likely each bar is to begin more than a phrase: a lasting change, or a long return."""
    bars = outline.bars
    edges = np.zeros(outline.count + 1)
    for match in outline.matches:
        if match.bars >= _LONG_MATCH and match.lag >= _LONG_MATCH:
            weight = match.similarity * min(match.bars / 12, 1)
            for bar, share in (
                (match.first, 1),
                (match.later_first, 1),
                (match.stop, 0.6),
                (match.later_stop, 0.6),
            ):
                edges[bar] = max(edges[bar], weight * share)
    key = np.eye(24)[2 * bars.tonic + bars.minor]
    strength: Floats = (
        0.7 * outline.strength
        + 2 * edges[:-1]
        + texture_change(bars.texture, _SHORTEST_SECTION)
        + 0.7 * texture_change(key, 4)
    )
    return strength


class Divider:
    """Divides passages of one movement."""

    def __init__(self, outline: Outline) -> None:
        self.phrases = outline.strength
        self.sections = section_strength(outline)

    def group(
        self, phrases: list[int], stop: int, usual: float, firmness: float = 1.5
    ) -> list[int]:
        """The phrases that begin sections, which tend with some `firmness` to a usual length."""
        gains = self.sections[phrases]
        gains = gains - np.median(gains[1:]) - 0.5 if len(gains) > 1 else gains

        def cost(bars: int) -> float:
            return firmness * log2(bars / usual) ** 2

        return best_cuts(phrases, gains.tolist(), stop, cost, int(4 * usual))

    def outer_parts(self) -> list[Part]:
        """Sections for a movement in no named form; in a short one, they are its phrases."""
        count = len(self.phrases)
        firsts = phrase_starts(self.phrases, 0, count)
        if count > _LONGEST_UNGROUPED:
            firsts = self.group(firsts, count, max(_SHORTEST_SECTION, 1.6 * count**0.5))
        return [Part(first) for first in firsts]

    def inner_parts(self, first: int, stop: int) -> tuple[Part, ...]:
        """The phrases of a section, in groups if it is long; none if it is a single phrase."""
        phrases = phrase_starts(self.phrases, first, stop)
        groups = [first]
        if stop - first > _LONGEST_UNGROUPED:
            groups = self.group(phrases, stop, max(_SHORTEST_SECTION, 1.8 * (stop - first) ** 0.5))
        if len(groups) == 1:
            return _parts(phrases)
        return tuple(
            Part(low, parts=_parts([bar for bar in phrases if low <= bar < high]), family="")
            for low, high in zip(groups, [*groups[1:], stop], strict=True)
        )


def _parts(firsts: list[int]) -> tuple[Part, ...]:
    return tuple(map(Part, firsts)) if len(firsts) > 1 else ()
