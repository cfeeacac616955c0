"""Which note follows which, where the source does not say.

Each note has a few possible predecessors. One network scores these links by pitch, time and
texture; a second scores them again, knowing their rivals and the likely notes on either side.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import Features, Perceptron, load_perceptrons
from m21nets.score.metre import pulse

WEIGHTS = Path(__file__).with_name("voice_links.npz")
_ENDED_BEFORE, _ENDED_AFTER = 16, 6  # how many notes are looked at, in the order of their ends
_PREDECESSORS = 6
_GAP_COST, _ANY_GAP_COST = 8, 3  # in semitones: for the logarithm of a rest, and for having one
_NEARBY = 3  # semitones
_OCTAVE = 12
# Scores are log-odds.
_NO_RIVAL = -8.0
_LEAST_FIRST_SCORE = -4.5  # most links fall below this, which spares the second network
_LEAST_SECOND_SCORE = -2.0


class Texture(NamedTuple):
    """Notes in order of onset, then pitch. The unit of time is their usual step."""

    onset: Floats
    end: Floats
    pitch: Ints
    performed: bool  # a note may still sound when the next of its line begins

    @classmethod
    def of(cls, onset: Floats, end: Floats, pitch: Ints, performed: bool) -> Texture:
        """Notes with times in any unit."""
        unit = pulse(onset, quantile=2 / 3)
        return cls(onset / unit, end / unit, pitch.astype(np.int64), performed)


class Links(NamedTuple):
    """Pairs of notes that might follow each other in one line."""

    before: Ints
    after: Ints


def successors(texture: Texture) -> list[int]:
    """The note that follows each note, or -1; the surest links are made first."""
    networks = load_perceptrons(WEIGHTS)
    links, features = promising_links(texture, networks["first"])
    scores = networks["second"](features)
    accepted = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > _LEAST_SECOND_SCORE)]
    following, has_predecessor = [-1] * len(texture.pitch), [False] * len(texture.pitch)
    for before, after in zip(*(side[accepted].tolist() for side in links), strict=True):
        if following[before] < 0 and not has_predecessor[after]:
            following[before], has_predecessor[after] = after, True
    return following


def promising_links(texture: Texture, first_network: Perceptron) -> tuple[Links, Features]:
    """The links that the first network lets through, and what the second reads of them."""
    links = possible_links(texture)
    features = link_features(texture, links)
    scores = first_network(features)
    kept = np.flatnonzero(scores > _LEAST_FIRST_SCORE)
    links = Links(links.before[kept], links.after[kept])
    features = {name: column.take(kept) for name, column in features.items()}
    return links, features | _context_features(texture, links, scores[kept])


def possible_links(texture: Texture) -> Links:
    """For each note, the few that are nearest in pitch among those that have just ended."""
    onset, end, pitch, performed = texture
    by_end = np.argsort(end, kind="stable")
    ended = np.searchsorted(end[by_end], onset, "right")
    # From here on, each note has a row, with a column for each note that might precede it.
    window = ended[:, None] + np.arange(-_ENDED_BEFORE, _ENDED_AFTER if performed else 0)
    before = by_end.take(window, mode="clip")
    usable = (window >= 0) & (window < len(onset)) & (onset[before] < onset[:, None])
    gap = np.abs(onset[:, None] - end[before])
    leap = np.abs(pitch[before] - pitch[:, None])
    distance = leap + _GAP_COST * np.log1p(gap) + _ANY_GAP_COST * (gap > 0)
    distance[~usable] = np.inf
    nearest = np.argsort(distance, axis=1, kind="stable")[:, :_PREDECESSORS]
    after, rank = np.nonzero(np.take_along_axis(usable, nearest, axis=1))
    return Links(before[after, nearest[after, rank]], after)


class _PianoRoll:
    """Counts the notes in any rectangle of time and pitch, from two summed-area tables.

    Time is a `moment`, the index of an onset time. Pitch is a `height` above the lowest note.
    Every range includes its lower bound and not its upper one.
    """

    def __init__(self, texture: Texture) -> None:
        times, self.moment = np.unique(texture.onset, return_inverse=True)
        self.end_moment = np.searchsorted(times, texture.end)
        self.height = texture.pitch - texture.pitch.min()
        self.top = int(self.height.max()) + 1
        self._shape = len(times) + 2, self.top + 1
        self._begun = self._summed_areas(self.moment)
        self._held = self._begun - self._summed_areas(self.end_moment)

    def _summed_areas(self, moment: Ints) -> Ints:
        """At [m, h], how many notes have a moment below m and a height below h."""
        rows, columns = self._shape
        cells = np.bincount((moment + 1) * columns + self.height + 1, minlength=rows * columns)
        counts = cells.reshape(self._shape)
        return counts.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def struck(self, first: Ints, stop: Ints, low: Ints | int, high: Ints | int) -> Ints:
        """How many notes begin in a range of moments and of heights."""
        under_high: Ints = self._begun[stop, high] - self._begun[first, high]
        under_low: Ints = self._begun[stop, low] - self._begun[first, low]
        return under_high - under_low

    def sounding(self, moment: Ints, low: Ints | int, high: Ints | int) -> Ints:
        """How many notes sound at a moment, in a range of heights."""
        counts: Ints = self._held[moment + 1, high] - self._held[moment + 1, low]
        return counts


def link_features(texture: Texture, links: Links) -> Features:
    """What the first network reads of each link."""
    onset, end, pitch, performed = texture
    before, after = links
    roll = _PianoRoll(texture)
    moment, height, top = roll.moment, roll.height, roll.top

    # Where each note stands among the others: at its onset, in its chord, and as it ends.
    above, below = roll.sounding(moment, height + 1, top), roll.sounding(moment, 0, height)
    chord_above = roll.struck(moment, moment + 1, height + 1, top)
    chord_below = roll.struck(moment, moment + 1, 0, height)
    above_at_end = roll.sounding(roll.end_moment - 1, height + 1, top)
    below_at_end = roll.sounding(roll.end_moment - 1, 0, height)

    def damped(counts: Ints, note: Ints) -> Floats:
        roots: Floats = np.sqrt(counts, dtype=np.float32)[note]
        return roots

    leap = pitch[after] - pitch[before]
    size = np.abs(leap)
    gap, step = onset[after] - end[before], onset[after] - onset[before]
    duration = np.log2(end - onset)
    # The rectangle that a link spans: other notes in it speak against the link.
    start, stop = moment[before], moment[after]
    low = np.minimum(height[before], height[after])
    high = np.maximum(height[before], height[after]) + 1
    near_low, near_high = np.maximum(low - _NEARBY, 0), np.minimum(high + _NEARBY, top)
    return {
        "performed": np.full(len(leap), performed),
        "leap": leap.clip(-2 * _OCTAVE, 2 * _OCTAVE),
        "size of leap": np.log1p(size),
        "unison": size == 0,
        "step or less": size <= 2,
        "octave": size == _OCTAVE,
        "legato": gap == 0,
        "rest": np.log1p(np.maximum(gap, 0)),
        "rest over inter-onset interval": np.maximum(gap / step, -2),
        "inter-onset interval": np.log2(step),
        "duration before": duration[before],
        "duration after": duration[after],
        "change of duration": np.minimum(np.abs(duration[after] - duration[before]), 1),
        "sounding above, before": damped(above, before),
        "sounding below, before": damped(below, before),
        "struck above, before": damped(chord_above, before),
        "struck below, before": damped(chord_below, before),
        "sounding above, at end of before": damped(above_at_end, before),
        "sounding below, at end of before": damped(below_at_end, before),
        "sounding above, after": damped(above, after),
        "sounding below, after": damped(below, after),
        "struck above, after": damped(chord_above, after),
        "struck below, after": damped(chord_below, after),
        "change of rank from top": np.minimum(np.abs(above[after] - above_at_end[before]), 2),
        "change of rank from bottom": np.minimum(np.abs(below[after] - below_at_end[before]), 2),
        "onsets passed": np.log1p(stop - start),
        "notes skipped": np.log1p(roll.struck(start + 1, stop, low, high)),
        "nearby notes skipped": np.log1p(roll.struck(start + 1, stop, near_low, near_high)),
        "struck between, after": np.log1p(roll.struck(stop, stop + 1, low, high)),
        "struck between, before": np.log1p(roll.struck(start, start + 1, low, high)),
        "sounding between": np.log1p(roll.sounding(stop, low, high)),
    }


def _context_features(texture: Texture, links: Links, scores: Floats) -> Features:
    """The first network's score of each link, its rivals, and how its line would go on."""
    pitch, duration = texture.pitch, np.log2(texture.end - texture.onset)
    features: Features = {"first score": scores}
    registers = []
    # A link is looked at in both directions of time, from its `near` note to its `far` one.
    for way, (near, far) in {"forwards": links, "backwards": links[::-1]}.items():
        is_best, rival = _best_links(near, scores, len(pitch))
        # The note to which the best link of each note leads in this direction, or itself.
        onward, onward_score = np.arange(len(pitch)), np.full(len(pitch), _NO_RIVAL)
        onward[near[is_best]], onward_score[near[is_best]] = far[is_best], scores[is_best]
        of_two_notes = (pitch + pitch[onward]) / 2
        of_four_notes = (of_two_notes + of_two_notes[onward[onward]]) / 2
        register, beyond = of_four_notes[far], onward[far]
        registers.append(register)
        features |= {
            f"best rival, {way}": rival,
            f"score of next link, {way}": onward_score[far],
            f"next leap, {way}": (pitch[beyond] - pitch[far]).clip(-_OCTAVE, _OCTAVE),
            f"leap over two links, {way}": np.log1p(np.abs(pitch[beyond] - pitch[near])),
            f"distance to register, {way}": np.log1p(np.abs(register - pitch[near])),
            f"change of duration over two links, {way}": np.minimum(
                np.abs(duration[beyond] - duration[near]), 1
            ),
        }
    shift = registers[0] - registers[1]
    features["shift of register"] = shift.clip(-2 * _OCTAVE, 2 * _OCTAVE)
    features["size of shift of register"] = np.log1p(np.abs(shift))
    return features


def _best_links(note: Ints, scores: Floats, notes: int) -> tuple[Bools, Floats]:
    """Whether each link is the best at its note, and the best score among the others there."""
    best, second_best = np.full((2, notes), _NO_RIVAL, scores.dtype)
    np.maximum.at(best, note, scores)
    is_best = scores == best[note]
    np.maximum.at(second_best, note[~is_best], scores[~is_best])
    return is_best, np.where(is_best, second_best[note], best[note])
