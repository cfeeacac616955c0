"""The PyTorch twin of `m21nets.keys.network`, run on many examples packed end to end."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from m21nets.keys.features import PIECE_COMPOSITES, STEP_COMPOSITES, STEP_FACTS
from m21nets.keys.network import HALVINGS, IDIOMS, INTERVALS
from m21nets.numeric.arrays import Floats

MESSAGE = 4  # values that a tonic passes to the others in each block


class Outputs(NamedTuple):
    """Log probabilities. Keys are numbered 12 * quality + tonic."""

    key: Tensor  # (examples, 24)
    mode: Tensor  # (examples, 24, 3): given the key
    local: Tensor  # (steps, 24)
    tonicized: Tensor  # (steps, 24)
    chord: Tensor  # (steps, 36): major, minor or diminished on each root; only training uses it
    idiom: Tensor  # (examples, 3)


class Level(NamedTuple):
    """Which rows hold music at one resolution, and which have a neighbour in their example."""

    used: Tensor
    has_before: Tensor
    has_after: Tensor


class ByInterval(nn.Module):
    """A linear map from pitch classes to tonics that knows only the interval between them."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(12, inputs, outputs) * (24 * inputs) ** -0.5)
        self.register_buffer("turns", torch.eye(12)[torch.tensor(INTERVALS)], persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        matrix = torch.einsum("ptv,vio->pito", self.turns, self.weight).flatten(2).flatten(0, 1)
        return (values.flatten(1) @ matrix).unflatten(1, (12, -1))


class Block(nn.Module):
    """A residual layer over tonics and, if `timed`, over neighbouring steps."""

    def __init__(self, width: int, timed: bool = True) -> None:
        super().__init__()
        self.now = nn.Linear(width, width)
        self.message = nn.Linear(width, MESSAGE, bias=False)
        self.others = ByInterval(MESSAGE, width)
        self.out = nn.Linear(width, width, bias=False)
        if timed:
            self.before = nn.Linear(width, width, bias=False)
            self.after = nn.Linear(width, width, bias=False)

    def forward(self, state: Tensor, level: Level | None = None) -> Tensor:
        hidden = self.now(state) + self.others(self.message(state))
        if level:
            hidden = torch.addcmul(hidden, self.before(state).roll(1, 0), level.has_before)
            hidden = torch.addcmul(hidden, self.after(state).roll(-1, 0), level.has_after)
        return state + self.out(hidden.relu_())


class Twin(nn.Module):
    """The whole network."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.step_composites = ByInterval(STEP_COMPOSITES, width)
        self.piece_composites = ByInterval(PIECE_COMPOSITES, width)
        self.step_facts = nn.Linear(STEP_FACTS, width)
        self.down, self.coarse, self.up = (
            nn.ModuleList(Block(width) for _ in range(count)) for count in (HALVINGS, 2, HALVINGS)
        )
        self.context = nn.Linear(width, width, bias=False)
        self.summary = nn.Linear(4 * width + 2, width)
        self.decide = nn.ModuleList(Block(width, timed=False) for _ in range(2))
        self.local, self.key, self.mode = (nn.Linear(width, count) for count in (2, 2, 6))
        self.tonicized, self.chord = nn.Linear(width, 2), nn.Linear(width, 3)
        self.idiom = nn.Linear(width, len(IDIOMS) + 1)

    def forward(self, batch: dict[str, Tensor]) -> Outputs:
        owner = batch["owner"]  # the example of each row; -1 for padding
        member = (owner == torch.arange(len(batch["piece_composites"]))[:, None]).float()
        whole = self.piece_composites(batch["piece_composites"].transpose(1, 2))
        state = self.step_composites(batch["step_composites"].transpose(1, 2))
        state = state + whole.index_select(0, owner.clamp(min=0))
        state = (state + self.step_facts(batch["step_facts"])[:, None]).relu_()

        levels = [_level(owner[:: 2**level]) for level in range(HALVINGS + 1)]
        finer = []
        for block, level in zip(self.down, levels, strict=False):
            finer.append(block(state, level))
            state = (finer[-1] * (level.used / 2)).unflatten(0, (-1, 2)).sum(1)
        state = self.coarse[0](state, levels[-1])
        coarse = member[:, :: 2**HALVINGS]
        mean = _mix(coarse / coarse.sum(1, keepdim=True).clamp(min=1), state)
        state = self.coarse[1](state + _mix(coarse.T, self.context(mean)), levels[-1])
        for index in reversed(range(HALVINGS)):
            state = (finer.pop().unflatten(0, (-1, 2)) + state[:, None]).flatten(0, 1) / 2
            state = self.up[index](state, levels[index])

        local, tonicized = _choose(self.local(state)), _choose(self.tonicized(state))
        chord = _choose(self.chord(state))
        pools = member * batch["pools"].T[:, None]
        time_in_key = (pools[0] @ local.detach().exp()).unflatten(1, (2, 12)).transpose(1, 2)
        pooled = _mix(pools.flatten(0, 1), state).chunk(len(pools))
        state = self.summary(torch.cat([*pooled, 4 * time_in_key], 2))
        state = self.decide[1](self.decide[0](state))
        mode = self.mode(state).unflatten(2, (2, 3)).transpose(1, 2).flatten(1, 2)
        key, idiom = _choose(self.key(state)), self.idiom(state.mean(1)).log_softmax(1)
        return Outputs(key, mode.log_softmax(2), local, tonicized, chord, idiom)

    def arrays(self) -> dict[str, Floats]:
        """The weights of one member of a `Committee`."""
        return {
            name: (values.T if values.ndim == 2 else values).numpy().astype(np.float16, "C")
            for name, values in self.state_dict().items()
            if not name.startswith("chord")
        }


def _level(owner: Tensor) -> Level:
    has_before, has_after = owner == owner.roll(1), owner == owner.roll(-1)
    return Level(*(mask.float()[:, None, None] for mask in (owner >= 0, has_before, has_after)))


def _mix(weights: Tensor, state: Tensor) -> Tensor:
    return (weights @ state.flatten(1)).unflatten(1, (12, -1))


def _choose(scores: Tensor) -> Tensor:
    return scores.transpose(1, 2).flatten(1).log_softmax(1)
