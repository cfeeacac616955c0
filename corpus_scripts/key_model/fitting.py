"""Gradient descent for several networks side by side, on the same batches."""

import copy
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from corpus_scripts.key_model.examples import KINDS, Batch, Examples
from corpus_scripts.key_model.labelled import Labelled
from corpus_scripts.key_model.optimizer import Optimizer
from corpus_scripts.key_model.twin import Outputs, Twin

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_WARM_UP = 3  # updates before the GPU records one to replay


@dataclass(frozen=True)
class Recipe:
    """The settings of one network."""

    width: int = 48
    dropout: float = 0.05
    learning_rate: float = 5e-3
    weight_decay: float = 0.2
    side_tasks: float = 0.5
    key_weight: float = 0.4
    imitation: float = 0.0  # the share of each target that the teachers' answer takes
    held_out_tunes: Sequence[int] = ()  # folds that this network must not learn from
    held_out_scores: Sequence[int] = ()


class _Supply(IterableDataset[Batch]):
    def __init__(self, pieces: Sequence[Labelled], steps: int, seed: int) -> None:
        self.pieces, self.steps, self.seed = pieces, steps, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        seed = 1000 * self.seed + (worker.id if worker else 0)
        return Examples(self.pieces, seed).batches(self.steps)


class _Learner:
    def __init__(self, recipe: Recipe, updates: int) -> None:
        self.recipe, self.smoothing = recipe, min(1, 12 / updates)
        self.network = Twin(recipe.width, recipe.dropout).to(DEVICE)
        self.average = copy.deepcopy(self.network).eval()
        self.rate, self.loss = torch.zeros((), device=DEVICE), torch.zeros((), device=DEVICE)
        self.optimizer = Optimizer(self.network, self.rate, recipe.weight_decay)

    def update(self, batch: dict[str, Tensor], lesson: dict[str, Tensor]) -> None:
        self.network.zero_grad()
        with _fast_floats():
            outputs = self.network(batch)
        loss = _loss(outputs, batch, lesson, self.recipe)
        loss.backward()
        weights = list(self.network.parameters())
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        self.optimizer.step()
        with torch.no_grad():
            torch._foreach_lerp_(list(self.average.parameters()), weights, self.smoothing)
            self.loss.lerp_(loss, 0.02)


def fit(
    pieces: Sequence[Labelled],
    recipes: Sequence[Recipe],
    updates: int,
    steps: int,
    teachers: Sequence[Twin] = (),
    seed: int = 0,
) -> list[Twin]:
    """One network for each recipe, its weights averaged over the last updates."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    workers = len(os.sched_getaffinity(0)) - 1 if DEVICE.type == "cuda" else 0
    loader = DataLoader(
        _Supply(pieces, steps, seed), None, num_workers=workers, pin_memory=workers > 0
    )
    supply = iter(loader)
    batch = {name: values.to(DEVICE) for name, values in next(supply).items()}
    learners = [_Learner(recipe, updates) for recipe in recipes]

    def update_all() -> None:
        lesson = _lesson(teachers, batch)
        for learner in learners:
            learner.update(batch, lesson)

    update = _replayed(update_all) if DEVICE.type == "cuda" else update_all
    for count, arrived in zip(range(1, updates + 1), supply, strict=False):
        for name, values in arrived.items():
            batch[name].copy_(values, non_blocking=True)
        pace = min(count / (0.03 * updates), 0.525 + 0.475 * math.cos(math.pi * count / updates))
        for learner in learners:
            learner.rate.fill_(pace * learner.recipe.learning_rate)
        update()
        if count % max(updates // 10, 1) == 0:
            losses = " ".join(f"{learner.loss:.3f}" for learner in learners)
            print(f"update {count} of {updates}, loss {losses}", file=sys.stderr, flush=True)
    return [learner.average for learner in learners]


def _fast_floats() -> torch.autocast:
    return torch.autocast("cuda", torch.bfloat16, DEVICE.type == "cuda", cache_enabled=False)


def _replayed(update: Callable[[], None]) -> Callable[[], None]:
    """The networks are so small that launching the GPU's kernels one by one would take longest."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(_WARM_UP):
            update()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        update()
    return graph.replay


@torch.no_grad()
def _lesson(teachers: Sequence[Twin], batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """The mean of the teachers' probabilities."""
    with _fast_floats():
        answers = [teacher(batch) for teacher in teachers]
    names = ("key", "local", "tonicized", "chord") if answers else ()
    return {n: torch.stack([getattr(a, n).exp() for a in answers]).mean(0) for n in names}


def _loss(
    outputs: Outputs, batch: dict[str, Tensor], lesson: dict[str, Tensor], recipe: Recipe
) -> Tensor:
    counted = torch.ones_like(batch["local_weight"])
    for folds, tunes in ((recipe.held_out_tunes, True), (recipe.held_out_scores, False)):
        for fold in folds:
            counted = counted * ((batch["fold"] != fold) | (batch["is_tune"] != tunes))
    # Teachers know scores only, so that no fold of tunes can reach a pupil through them.
    unknown = batch["is_tune"] | (batch["kind"] == KINDS.index("atonal"))
    imitation = recipe.imitation * ~unknown
    owner = batch["owner"].clamp(min=0)
    step_weight = batch["pools"][:, 0] * (counted * batch["local_weight"])[owner]

    def step_loss(name: str) -> Tensor:
        logs, label = getattr(outputs, name), batch[name]
        loss = -logs.gather(1, label.clamp(min=0)[:, None])[:, 0] * (label >= 0)
        if recipe.imitation:
            loss = torch.lerp(loss, -(lesson[name] * logs).sum(1), imitation[owner])
        return (loss * step_weight).sum()

    key = batch["key"]
    if recipe.imitation:
        key = torch.lerp(key, lesson["key"] * key.sum(1, keepdim=True), imitation[:, None] / 2)
    mode = outputs.mode.gather(2, batch["mode"][:, None, None].expand(-1, 24, 1))[..., 0]
    whole = (key * outputs.key).sum(1) + (batch["key"] * mode).sum(1) * batch["mode_weight"]
    loss = step_loss("local") + recipe.side_tasks * (step_loss("tonicized") + step_loss("chord"))
    return (loss - recipe.key_weight * (whole * counted).sum()) / len(counted)
