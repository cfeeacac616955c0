"""Deciding which of the runs of notes that resemble a seed are occurrences of it."""

import numpy as np

from m21nets.motifs.candidates import Candidates
from m21nets.motifs.comparing import Similarity, compare
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import INVERTED, RETROGRADE, UPRIGHT, Matches, Scanner
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import Features, Networks, logistic
from m21nets.numeric.ragged import window_sums

_CELLS_AT_ONCE = 1 << 19  # seeds times places, which bounds the memory
_LEAST_ENTRY, _LEAST_MATCH = 0.45, 0.35  # the probabilities from which a match is accepted
# The bits beyond chance that make a copy certain: a literal one, in another form, a looser one.
_SURE_LITERAL, _SURE_TRANSFORMED, _SURE_LOOSE = 0, 6, 14
_LEAST_SIZES = 0.7  # the share of intervals that a loose copy keeps
_GRADES = 8  # into which each measure is rounded when matches are ranked against their rivals
_SAME_PHASE = 0.01
_WIDEST_SHIFT = 36  # semitones
# The features of a span, from `Salience.span_features`, by what they describe.
_BOUNDARIES = "begins a motif", "ends a motif"
_BODY = "lies in a motif", "boundaries within"
_TEXTURE = "notes above", "simultaneous notes"


def find_occurrences(
    scanner: Scanner, seeds: Seeds, networks: Networks, *, subject: bool = False
) -> Candidates:
    """Every seed with the places where it recurs; for a `subject`, with its complete entries."""
    size = max(_CELLS_AT_ONCE // len(scanner.melodies), 1)
    batches = (seeds.take(slice(n, n + size)) for n in range(0, len(seeds.first), size))
    return Candidates.join([_match(scanner, batch, networks, subject) for batch in batches])


def _match(scanner: Scanner, seeds: Seeds, networks: Networks, subject: bool) -> Candidates:
    melodies, matches = scanner.melodies, scanner.scan(seeds)
    similarity = compare(melodies, seeds, matches)
    features = match_features(melodies, scanner.salience, seeds, matches, similarity, subject)
    probability = logistic(networks["entries" if subject else "matches"](features))
    sure = _beyond_doubt(melodies, seeds, matches, similarity)
    itself = sure & (matches.first == seeds.first[matches.seed])
    priority = probability + sure + itself
    kept = _disjoint(matches, priority, _LEAST_ENTRY if subject else _LEAST_MATCH, len(melodies))
    probability = np.maximum(probability, sure)
    return Candidates(melodies, seeds, matches.take(kept), probability[kept], similarity.take(kept))


def match_features(
    melodies: Melodies,
    salience: Salience,
    seeds: Seeds,
    matches: Matches,
    similarity: Similarity,
    subject: bool = False,
) -> Features:
    """What is known of each match. An entry of a `subject` counts in any texture and context."""
    seed, form, first, last = matches
    seed_first, seed_last, seed_length = seeds.first[seed], seeds.last[seed], seeds.length[seed]
    span = salience.span_features(first, last)
    of_seeds = salience.span_features(seeds.first, seeds.last)
    seed_span = {name: column[seed] for name, column in of_seeds.items()}

    def differences(names: tuple[str, ...]) -> Features:
        return {f"difference in {name}": np.abs(span[name] - seed_span[name]) for name in names}

    def in_phase(unit: str, phase: Floats) -> Features:
        apart = np.array([phase[first] - phase[seed_first], phase[last] - phase[seed_last]])
        begins, ends = np.abs(apart - np.rint(apart)) < _SAME_PHASE
        return {f"begins alike in the {unit}": begins, f"ends alike in the {unit}": ends}

    def doublings(values: Floats, here: Ints, there: Ints) -> Floats:
        return np.minimum(np.abs(np.log2(values[here] / values[there])), 2)

    features: Features = {
        **similarity._asdict(),
        "same_bits": np.log1p(similarity.same_bits),
        "other_bits": np.log1p(similarity.other_bits),
        "time_ratio": np.minimum(np.abs(similarity.time_ratio), 1.5),
        "ratio of notes": np.log(matches.length / seed_length),
        "as many notes": matches.length == seed_length,
        "inverted": form == INVERTED,
        "retrograde": form >= RETROGRADE,
        "rivals": np.log1p(_rivals(melodies, len(seeds.first), matches, similarity)),
        **{name: span[name] for name in _BOUNDARIES + _BODY},
        **differences(_BODY),
        **in_phase("bar", melodies.bar_phase),
        **in_phase("half bar", 2 * melodies.bar_phase),
        **in_phase("beat", melodies.beat_phase),
        "performed": melodies.performed[first],
    }
    if subject:
        return features
    interval, elapsed = melodies.interval, melodies.bars_elapsed
    shift = melodies.pitch[first] - melodies.pitch[seed_first]
    seed_time = melodies.clock[seed_last] - melodies.clock[seed_first]
    return features | {
        "notes in the seed": np.log(seed_length),
        **{name: span[name] for name in _TEXTURE},
        **{f"seed: {name}": column for name, column in seed_span.items()},
        **differences(_TEXTURE),
        "change of last duration": doublings(melodies.duration, last, seed_last),
        "change of time after": doublings(melodies.ioi, last, seed_last),
        "change of time before": doublings(melodies.ioi, first - 1, seed_first - 1),
        "same interval before": interval[first - 1] == interval[seed_first - 1],
        "same interval after": interval[last] == interval[seed_last],
        "same pitch class": (shift % 12 == 0) & (form == UPRIGHT),
        "transposition": np.minimum(np.abs(shift), _WIDEST_SHIFT),
        "same part": melodies.part[first] == melodies.part[seed_first],
        "bars apart": np.log1p(np.abs(elapsed[first] - elapsed[seed_first])),
        "bars in the seed": np.log(seed_time / melodies.bar_length[seed_first]),
        "homophony": melodies.homophony[first],
    }


def _rivals(melodies: Melodies, seeds: int, matches: Matches, similarity: Similarity) -> Floats:
    """How many matches of the same seed are at least as close. Among many, one means less."""
    measures = similarity.sizes, similarity.rhythm, similarity.contour
    perfect = _GRADES * len(measures)
    distance = perfect - np.rint(_GRADES * sum(measures)).astype(np.intp)
    histograms = np.zeros((seeds, perfect + 1))  # by seed, then distance
    np.add.at(histograms, (matches.seed, distance), melodies.weight[matches.first])
    as_close: Floats = histograms.cumsum(axis=1)[matches.seed, distance]
    return as_close


def _beyond_doubt(
    melodies: Melodies, seeds: Seeds, matches: Matches, similarity: Similarity
) -> Bools:
    """The seeds themselves, and faithful copies, in any form, of those too unusual for chance."""
    seed, form, first, _ = matches
    same_rhythm = np.maximum(similarity.scaled_rhythm, similarity.rhythm) == 1
    same_sizes = similarity.sizes == 1
    same_speed = (similarity.rhythm == 1) & (similarity.other_speed == 0)
    # A tonal answer alters some intervals by a step; one changed note alters two of them.
    changes = np.rint((1 - similarity.sizes) * (seeds.length[seed] - 1))
    few_changes = (similarity.near_sizes == 1) | (changes <= 2)
    altered = same_rhythm & (similarity.sizes > _LEAST_SIZES) & few_changes
    needed_bits = np.full(len(seed), np.inf)
    needed_bits[same_sizes | altered] = _SURE_LOOSE
    needed_bits[same_sizes & same_rhythm] = _SURE_TRANSFORMED
    needed_bits[same_sizes & same_speed & (form == UPRIGHT)] = _SURE_LITERAL

    # Chance would give such a copy once in 2**surplus pieces of this size.
    rhythm_bits = melodies.figure_bits - melodies.interval_bits
    seed_rhythm_bits = window_sums(rhythm_bits, seeds.first, seeds.length - 1)[seed]
    surplus = similarity.same_bits + same_rhythm * seed_rhythm_bits - np.log2(len(melodies))
    as_many_notes = matches.length == seeds.length[seed]
    sure: Bools = as_many_notes & ((surplus > needed_bits) | (first == seeds.first[seed]))
    return sure


def _disjoint(matches: Matches, priority: Floats, least: float, places: int) -> Ints:
    """The matches above the `least` priority, less those that overlap a better one of their seed.

    One may begin on the note on which another ends.
    """
    likely = np.flatnonzero(priority > least)
    likely = likely[np.lexsort((-priority[likely], matches.seed[likely]))]
    accepted, current_seed, taken = [], -1, bytearray()
    seeds, _, firsts, lasts = (column.tolist() for column in matches.take(likely))
    for index, seed, first, last in zip(likely.tolist(), seeds, firsts, lasts, strict=True):
        if seed != current_seed:
            current_seed, taken = seed, bytearray(places)
        if taken.find(1, first, last) < 0:
            taken[first:last] = b"\1" * (last - first)
            accepted.append(index)
    return np.sort(np.array(accepted, np.intp))
