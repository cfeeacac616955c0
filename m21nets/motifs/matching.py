"""Deciding which of the stretches that resemble a seed are occurrences of it."""

import numpy as np

from m21nets.motifs.comparing import Likeness
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import INVERTED, RETROGRADE, UPRIGHT, Stretches
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import feature_rows
from m21nets.numeric.ragged import window_sums

CORE_FEATURES = 41
# The surplus that makes a copy certain: a plain one, one in another form, and a looser one.
_SURE_BITS = (0, 6, 14)


def span_features(m: Melodies, salience: Salience, first: Ints, last: Ints) -> list[Floats]:
    """How well some runs of notes would do as motifs, whatever they resemble."""
    length = last - first + 1
    breaks = np.logaddexp(0, salience.begins) + np.logaddexp(0, np.roll(salience.ends, 1))
    return [
        salience.begins[first].clip(-8, 4),
        salience.ends[last].clip(-8, 4),
        window_sums(salience.inside.clip(-6, 4), first, length) / length,
        np.log1p(window_sums(breaks, first + 1, length - 1)),
        window_sums(np.sqrt(m.above), first, length) / length,
        window_sums(np.sqrt(m.struck), first, length) / length,
    ]


def match_features(
    m: Melodies, salience: Salience, seeds: Seeds, stretches: Stretches, likeness: Likeness
) -> Floats:
    """One row for each stretch. The first `CORE_FEATURES` say nothing of texture or context."""
    seed, form, first, last = stretches
    seed_last = seeds.first + seeds.length - 1
    origin, final, length = seeds.first[seed], seed_last[seed], seeds.length[seed]
    own = span_features(m, salience, first, last)
    model = [column[seed] for column in span_features(m, salience, seeds.first, seed_last)]
    apart = [np.abs(here - there) for here, there in zip(own[2:], model[2:], strict=True)]
    shift = m.pitch[first] - m.pitch[origin]
    # A resemblance means less where many other stretches resemble the seed as closely.
    merit = np.rint(8 * (likeness.sizes + likeness.rhythm + likeness.contour)).astype(np.intp)
    cells = np.bincount(seed * 25 + 24 - merit, m.weight[first], 25 * len(seeds.first))
    rivals = cells.reshape(-1, 25).cumsum(axis=1)[seed, 24 - merit]

    def in_step(phase: Floats, times: int) -> list[Bools]:
        gaps = (phase[first] - phase[origin]) * times, (phase[last] - phase[final]) * times
        return [np.abs(gap - np.rint(gap)) < 0.01 for gap in gaps]

    def ratio(values: Floats, here: Ints, there: Ints) -> Floats:
        return np.minimum(np.abs(np.log2(values[here] / values[there])), 2)

    return feature_rows(
        [
            *likeness[:-3],
            np.log1p(likeness.same_bits),
            np.log1p(likeness.other_bits),
            np.minimum(np.abs(likeness.stretch), 1.5),
            np.log((last - first + 1) / length),
            last - first + 1 == length,
            form == INVERTED,
            form >= RETROGRADE,
            np.log1p(rivals),
            *own[:4],
            *apart[:2],
            *in_step(m.into_bar, 1),
            *in_step(m.into_bar, 2),
            *in_step(m.into_beat, 1),
            m.performed[first],
            # The core features end here.
            np.log(length),
            *own[4:],
            *model,
            *apart[2:],
            ratio(m.duration, last, final),
            ratio(m.step, last, final),
            ratio(m.step, first - 1, origin - 1),
            m.interval[first - 1] == m.interval[origin - 1],
            m.interval[last] == m.interval[final],
            (shift % 12 == 0) & (form == UPRIGHT),
            np.minimum(np.abs(shift), 36),
            m.part[first] == m.part[origin],
            np.log1p(np.abs(m.elapsed[first] - m.elapsed[origin])),
            np.log((m.clock[final] - m.clock[origin]) / m.bar_length[origin]),
            m.homophony[first],
        ]
    )


def beyond_doubt(m: Melodies, seeds: Seeds, stretches: Stretches, likeness: Likeness) -> Bools:
    """The seeds themselves, and faithful copies, in any form, of those too unusual for chance."""
    seed, form, first, last = stretches
    rhythmic = np.maximum(likeness.scaled_rhythm, likeness.rhythm) == 1
    rhythm_bits = window_sums(m.figure_bits - m.bits, seeds.first, seeds.length - 1)[seed]
    # Chance would give such a copy once in 2**surplus pieces of this size.
    surplus = likeness.same_bits + rhythmic * rhythm_bits - np.log2(len(m))
    strict = likeness.sizes == 1
    # A tonal answer bends some intervals by a step; one changed note alters two of them.
    changes = np.rint((1 - likeness.sizes) * (seeds.length[seed] - 1))
    bent = rhythmic & (likeness.sizes > 0.7) & ((likeness.near_sizes == 1) | (changes <= 2))
    plain = strict & (likeness.rhythm == 1) & (likeness.other_speed == 0) & (form == UPRIGHT)
    needed = np.select([plain, strict & rhythmic, strict | bent], _SURE_BITS, np.inf)
    same_count = last - first + 1 == seeds.length[seed]
    sure: Bools = same_count & ((surplus > needed) | (first == seeds.first[seed]))
    return sure


def accept(stretches: Stretches, chance: Floats, least: float, places: int) -> Ints:
    """The likely stretches, less those that overlap a likelier one of the same seed.

    One may begin on the note on which another ends.
    """
    likely = np.flatnonzero(chance > least)
    likely = likely[np.lexsort((-chance[likely], stretches.seed[likely]))]
    accepted, current, taken = [], -1, bytearray()
    seeds, _, firsts, lasts = (column.tolist() for column in stretches.take(likely))
    for index, seed, first, last in zip(likely.tolist(), seeds, firsts, lasts, strict=True):
        if seed != current:
            current, taken = seed, bytearray(places)
        if taken.find(1, first, last) < 0:
            taken[first:last] = b"\1" * (last - first)
            accepted.append(index)
    return np.sort(np.array(accepted, np.intp))
