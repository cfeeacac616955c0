"""Which patterns are parts of which others, and of which segments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.transitions.structure.lines import Lines, Pattern

# For each pattern: its parts, each with the notes of the statement on which it begins, from 0.
Parts: TypeAlias = dict[Pattern, list[tuple[Pattern, list[int]]]]

_PARTS_OF_A_MOTIF, _PARTS_OF_A_FIGURE = 3, 2
_USUAL_SHARE = 0.3  # of its occurrences: a pattern is joined to each passage that has so many


def find_parts(lines: Lines, patterns: Sequence[Pattern]) -> Parts:
    """The parts of each pattern. A cell is kept only if it makes a motif or two other patterns."""
    candidates = [pattern for pattern in patterns if not (pattern.given and pattern.source)]
    candidates.sort(key=lambda pattern: -pattern.length)
    texts = {pattern: lines.text_of(pattern, pattern.kind == "cell") for pattern in candidates}
    parts = {whole: _parts_of(lines, whole, candidates, texts) for whole in patterns}
    wholes = _wholes(parts)
    for cell in (pattern for pattern in patterns if pattern.role == "cell"):
        cell.motif = min((whole.motif for whole in wholes[cell] if whole.motif), default=0)
        if not cell.motif and len(wholes[cell]) < 2 and not (wholes[cell] and cell is patterns[0]):
            del parts[cell]
    return {whole: [each for each in own if each[0] in parts] for whole, own in parts.items()}


def passage_links(
    lines: Lines, parts: Parts, passage_at: Ints
) -> Iterator[tuple[Pattern, int, Ints]]:
    """Each pattern with each passage that it helps to make, and where it begins there.

    An occurrence within a larger pattern counts for that one. So that a head shows all its work,
    only its own motif takes occurrences from it.
    """
    wholes = _wholes(parts)
    for pattern in (pattern for pattern in parts if pattern.role != "cell"):
        inside = np.zeros(len(lines), bool)
        if not pattern.given:
            for whole in wholes[pattern]:
                if pattern.role != "head" or whole is pattern.source:
                    inside[lines.covered_by(whole)] = True
        middle = np.minimum(pattern.first + pattern.length // 2, pattern.last.clip(pattern.first))
        alone = ~inside[middle]
        first, passage = pattern.first[alone], passage_at[middle[alone]]
        numbers, counts = np.unique(passage, return_counts=True)
        usual = counts >= min(_USUAL_SHARE * len(first), counts.max(initial=0))
        everywhere = pattern.role == "subject" or len(lines.pieces) > 1
        for number in numbers[usual | everywhere].tolist():
            yield pattern, number, first[passage == number]


def _wholes(parts: Parts) -> dict[Pattern, list[Pattern]]:
    wholes = defaultdict(list)
    for whole, own in parts.items():
        for part, _ in own:
            wholes[part].append(whole)
    return wholes


def _parts_of(
    lines: Lines, whole: Pattern, longest_first: Sequence[Pattern], texts: dict[Pattern, str]
) -> list[tuple[Pattern, list[int]]]:
    """Its head, then the longest patterns in what is left. A variant is made by its source."""
    if whole.kind == "variant":
        return []
    own_texts = [lines.text_of(whole, rhythmic) for rhythmic in (False, True)]
    taken, found = np.zeros(whole.length, bool), []
    for part in sorted(longest_first, key=lambda part: part.source is not whole):
        if part.length >= whole.length or (part.kind == "variant" and part.source is whole):
            continue
        offsets = list(_offsets(texts[part], own_texts[part.kind == "cell"]))
        new = any(taken[at : at + part.length].mean() < 0.5 for at in offsets)
        if new and _sounds_within(part, whole):
            found.append((part, offsets))
            taken[np.add.outer(offsets, np.arange(part.length))] = True
    return found[: _PARTS_OF_A_MOTIF if whole.motif else _PARTS_OF_A_FIGURE]


def _offsets(part: str, whole: str) -> Iterator[int]:
    at = whole.find(part)
    while at >= 0:
        yield at
        at = whole.find(part, at + len(part))


def _sounds_within(part: Pattern, whole: Pattern) -> bool:
    """Whether any listed occurrence of one lies in an occurrence of the other."""
    firsts = np.sort(part.first)
    following = firsts.take(np.searchsorted(firsts, whole.first), mode="clip")
    return bool(((following >= whole.first) & (following + part.length - 1 <= whole.last)).any())
