"""A close comparison of each stretch with its seed."""

from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.scanning import RETROGRADE, Stretches
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ragged_range
from m21nets.score.intervals import interval_size


class Likeness(NamedTuple):
    """How each stretch agrees with its seed. Up to `last_rhythm`, these run from 0 to 1."""

    semitones: Floats  # the share of the seed's intervals that it keeps exactly
    sizes: Floats
    near_sizes: Floats  # to within a step
    contour: Floats
    rhythm: Floats
    scaled_rhythm: Floats  # once the two are brought to the same length
    size_and_rhythm: Floats
    permanent: Floats  # near in size and the same in rhythm, weighed by time
    articulation: Floats
    outline: Floats  # notes that keep their distance from the seed's
    head: Floats
    tail: Floats
    weakest: Floats  # of its head, middle and tail
    inner_sizes: Floats  # without the first and the last, which change most freely
    inner_rhythm: Floats
    first_size: Floats
    last_size: Floats
    first_rhythm: Floats
    last_rhythm: Floats
    other_speed: Floats  # it is in twice or half the note values
    same_bits: Floats  # the information in the intervals that agree
    other_bits: Floats
    stretch: Floats  # the logarithm of the ratio of their lengths in time, at one speed


def compare(m: Melodies, seeds: Seeds, stretches: Stretches) -> Likeness:
    """Go through each seed and its stretch together, interval by interval."""
    seed, form, first, last = stretches
    origin, count = seeds.first[seed], seeds.length[seed] - 1
    scale = (m.clock[last] - m.clock[first]) / (m.clock[origin + count] - m.clock[origin])
    starts, ends = count.cumsum() - count, count.cumsum() - 1
    backwards = form >= RETROGRADE

    def each(values: Floats | Ints) -> Floats:
        return np.repeat(values.astype(np.float32), count)

    def share(values: Floats | Bools) -> Floats:
        return np.add.reduceat(values, starts, dtype=np.float32) / count

    model, place, following = _paired_places(m, stretches, origin, count, scale)
    pitch, duration = m.pitch.astype(np.int8), m.duration.astype(np.float32)
    # The interval of a place leads to the next one, so read backwards it is one place earlier.
    source = model - np.repeat(backwards, count)
    mirror = np.repeat((1 - 2 * (form % 2)).astype(np.int8), count)
    wanted = m.semitones.astype(np.int8)[source] * mirror
    wanted *= np.repeat((1 - 2 * backwards).astype(np.int8), count)
    heard = pitch[following] - pitch[place]
    off = np.abs(interval_size(wanted) - interval_size(heard))
    size, near = off <= 1, off <= 2
    distance = pitch[place].astype(np.int16) - pitch[model] * mirror

    wanted_time = m.step.astype(np.float32)[model]
    time = (m.clock[following] - m.clock[place]).astype(np.float32)
    slack = each(0.02 + 0.3 * m.performed[first]) * wanted_time
    # A stretch in doubled or halved note values is compared at that speed.
    octaves = np.rint(np.log2(scale)).clip(-1, 1)
    as_written = np.abs(time - wanted_time) < slack
    octaves *= share(np.abs(time * each(0.5**octaves) - wanted_time) < slack) > share(as_written)
    speed = each(0.5**octaves)
    rhythm = np.abs(time * speed - wanted_time) < slack
    scaled = np.abs(time - wanted_time * each(scale)) < slack * each(scale)

    points = np.append(
        0, (size.view(np.int8) + near + 2 * (rhythm | scaled).view(np.int8)).cumsum()
    )
    third = (count + 2) // 3
    thirds = starts + np.outer([0, 1, 2], count - third) // 2
    head, middle, tail = (points[thirds + third] - points[thirds]) / (4 * third)

    def inner(whole: Floats, values: Bools) -> Floats:
        outer = values[starts].astype(int) + values[ends]
        return np.where(count > 3, (whole * count - outer) / np.maximum(count - 2, 1), whole)

    sizes, rhythms, bits = share(size), share(rhythm), m.bits.astype(np.float32)[source]
    return Likeness(
        share(wanted == heard),
        sizes,
        share(near),
        share(np.sign(wanted) == np.sign(heard)),
        rhythms,
        share(scaled),
        share(size & rhythm),
        share((near & rhythm) * wanted_time) / share(wanted_time),
        share(np.abs(duration[place] * speed - duration[model]) < slack),
        share(np.abs(distance - each(share(distance))) < 1.6),
        head,
        tail,
        np.minimum(np.minimum(head, tail), middle),
        inner(sizes, size),
        inner(rhythms, rhythm),
        size[starts] * 1.0,
        size[ends] * 1.0,
        rhythm[starts] * 1.0,
        rhythm[ends] * 1.0,
        np.abs(octaves),
        share(bits * size) * count,
        share(bits * ~size) * count,
        np.log2(scale) - octaves,
    )


def _paired_places(
    m: Melodies, stretches: Stretches, origin: Ints, count: Ints, scale: Floats
) -> tuple[Ints, Ints, Ints]:
    """For each interval of each seed: its first note, and the two notes of the stretch to match.

    Notes are paired in order, or by their time if the stretch has more or fewer.
    """
    _, form, first, last = stretches
    step, backwards = ragged_range(count), form >= RETROGRADE
    model = np.repeat(origin + count * backwards, count) + step * np.repeat(
        1 - 2 * backwards, count
    )
    following = np.repeat(first + 1, count) + step
    timed = np.flatnonzero(last - first != count)
    at, pair = np.repeat(last - first != count, count), np.repeat(timed, count[timed])
    due = (m.clock[first] - m.clock[origin] * scale)[pair] + m.clock[model[at] + 1] * scale[pair]
    following[at] = m.nearest(due, first[pair], last[pair])
    place = np.roll(following, 1)
    place[count.cumsum() - count] = first
    return model, place, following
