"""Gradient descent for one network, on one core."""

import copy
import math
import sys
from collections.abc import Sequence

import torch
from torch import Tensor

from corpus_scripts.key_model.batches import batches
from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import Labelled
from corpus_scripts.key_model.optimizer import Optimizer
from corpus_scripts.key_model.twin import Outputs, Twin

_LEARNING_RATE, _WEIGHT_DECAY = 4e-3, 0.15
# What the other tasks count for, beside the local keys.
_CHORDS, _MAIN_KEY, _IDIOM = 0.5, 0.4, 0.05


def fit(pieces: Sequence[Labelled], width: int, updates: int, steps: int, seed: int) -> Twin:
    """A network with its weights averaged over the last updates, each on so many steps."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network = Twin(width)
    average, weights = copy.deepcopy(network), list(network.parameters())
    optimizer = Optimizer(network, _WEIGHT_DECAY)
    losses = []
    for count, arrays in enumerate(batches(Examples(pieces, seed), steps), 1):
        batch = {name: torch.from_numpy(values) for name, values in arrays.items()}
        network.zero_grad()
        loss = _loss(network(batch), batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        pace = min(count / (0.03 * updates), 0.525 + 0.475 * math.cos(math.pi * count / updates))
        optimizer.step(pace * _LEARNING_RATE)
        with torch.no_grad():
            torch._foreach_lerp_(list(average.parameters()), weights, min(1, 12 / updates))
        losses.append(loss.item())
        if len(losses) >= updates / 20:
            mean = sum(losses) / len(losses)
            print(f"network {seed}: update {count} of {updates}, loss {mean:.3f}", file=sys.stderr)
            losses.clear()
        if count == updates:
            break
    return average


def _loss(outputs: Outputs, batch: dict[str, Tensor]) -> Tensor:
    step_weight = batch["pools"][:, 0] * batch["local_weight"][batch["owner"].clamp(min=0)]

    def right(name: str) -> Tensor:
        """The log probability of each label that is known."""
        logs, label = getattr(outputs, name), batch[name]
        return logs.gather(1, label.clamp(min=0)[:, None])[:, 0] * (label >= 0)

    mode = outputs.mode.gather(2, batch["mode"][:, None, None].expand(-1, 24, 1))[..., 0]
    whole = (batch["key"] * (outputs.key + mode * batch["mode_weight"][:, None])).sum()
    local = (right("local") + _CHORDS * (right("tonicized") + right("chord"))) @ step_weight
    return -(local + _MAIN_KEY * whole + _IDIOM * right("idiom").sum()) / len(batch["key"])
