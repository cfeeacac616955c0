"""Muon: momentum, with each matrix of updates made nearly orthogonal; Adam for the rest."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_ORTHOGONALIZING = (3.4445, -4.7750, 2.0315)  # a Newton-Schulz step that takes all sizes near 1
_SMALLEST_MATRIX = 8


class Optimizer:
    """Matrices of one shape are updated together, because each is so small."""

    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        self.weight_decay = weight_decay
        by_shape, others = defaultdict(list), []
        for weights in network.parameters():
            if weights.ndim > 1 and min(_matrix(weights).shape) >= _SMALLEST_MATRIX:
                by_shape[_matrix(weights).shape].append(weights)
            else:
                others.append(weights)
        self.groups = [
            (group, torch.zeros(len(group), *shape)) for shape, group in by_shape.items()
        ]
        self.adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "momenta": [each for _, each in self.groups]}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        for (_, momentum), saved in zip(self.groups, state["momenta"], strict=True):
            momentum.copy_(saved)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for group, momentum in self.groups:
            gradient = torch.stack([_matrix(weights.grad) for weights in group])
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            update = _orthogonalized(gradient.lerp(momentum, _MOMENTUM))
            update *= 0.2 * max(update.shape[1:]) ** 0.5  # the size of Adam's updates
            update += self.weight_decay * torch.stack(list(map(_matrix, group)))
            torch._foreach_sub_(list(map(_matrix, group)), (rate * update).unbind())


def _matrix(weights: Tensor) -> Tensor:
    return weights.flatten(0, -2)


def _orthogonalized(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalized(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    first, third, fifth = _ORTHOGONALIZING
    for _ in range(5):
        square = matrices @ matrices.mT
        matrices = first * matrices + (third * square + fifth * square @ square) @ matrices
    return matrices
