"""From places in arrays to the results that users see."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from m21nets.motifs.candidates import Candidates
from m21nets.motifs.kinds import VARIED, kinds_of
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.results import KINDS, Motif, Occurrence
from m21nets.motifs.seeds import SHORTEST
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ragged_range

_NAMED_NOTES = 8
_MOST_FOLDED = 3
_SURE = 0.7  # the probability above which a varied occurrence may serve as the statement
_LONGEST_FRAGMENT, _LONGEST_NEAR_COPY = 0.6, 1.6  # of the length of the motif


class _Pattern(NamedTuple):
    """A motif as places: a figure, and the runs of notes that match it."""

    model: int
    length: int
    first: Ints
    last: Ints
    sure: Bools
    score: float


def describe_motifs(
    melodies: Melodies, candidates: Candidates, scores: Floats, chosen: dict[int, list[int]]
) -> list[Motif]:
    """The chosen candidates, each with its fragments and the candidates that it displaced."""
    edges, seeds, matches = candidates.edges, candidates.seeds, candidates.matches

    def pattern(seed: int) -> _Pattern:
        own = slice(edges[seed], edges[seed + 1])
        runs = matches.first[own], matches.last[own], candidates.probability[own] > _SURE
        return _Pattern(int(seeds.first[seed]), int(seeds.length[seed]), *runs, float(scores[seed]))

    parents = list(map(pattern, chosen))
    motifs, statements = _motifs(melodies, parents)
    fragments = [
        _fragments(melodies, parent, statement, map(pattern, displaced))
        for parent, statement, displaced in zip(parents, statements, chosen.values(), strict=True)
    ]
    copies = [
        list(map(pattern, _near_copies(seeds.length, parent, displaced)))
        for parent, displaced in chosen.items()
    ]
    patterns = [
        each for pair in zip(fragments, copies, strict=True) for own in pair for each in own
    ]
    folded = iter(_motifs(melodies, patterns)[0])
    return [
        replace(
            motif,
            fragments=tuple(islice(folded, len(own_fragments))),
            near_copies=tuple(islice(folded, len(own_copies))),
        )
        for motif, own_fragments, own_copies in zip(motifs, fragments, copies, strict=True)
    ]


def _motifs(melodies: Melodies, patterns: list[_Pattern]) -> tuple[list[Motif], list[int]]:
    """Motifs, and the place of each statement: the first occurrence that is true to the model."""
    if not patterns:
        return [], []
    models, lengths, firsts, lasts, sures, scores = zip(*patterns, strict=True)
    owner = np.repeat(np.arange(len(patterns)), list(map(len, firsts)))
    first, last, sure = map(np.concatenate, (firsts, lasts, sures))
    order = np.lexsort((melodies.line[first], melodies.onset[first], melodies.piece[first], owner))
    first, last, sure, length = first[order], last[order], sure[order], np.array(lengths)[owner]
    complete = np.flatnonzero(last - first + 1 == length)
    statements = complete[np.searchsorted(owner[complete], np.arange(len(patterns)))]
    if not sure[statements].all():
        kinds = kinds_of(melodies, np.array(models)[owner], length, first, last)
        true = complete[(sure | (kinds != VARIED))[complete]]
        statements = true[np.searchsorted(owner[true], np.arange(len(patterns)))]
    kinds = kinds_of(melodies, first[statements][owner], length, first, last)
    columns = (column.tolist() for column in (melodies.piece[first], first, last, kinds))
    occurrences = [
        Occurrence(melodies.pieces[piece], melodies.row[low : high + 1].copy(), KINDS[kind])
        for piece, low, high, kind in zip(*columns, strict=True)
    ]
    edges = np.searchsorted(owner, np.arange(len(patterns) + 1)).tolist()
    motifs = []
    for number, statement in enumerate(occurrences[index] for index in statements):
        names = statement.piece.note_names(statement.notes[:_NAMED_NOTES])
        label = " ".join(names + ["..."] * (lengths[number] > _NAMED_NOTES))
        own = tuple(occurrences[edges[number] : edges[number + 1]])
        motifs.append(Motif(label, scores[number], own, statement))
    return motifs, first[statements].tolist()


def _near_copies(lengths: Ints, parent: int, displaced: list[int]) -> list[int]:
    """The best of the displaced candidates at each of a few lengths near the parent's."""
    best = {lengths[parent]: parent}
    for seed in displaced:
        if _LONGEST_FRAGMENT < lengths[seed] / lengths[parent] < _LONGEST_NEAR_COPY:
            best.setdefault(lengths[seed], seed)
    return list(best.values())[1 : 1 + _MOST_FOLDED]


def _fragments(
    melodies: Melodies, parent: _Pattern, statement: int, displaced: Iterable[_Pattern]
) -> list[_Pattern]:
    """Parts of a motif that sound on their own, no two of them alike.

    One may be a displaced candidate, with its varied forms. The others are the cells of the network
    that sound most outside the motif's occurrences.
    """
    counts = parent.length + 1 - np.arange(SHORTEST, parent.length)
    if not len(counts):
        return []
    offset, sizes = ragged_range(counts), np.repeat(parent.length + 1 - counts, counts)
    free, spans, index = np.ones(len(melodies), bool), parent.last - parent.first, melodies.figures
    free[np.repeat(parent.first, spans) + ragged_range(spans)] = False
    cells = index.cells_at(statement + offset, sizes - 1)
    free_rows = np.append(0, free[index.suffixes].cumsum())
    alone = free_rows[cells.row + cells.occurrences] - free_rows[cells.row]
    worth = np.sqrt(alone) * (sizes - 2)
    fragments: list[_Pattern] = []

    def rule_out(start: int, size: int) -> None:
        shared = np.minimum(offset + sizes, start + size) - np.maximum(offset, start)
        worth[2 * shared > np.minimum(sizes, size)] = 0

    for other in displaced:
        inside = other.first[(other.first >= statement) & (other.last < statement + parent.length)]
        if (
            other.length <= _LONGEST_FRAGMENT * parent.length
            and len(inside)
            and free[other.first].any()
        ):
            fragments.append(other)
            rule_out(int(inside[0]) - statement, other.length)
            break
    while len(fragments) < _MOST_FOLDED and worth.any():
        best = int(worth.argmax())
        model, size = statement + int(offset[best]), int(sizes[best])
        places = index.positions(cells.row[best], cells.occurrences[best])
        first = np.fromiter(_apart(places, size), np.intp)
        if len(first) > 1:
            score, sure = parent.score * size / parent.length, np.ones(len(first), bool)
            fragments.append(_Pattern(model, size, first, first + size - 1, sure, score))
        rule_out(model - statement, size)
        worth[(cells.row == cells.row[best]) & (sizes == size)] = 0
    return sorted(fragments, key=lambda fragment: -fragment.score)


def _apart(places: Ints, length: int) -> Iterator[int]:
    """Of sorted places, those that do not begin inside the run at the last one taken."""
    free = 0
    for place in places.tolist():
        if place >= free:
            yield place
            free = place + length - 1
