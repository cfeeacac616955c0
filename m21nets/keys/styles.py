"""A second opinion on the main key, for styles that have conventions of their own.

Their labels are few, and a network would learn them by heart. So each style has a linear model,
and a classifier says how far each applies: a mixture of experts (Jacobs et al. 1991).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from m21nets.keys.features import KeyFeatures, stacked
from m21nets.keys.network import TINY, KeyPrediction
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax


class Style(NamedTuple):
    """How the linear model of a style is combined with the network."""

    network_weight: float  # of its log probabilities, beside the model's own
    has_modes: bool  # if not, the model chooses the tonic and the third, and the network the mode


STYLES = {
    "dance tune": Style(network_weight=0.1, has_modes=True),
    "sung melody": Style(network_weight=0.35, has_modes=False),
    "pop song": Style(network_weight=0.4, has_modes=False),
    "renaissance": Style(network_weight=0.1, has_modes=True),
}
LEAST_SHARE = 0.02  # a style that is less probable than this has no say
_FLOOR = 1e-4  # added to the network's probabilities, so that it has no veto
_DOUBT = 0.05  # a revision among keys far less probable than this leaves the local keys alone


def style_features(features: KeyFeatures, keys: KeyPrediction) -> Floats:
    """What the classifier reads: the network's state on all tonics and on the likely one, and the
    mean of each step scalar."""
    on_tonic = keys.key.sum(axis=0) @ keys.summary
    scalars = features.pools[0] @ stacked(features.steps.scalars)
    return np.concatenate([keys.summary.mean(axis=0), on_tonic, scalars])


def style_shares(weights: Mapping[str, Floats], inputs: Floats) -> dict[str, float]:
    """The probability of each style that has a say. The rest is for all other music."""
    scores = inputs @ weights["styles.weight"] + weights["styles.bias"]
    shares = zip(STYLES, softmax(scores, (0,)).tolist(), strict=False)
    return {name: share for name, share in shares if share >= LEAST_SHARE}


def key_by_style(
    weights: Mapping[str, Floats], shares: Mapping[str, float], statistics: Floats, key: Floats
) -> Floats:
    """The network's probabilities of the main key, revised; `statistics` are from each tonic."""
    by_mode = key.reshape(2, 3, 12) + TINY
    by_quality = by_mode.sum(axis=1, keepdims=True)
    revised = max(1 - sum(shares.values()), 0) * key
    for name, share in shares.items():
        style = STYLES[name]
        scores = statistics @ weights[f"{name}.weight"] + weights[f"{name}.bias"]
        scores = scores.T.reshape(2, -1, 12) + style.network_weight * np.log(by_quality + _FLOOR)
        opinion = softmax(scores, (0, 1, 2))
        if not style.has_modes:
            opinion = opinion * (by_mode / by_quality)
        revised = revised + share * opinion.reshape(key.shape)
    return revised


def with_main_key(keys: KeyPrediction, key: Floats) -> KeyPrediction:
    """Each local key gains or loses as much as it has as the main key."""
    after, before = (each.reshape(2, 3, 12).sum(axis=1) + _DOUBT for each in (key, keys.key))
    local, tonicized = (each * (after / before) for each in (keys.local, keys.tonicized))
    return keys._replace(
        key=key,
        local=local / local.sum(axis=(1, 2), keepdims=True),
        tonicized=tonicized / tonicized.sum(axis=(1, 2), keepdims=True),
    )
