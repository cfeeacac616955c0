"""Theme and variations: one course of harmony, several times over, each time in a new texture."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.similarity import unit_rows
from m21nets.numeric.arrays import Floats

_SHORTEST_THEME, _LONGEST_THEME = 8, 48  # bars
_SHORTEST_TWO_STRAINS = 14  # a shorter theme is a single period, which much music resembles
_LEAST_ROUNDS = 5  # of such a theme, as in a ground
_FEW = 3  # variations, which must then follow the theme very closely
_THEMES_TRIED = 6
_USUAL_HARMONY = 0.8  # so much of the mean harmony is discounted, since any passage has it
# Mean agreements of a passage with the harmony of the theme.
_CHANCE, _CLOSE, _VERY_CLOSE = 0.14, 0.25, 0.42
_SLACK = 2  # bars that a strain may gain by a second ending or a link, or lose
_SLACK_COST, _REPEAT_COST, _INTERLUDE_COST = 0.5, 0.8, 1.5  # in bars of full agreement
_SECTION_WEIGHT, _EVEN_ODDS = 0.5, -2  # what the log odds of a section add, and from where
_LEAST_SHARE = 0.55  # of the movement, for the theme and the variations that follow its harmony
_NEARLY_ALL = 0.75  # where the evidence is otherwise slight
_GROUND = 0.8  # how alike the rounds of a ground are, beside the theme and a variation
_LITERAL = 0.85  # the similarity of a bar that is repeated, not varied
_MOST_REPEATED = 0.3
_FREE_VARIATION = 0.7  # of the theme's length: anything as long among variations is another
_SHORTEST_CODA = 6


class Variation(NamedTuple):
    """Bars that follow the harmony of the theme, and how closely they do on average."""

    first: int
    stop: int
    agreement: float


class Reading(NamedTuple):
    """A theme of so many bars, and the variations that it would have."""

    merit: float
    length: int
    found: list[Variation]


def variations(outline: Outline) -> Plan | None:
    """A closed theme whose harmony is followed again and again, by music that is otherwise new."""
    count, harmony = outline.count, outline.bars.harmony
    ends = np.arange(_SHORTEST_THEME, min(_LONGEST_THEME, count // 3) + 1)
    ends = ends[outline.closed[ends] | outline.closed[ends - 1]]  # its last bar may lead on
    if not len(ends):
        return None
    ends = ends[np.argsort(-outline.section_odds[ends], kind="stable")[:_THEMES_TRIED]]
    harmony = unit_rows(harmony - _USUAL_HARMONY * harmony[: 2 * ends.max()].mean(axis=0))
    agreement = harmony[: ends.max()] @ harmony.T
    readings = [_read(outline, agreement, length) for length in ends.tolist()]
    sure = [reading for reading in readings if reading and _is_convincing(outline, reading)]
    if not sure:
        return None
    _, length, found = max(sure)
    parts = [Part(0, "theme", "A")]
    for own, following in pairwise([*found, Variation(count, count, 0)]):
        parts.append(Part(own.first, "variation", "A"))
        parts += _between(outline, own.stop, following.first, length)
    return Plan("theme and variations", parts)


def _between(outline: Outline, first: int, stop: int, length: int) -> list[Part]:
    """The free variations, or the coda, in bars that do not follow the theme's harmony."""
    shortest = round(_FREE_VARIATION * length)
    starts: list[int] = []
    marked = outline.bars.double_bar | outline.bars.repeat_start
    for bar in range(first - 1, stop - shortest + 1):
        if marked[bar] and (not starts or bar - starts[-1] >= length - _SLACK):
            starts.append(bar)
    if stop == outline.count:
        if not starts or starts[0] > first + _SLACK:
            return [Part(first, "coda")] * (stop - first >= _SHORTEST_CODA)
    elif (starts[0] if starts else stop) - first >= shortest:
        starts.insert(0, outline.best_boundary(first, 1, _SLACK))
    return [Part(bar, "variation", "A") for bar in starts]


def _is_convincing(outline: Outline, reading: Reading) -> bool:
    """Whether the variations follow on one another, fill the movement, and are not mere repeats."""
    _, length, found = reading
    if len(found) < 2 or found[1].first > found[0].stop + _SLACK:
        return False
    bars = [each.stop - each.first for each in found]
    share = (length + sum(bars)) / outline.count
    agreement = np.average([each.agreement for each in found], weights=bars)
    if length < _SHORTEST_TWO_STRAINS and len(found) < _LEAST_ROUNDS:
        return False
    if length < _SHORTEST_TWO_STRAINS or len(found) <= _FEW:
        close = agreement >= _VERY_CLOSE and share >= _NEARLY_ALL
    else:
        close = agreement >= _CLOSE and share >= _LEAST_SHARE
    heard = [outline.similarity[0, :first, first:stop].max(axis=0) for first, stop, _ in found]
    return bool(close and np.mean(np.concatenate(heard) > _LITERAL) <= _MOST_REPEATED)


def _read(outline: Outline, agreement: Floats, length: int) -> Reading | None:
    """Lay a theme over the rest of the movement, if at least its first variation is close."""
    openings = (agreement[:length, length + late :].diagonal() for late in range(_SLACK + 1))
    first_variation = max(float(own[: length // 2].mean()) for own in openings)
    if first_variation < (_CHANCE + _CLOSE) / 2 or _is_ground(agreement, length, first_variation):
        return None
    inner = np.arange(length // 4 + 1, length // 2 + _SLACK)
    half = int(inner[(outline.section_odds[inner] - np.abs(inner - length / 2) / 4).argmax()])
    strains = _strain_totals(agreement[:half]), _strain_totals(agreement[half:length])
    entry = _SECTION_WEIGHT * (outline.section_odds - _EVEN_ODDS).clip(-4, 5)
    merit, found = _best_course(strains, (half, length - half), entry.tolist(), length)
    return Reading(merit + length * (_CLOSE - _CHANCE), length, found)


def _is_ground(agreement: Floats, length: int, variation: float) -> bool:
    """Whether a would-be theme is several rounds of a shorter, each as alike as a variation."""
    rounds = length // _SHORTEST_THEME - 1
    again = agreement[: rounds * _SHORTEST_THEME, _SHORTEST_THEME:].diagonal()
    return rounds > 0 and bool(again.reshape(rounds, -1).mean(axis=1).min() > _GROUND * variation)


def _strain_totals(agreement: Floats) -> list[float]:
    """For each bar, the summed agreement with one strain of the music that starts there."""
    count = agreement.shape[1]
    totals = np.zeros(count)
    for offset, row in enumerate(agreement):
        totals[: count - offset] += row[offset:]
    return list(totals.tolist())


def _best_course(
    strains: tuple[list[float], list[float]], sizes: tuple[int, int], entry: list[float], start: int
) -> tuple[float, list[Variation]]:
    """The best path on which each variation has both strains, each once or written out twice.

    Its stages are the four statements of strains, and an interlude that follows neither.
    """
    count = len(entry)
    first, first_again, second, second_again, interlude = range(5)
    moves = {
        first: ((first_again, _REPEAT_COST), (second, 0.0), (interlude, 2 * _INTERLUDE_COST)),
        first_again: ((second, 0.0), (interlude, 2 * _INTERLUDE_COST)),
        second: ((second_again, _REPEAT_COST), (first, 0.0), (interlude, _INTERLUDE_COST)),
        second_again: ((first, 0.0), (interlude, _INTERLUDE_COST)),
        interlude: ((interlude, 0.0), (first, 0.0)),
    }
    # For each bar and stage that begins in it: the best total so far, and where it came from.
    best = [[(-np.inf, 0, 0)] * len(moves) for _ in range(count + 1)]
    for late in range(_SLACK + 1):
        best[start + late][first] = -_SLACK_COST * late, 0, 0
    for bar in range(start, count):
        for stage, (total, _, _) in enumerate(best[bar]):
            if total == -np.inf:
                continue
            size, slacks = 1, range(1)
            if stage != interlude:
                size, slacks = sizes[stage >= second], range(-1, _SLACK + 1)
                if bar + size > count + _SLACK:
                    continue
                total += strains[stage >= second][bar] - _CHANCE * size
                total += entry[bar] * (stage == first)
            for slack in slacks:
                row = best[min(bar + size + slack, count)]
                for following, cost in moves[stage]:
                    if (reached := total - cost - _SLACK_COST * abs(slack)) > row[following][0]:
                        row[following] = reached, bar, stage
    found, stop, summed, bars = [], count, 0.0, 0  # the path is read backwards
    merit, bar, stage = max(best[count][first], best[count][interlude])
    while bar:
        if stage != interlude:
            summed, bars = summed + strains[stage >= second][bar], bars + sizes[stage >= second]
        if stage == first:
            found.append(Variation(bar, stop, summed / bars))
        if stage in (first, interlude):
            stop, summed, bars = bar, 0.0, 0
        _, bar, stage = best[bar][stage]
    return merit, found[::-1]
