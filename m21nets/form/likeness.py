"""Sorting passages into families of those that are alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline
from m21nets.form.similarity import diagonals
from m21nets.numeric.arrays import Floats, Ints

_OPENING = 0.8 ** np.arange(8)  # how much each bar counts: passages are known by their openings
_SAME_FAMILY, _UNCHANGED = 0.6, 0.9  # similarities
_TRANSPOSITION = 0.06  # what it costs in likeness, since some one of six will fit by chance
_UNEQUAL = 2.5  # from this ratio of lengths on, a shared opening counts for less
_SHORTEST_MATCH, _MOST_MATCHES = 4, 64
_SHARED = 1.1  # makes up for the bars at either end of a section that a match tends to miss
_ENDINGS = 1 / 8  # the share by which two lengths may differ, and only the endings be changed


class Kinship(NamedTuple):
    """A passage's family, as the index of its first member, and whether it differs from that."""

    model: int
    changed: bool


def sort_into_families(
    outline: Outline, spans: Sequence[tuple[int, int]], families: Sequence[str | None]
) -> list[Kinship]:
    """Join each passage to the earlier one most like it, unless its family is prescribed."""
    if len(spans) < 2:
        return [Kinship(0, False)] * len(spans)
    first, stop = np.array(spans).T
    likeness = np.triu(
        np.maximum(_by_opening(outline, first, stop), _by_shared_bars(outline, first, stop)), 1
    )
    likeness[[bool(family) for family in families]] = 0
    nearest, alike = likeness.argmax(axis=0).tolist(), likeness.max(axis=0) >= _SAME_FAMILY
    models: list[int] = []
    for index, family in enumerate(families):
        if family:
            models.append(families.index(family))
        else:
            models.append(models[nearest[index]] if alike[index] else index)
    return [
        Kinship(model, model != index and _differs(outline, spans[model], spans[index]))
        for index, model in enumerate(models)
    ]


def _by_opening(outline: Outline, first: Ints, stop: Ints) -> Floats:
    """``[i, j]``: how like that of passage i the opening of passage j is, at any pitch."""
    length = stop - first
    shorter, longer = np.minimum.outer(length, length), np.maximum.outer(length, length)
    reach = min(len(_OPENING), int(length.max()))
    weights = (_OPENING[:reach] * (np.arange(reach) < shorter[..., None])).astype(np.float32)
    bars = diagonals(outline.similarity, first, first, reach)
    by_shift = np.einsum("sijk,ijk->sij", bars, weights) / weights.sum(axis=-1)
    by_shift[1:] -= _TRANSPOSITION
    likeness: Floats = by_shift.max(axis=0) * np.minimum(_UNEQUAL * shorter / longer, 1)
    return likeness


def _by_shared_bars(outline: Outline, first: Ints, stop: Ints) -> Floats:
    """``[i, j]``: the most of two passages that any one match holds, times its similarity."""
    shared = np.zeros((len(first), len(first)))
    long = [match for match in outline.matches if match.bars >= _SHORTEST_MATCH][:_MOST_MATCHES]
    if not long:
        return shared
    early, early_stop, late, _, _, similarity = np.array(long).T[..., None]
    # For each match and passage, the range of the match's own bars that fall in the passage.
    low, high, later_low, later_high = (
        (edge - origin).clip(0, early_stop - early)
        for origin in (early, late)
        for edge in (first, stop)
    )
    match, passage = np.nonzero(high > low)
    both = np.minimum(high[match, passage, None], later_high[match])
    both -= np.maximum(low[match, passage, None], later_low[match])
    np.maximum.at(shared, passage, both * similarity[match])
    shares: Floats = _SHARED * shared / (np.add.outer(stop - first, stop - first) / 2)
    return shares


def _differs(outline: Outline, model: tuple[int, int], span: tuple[int, int]) -> bool:
    """Whether two passages differ in mode, or in more than their endings."""
    one, other = slice(*model), slice(*span)
    bars = outline.similarity[0, one, other]
    if abs(bars.shape[0] - bars.shape[1]) > _ENDINGS * len(bars):
        return True
    same_mode = abs(outline.bars.minor[one].mean() - outline.bars.minor[other].mean()) < 1
    return not (same_mode and bars.diagonal().mean() >= _UNCHANGED)
