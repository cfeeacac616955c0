"""Forms in which a closed opening section comes back: ternary form and rondo."""

from itertools import pairwise

import numpy as np

from m21nets.form.bars import PHRASE
from m21nets.form.outline import Outline, Part, Plan, Statement
from m21nets.form.rhyme import LONG_RHYME, Rhyme

_PERIOD, _SHORTEST_CODA, _LONG_REFRAIN, _LONG_SECTION = 8, 6, 14, 16  # bars
_WHOLE_REFRAIN, _SHORTEST_RONDO = 10, 40
# Shares of the movement.
_EARLIEST_DA_CAPO, _SHORTEST_SECTION, _LONGEST_CODA = 0.38, 0.12, 0.35
_SHORTEST_EPISODE, _LONG_EPISODE, _LATE = 0.05, 0.12, 0.75
_DA_CAPO_LENGTHS = 0.4, 1.4  # the least and the most, beside the section that it repeats
_DISTANCE_COST = 0.3  # log odds for each bar between a section's close and the end of its return


def find_da_capo(outline: Outline) -> Statement | None:
    """The longest return of the opening in the latter part, if it is a whole section."""
    count = outline.count
    late = [each for each in outline.statements if each.first >= _EARLIEST_DA_CAPO * count]
    if not late:
        return None
    longest = max(late, key=lambda each: each.bars - each.first / _PERIOD)  # the earlier of two
    shortest = np.clip(_SHORTEST_SECTION * count, PHRASE, _LONG_SECTION)
    return longest if longest.bars >= shortest else None


def coda_after(outline: Outline, da_capo: Statement, section: int) -> list[Part]:
    """The coda, if there is one after the return of an opening section of so many bars."""
    end = da_capo.stop
    if _LATE * section < da_capo.bars < section:  # its last bars are rewritten
        end += section - da_capo.bars
    if outline.count - end < max(_SHORTEST_CODA, _SHORTEST_EPISODE * outline.count):
        return []
    return [Part(outline.best_boundary(end, PHRASE // 2, PHRASE), "coda")]


def ternary(outline: Outline) -> Plan | None:
    """A section that closes in the tonic, a contrasting one, and the first again."""
    count = outline.count
    da_capo = find_da_capo(outline)
    if not da_capo or count - da_capo.stop > _LONGEST_CODA * count:
        return None
    latest = da_capo.first - max(PHRASE, int(_SHORTEST_SECTION * count))
    middle = _section_end(outline, da_capo, PHRASE, latest)
    if not middle or middle < _SHORTEST_SECTION * count:
        return None
    least, most = _DA_CAPO_LENGTHS
    between = [each for each in outline.statements if middle <= each.first < da_capo.first]
    if not least <= da_capo.bars / middle <= most or any(each.bars > PHRASE for each in between):
        return None
    parts = [Part(0, None, "A"), Part(middle, None, "B"), Part(da_capo.first, None, "A")]
    return Plan("ternary", parts + coda_after(outline, da_capo, middle))


def _section_end(outline: Outline, again: Statement, earliest: int, latest: int) -> int | None:
    """The close in the tonic nearest to the point up to which the opening returns."""
    elided = np.roll(outline.closed, -1) & (outline.bars.full_cadence > 0.5)
    places = earliest + np.flatnonzero((outline.closed | elided)[earliest : max(latest + 1, 0)])
    if not len(places):
        return None
    scores = outline.section_odds[places].clip(max=3) - _DISTANCE_COST * np.abs(places - again.bars)
    return int(places[scores.argmax()])


def rondo(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """A refrain that closes in the tonic, and returns after each of two episodes or more."""
    count = outline.count
    refrains = _refrains(outline)
    if len(refrains) < 3 or refrains[1][0] > count / 2:
        return None
    lengths = sorted(stop - first for first, stop in refrains[1:])
    if rhyme and rhyme.bars >= LONG_RHYME * count and lengths[-2] < _WHOLE_REFRAIN:
        return None  # a sonata's first theme may return often, but only once at length
    if rhyme and (rhyme.first >= refrains[1][0] or rhyme.bars < _PERIOD):
        rhyme = None
    if rhyme and _is_rather_a_sonata(refrains, rhyme):
        return None
    parts = []
    for (first, stop), (following, _) in pairwise([*refrains, (count, count)]):
        parts.append(Part(first, "refrain", "A"))
        end = outline.best_boundary(stop, 1, PHRASE) if first else stop
        if following < count:
            parts.append(Part(min(end, following - 2), "episode"))
        elif count - end >= _PERIOD:
            parts.append(Part(end, "episode" if rhyme and end < rhyme.later_first else "coda"))
    return Plan("sonata rondo" if rhyme else "rondo", parts)


def _refrains(outline: Outline) -> list[tuple[int, int]]:
    """The first bar and the stop of each refrain, with any returns that belong to it."""
    count, statements = outline.count, outline.statements
    if len(statements) < 2 or count < _SHORTEST_RONDO:
        return []
    longest = max(statements, key=lambda each: each.bars)
    shortest = min(_PERIOD - 1, count // _PERIOD)
    length = _section_end(outline, longest, shortest, min(longest.bars + PHRASE, count // 3))
    if not length:
        return []
    refrains = [(0, length)]
    for each in statements:
        stop = each.stop - max(each.bars - length, 0)
        first, end = refrains[-1]
        gap, away = each.first - end, np.count_nonzero(~outline.in_opening_key[end : each.first])
        least = _SHORTEST_EPISODE if away >= PHRASE - 1 else _LONG_EPISODE
        if gap < max(_SHORTEST_CODA, least * count):
            refrains[-1] = first, max(end, stop)
        elif each.bars >= (PHRASE if each.first > _LATE * count else min(length, _PERIOD) - 1):
            refrains.append((each.first, stop))
    return refrains


def _is_rather_a_sonata(refrains: list[tuple[int, int]], rhyme: Rhyme) -> bool:
    """Whether the returns of the theme are those that sonata form may have as well."""
    before = [first for first, _ in refrains[1:] if first < rhyme.later_first]
    (_, length), (first, stop) = refrains[:2]
    # It opens the development, but breaks off there, or is short and does not close the piece.
    if len(before) > 1 and stop - first < min(_LATE * length, _PERIOD - 1):
        return True
    if len(before) == len(refrains) - 1:
        return length < _LONG_REFRAIN
    # It opens a recapitulation that has no development, and then the coda.
    return len(before) == 1 and rhyme.later_first - before[0] <= rhyme.first + _PERIOD
