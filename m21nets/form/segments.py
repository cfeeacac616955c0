"""From the plan of a movement to lettered, nested segments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise, product
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from m21nets.form.dividing import GROUP, inner_parts
from m21nets.form.likeness import sort_into_families
from m21nets.form.outline import Outline, Part
from m21nets.form.results import Segment
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Floats
from m21nets.score.bars import bar_indexes
from m21nets.score.key import Key
from m21nets.score.piece import Piece

_JUST_BEFORE = 1e-4  # quarter notes


@dataclass(eq=False)
class _Draft:
    """A segment that is placed, but not yet lettered."""

    part: Part
    stop: int  # the bar after its last
    start: float
    end: float
    parent: _Draft | None = None
    inner: list[_Draft] = field(default_factory=list)
    label: str = ""

    @property
    def timed(self) -> bool:
        """Whether its plan placed it by time, not by bars."""
        return self.part.start is not None

    def descendants(self) -> Iterator[_Draft]:
        for draft in self.inner:
            yield draft
            yield from draft.descendants()


def letters(alphabet: str) -> Iterator[str]:
    """A to Z, then AA, AB and so on."""
    return ("".join(word) for size in count(1) for word in product(alphabet, repeat=size))


def build_segments(
    piece: Piece,
    keys: Sequence[KeySpan],
    outline: Outline,
    parts: Sequence[Part],
    span: tuple[float, float],
) -> tuple[Segment, ...]:
    """The segments of a movement that fills a span of time, given its outer parts."""
    movement = _Draft(Part(0), outline.count, *span)
    starts = outline.bars.start.tolist()
    _divide(movement, parts, starts)
    for outer in movement.inner:
        _subdivide(
            outer, outer.part.parts or inner_parts(outline, outer.part.first, outer.stop), starts
        )
    drafts = list(movement.descendants())
    within = [draft for draft in drafts if draft.parent is not movement]
    capitals, small, numbers = letters(ascii_uppercase), letters(ascii_lowercase), Counter[str]()

    def numbered(group: _Draft) -> str:
        letter = (group.parent or group).label.rstrip("'")
        numbers[letter] += 1
        return f"{letter}{numbers[letter]}"

    _letter(outline, movement.inner, lambda _: next(capitals))
    _letter(outline, [draft for draft in within if draft.part.family == GROUP], numbered)
    _letter(
        outline, [draft for draft in within if draft.part.family != GROUP], lambda _: next(small)
    )
    return _finish(piece, keys, outline, movement.inner, drafts)


def _divide(parent: _Draft, parts: Sequence[Part], starts: list[float]) -> None:
    """Tile a draft with some parts, less any that would have no time."""
    placed = [(parts[0], parent.start)]
    for part in parts[1:]:
        time = starts[part.first] if part.start is None else part.start
        if placed[-1][1] < time < parent.end:
            placed.append((part, time))
    for (part, start), (following, end) in pairwise([*placed, (Part(parent.stop), parent.end)]):
        parent.inner.append(_Draft(part, max(following.first, part.first + 1), start, end, parent))


def _subdivide(parent: _Draft, parts: Sequence[Part], starts: list[float]) -> None:
    """The same at every depth, but never into a single part."""
    if len(parts) > 1:
        _divide(parent, parts, starts)
    if len(parent.inner) == 1:
        parent.inner.clear()
    for draft in parent.inner:
        _subdivide(draft, draft.part.parts, starts)


def _letter(outline: Outline, drafts: list[_Draft], new_label: Callable[[_Draft], str]) -> None:
    spans = [(draft.part.first, draft.stop) for draft in drafts]
    kinships = sort_into_families(outline, spans, [draft.part.family for draft in drafts])
    for draft, (model, changed) in zip(drafts, kinships, strict=True):
        first_of_its_family = drafts[model] is draft
        draft.label = (
            new_label(draft) if first_of_its_family else drafts[model].label + "'" * changed
        )


def _finish(
    piece: Piece,
    keys: Sequence[KeySpan],
    outline: Outline,
    outer: list[_Draft],
    drafts: list[_Draft],
) -> tuple[Segment, ...]:
    """Place all the drafts in the score, and find their keys, at one go."""
    start, end = np.array([(draft.start, draft.end) for draft in drafts]).T
    # Sections that are found by bars are cited by their downbeats; a fugue's begin anywhere.
    exact = [draft.timed or not piece.metred for draft in drafts]
    downbeats = outline.bars.downbeat[[(draft.part.first, draft.stop - 1) for draft in drafts]].T
    first, last = np.where(exact, [start, end - _JUST_BEFORE], downbeats)
    bars = piece.bars["number"][bar_indexes(piece.bars, [first, np.maximum(first, last)])].T
    seconds = piece.tempo_map.seconds([start, end]).round(3).T
    main_keys = _main_keys(keys, start, end)
    rows = list(zip(drafts, bars.tolist(), seconds.tolist(), main_keys, strict=True))
    in_strain = {
        draft
        for draft in drafts
        for low, high in outline.strains
        if low <= draft.part.first and draft.stop <= high
    }
    segments: dict[_Draft, Segment] = {}
    # Backwards, so that the inner segments are ready before the one that holds them.
    for draft, (bar, last_bar), (start_seconds, end_seconds), key in reversed(rows):
        segments[draft] = Segment(
            label=draft.label,
            start=draft.start,
            end=draft.end,
            bar=bar,
            last_bar=last_bar,
            role=draft.part.role,
            key=key,
            repeated=draft in in_strain and draft.parent not in in_strain,
            segments=tuple(segments[inner] for inner in draft.inner),
            seconds=start_seconds,
            end_seconds=end_seconds,
            metred=piece.metred,
        )
    return tuple(segments[draft] for draft in outer)


def _main_keys(keys: Sequence[KeySpan], start: Floats, end: Floats) -> list[Key]:
    """The key in which each stretch of time spends the longest."""
    numbers: dict[Key, int] = {}
    columns = [numbers.setdefault(span.key, len(numbers)) for span in keys]
    edges = np.array([*(span.start for span in keys), keys[-1].end])
    elapsed = np.zeros((len(numbers), len(edges)))
    elapsed[columns, np.arange(1, len(edges))] = np.diff(edges)
    spent = [np.interp(end, edges, own) - np.interp(start, edges, own) for own in elapsed.cumsum(1)]
    distinct = list(numbers)
    return [distinct[number] for number in np.argmax(spent, axis=0)]


def enclose(inner: tuple[Segment, ...], label: str, role: str | None) -> Segment:
    """One segment that holds some others."""
    spent = Counter[Key]()
    for segment in inner:
        spent[segment.key] += round(segment.end - segment.start)
    first, last = inner[0], inner[-1]
    return replace(
        first,
        label=label,
        role=role,
        key=max(spent, key=spent.__getitem__),
        repeated=False,
        segments=inner if len(inner) > 1 else first.segments,
        end=last.end,
        end_seconds=last.end_seconds,
        last_bar=last.last_bar,
    )
