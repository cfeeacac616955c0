"""Tallies of a whole piece, for the linear models of `idioms`: chords, lines and their moves.

Like the network's features, they depend on neither absolute pitch, tempo nor parts.
"""

import numpy as np

from m21nets.composites.profiles import on_every_tonic
from m21nets.keys.features import Features
from m21nets.keys.steps import LEGATO, Sounds, Steps
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.probability import shares

TALLIES = 65
_TRIADS = np.zeros((2, 12))
_TRIADS[0, [0, 4, 7]] = _TRIADS[1, [0, 3, 7]] = 1.2, 1, 1
_CHORDS = on_every_tonic(_TRIADS).reshape(24, 12)
_REGISTERS = np.array([-1.8, -0.6, 0.6, 1.8])  # standard deviations above the mean pitch
_ABOVE = (np.arange(12)[:, None] + np.arange(12)) % 12  # a pitch class plus an interval
_DOUBT = 8  # the tallies of so many steps count half
_COVERING = 4  # a held note hides at most this many lower ones from the leading line


def tallies_of(sounds: Sounds, steps: Steps, features: Features) -> Floats:
    """Shaped ``(TALLIES, 12)``; the last axis is the pitch class.

    One penalty holds all weights small, so the factor of a tally sets how much it may count.
    """
    heard, _, _, bass, first_bass, top = features.step_composites.swapaxes(0, 1)[:6]
    whole, opening, close, basses, _, struck, *ends = features.piece_composites
    time = features.pools[0]
    low, high = bass.argmax(axis=1), top.argmax(axis=1)
    moved = np.flatnonzero(np.diff(low))
    chord = ((heard + bass / 2) @ _CHORDS.T).argmax(axis=1)
    line, permanent = _leading_line(sounds, steps)
    strong = first_bass if steps.downbeat is None else first_bass[steps.downbeat]
    roots = [
        (3, time @ top),
        (3, _count(line, permanent)),
        (2, _count(line, permanent**3)),
        (2, _registers(sounds, steps)),
        (2, shares(strong.sum(axis=0))),
        (2, np.bincount(chord, time, 24)),
        (3, _heard_together(heard**2)),
        (1.5, _pairs(high, low, time)),
        (1.5, _pairs(low[moved], low[moved + 1])),
        (2, _pairs(line[:-1], line[1:])),
    ]
    certainty = len(time) / (len(time) + _DOUBT)
    return certainty * np.vstack(
        [
            [3 * whole, 6 * whole**2, 20 * np.minimum(whole**2, 0.04), 3 * basses],
            [0.5 * (struck > 0), 0.7 * struck, opening, close],
            np.multiply(ends, [[0.4], [0.6], [0.4], [0.3]]),
            *(factor * np.sqrt(share).reshape(-1, 12) for factor, share in roots),
        ]
    )


def from_each_tonic(tallies: Floats) -> Floats:
    """Tallies ``(..., TALLIES, 12)`` as one tonic-first vector for each of the 12 tonics."""
    return tallies[..., _ABOVE].swapaxes(-2, -3).reshape(*tallies.shape[:-2], 12, -1)


def _count(pitch: Ints, weight: Floats) -> Floats:
    return shares(np.bincount(pitch % 12, weight, 12))


def _pairs(pitch: Ints, other: Ints, weight: Floats | None = None) -> Floats:
    """The share of each interval above each pitch class of `other`."""
    return shares(np.bincount((pitch - other) % 12 * 12 + other % 12, weight, 144))


def _registers(sounds: Sounds, steps: Steps) -> Floats:
    """A composite for each of four registers, from the lowest notes to the highest."""
    height = (sounds.pitch - sounds.pitch.mean()) / (sounds.pitch.std() + 1)
    length = np.minimum((sounds.end - sounds.onset) / steps.unit, 4)
    weights = length * np.exp(-1.5 * (height - _REGISTERS[:, None]) ** 2)
    return np.array([_count(sounds.pitch, weight) for weight in weights])


def _heard_together(heard: Floats) -> Floats:
    """How much each pitch class sounds within three steps of each interval above it."""
    near = (heard + np.roll(heard, 1, axis=0) + np.roll(heard, 2, axis=0)) / 3
    together: Floats = (near.T @ near / len(near))[np.arange(12), _ABOVE[:7]]
    return together


def _leading_line(sounds: Sounds, steps: Steps) -> tuple[Ints, Floats]:
    """The highest note of each onset, unless a held one covers it; and the steps to the next."""
    margin = LEGATO * steps.unit
    firsts = np.flatnonzero(np.diff(sounds.onset, prepend=-np.inf) > margin)
    onset, pitch = sounds.onset[firsts], np.maximum.reduceat(sounds.pitch, firsts)
    on_top = sounds.pitch == np.repeat(pitch, np.diff(firsts, append=len(sounds.pitch)))
    end = np.maximum.reduceat(np.where(on_top, sounds.end, -np.inf), firsts)
    leads = pitch >= np.median(pitch) - 12
    for back in range(1, _COVERING + 1):
        leads[back:] &= (pitch[:-back] <= pitch[back:] + 4) | (end[:-back] < onset[back:] + margin)
    permanent = np.diff(onset[leads], append=end[leads][-1]) / steps.unit
    return pitch[leads], np.minimum(permanent, 4)
