"""How alike the bars of a piece are, and which passages recur."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from m21nets.form.sampling import LETTERS, NO_PITCH, STEPS, Samples
from m21nets.numeric.arrays import Floats, Ints

# The share of each aspect in the similarity of two bars.
_MELODY, _HARMONY, _BASS, _RHYTHM = 0.35, 0.3, 0.1, 0.25
_USUAL_RHYTHM = 0.7  # so much of a piece's mean rhythm is discounted, since every bar has it
_MELODY_IN_VARIATIONS = 0.7  # beside the chords and the bass
ALIKE = 0.55  # the similarity from which two bars count as versions of one another
_IN_A_GAP = 0.35  # what a bar within a match counts for if it is not alike
_LEAST_WEIGHT = 0.25  # of a match: its bars, times how far their similarity exceeds ALIKE
_SHORTEST = 3  # alike bars in a match
_WIDEST_GAP = 3  # from one alike bar of a match to the next
_MATCHES_PER_BAR = 3  # an ostinato matches at every distance; only the best matches are kept
_TRANSPOSED = (np.arange(LETTERS)[:, None] + np.arange(LETTERS)) % LETTERS
_ONE_HOT = np.eye(LETTERS, dtype=np.float32)


class Profiles(NamedTuple):
    """Bars as unit vectors. The second axis runs through the points from which a bar is read."""

    pitch: Floats  # by bar, reading, slot and letter
    rhythm: Floats  # by bar, reading and slot


class Match(NamedTuple):
    """A passage and a later one like it, in bars counted from 0."""

    first: int
    stop: int
    later_first: int
    later_stop: int
    shift: int  # the later one is so many steps of the scale higher, from 0 to 6
    similarity: float

    @property
    def lag(self) -> int:
        """How many bars later the passage recurs."""
        return self.later_first - self.first

    @property
    def bars(self) -> int:
        """The length of the passage."""
        return self.stop - self.first


def unit_rows(values: Floats, axes: int | tuple[int, ...] = -1) -> Floats:
    """Vectors scaled to length 1; those of length 0 stay so."""
    scaled: Floats = values / np.sqrt(np.square(values).sum(axis=axes, keepdims=True) + 1e-9)
    return scaled


def profile_bars(samples: Samples, offsets: tuple[int, ...], *, exact: bool) -> Profiles:
    """Describe each bar by its melody, harmony, bass and rhythm, read from each offset in steps.

    Unless the times are `exact`, the slots are few, so that a player's rubato matters little.
    """
    count = len(samples.top)
    steps = STEPS * np.arange(count)[:, None, None] + np.add.outer(offsets, np.arange(STEPS))
    steps = steps.clip(0, count * STEPS - 1)

    def pooled(values: Floats, slots: int) -> Floats:
        pooling = np.eye(slots, dtype=np.float32).repeat(STEPS // slots, axis=1)
        sums: Floats = pooling @ values.reshape(count * STEPS, -1)[steps]
        return sums

    def letter_profile(values: Floats, slots: int, share: float) -> Floats:
        profile = np.sqrt(pooled(values, slots))
        return sqrt(share) * unit_rows(profile - profile.mean(axis=-1, keepdims=True), (-2, -1))

    sounding = (samples.top >= 0)[..., None]
    melody_slots, harmony_slots, rhythm_slots = (6, 3, STEPS) if exact else (2, 2, 2)
    pitch = [
        letter_profile(_ONE_HOT[samples.top_letter] * sounding, melody_slots, _MELODY),
        letter_profile(samples.letters, harmony_slots, _HARMONY),
        letter_profile(_ONE_HOT[samples.bass_letter] * sounding, 2, _BASS),
    ]
    attacks = np.stack([samples.attacks, samples.top_attacks], axis=-1, dtype=np.float32)
    rhythm = np.sqrt(pooled(attacks, rhythm_slots)).reshape(count, len(offsets), -1)
    rhythm = sqrt(_RHYTHM) * unit_rows(rhythm - _USUAL_RHYTHM * rhythm.mean(axis=0))
    return Profiles(np.concatenate(pitch, axis=2), rhythm)


def profile_harmony(samples: Samples) -> Floats:
    """What a variation keeps of each half of a bar: its notes, the lowest, and some melody."""
    count = len(samples.top)
    sounding = (samples.top >= 0).reshape(count, 2, -1)
    spelled_bass = (samples.bass * LETTERS + samples.bass_letter).reshape(sounding.shape)
    lowest = spelled_bass.min(axis=2, where=sounding, initial=NO_PITCH * LETTERS) % LETTERS
    melody = _ONE_HOT[samples.top_letter.reshape(sounding.shape)] * sounding[..., None]
    chords = np.minimum(samples.letters, 1).reshape(melody.shape)
    bass = _ONE_HOT[lowest] * sounding.any(axis=2, keepdims=True)
    halves = np.sqrt(np.stack([chords.mean(axis=2), bass, melody.mean(axis=2)], axis=1))
    halves += halves.mean(axis=2, keepdims=True)  # a chord may come early or late
    profile = unit_rows(halves - halves.mean(axis=-1, keepdims=True), (-2, -1))
    profile[:, -1] *= _MELODY_IN_VARIATIONS
    return profile.reshape(count, -1)


def compare_bars(profiles: Profiles) -> Floats:
    """``[shift, i, j]``: how like bar j is to bar i moved up so many steps; 1 at most."""
    count, readings = profiles.rhythm.shape[:2]
    moved = np.moveaxis(profiles.pitch[:, 0][..., _TRANSPOSED[-np.arange(LETTERS)]], 2, 0)
    rhythm = np.broadcast_to(profiles.rhythm[:, 0], (LETTERS, *profiles.rhythm[:, 0].shape))
    earlier = np.concatenate([moved.reshape(LETTERS, count, -1), rhythm], axis=2)
    earlier = earlier.reshape(LETTERS * count, -1)
    later = np.concatenate([profiles.pitch.reshape(count, readings, -1), profiles.rhythm], axis=2)
    similarity: Floats = earlier @ later[:, 0].T
    for reading in range(1, readings):
        np.maximum(similarity, earlier @ later[:, reading].T, out=similarity)
    return similarity.reshape(LETTERS, count, count)


def find_matches(similarity: Floats) -> list[Match]:
    """The runs of alike bars along the diagonals, the weightiest first."""
    count = similarity.shape[1]
    alike = (similarity > ALIKE) & ~np.tri(count, k=1, dtype=bool)
    place = np.flatnonzero(alike)
    values = similarity.ravel()[place]
    shift, early, late = np.unravel_index(place, similarity.shape)
    along = (shift * count + late - early) * (count + _WIDEST_GAP) + early
    order = along.argsort(kind="stable")
    begins = np.flatnonzero(np.diff(along[order], prepend=-count - _WIDEST_GAP) > _WIDEST_GAP)
    hits = np.diff(begins, append=len(order))
    if not (hits >= _SHORTEST).any():
        return []
    totals = np.add.reduceat(values[order], begins)
    first, last = order[begins], order[begins + hits - 1]
    bars = early[last] - early[first] + 1
    mean = (totals + (bars - hits) * _IN_A_GAP) / bars
    weight = np.where(hits >= _SHORTEST, bars * (mean - ALIKE), 0)
    best = np.argsort(-weight, kind="stable")[: _MATCHES_PER_BAR * count]
    best = best[weight[best] > _LEAST_WEIGHT]
    first, last = first[best], last[best]
    columns = early[first], early[last] + 1, late[first], late[last] + 1, shift[first], mean[best]
    return list(map(Match, *(column.tolist() for column in columns), strict=True))


def diagonals(matrix: Floats, rows: Ints, columns: Ints, length: int) -> Floats:
    """``[..., row, column, k]``: the entries k bars on from each pair; 0 past the end."""
    ahead = np.arange(length)
    size = matrix.shape[-1]
    down, across = (rows[:, None] + ahead)[:, None], (columns[:, None] + ahead)[None]
    inside = (down < size) & (across < size)
    flat = matrix.reshape(*matrix.shape[:-2], -1)
    entries: Floats = flat.take((down * size + across) * inside, axis=-1) * inside
    return entries
