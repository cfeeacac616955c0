"""Fitting the linear model of an idiom, and how far to trust the networks beside it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import FOLDS, Labelled
from m21nets.keys.features import features_of
from m21nets.keys.idioms import IdiomModel
from m21nets.keys.network import MODES, TINY, Committee
from m21nets.keys.steps import cut_into_steps
from m21nets.keys.tallies import from_each_tonic, tallies_of

_PENALTY = 1e-2  # on the square of the weights


class _Cases(NamedTuple):
    """Examples as rows. Keys are shaped ``(examples, 12, classes)``."""

    tallies: Tensor
    heard: Tensor  # log probabilities from the network that has not learned this example
    answer: Tensor
    fold: Tensor

    def outside(self, fold: int) -> "_Cases":
        return _Cases(*(column[self.fold != fold] for column in self))


def fit_idiom(
    pieces: Sequence[Labelled], idiom: str, committee: Committee, count: int
) -> list[IdiomModel]:
    """A model without each fold, and last one of all folds. Member k must not know fold k."""
    cases = _cases(Examples(pieces, seed=FOLDS), idiom, committee, count)
    folds = range(FOLDS + 1)  # no piece is in the last
    linear = [_fit_linear(cases.outside(fold)) for fold in folds]
    # The blend must be learned from answers on unknown pieces, as both sides will give in use.
    scores = torch.empty_like(cases.heard)
    for fold, (weights, bias) in enumerate(linear):
        scores[cases.fold == fold] = cases.tallies[cases.fold == fold] @ weights + bias
    models = []
    for fold, (weights, bias) in enumerate(linear):
        share, trust, lean = _fit_blend(cases.outside(fold), scores[cases.fold != fold])
        parts = share * weights, share * bias + lean, trust
        models.append(IdiomModel(*(part.numpy() for part in parts)))
    return models


def _cases(examples: Examples, idiom: str, committee: Committee, count: int) -> _Cases:
    members = [committee[fold : fold + 1] for fold in range(FOLDS)]
    classes = len(MODES) if idiom == "tune" else 2  # the labels of songs know no modes
    rows = []
    for _ in range(count):
        piece = examples.draw_idiom(idiom)
        steps = cut_into_steps(sounds := piece.sounds())
        features = features_of(sounds, steps)
        heard = members[piece.fold].judge(features).key
        answer = np.zeros((2, 3, 12))
        answer[:, piece.mode] = piece.main_key_shares(steps, features.pools[0]).reshape(2, 12)
        heard, answer = (each.reshape(classes, -1, 12).sum(axis=1).T for each in (heard, answer))
        tallies = from_each_tonic(tallies_of(sounds, steps, features))
        rows.append((tallies.astype(np.float32), np.log(heard + TINY), answer, piece.fold))
    return _Cases(*(torch.tensor(np.array(c, np.float32)) for c in zip(*rows, strict=True)))


def _fit_linear(cases: _Cases) -> tuple[Tensor, Tensor]:
    mean = cases.tallies.mean((0, 1))
    centred = cases.tallies - mean  # the same minimum, in far fewer iterations

    def loss(weights: Tensor, bias: Tensor) -> Tensor:
        surprise = _surprise(centred @ weights + bias, cases.answer)
        return surprise + _PENALTY / 2 * weights.square().sum()

    classes = cases.answer.shape[2]
    weights, bias = _minimize(loss, (len(mean), classes), (classes,))
    return weights, bias - mean @ weights


def _fit_blend(cases: _Cases, scores: Tensor) -> list[Tensor]:
    def loss(share: Tensor, trust: Tensor, lean: Tensor) -> Tensor:
        return _surprise(share * scores + trust * cases.heard + lean, cases.answer)

    return _minimize(loss, (), (), (scores.shape[2],))


def _surprise(scores: Tensor, answer: Tensor) -> Tensor:
    return torch.nn.functional.cross_entropy(scores.flatten(1), answer.flatten(1))


def _minimize(loss: Callable[..., Tensor], *shapes: tuple[int, ...]) -> list[Tensor]:
    unknowns = [torch.zeros(shape, requires_grad=True) for shape in shapes]
    optimizer = torch.optim.LBFGS(unknowns, max_iter=40, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        value = loss(*unknowns)
        value.backward()
        return value

    optimizer.step(evaluate)
    return [unknown.detach() for unknown in unknowns]
