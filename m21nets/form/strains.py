"""Forms made of repeated strains: dance tunes, binary forms and the bar form of chorales."""

from string import ascii_uppercase

from m21nets.form.bars import is_chorale, is_single_line
from m21nets.form.outline import Outline, Part, Plan

_SHORTEST_STRAIN, _LONGEST_TUNE_STRAIN = 4, 18  # bars; the latter is sixteen and two endings
_USUAL_STRAINS, _LONGEST_TUNE = (16, 8, 4), 128
_SAME_STRAIN = 0.8  # the similarity of the openings of a strain and its repeat
_TAIL = 2  # bars that may stand outside the strains
_LEAST_FIRST_STRAIN, _LEAST_REPEATED = 0.2, 0.75  # shares of the piece


def tune(outline: Outline) -> Plan | None:
    """A melody made of short strains, each played twice: AABB, AABBCC and so on.

    A strain may stand between repeat signs, or be written out again with another ending.
    """
    if not is_single_line(outline.bars) or outline.count > _LONGEST_TUNE:
        return None
    marked = dict(outline.strains)
    parts, name, bar = [], "", 0
    for letter in ascii_uppercase:
        first = next((own for own in range(bar, bar + _TAIL + 1) if own in marked), None)
        if (
            first is not None
            and _SHORTEST_STRAIN - 1 <= marked[first] - first <= _LONGEST_TUNE_STRAIN
        ):
            parts.append(Part(first, None, letter))
            bar = marked[first]
        elif length := _written_twice(outline, bar):
            parts += [Part(bar, None, letter), Part(bar + length, None, letter)]
            bar += 2 * length
        else:
            return None
        name += 2 * letter
        if bar >= outline.count - _TAIL:
            return Plan(name, [parts[0]._replace(first=0), *parts[1:]]) if letter != "A" else None
    return None


def _written_twice(outline: Outline, first: int) -> int:
    """The length of a strain whose first half at least comes again at once; or 0."""
    for length in _USUAL_STRAINS:
        room = first + 2 * length <= outline.count and 2 * length + _TAIL < outline.count
        again = outline.similarity[0, first : first + length // 2, first + length :].diagonal()
        if room and again.mean() >= _SAME_STRAIN:
            return length
    return 0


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
        modulates = _LEAST_FIRST_STRAIN * count <= middle < count and not outline.closed[middle]
        if not modulates or is_single_line(outline.bars):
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
