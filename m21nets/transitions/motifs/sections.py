"""Whole passages that come back in all their voices, literally or nearly."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from m21nets.score.arrays import Floats
from m21nets.transitions.motifs.chords import Chords
from m21nets.transitions.motifs.metre import working_bars
from m21nets.score.bars import bar_indexes

Span: TypeAlias = tuple[int, int]  # the first and the last chord

P = dict(seed=3, gap=8, chords=14, bars=3.5, exact=0.6, same=0.75, rel=0.1)
_PARTNERS = 8  # how many of its next returns each run of chords is paired with


@dataclass
class _Return:
    """A passage and a later one that matches it, but for short gaps."""

    first: int
    last: int
    later_first: int
    later_last: int
    transposition: int
    matched: int  # chords

    def spans(self) -> tuple[Span, Span]:
        """The two passages; where they overlap, as in a sequence, one period of each."""
        excess = max(self.last - self.later_first + 1, 0)
        return (self.first, self.last - excess), (self.later_first, self.later_last - excess)


class Section(NamedTuple):
    """The places of one passage, in order, and the share of all notes that they hold."""

    spans: list[Span]
    share: float


def repeated_sections(chords: Chords) -> list[Section]:
    """Sections, the most extensive first."""
    bars = _bars_elapsed(chords)
    pairs = []
    for found in _returns(chords):
        (first, last), later = found.spans()
        long_enough = last - first + 1 >= P["chords"] and bars[last] - bars[first] >= P["bars"]
        if long_enough and found.matched >= P["exact"] * (found.last - found.first):
            pairs.append(((first, last), later))
    notes = np.append(0, np.cumsum(chords.size))
    sections = [
        Section(spans, sum(notes[last + 1] - notes[first] for first, last in spans) / notes[-1])
        for spans in _families(pairs)
    ]
    sections.sort(key=lambda section: -section.share)
    return [s for s in sections if s.share >= P["rel"] * sections[0].share]


def _bars_elapsed(chords: Chords) -> Floats:
    elapsed = []
    for piece, times in zip(chords.pieces, np.split(chords.time, chords.edges[1:-1]), strict=True):
        bars = working_bars(piece)
        length = (4.0 * bars["numerator"] / bars["denominator"])[bar_indexes(bars, times)]
        elapsed.append(np.cumsum(np.diff(times, prepend=times[0]) / length))
    return np.concatenate(elapsed)


def _exact_runs(chords: Chords) -> list[list[int]]:
    """The first chord, the distance to the return and the length of each literal return."""
    index, length = chords.index, P["seed"]
    group = np.cumsum(index.shared[:-1] < length)[index.rows]
    order = np.argsort(group, kind="stable")
    keys = []
    for skip in range(1, _PARTNERS + 1):
        same = group[order[skip:]] == group[order[:-skip]]
        early, late = order[:-skip][same], order[skip:][same]
        keys.append(((late - early) * (len(order) + 1) + early)[late - early >= P["chords"]])
    pairs = np.sort(np.concatenate(keys))
    starts = np.flatnonzero(np.diff(pairs, prepend=-2) > 1)
    lag, first = np.divmod(pairs[starts], len(order) + 1)
    runs = np.column_stack([first, lag, np.diff(starts, append=len(pairs)) + length - 1])
    return runs[np.argsort(first, kind="stable")].tolist()


def _returns(chords: Chords) -> list[_Return]:
    """Literal returns, joined across the few chords in which the two passages differ."""
    bass, piece, gap = chords.bass.tolist(), chords.piece.tolist(), P["gap"]
    returns: list[_Return] = []
    by_lag: dict[tuple[int, int], _Return] = {}
    for first, lag, length in _exact_runs(chords):
        last, shift = first + length, bass[first + lag] - bass[first]
        for drift in (0, 1, -1, 2, -2, 3, -3):  # chords added or dropped since the last run
            found = by_lag.get((lag + drift, shift))
            if (
                found
                and first - found.last <= gap
                and last > found.last
                and (not drift or min(first - found.last, first + lag - found.later_last) >= -1)
                and piece[found.last] == piece[first]
                and piece[found.later_last] == piece[first + lag]
            ):
                del by_lag[lag + drift, shift]
                found.matched += last - max(first, found.last)
                found.last, found.later_last = last, last + lag
                break
        else:
            found = _Return(first, last, first + lag, last + lag, shift, length)
            returns.append(found)
        by_lag[lag, shift] = found
    return [found for found in returns if found.last - found.first + 1 >= P["chords"]]


def _shared(one: Span, other: Span) -> int:
    return min(one[1], other[1]) - max(one[0], other[0]) + 1


def _families(pairs: list[tuple[Span, Span]]) -> list[list[Span]]:
    """Pairs gathered, from the longest down, wherever they have nearly the same span in common."""
    families: list[list[Span]] = []
    members: defaultdict[tuple[int, int], list[tuple[Span, list[Span]]]] = defaultdict(list)

    def family_of(span: Span) -> list[Span] | None:
        size = span[1] - span[0] + 1
        for level in (size.bit_length(), size.bit_length() + 1):
            block = span[0] >> level
            for near in (block, block - 1, block + 1):
                for other, family in members.get((level, near), ()):
                    if _shared(span, other) >= P["same"] * max(size, other[1] - other[0] + 1):
                        return family
        return None

    for pair in sorted(pairs, key=lambda pair: pair[0][0] - pair[0][1]):
        known = [family_of(span) for span in pair]
        family = known[0] or known[1]
        if not family:
            families.append(family := [])
        for span, own in zip(pair, known, strict=True):
            if own is None:
                size = span[1] - span[0] + 1
                members[size.bit_length(), span[0] >> size.bit_length()].append((span, family))
                family.append(span)
    return [spans for spans in map(_without_overlaps, families) if len(spans) > 1]


def _without_overlaps(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans):
        if not kept or _shared(span, kept[-1]) <= (span[1] - span[0]) // 4:
            kept.append(span)
    return kept
