"""What the networks read: named features of each step or frame, and of the piece as a whole.

A *composite* has a value for each of the 12 pitch classes, and a *scalar* has one value. All are
scaled to lie roughly between -2 and 2. Nothing here depends on absolute pitch, tempo, parts, key
signatures or a declared key.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from m21nets.composites.temporal import decayed_sum
from m21nets.keys.steps import LEGATO, Sounds, Steps, last_chord, sounding_time
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.probability import shares

type Named = dict[str, NDArray[Any]]  # numbers, or truth values that count as 0 and 1

POOLS = ("whole piece", "opening", "close", "last step")
_HALF_LIVES = {"brief": 3, "long": 16}  # steps
_OPENING = 6  # steps over which the weight of the opening, and of the close, falls by 1/e
_SPELLING_REACH = 24  # notes on either side that say what is sharp or flat here
_LONGEST_STEP = 4  # units; a longer note or rest weighs no more
_ON_THE_BEAT = 0.08  # units by which a note may miss a beat
_PITCH_CLASSES = np.eye(12, dtype=np.float32)


class Features(NamedTuple):
    """The input for a run of steps or frames."""

    composites: Named  # each (steps, 12)
    scalars: Named  # each (steps,)


class KeyFeatures(NamedTuple):
    """The input of the key network."""

    steps: Features
    piece: Named  # composites, each (12,)
    pools: Floats  # (POOLS, steps): weights that sum to 1

    def at_both_ends(self, count: int) -> KeyFeatures:
        """Only so many of the first steps, and as many of the last."""
        rows = np.append(np.arange(count), np.arange(-count, 0))
        named = ({name: values[rows] for name, values in group.items()} for group in self.steps)
        return KeyFeatures(Features(*named), self.piece, shares(self.pools[:, rows]))


def stacked(named: Named) -> Floats:
    """Features as one array, whose last axis follows the order of their names."""
    return np.moveaxis(np.array(list(named.values()), np.float32), 0, -1)


def key_features(sounds: Sounds, steps: Steps) -> KeyFeatures:
    """The features of each step, with what rings on around it and its place in the piece."""
    composites, scalars = local_features(sounds, steps)
    count = len(steps.edges) - 1
    index = np.arange(count)
    weight = np.minimum(np.diff(steps.edges) / steps.unit, _LONGEST_STEP)
    sounding = composites["sounding"] ** 2

    weighted = sounding * weight[:, None]
    both_ways = np.hstack([weighted, weighted[::-1]])
    for name, half_life in _HALF_LIVES.items():
        ringing = decayed_sum(index * 1.0, both_ways, math.log(2) / half_life)
        ringing = np.sqrt(shares(ringing.reshape(count, 2, 12)))
        composites[f"{name} past"], composites[f"{name} future"] = ringing[:, 0], ringing[::-1, 1]

    opening = np.exp(-np.minimum(index / _OPENING, 30))
    scalars |= {
        "near the start": opening,
        "near the end": opening[::-1],
        "place in the piece": (2 * index + 1) / count - 1,
        "length of the piece": np.full(count, math.log(min(count, 1000)) / 2 - 2),
    }

    pools = shares(np.array([weight, opening, opening[::-1], index == count - 1]))
    overall, at_first, at_last = np.sqrt(shares(pools[:3] @ sounding))
    ending = last_chord(sounds, steps)
    piece: Named = {
        "sounding": overall,
        "sounding in the opening": at_first,
        "sounding in the close": at_last,
        "bass": np.sqrt(pools[0] @ composites["bass"]),
        "sounding on the beat": np.sqrt(pools[0] @ shares(composites["sounding at the start"] * 1)),
        "struck up to three times": np.minimum(np.bincount(sounds.pitch % 12, None, 12), 3) / 3,
        "first bass": composites["bass at the start"][0],
        "last bass": _PITCH_CLASSES[ending.min() % 12],
        "last top": _PITCH_CLASSES[ending.max() % 12],
        "last chord": _PITCH_CLASSES[ending % 12].max(axis=0),
    }
    return KeyFeatures(Features(composites, scalars), piece, pools.astype(np.float32))


def local_features(sounds: Sounds, steps: Steps) -> Features:
    """What happens within each step or frame: all that the chord network reads."""
    count = len(steps.edges) - 1
    cell = 12 * steps.of_note + sounds.pitch % 12
    struck = np.bincount(cell, minlength=12 * count).reshape(count, 12)

    def mean_of_struck(values: Floats | Ints | Bools) -> Floats:
        totals = np.bincount(cell, values, struck.size).reshape(count, 12)
        means: Floats = totals / np.maximum(struck, 1)
        return means

    roll = _Roll.of(sounds, steps)
    low, high = _outer_pitches(roll.within)
    first_low, first_high = _outer_pitches(roll.at_start)
    time = sounding_time(sounds, steps)
    length = np.diff(steps.edges)
    sharpness = mean_of_struck(_sharpness(sounds))
    note_length = np.minimum((sounds.end - sounds.onset) / steps.unit, 2 * _LONGEST_STEP)
    above_bass = np.minimum(roll.pitch - low[steps.of_note], 36)
    approached, left = _stepwise(roll, steps)
    composites: Named = {
        "sounding": np.sqrt(shares(time)),
        "sounding at the start": roll.at_start.reshape(count, -1, 12).max(axis=1),
        "struck": np.sqrt(shares(struck)),
        "bass": _PITCH_CLASSES[low % 12],
        "bass at the start": _PITCH_CLASSES[first_low % 12],
        "top": _PITCH_CLASSES[high % 12],
        "top at the start": _PITCH_CLASSES[first_high % 12],
        "length of the struck note": np.log1p(mean_of_struck(note_length)),
        "height above the bass": mean_of_struck(above_bass) / 24,
        "depth in the piece": mean_of_struck(np.clip(roll.pitch.mean() - roll.pitch, 0, 24)) / 12,
        "approached by step": mean_of_struck(approached),
        "left by step": mean_of_struck(left),
        "spelled sharp": np.clip((sharpness - 2) / 4, 0, 2),
        "spelled flat": np.clip((-sharpness - 2) / 4, 0, 2),
    }

    sound_stops = np.maximum.accumulate(sounds.end)[np.append(steps.first_notes[1:], 0) - 1]
    rest = np.clip((steps.edges[1:] - sound_stops) / steps.unit, 0, _LONGEST_STEP)
    index = np.arange(count)
    scalars: Named = {
        "length": np.log2(np.clip(length / steps.unit, 1 / 4, 8)) / 2,
        "rest at the end": np.sqrt(rest),
        "notes struck": np.log1p(np.minimum(struck.sum(axis=1), 30)) - 1.5,
        "notes sounding": np.log1p(np.minimum(time.sum(axis=1) / length, 12)) - 1,
        "range": (high - low) / 24 - 1,
        "height of the bass": np.clip((low - low.mean()) / 12, -2, 2),
        "height of the top": np.clip((high - high.mean()) / 12, -2, 2),
        "move of the bass": np.clip(np.diff(low, prepend=low[0]) / 12, -2, 2),
        "move of the top": np.clip(np.diff(high, prepend=high[0]) / 12, -2, 2),
        "first": index == 0,
        "last": index == count - 1,
        "spelled": np.full(count, sounds.tpc is not None),
        "performed": np.full(count, sounds.performed),
    }
    return Features(composites, scalars | _metrical_features(sounds, steps))


class _Roll(NamedTuple):
    """A piano roll, ``(steps, pitches)``, whose pitches count from a C below all the notes."""

    pitch: Ints  # of each note
    stop: Ints  # for each note, the first step in which it no longer sounds
    within: Bools
    at_start: Bools

    @classmethod
    def of(cls, sounds: Sounds, steps: Steps) -> _Roll:
        count, margin = len(steps.edges) - 1, LEGATO * steps.unit
        pitch = sounds.pitch - (sounds.pitch.min() - 2) // 12 * 12  # room for a step either way
        width = ((pitch.max() + 2) // 12 + 1) * 12
        # Legato playing leaves a note hanging a little into the next step; it is not counted there.
        stop = np.maximum(np.searchsorted(steps.edges[:-1], sounds.end - margin), steps.of_note + 1)
        late = sounds.onset > steps.edges[steps.of_note] + margin

        changes = np.zeros((count + 1) * width, np.int32)
        np.add.at(changes, steps.of_note * width + pitch, np.int32(1))
        np.add.at(changes, stop * width + pitch, np.int32(-1))
        notes = changes.reshape(-1, width)[:-1].cumsum(axis=0, dtype=np.int32)
        within = notes > 0
        np.add.at(notes.reshape(-1), (steps.of_note * width + pitch)[late], np.int32(-1))
        return cls(pitch, stop, within, notes > 0)


def _outer_pitches(roll: Bools) -> tuple[Ints, Ints]:
    return roll.argmax(axis=1), roll.shape[1] - 1 - roll[:, ::-1].argmax(axis=1)


def _stepwise(roll: _Roll, steps: Steps) -> tuple[Bools, Bools]:
    """For each note, whether one a second away stops just before it, and starts just after it."""
    count, width = roll.within.shape
    starts, stops = np.zeros((2, count + 1, width), bool)
    starts[steps.of_note, roll.pitch] = stops[roll.stop, roll.pitch] = True
    seconds = roll.pitch + np.array([[-2], [-1], [1], [2]])
    return stops[steps.of_note, seconds].any(axis=0), starts[roll.stop, seconds].any(axis=0)


def _sharpness(sounds: Sounds) -> Floats:
    """How many fifths each note lies above the notes around it, as spelled."""
    index = np.arange(len(sounds.pitch))
    if sounds.tpc is None:
        return np.zeros(len(index))
    fifths = sounds.tpc - sounds.tpc[0]
    running = np.append(0, np.cumsum(fifths))
    first = np.maximum(index - _SPELLING_REACH, 0)
    stop = np.minimum(index + _SPELLING_REACH + 1, len(index))
    sharpness: Floats = fifths - (running[stop] - running[first]) / (stop - first)
    return sharpness


def _metrical_features(sounds: Sounds, steps: Steps) -> Named:
    """Where each step or frame starts in its beat and, if there are barlines, in its bar."""
    beats = steps.beats[steps.first_notes]
    barred = np.full(len(beats), steps.bar is not None)
    bar_length = np.ones(len(beats))  # in units
    if steps.bar is not None and sounds.barlines is not None:
        bar = steps.bar[steps.first_notes]
        lengths = np.diff(sounds.barlines)
        usual = np.sort(lengths)[len(lengths) // 2] if len(lengths) else 4 * steps.unit
        bar_length = np.append(lengths, usual)[bar] / steps.unit
        if len(lengths) and lengths[0] < usual:  # a pickup is the end of a bar
            beats = beats + (bar == 0) * (usual - lengths[0]) / steps.unit
            bar_length[bar == 0] = usual / steps.unit

    def on_multiple_of(length: Floats | float) -> Bools:
        near: Bools = np.abs(beats - length * np.rint(beats / length)) < _ON_THE_BEAT
        return near

    return {
        "on a beat": on_multiple_of(1),
        "on a half beat": on_multiple_of(1 / 2),
        "compound": np.full(len(beats), steps.compound),
        "barred": barred,
        "on a barline": barred & on_multiple_of(bar_length),
        "on a half bar": barred & on_multiple_of(bar_length / 2),
        "on a third of a bar": barred & on_multiple_of(bar_length / 3),
        "on a quarter of a bar": barred & on_multiple_of(bar_length / 4),
        "place in the bar": barred * np.minimum(beats / bar_length, 1),
        "length of the bar": barred * (np.log2(np.clip(bar_length, 1, 32)) - 2) / 2,
    }
