"""Forms made of repeated strains: dance tunes, binary forms and the bar form of chorales."""

from string import ascii_uppercase

from m21nets.form.bars import is_chorale, is_single_line
from m21nets.form.outline import Outline, Part, Plan

_SHORTEST_STRAIN, _LONGEST_TUNE_STRAIN = 4, 18  # bars; the latter is sixteen and two endings
_TAIL = 2  # bars that may stand outside the strains
_LEAST_FIRST_STRAIN, _LEAST_REPEATED = 0.2, 0.75  # shares of the piece


def tune(outline: Outline) -> Plan | None:
    """A melody made of short strains, each of them repeated: AABB, AABBCC and so on."""
    strains = outline.strains
    lengths = [stop - first for first, stop in strains]
    if not 2 <= len(strains) <= len(ascii_uppercase) or not is_single_line(outline.bars):
        return None
    short = min(lengths) >= _SHORTEST_STRAIN - 1 and max(lengths) <= _LONGEST_TUNE_STRAIN
    if not short or sum(lengths) < outline.count - _TAIL:
        return None
    firsts = [0, *(first for first, _ in strains[1:])]
    parts = [
        Part(first, None, letter) for first, letter in zip(firsts, ascii_uppercase, strict=False)
    ]
    return Plan("".join(f"{part.family}{part.family}" for part in parts), parts)


def two_strains(outline: Outline) -> Plan | None:
    """Binary form, which is rounded if the opening returns; or a chorale's bar form, AAB."""
    count, strains = outline.count, outline.strains
    if not 1 <= len(strains) <= 2 or strains[0][0] > _TAIL:
        return None
    middle, end = strains[0][1], strains[-1][1]
    parts = [Part(0, None, "A"), Part(middle, None, "B")]
    if len(strains) == 1 and is_chorale(outline.bars) and middle < count:
        return Plan("bar form", parts)
    if len(strains) == 1:  # only the modulation shows that the rest is a second strain
        end = count
        if middle < _LEAST_FIRST_STRAIN * count or middle == count or outline.closed[middle]:
            return None
    elif strains[1][0] - middle > _TAIL or end < _LEAST_REPEATED * count:
        return None
    if middle < _SHORTEST_STRAIN or end - middle < max(_SHORTEST_STRAIN, 0.75 * middle):
        return None
    rounded = any(
        middle + _TAIL <= each.first <= end - _SHORTEST_STRAIN for each in outline.statements
    )
    if count - end > _TAIL:
        parts.append(Part(end, "coda"))
    return Plan("rounded binary" if rounded else "binary", parts)
