"""Gradient descent on one core, with checkpoints from which it carries on."""

import copy
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from corpus_scripts.key_model.batches import batches
from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import Labelled
from corpus_scripts.key_model.optimizer import Optimizer
from corpus_scripts.key_model.torch_network import BLOCKS, Network, Outputs
from m21nets.storage import atomic_write

WIDTH = 64
ROWS = 3072  # steps in a batch, and frames
_LEARNING_RATE, _WEIGHT_DECAY, _DROPOUT = 3e-3, 0.15, 0.12
_WARM_UP = 100  # updates
_DECAY = 0.7  # the last share of the updates, over which the learning rate falls to nothing
_AVERAGED = 400  # about so many of the latest updates count in the weights that are kept
_CHECKPOINT_EVERY = 250
# Late in training the chords still gain, but the keys are learned by heart. A mean of the weights
# from midway and from the end does better on the validation works than either.
_MIDWAY, _FINAL_SHARE = 0.44, 0.3
_TASK_WEIGHTS = {
    "local": 1.0, "key": 0.4, "tonicized": 0.5, "key_change": 2.0, "step_chord": 0.3,
    "chord": 1.0, "position": 0.5, "chord_change": 0.7, "cadence": 6.0, "phrase_end": 2.0,
}  # fmt: skip


def fit(
    pieces: Sequence[Labelled], checkpoint: Path, updates: int, rows: int, bfloat16: bool
) -> Network:
    """The network after so many updates, counting those that `checkpoint` already holds.

    `bfloat16` is several times as fast on processors with instructions for it, and slow on others.
    """
    torch.manual_seed(0)
    torch.set_num_threads(1)
    network = Network(WIDTH)
    average, optimizer = copy.deepcopy(network), Optimizer(network, _WEIGHT_DECAY)
    midway = copy.deepcopy(network)
    parts = {"network": network, "average": average, "midway": midway, "optimizer": optimizer}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["updates"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    # Drawing a mask anew for each update would take longer than the update.
    kept = torch.rand(2 * BLOCKS * rows, 1, WIDTH) > _DROPOUT
    masks = (kept / (1 - _DROPOUT)).to(torch.bfloat16 if bfloat16 else torch.float32)
    weights = list(network.parameters())
    while done < updates:
        # A seed for each stretch between checkpoints: stopping and carrying on changes nothing.
        examples, history, began = Examples(pieces, seed=done), [], time.process_time()
        stretch = range(done + 1, min(done + _CHECKPOINT_EVERY, updates) + 1)
        for done, batch in zip(stretch, batches(examples, rows), strict=False):
            first = examples.rng.integers(BLOCKS * rows)
            dropout = masks[first : first + BLOCKS * rows].unflatten(0, (BLOCKS, rows))
            tensors = {name: torch.from_numpy(values) for name, values in batch.arrays.items()}
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                outputs = network(tensors, dropout)
            losses = _losses(outputs, tensors)
            network.zero_grad()
            (losses @ torch.tensor(list(_TASK_WEIGHTS.values()))).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            pace = min(done / _WARM_UP, 1, (updates - done + 1) / (_DECAY * updates))
            optimizer.step(pace * _LEARNING_RATE)
            with torch.no_grad():
                share = max(1 / _AVERAGED, min(8 / done, 1))
                torch._foreach_lerp_(list(average.parameters()), weights, share)
            history.append(losses.detach())
        if done <= max(_MIDWAY * updates, _CHECKPOINT_EVERY):
            midway.load_state_dict(average.state_dict())
        with atomic_write(checkpoint) as file:
            torch.save({"updates": done} | {n: p.state_dict() for n, p in parts.items()}, file)
        means = zip(_TASK_WEIGHTS, torch.stack(history).mean(0).tolist(), strict=True)
        report = " ".join(f"{task} {loss:.3f}" for task, loss in means)
        print(
            f"{done} of {updates}, {time.process_time() - began:.0f} s: {report}", file=sys.stderr
        )
    with torch.no_grad():
        torch._foreach_lerp_(list(midway.parameters()), list(average.parameters()), _FINAL_SHARE)
    return midway


def _losses(outputs: Outputs, batch: dict[str, Tensor]) -> Tensor:
    """The cross-entropy of each task, over the labels that are known."""

    def of_choice(task: str, weight: str, logs: Tensor | None = None) -> Tensor:
        logs, label = getattr(outputs, task) if logs is None else logs, batch[task]
        right = (logs * (label[:, None] == torch.arange(logs.shape[1]))).sum(1)
        return -(right * batch[weight]).sum()

    def of_event(task: str, weight: str) -> Tensor:
        label = batch[task]
        each = binary_cross_entropy_with_logits(
            getattr(outputs, task), (label > 0).float(), reduction="none"
        )
        return (each * (label >= 0) * batch[weight]).sum()

    mode = (outputs.mode * (batch["mode"][:, None, None] == torch.arange(3))).sum(2)
    on_root = batch["chord"][:, None] % 12 == torch.arange(12)
    losses = {
        "local": of_choice("local", "step_weight"),
        "key": -(batch["key"] * (outputs.key + mode * batch["mode_weight"][:, None])).sum(),
        "tonicized": of_choice("tonicized", "step_weight"),
        "key_change": of_event("key_change", "step_weight"),
        "step_chord": of_choice("step_chord", "step_weight"),
        "chord": of_choice("chord", "frame_weight"),
        "position": of_choice(
            "position", "frame_weight", (outputs.position * on_root[..., None]).sum(1)
        ),
        "chord_change": of_event("chord_change", "event_weight"),
        "cadence": of_choice("cadence", "event_weight"),
        "phrase_end": of_event("phrase_end", "event_weight"),
    }
    return torch.stack([losses[task] for task in _TASK_WEIGHTS]) / len(batch["key"])
