"""Minuet and trio, which is also the form of the scherzo."""

import numpy as np

from m21nets.form.bars import PHRASE, is_chorale, is_single_line
from m21nets.form.boundaries import weigh
from m21nets.form.da_capo import coda_after, find_da_capo
from m21nets.form.outline import Outline, Part, Plan, Statement
from m21nets.form.rhyme import LONG_RHYME, Rhyme
from m21nets.numeric.arrays import Bools, Floats, Ints

_STRAIN, _SHORTEST_TRIO, _SHORTEST_MINUET, _LONGEST_MINUET = 8, 12, 16, 200  # bars
_MOST_ATTACKS = 8  # in a bar of three beats; a slow movement has more
_MOST_DUPLE_ATTACKS = 4  # in any other bar, as in a scherzo in duple time
# Shares of the movement.
_LEAST_MINUET, _LEAST_TRIO, _LEAST_FINAL_TRIO = 0.14, 0.1, 0.18
_USUAL_PLACE, _PLACE_MARGIN, _CODA = 0.58, 0.1, 0.8  # where no da capo is written out
_LEAST_CONTRAST = 1.0
_SURE_MATCH = 0.68
_CLEAR_TRIO, _CLEAR_BETWEEN_SIGNS = 3.0, 4.0
_TRIO_WEIGHTS = {
    "section": 0.5,
    "minuet closes": 1.5,
    "minuet ends in a reprise": 1.0,
    "minuet has one strain": -2.0,
    "borrows from the minuet": -6.0,
    "has a reprise of its own": 1.0,
    "new texture": 0.8,
    "new key": 1.0,
    "no contrast": -2.0,
    "da capo": 2.0,
    "bars cut from the da capo": -0.25,
    "share not repeated by the da capo": -4.0,
    "unusual place": -5.0,
    "minuet returns in it": -4.0,
}


def minuet_and_trio(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """A dance in two strains, and another that shares nothing with it; perhaps the first again."""
    if outline.count < _SHORTEST_MINUET + _SHORTEST_TRIO or not _is_dance(outline):
        return None
    readings = []
    # What looks like a da capo may be only the reprise within the minuet.
    for again in dict.fromkeys([find_da_capo(outline), None]):
        scores = np.where(_possible_starts(outline, again), _trio_scores(outline, again), -np.inf)
        readings.append((float(scores.max()), int(scores.argmax()), again))
    score, trio, da_capo = max(readings, key=lambda reading: reading[0])
    if score < (_CLEAR_BETWEEN_SIGNS if outline.strains else _CLEAR_TRIO):
        return None
    parts = [Part(0, "minuet", "A"), Part(trio, "trio", "B")]
    if da_capo:
        rhymes = rhyme and trio + PHRASE < rhyme.stop <= da_capo.first < rhyme.later_first
        if rhyme and rhymes and rhyme.bars >= LONG_RHYME * outline.count:
            return None  # what seems a trio is brought home later, as a second subject is
        parts += [Part(da_capo.first, "minuet", "A"), *coda_after(outline, da_capo, trio)]
    return Plan("minuet and trio", parts)


def _is_dance(outline: Outline) -> bool:
    """Whether the opening is harmonized, not slow, and in triple time or as brisk as a scherzo."""
    bars, opening = outline.bars, slice(_SHORTEST_MINUET)
    most = _MOST_ATTACKS if np.median(bars.beats[opening]) == 3 else _MOST_DUPLE_ATTACKS
    return bool(bars.attacks[opening].mean() <= most) and not (
        bars.slow[0] or is_single_line(bars) or is_chorale(bars)
    )


def _possible_starts(outline: Outline, da_capo: Statement | None) -> Bools:
    count = outline.count
    stop, share = (da_capo.first, _LEAST_TRIO) if da_capo else (count, _LEAST_FINAL_TRIO)
    places = np.arange(count)
    possible = (places >= max(_SHORTEST_MINUET, _LEAST_MINUET * count)) & (
        places <= _LONGEST_MINUET
    )
    possible &= stop - places >= max(_SHORTEST_TRIO, share * count)
    for first, end in outline.strains:
        if not first or outline.bars.repeat_start[first]:
            possible[first + 1 : end - 1] = False
    return possible


def _trio_scores(outline: Outline, da_capo: Statement | None) -> Floats:
    """How well each bar would serve as the first of the trio."""
    count, texture = outline.count, outline.bars.texture
    stop = da_capo.first if da_capo else count
    places = np.arange(count)
    earliest, latest = _kindred_bars(outline, stop)
    trio = (places[:, None] + np.arange(3 * _STRAIN)).clip(max=stop - 1)
    head, minuet_end = trio[:, :PHRASE], (places[:, None] - 1 - np.arange(_STRAIN)).clip(min=0)
    so_far = (texture.cumsum(axis=0) - texture) / places.clip(min=1)[:, None]
    contrast = np.linalg.norm(texture[trio[:, :_STRAIN]].mean(axis=1) - so_far, axis=1)
    reprises = [each.first for each in outline.statements if each.first < stop]
    second_strain = min([count, *reprises, *(end for _, end in outline.strains)])
    cues: dict[str, Floats | Bools] = {
        "section": (outline.section_odds + 1.5).clip(-4, 6),
        "minuet closes": outline.closed | np.roll(outline.closed, 1),
        "minuet ends in a reprise": (earliest[minuet_end] <= minuet_end - PHRASE).mean(axis=1),
        "minuet has one strain": places <= second_strain,
        "borrows from the minuet": (earliest[trio] < places[:, None]).mean(axis=1),
        "has a reprise of its own": (latest[head] > head).mean(axis=1),
        "new texture": contrast.clip(max=2.5),
        "new key": 1 - outline.in_opening_key[trio[:, : _STRAIN - 2]].mean(axis=1),
    }
    cues["no contrast"] = contrast + cues["new key"] < _LEAST_CONTRAST
    if da_capo:
        cues["da capo"] = np.ones(count)
        cues["bars cut from the da capo"] = 1.0 * (da_capo.bars - places).clip(min=0)
        cues["share not repeated by the da capo"] = (1 - da_capo.bars / places.clip(1)).clip(0)
    else:
        cues["unusual place"] = (np.abs(places / count - _USUAL_PLACE) - _PLACE_MARGIN).clip(min=0)
        before_coda = [first for first in reprises if first < _CODA * count]
        cues["minuet returns in it"] = places < max(before_coda, default=0)
    return weigh(cues, _TRIO_WEIGHTS)


def _kindred_bars(outline: Outline, stop: int) -> tuple[Ints, Ints]:
    """For each bar, the earliest that it surely matches, and the latest before `stop`."""
    places = np.arange(outline.count)
    earliest, latest = places.copy(), places.copy()
    for match in outline.matches:
        if match.bars >= PHRASE and match.similarity >= _SURE_MATCH:
            early, late = slice(match.first, match.stop), slice(match.later_first, match.later_stop)
            np.minimum(earliest[late], places[early], out=earliest[late])
            if match.later_first < stop:
                np.maximum(latest[early], places[late], out=latest[early])
    return earliest, latest
