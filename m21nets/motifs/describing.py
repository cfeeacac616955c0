"""From places in arrays to the results that users see."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from m21nets.motifs.candidates import Candidates
from m21nets.motifs.kinds import kinds_of
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.ranking import Choice
from m21nets.motifs.results import Motif, Occurrence
from m21nets.motifs.seeds import SHORTEST
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.sequences.suffixes import Cells

_NAMED_NOTES = 8
_MOST_FOLDED = 3  # fragments of a motif, and near copies
_LONGEST_FRAGMENT, _LONGEST_NEAR_COPY = 0.6, 1.6  # of the length of the motif


def describe_motifs(
    melodies: Melodies, candidates: Candidates, scores: Floats, choices: Sequence[Choice]
) -> list[Motif]:
    """The chosen patterns, each with its fragments and the near copies that it displaced."""
    if not choices:
        return []
    parts = _inner_cells(melodies, [choice.pattern.statement for choice in choices])
    fragments = [
        _fragments(melodies, candidates, scores, choice, *own_parts)
        for choice, own_parts in zip(choices, parts, strict=True)
    ]
    near_copies = [_near_copies(candidates, scores, choice) for choice in choices]
    patterns = []
    for choice, own_fragments, own_copies in zip(choices, fragments, near_copies, strict=True):
        patterns += [choice.pattern, *own_fragments, *own_copies]
    kinds = iter(kinds_of(melodies, patterns))  # for all at once, which is far quicker
    motifs = (_motif(melodies, pattern, kinds) for pattern in patterns)
    return [
        replace(
            next(motifs),
            fragments=tuple(islice(motifs, len(own_fragments))),
            near_copies=tuple(islice(motifs, len(own_copies))),
        )
        for own_fragments, own_copies in zip(fragments, near_copies, strict=True)
    ]


def _motif(melodies: Melodies, pattern: Pattern, kinds: Iterator[str]) -> Motif:
    occurrences = []
    for places in pattern.occurrences:
        piece = melodies.pieces[melodies.piece[places[0]]]
        occurrences.append(Occurrence(piece, melodies.row[places], next(kinds)))
        if places is pattern.statement:
            statement = occurrences[-1]
    names = statement.piece.note_names(statement.notes[:_NAMED_NOTES])
    label = " ".join(names) + (" ..." if len(statement.notes) > _NAMED_NOTES else "")
    return Motif(label, pattern.score, tuple(occurrences), statement, role=pattern.role)


def _near_copies(candidates: Candidates, scores: Floats, choice: Choice) -> list[Pattern]:
    """The best of the displaced candidates at each of a few lengths near that of the motif."""
    length = len(choice.pattern.statement)
    best_by_length: dict[int, Pattern] = {}
    for seed in choice.displaced:
        other = int(candidates.seeds.length[seed])
        near = other != length and _LONGEST_FRAGMENT < other / length < _LONGEST_NEAR_COPY
        if near and other not in best_by_length and len(best_by_length) < _MOST_FOLDED:
            best_by_length[other] = candidates.pattern(seed, scores[seed])
    return [pattern for pattern in best_by_length.values() if pattern.recurs]


def _fragments(
    melodies: Melodies,
    candidates: Candidates,
    scores: Floats,
    choice: Choice,
    first: Ints,
    cells: Cells,
) -> list[Pattern]:
    """Parts of a motif that also occur on their own, no two of them alike.

    One may be a displaced candidate, with its varied forms. The others are the cells of the TR
    network that occur most outside the motif, among the `cells` that begin at `first` within it.
    """
    parent, statement, index = choice.pattern, choice.pattern.statement, melodies.figures
    if not len(first):
        return []
    length, last = cells.length + 1, first + cells.length
    outside = np.ones(len(melodies), bool)
    for places in parent.occurrences + parent.doublings:
        outside[places[:-1]] = False  # a fragment may begin on the note that ends the motif
    outside_before_row = np.concatenate([[0], outside[index.suffixes].cumsum()])
    count_outside = (
        outside_before_row[cells.row + cells.occurrences] - outside_before_row[cells.row]
    )
    merit = np.sqrt(count_outside) * (length - SHORTEST + 1)

    def rule_out_overlaps(start: int, notes: int) -> None:
        shared = np.minimum(last + 1, start + notes) - np.maximum(first, start)
        merit[2 * shared > np.minimum(length, notes)] = 0

    fragments = []
    if found := _displaced_fragment(candidates, choice, outside):
        seed, start = found
        fragments.append(candidates.pattern(seed, scores[seed]))
        rule_out_overlaps(start, int(candidates.seeds.length[seed]))
    while len(fragments) < _MOST_FOLDED and merit.any():
        best = int(merit.argmax())
        notes = int(length[best])
        copies = _disjoint_runs(index.positions(cells.row[best], cells.occurrences[best]), notes)
        if len(copies) > 1:
            score = parent.score * notes / len(statement)
            fragments.append(Pattern.of(melodies, copies, [True] * len(copies), score))
        rule_out_overlaps(int(first[best]), notes)
        merit[(cells.row == cells.row[best]) & (length == notes)] = 0
    return sorted((each for each in fragments if each.recurs), key=lambda each: -each.score)


def _inner_cells(melodies: Melodies, figures: list[Ints]) -> Iterator[tuple[Ints, Cells]]:
    """For each figure, where its parts begin and their cells, all looked up in one search."""
    firsts, lasts = zip(*map(_inner_spans, figures), strict=True)
    first, last = np.concatenate(firsts), np.concatenate(lasts)
    cells, start = melodies.figures.cells_at(first, last - first), 0
    for own in firsts:
        yield own, cells.take(np.arange(start, start + len(own)))
        start += len(own)


def _inner_spans(places: Ints) -> tuple[Ints, Ints]:
    """The first and last places of every part of a figure that lies in one line, shortest first."""
    lengths = np.arange(SHORTEST, len(places))
    level, start = np.nonzero(lengths[:, None] + np.arange(len(places)) <= len(places))
    stop = start + lengths[level] - 1
    line_changes = np.concatenate([[0], (places[1:] != places[:-1] + 1).cumsum()])
    in_one_line = line_changes[start] == line_changes[stop]
    return places[start[in_one_line]], places[stop[in_one_line]]


def _displaced_fragment(
    candidates: Candidates, choice: Choice, outside: Bools
) -> tuple[int, int] | None:
    """The best short candidate that occurs in the statement and `outside` the motif, and where."""
    statement, matches = choice.pattern.statement, candidates.matches
    in_statement = np.zeros(len(outside), bool)
    in_statement[statement] = True
    within = in_statement[matches.first] & in_statement[matches.last]
    suitable = candidates.seeds.length <= _LONGEST_FRAGMENT * len(statement)
    suitable &= np.logical_or.reduceat(within, candidates.edges[:-1])
    suitable &= np.logical_or.reduceat(outside[matches.first], candidates.edges[:-1])
    for seed in choice.displaced:
        if suitable[seed]:
            return seed, int(matches.first[within & (matches.seed == seed)][0])
    return None


def _disjoint_runs(starts: Ints, length: int) -> list[Ints]:
    """Runs from sorted places, less those that begin before the last note of the one before."""
    runs, free = [], 0
    for start in starts.tolist():
        if start >= free:
            runs.append(np.arange(start, start + length))
            free = start + length - 1
    return runs
