"""From amounts and scores to probabilities."""

import numpy as np

from m21nets.numeric.arrays import Floats, Ints


def shares(amounts: Floats | Ints) -> Floats:
    """Amounts scaled to sum to 1 along their last axis; zeros stay zeros."""
    scaled: Floats = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-30)
    return scaled


def softmax(scores: Floats, axes: tuple[int, ...]) -> Floats:
    """Probabilities in proportion to the exponentials of the scores."""
    odds = np.exp(scores - scores.max(axis=axes, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=axes, keepdims=True)
    return probabilities
