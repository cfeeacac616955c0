"""The layers from which the key and chord networks are built, run with numpy.

A *state* is shaped ``(rows, 12, width)``: a vector for each step or frame and each of the 12
tonics or roots. All 12 share their weights and see pitch classes only as intervals above
themselves, so transposing the input just turns the output.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.numeric.probability import softmax

ABOVE = (np.arange(12)[:, None] + np.arange(12)) % 12  # [tonic, interval]: the pitch class
_ROWS_AT_ONCE = 64  # larger temporary arrays cost more in fresh memory than in arithmetic


def from_each_tonic(composites: Floats) -> Floats:
    """Values ``(..., 12, count)`` by pitch class as one tonic-first vector for each tonic."""
    return composites.take(ABOVE, axis=-2).reshape(*composites.shape[:-2], 12, -1)


class Layers:
    """The trained layers whose names start with `prefix`."""

    def __init__(self, trained: Mapping[str, Floats], prefix: str) -> None:
        self._weights = {
            name.removeprefix(prefix): np.asarray(values, np.float32)
            for name, values in trained.items()
            if name.startswith(prefix)
        }

    def dense(self, name: str, inputs: Floats) -> Floats:
        """A linear layer on the last axis, or on each tonic's view of 12 pitch classes."""
        weights = self._weights[f"{name}.weight"]
        if weights.ndim == 3:  # a matrix for each interval above the tonic
            inputs, weights = from_each_tonic(inputs), weights.reshape(-1, weights.shape[-1])
        outputs: Floats = inputs.reshape(-1, len(weights)) @ weights
        if (bias := self._weights.get(f"{name}.bias")) is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], -1)

    def add(self, name: str, inputs: Floats, total: Floats) -> Floats:
        """Add the outputs of a linear layer to `total`, in place."""
        for start in range(0, len(inputs), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            total[rows] += self.dense(name, inputs[rows])
        return total

    def block(self, name: str, state: Floats, reach: int = 1) -> Floats:
        """A residual layer, which changes `state` in place.

        Each tonic sees itself now, `reach` rows before and after, and a message from the others.
        """
        hidden = self.dense(f"{name}.now", state)
        self.add(f"{name}.others", self.dense(f"{name}.message", state), hidden)
        if 0 < reach < len(state):
            self.add(f"{name}.before", state[:-reach], hidden[reach:])
            self.add(f"{name}.after", state[reach:], hidden[:-reach])
        return self.add(f"{name}.out", np.maximum(hidden, 0, out=hidden), state)

    def choice(self, name: str, state: Floats) -> Floats:
        """Probabilities of each class on each tonic, ``(rows, classes, 12)``; a row sums to 1."""
        return softmax(np.ascontiguousarray(self.dense(name, state).swapaxes(1, 2)), (1, 2))

    def event(self, name: str, state: Floats) -> Floats:
        """Probabilities of rival events on any tonic, ``(rows, events)``; the rest is for none."""
        odds = np.exp(np.minimum(self.dense(name, state), 30)).sum(axis=1)
        probabilities: Floats = odds / (1 + odds.sum(axis=1, keepdims=True))
        return probabilities


def sections(count: int, longest: int, overlap: int) -> Iterator[tuple[slice, slice]]:
    """Rows to compute together, and the part of them to keep, so that a state stays small.

    >>> list(sections(10, 5, 2))
    [(slice(0, 7, None), slice(0, 5, None)), (slice(3, 10, None), slice(2, 7, None))]
    """
    parts = -(-count // longest)
    for part in range(parts):
        start, stop = count * part // parts, count * (part + 1) // parts
        first = max(start - overlap, 0)
        yield slice(first, min(stop + overlap, count)), slice(start - first, stop - first)
