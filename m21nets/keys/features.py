"""What the key network reads: composites at each step, and of the piece as a whole.

Nothing here depends on absolute pitch, tempo, parts, key signatures or a declared key.
"""

import math
from typing import NamedTuple

import numpy as np

from m21nets.composites.temporal import decayed_sum
from m21nets.keys.steps import LEGATO, Sounds, Steps, last_chord, sounding_time
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.probability import shares

STEP_COMPOSITES, PIECE_COMPOSITES, STEP_FACTS = 12, 10, 14
_HALF_LIVES = (3, 16)  # steps
_SPELLING_REACH = 8  # steps on either side whose notes say what is sharp or flat here
_PITCH_CLASSES = np.eye(12, dtype=np.float32)


class Features(NamedTuple):
    """The network's input; the last axis of each composite is the pitch class."""

    step_composites: Floats  # (steps, STEP_COMPOSITES, 12)
    step_facts: Floats  # (steps, STEP_FACTS)
    piece_composites: Floats  # (PIECE_COMPOSITES, 12)
    pools: Floats  # (4, steps): weights of the whole, the opening, the close and the last step


def features_of(sounds: Sounds, steps: Steps) -> Features:
    """The composites and facts of these steps."""
    count = len(steps.edges) - 1
    index = np.arange(count)
    cell = 12 * steps.of_note + sounds.pitch % 12
    length = np.diff(steps.edges) / steps.unit
    weight = np.minimum(length, 4)

    time = sounding_time(sounds, steps)
    heard = shares(time)
    struck = np.bincount(cell, minlength=12 * count).reshape(count, 12)
    entering, low, first_low, high, first_high = _outline(sounds, steps)
    bass, top = _PITCH_CLASSES[low % 12], _PITCH_CLASSES[high % 12]
    weighted = heard * weight[:, None]
    sharpness = _sharpness(sounds, steps, cell, struck)

    composites = np.empty((count, STEP_COMPOSITES, 12), np.float32)
    composites[:, 0] = np.sqrt(heard)
    composites[:, 1] = np.sqrt(shares(struck))
    composites[:, 2] = entering
    composites[:, 3] = bass
    composites[:, 4] = _PITCH_CLASSES[first_low % 12]
    composites[:, 5] = (top + 2 * _PITCH_CLASSES[first_high % 12]) / 2
    composites[:, 6] = np.clip((sharpness - 2) / 4, 0, 2)
    composites[:, 7] = np.clip((-sharpness - 2) / 4, 0, 2)
    both_ways = np.hstack([weighted, weighted[::-1]])
    for row, half_life in zip((8, 10), _HALF_LIVES, strict=True):
        ringing = decayed_sum(index * 1.0, both_ways, math.log(2) / half_life)
        ringing = np.sqrt(shares(ringing.reshape(count, 2, 12)))
        composites[:, row], composites[:, row + 1] = ringing[:, 0], ringing[::-1, 1]

    since_start = np.exp(-np.minimum(index, 200) / 6)
    facts = np.zeros((count, STEP_FACTS), np.float32)
    facts[:, 0] = np.log2(np.clip(length, 0.25, 8)) / 2
    facts[:, 1] = np.log1p(np.minimum(struck.sum(axis=1), 30)) - 1.5
    facts[:, 2] = np.log1p(np.minimum(time.sum(axis=1) / (length * steps.unit), 12)) - 1
    facts[:, 3] = (high - low) / 24 - 1
    facts[:, 4] = np.clip((low - low.mean()) / 12, -2, 2)
    facts[:, 5] = since_start
    facts[:, 6] = since_start[::-1]
    facts[:, 7] = (2 * index + 1) / count - 1
    facts[0, 8] = facts[-1, 9] = 1
    facts[:, 10] = math.log(min(count, 1000)) / 2 - 2
    facts[:, 11] = sounds.tpc is not None
    if steps.downbeat is not None:
        facts[:, 12], facts[:, 13] = steps.downbeat, ~steps.downbeat

    pools = shares(np.stack([weight, since_start, since_start[::-1], index == count - 1]))
    whole = np.empty((PIECE_COMPOSITES, 12), np.float32)
    whole[:3] = np.sqrt(shares(pools[:3] @ heard))
    whole[3] = np.sqrt(pools[0] @ bass)
    whole[4] = np.sqrt(pools[0] @ (entering / entering.sum(axis=1, keepdims=True)))
    whole[5] = np.minimum(struck.sum(axis=0), 3) / 3  # a degree that is rare, or never there
    whole[6] = _PITCH_CLASSES[first_low[0] % 12]
    whole[7:] = _ending(sounds, steps)
    return Features(composites, facts, whole, pools.astype(np.float32))


def _outline(sounds: Sounds, steps: Steps) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    """The pitch classes that sound as each step begins, and the outer pitches.

    These count from a C: the lowest in the step, the lowest at its beginning, then the highest.
    """
    count, margin = len(steps.edges) - 1, LEGATO * steps.unit
    floor = sounds.pitch.min() // 12 * 12
    pitch = sounds.pitch - floor
    width = (pitch.max() // 12 + 1) * 12
    # Legato playing leaves a note hanging a little into the next step; it is not counted there.
    stop = np.maximum(np.searchsorted(steps.edges[:-1], sounds.end - margin), steps.of_note + 1)
    late = sounds.onset > steps.edges[steps.of_note] + margin

    changes = np.zeros((count + 1) * width, np.int32)
    np.add.at(changes, steps.of_note * width + pitch, np.int32(1))
    np.add.at(changes, stop * width + pitch, np.int32(-1))
    roll = changes.reshape(-1, width)[:-1].cumsum(axis=0, dtype=np.int32)
    within = roll > 0
    np.add.at(roll.reshape(-1), (steps.of_note * width + pitch)[late], np.int32(-1))
    at_start = roll > 0
    return (
        np.asarray(at_start.reshape(count, -1, 12).any(axis=1), np.float32),
        within.argmax(axis=1),
        at_start.argmax(axis=1),
        width - 1 - within[:, ::-1].argmax(axis=1),
        width - 1 - at_start[:, ::-1].argmax(axis=1),
    )


def _sharpness(sounds: Sounds, steps: Steps, cell: Ints, struck: Ints) -> Floats:
    """How many fifths each struck pitch class lies above the notes around it, as spelled."""
    if sounds.tpc is None:
        return np.zeros(struck.shape)
    fifths = sounds.tpc - sounds.tpc[0]
    before = np.append(0, np.cumsum(fifths))
    index = np.arange(len(struck))
    first = np.searchsorted(steps.of_note, index - _SPELLING_REACH)
    stop = np.searchsorted(steps.of_note, index + _SPELLING_REACH, "right")
    centre = (before[stop] - before[first]) / (stop - first)
    above = np.bincount(cell, fifths - centre[steps.of_note], struck.size).reshape(-1, 12)
    means: Floats = above / np.maximum(struck, 1)
    return means


def _ending(sounds: Sounds, steps: Steps) -> Floats:
    """The bass, the top and all of the last chord."""
    pitch = last_chord(sounds, steps)
    ending = np.zeros((3, 12))
    ending[0, pitch.min() % 12] = ending[1, pitch.max() % 12] = 1
    ending[2, pitch % 12] = 1
    return ending
