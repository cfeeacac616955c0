"""A close comparison of each match with its seed."""

from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.scanning import INVERTED, RETROGRADE, RETROGRADE_INVERTED, Matches
from m21nets.motifs.seeds import Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import Runs
from m21nets.score.intervals import STEP, interval_size

_TIME_TOLERANCE, _PLAYED_TIME_TOLERANCE = 0.02, 0.3  # shares of a note; the second is added
_OUTLINE_TOLERANCE = 1.6  # semitones
_FEWEST_INNER = 2  # intervals that must remain if the first and last are to be set aside


class Similarity(NamedTuple):
    """How each match agrees with its seed. Up to `last_rhythm`, these run from 0 to 1."""

    semitones: Floats  # the share of the seed's intervals that it keeps exactly
    sizes: Floats
    near_sizes: Floats  # to within a step
    contour: Floats
    rhythm: Floats
    scaled_rhythm: Floats  # once the two are brought to the same length
    size_and_rhythm: Floats
    timed_agreement: Floats  # near in size and the same in rhythm, weighed by time
    articulation: Floats
    outline: Floats  # notes that keep their distance from the seed's
    head: Floats  # the agreement of the first third
    tail: Floats
    weakest_third: Floats
    inner_sizes: Floats  # without the first and the last, which change most freely
    inner_rhythm: Floats
    first_size: Floats
    last_size: Floats
    first_rhythm: Floats
    last_rhythm: Floats
    other_speed: Floats  # 1 if it is in twice or half the note values
    same_bits: Floats  # the information in the intervals that agree
    other_bits: Floats
    time_ratio: Floats  # of their lengths at one speed, in doublings

    def take(self, which: Ints) -> Similarity:
        """That of some of the matches."""
        return Similarity(*(column[which] for column in self))


class _Alignment(NamedTuple):
    """The intervals of all the seeds, each beside the notes of a match that stand for it."""

    runs: Runs  # one for each match
    seed_note: Ints  # the place of the interval's first note, in the order of the match
    note: Ints
    next_note: Ints
    scale: Floats  # for each match, its length in time over its seed's


def inversion_sign(form: Ints) -> Ints:
    """-1 for the forms that are upside down, and 1 for the others."""
    return np.where((form == INVERTED) | (form == RETROGRADE_INVERTED), -1, 1)


def compare(melodies: Melodies, seeds: Seeds, matches: Matches) -> Similarity:
    """Go through each seed and its match together, interval by interval.

    The arrays hold a value for every interval of every match, so they are kept in narrow types.
    """
    alignment = _align(melodies, seeds, matches)
    runs, seed_note, note, next_note, scale = alignment
    backwards = matches.form >= RETROGRADE
    # The interval of a place leads to the next one, so read backwards it is one place earlier.
    seed_interval = seed_note - runs.expand(backwards)
    inversion = runs.expand(inversion_sign(matches.form).astype(np.int8))
    reversal = runs.expand(np.where(backwards, -1, 1).astype(np.int8))
    pitch = melodies.pitch.astype(np.int8)
    expected = melodies.semitones.astype(np.int8)[seed_interval] * inversion * reversal
    actual = pitch[next_note] - pitch[note]
    size_error = np.abs(interval_size(expected) - interval_size(actual))
    same_size, near_size = size_error <= 1, size_error <= STEP
    shift = pitch[note].astype(np.int16) - pitch[seed_note] * inversion
    in_outline = np.abs(shift - _expand(runs, runs.mean(shift))) < _OUTLINE_TOLERANCE
    bits = melodies.interval_bits.astype(np.float32)[seed_interval]

    timing = _compare_timing(melodies, matches, alignment)
    same_rhythm = timing.same_rhythm
    # Each interval earns up to two points for its size and two for its rhythm.
    points = same_size.view(np.int8) + near_size + 2 * (same_rhythm | timing.scaled).view(np.int8)
    head, middle, tail = _means_of_thirds(runs, points, full=4)
    timed_agreement = runs.mean((near_size & same_rhythm) * timing.seed_ioi)
    sizes, rhythm = runs.mean(same_size), runs.mean(same_rhythm)
    return Similarity(
        semitones=runs.mean(expected == actual),
        sizes=sizes,
        near_sizes=runs.mean(near_size),
        contour=runs.mean(np.sign(expected) == np.sign(actual)),
        rhythm=rhythm,
        scaled_rhythm=runs.mean(timing.scaled),
        size_and_rhythm=runs.mean(same_size & same_rhythm),
        timed_agreement=timed_agreement / runs.mean(timing.seed_ioi),
        articulation=runs.mean(timing.same_duration),
        outline=runs.mean(in_outline),
        head=head,
        tail=tail,
        weakest_third=np.minimum(np.minimum(head, tail), middle),
        inner_sizes=_inner_share(runs, same_size, sizes),
        inner_rhythm=_inner_share(runs, same_rhythm, rhythm),
        first_size=same_size[runs.first].astype(float),
        last_size=same_size[runs.last].astype(float),
        first_rhythm=same_rhythm[runs.first].astype(float),
        last_rhythm=same_rhythm[runs.last].astype(float),
        other_speed=np.abs(timing.doublings),
        same_bits=runs.mean(bits * same_size) * runs.lengths,
        other_bits=runs.mean(bits * ~same_size) * runs.lengths,
        time_ratio=np.log2(scale) - timing.doublings,
    )


def _expand(runs: Runs, values: Floats) -> Floats:
    return runs.expand(values.astype(np.float32))


def _align(melodies: Melodies, seeds: Seeds, matches: Matches) -> _Alignment:
    """Pair the notes in order, or by their time if the match has more or fewer than its seed."""
    seed, form, first, last = matches
    clock, seed_first, seed_last = melodies.clock, seeds.first[seed], seeds.last[seed]
    scale = (clock[last] - clock[first]) / (clock[seed_last] - clock[seed_first])
    runs, backwards = Runs(seed_last - seed_first), form >= RETROGRADE
    seed_note = runs.expand(np.where(backwards, seed_last, seed_first))
    seed_note += runs.offsets * runs.expand(np.where(backwards, -1, 1))
    next_note = runs.counting_from(first + 1)

    other_count = last - first != runs.lengths
    timed = runs.expand(other_count)
    match = np.flatnonzero(other_count).repeat(runs.lengths[other_count])
    origin = clock[first] - clock[seed_first] * scale
    due = origin[match] + clock[seed_note[timed] + 1] * scale[match]
    next_note[timed] = melodies.nearest(due, first[match], last[match])

    note = np.empty_like(next_note)
    note[1:] = next_note[:-1]
    note[runs.first] = first
    return _Alignment(runs, seed_note, note, next_note, scale)


class _Timing(NamedTuple):
    """How each aligned interval agrees in time."""

    seed_ioi: Floats
    same_rhythm: Bools
    scaled: Bools  # the same once the match is stretched to the length of its seed
    same_duration: Bools
    doublings: Floats  # for each match: 1 in twice the note values, -1 in half, or else 0


def _compare_timing(melodies: Melodies, matches: Matches, alignment: _Alignment) -> _Timing:
    runs, seed_note, note, next_note, scale = alignment
    seed_ioi = melodies.ioi.astype(np.float32)[seed_note]
    ioi = (melodies.clock[next_note] - melodies.clock[note]).astype(np.float32)
    share = _TIME_TOLERANCE + _PLAYED_TIME_TOLERANCE * melodies.performed[matches.first]
    tolerance = _expand(runs, share) * seed_ioi

    def agrees_at(speed: Floats | int) -> Bools:
        return np.abs(ioi * speed - seed_ioi) < tolerance

    # A match is compared at twice or half its speed if more of its rhythm then agrees.
    doublings = np.rint(np.log2(scale)).clip(-1, 1)
    doublings *= runs.mean(agrees_at(_expand(runs, 0.5**doublings))) > runs.mean(agrees_at(1))
    speed, stretch = _expand(runs, 0.5**doublings), _expand(runs, scale)
    scaled = np.abs(ioi - seed_ioi * stretch) < tolerance * stretch
    duration = melodies.duration.astype(np.float32)
    same_duration = np.abs(duration[note] * speed - duration[seed_note]) < tolerance
    return _Timing(seed_ioi, agrees_at(speed), scaled, same_duration, doublings)


def _means_of_thirds(runs: Runs, points: Ints, full: int) -> Floats:
    """The share of the `full` points in the first, the middle and the last third of each run."""
    totals = np.concatenate([[0], points.cumsum()])
    third = (runs.lengths + 2) // 3
    spare = runs.lengths - third
    starts = np.array([runs.first, runs.first + spare // 2, runs.first + spare])
    shares: Floats = (totals[starts + third] - totals[starts]) / (full * third)
    return shares


def _inner_share(runs: Runs, agrees: Bools, share: Floats) -> Floats:
    """The `share` of each run that `agrees`, without its first and last if it is long enough."""
    inner = runs.lengths - 2
    agreeing = share * runs.lengths - (agrees[runs.first].astype(int) + agrees[runs.last])
    return np.where(inner >= _FEWEST_INNER, agreeing / np.maximum(inner, 1), share)
