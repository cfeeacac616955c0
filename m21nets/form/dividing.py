"""Sections and phrases, where no named form prescribes them."""

from collections.abc import Sequence
from math import inf, log2

from m21nets.form.bars import is_chorale
from m21nets.form.outline import Outline, Part

GROUP = ""  # the family of a group of phrases, which is lettered by likeness but apart from them
_LONGEST_UNGROUPED = 18  # bars; the phrases of a longer section are gathered into groups
_SHORTEST_SECTION = 8  # as it usually is
_SECTIONS = 1.5  # a passage usually has sections of this times the root of its length
# The rest are log odds. What it costs a phrase to have 1, 2, 3... bars:
_PHRASE_COSTS = (4.0, 1.2, 1.3, 0.0, 1.0, 0.9, 1.2, 0.7, 1.8, 2.0, 2.6, 2.6)
_PHRASE_BONUS, _SECTION_BONUS = 1.1, 1.8  # make up for how few bars begin one
_LENGTH_COST = 1.0  # of a section that is half or twice as long as usual


def outer_parts(outline: Outline) -> list[Part]:
    """Sections for a movement in no named form: in a short one or a chorale, its phrases."""
    count = outline.count
    if (count <= _LONGEST_UNGROUPED and not outline.strains) or is_chorale(outline.bars):
        return [Part(first) for first in phrase_starts(outline, 0, count)]
    return [Part(first) for first in section_starts(outline, 0, count)]


def inner_parts(outline: Outline, first: int, stop: int) -> tuple[Part, ...]:
    """The phrases of a section, in groups if it is long."""
    groups = section_starts(outline, first, stop) if stop - first > _LONGEST_UNGROUPED else [first]
    if len(groups) == 1:
        return tuple(map(Part, phrase_starts(outline, first, stop)))
    return tuple(
        Part(low, family=GROUP, parts=tuple(map(Part, phrase_starts(outline, low, high))))
        for low, high in zip(groups, [*groups[1:], stop], strict=True)
    )


def phrase_starts(outline: Outline, first: int, stop: int) -> list[int]:
    """The bars at which the phrases of a passage begin."""
    gains = (outline.phrase_odds[first:stop] + _PHRASE_BONUS).tolist()
    return best_cuts(range(first, stop), gains, stop, _PHRASE_COSTS)


def section_starts(outline: Outline, first: int, stop: int, usual: float = 0) -> list[int]:
    """The bars at which the sections of a passage begin, if they tend to a `usual` length."""
    usual = usual or max(_SHORTEST_SECTION, _SECTIONS * (stop - first) ** 0.5)
    gains = outline.section_odds[first:stop] + _SECTION_BONUS
    likely = [0, *(1 + (gains[1:] > -2 * _LENGTH_COST).nonzero()[0]).tolist()]
    costs = [_LENGTH_COST * log2(bars / usual) ** 2 for bars in range(1, int(4 * usual))]
    return best_cuts([first + bar for bar in likely], gains[likely].tolist(), stop, costs)


def best_cuts(
    places: Sequence[int], gains: Sequence[float], stop: int, costs: Sequence[float]
) -> list[int]:
    """The first place and those others whose gains, less the costs of the lengths, sum highest.

    `costs` are for lengths from 1. A longer piece is left only where there is no place to cut it.

    >>> best_cuts([0, 2, 4, 6], [0, 1, 1, -1], 8, [3, 2, 1, 0, 1, 2])
    [0, 4]
    """
    places, gains = [*places, stop], [*gains, 0.0]
    totals, previous = [0.0], [0]
    for index in range(1, len(places)):
        best, source = -inf, index - 1
        for earlier in range(index - 1, -1, -1):
            length = places[index] - places[earlier]
            if length > len(costs):
                break
            if (total := totals[earlier] - costs[length - 1]) > best:
                best, source = total, earlier
        totals.append(gains[index] + (totals[source] if best == -inf else best))
        previous.append(source)
    cuts, index = [], len(places) - 1
    while index:
        index = previous[index]
        cuts.append(places[index])
    return cuts[::-1]
