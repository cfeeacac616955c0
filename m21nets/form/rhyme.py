"""The mark of sonata form: music first heard away from the tonic, and later transposed to it."""

from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline
from m21nets.form.similarity import ALIKE, Match

_HOMEWARD = (2, 3, 4, 5)  # steps up to the tonic from the sixth, fifth, fourth and third degrees
# Shares of the movement.
_LEAST_LAG, _LATEST_FIRST, _EARLIEST_END = 0.25, 0.45, 0.6
_LEAST_SHARE, _WIDEST_DRIFT = 0.03, 0.125
LONG_RHYME = 0.1  # one as long as this is no accident
_LEAST_BARS, _NO_SEQUENCE = 4, 12
_LEAST_WEIGHT = 0.3
_CANDIDATES, _SEEDS = 24, 4
_DRIFT_COST = 12  # in weight, for a match whose lag differs by the whole length of the movement


class Rhyme(NamedTuple):
    """The bars that hold such music, and those in which it is brought home."""

    first: int
    stop: int
    later_first: int
    later_stop: int
    bars: int  # how many of the bars between `first` and `stop` take part


def find_rhyme(outline: Outline) -> Rhyme | None:
    """The weightiest series of matches that move one stretch of music home by one interval."""
    count = outline.count
    at_home = np.append(0, outline.at_home.cumsum()).tolist()
    weights = {}
    for match in outline.matches:
        placed = match.first < _LATEST_FIRST * count and match.later_stop > _EARLIEST_END * count
        if placed and match.shift in _HOMEWARD and match.lag >= max(_LEAST_LAG * count, match.bars):
            away = match.bars - (at_home[match.stop] - at_home[match.first])
            if match.bars >= _NO_SEQUENCE:  # it cannot be at home both times, whatever the keys say
                away = max(away, match.bars // 2)
            home = at_home[match.later_stop] - at_home[match.later_first]
            weight = min(away, home) * (match.similarity - ALIKE + 0.1)
            if weight > _LEAST_WEIGHT:
                weights[match] = weight
    if not weights:
        return None
    weights = dict(sorted(weights.items(), key=lambda item: -item[1])[:_CANDIDATES])
    series = [_series(seed, weights, count) for seed in list(weights)[:_SEEDS]]
    best = max(series, key=lambda matches: sum(map(weights.__getitem__, matches)))
    bars = sum(match.bars for match in best)
    if bars < max(_LEAST_BARS, _LEAST_SHARE * count):
        return None
    return Rhyme(best[0].first, best[-1].stop, best[0].later_first, best[-1].later_stop, bars)


def _series(seed: Match, weights: dict[Match, float], count: int) -> list[Match]:
    """The matches that can stand in order with a seed, at much the same lag."""
    series = [seed]
    for match, weight in weights.items():
        if match.shift == seed.shift and all(_in_order(match, other) for other in series):
            gap, nearest = min((_gap(match, other), other) for other in series)
            drift = abs(match.lag - nearest.lag) / count
            if drift < _WIDEST_DRIFT and weight >= _DRIFT_COST * (drift + gap / count / 2):
                series.append(match)
    return sorted(series)


def _in_order(match: Match, other: Match) -> bool:
    one, two = sorted([match, other])
    overlap = min(one.bars, two.bars) // 2
    return one.stop - overlap <= two.first and one.later_stop - overlap <= two.later_first


def _gap(match: Match, other: Match) -> int:
    return max(match.first - other.stop, other.first - match.stop, 0)
