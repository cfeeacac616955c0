"""Forms made of repeated strains: dance tunes, binary forms and the bar form of chorales."""

from string import ascii_uppercase

import numpy as np

from m21nets.form.outline import Outline, Part, Plan

_SHORTEST_STRAIN = 4  # bars
_LONGEST_TUNE_STRAIN = 18  # sixteen bars and two endings
_LONGEST_BAR_FORM = 48
_TAIL = 2  # bars that may stand outside the strains


def repeated_strains(outline: Outline) -> Plan | None:
    """The form of a piece that its repeats divide."""
    count = outline.count
    strains = [(a, b) for a, b in outline.strains if b - a >= _SHORTEST_STRAIN or (not a and b > 1)]
    if not strains or strains[0][0] > _TAIL or count - strains[0][1] < _SHORTEST_STRAIN:
        return None
    firsts = [0, *(first for first, _ in strains[1:])]
    covered = sum(stop - first for first, stop in strains)
    tune = outline.bars.voices.mean() < 1.5
    short = max(stop - first for first, stop in strains) <= _LONGEST_TUNE_STRAIN
    if tune and short and covered >= count - _TAIL and len(strains) <= len(ascii_uppercase):
        letters = ascii_uppercase[: len(strains)]
        parts = [Part(first, None, letter) for first, letter in zip(firsts, letters, strict=True)]
        return Plan("".join(2 * letter for letter in letters), parts)
    middle, end = strains[0][1], strains[-1][1]
    parts = [Part(0, None, "A"), Part(middle, None, "B")]
    if len(strains) == 1:
        bar_form = not tune and count <= _LONGEST_BAR_FORM and _has_fermatas(outline)
        if bar_form:
            return Plan("bar form", parts)
        if middle < count / 5 or outline.closes_on(outline.opening_tonic)[middle]:
            return None
        end = count
    elif len(strains) > 2 or strains[1][0] - middle > _TAIL or covered < 0.75 * count:
        return None
    rounded = any(middle + 2 <= each.first <= end - 4 for each in outline.statements)
    parts += [Part(end, "coda")] * (count - end > _TAIL)
    return Plan("rounded binary" if rounded else "binary", parts)


def _has_fermatas(outline: Outline) -> bool:
    return bool(np.count_nonzero(outline.bars.fermata) >= 2)
