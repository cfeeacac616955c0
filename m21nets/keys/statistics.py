"""Statistics of a whole piece, for the linear models of `styles`: chords, lines and their moves.

Like the networks' features, they depend on neither absolute pitch, tempo nor parts.
"""

import numpy as np

from m21nets.composites.profiles import on_every_tonic
from m21nets.keys.features import KeyFeatures, Named, stacked
from m21nets.keys.layers import ABOVE, from_each_tonic
from m21nets.keys.steps import LEGATO, Sounds, Steps
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.probability import shares

_TRIADS = np.zeros((2, 12))
_TRIADS[0, [0, 4, 7]] = _TRIADS[1, [0, 3, 7]] = 1.2, 1, 1  # the root counts a little more
_CHORDS = on_every_tonic(_TRIADS).reshape(24, 12)
_REGISTERS = {"lowest": -1.8, "low": -0.6, "high": 0.6, "highest": 1.8}  # standard deviations
_COVERING = 4  # a held note hides at most this many lower ones from the leading line
_HALF_CERTAIN = 8  # steps
_LONGEST_NOTE = 4  # steps; a longer one weighs no more
_BREATH = 0.4  # steps of silence that end a phrase
_RARE = 0.04  # up to this share of the time, it matters just how rare a pitch class is


def statistics_of(sounds: Sounds, steps: Steps, features: KeyFeatures) -> Named:
    """Composites of 12 values, each between 0 and 1. Shares are given by their square roots."""
    of_steps, time = features.steps.composites, features.pools[0]
    low, high = of_steps["bass"].argmax(axis=1), of_steps["top at the start"].argmax(axis=1)
    moves = np.flatnonzero(np.diff(low))
    triad = ((of_steps["sounding"] + of_steps["bass"] / 2) @ _CHORDS.T).argmax(axis=1)
    major, minor = np.bincount(triad, time, 24).reshape(2, 12)
    line, lengths, rests = _leading_line(sounds, steps)
    on_barline = features.steps.scalars["on a barline"]
    counted: Named = {
        "top": _count(high, time),
        "melody": _count(line, lengths),
        "long notes of the melody": _count(line, lengths**3),
        "bass on barlines": shares(np.add(on_barline, 1e-6) @ of_steps["bass at the start"]),
        "major triads": major,
        "minor triads": minor,
        **_landmarks(line, lengths, rests),
        **_registers(sounds, steps),
        **_by_interval("sounding with", _sounding_together(of_steps["sounding"] ** 2)),
        **_by_interval("bass under", _pairs(high, low, time)),
        **_by_interval("bass reached from", _pairs(low[moves], low[moves + 1])),
        **_by_interval("melody reached from", _pairs(line[:-1], line[1:])),
    }
    share = features.piece["sounding"] ** 2
    return {
        **features.piece,
        "share": share,
        "share while rare": np.minimum(share / _RARE, 1),
        "ever struck": features.piece["struck up to three times"] > 0,
        **{name: np.sqrt(values) for name, values in counted.items()},
    }


def statistics_by_tonic(statistics: Named, steps: Steps) -> Floats:
    """One tonic-first vector for each of the 12 tonics. Those of a short piece count for less."""
    count = len(steps.edges) - 1
    return from_each_tonic(stacked(statistics)) * (count / (count + _HALF_CERTAIN))


def _by_interval(name: str, rows: Floats) -> dict[str, Floats]:
    return {f"{name} +{semitones}": row for semitones, row in enumerate(rows)}


def _count(pitch: Ints, weight: Floats) -> Floats:
    return shares(np.bincount(pitch % 12, weight, 12))


def _pairs(pitch: Ints, other: Ints, weight: Floats | None = None) -> Floats:
    """The share of each interval above each pitch class of `other`: ``(12, 12)``."""
    cell = (pitch - other) % 12 * 12 + other % 12
    return shares(np.bincount(cell, weight, 144)).reshape(12, 12)


def _landmarks(line: Ints, lengths: Floats, rests: Floats) -> dict[str, Floats]:
    """A composite for each kind of place at which a melody rests or turns."""
    into, out_of = np.diff(line, prepend=line[0]), np.diff(line, append=line[-1])
    ends = rests > _BREATH
    places = {
        "phrase starts": np.roll(ends, 1),
        "phrase ends": ends,
        "phrase ends from above": ends & (into < 0),
        "section ends": lengths >= _LONGEST_NOTE,
        "low points": (into < 0) & (out_of >= 0),
        "high points": (into > 0) & (out_of <= 0),
        "repeated notes": into == 0,
        "notes reached by leap": np.abs(into) > 2,
    }
    # Where there is no such place, every note counts alike.
    return {name: _count(line, at + 1e-6) for name, at in places.items()}


def _registers(sounds: Sounds, steps: Steps) -> dict[str, Floats]:
    """A composite for each of four overlapping registers."""
    height = (sounds.pitch - sounds.pitch.mean()) / (sounds.pitch.std() + 1)
    length = np.minimum((sounds.end - sounds.onset) / steps.unit, _LONGEST_NOTE)
    return {
        f"{name} register": _count(sounds.pitch, length * np.exp(-1.5 * (height - centre) ** 2))
        for name, centre in _REGISTERS.items()
    }


def _sounding_together(sounding: Floats) -> Floats:
    """How much each pitch class sounds within three steps of each interval up to the tritone."""
    near = (sounding + np.roll(sounding, 1, axis=0) + np.roll(sounding, 2, axis=0)) / 3
    together: Floats = (near.T @ near / len(near))[np.arange(12), ABOVE[:7]]
    return together


def _leading_line(sounds: Sounds, steps: Steps) -> tuple[Ints, Floats, Floats]:
    """The highest note of each onset, unless a held one covers it; the steps to the next such
    note; and how many of those are silent."""
    margin = LEGATO * steps.unit
    firsts = np.flatnonzero(np.diff(sounds.onset, prepend=-np.inf) > margin)
    onset, pitch = sounds.onset[firsts], np.maximum.reduceat(sounds.pitch, firsts)
    on_top = sounds.pitch == np.repeat(pitch, np.diff(firsts, append=len(sounds.pitch)))
    end = np.maximum.reduceat(np.where(on_top, sounds.end, -np.inf), firsts)
    leads = pitch >= np.median(pitch) - 12
    for back in range(1, _COVERING + 1):
        leads[back:] &= (pitch[:-back] <= pitch[back:] + 4) | (end[:-back] < onset[back:] + margin)
    lengths = np.diff(onset[leads], append=end[leads][-1]) / steps.unit
    rests = (np.append(onset[leads][1:], np.inf) - end[leads]) / steps.unit
    return pitch[leads], np.minimum(lengths, _LONGEST_NOTE), rests
