"""Which patterns are parts of which others, and of which segments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from m21nets.numeric.arrays import Bools, Ints
from m21nets.sequences.suffixes import END
from m21nets.transitions.structure.figures import SHORTENED, SHORTEST
from m21nets.transitions.structure.lines import Lines, Pattern

# For each pattern: its parts, each with the notes of the statement on which it begins, from 0.
type Parts = dict[Pattern, list[tuple[Pattern, list[int]]]]

_PARTS_OF_A_MOTIF, _PARTS_OF_A_FIGURE = 3, 2
# Of its occurrences: a pattern is joined to each passage that has so many, and a motif to more.
_USUAL_SHARE, _MOTIF_SHARE = 0.3, 0.1


def find_parts(lines: Lines, patterns: Sequence[Pattern]) -> Parts:
    """The parts of each pattern. A cell is kept only if it makes a motif or two other patterns."""
    # A variant that is shorter than its source could be part of a part of it, and close a cycle.
    candidates = [
        each
        for each in sorted(patterns, key=lambda pattern: -pattern.length)
        if each.kind != "variant" or not (each.given or each.change == SHORTENED)
    ]
    texts = {pattern: lines.text_of(pattern, _by_rhythm(pattern)) for pattern in candidates}
    texts = {pattern: text for pattern, text in texts.items() if chr(END) not in text}
    parts = {container: _parts_of(lines, container, texts) for container in patterns}
    containers = _containers(parts)
    for cell in (pattern for pattern in candidates if pattern.role == "cell"):
        made = [container for container in containers[cell] if container in parts]
        cell.motif = min((container.motif for container in made if container.motif), default=0)
        if not cell.motif and len(made) < 2:
            del parts[cell]
    return {
        container: [each for each in own if each[0] in parts] for container, own in parts.items()
    }


def passage_links(
    lines: Lines, parts: Parts, passage_at: Ints
) -> Iterator[tuple[Pattern, int, Ints]]:
    """Each pattern with each passage that it helps to make, and where it begins there.

    A passage that holds a fair share of none is joined to the one that fills the most of it.
    """
    containers = _containers(parts)
    runners_up: dict[int, list[tuple[Pattern, Ints]]] = defaultdict(list)
    joined = set()
    for pattern in (pattern for pattern in parts if pattern.role != "cell"):
        first, middle = _on_its_own(lines, pattern, containers[pattern])
        numbers, counts = np.unique(passage_at[middle], return_counts=True)
        enough = _with_a_fair_share(pattern, counts, len(lines.pieces))
        for number, joins in zip(numbers.tolist(), enough.tolist(), strict=True):
            there = first[passage_at[middle] == number]
            if joins:
                joined.add(number)
                yield pattern, number, there
            else:
                runners_up[number].append((pattern, there))
    for number in sorted(runners_up.keys() - joined):
        pattern, there = max(runners_up[number], key=lambda each: each[0].length * len(each[1]))
        yield pattern, number, there


def _on_its_own(lines: Lines, pattern: Pattern, containers: Sequence[Pattern]) -> tuple[Ints, Ints]:
    """The first and middle places of the occurrences that do not count for a larger pattern.

    A motif keeps all of its own, and a head gives up only those in its motif.
    """
    if pattern.given:
        middles = [lines.places(each)[len(each.notes) // 2] for each in pattern.given]
        return pattern.first, np.array(middles)
    inside, middle = np.zeros(len(lines), bool), pattern.first + pattern.length // 2
    for container in containers:
        if pattern.role != "head" or container is pattern.source:
            inside[lines.covered_by(container)] = True
    alone = ~inside[middle]
    return pattern.first[alone], middle[alone]


def _with_a_fair_share(pattern: Pattern, counts: Ints, pieces: int) -> Bools:
    """Which passages hold enough of a pattern for an edge, given its count in each."""
    best_motif = pattern.role == "motif" and pattern.motif == 1
    if best_motif or pattern.role in ("subject", "countersubject"):
        return counts > 0
    if pattern.given and pattern.source:  # the edges of its motif say the rest
        commonest: Bools = np.arange(len(counts)) == counts.argmax()
        return commonest
    least = min(_USUAL_SHARE, 1 / pieces) * int(counts.sum())
    if pattern.given:
        least = min(least, max(_MOTIF_SHARE * int(counts.sum()), 2))
    return counts >= min(least, int(counts.max(initial=0)))


def _by_rhythm(pattern: Pattern) -> bool:
    """A few steps are found everywhere, so short patterns must keep their rhythm too."""
    return pattern.kind == "cell" or pattern.length < SHORTEST


def _containers(parts: Parts) -> dict[Pattern, list[Pattern]]:
    containers = defaultdict(list)
    for container, own in parts.items():
        for part, _ in own:
            containers[part].append(container)
    return containers


def _parts_of(
    lines: Lines, container: Pattern, texts: dict[Pattern, str]
) -> list[tuple[Pattern, list[int]]]:
    """Its head, then the longest patterns in what is left. A variant is made by its source."""
    if container.kind == "variant":
        return []
    own_texts = [lines.text_of(container, rhythmic) for rhythmic in (False, True)]
    taken, found, cells = np.zeros(container.length, bool), [], []
    for part in sorted(
        texts, key=lambda part: not (part.role == "head" and part.source is container)
    ):
        offsets = list(_offsets(texts[part], own_texts[_by_rhythm(part)]))
        if offsets and part.length < container.length and _sounds_within(lines, part, container):
            cells += [(part, offsets)] * (part.kind == "cell")
            if any(taken[at : at + part.length].mean() < 0.5 for at in offsets):
                found.append((part, offsets))
                taken[np.add.outer(offsets, np.arange(part.length))] = True
    found = found[: _PARTS_OF_A_MOTIF if container.motif else _PARTS_OF_A_FIGURE]
    if container.role == "subject" and not any(part.kind == "cell" for part, _ in found):
        found += cells[:1]
    return found


def _offsets(part: str, container: str) -> Iterator[int]:
    at = container.find(part)
    while at >= 0:
        yield at
        at = container.find(part, at + len(part))


def _sounds_within(lines: Lines, part: Pattern, container: Pattern) -> bool:
    """Whether any listed occurrence of one lies among the notes of the other."""
    inside = np.zeros(len(lines), bool)
    inside[lines.covered_by(container)] = True
    last = np.minimum(part.first + part.length, len(lines)) - 1
    return bool((inside[part.first] & inside[last]).any())
