"""Fitting the classifier of styles, and the linear model of each, to a trained network."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from corpus_scripts.key_model.style_examples import OTHER, StyleExample
from m21nets.keys.features import key_features
from m21nets.keys.layers import Layers
from m21nets.keys.network import MODES, predict_keys
from m21nets.keys.statistics import statistics_by_tonic, statistics_of
from m21nets.keys.steps import cut_into_steps
from m21nets.keys.styles import STYLES, style_features
from m21nets.numeric.arrays import Floats

# On the square of the weights.
_PENALTIES = {"dance tune": 2e-3, "sung melody": 0.08, "pop song": 0.04, "renaissance": 2e-3}
_CLASSIFIER_PENALTY = 3e-3
_OTHER_WEIGHT = 3.0  # of all other music, against each style, in the classifier
_ITERATIONS = 50
# Log odds added to the modes of tunes: with them, about two modal tunes in three are found.
_TUNE_PRIOR = {"mixolydian": 0.85, "dorian": 0.3}


class Case(NamedTuple):
    """An example as the style models read it."""

    style: str
    fold: int
    style_features: Floats
    statistics: Floats | None  # from each tonic
    tonic_pc: int
    mode: int  # in MODES
    weight: float


def cases_of(examples: Iterable[StyleExample], key_layers: Layers) -> list[Case]:
    """Run the key network on each example."""
    cases = []
    for style, piece, weight in examples:
        steps = cut_into_steps(sounds := piece.sounds())
        features = key_features(sounds, steps)
        inputs = style_features(features, predict_keys(key_layers, features))
        statistics = (
            statistics_by_tonic(statistics_of(sounds, steps, features), steps) if weight else None
        )
        mode = 3 * (piece.key // 12) + piece.mode
        cases.append(Case(style, piece.fold, inputs, statistics, piece.key % 12, mode, weight))
    return cases


def fit_styles(cases: list[Case]) -> dict[str, Floats]:
    """The weights that `m21nets.keys.styles` reads."""
    torch.set_num_threads(1)
    fitted = {"styles": _fit_classifier(cases)}
    for style in STYLES:
        fitted[style] = _fit_keys([case for case in cases if case.style == style], style)
    return {
        f"{name}.{part}": values.numpy()
        for name, pair in fitted.items()
        for part, values in zip(("weight", "bias"), pair, strict=True)
    }


def _fit_classifier(cases: list[Case]) -> tuple[Tensor, Tensor]:
    names = [*STYLES, OTHER]
    inputs = torch.tensor(np.array([case.style_features for case in cases], np.float32))
    answers = torch.tensor([names.index(case.style) for case in cases])
    balance = 1 / torch.bincount(answers, minlength=len(names)).clamp(min=1)
    balance[-1] *= _OTHER_WEIGHT
    mean, spread = inputs.mean(0), inputs.std(0) + 0.05
    standardized = (inputs - mean) / spread

    def loss(weights: Tensor, bias: Tensor) -> Tensor:
        surprise = cross_entropy(standardized @ weights + bias, answers, balance)
        return surprise + _CLASSIFIER_PENALTY / 2 * weights.square().sum()

    weights, bias = _minimize(loss, (len(mean), len(names)), (len(names),))
    weights = weights / spread[:, None]
    return weights, bias - mean @ weights


def _fit_keys(cases: list[Case], style: str) -> tuple[Tensor, Tensor]:
    """Each mode's weights are its own, plus those of its quality, plus those that all share."""
    modes = len(MODES) if STYLES[style].has_modes else 2
    by_quality = torch.eye(2).repeat_interleave(modes // 2, 1)
    sharing = torch.cat([torch.eye(modes), by_quality, 1.5 * torch.ones(1, modes)])
    statistics = torch.tensor(np.array([case.statistics for case in cases], np.float32))
    mean = statistics.mean((0, 1))
    centred = (statistics - mean).flatten(0, 1)  # the same minimum, in far fewer iterations
    answers = torch.tensor([modes * c.tonic_pc + c.mode * modes // len(MODES) for c in cases])
    importance = torch.tensor([float(case.weight) for case in cases])

    def loss(weights: Tensor, bias: Tensor) -> Tensor:
        scores = (centred @ (weights @ sharing) + bias).view(len(cases), -1)
        surprise = cross_entropy(scores, answers, reduction="none") @ importance / importance.sum()
        return surprise + _PENALTIES[style] / 2 * weights.square().sum() + 1e-3 * bias @ bias

    weights, bias = _minimize(loss, (len(mean), len(sharing)), (modes,))
    scale = 1 - STYLES[style].network_weight / 2  # the network has seen much the same evidence
    weights = scale * weights @ sharing
    if style == "dance tune":
        bias += torch.tensor([_TUNE_PRIOR.get(mode, 0) for mode in MODES])
    return weights, bias - mean @ weights


def _minimize(loss: Callable[..., Tensor], *shapes: tuple[int, ...]) -> list[Tensor]:
    unknowns = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    optimizer = torch.optim.LBFGS(unknowns, max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        value = loss(*unknowns)
        value.backward()
        return value

    optimizer.step(evaluate)
    return [unknown.detach() for unknown in unknowns]
