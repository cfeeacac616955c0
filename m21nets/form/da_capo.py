"""Forms in which a closed opening section comes back: minuet and trio, ternary and rondo."""

from itertools import pairwise

import numpy as np

from m21nets.form.outline import Outline, Part, Plan, Statement
from m21nets.form.sonata import Rhyme
from m21nets.numeric.arrays import Floats

_SHORTEST_MINUET, _LONGEST_MINUET, _SHORTEST_TRIO = 16, 200, 12  # bars
_CLEAR_TRIO = 4.0
_SURE_MATCH = 0.68
_LONGEST_CODA = 0.3  # of the movement


def minuet_and_trio(outline: Outline) -> Plan | None:
    """A dance in two strains, and another that shares nothing with it; perhaps the first again."""
    if outline.count < _SHORTEST_MINUET + _SHORTEST_TRIO or not _is_dance(outline):
        return None
    da_capo = _da_capo(outline)
    stop = da_capo.first if da_capo else outline.count
    scores = _trio_scores(outline, stop, da_capo)
    trio = int(scores.argmax())
    if scores[trio] < _CLEAR_TRIO:
        return None
    parts = [Part(0, "minuet", "A"), Part(trio, "trio")]
    if da_capo:
        parts += [Part(da_capo.first, "minuet", "A"), *_coda(outline, da_capo, trio)]
    return Plan("minuet and trio", parts)


def _is_dance(outline: Outline) -> bool:
    """Whether the opening is harmonized, and in triple time or as brisk as a scherzo."""
    opening = slice(_SHORTEST_MINUET)
    bars = outline.bars
    attacks, beats = bars.attacks[opening].mean(), np.median(bars.beats[opening])
    harmonized = bars.voices.mean() > 1.5
    return bool(harmonized and attacks <= (9 if beats == 3 else 4))


def _da_capo(outline: Outline) -> Statement | None:
    """The longest return of the opening in the latter part, if it is a whole section."""
    count = outline.count
    late = [each for each in outline.statements if each.first >= 0.42 * count]
    if not late:
        return None
    longest = max(late, key=lambda each: each.bars - each.first / 8)
    return longest if longest.bars >= max(0.12 * count, 4) else None


def _trio_scores(outline: Outline, stop: int, da_capo: Statement | None) -> Floats:
    """How well each bar would serve as the first of a trio that lasts until `stop`."""
    bars, count = outline.bars, outline.count
    places = np.arange(count)
    earliest, latest = places.copy(), places.copy()
    for match in outline.matches:
        if match.bars >= 4 and match.similarity >= _SURE_MATCH:
            early, late = slice(match.first, match.stop), slice(match.later_first, match.later_stop)
            np.minimum(earliest[late], places[early], out=earliest[late])
            if match.later_first < stop:
                np.maximum(latest[early], places[late], out=latest[early])
    ahead = (places[:, None] + np.arange(24)).clip(max=stop - 1)
    borrowed = (earliest[ahead] < places[:, None]).mean(axis=1)
    rounded = (latest[ahead[:, :4]] > ahead[:, :4]).mean(axis=1)
    behind = (places[:, None] - np.arange(1, 9)).clip(min=0)
    reprised = (earliest[behind] < behind - 3).mean(axis=1)
    totals = np.vstack([0 * bars.texture[0], bars.texture.cumsum(axis=0)])
    before = totals[:-1] / places.clip(min=1)[:, None]
    after = (totals[(places + 8).clip(max=count)] - totals[:-1]) / 8
    contrast = np.linalg.norm(after - before, axis=1)
    key = 2 * bars.tonic + bars.minor
    new_key = (key[ahead[:, :6]] != np.bincount(key[:8]).argmax()).mean(axis=1)
    closed = outline.closes_on(outline.opening_tonic)
    scores = (
        0.5 * outline.strength.clip(-4, 4)
        + 1.5 * (closed | np.roll(closed, 1))
        - 6 * borrowed
        + 1.0 * rounded
        + 1.0 * reprised
        + 0.8 * contrast.clip(max=2.5)
        + 1.0 * new_key
    )
    reprises = [each.first for each in outline.statements if each.first < stop]
    in_two_strains = (places > min(reprises, default=count)) | (
        places > min((end for _, end in outline.strains), default=count)
    )
    scores -= 2.0 * ~in_two_strains
    if da_capo:
        scores += 2 - 0.25 * (da_capo.bars - places).clip(min=0)
        scores -= 4 * (1 - da_capo.bars / places.clip(min=1)).clip(min=0)
    else:
        scores -= 4 * (places < max(reprises, default=0)) * (max(reprises, default=0) < 0.8 * count)
    possible = (places >= _SHORTEST_MINUET) & (places <= _LONGEST_MINUET)
    possible &= stop - places >= max(_SHORTEST_TRIO, 0.12 * count)
    possible &= places >= 0.18 * count
    return np.where(possible, scores, -np.inf)


def _coda(outline: Outline, last: Statement, section: int) -> list[Part]:
    """What follows the last return of an opening section of so many bars."""
    end = last.stop + max(section - last.bars, 0) * (last.bars > 0.75 * section)
    if outline.count - end < max(6, 0.05 * outline.count):
        return []
    return [Part(outline.best_boundary(end, 2, 4), "coda")]


def _section_end(outline: Outline, statement: Statement, latest: int) -> int | None:
    """The close in the tonic nearest to the point up to which the opening returns."""
    places = np.arange(4, latest + 1)
    closed = outline.closes_on(outline.opening_tonic)
    elided = np.roll(closed, -1) & (outline.bars.full_cadence > 0.5)
    places = places[(closed | elided)[places]]
    if not len(places):
        return None
    late = places - statement.bars
    scores = outline.strength[places].clip(max=4) - np.where(late < 0, -0.15 * late, 0.3 * late)
    return int(places[scores.argmax()])


def ternary(outline: Outline) -> Plan | None:
    """A section that closes in the tonic, a contrasting one, and the first again."""
    count = outline.count
    da_capo = _da_capo(outline)
    if not da_capo or count - da_capo.stop > _LONGEST_CODA * count:
        return None
    middle = _section_end(outline, da_capo, da_capo.first - max(4, count // 8))
    if not middle or not 0.5 <= da_capo.bars / middle <= 1.4 or middle < count / 7:
        return None
    if any(
        middle <= each.first < da_capo.first - 4 and each.bars > 4 for each in outline.statements
    ):
        return None
    parts = [Part(0, None, "A"), Part(middle, None, "B"), Part(da_capo.first, None, "A")]
    return Plan("ternary", parts + _coda(outline, da_capo, middle))


def rondo(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """A refrain that closes in the tonic, and returns after each of two episodes or more."""
    count, statements = outline.count, outline.statements
    if len(statements) < 2:
        return None
    longest = max(statements, key=lambda each: each.bars)
    length = _section_end(outline, longest, min(longest.bars + 4, count // 3))
    if not length:
        return None
    key = 2 * outline.bars.tonic + outline.bars.minor
    away = key != np.bincount(key[:length]).argmax()
    refrains = [(0, length)]
    for each in statements:
        stop = each.stop - max(each.bars - length, 0)
        first, end = refrains[-1]
        if each.first - end < max(6, count / 20) or away[end : each.first].sum() < 3:
            refrains[-1] = first, max(end, stop)
        elif each.bars >= min(0.9 * length, 7) or (each.first > 0.75 * count and each.bars >= 4):
            refrains.append((each.first, stop))
    if len(refrains) < 3 or refrains[1][0] > 0.5 * count:
        return None
    sonata_like = rhyme is not None and rhyme.first < refrains[1][0] and rhyme.bars >= 8
    if (
        rhyme
        and sonata_like
        and len(refrains) == 3
        and rhyme.later_first < refrains[2][0]
        and rhyme.later_first - refrains[1][0] < 1.5 * rhyme.first + 8
    ):
        return None  # A B A B A: an exposition and its recapitulation, with a coda
    parts = []
    for (first, stop), (following, _) in pairwise([*refrains, (count, count)]):
        parts.append(Part(first, "refrain", "A"))
        end = outline.best_boundary(stop, 1, 4) if first or stop != length else stop
        if following < count:
            parts.append(Part(min(end, following - 2), "episode"))
        elif count - end >= 8:
            parts.append(Part(end, "episode" if rhyme and end < rhyme.later_first else "coda"))
    return Plan("sonata rondo" if sonata_like else "rondo", parts)
