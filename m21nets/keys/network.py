"""The key network, run with numpy. `corpus_scripts/key_model` trains its twin in PyTorch.

The state has a vector for each step and each of the 12 tonics. All tonics share their weights
and see pitch classes only as intervals above themselves, so transposing the input just turns the
output. Time is halved four times and then restored, which lets a step hear far at little cost.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from m21nets.keys.features import Features
from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax

MODES = ("major", "lydian", "mixolydian", "minor", "dorian", "phrygian")
IDIOMS = ("song", "tune")  # pop songs, and tunes from the tune books; all else is a third class
HALVINGS = 4
TINY = 1e-36  # stands for a probability of zero under a logarithm
INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12  # [pitch class, tonic]
# Longer pieces go through in overlapping sections, so that the state stays small.
_SECTION, _OVERLAP = 2048, 128


class Verdict(NamedTuple):
    """Probabilities; the last axis of the keys is the tonic."""

    key: Floats  # (6, 12), in the order of MODES
    local: Floats  # (steps, 2, 12): major and minor
    tonicized: Floats  # likewise, but an applied chord counts for the key that it points to
    idiom: Floats  # in the order of IDIOMS


@dataclass(frozen=True)
class Committee:
    """Networks of one shape that were trained apart, and run as one.

    The first axis of every array of weights, and of every state, is the member.
    """

    weights: Mapping[str, Floats]

    @classmethod
    def of(cls, trained: Mapping[str, Floats]) -> "Committee":
        """Lay out trained weights for speed."""
        weights = {name: np.asarray(values, np.float32) for name, values in trained.items()}
        for name, values in weights.items():
            if values.ndim == 2:  # a bias
                weights[name] = values[:, None]
            elif values.ndim == 4:  # (member, interval, input, output): written out for every tonic
                inputs = np.arange(values.shape[2])[:, None]
                rows = (INTERVALS[:, None] * len(inputs) + inputs).ravel()
                by_tonic = values.reshape(len(values), -1, values.shape[3]).take(rows, axis=1)
                weights[name] = by_tonic.reshape(len(values), 12 * len(inputs), -1)
        return cls(weights)

    def __len__(self) -> int:
        return len(self.weights["key.weight"])

    def __getitem__(self, members: slice) -> "Committee":
        return Committee({name: values[members] for name, values in self.weights.items()})

    def judge(self, features: Features) -> Verdict:
        """The members' mean answer for the whole, and for each step."""
        count, members = len(features.step_facts), len(self)
        local, tonicized = np.empty((2, count, 2, 12), np.float32)
        summaries = []
        sections = -(-count // _SECTION)
        for section in range(sections):
            start, stop = count * section // sections, count * (section + 1) // sections
            heard = slice(max(start - _OVERLAP, 0), stop + _OVERLAP)
            state = self._follow(features, heard)[:, start - heard.start : stop - heard.start]
            likely = self._choose("local", state)
            local[start:stop] = likely.mean(axis=0).swapaxes(1, 2)
            tonicized[start:stop] = self._choose("tonicized", state).mean(axis=0).swapaxes(1, 2)
            pools = features.pools[:, start:stop]
            pooled = (pools @ state.reshape(members, stop - start, -1)).swapaxes(0, 1)
            time_in_key = pools[0] @ likely.reshape(members, -1, 24)
            parts = (part.reshape(members, 1, 12, -1) for part in (*pooled, 4 * time_in_key))
            summaries.append(np.concatenate(list(parts), axis=-1))

        state = self._dense("summary", np.sum(summaries, axis=0))
        state = self._block("decide.1", self._block("decide.0", state))
        mode = softmax(self._dense("mode", state).reshape(members, 1, 12, 2, 3), (-1,))
        key = (self._choose("key", state)[..., None] * mode).mean(axis=0).reshape(12, 6).T
        idiom = softmax(self._dense("idiom", state.mean(axis=2)), (-1,)).mean(axis=(0, 1))
        return Verdict(key, local, tonicized, idiom[: len(IDIOMS)])

    def _follow(self, features: Features, steps: slice) -> Floats:
        each_step = features.step_composites[None, steps].swapaxes(2, 3)
        state = self._by_interval("step_composites", each_step)
        state += self._by_interval("piece_composites", features.piece_composites.T[None, None])
        state += self._dense("step_facts", features.step_facts[None, steps, None])
        np.maximum(state, 0, out=state)
        finer = []
        for level in range(HALVINGS):
            finer.append(self._block(f"down.{level}", state))
            state = finer[-1][:, ::2].copy()
            state[:, : finer[-1].shape[1] // 2] += finer[-1][:, 1::2]
            state *= 0.5
        state = self._block("coarse.0", state)
        state += self._dense("context", state.mean(axis=1, keepdims=True))
        state = self._block("coarse.1", state)
        for level in reversed(range(HALVINGS)):
            coarse, state = state, finer.pop()
            state[:, ::2] += coarse
            state[:, 1::2] += coarse[:, : state.shape[1] // 2]
            state *= 0.5
            state = self._block(f"up.{level}", state)
        return state

    def _block(self, name: str, state: Floats) -> Floats:
        """Each tonic hears itself now, before and after, and a few words from the other tonics."""
        hidden = self._dense(f"{name}.now", state)
        hidden += self._by_interval(f"{name}.others", self._dense(f"{name}.message", state))
        if state.shape[1] > 1:
            hidden[:, 1:] += self._dense(f"{name}.before", state[:, :-1])
            hidden[:, :-1] += self._dense(f"{name}.after", state[:, 1:])
        state += self._dense(f"{name}.out", np.maximum(hidden, 0, out=hidden))
        return state

    def _choose(self, name: str, state: Floats) -> Floats:
        """Probabilities of the 24 keys, shaped ``(..., 12, 2)``."""
        return softmax(self._dense(name, state), (-2, -1))

    def _dense(self, name: str, inputs: Floats) -> Floats:
        rows = inputs.reshape(len(inputs), -1, inputs.shape[-1])
        outputs: Floats = rows @ self.weights[f"{name}.weight"]
        if (bias := self.weights.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(len(outputs), *inputs.shape[1:-1], -1)

    def _by_interval(self, name: str, inputs: Floats) -> Floats:
        """From values for each pitch class to values for each tonic."""
        outputs = self._dense(name, inputs.reshape(*inputs.shape[:2], -1))
        return outputs.reshape(*outputs.shape[:2], 12, -1)
