"""Choosing the cells that a transition map keeps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from m21nets.errors import OptionError, check_count
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.sequences.suffixes import Cells, SuffixIndex, short_periods
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.lines import VoiceLine

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif

DEFAULT_NODES = 50
STRUCTURE_NODES = 40
MAX_NODES = 10_000
MOTIFS_SHOWN = 5
_BANDS_PER_DOUBLING = 1.5
_SHORTLIST = 1000  # of each band, by count alone
_STATIC_SYMBOLS = 32  # by its first so many, a pattern is taken to stand still
_STATIC_WAIT = 4  # turns between two such patterns in the band of the shortest
_NEAR_COPY = 0.7  # of the longer one, which two patterns share
_NEAR_COPY_LENGTHS, _NEAR_COPY_NODES = range(5, 500), 300  # within which they are sought
_CANDIDATES_PER_NODE = 3
_LONGEST_FRAGMENT = 0.6  # of its motif; a longer one is the motif over again
_OCCURRENCES_SAMPLED = 60


class Choice(NamedTuple):
    """A cell, and why it is kept."""

    row: int
    occurrences: int
    length: int
    role: str = "repeat"  # or "input", "motif", "variant", "fragment"
    motif: int = 0  # the rank of the motif that it belongs to, from 1
    kind: str = ""  # for a variant: how its first occurrence differs from the motif


def check_max_nodes(max_nodes: int) -> None:
    """Refuse a size of map that is no count, or more than Gephi works well with."""
    check_count("max_nodes", max_nodes)
    if max_nodes > MAX_NODES:
        raise OptionError(f"max_nodes is {max_nodes}: give at most {MAX_NODES:,}")


def choose_cells(
    network: TRNetwork, motifs: Sequence["Motif"], max_nodes: int, min_count: int
) -> list[Choice]:
    """The motifs with their variants and fragments, then other repeats, and the inputs of these.

    Only if nothing else can be shown are input cells kept for their own sake.
    """
    index = network.index
    inputs, repeats = index.input_cells(), index.maximal_repeats(2)
    repeats = repeats.take(np.flatnonzero(repeats.occurrences >= min_count))
    kept: dict[tuple[int, int], Choice] = {}
    candidates = chain(
        _motif_families(network, repeats, motifs, max_nodes),
        _choices(repeats, _across_lengths(network, repeats, _CANDIDATES_PER_NODE * max_nodes)),
    )
    for candidate in _near_copies_last(index, candidates):
        ends = index.suffixes[candidate.row] + np.array([0, candidate.length - 1])
        ends_inputs = np.searchsorted(inputs.row, index.rows[ends], "right") - 1
        group = {(c.row, c.length): c for c in (candidate, *_choices(inputs, ends_inputs, "input"))}
        new = {cell: choice for cell, choice in group.items() if cell not in kept}
        if len(kept) + len(new) <= max_nodes:
            kept |= new
        if len(kept) == max_nodes:
            break
    commonest = np.argsort(-inputs.occurrences, kind="stable")[:max_nodes]
    chosen = kept.values() or _choices(inputs, commonest, "input")
    return sorted(chosen, key=lambda choice: (choice.length, choice.row))


def _near_copies_last(index: SuffixIndex, candidates: Iterable[Choice]) -> Iterator[Choice]:
    """Put off each repeat that is an earlier pattern with a few symbols more or fewer."""
    earlier: list[bytes] = []
    put_off = []
    for candidate in candidates:
        if candidate.length in _NEAR_COPY_LENGTHS and len(earlier) < _NEAR_COPY_NODES:
            start = index.suffixes[candidate.row]
            text = index.text[start : start + candidate.length].tobytes()
            if candidate.role in ("repeat", "fragment") and any(_overlap(text, e) for e in earlier):
                put_off.append(candidate)
                continue
            earlier.append(text)
        yield candidate
    yield from put_off


def _overlap(one: bytes, other: bytes) -> bool:
    shared = math.ceil(_NEAR_COPY * max(len(one), len(other)))
    return any(one[at : at + shared] in other for at in range(len(one) - shared + 1))


def _choices(cells: Cells, which: Ints, role: str = "repeat", motif: int = 0) -> Iterator[Choice]:
    for row, occurrences, length in np.column_stack(cells.take(which)).tolist():
        yield Choice(row, occurrences, length, role, motif)


def _across_lengths(network: TRNetwork, cells: Cells, most: int) -> Ints:
    """The commonest cells of each band of lengths in turn, so that all levels are shown.

    Repeated notes and tremolos, which are common at every length, get a few turns between them.
    """
    bands = (np.log2(cells.length, dtype=np.float32) * _BANDS_PER_DOUBLING).astype(np.uint8)
    merit = cells.occurrences.astype(np.int64) << 32 | cells.length  # by count, then by length
    best, turns, shortlist = [np.zeros(0, np.intp)], [np.zeros(0)], max(most, _SHORTLIST)
    for band in np.flatnonzero(np.bincount(bands)):
        members = np.flatnonzero(bands == band)
        if len(members) > shortlist:
            least = np.partition(merit[members], -shortlist)[-shortlist]
            members = members[merit[members] >= least][: 2 * shortlist]
        listed = cells.take(members)
        counts, static = _separate_occurrences(network.index, listed), _static(network, listed)
        order = np.lexsort((-listed.length, -counts))
        counts, static = counts[order], static[order]
        # Long patterns that come only twice say less than those that keep returning.
        pace, turn = np.log2(np.maximum(counts, 2)), np.cumsum(~static)
        waited = np.maximum(turn, np.cumsum(static) * _STATIC_WAIT * int(band))
        best.append(members[order])
        turns.append(np.where(static, waited, turn) / pace)
    return np.concatenate(best)[np.argsort(np.concatenate(turns), kind="stable")[:most]]


def _separate_occurrences(index: SuffixIndex, cells: Cells) -> Floats:
    """About how many occurrences do not overlap: a tremolo holds a great many of its own parts."""
    periods = short_periods(index, cells)
    return np.where(periods > 0, cells.occurrences * periods / cells.length, cells.occurrences)


def _static(network: TRNetwork, cells: Cells) -> Bools:
    """Whether each pattern mostly repeats the note before, or the one before that."""
    offsets = np.arange(_STATIC_SYMBOLS)
    starts = network.index.suffixes[cells.row]
    heights = network.index.text.take(starts[:, None] + offsets, mode="clip").astype(np.int64)
    notes = np.minimum(cells.length, _STATIC_SYMBOLS)
    if network.viewpoint and network.viewpoint.names[0].endswith("interval"):
        symbols: list[Any] = [0, *network.alphabet.symbols]
        intervals = np.array([each[0] if isinstance(each, tuple) else each for each in symbols])
        steps = intervals[network.all_numbers.take(starts[:, None] + offsets, mode="clip")]
        heights, notes = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))), notes + 1
    repeated = heights[:, 1:] == heights[:, :-1]
    returning = repeated | np.pad(heights[:, 2:] == heights[:, :-2], ((0, 0), (1, 0)))
    inside = np.arange(repeated.shape[1]) < notes[:, None] - 1
    half = (notes - 1) / 2
    static: Bools = ((repeated & inside).sum(axis=1) >= half) | (
        (returning & inside).sum(axis=1) > half
    )
    return static


def _motif_families(
    network: TRNetwork, repeats: Cells, motifs: Sequence["Motif"], max_nodes: int
) -> Iterator[Choice]:
    """Each motif as it is stated; then, motif by motif, its other forms and fragments."""
    index = network.index
    families = [_forms(network, motif) for motif in motifs]
    for rank, forms in enumerate(families, 1):
        if forms:
            yield forms[0]._replace(role="motif", motif=rank)
    for rank, forms in enumerate(families, 1):
        if forms:
            share = max_nodes // (3 * (rank + 1))
            for form in islice(forms, 1, 1 + share // 3):
                yield form._replace(role="variant", motif=rank)
            start = index.suffixes[forms[0].row]
            inside = repeats.take(index.inside(repeats, start, forms[0].length))
            inside = inside.take(
                np.flatnonzero(inside.length <= _LONGEST_FRAGMENT * forms[0].length)
            )
            fragments = _across_lengths(network, inside, share + 1)
            yield from _choices(inside, fragments, "fragment", rank)


def _forms(network: TRNetwork, motif: "Motif") -> list[Choice]:
    """The cells that the occurrences of a motif fire: its statement's, then the commonest."""
    voices = defaultdict(list)
    for line, start in zip(network.lines, network.index.starts.tolist(), strict=True):
        if isinstance(line, VoiceLine):
            voices[line.piece].append((line, start))
    positions, lengths, kinds = [], [], []
    for occurrence in (motif.statement, *motif.occurrences[:_OCCURRENCES_SAMPLED]):
        rows = occurrence.notes
        for line, start in voices[occurrence.piece]:
            at, length = int(line.rows.searchsorted(rows[0])), len(rows) - line.context_notes
            if length > 1 and np.array_equal(line.rows[at : at + len(rows)], rows):
                positions.append(start + at)
                lengths.append(length)
                kinds.append(occurrence.kind)
                break
    cells = network.index.cells_at(np.array(positions, np.intp), np.array(lengths, np.intp))
    fired = list(_choices(cells, np.arange(len(positions))))
    counts, first_kind = Counter(fired), dict(reversed(list(zip(fired, kinds, strict=True))))
    forms = dict.fromkeys([*fired[:1], *(form for form, _ in counts.most_common())])
    return [form._replace(kind=first_kind[form]) for form in forms]
