"""What a method of key finding reports."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from m21nets.composites.profiles import correlations, on_every_tonic
from m21nets.composites.tonal import tonal_composite
from m21nets.keys.steps import cut_into_steps, sounding_time, sounds_of
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import shares, softmax
from m21nets.score.piece import Piece

QUALITIES = ("major", "minor")
_PROFILE_CHANGE_COST = 3.0  # the best on the training pieces
_PROFILE_REACH = 6  # steps on either side that count towards the probabilities of a step
_PROFILE_SHARPNESS = 15.0  # turns a lead of 0.1 in correlation into odds of about 4 to 1


class Evidence(NamedTuple):
    """Support for each key: arrays with a row for each of `modes` and a column for each tonic."""

    modes: tuple[str, ...]
    log_odds: Floats  # up to a constant
    correlation: Floats | None = None


class LocalEvidence(NamedTuple):
    """Support for each major and minor key in the steps between `edges`."""

    edges: Floats
    probabilities: Floats  # (steps, 2, 12)
    scores: Floats  # likewise; the local keys are the path with the highest sum
    change_costs: Floats | float  # what a change of key at each step must add to the sum
    tonicized: Floats | None = None  # probabilities that follow applied chords, if known


def profile_evidence(piece: Piece, profiles: Floats) -> Evidence:
    """Correlate the tonal composite with a major and a minor profile."""
    fit = correlations(tonal_composite(piece), profiles)
    return Evidence(QUALITIES, _PROFILE_SHARPNESS * fit, fit)


def local_profile_evidence(piece: Piece, profiles: Floats) -> LocalEvidence:
    """The likelihood of what sounds in each step, if a major or minor profile had produced it."""
    sounds = sounds_of(piece)
    steps = cut_into_steps(sounds)
    logs = on_every_tonic(np.log(shares(profiles)))
    fit = np.tensordot(shares(sounding_time(sounds, steps)), logs, (-1, -1))
    padded = np.pad(fit, [(_PROFILE_REACH, _PROFILE_REACH), (0, 0), (0, 0)])
    nearby = sliding_window_view(padded, 2 * _PROFILE_REACH + 1, axis=0).sum(axis=-1)
    return LocalEvidence(steps.edges, softmax(nearby, (1, 2)), fit, _PROFILE_CHANGE_COST)
