"""Sections and phrases, where no named form prescribes them."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

import numpy as np

from m21nets.form.bars import PHRASE, is_chorale, is_single_line
from m21nets.form.outline import Outline, Part

GROUP = ""  # the family of a group of phrases, which is lettered by likeness but apart from them
_LONGEST_UNGROUPED = 18  # bars; the phrases of a longer section are gathered into groups
_SECTIONS = 1.5  # a passage usually has sections of this times the root of its length
_LONGEST_SECTION = 4  # times as long as usual
_SUNG = 6  # notes in a bar; a single line with more is rather played than sung
# The rest are log odds. What it costs a phrase to have 1, 2, 3... bars:
_PHRASE_COSTS = (4.0, 1.2, 1.3, 0.0, 1.0, 0.9, 1.2, 0.7, 1.8, 2.0, 2.6, 2.6)
_SUNG_COSTS = (4.0, 0.0, 0.8, 0.6, *_PHRASE_COSTS[PHRASE:])  # a line of verse is often two bars
_PHRASE_BONUS, _SECTION_BONUS = 1.1, 2.0  # make up for how few bars begin one
_LENGTH_COST = 1.0  # of a section that is half or twice as long as usual
_IRREGULAR = 0.6  # the cost of one that is not a whole number of four-bar phrases
_LEAST_SECTION_ODDS, _KNOWN_LENGTH = -2.7, 1.5
_CHORALE = 4.0  # for a fermata, and half as much against any other place


def outer_parts(outline: Outline) -> list[Part]:
    """Sections for a movement in no named form: in a short one or a chorale, its phrases."""
    count = outline.count
    if (count <= _LONGEST_UNGROUPED and not outline.strains) or is_chorale(outline.bars):
        return list(map(Part, phrase_starts(outline, 0, count)))
    firsts = []
    for first, stop in pairwise([*_strain_starts(outline, 0, count), count]):
        undivided = stop - first <= (
            _LONGEST_UNGROUPED if (first, stop) in outline.strains else 2 * PHRASE
        )
        firsts += [first] if undivided else section_starts(outline, first, stop)
    return list(map(Part, firsts))


def _strain_starts(outline: Outline, first: int, stop: int) -> list[int]:
    """The first bar of a passage, and those within it that follow a repeat sign."""
    edges = {bar for strain in outline.strains for bar in strain}
    return [first, *sorted(bar for bar in edges if first + PHRASE <= bar <= stop - PHRASE)]


def inner_parts(outline: Outline, first: int, stop: int) -> tuple[Part, ...]:
    """The phrases of a section, grouped by its repeat signs, or else if it is long."""
    groups = _strain_starts(outline, first, stop)
    if len(groups) == 1 and stop - first > _LONGEST_UNGROUPED and not is_chorale(outline.bars):
        groups = section_starts(outline, first, stop)
    if len(groups) == 1:
        return tuple(map(Part, phrase_starts(outline, first, stop)))
    return tuple(
        Part(low, family=GROUP, parts=tuple(map(Part, phrase_starts(outline, low, high))))
        for low, high in pairwise([*groups, stop])
    )


def phrase_starts(outline: Outline, first: int, stop: int) -> list[int]:
    """The bars at which the phrases of a passage begin."""
    gains = outline.phrase_odds[first:stop] + _PHRASE_BONUS
    if is_chorale(outline.bars):
        gains += np.where(outline.bars.fermata[first:stop], _CHORALE, -_CHORALE / 2)
    sung = is_single_line(outline.bars) and outline.bars.attacks.mean() < _SUNG
    costs = _SUNG_COSTS if sung else _PHRASE_COSTS
    return best_cuts(range(first, stop), gains.tolist(), stop, costs)


def section_starts(outline: Outline, first: int, stop: int, usual: float = 0) -> list[int]:
    """The bars at which the sections of a passage begin.

    Where a `usual` length is known, that is reason enough to end a section, as in a song.
    """
    least = _LEAST_SECTION_ODDS - _KNOWN_LENGTH * bool(usual)
    usual = usual or max(2 * PHRASE, _SECTIONS * (stop - first) ** 0.5)
    odds = outline.section_odds[first:stop]
    likely = np.append(0, 1 + np.flatnonzero(odds[1:] > least))
    lengths = np.arange(1, int(_LONGEST_SECTION * usual))
    costs = _LENGTH_COST * np.log2(lengths / usual) ** 2 + _IRREGULAR * (lengths % PHRASE > 0)
    gains = odds[likely] + _SECTION_BONUS
    return best_cuts((first + likely).tolist(), gains.tolist(), stop, costs.tolist())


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
        totals.append(gains[index] + (totals[source] - costs[-1] if best == -inf else best))
        previous.append(source)
    cuts, index = [], len(places) - 1
    while index:
        index = previous[index]
        cuts.append(places[index])
    return cuts[::-1]
