"""A close comparison of each stretch with its seed, to decide which are occurrences."""

from typing import NamedTuple

import numpy as np

from m21nets.score.arrays import Bools, Floats, Ints
from m21nets.score.perceptron import feature_rows
from m21nets.transitions.motifs.melodies import Melodies, interval_size, ragged_range, window_sums
from m21nets.transitions.motifs.salience import Salience
from m21nets.transitions.motifs.scanning import (
    INVERTED,
    RETROGRADE,
    UPRIGHT,
    Stretches,
    nearest_place,
)
from m21nets.transitions.motifs.seeds import Seeds

_SURE_BITS = 6  # a copy is beyond doubt if chance would give it once in 2**6 such pieces
P = dict(least=0.4)


class Likeness(NamedTuple):
    """How each stretch agrees with its seed. Most fields are shares of the seed's intervals."""

    semitones: Floats
    sizes: Floats
    near_sizes: Floats
    contour: Floats
    rhythm: Floats
    scaled_rhythm: Floats  # once the two are brought to the same length
    size_and_rhythm: Floats
    articulation: Floats
    outline: Floats  # notes that keep their distance from the seed's
    head: Floats
    tail: Floats
    first_size: Floats
    last_size: Floats
    first_rhythm: Floats
    last_rhythm: Floats
    same_bits: Floats  # the information in the intervals that agree
    other_bits: Floats
    stretch: Floats  # the logarithm of the ratio of their lengths in time


def compare(m: Melodies, seeds: Seeds, stretches: Stretches) -> Likeness:
    """Pair each note of the seed with one of the stretch: in order, or by time if counts differ."""
    seed, form, first, last = stretches
    origin, length = seeds.first[seed], seeds.length[seed]
    count, starts = length - 1, np.cumsum(length) - length
    ends = starts + count
    pair, step = np.repeat(np.arange(len(seed)), length), ragged_range(length)
    backwards = (form >= RETROGRADE)[pair]
    model = origin[pair] + np.where(backwards, count[pair] - step, step)
    scale = (m.clock[last] - m.clock[first]) / (m.clock[origin + count] - m.clock[origin])
    place = first[pair] + step
    timed = np.flatnonzero((last - first != count)[pair])
    own = pair[timed]
    due = m.clock[first[own]] + (m.clock[model[timed]] - m.clock[origin[own]]) * scale[own]
    place[timed] = nearest_place(m, due, first[own], last[own])

    def total(values: Floats | Bools) -> Floats:
        values = values.astype(np.float32)
        values[ends] = 0  # the last note of a stretch has no interval
        return np.add.reduceat(values, starts)

    model_pitch, pitch = m.pitch[model], m.pitch[place]
    mirror = (1 - 2 * (form % 2))[pair]
    wanted, heard = np.diff(model_pitch, append=0) * mirror, np.diff(pitch, append=0)
    off = np.abs(interval_size(wanted) - interval_size(heard))
    size = off <= 1
    # Backwards, a note keeps its own length, so the time to the next is that of the model's note.
    model_time, time = m.step[model], np.diff(m.clock[place], append=0)
    slack = (0.02 + 0.3 * m.performed[first])[pair] * model_time
    rhythm = np.abs(time - model_time) < slack
    scaled = np.abs(time / scale[pair] - model_time) < slack
    distance = pitch - model_pitch * mirror
    centre = np.add.reduceat(distance, starts) / length
    bits = m.bits[model - backwards]
    third = (count + 2) // 3
    agreed = size * 0.5 + rhythm * 0.5
    same_bits = total(bits * size)
    return Likeness(
        total(wanted == heard) / count,
        total(size) / count,
        total(off <= 2) / count,
        total(np.sign(wanted) == np.sign(heard)) / count,
        total(rhythm) / count,
        total(scaled) / count,
        total(size & rhythm) / count,
        total(np.abs(m.duration[place] - m.duration[model]) < slack) / count,
        total(np.abs(distance - centre[pair]) < 1.6) / count,
        window_sums(agreed, starts, third) / third,
        window_sums(agreed, ends - third, third) / third,
        size[starts],
        size[ends - 1],
        rhythm[starts],
        rhythm[ends - 1],
        same_bits,
        total(bits) - same_bits,
        np.log2(scale),
    )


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
    """One row for each stretch."""
    seed, form, first, last = stretches
    seed_last = seeds.first + seeds.length - 1
    origin, final, length = seeds.first[seed], seed_last[seed], seeds.length[seed]
    own = span_features(m, salience, first, last)
    model = [column[seed] for column in span_features(m, salience, seeds.first, seed_last)]
    shift = m.pitch[first] - m.pitch[origin]
    # A resemblance means less where many other stretches resemble the seed as closely.
    merit = np.rint(8 * (likeness.sizes + likeness.rhythm + likeness.contour)).astype(np.intp)
    cells = np.bincount(seed * 25 + 24 - merit, m.weight[first], 25 * len(seeds.first))
    rivals = cells.reshape(-1, 25).cumsum(axis=1)[seed, 24 - merit]

    def in_step(phase: Floats, times: int) -> list[Bools]:
        pairs = (first, origin), (last, final)
        return [np.abs(((phase[a] - phase[b]) * times + 0.5) % 1 - 0.5) < 0.01 for a, b in pairs]

    def ratio(values: Floats, here: Ints, there: Ints) -> Floats:
        return np.minimum(np.abs(np.log2(values[here] / values[there])), 2)

    return feature_rows(
        [
            *likeness[:-3],
            np.log1p(likeness.same_bits),
            np.log1p(np.maximum(likeness.other_bits, 0)),
            np.minimum(np.abs(likeness.stretch), 1.5),
            np.abs(np.abs(likeness.stretch) - 1) < 0.1,
            np.log(length),
            np.log((last - first + 1) / length),
            last - first + 1 == length,
            form == INVERTED,
            form >= RETROGRADE,
            np.log1p(rivals),
            *own,
            *model,
            *(np.abs(here - there) for here, there in zip(own[2:], model[2:], strict=True)),
            *in_step(m.into_bar, 1),
            *in_step(m.into_bar, 2),
            *in_step(m.into_beat, 1),
            ratio(m.duration, last, final),
            ratio(m.step, last, final),
            ratio(m.step, first - 1, origin - 1),
            m.interval[first - 1] == m.interval[origin - 1],
            m.interval[last] == m.interval[final],
            (shift % 12 == 0) & (form == UPRIGHT),
            np.minimum(np.abs(shift), 36),
            m.part[first] == m.part[origin],
            np.log1p(np.abs(m.elapsed[first] - m.elapsed[origin])),
            1 / (1 + m.elapsed[origin]),
            np.log((m.clock[final] - m.clock[origin]) / m.bar_length[origin]),
            m.homophony[first],
            m.performed[first],
        ]
    )


def beyond_doubt(m: Melodies, seeds: Seeds, stretches: Stretches, likeness: Likeness) -> Bools:
    """The seeds themselves, and strict copies, in any form, of those too unusual for chance."""
    seed, form, first, last = stretches
    same_count = last - first + 1 == seeds.length[seed]
    rhythmic = np.maximum(likeness.scaled_rhythm, likeness.rhythm) == 1
    surplus = likeness.same_bits - np.log2(len(m))
    copy = (likeness.sizes == 1) & (surplus > np.where(rhythmic, _SURE_BITS, 2 * _SURE_BITS))
    sure: Bools = same_count & (copy | (first == seeds.first[seed]))
    return sure


def accept(stretches: Stretches, chance: Floats, places: int) -> Ints:
    """The likely stretches, less those that overlap a likelier one of the same seed.

    One may begin on the note on which another ends.
    """
    likely = np.flatnonzero(chance > P["least"])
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
