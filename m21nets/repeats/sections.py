"""Whole passages that come back in all their voices, literally or nearly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.repeats.onsets import Chords
from m21nets.repeats.pairs import SHORTEST, RepeatPair, Span, find_repeat_pairs
from m21nets.score.bars import bar_indexes
from m21nets.score.metre import bar_lengths
from m21nets.score.piece import Piece
from m21nets.sequences.suffixes import gram_groups

_LEAST_BARS = 3.5  # from the first chord to the last, as in a phrase of four bars
_LEAST_VARIETY, _GRAM = 0.45, 8  # distinct runs of so many steps, for each chord
_SAME_SPAN = 0.75  # the overlap at which two spans are one
_LEAST_SHARE = 0.2  # beside that of the most extensive section
_MOST_CARRIERS = 256  # the longest repeats, across which shorter sections are followed
_SPARE_PERIOD = 0.25  # the share of a period by which a circle may be short or long
_OPENING = 0.15  # the share of its length within which a theme must follow a section's start
_MOSTLY_HELD, _MOSTLY_ANOTHER = 0.8, 0.85  # shares of a section's chords
_EPSILON = 1e-6  # quarter notes


class Section(NamedTuple):
    """The places of one passage, in order, and the share of all notes that they hold."""

    spans: list[Span]
    share: float
    inner: list[Section]  # the shorter passages that occur only within longer sections


class Repeats(NamedTuple):
    """The chords of some pieces, the pairs of passages that match, and the sections they make."""

    chords: Chords
    pairs: list[RepeatPair]
    sections: list[Section]


def find_repeats(pieces: Sequence[Piece]) -> Repeats:
    """What comes back in all voices, in or across some pieces."""
    for piece in pieces:
        piece.require_notes()
    chords = Chords(pieces)
    pairs = find_repeat_pairs(chords)
    return Repeats(chords, pairs, _sections(chords, pairs))


def _sections(chords: Chords, pairs: list[RepeatPair]) -> list[Section]:
    """Sections, the most extensive first."""
    if not pairs:
        return []
    bars, grams = _bars_elapsed(chords), gram_groups(chords.index, _GRAM).tolist()

    def is_passage(first: int, last: int) -> bool:
        long_enough = last - first + 1 >= SHORTEST and bars[last] - bars[first] >= _LEAST_BARS
        # An ostinato repeats at every distance, but has no sections.
        return long_enough and len(set(grams[first:last])) > _LEAST_VARIETY * (last - first)

    groups = [_periods(chords, pair) for pair in pairs]
    groups = [spans for spans in groups if is_passage(*spans[0])]
    if not groups:
        return []
    notes_before = np.append(0, np.cumsum(chords.size))
    sections = []
    for spans in _families(groups, _Projector(chords, pairs)):
        notes = sum(notes_before[last + 1] - notes_before[first] for first, last in spans)
        sections.append(Section(spans, notes / notes_before[-1], []))
    sections = sorted(_outermost(sections, len(chords.size)), key=lambda section: -section.share)
    return [s for s in sections if s.share >= _LEAST_SHARE * sections[0].share]


def _periods(chords: Chords, pair: RepeatPair) -> list[Span]:
    """The two passages or, where they overlap, each period of the circle."""
    (first, last), (late_first, late_last) = pair
    if last < late_first:
        return list(pair)
    time = chords.time[first : late_last + 1]
    period, length = time[late_first - first] - time[0], time[-1] - time[0]
    periods = max(int(length / period + _SPARE_PERIOD), 2)
    # X Y X Y X is a rounded binary form, whose repeated part is Y X.
    late_start = length / period - periods > _SPARE_PERIOD
    origin = time[-1] - periods * period + 2 * _EPSILON if late_start else time[0]
    edges = first + np.searchsorted(time, origin + period * np.arange(periods + 1) - _EPSILON)
    return [(low, high - 1) for low, high in pairwise(edges.tolist()) if high > low]


class _Projector:
    """Carries a span across the repeats of longer passages that hold it."""

    def __init__(self, chords: Chords, pairs: list[RepeatPair]) -> None:
        self.time = chords.time
        by_length = sorted(pairs, key=lambda pair: pair.early[0] - pair.early[1])
        longest = by_length[:_MOST_CARRIERS]
        # A row for each pair in each direction: the span to carry from, and that to carry to.
        self.sides = np.array([(*a, *b) for pair in longest for a, b in (pair, pair[::-1])])

    def images(self, span: Span) -> Iterator[Span]:
        """Where the span lies in those repeats."""
        slack = (span[1] - span[0]) // 10
        holds = (self.sides[:, 0] <= span[0] + slack) & (self.sides[:, 1] >= span[1] - slack)
        for first, last, other_first, other_last in self.sides[holds].tolist():
            own, other = self.time[first : last + 1], self.time[other_first : other_last + 1]
            times = np.interp(self.time[list(span)], own[[0, -1]], other[[0, -1]])
            low, high = (other_first + np.searchsorted(other, times - _EPSILON)).tolist()
            yield low, high


def _outermost(sections: list[Section], chords: int) -> list[Section]:
    """From the longest down, fold away those that add nothing to the picture of the form."""
    listed: list[Section] = []
    holder = np.full(chords, -1)  # the shortest listed section that holds each chord
    opening = np.zeros(chords, bool)
    for section in sections:
        spans = section.spans
        held = np.concatenate([holder[first : last + 1] for first, last in spans])
        reach = int(_OPENING * (spans[0][1] - spans[0][0])) + 1
        # The theme that opens a section is listed in its own right.
        theme = any(opening[max(first - reach, 0) : first + reach + 1].any() for first, _ in spans)
        if (held >= 0).mean() > _MOSTLY_HELD and not theme:
            listed[np.bincount(held[held >= 0]).argmax()].inner.append(section)
            continue
        for first, last in spans:
            holder[first : last + 1], opening[first] = len(listed), True
        listed.append(section)
    # One whose chords all belong to a single shorter section is only that section twice over.
    return [
        section
        for number, section in enumerate(listed)
        if not _is_mostly_another(holder[section.spans[0][0] : section.spans[0][1] + 1], number)
    ]


def _is_mostly_another(holders: Ints, own: int) -> bool:
    counts = np.bincount(holders)
    return bool(counts.argmax() != own and counts.max() > _MOSTLY_ANOTHER * len(holders))


def _bars_elapsed(chords: Chords) -> Floats:
    elapsed = []
    for piece, times in zip(chords.pieces, np.split(chords.time, chords.edges[1:-1]), strict=True):
        bars = piece.metrical_bars
        length = bar_lengths(bars)[bar_indexes(bars, times)]
        elapsed.append(np.cumsum(np.diff(times, prepend=times[0]) / length))
    return np.concatenate(elapsed)


def _shared(one: Span, other: Span) -> int:
    return min(one[1], other[1]) - max(one[0], other[0]) + 1


def _families(groups: list[list[Span]], projector: _Projector) -> list[list[Span]]:
    """Groups of spans joined, from the longest down, wherever they have nearly one in common."""
    families: list[list[Span]] = []
    # Spans are filed by their order of size, and by where they begin on that scale.
    members: defaultdict[tuple[int, int], list[tuple[Span, list[Span]]]] = defaultdict(list)

    def family_of(span: Span) -> list[Span] | None:
        size = span[1] - span[0] + 1
        for level in range(size.bit_length() - 1, size.bit_length() + 2):
            for block in range((span[0] >> level) - 1, (span[0] >> level) + 2):
                for other, family in members.get((level, block), ()):
                    if _shared(span, other) >= _SAME_SPAN * max(size, other[1] - other[0] + 1):
                        return family
        return None

    def enter(span: Span, family: list[Span]) -> None:
        if family_of(span) is None:
            level = (span[1] - span[0] + 1).bit_length()
            members[level, span[0] >> level].append((span, family))
            family.append(span)

    for group in sorted(groups, key=lambda group: group[0][0] - group[0][1]):
        family = next(filter(None, map(family_of, group)), [])
        if not family:
            families.append(family)
        known = len(family)
        for span in group:
            enter(span, family)
        for span in family[known:]:
            for image in projector.images(span):
                enter(image, family)
    return [spans for spans in map(_without_overlaps, families) if len(spans) > 1]


def _without_overlaps(spans: list[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans):
        if not kept or _shared(span, kept[-1]) <= (span[1] - span[0]) // 4:
            kept.append(span)
    return kept


def fresh_notes(chords: Chords, sections: list[Section]) -> int:
    """How many notes are left once the repeats of sections are taken out."""
    fresh = np.ones(len(chords.size), bool)
    for section in sections:
        for first, last in section.spans[1:]:
            fresh[first : last + 1] = False
    return int(chords.size[fresh].sum())
