"""The key network, run with numpy. `corpus_scripts/key_model` trains its twin in PyTorch.

The state has a vector for each step and each of the 12 tonics. All tonics share their weights
and see pitch classes only as intervals above themselves, so transposing the input just turns the
output. Time is halved four times and then restored, which lets a step hear far at little cost.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from m21nets.keys.features import Features
from m21nets.score.arrays import Floats
from m21nets.storage import FilePath, load_arrays

KIND, VERSION = "key network", 1
MODES = ("major", "lydian", "mixolydian", "minor", "dorian", "phrygian")
HALVINGS = 4
INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12  # [pitch class, tonic]
# Longer pieces go through in overlapping sections, so that the state stays small.
_SECTION, _OVERLAP = 2048, 128


class Verdict(NamedTuple):
    """Log probabilities; the last axis is the tonic."""

    key: Floats  # (6, 12), in the order of MODES
    local: Floats  # (steps, 2, 12): major and minor
    tonicized: Floats  # likewise, but an applied chord counts for the key that it points to


class KeyNetwork:
    """Trained weights, laid out for speed."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: values.astype(np.float32) for name, values in weights.items()}
        for name, values in self._weights.items():
            if values.ndim == 3:  # (interval, input, output): written out for every tonic
                by_tonic = values[INTERVALS].transpose(0, 2, 1, 3)
                self._weights[name] = by_tonic.reshape(12 * values.shape[1], -1)

    @classmethod
    def load(cls, path: FilePath) -> "KeyNetwork":
        """Read a file that the training wrote."""
        return cls(load_arrays(path, KIND, VERSION).arrays)

    def judge(self, features: Features) -> Verdict:
        """The key of the whole, and of each step."""
        count = len(features.step_facts)
        local, tonicized = np.empty((2, count, 12, 2), np.float32)
        summaries = []
        sections = -(-count // _SECTION)
        for section in range(sections):
            start, stop = count * section // sections, count * (section + 1) // sections
            heard = slice(max(start - _OVERLAP, 0), stop + _OVERLAP)
            state = self._follow(features, heard)[start - heard.start : stop - heard.start]
            local[start:stop] = _log_softmax(self._dense("local", state), (1, 2))
            tonicized[start:stop] = _log_softmax(self._dense("tonicized", state), (1, 2))
            pools = features.pools[:, start:stop]
            pooled = (pools @ state.reshape(stop - start, -1)).reshape(len(pools), 12, -1)
            time_in_key = pools[0] @ np.exp(local[start:stop]).reshape(-1, 24)
            summaries.append(np.hstack([*pooled, 4 * time_in_key.reshape(12, 2)]))

        state = self._dense("summary", np.sum(summaries, axis=0)[None])
        state = self._block("decide.1", self._block("decide.0", state))
        key = _log_softmax(self._dense("key", state)[0], (0, 1))
        mode = _log_softmax(self._dense("mode", state).reshape(12, 2, 3), (2,))
        keys = (key[..., None] + mode).reshape(12, 6).T
        return Verdict(keys, local.swapaxes(1, 2), tonicized.swapaxes(1, 2))

    def _follow(self, features: Features, steps: slice) -> Floats:
        state = self._by_interval("step_composites", features.step_composites[steps].swapaxes(1, 2))
        state += self._by_interval("piece_composites", features.piece_composites.T[None])
        state += self._dense("step_facts", features.step_facts[steps])[:, None]
        np.maximum(state, 0, out=state)
        finer = []
        for level in range(HALVINGS):
            state = self._block(f"down.{level}", state)
            finer.append(state)
            state = state[::2].copy()
            state[: len(finer[-1]) // 2] += finer[-1][1::2]
            state *= 0.5
        state = self._block("coarse.0", state)
        state += self._dense("context", state.mean(axis=0))
        state = self._block("coarse.1", state)
        for level in reversed(range(HALVINGS)):
            coarse, state = state, finer.pop()
            state[::2] += coarse
            state[1::2] += coarse[: len(state) // 2]
            state *= 0.5
            state = self._block(f"up.{level}", state)
        return state

    def _block(self, name: str, state: Floats) -> Floats:
        """Each tonic hears itself now, before and after, and a few words from the other tonics."""
        hidden = self._dense(f"{name}.now", state)
        hidden += self._by_interval(f"{name}.others", self._dense(f"{name}.message", state))
        if len(state) > 1:
            hidden[1:] += self._dense(f"{name}.before", state[:-1])
            hidden[:-1] += self._dense(f"{name}.after", state[1:])
        state += self._dense(f"{name}.out", np.maximum(hidden, 0, out=hidden))
        return state

    def _dense(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ self._weights[f"{name}.weight"]
        if (bias := self._weights.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], -1)

    def _by_interval(self, name: str, inputs: Floats) -> Floats:
        """From values for each pitch class to values for each tonic."""
        return self._dense(name, inputs.reshape(len(inputs), -1)).reshape(len(inputs), 12, -1)


def _log_softmax(scores: Floats, axes: tuple[int, ...]) -> Floats:
    scores = scores - scores.max(axis=axes, keepdims=True)
    logs: Floats = scores - np.log(np.exp(scores).sum(axis=axes, keepdims=True))
    return logs
