"""How likely each bar is to begin a phrase, or a section."""

from collections.abc import Mapping, Sequence

import numpy as np

from m21nets.form.bars import PHRASE, Bars, is_single_line
from m21nets.form.similarity import ALIKE, Match
from m21nets.numeric.arrays import Bools, Floats, Ints

# Logistic regressions, whose weights corpus_scripts/form_model/fit_boundaries.py prints.
SECTION_WEIGHTS = {
    "bias": -3.29,
    "single line": -0.58,
    "phrase": 0.44,
    "phrase 4 bars on": 0.11,
    "pause": 0.20,
    "rest": -0.71,
    "upbeat": 0.36,
    "still bar": 0.85,
    "still bar before": -1.02,
    "tonic chord before": -0.41,
    "tonic chord before a pause": 0.23,
    "full cadence before": 0.45,
    "new texture for 4 bars": 0.17,
    "more change than usual": 0.67,
    "new key": 0.29,
    "long match starts": 0.40,
    "long match stops": 0.32,
    "long match has just stopped": 0.55,
    "long match starts next": -0.41,
    "within a long match": -0.25,
}
PHRASE_WEIGHTS = {
    "match starts": 1.68,
    "match stops": 0.85,
    "opening recurs": 1.96,
    "repetition starts": 0.52,
    "bias": -1.76,
    "pause": 0.24,
    "slowing": 0.74,
    "single line": 1.11,
    "pause in a single line": 0.81,
    "next pause in a single line": -0.77,
    "new texture": 0.24,
    "new texture for 2 bars": -0.34,
    "tonic bass": 0.61,
    "dominant bass before": 0.24,
    "full cadence before": 2.79,
    "full cadence": -0.99,
    "half cadence before": 2.07,
    "half cadence": -0.54,
    "like the bar after": 1.71,
    "like the bar before": -1.63,
    "like 2 bars on": 0.99,
    "like 2 bars back": -0.49,
    "bar before like 2 bars on": -1.78,
    "bar after like 2 bars on": 0.75,
    "like 4 bars on": 0.89,
    "like 4 bars back": 0.85,
    "bar before like 4 bars on": -1.02,
}
_FERMATA, _DOUBLE_BAR, _REPEAT_SIGN, _WITHIN_ENDING = 4.0, 3.0, 6.0, -1.5  # log odds
_DOMINANT = 7  # semitones above the tonic
_LEAST_CHANGE = 0.1  # of texture
_USUAL_LIKENESS = 0.5
_LONG_MATCH = 6  # bars
_FULL_MATCH = 8  # bars; a longer match marks its ends no more clearly
_CLEAR_MATCH = 0.75  # the similarity at which two passages should be divided alike


def phrase_cues(bars: Bars, similarity: Floats, matches: Sequence[Match]) -> dict[str, Floats]:
    """The evidence that a phrase begins at each bar, by the names in `PHRASE_WEIGHTS`."""
    count = len(bars.start)
    single_line = float(is_single_line(bars))
    degree = (bars.first_bass - bars.tonic) % 12
    next_bar, second_bar, fourth_bar = (_likeness_ahead(similarity, lag) for lag in (1, 2, 4))
    return _match_cues(matches, count) | {
        "bias": np.ones(count),
        "pause": bars.pause,
        "slowing": bars.slowing,
        "single line": np.full(count, single_line),
        "pause in a single line": single_line * bars.pause,
        "next pause in a single line": single_line * _delayed(bars.pause, -1),
        "new texture": _texture_change(bars.texture, 1),
        "new texture for 2 bars": _texture_change(bars.texture, 2),
        "tonic bass": 1.0 * (degree == 0),
        "dominant bass before": _delayed(1.0 * (degree == _DOMINANT), 1),
        "full cadence before": _delayed(bars.full_cadence, 1),
        "full cadence": bars.full_cadence,
        "half cadence before": _delayed(bars.half_cadence, 1),
        "half cadence": bars.half_cadence,
        # A phrase tends to open with an idea that it repeats, and that has not just been heard.
        "like the bar after": next_bar,
        "like the bar before": _delayed(next_bar, 1),
        "like 2 bars on": second_bar,
        "like 2 bars back": _delayed(second_bar, 2),
        "bar before like 2 bars on": _delayed(second_bar, 1),
        "bar after like 2 bars on": _delayed(second_bar, -1),
        "like 4 bars on": fourth_bar,
        "like 4 bars back": _delayed(fourth_bar, 4),
        "bar before like 4 bars on": _delayed(fourth_bar, 1),
    }


def _delayed(values: Floats, bars: int) -> Floats:
    """Each bar's value moved so many bars later, with 0 where there is none to move."""
    padding = np.zeros(abs(bars))
    padded = np.concatenate([padding, values, padding])
    return padded[abs(bars) - bars :][: len(values)]


def _likeness_ahead(similarity: Floats, lag: int) -> Floats:
    """How much more than usual each bar is like the one so many bars on, at any pitch."""
    likeness = similarity.diagonal(lag, 1, 2).max(axis=0) - _USUAL_LIKENESS
    return np.append(likeness, np.zeros(similarity.shape[1] - len(likeness)))


def _match_cues(matches: Sequence[Match], count: int) -> dict[str, Floats]:
    starts, stops, opening, repetition = ([0.0] * (count + 1) for _ in range(4))
    for match in matches:
        weight = min(match.bars / _FULL_MATCH, 1) * (match.similarity - ALIKE) / (1 - ALIKE)
        marks = [(starts, match.first), (starts, match.later_first)]
        marks += [(stops, match.stop), (stops, match.later_stop)]
        if match.first == 0:
            marks.append((opening, match.later_first))
        if match.lag >= PHRASE and match.lag - PHRASE // 2 <= match.bars < 2 * match.lag:
            marks.append((repetition, match.later_first))
        for cue, bar in marks:
            cue[bar] = max(cue[bar], weight)
    names = "match starts", "match stops", "opening recurs", "repetition starts"
    return dict(zip(names, np.array([starts, stops, opening, repetition])[:, :-1], strict=True))


def _texture_change(texture: Floats, reach: int) -> Floats:
    """How far the mean texture of some bars from each bar on lies from that of those before."""
    count = len(texture)
    totals = np.zeros((count + 1, texture.shape[1]))
    texture.cumsum(axis=0, out=totals[1:])
    here = np.arange(1, count)
    low, high = np.maximum(here - reach, 0), np.minimum(here + reach, count)
    before = (totals[here] - totals[low]) / (here - low)[:, None]
    after = (totals[high] - totals[here]) / (high - here)[:, None]
    return np.append(0, np.sqrt(np.square(after - before).sum(axis=1)))


def section_cues(bars: Bars, matches: Sequence[Match], phrase_odds: Floats) -> dict[str, Floats]:
    """The evidence that more than a phrase begins, by the names in `SECTION_WEIGHTS`."""
    count = len(bars.start)
    long = [match for match in matches if min(match.bars, match.lag) >= _LONG_MATCH]
    edges = np.array([match[:4] for match in long], np.intp).reshape(-1, 2)  # of each passage
    weight = np.repeat([match.bars * (match.similarity - ALIKE) for match in long], 2)
    starting, stopping = (np.bincount(edge, weight, count + 1)[:-1] for edge in edges.T)
    under_way = np.abs((starting - stopping).cumsum() - starting)
    starts, stops, within = np.log1p([starting, stopping, under_way])
    keys = np.eye(24)[2 * bars.tonic + bars.minor]
    closed = 1.0 * (bars.lowest == np.roll(bars.tonic, 1)[:, None]).any(axis=1)
    single_line = float(is_single_line(bars))
    change = _texture_change(bars.texture, 4)
    silent = 1.0 * (bars.attacks <= 1)
    return {
        "bias": np.ones(count),
        "single line": np.full(count, single_line),
        "phrase": phrase_odds,
        "phrase 4 bars on": _delayed(phrase_odds, -4),
        "pause": bars.pause,
        "rest": bars.rest,
        "upbeat": 1.0 * (bars.start < bars.downbeat),
        "still bar": silent,
        "still bar before": _delayed(silent, 1),
        "tonic chord before": closed,
        "tonic chord before a pause": closed * bars.pause,
        "full cadence before": _delayed(bars.full_cadence, 1),
        "new texture for 4 bars": change,
        "more change than usual": change / (change.mean() + _LEAST_CHANGE),
        "new key": _texture_change(keys, 4),
        "long match starts": starts,
        "long match stops": stops,
        "long match has just stopped": _delayed(stops, 1),
        "long match starts next": _delayed(starts, -1),
        "within a long match": within,
    }


def weigh(
    cues: Mapping[str, Floats | Ints | Bools | float], weights: Mapping[str, float]
) -> Floats:
    """The weighted sum of some named cues."""
    return np.asarray(sum(weights[name] * cue for name, cue in cues.items()))


def ahead(flags: Bools, bars: int) -> Floats:
    """For each bar, the share of so many from there on for which something holds."""
    return np.convolve(flags, np.full(bars, 1 / bars))[bars - 1 :]


def shared_by_repeats(odds: Floats, matches: Sequence[Match]) -> Floats:
    """A passage and its return should be divided alike: each bar borrows from its counterparts."""
    totals, counts = odds.copy(), np.ones(len(odds))
    for match in matches:
        if match.similarity >= _CLEAR_MATCH and match.bars > PHRASE and match.lag >= PHRASE:
            early = slice(match.first + 1, match.stop)
            late = slice(match.later_first + 1, match.later_stop)
            for own, other in ((early, late), (late, early)):
                totals[own] += odds[other]
                counts[own] += 1
    means = totals / counts
    shared: Floats = np.maximum(means, (means + odds) / 2)
    return shared


def sign_odds(bars: Bars) -> Floats:
    """What the signs of the score add to the log odds of a boundary."""
    signs = [bars.repeat_start | bars.repeat_end, bars.ending, bars.fermata, bars.double_bar]
    return np.select(signs, [_REPEAT_SIGN, _WITHIN_ENDING, _FERMATA, _DOUBLE_BAR])
