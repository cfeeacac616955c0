"""Sonata form: what the exposition states in a second key, the recapitulation brings home."""

from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.similarity import ALIKE, Match

_LEAST_ATTACKS = 130  # in an exposition; with fewer, it is the first strain of a dance
_LEAST_DEVELOPMENT = 5  # bars; fewer are only a link
_CLEAR_RECAPITULATION = 2.0


class Rhyme(NamedTuple):
    """The passages that are first heard away from the tonic, and later transposed to it."""

    first: int
    stop: int
    later_first: int
    later_stop: int
    bars: int  # how many of the bars between `first` and `stop` take part


def find_rhyme(outline: Outline) -> Rhyme | None:
    """The weightiest series of matches that move one stretch of music home by one interval."""
    count = outline.count
    home = outline.bars.tonic == home_tonic(outline)
    at_home = np.append(0, home.cumsum()).tolist()

    def weight(match: Match) -> float:
        away = match.bars - (at_home[match.stop] - at_home[match.first])
        return min(away, at_home[match.later_stop] - at_home[match.later_first]) * (
            match.similarity - ALIKE + 0.1
        )

    candidates = [
        (weight(match), match)
        for match in outline.matches
        if match.shift and match.lag >= 0.25 * count and match.first < 0.45 * count
        if match.later_stop > 0.6 * count and match.stop <= match.later_first
    ]
    candidates = sorted((each for each in candidates if each[0] > 0.3), key=lambda e: -e[0])[:24]
    if not candidates:
        return None
    _, chain = max(
        (_chain(candidates, seed, count) for _, seed in candidates[:4]), key=lambda c: c[0]
    )
    first, last = chain[0], chain[-1]
    bars = sum(match.bars for match in chain)
    if bars < max(4, 0.03 * count):
        return None
    return Rhyme(first.first, last.stop, first.later_first, last.later_stop, bars)


def _chain(
    candidates: list[tuple[float, Match]], seed: Match, count: int
) -> tuple[float, list[Match]]:
    """The matches that can stand in order with a seed, at much the same distance."""
    chain, total = [seed], next(weight for weight, match in candidates if match is seed)

    def fits(match: Match, other: Match) -> bool:
        one, two = sorted([match, other])
        slack = min(one.bars, two.bars) // 2
        return one.stop - slack <= two.first and one.later_stop - slack <= two.later_first

    for weight, match in candidates:
        if match.shift == seed.shift and all(fits(match, other) for other in chain):
            nearest = min(chain, key=lambda other: _distance(match, other))
            drift = abs(match.lag - nearest.lag)
            if weight >= (drift + _distance(match, nearest) / 2) * 12 / count and drift < count / 8:
                chain.append(match)
                total += weight
    return total, sorted(chain)


def _distance(one: Match, other: Match) -> int:
    return max(one.first - other.stop, other.first - one.stop, 0)


def home_tonic(outline: Outline) -> int:
    """The tonic in which a movement ends, if it was ever in that key before; else its first."""
    last = outline.tonic(max(outline.count - 8, 0), outline.count)
    early = outline.bars.tonic[: outline.count // 3 + 1]
    return last if (early == last).sum() >= 3 else outline.opening_tonic


def repeated_exposition(outline: Outline) -> tuple[int, int] | None:
    """The bars of a long first strain that ends away from the tonic."""
    home, count = home_tonic(outline), outline.count
    for first, stop in outline.strains[:2]:
        if first > 0.2 * count and stop > 0.75 * count:  # only the second part is repeated
            first, stop = 0, first
        long = stop - first >= 0.15 * count and first < 0.2 * count and stop < 0.62 * count
        if long and outline.bars.attacks[first:stop].sum() >= _LEAST_ATTACKS:
            away = outline.bars.tonic[(first + stop) // 2 : stop] != home
            if away.mean() >= 0.5:
                return first, stop
    return None


def sonata(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """Sonata form, if the opening returns in order with a second part that is brought home."""
    repeated = repeated_exposition(outline)
    if repeated and rhyme and (rhyme.first >= repeated[1] or rhyme.later_first < repeated[1]):
        rhyme = None
    if repeated:
        first, end = repeated
    elif rhyme:
        first, end = 0, rhyme.stop
    else:
        return None
    first = first or _introduction(outline, end)
    recapitulation = _recapitulation(outline, first, end, rhyme)
    if recapitulation is None:
        return None
    if not repeated:
        end = _exposition_end(outline, first, end, recapitulation)
        if outline.bars.attacks[first:end].sum() < _LEAST_ATTACKS:
            return None
    parts = [Part(0, "introduction")] if first >= 4 else []
    parts.append(Part(first * bool(parts), "exposition", "A"))
    developed = recapitulation - end >= _LEAST_DEVELOPMENT
    if developed:
        parts.append(Part(end, "development"))
    parts.append(Part(recapitulation, "recapitulation", "A"))
    if coda := _coda(outline, end, recapitulation, rhyme):
        parts.append(Part(coda, "coda"))
    return Plan("sonata" if developed else "sonata without development", parts)


def _introduction(outline: Outline, end: int) -> int:
    """The bar after a slow introduction, which has a metre or a double bar of its own; or 0."""
    marked = np.flatnonzero(outline.bars.double_bar[4 : end // 2])
    return int(marked[0]) + 4 if len(marked) else 0


def _recapitulation(outline: Outline, first: int, end: int, rhyme: Rhyme | None) -> int | None:
    """Where the first theme, or failing that the music soon after it, best leads to the rhyme."""
    count, length = outline.count, end - first
    latest = min(rhyme.later_first + 4, count - 4) if rhyme else count - length // 2
    places = np.arange(max(end - 2, first + 8), latest)
    if not len(places):
        return None
    themes = np.arange(first, first + max(length // 3, 1))
    themes = themes[(themes <= first + 1) | (outline.strength[themes] > -1.5)]
    scores = outline.theme_scores(themes, places)
    scores[1:] = 0.8 * scores[1:] - 0.5
    scores = np.sqrt(scores.max(axis=0).clip(min=0) * 4)
    scores -= (np.minimum(themes - first, 1) * 0.5 + 3 * (themes - first) / length)[:, None]
    home = outline.bars.tonic == home_tonic(outline)
    ahead = np.convolve(home, np.ones(4) / 4)[3:]
    scores += 1.2 * ahead[places] + 0.1 * outline.strength[places].clip(-4, 3)
    expected = rhyme.later_first - rhyme.first if rhyme else count - end
    scores -= 3 * (np.abs(places - themes[:, None] - expected) / length - 0.1).clip(min=0)
    theme, place = np.unravel_index(scores.argmax(), scores.shape)
    if scores[theme, place] < _CLEAR_RECAPITULATION:
        return None
    return int(places[place] - (themes[theme] == first + 1))


def _exposition_end(outline: Outline, first: int, rhyme_stop: int, recapitulation: int) -> int:
    """The boundary near the end of the rhyme at which the second key is left."""
    length = rhyme_stop - first
    places = np.arange(rhyme_stop - length // 6, min(rhyme_stop + length // 2, recapitulation) + 1)
    second_key = outline.bars.tonic == outline.tonic(rhyme_stop - length // 4, rhyme_stop)
    staying = np.where(second_key, 0.25, -0.3)[places - 1].cumsum()
    late = places - rhyme_stop
    distance = np.where(late < 0, -0.5 * late, 0.3 * (late - 2).clip(min=0))
    theme = outline.theme_scores(np.array([first]), places).max(axis=0)[0].clip(0, 1.5)
    scores = 0.6 * outline.strength[places].clip(max=3) + staying - distance + theme
    return int(places[scores.argmax()])


def _coda(outline: Outline, end: int, recapitulation: int, rhyme: Rhyme | None) -> int | None:
    """What follows the point at which the recapitulation has answered the whole exposition."""
    count = outline.count
    for _, stop in outline.strains:
        if recapitulation + 8 < stop <= count - 4:
            return stop
    if not rhyme or any(first < recapitulation < stop for first, stop in outline.strains):
        return None
    answered = rhyme.later_stop + min(end - rhyme.stop, 2)
    if count - answered < max(8, 0.05 * count):
        return None
    return outline.best_boundary(answered, 3, 4)
