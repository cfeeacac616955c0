"""The networks of `m21nets.keys.network` and `m21nets.harmony.network` in PyTorch, for training.

They run on many examples packed end to end, where ``owner`` gives the example of each row.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from m21nets.harmony.network import FRAME_REACHES
from m21nets.keys.chords import CADENCES, CHORD_QUALITIES, POSITIONS
from m21nets.keys.features import POOLS
from m21nets.keys.layers import ABOVE
from m21nets.keys.model import feature_names
from m21nets.keys.network import COARSE_REACHES, HALVINGS, TIME_IN_KEY_SCALE
from m21nets.numeric.arrays import Floats

MESSAGE = 8  # values that each tonic or root passes to the others in a block
BLOCKS = 2 * HALVINGS + len(COARSE_REACHES) + len(FRAME_REACHES)  # those that have dropout


class Outputs(NamedTuple):
    """Log probabilities, or log odds where there is one value to a row."""

    key: Tensor  # (examples, 24)
    mode: Tensor  # (examples, 24, 3): given the key
    local: Tensor  # (steps, 24)
    tonicized: Tensor  # (steps, 24)
    key_change: Tensor  # (steps,)
    step_chord: Tensor  # (steps, 120); only training uses it
    chord: Tensor  # (frames, 120)
    position: Tensor  # (frames, 12, POSITIONS): given the root
    chord_change: Tensor  # (frames,)
    cadence: Tensor  # (frames, CADENCES + 1)
    phrase_end: Tensor  # (frames,); only training uses it


class ByInterval(nn.Module):
    """A linear map from pitch classes to tonics that knows only the interval between them."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(12, inputs, outputs) * (24 * inputs) ** -0.5)
        self.register_buffer("turns", torch.eye(12)[torch.tensor(ABOVE)], persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        matrix = torch.einsum("tvp,vio->pito", self.turns, self.weight).flatten(2).flatten(0, 1)
        return (values.flatten(1) @ matrix).unflatten(1, (12, -1))


class Block(nn.Module):
    """A residual layer over tonics and, unless `reach` is 0, over the rows that far away."""

    def __init__(self, width: int, reach: int = 1) -> None:
        super().__init__()
        self.reach = reach
        self.now = nn.Linear(width, width)
        self.message = nn.Linear(width, MESSAGE, bias=False)
        self.others = ByInterval(MESSAGE, width)
        self.out = nn.Linear(width, width, bias=False)
        if reach:
            self.before = nn.Linear(width, width, bias=False)
            self.after = nn.Linear(width, width, bias=False)

    def forward(
        self, state: Tensor, owner: Tensor | None = None, dropout: Tensor | None = None
    ) -> Tensor:
        layers = (self.now, self.before, self.after) if self.reach else (self.now,)
        weights = torch.cat([layer.weight for layer in (*layers, self.message)])  # one product
        hidden, *neighbours, message = (state @ weights.T).split(len(self.now.bias), 2)
        hidden = self.others(message) + hidden + self.now.bias.to(hidden.dtype)
        for shift, values in zip((self.reach, -self.reach), neighbours, strict=False):
            same_example = (owner == owner.roll(shift)).to(hidden.dtype)[:, None, None]
            hidden.addcmul_(values.roll(shift, 0), same_example)
        hidden = hidden.relu_()
        if dropout is not None:
            hidden = hidden * dropout[: len(hidden)]
        return state + self.out(hidden)


class KeyNetwork(nn.Module):
    """The layers that work on steps."""

    def __init__(self, width: int) -> None:
        super().__init__()
        names = feature_names()
        self.composites = ByInterval(len(names["step composites"]), width)
        self.piece_composites = ByInterval(len(names["piece composites"]), width)
        self.scalars = nn.Linear(len(names["step scalars"]), width)
        self.down, self.up = (nn.ModuleList(Block(width) for _ in range(HALVINGS)) for _ in "du")
        self.coarse = nn.ModuleList(Block(width, reach) for reach in COARSE_REACHES)
        self.context = nn.Linear(width, width, bias=False)
        self.summary = nn.Linear(len(POOLS) * width + 2, width)
        self.decide = nn.ModuleList(Block(width, reach=0) for _ in range(2))
        self.local, self.tonicized, self.key = (nn.Linear(width, 2) for _ in range(3))
        self.mode, self.change = nn.Linear(width, 6), nn.Linear(width, 1)
        self.step_chord = nn.Linear(width, len(CHORD_QUALITIES))

    def forward(self, batch: dict[str, Tensor], dropouts: Iterator[Tensor | None]) -> list[Tensor]:
        """The final state of each step, and then the outputs."""
        owner = batch["owner"]
        member = (owner == torch.arange(len(batch["piece_composites"]))[:, None]).float()
        state = self.composites(batch["step_composites"])
        state = state + _mix(member.T, self.piece_composites(batch["piece_composites"]))
        state = (state + self.scalars(batch["step_scalars"])[:, None]).relu()

        finer = []
        for level, block in enumerate(self.down):
            finer.append(block(state, owner[:: 2**level], next(dropouts)))
            used = (owner[:: 2**level] >= 0).to(state.dtype)[:, None, None]
            halves = (finer[-1] * used / 2).unflatten(0, (-1, 2))
            state = halves[:, 0] + halves[:, 1]
        coarse = member[:, :: 2**HALVINGS]
        for index, block in enumerate(self.coarse):
            if index == 1:
                mean = _mix(coarse / coarse.sum(1, keepdim=True).clamp(min=1), state)
                state = state + _mix(coarse.T, self.context(mean))
            state = block(state, owner[:: 2**HALVINGS], next(dropouts))
        for level in reversed(range(HALVINGS)):
            state = (finer.pop().unflatten(0, (-1, 2)) + state[:, None]).flatten(0, 1) / 2
            state = self.up[level](state, owner[:: 2**level], next(dropouts))

        heads = self.local, self.tonicized, self.change, self.step_chord
        local, tonicized, change, chord = _heads(state, heads)
        local = _choice(local)
        pools = member * batch["pools"].T[:, None]
        time_in_key = (pools[0] @ local.detach().exp()).unflatten(1, (2, 12)).transpose(1, 2)
        pooled = _mix(pools.flatten(0, 1), state).chunk(len(pools))
        summary = self.summary(torch.cat([*pooled, TIME_IN_KEY_SCALE * time_in_key], 2))
        key, mode = _heads(self.decide[1](self.decide[0](summary)), (self.key, self.mode))
        mode = mode.unflatten(2, (2, 3)).transpose(1, 2).flatten(1, 2).log_softmax(2)
        change = change.logsumexp(1)[:, 0]
        return [state, _choice(key), mode, local, _choice(tonicized), change, _choice(chord)]


class ChordNetwork(nn.Module):
    """The layers that work on frames."""

    def __init__(self, width: int) -> None:
        super().__init__()
        names = feature_names()
        self.composites = ByInterval(len(names["frame composites"]), width)
        self.scalars = nn.Linear(len(names["frame scalars"]), width)
        self.key_state = nn.Linear(width, width, bias=False)
        self.blocks = nn.ModuleList(Block(width, reach) for reach in FRAME_REACHES)
        self.chord = nn.Linear(width, len(CHORD_QUALITIES))
        self.position = nn.Linear(width, len(POSITIONS))
        self.cadence = nn.Linear(width, len(CADENCES))
        self.change, self.phrase_end = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(
        self, batch: dict[str, Tensor], key_state: Tensor, dropouts: Iterator[Tensor | None]
    ) -> list[Tensor]:
        state = self.composites(batch["frame_composites"])
        state = (state + self.scalars(batch["frame_scalars"])[:, None]).relu()
        state = state + self.key_state(key_state).index_select(0, batch["step_of_frame"])
        for block in self.blocks:
            state = block(state, batch["frame_owner"], next(dropouts))
        heads = self.chord, self.position, self.change, self.cadence, self.phrase_end
        chord, position, change, cadence, phrase_end = _heads(state, heads)
        cadence = nn.functional.pad(cadence.logsumexp(1), (0, 1)).log_softmax(1)
        change, phrase_end = change.logsumexp(1)[:, 0], phrase_end.logsumexp(1)[:, 0]
        return [_choice(chord), position.log_softmax(2), change, cadence, phrase_end]


class Network(nn.Module):
    """Both parts, which learn together."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys, self.chords = KeyNetwork(width), ChordNetwork(width)
        for rare in (self.keys.change, self.chords.cadence, self.chords.phrase_end):
            nn.init.constant_(rare.bias, -6)

    def forward(self, batch: dict[str, Tensor], dropout: Tensor | None = None) -> Outputs:
        """`dropout` has a factor for each block, row and channel: ``(BLOCKS, rows, 1, width)``."""
        dropouts = repeat(None) if dropout is None else iter(dropout.unbind())
        state, *keys = self.keys(batch, dropouts)
        return Outputs(*keys, *self.chords(batch, state, dropouts))

    def arrays(self) -> dict[str, Floats]:
        """The weights that are needed at run time, with the inputs of each matrix first."""
        return {
            name: (values.T if values.ndim == 2 else values).numpy().astype(np.float16, "C")
            for name, values in self.state_dict().items()
            if not name.startswith(("keys.step_chord", "chords.phrase_end"))
        }


def _heads(state: Tensor, layers: tuple[nn.Linear, ...]) -> list[Tensor]:
    """Several output layers in one product, in full precision."""
    outputs = (state @ torch.cat([layer.weight for layer in layers]).T).float()
    outputs = outputs + torch.cat([layer.bias for layer in layers])
    return outputs.split([layer.out_features for layer in layers], 2)


def _mix(weights: Tensor, state: Tensor) -> Tensor:
    return (weights @ state.flatten(1)).unflatten(1, (12, -1))


def _choice(scores: Tensor) -> Tensor:
    """One softmax over all classes on all 12 tonics or roots."""
    return scores.transpose(1, 2).flatten(1).log_softmax(1)
