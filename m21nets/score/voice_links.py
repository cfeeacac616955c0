"""Which note follows which, where the source does not say.

Each note has a few possible predecessors. One network scores these links by pitch, time and
texture; a second scores them again, knowing their rivals and the likely notes on either side.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import feature_rows, load_perceptrons
from m21nets.score.metre import pulse

WEIGHTS = Path(__file__).with_name("voice_links.npz")
_ENDED_BEFORE, _ENDED_AFTER = 16, 6  # how many notes are looked at, in the order of their ends
_PREDECESSORS = 6
_NO_RIVAL = -8.0  # the score of a link that has no chance


class Texture(NamedTuple):
    """Notes in order of onset, then pitch. The unit of time is their usual step."""

    onset: Floats
    end: Floats
    pitch: Ints
    performed: bool  # a note may still sound when the next of its line begins

    @classmethod
    def of(cls, onset: Floats, end: Floats, pitch: Ints, performed: bool) -> "Texture":
        """Notes with times in any unit."""
        unit = pulse(onset, quantile=2 / 3)
        return cls(onset / unit, end / unit, pitch.astype(np.int64), performed)


class Links(NamedTuple):
    """Pairs of notes that might follow each other in one line."""

    before: Ints
    after: Ints


def possible_links(texture: Texture) -> Links:
    """For each note, the few that are nearest in pitch among those that have just ended."""
    onset, end, pitch, performed = texture
    by_end = np.argsort(end, kind="stable")
    place = np.searchsorted(end[by_end], onset, "right")
    window = place[:, None] + np.arange(-_ENDED_BEFORE, _ENDED_AFTER * performed)
    before = by_end.take(window, mode="clip")
    usable = (window >= 0) & (window < len(onset)) & (onset[before] < onset[:, None])
    gap = np.abs(onset[:, None] - end[before])
    distance = np.abs(pitch[before] - pitch[:, None]) + 8 * np.log1p(gap) + 3 * (gap > 0)
    distance[~usable] = np.inf
    nearest = np.argsort(distance, axis=1, kind="stable")[:, :_PREDECESSORS]
    after, rank = np.nonzero(np.take_along_axis(usable, nearest, axis=1))
    return Links(before[after, nearest[after, rank]], after)


def link_features(texture: Texture, links: Links) -> Floats:
    """What the first network reads: one row for each link."""
    onset, end, pitch, performed = texture
    before, after = links
    times, slot = np.unique(onset, return_inverse=True)
    end_slot = np.searchsorted(times, end)
    height = pitch - pitch.min()
    top = int(height.max()) + 1
    begun, ended = (_counts(at, height, len(times), top) for at in (slot, end_slot))

    def struck(first: Ints, stop: Ints, low: Ints | int, high: Ints | int) -> Ints:
        under_high: Ints = begun[stop, high] - begun[first, high]
        under_low: Ints = begun[stop, low] - begun[first, low]
        return under_high - under_low

    def sounding(at: Ints, low: Ints | int, high: Ints | int) -> Ints:
        under_high: Ints = begun[at + 1, high] - ended[at + 1, high]
        under_low: Ints = begun[at + 1, low] - ended[at + 1, low]
        return under_high - under_low

    # Where each note stands among the others: at its onset, in its chord, and as it ends.
    last = end_slot - 1
    above, below = sounding(slot, height + 1, top), sounding(slot, 0, height)
    chord_above = struck(slot, slot + 1, height + 1, top)
    chord_below = struck(slot, slot + 1, 0, height)
    last_above, last_below = sounding(last, height + 1, top), sounding(last, 0, height)
    places = np.sqrt([above, below, chord_above, chord_below, last_above, last_below], dtype="f4")

    leap = pitch[after] - pitch[before]
    size = np.abs(leap)
    gap, step = onset[after] - end[before], onset[after] - onset[before]
    length = np.log2(end - onset)
    low = np.minimum(height[before], height[after])
    high = np.maximum(height[before], height[after]) + 1
    skipped = slot[before] + 1, slot[after]
    return feature_rows(
        [
            np.full(len(leap), performed),
            np.clip(leap, -24, 24),
            np.log1p(size),
            size == 0,
            size <= 2,
            size == 12,
            gap == 0,
            np.log1p(np.maximum(gap, 0)),
            np.maximum(gap / step, -2),
            np.log2(step),
            length[before],
            length[after],
            np.minimum(np.abs(length[after] - length[before]), 1),
            *places[:, before],
            *places[:4, after],
            np.minimum(np.abs(above[after] - last_above[before]), 2),
            np.minimum(np.abs(below[after] - last_below[before]), 2),
            np.log1p(slot[after] - slot[before]),
            np.log1p(struck(*skipped, low, high)),
            np.log1p(struck(*skipped, np.maximum(low - 3, 0), np.minimum(high + 3, top))),
            np.log1p(struck(slot[after], slot[after] + 1, low, high)),
            np.log1p(struck(slot[before], slot[before] + 1, low, high)),
            np.log1p(sounding(slot[after], low, high)),
        ]
    )


def _counts(slot: Ints, height: Ints, slots: int, heights: int) -> Ints:
    """At [s, h], how many notes have a slot below s and a height below h."""
    shape = slots + 2, heights + 1
    cells = np.bincount((slot + 1) * shape[1] + height + 1, minlength=shape[0] * shape[1])
    return cells.reshape(shape).cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)


def promising(scores: Floats) -> Bools:
    """Most links are hopeless after the first network, and are dropped."""
    return scores > -4.5


def context_features(texture: Texture, links: Links, features: Floats, scores: Floats) -> Floats:
    """What the second network reads: the first one's rows, its scores and their rivals."""
    before, after = links
    pitch, length = texture.pitch, np.log2(texture.end - texture.onset)
    columns: list[np.typing.ArrayLike] = [scores]
    means = []
    for own, other in ((before, after), (after, before)):
        best, rival = _best_links(own, scores, len(pitch))
        columns.append(rival)
        # Seen from `other`, the line would go on through the best link of `own`'s far side.
        neighbour, strength = np.arange(len(pitch)), np.full(len(pitch), _NO_RIVAL)
        neighbour[own[best]], strength[own[best]] = other[best], scores[best]
        mean = (pitch + pitch[neighbour]) / 2
        mean = (mean + mean[neighbour[neighbour]]) / 2
        means.append(mean[other])
        beyond = neighbour[other]
        columns += [
            strength[other],
            np.clip(pitch[beyond] - pitch[other], -12, 12),
            np.log1p(np.abs(pitch[beyond] - pitch[own])),
            np.log1p(np.abs(mean[other] - pitch[own])),
            np.minimum(np.abs(length[beyond] - length[own]), 1),
        ]
    columns += [np.clip(means[0] - means[1], -24, 24), np.log1p(np.abs(means[0] - means[1]))]
    return np.hstack([features, feature_rows(columns)])


def _best_links(note: Ints, scores: Floats, notes: int) -> tuple[Bools, Floats]:
    """Whether each link is the best at its note, and the best score among the others there."""
    first, second = np.full((2, notes), _NO_RIVAL, scores.dtype)
    np.maximum.at(first, note, scores)
    best = scores == first[note]
    np.maximum.at(second, note[~best], scores[~best])
    return best, np.where(best, second[note], first[note])


def successors(texture: Texture) -> list[int]:
    """The note that follows each note, or -1; the surest links are made first."""
    networks = load_perceptrons(WEIGHTS)
    links = possible_links(texture)
    features = link_features(texture, links)
    scores = networks["first"](features)
    kept = promising(scores)
    links = Links(links.before[kept], links.after[kept])
    scores = networks["second"](context_features(texture, links, features[kept], scores[kept]))
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -2)]
    following, has_predecessor = [-1] * len(texture.pitch), [False] * len(texture.pitch)
    for before, after in zip(*(side[order].tolist() for side in links), strict=True):
        if following[before] < 0 and not has_predecessor[after]:
            following[before], has_predecessor[after] = after, True
    return following
