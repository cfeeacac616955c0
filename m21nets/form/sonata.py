"""Sonata form: what the exposition states in a second key, the recapitulation brings home."""

from typing import NamedTuple

import numpy as np

from m21nets.form.bars import PHRASE, is_single_line
from m21nets.form.boundaries import ahead, weigh
from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.rhyme import Rhyme
from m21nets.numeric.arrays import Floats

# Shares of the movement, for an exposition between repeat signs.
_LONGEST_INTRODUCTION, _SHORTEST_EXPOSITION, _LATEST_END = 0.2, 0.15, 0.62
_LEAST_ATTACKS = 130  # in an exposition; with fewer, it is the first strain of a dance
_LEAST_UNDEVELOPED = 220  # or, with no development either, the first verse of a song
_LEAST_CONTRAST = 2.0  # of texture within it; a Baroque movement keeps to one
_SHORTEST_RECAPITULATION, _LONGEST_DEVELOPMENT = 0.55, 1.8  # beside the exposition
_SHORTEST_DEVELOPMENT, _SHORTEST_CODA, _LONGEST_ENDING = 5, 8, 2  # bars
_SAME_BAR, _FAINT = 0.7, 0.3  # similarities
_TRANSPOSED = 0.7  # what a theme that returns in another key counts for
_CLEAR_THEME = 2.5  # the score of four bars that return exactly
_CLEAR_RECAPITULATION = 1.5
_RECAPITULATION_WEIGHTS = {
    "theme": 2.2,
    "bars omitted": -0.6,
    "share omitted": -3.5,
    "after an introduction": -0.3,
    "at home": 1.2,
    "section": 0.15,
    "out of step with the rhyme": -3.0,
    "no development": -0.5,
    "no development after a repeat": -1.5,
}
_DEVELOPMENT_WEIGHTS = {
    "section": 0.6,
    "pause": 1.3,
    "theme": 1.2,
    "before the rhyme ends": -1.3,
    "after the rhyme ends": -0.3,
    "share added to the exposition": -8.0,
    "cadence in the second key": 0.9,
    "bars since the second key": -0.25,
    "leaves the second key": 1.1,
}


class Recapitulation(NamedTuple):
    """Where an exposition and its recapitulation start, and how clearly the theme returns."""

    exposition: int
    first: int
    at_pitch: float
    transposed: float


def repeated_exposition(outline: Outline) -> int | None:
    """The stop of a long first strain that ends away from the tonic."""
    count = outline.count
    if not outline.strains:
        return None
    first, stop = outline.strains[0]
    if first > _LONGEST_INTRODUCTION * count and stop > _LATEST_END * count:
        first, stop = 0, first  # only the development and recapitulation are repeated
    placed = first <= _LONGEST_INTRODUCTION * count and stop < _LATEST_END * count
    long = stop - first >= _SHORTEST_EXPOSITION * count
    away = placed and outline.at_home[(first + stop) // 2 : stop].mean() <= 0.5
    return stop if long and away else None


def sonata(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """Sonata form, if the opening returns in order with a second part that is brought home."""
    sign = repeated_exposition(outline)
    if sign and rhyme and not rhyme.first < sign <= rhyme.later_first:
        rhyme = None
    end = sign or (_end_of_the_second_key(outline, rhyme) if rhyme else 0)
    found = _recapitulation(outline, end, rhyme, bool(sign)) if end else None
    if not found:
        return None
    end = _after_the_repeat(outline, sign) if sign else _exposition_end(outline, found, end)
    developed = found.first - end >= _SHORTEST_DEVELOPMENT
    if not _is_classical(outline, found, end, developed):
        return None
    parts = [Part(0, "introduction")] if found.exposition else []
    parts.append(Part(found.exposition, "exposition", "A"))
    if developed:
        parts.append(Part(end, "development", "B"))
    parts.append(Part(found.first, "recapitulation", "A"))
    if coda := _coda(outline, end, found.first, rhyme):
        parts.append(Part(coda, "coda"))
    return Plan("sonata" if developed else "sonata without development", parts)


def _end_of_the_second_key(outline: Outline, rhyme: Rhyme) -> int:
    """Where the rhyme stops, unless it runs on because the coda begins like the development."""
    in_key = outline.bars.tonic[rhyme.first : rhyme.stop] == outline.tonic(rhyme.first, rhyme.stop)
    last = rhyme.first + int(np.where(in_key, 1, -1).cumsum().argmax())
    runs_on = rhyme.stop - last > 2 * PHRASE and outline.at_home[last : rhyme.stop].any()
    return last + 1 if runs_on else rhyme.stop


def _is_classical(outline: Outline, found: Recapitulation, end: int, developed: bool) -> bool:
    """Whether the proportions and contrasts are a sonata's, not a binary dance's or a song's."""
    bars, exposition = outline.bars, slice(found.exposition, end)
    length = end - found.exposition
    if outline.count - found.first < _SHORTEST_RECAPITULATION * length:
        return False
    if found.first - end > _LONGEST_DEVELOPMENT * length:
        return False
    attacks = bars.attacks[exposition].sum()
    if not developed and (attacks < _LEAST_UNDEVELOPED or found.transposed > found.at_pitch + 1):
        return False
    contrast = bars.texture[exposition, :-2].std(axis=0).sum()  # without the register
    clear = found.at_pitch >= _CLEAR_THEME and not is_single_line(bars)
    return bool(attacks >= _LEAST_ATTACKS and (contrast >= _LEAST_CONTRAST or clear))


def _recapitulation(
    outline: Outline, end: int, rhyme: Rhyme | None, repeated: bool
) -> Recapitulation | None:
    """Where the first theme best leads to the later rhyme, given roughly the exposition's end.

    The theme may follow an introduction, and may return without its first bars.
    """
    count, bars = outline.count, outline.bars
    latest = min(rhyme.later_first + PHRASE, count - PHRASE) if rhyme else count - end // 2
    places = np.arange(max(end - _LONGEST_ENDING, 2 * PHRASE), latest)
    if not len(places):
        return None
    at_home = ahead(outline.at_home, PHRASE)
    marked = (bars.double_bar | bars.repeat_start) & (at_home >= 0.5)
    origins = np.append(0, PHRASE + np.flatnonzero(marked[PHRASE : end // 3 + 1]))
    themes = np.arange(origins[-1] + (end - origins[-1]) // 3 + 1)
    origin = origins[np.searchsorted(origins, themes, "right") - 1]
    tried = (themes <= origin + 1) | (outline.phrase_odds[themes] > -1)
    themes, origin = themes[tried], origin[tried]
    omitted = (themes - origin)[:, None]
    restated = outline.theme_scores(themes, places)
    at_pitch, transposed = restated[0], restated[1:].max(axis=0)
    lag = rhyme.later_first - rhyme.first if rhyme else count - end
    drift = np.abs(places - themes[:, None] - lag) / end
    undeveloped = places < end + _SHORTEST_DEVELOPMENT
    cues = {
        "theme": np.log1p(np.maximum(at_pitch, _TRANSPOSED * transposed - 0.3).clip(min=0)),
        "bars omitted": omitted > 0,
        "share omitted": omitted / end,
        "after an introduction": origin[:, None] > 0,
        "at home": at_home[places],
        "section": outline.section_odds[places].clip(-5, 2),
        "out of step with the rhyme": (drift - 0.1).clip(min=0),
        "no development": undeveloped,
        "no development after a repeat": undeveloped & repeated,
    }
    scores = weigh(cues, _RECAPITULATION_WEIGHTS)
    theme, place = best = np.unravel_index(scores.argmax(), scores.shape)
    if scores[best] < _CLEAR_RECAPITULATION:
        return None
    first, early, late = int(origin[theme]), int(themes[theme]), int(places[place])
    late -= _varied_lead_in(outline, early, late, min(early - first, late - end))
    return Recapitulation(first, late, float(at_pitch[best]), float(transposed[best]))


def _varied_lead_in(outline: Outline, early: int, late: int, reach: int) -> int:
    """How many of the bars before a theme and before its return are still faintly alike."""
    if reach <= 0:
        return 0
    before = outline.similarity[:, early - reach : early, late - reach : late].diagonal(0, 1, 2)
    gains = (before[:, ::-1] - _FAINT).cumsum(axis=1)
    gains[1:] -= 1  # in another key, chance plays a greater part
    bars = int(np.concatenate([[0.0], gains.max(axis=0)]).argmax())
    return reach if bars == reach - 1 else bars


def _after_the_repeat(outline: Outline, sign: int) -> int:
    """Bars after a repeat sign that begin like those before it are a second ending, unmarked."""
    if not outline.bars.repeat_start[sign] and not outline.bars.ending[sign - 1]:
        for length in range(1, min(_LONGEST_ENDING, sign) + 1):
            if outline.similarity[0, sign - length, sign] > _SAME_BAR:
                return sign + length
    return sign


def _exposition_end(outline: Outline, found: Recapitulation, rhyme_stop: int) -> int:
    """The boundary near the end of the rhyme at which the second key is left."""
    length = rhyme_stop - found.exposition
    last = min(rhyme_stop + length // 2, found.first)
    if found.first - rhyme_stop >= _SHORTEST_DEVELOPMENT + PHRASE:
        last = min(last, found.first - _SHORTEST_DEVELOPMENT)
    places = np.arange(min(rhyme_stop - length // 6, last), last + 1)
    away = outline.bars.tonic != outline.tonic(rhyme_stop - 1 - length // 4, rhyme_stop)
    cadences = outline.bars.full_cadence * ~away
    theme: Floats = outline.theme_scores(np.array([found.exposition]), places).max(axis=0)[0]
    cues = {
        "section": outline.section_odds[places].clip(-6, 2),
        "pause": outline.bars.pause[places],
        "theme": theme.clip(0, 1.5),
        "before the rhyme ends": np.log1p((rhyme_stop - places).clip(min=0)),
        "after the rhyme ends": np.log1p((places - rhyme_stop).clip(min=0)),
        "share added to the exposition": (places - rhyme_stop).clip(min=0) / length,
        "cadence in the second key": np.convolve(cadences, np.ones(PHRASE))[places - 1].clip(max=1),
        "bars since the second key": away[places - 1].cumsum().clip(max=2 * PHRASE),
        "leaves the second key": ahead(away, 2 * PHRASE)[places],
    }
    return int(places[weigh(cues, _DEVELOPMENT_WEIGHTS).argmax()])


def _coda(outline: Outline, end: int, recapitulation: int, rhyme: Rhyme | None) -> int | None:
    """What follows the point at which the recapitulation has answered the whole exposition."""
    count = outline.count
    for first, stop in outline.strains:
        if first < recapitulation < stop:
            return stop if stop <= count - PHRASE else None
    if not rhyme:
        return None
    answered = rhyme.later_stop + min(end - rhyme.stop, _LONGEST_ENDING)
    if count - answered < max(_SHORTEST_CODA, count / 20):
        return None
    return outline.best_boundary(answered, PHRASE - 1, PHRASE)
