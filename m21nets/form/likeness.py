"""Sorting passages into families of those that are alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.form.outline import Outline
from m21nets.form.similarity import diagonals
from m21nets.numeric.arrays import Floats

_HEAD = 0.8 ** np.arange(8)  # how much each bar counts: passages are known by their openings
_SAME_FAMILY = 0.6
_UNCHANGED = 0.9
_TRANSPOSITION = 0.06  # what it costs in likeness, since some one of six will fit by chance
_MOST_COMPARED = 256  # passages


class Kinship(NamedTuple):
    """A passage's family, as the index of its first member, and whether it differs from that."""

    model: int
    changed: bool


def likeness(outline: Outline, spans: Sequence[tuple[int, int]]) -> Floats:
    """``[i, j]``: how like passage j is to an earlier passage i, by opening or by shared bars."""
    first, stop = np.array(spans).T
    length = np.maximum(stop - first, 1)
    shorter, longer = np.minimum.outer(length, length), np.maximum.outer(length, length)
    reach = min(len(_HEAD), int(length.max()))
    weights = (_HEAD[:reach] * (np.arange(reach) < shorter[..., None])).astype(np.float32)
    openings = np.einsum(
        "sijk,ijk->sij", diagonals(outline.similarity, first, first, reach), weights
    )
    openings /= weights.sum(axis=-1)
    openings[1:] -= _TRANSPOSITION
    by_opening = openings.max(axis=0) * np.minimum(2.5 * shorter / longer, 1)

    long = [match for match in outline.matches if match.bars >= 4]
    if not long:
        return np.asarray(by_opening)
    early, early_stop, late, _, _, similarity = np.array(long).T[..., None]
    # For each match and passage, the range of the match's own bars that fall in the passage.
    low, high = ((edge - early).clip(0, early_stop - early) for edge in (first, stop))
    later_low, later_high = ((edge - late).clip(0, early_stop - early) for edge in (first, stop))
    shared = np.zeros_like(by_opening)
    for index in range(len(spans)):
        own = high[:, index] > low[:, index]
        both = np.minimum(high[own, index, None], later_high[own])
        both -= np.maximum(low[own, index, None], later_low[own])
        shared[index] = (both * similarity[own]).max(axis=0, initial=0)
    result: Floats = np.maximum(by_opening, 2.2 * shared / (shorter + longer))
    return result


def sort_into_families(
    outline: Outline, spans: Sequence[tuple[int, int]], families: Sequence[str | None]
) -> list[Kinship]:
    """Join each passage to the earlier one most like it, unless its family is prescribed."""
    if len(spans) < 2:
        return [Kinship(0, False)] * len(spans)
    table = likeness(outline, spans)
    free = np.array([not family for family in families])
    table[~free] = 0
    nearest = np.triu(table, 1).argmax(axis=0).tolist()
    models: list[int] = []
    for index, (family, other) in enumerate(zip(families, nearest, strict=True)):
        if family:
            models.append(families.index(family))
        else:
            alike = other < index and table[other, index] >= _SAME_FAMILY
            models.append(models[other] if alike else index)
    return [
        Kinship(model, model != index and _differs(outline, spans[model], spans[index]))
        for index, model in enumerate(models)
    ]


def _differs(outline: Outline, model: tuple[int, int], span: tuple[int, int]) -> bool:
    """Whether two passages differ in more than their endings, or in mode."""
    length, other = model[1] - model[0], span[1] - span[0]
    if abs(length - other) > length / 8 or not min(length, other):
        return True
    bars = outline.similarity[0, slice(*model), slice(*span)].diagonal()
    minor = outline.bars.minor
    return bool(
        bars.sum() < _UNCHANGED * len(bars)
        or (minor[model[0]] != minor[span[0]] and minor[model[1] - 1] != minor[span[1] - 1])
    )
