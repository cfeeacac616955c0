"""From the plan of a movement to lettered, nested segments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, product
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from m21nets.form.dividing import GROUP, inner_parts
from m21nets.form.likeness import sort_into_families
from m21nets.form.outline import Outline, Part
from m21nets.form.results import Segment
from m21nets.keys.local import KeySpan
from m21nets.score.bars import bar_indexes
from m21nets.score.key import Key
from m21nets.score.piece import Piece

_EPSILON = 1e-4


@dataclass
class _Draft:
    part: Part
    stop: int
    start: float
    end: float
    timed: bool  # whether it is placed by times rather than by bars
    parent: "_Draft | None"
    inner: list["_Draft"] = field(default_factory=list)
    label: str = ""


def letters(alphabet: str) -> Iterator[str]:
    """A to Z, then AA, AB and so on."""
    return ("".join(word) for size in count(1) for word in product(alphabet, repeat=size))


def build_segments(
    piece: Piece,
    keys: Sequence[KeySpan],
    outline: Outline,
    parts: Sequence[Part],
    start: float,
    end: float,
) -> tuple[Segment, ...]:
    """The segments for a movement that lasts from `start` to `end`."""
    starts = outline.bars.start.tolist()
    outer: list[_Draft] = []
    groups: list[_Draft] = []
    phrases: list[_Draft] = []

    def draft(parts: Sequence[Part], parent: _Draft | None) -> list[_Draft]:
        low, high, stop = (
            (parent.start, parent.end, parent.stop) if parent else (start, end, outline.count)
        )
        timed = [(parts[0], low)]
        for part in parts[1:]:
            time = starts[part.first] if part.start is None else part.start
            if timed[-1][1] < time < high:
                timed.append((part, time))
        drafts = []
        for (part, time), (following, until) in zip(
            timed, [*timed[1:], (Part(stop), high)], strict=True
        ):
            own = _Draft(
                part,
                max(following.first, part.first + 1),
                time,
                until,
                part.start is not None,
                parent,
            )
            (outer if not parent else groups if part.family == GROUP else phrases).append(own)
            inner = part.parts or (() if parent else inner_parts(outline, part.first, own.stop))
            own.inner = draft(inner, own) if len(inner) > 1 else []
            drafts.append(own)
        return drafts if len(drafts) > 1 or not parent else []

    draft(parts, None)
    capitals, small, numbers = letters(ascii_uppercase), letters(ascii_lowercase), Counter[str]()

    def numbered(group: _Draft) -> str:
        letter = group.parent.label.rstrip("'") if group.parent else ""
        numbers[letter] += 1
        return f"{letter}{numbers[letter]}"

    _letter(outline, outer, lambda _: next(capitals))
    _letter(outline, groups, numbered)
    _letter(outline, phrases, lambda _: next(small))
    return _finish(piece, keys, outline, outer, outer + groups + phrases)


def _letter(outline: Outline, drafts: list[_Draft], new_label: Callable[[_Draft], str]) -> None:
    spans = [(each.part.first, min(each.stop, outline.count)) for each in drafts]
    kinships = sort_into_families(outline, spans, [each.part.family for each in drafts])
    for index, (own, (model, changed)) in enumerate(zip(drafts, kinships, strict=True)):
        own.label = new_label(own) if model == index else drafts[model].label + "'" * changed


def _finish(
    piece: Piece,
    keys: Sequence[KeySpan],
    outline: Outline,
    outer: list[_Draft],
    drafts: list[_Draft],
) -> tuple[Segment, ...]:
    """Place all the segments in the score, and find their keys, at one go."""
    start, end = np.array([(each.start, each.end) for each in drafts]).T
    downbeats = np.append(outline.bars.downbeat, np.inf)
    timed = np.array([each.timed or not piece.metred for each in drafts])
    first = np.where(timed, start, downbeats[[each.part.first for each in drafts]])
    last = np.where(
        timed, end - _EPSILON, downbeats[[min(each.stop, outline.count) - 1 for each in drafts]]
    )
    bars = piece.bars["number"][
        bar_indexes(piece.bars, [first, np.maximum(first, last)])
    ].T.tolist()
    distinct = list(dict.fromkeys(span.key for span in keys))
    edges = [*(span.start for span in keys), keys[-1].end]
    spent = []
    for key in distinct:
        elapsed = np.cumsum([0, *((span.end - span.start) * (span.key == key) for span in keys)])
        spent.append(np.interp(end, edges, elapsed) - np.interp(start, edges, elapsed))
    main_keys = [distinct[index] for index in np.argmax(spent, axis=0)]
    seconds = piece.tempo_map.seconds([start, end]).round(3).T.tolist()
    rows = {id(own): row for row, own in enumerate(drafts)}
    strains = set(outline.strains)

    def segment(own: _Draft) -> Segment:
        row = rows[id(own)]
        return Segment(
            label=own.label,
            start=own.start,
            end=own.end,
            bar=bars[row][0],
            last_bar=bars[row][1],
            role=own.part.role,
            key=main_keys[row],
            repeated=(own.part.first, own.stop) in strains,
            segments=tuple(map(segment, own.inner)),
            seconds=seconds[row][0],
            end_seconds=seconds[row][1],
            metred=piece.metred,
        )

    return tuple(map(segment, outer))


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
