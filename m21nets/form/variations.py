"""Theme and variations: one course of harmony, several times over, each time in a new texture."""

from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.similarity import unit_rows
from m21nets.numeric.arrays import Floats

_SHORTEST_THEME, _LONGEST_THEME = 8, 48  # bars
_THEMES_TRIED = 4
_SAME_HARMONY = 0.35  # the mean agreement with the theme from which a passage is a variation
_LEAST_SHARE = 0.55  # of the movement, for the theme and its variations
_LITERAL = 0.85  # the similarity of a bar that is repeated, not varied
_SLACK = 2  # bars that a strain may gain by a second ending or a link


class _Variation(NamedTuple):
    first: int
    stop: int
    agreement: float


def variations(outline: Outline) -> Plan | None:
    """A closed theme whose harmony is followed again and again, by music that is otherwise new."""
    bars, count = outline.bars, outline.count
    ends = np.arange(_SHORTEST_THEME, min(_LONGEST_THEME, count // 3) + 1)
    ends = ends[outline.closes_on(outline.opening_tonic)[ends]]
    if not len(ends):
        return None
    ends = ends[np.argsort(-outline.strength[ends], kind="stable")[:_THEMES_TRIED]]
    harmony = unit_rows(bars.harmony - 0.8 * bars.harmony[: 2 * ends.max()].mean(axis=0))
    agreement = harmony[: ends.max()] @ harmony.T
    readings = [(length, _follow(outline, agreement, length)) for length in sorted(ends.tolist())]

    def merit(reading: tuple[int, list[_Variation]]) -> float:
        length, found = reading
        gains = sum((v.stop - v.first) * (v.agreement - 0.2) for v in found)
        return gains * count / (count - length) * (1 - length / 400)

    length, found = max(readings, key=merit)
    covered = length + sum(each.stop - each.first for each in found)
    if len(found) < 2 or covered < _LEAST_SHARE * count or found[0].first > length + 4:
        return None
    if len(found) == 2 and covered < 0.85 * count:
        return None
    if _repeated_share(outline, found) > 0.3:
        return None
    parts = [Part(0, "theme", "A")]
    for each, following in zip(found, [*(v.first for v in found[1:]), count], strict=True):
        parts.append(Part(each.first, "variation", "A"))
        if following - each.stop >= 6:
            parts.append(Part(each.stop, "coda" if following == count else None))
    return Plan("theme and variations", parts)


def _repeated_share(outline: Outline, found: list[_Variation]) -> float:
    """How much of the variations has been heard literally before, as in a song's verses."""
    repeated = [
        outline.similarity[0, : each.first, each.first : each.stop].max(axis=0) > _LITERAL
        for each in found
    ]
    return float(np.concatenate(repeated).mean())


def _strain_scores(agreement: Floats, first: int, stop: int) -> Floats:
    """For each bar, the mean agreement of the music from there with one strain of the theme."""
    count = agreement.shape[1]
    totals = np.zeros(3 * count)
    for offset, row in enumerate(agreement[first:stop]):
        totals[: count - offset] += row[offset:]
    return totals / (stop - first)


def _follow(outline: Outline, agreement: Floats, length: int) -> list[_Variation]:
    """Lay a theme of so many bars over the rest, with each of its strains once or twice."""
    count = outline.count
    inner = np.arange(length // 4 + 1, length // 2 + 2)
    half = int(inner[(outline.strength[inner] - 0.1 * np.abs(inner - length / 2)).argmax()])
    sizes = half, length - half
    strains = _strain_scores(agreement, 0, half), _strain_scores(agreement, half, length)
    first_scores, second_scores = (scores.tolist() for scores in strains)
    strength = (0.02 * outline.strength.clip(-4, 4)).tolist()

    def read(first: int) -> _Variation:
        at, total, bars = first, 0.0, 0
        for scores, size in zip((first_scores, second_scores), sizes, strict=True):
            if at > first:
                at = max(
                    range(at - _SLACK, at + _SLACK + 1),
                    key=lambda b: scores[b] - 0.04 * abs(b - at),
                )
            total, bars, at = total + size * scores[at], bars + size, at + size
            again = max(range(at - _SLACK, at + _SLACK + 1), key=scores.__getitem__)
            other = second_scores if scores is first_scores else first_scores
            if scores[again] > max(_SAME_HARMONY, *other[at - _SLACK : at + _SLACK + 1]):
                total, bars, at = total + size * scores[again], bars + size, again + size
        return _Variation(first, min(at, count), total / bars)

    found, at = [], length
    while at < count - half:
        near = range(
            max(at - _SLACK, found[-1].first + 4 if found else length), min(at + _SLACK + 1, count)
        )
        best = max(
            map(read, near),
            key=lambda v: v.agreement + strength[v.first] - 0.02 * abs(v.first - at),
        )
        if best.agreement >= _SAME_HARMONY:
            found.append(best)
            at = best.stop
        elif not found:
            break
        else:
            at += 2 * _SLACK + 1
    return found
