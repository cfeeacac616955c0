"""How likely each bar is to begin a phrase, and the best way to divide a passage."""

from collections.abc import Callable, Sequence

import numpy as np

from m21nets.form.bars import Bars
from m21nets.form.similarity import ALIKE, Match
from m21nets.numeric.arrays import Floats

# Log odds that a phrase begins; corpus_scripts/form_model/fit_boundaries.py prints these.
WEIGHTS = {
    "bias": -3.0,
    "pause": 0.4,
    "melody pause": 0.4,
    "rest": 1.0,
    "long note in the bar": -0.3,
    "new texture in 1 bar": 0.3,
    "new texture in 2 bars": 0.3,
    "new texture in 4 bars": 0.3,
    "match starts": 1.5,
    "match stops": 0.7,
    "opening recurs": 1.0,
    "repetition starts": 1.0,
    "new key": 0.3,
    "full cadence just before": 1.5,
    "full cadence in the bar": 0.7,
    "half cadence just before": 1.0,
    "half cadence in the bar": -0.3,
}
_FERMATA, _DOUBLE_BAR, _REPEAT_SIGN, _WITHIN_ENDING = 4.0, 3.0, 6.0, -4.0
_FULL_MATCH = 8  # bars; a longer match marks its ends no more clearly
_CLEAR_MATCH = 0.75  # the similarity at which two passages should be divided alike
# What it costs a phrase to have 1, 2, 3... bars, in log odds.
_PHRASE_COSTS = (4.0, 1.4, 1.3, 0.0, 1.0, 0.9, 1.2, 0.7, 1.8, 2.0, 2.6, 2.6)
_PHRASE_BONUS = 0.8  # for a cut that is only as likely as one in three bars


def boundary_cues(bars: Bars, matches: Sequence[Match]) -> dict[str, Floats]:
    """The evidence of the notes that a phrase begins at each bar, by the names in `WEIGHTS`."""
    count = len(bars.start)
    starts, stops, opening, repetition = ([0.0] * (count + 1) for _ in range(4))
    for match in matches:
        weight = min(match.bars / _FULL_MATCH, 1) * (match.similarity - ALIKE) / (1 - ALIKE)
        marks = [(starts, match.first), (starts, match.later_first)]
        marks += [(stops, match.stop), (stops, match.later_stop)]
        if match.first == 0:
            marks.append((opening, match.later_first))
        if match.lag >= 4 and match.lag - 2 <= match.bars < 2 * match.lag:
            marks.append((repetition, match.later_first))
        for cue, bar in marks:
            cue[bar] = max(cue[bar], weight)
    key = 2 * bars.tonic + bars.minor
    return {
        "bias": np.ones(count),
        "pause": bars.pause,
        "melody pause": bars.melody_pause,
        "rest": bars.rest,
        "long note in the bar": np.roll(bars.melody_pause, -1),
        "new texture in 1 bar": texture_change(bars.texture, 1),
        "new texture in 2 bars": texture_change(bars.texture, 2),
        "new texture in 4 bars": texture_change(bars.texture, 4),
        "match starts": np.array(starts[:-1]),
        "match stops": np.array(stops[:-1]),
        "opening recurs": np.array(opening[:-1]),
        "repetition starts": np.array(repetition[:-1]),
        "new key": 1.0 * (key != np.roll(key, 1)),
        "full cadence just before": np.roll(bars.full_cadence, 1),
        "full cadence in the bar": bars.full_cadence,
        "half cadence just before": np.roll(bars.half_cadence, 1),
        "half cadence in the bar": bars.half_cadence,
    }


def texture_change(texture: Floats, reach: int) -> Floats:
    """How far the mean texture of some bars from each bar on lies from that of those before."""
    count = len(texture)
    totals = np.zeros((count + 1, texture.shape[1]))
    texture.cumsum(axis=0, out=totals[1:])
    here = np.arange(1, count)
    low, high = np.maximum(here - reach, 0), np.minimum(here + reach, count)
    before = (totals[here] - totals[low]) / (here - low)[:, None]
    after = (totals[high] - totals[here]) / (high - here)[:, None]
    return np.append(0, np.sqrt(np.square(after - before).sum(axis=1)))


def boundary_strength(bars: Bars, matches: Sequence[Match]) -> Floats:
    """The log odds that a phrase begins at each bar, from the notes and the signs."""
    strength = sum(WEIGHTS[name] * cue for name, cue in boundary_cues(bars, matches).items())
    # A passage and its return are divided alike: each bar takes the mean of its counterparts.
    totals, counts = np.array(strength), np.ones(len(bars.start))
    for match in matches:
        if match.similarity >= _CLEAR_MATCH and match.bars > 4 and match.lag >= 4:
            early = slice(match.first + 1, match.stop)
            late = slice(match.later_first + 1, match.later_stop)
            for own, other in ((early, late), (late, early)):
                totals[own] += strength[other]
                counts[own] += 1
    shared = np.maximum(totals / counts, (totals / counts + strength) / 2)
    repeats = bars.repeat_start | bars.repeat_end
    signs = np.select(
        [repeats, bars.ending, bars.fermata, bars.double_bar],
        [_REPEAT_SIGN, _WITHIN_ENDING, _FERMATA, _DOUBLE_BAR],
    )
    result: Floats = shared + signs
    return result


def phrase_starts(strength: Floats, first: int, stop: int) -> list[int]:
    """The bars at which the phrases of a passage begin."""
    gains = (strength[first:stop] + _PHRASE_BONUS).tolist()
    places = range(first, stop)
    return best_cuts(places, gains, stop, lambda bars: _PHRASE_COSTS[bars - 1], len(_PHRASE_COSTS))


def best_cuts(
    places: Sequence[int],
    gains: Sequence[float],
    stop: int,
    cost: Callable[[int], float],
    longest: int,
) -> list[int]:
    """The first place and those others whose gains, less the costs of the lengths, sum highest.

    >>> best_cuts([0, 2, 4, 6], [0, 1, 1, -1], 8, lambda bars: abs(bars - 4), 8)
    [0, 4]
    """
    places, gains = [*places, stop], [*gains, 0.0]
    totals, previous = [0.0], [0]
    for index in range(1, len(places)):
        best, source = -np.inf, index - 1
        for earlier in range(index - 1, -1, -1):
            length = places[index] - places[earlier]
            if length > longest and earlier < index - 1:
                break
            if (total := totals[earlier] - cost(length)) > best:
                best, source = total, earlier
        totals.append(best + gains[index])
        previous.append(source)
    cuts, index = [], len(places) - 1
    while index:
        index = previous[index]
        cuts.append(places[index])
    return cuts[::-1]
