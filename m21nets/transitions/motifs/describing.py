"""From places in arrays to the results that users see."""

from dataclasses import replace

import numpy as np

from m21nets.score.arrays import Floats, Ints
from m21nets.transitions.motifs.chords import Chords
from m21nets.transitions.motifs.kinds import kinds_of
from m21nets.transitions.motifs.melodies import Melodies, ragged_range
from m21nets.transitions.motifs.ranking import Candidates
from m21nets.transitions.motifs.results import Motif, Occurrence
from m21nets.transitions.motifs.sections import Section

_NAMED_NOTES = 8
_MOST_FOLDED = 3
_SHORTEST_FRAGMENT = 3


def describe_motif(
    m: Melodies, candidates: Candidates, scores: Floats, chosen: int, displaced: list[int]
) -> Motif:
    """A chosen candidate, with its fragments and the candidates that it displaced."""
    edges, (firsts, lengths) = candidates.edges(), candidates.seeds

    def plain(seed: int) -> tuple[Motif, int]:
        own = slice(edges[seed], edges[seed + 1])
        first, last = candidates.found.first[own], candidates.found.last[own]
        return _motif(m, int(firsts[seed]), int(lengths[seed]), first, last, float(scores[seed]))

    motif, statement = plain(chosen)
    length = int(lengths[chosen])
    copies: dict[int, Motif] = {}
    for seed in displaced:
        other = int(lengths[seed])
        if other > 0.6 * length and other != length and len(copies) < _MOST_FOLDED:
            copies[other] = copies.get(other) or plain(seed)[0]
    own = slice(edges[chosen], edges[chosen + 1])
    covered = np.zeros(len(m), bool)
    sizes = candidates.found.last[own] - candidates.found.first[own]
    covered[np.repeat(candidates.found.first[own], sizes) + ragged_range(sizes)] = True
    fragments = _fragments(m, statement, length, covered, motif.score)
    return replace(motif, fragments=fragments, near_copies=tuple(copies.values()))


def _motif(
    m: Melodies, model: int, length: int, first: Ints, last: Ints, score: float
) -> tuple[Motif, int]:
    """A motif, and the place of its statement: the first occurrence that is true to the model."""
    order = np.lexsort((m.line[first], m.onset[first], m.piece[first]))
    first, last = first[order], last[order]
    kinds = kinds_of(m, model, length, first, last)
    whole = (last - first + 1 == length).tolist()
    plain = next(i for i, kind in enumerate(kinds) if kind != "varied" and whole[i])
    statement = int(first[plain])
    if statement != model:
        kinds = kinds_of(m, statement, length, first, last)
    occurrences = tuple(
        Occurrence(m.pieces[piece], m.row[low : high + 1].copy(), kind)
        for piece, low, high, kind in zip(
            m.piece[first].tolist(), first.tolist(), last.tolist(), kinds, strict=True
        )
    )
    names = occurrences[plain].piece.note_names(occurrences[plain].notes[:_NAMED_NOTES])
    label = " ".join(names + ["..."] * (length > _NAMED_NOTES))
    return Motif(label, score, occurrences, occurrences[plain]), statement


def _fragments(
    m: Melodies, statement: int, length: int, covered: Ints, score: float
) -> tuple[Motif, ...]:
    """The cells inside a motif that sound most outside its occurrences, no two of them alike."""
    offset, stop = np.triu_indices(length + 1, _SHORTEST_FRAGMENT)
    sizes = stop - offset
    offset, sizes = offset[sizes < length], sizes[sizes < length]
    if not len(sizes):
        return ()
    index = m.figures
    cells = index.cells_at(statement + offset, sizes - 1)
    free = np.append(0, np.cumsum(~covered[index.suffixes]))
    alone = free[cells.row + cells.occurrences] - free[cells.row]
    worth = np.sqrt(alone) * (sizes - 2)
    fragments: list[Motif] = []
    while len(fragments) < _MOST_FOLDED and worth.any():
        best = int(worth.argmax())
        model, size = statement + int(offset[best]), int(sizes[best])
        first = _apart(index.positions(cells.row[best], cells.occurrences[best]), size)
        fragments.append(_motif(m, model, size, first, first + size - 1, score * size / length)[0])
        shared = np.minimum(offset + sizes, offset[best] + size) - np.maximum(offset, offset[best])
        same_cell = (cells.row == cells.row[best]) & (sizes == size)
        worth[(2 * shared > np.minimum(sizes, size)) | same_cell] = 0
    return tuple(sorted(fragments, key=lambda fragment: -fragment.score))


def _apart(first: Ints, length: int) -> Ints:
    """Of sorted places, those that do not begin inside the run at the last one taken."""
    kept = [-length]
    for place in first.tolist():
        if place >= kept[-1] + length - 1:
            kept.append(place)
    return np.array(kept[1:])


def describe_section(chords: Chords, section: Section) -> Motif:
    """A section, named by the bars in which it is first heard."""
    model, model_last = section.spans[0]
    symbols = chords.index.text
    occurrences = []
    for first, last in section.spans:
        kind = "varied"
        if np.array_equal(symbols[first:last], symbols[model:model_last]):
            kind = "exact" if chords.bass[first] == chords.bass[model] else "transposed"
        piece = chords.pieces[chords.piece[first]]
        occurrences.append(Occurrence(piece, chords.notes(first, last).copy(), kind))
    statement = occurrences[0]
    label = f"bars {statement.bar}-{statement.last_bar}"
    return Motif(label, float(min(section.share, 1)), tuple(occurrences), statement)
