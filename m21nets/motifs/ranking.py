"""Rating each candidate as a motif, and choosing a short list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.motifs.candidates import Candidates
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import UPRIGHT
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import Features, Networks, logistic
from m21nets.numeric.ragged import window_sums
from m21nets.repeats.sections import Section
from m21nets.score.intervals import STEP

_NOTES_PER_MOTIF = 250
_FEWEST, _MOST = 3, 12  # motifs in a list
_WEAK = 0.2  # a score
_MOST_SHARED = 0.3  # of a motif's notes, with better motifs
_TRANSFORMED_PENALTY = 0.2  # of the score
_MOST_OF_A_SECTION = 0.75  # a figure that fills more of a section is that section
_LONGEST_SPAN = 99  # quarter notes
_RHYTHM_ALLOWANCE = 0.25  # the share of a copy whose rhythm may change at no cost in bits
_FEWEST_COPIES = 0.1  # keeps a saving above zero where all the copies lie in repeats


def rate_candidates(
    melodies: Melodies, salience: Salience, candidates: Candidates, networks: Networks
) -> Floats:
    """How closely each is expected to agree with a motif that an analyst would mark."""
    scores = logistic(networks["motifs"](candidate_features(melodies, salience, candidates)))
    # A motif is best searched for in the form in which it first appears.
    earliest = candidates.earliest
    other_form = candidates.matches.form[earliest] != UPRIGHT
    transformed = other_form | (candidates.similarity.other_speed[earliest] > 0)
    return np.where(candidates.counts > 1, scores * (1 - _TRANSFORMED_PENALTY * transformed), 0)


class _Averager:
    """Means for each candidate: over its matches, and over the intervals of its seed."""

    def __init__(self, melodies: Melodies, candidates: Candidates) -> None:
        self._seeds, self._seed = candidates.seeds, candidates.matches.seed
        self._weight = melodies.weight[candidates.matches.first]
        # How many matches each has, those in a repeated passage counting once.
        self.distinct: Floats = np.bincount(self._seed, self._weight).astype(float)

    def over_matches(self, values: Floats | Ints | Bools) -> Floats:
        return np.bincount(self._seed, self._weight * values) / self.distinct

    def over_seed(self, values: Floats | Ints | Bools) -> Floats:
        intervals = self._seeds.length - 1
        means: Floats = window_sums(values, self._seeds.first, intervals) / intervals
        return means


def candidate_features(melodies: Melodies, salience: Salience, candidates: Candidates) -> Features:
    """What the ranking network reads of each candidate."""
    average = _Averager(melodies, candidates)
    return (
        _figure_features(melodies, candidates, average)
        | _frequency_features(melodies, candidates, average)
        | _salience_features(melodies, salience, candidates, average)
        | _consistency_features(melodies, candidates, average)
        | _placement_features(melodies, candidates, average)
    )


def _figure_features(melodies: Melodies, candidates: Candidates, average: _Averager) -> Features:
    """The figure itself, and the piece that it stands in."""
    seeds, clock = candidates.seeds, melodies.clock
    bars = (clock[seeds.last] - clock[seeds.first]) / melodies.bar_length[seeds.first]
    ioi = np.log2(melodies.ioi / melodies.pulse).clip(-3, 3)
    mean_ioi = average.over_seed(ioi)
    ioi_variance = np.maximum(average.over_seed(ioi**2) - mean_ioi**2, 0)
    return {
        "notes": np.log(seeds.length),
        "bars": np.log(bars),
        "bits": np.log1p(average.over_seed(melodies.interval_bits) * (seeds.length - 1)),
        "repeated notes": average.over_seed(melodies.semitones == 0),
        "steps": average.over_seed(np.abs(melodies.interval) == STEP),
        "inter-onset interval": mean_ioi,
        "variety of rhythm": np.sqrt(ioi_variance),
        "size of the piece": melodies.log_size[seeds.first],
        "homophony": melodies.homophony[seeds.first],
        "performed": melodies.performed[seeds.first],
    }


def _frequency_features(melodies: Melodies, candidates: Candidates, average: _Averager) -> Features:
    """How much of the music it accounts for, in notes and in bits."""
    seeds, seed, similarity = candidates.seeds, candidates.matches.seed, candidates.similarity
    distinct, piece_size = average.distinct, melodies.log_size[seeds.first]
    coverage = np.log(distinct * seeds.length)
    # Written as a changed copy, a match saves the bits that it keeps and pays for the others.
    figure_bits = average.over_seed(melodies.figure_bits) * (seeds.length - 1)
    kept = np.minimum(similarity.sizes, similarity.size_and_rhythm + _RHYTHM_ALLOWANCE)
    pointer_bits = np.log2(len(melodies) / distinct)
    saved = np.maximum(figure_bits[seed] * (2 * kept - 1) - pointer_bits[seed], 0)
    saving = np.log1p(average.over_matches(saved) * np.maximum(distinct - 1, _FEWEST_COPIES))
    # The matches of a seed are in order of place, and so of line.
    line = melodies.line[candidates.matches.first]
    new_line = np.ones(len(line), bool)
    new_line[1:] = (line[1:] != line[:-1]) | (seed[1:] != seed[:-1])
    return {
        "occurrences": np.log(candidates.counts),
        "distinct occurrences": np.log(distinct),
        "only twice": candidates.counts == 2,
        "lines": np.log(np.bincount(seed, new_line)),
        "coverage of the piece": coverage - piece_size,
        "coverage beside the best": coverage - coverage.max(),
        "saving for the size of the piece": saving - piece_size,
        "saving beside the best": saving - saving.max(),
    }


def _salience_features(
    melodies: Melodies, salience: Salience, candidates: Candidates, average: _Averager
) -> Features:
    """How its notes were rated, on average and where it first appears."""
    span = salience.span_features(candidates.matches.first, candidates.matches.last)
    log_odds = {name: span[name] for name in ("begins a motif", "ends a motif", "lies in a motif")}
    fit = average.over_matches(np.sum(list(log_odds.values()), axis=0))
    earliest = candidates.earliest
    features: Features = {"salience beside the best": fit - fit.max()}
    for name, column in span.items():
        features[f"mean: {name}"] = average.over_matches(column)
    for name, column in log_odds.items():
        features[f"mean probability: {name}"] = average.over_matches(logistic(column))
    for name in (*log_odds, "boundaries within"):
        features[f"earliest: {name}"] = span[name][earliest]
    return features


def _consistency_features(
    melodies: Melodies, candidates: Candidates, average: _Averager
) -> Features:
    """How alike its matches are, and whether the likeness goes on past their ends."""
    seed, form, first, last = candidates.matches
    similarity, mean = candidates.similarity, average.over_matches
    interval, rhythm = melodies.interval, melodies.rhythm
    before_seed, seed_last = candidates.seeds.first[seed] - 1, candidates.seeds.last[seed]
    return {
        "probability of the matches": mean(candidates.probability),
        "same sizes": mean(similarity.sizes),
        "same rhythm": mean(similarity.rhythm),
        "same head": mean(similarity.head),
        "same tail": mean(similarity.tail),
        "same last size": mean(similarity.last_size),
        "other forms": mean(form != UPRIGHT),
        "same interval before": mean(interval[first - 1] == interval[before_seed]),
        "same rhythm before": mean(rhythm[first - 1] == rhythm[before_seed]),
        "same interval after": mean(interval[last] == interval[seed_last]),
        "same rhythm after": mean(rhythm[last] == rhythm[seed_last]),
    }


def _placement_features(melodies: Melodies, candidates: Candidates, average: _Averager) -> Features:
    """Where it stands in the bar, in the texture and in the piece."""
    _, _, first, last = candidates.matches
    mean, clock = average.over_matches, melodies.clock
    time = np.minimum(clock[last] + melodies.duration[last] - clock[first], _LONGEST_SPAN)
    bars = mean(time / melodies.bar_length[first])
    to_next = first[1:] - last[:-1]
    followed_at_once = np.append((to_next == 0) | (to_next == 1), False)
    earliest = candidates.matches.take(candidates.earliest)
    solo = melodies.above + melodies.below == 0
    earliest_solo = window_sums(solo, earliest.first, earliest.length) / earliest.length
    accompanied_after = ~solo.take(earliest.last + 1, mode="clip")
    latest_progress = np.maximum.reduceat(melodies.progress[first], candidates.edges[:-1])
    return {
        "distance from whole bars": np.abs(bars - np.rint(bars)),
        "back to back": mean(followed_at_once),
        "strength of the first note": mean(melodies.strength[first]),
        "strength of the last note": mean(melodies.strength[last]),
        "height": mean(melodies.height[first]),
        "opens the piece": melodies.bars_elapsed[earliest.first] == 0,
        "earliest: bars elapsed": np.log1p(melodies.bars_elapsed[earliest.first]),
        "earliest: progress": melodies.progress[earliest.first],
        "earliest: solo": earliest_solo,
        "earliest: solo, then accompanied": earliest_solo * accompanied_after,
        "spread through the piece": latest_progress - melodies.progress[earliest.first],
    }


def within_sections(melodies: Melodies, candidates: Candidates, sections: list[Section]) -> Bools:
    """Whether each candidate is a section itself, or comes back only because a section does."""
    within = np.zeros(len(candidates), bool)
    if not sections:
        return within
    seed, _, first, last = candidates.matches
    chord = melodies.chord[(first + last) // 2]
    for section in sections:
        starts, ends = np.transpose(section.spans)
        span = starts.searchsorted(chord, "right") - 1
        inside = (span >= 0) & (chord <= ends[span])
        visits = np.zeros((len(candidates), len(starts)), bool)
        visits[seed[inside], span[inside]] = True
        within |= visits.sum(axis=1) == candidates.counts  # each match in a span of its own
        fills = inside & (last - first > _MOST_OF_A_SECTION * (ends - starts)[span])
        within |= 2 * np.bincount(seed, fills) >= candidates.counts
    return within


def usual_count(notes: int, pieces: int) -> int:
    """How many motifs to list for so many notes of distinct music, in so many pieces."""
    fewest = _FEWEST + pieces.bit_length() - 1  # one more for each doubling of the pieces
    return min(max(round(notes / _NOTES_PER_MOTIF), fewest), _MOST)


class Choice(NamedTuple):
    """A motif of the list, and the candidates, best first, that cover much the same notes."""

    pattern: Pattern
    displaced: list[int]


def shortlist(
    melodies: Melodies,
    given: Sequence[Pattern],
    candidates: Candidates,
    scores: Floats,
    most: int,
    min_count: int,
    weak_too: bool,
) -> list[Choice]:
    """The `given` patterns and the best candidates, as far as they cover different notes."""
    choices: list[Choice] = []
    owner = np.full(len(melodies), -1)  # the index of the choice that first covered each place

    def main_owner(places: Ints) -> int | None:
        owners = owner[places]
        taken = owners[owners >= 0]
        return int(np.bincount(taken).argmax()) if len(taken) > _MOST_SHARED * len(owners) else None

    def choose(pattern: Pattern) -> None:
        if pattern.recurs and len(pattern.occurrences) >= min_count:
            places = pattern.places()
            owner[places[owner[places] < 0]] = len(choices)
            choices.append(Choice(pattern, []))

    for pattern in given:
        if main_owner(pattern.places()) is None:
            choose(pattern)
    places, earliest = candidates.places(), candidates.matches.take(candidates.earliest)
    for seed in np.argsort(-scores, kind="stable").tolist():
        if scores[seed] <= (0 if weak_too or not choices else _WEAK):
            break
        rival = main_owner(places[seed])
        if rival is None:
            owners = set(owner[earliest.first[seed] : earliest.last[seed] + 1].tolist())
            if len(owners) == 1 and -1 not in owners:  # it first appears as a fragment
                rival = owners.pop()
        if rival is not None:
            choices[rival].displaced.append(seed)
        elif len(choices) < most:
            choose(candidates.pattern(seed, scores[seed]))
    return sorted(choices, key=lambda choice: -choice.pattern.score)
