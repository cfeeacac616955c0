"""A second opinion on pop songs and tune-book tunes, from a linear model for each.

Their labels are few and noisy, and a network learns them by heart. A linear model cannot.
"""

from typing import NamedTuple

import numpy as np

from m21nets.keys.network import TINY, Verdict
from m21nets.keys.tallies import from_each_tonic
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax


class IdiomModel(NamedTuple):
    """Scores classes of keys: major and minor for songs, and the six modes for tunes."""

    weights: Floats  # (12 * TALLIES, classes)
    bias: Floats  # (classes,)
    trust: Floats  # a scalar: what the network's log probabilities are multiplied by

    def scores(self, tallies: Floats) -> Floats:
        """Log odds from the tallies alone, shaped ``(..., classes, 12)``."""
        scores: Floats = (from_each_tonic(tallies) @ self.weights + self.bias).swapaxes(-1, -2)
        return scores

    def revise(self, verdict: Verdict, tallies: Floats) -> Verdict:
        """The verdict on a piece that is known to be in this idiom."""
        scores = self.scores(tallies)
        modes = verdict.key.reshape(len(scores), -1, 12) + TINY
        classes = modes.sum(axis=1)
        revised = softmax(scores + self.trust * np.log(classes), (0, 1))
        key = (modes * (revised / classes)[:, None]).reshape(6, 12)

        # The tallies know nothing of modulations, but they do tell relative keys apart.
        for_major, for_minor = np.logaddexp.reduce(scores.reshape(2, -1), axis=1)
        relatives = _with_minor_turned(verdict.local, 3) + TINY
        split = softmax(self.trust * np.log(relatives) + [[for_major], [for_minor]], (1,))
        local = _with_minor_turned(split * relatives.sum(axis=1, keepdims=True), -3)
        return verdict._replace(key=key, local=local)


def _with_minor_turned(local: Floats, semitones: int) -> Floats:
    return np.stack([local[:, 0], np.roll(local[:, 1], semitones, axis=-1)], axis=1)
