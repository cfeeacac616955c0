"""Local keys: from a method's evidence at each step to spans of one key."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from m21nets.errors import OptionError
from m21nets.keys.evidence import QUALITIES, LocalEvidence
from m21nets.keys.finding import find_key
from m21nets.keys.methods import DEFAULT_METHOD, finds_local_keys, load_method, method_names
from m21nets.keys.spelling import Speller
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.bars import bar_and_beat
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.timing import snap


@dataclass(frozen=True)
class KeySpan:
    """A stretch of music in one key, from `start` to `end` in quarter notes.

    It starts at `beat` of `bar`, as printed. Its last note starts at `end_beat` of `end_bar`.
    `probability` is the mean over the span for the key's tonic and quality.
    """

    start: float
    end: float
    key: Key
    bar: int
    beat: float
    end_bar: int
    end_beat: float
    probability: float

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return values | Key.to_dict(self.key) | {"probability": round(self.probability, 4)}

    def __str__(self) -> str:
        return f"{self.key} from bar {self.bar}, beat {self.beat:.3g}, to bar {self.end_bar}"


class KeyProbabilities(NamedTuple):
    """``probabilities[i, quality, tonic_pc]`` holds from ``edges[i]`` to ``edges[i + 1]``.

    Quality 0 is major and 1 is minor. The 24 values of a step sum to 1.
    """

    edges: Floats
    probabilities: Floats


def key_probabilities(piece: Piece, *, method: str = DEFAULT_METHOD) -> KeyProbabilities:
    """How likely each major and minor key is at each step of about a beat."""
    evidence = _follow(piece, method)
    return KeyProbabilities(evidence.edges.copy(), evidence.probabilities.copy())


def local_keys(
    piece: Piece,
    *,
    method: str = DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    sensitivity: float = 1.0,
    main_key: Key | None = None,
) -> list[KeySpan]:
    """The keys of a piece in order, from the start of its first bar to the end of its last note.

    `main_key` is what `find_key` gives with the same options, if the caller has that already.
    """
    if not 0 <= sensitivity < math.inf:
        raise OptionError(f"sensitivity is {sensitivity}: give 0 or more; the default is 1")
    evidence = _follow(piece, method)
    cost = evidence.change_cost / sensitivity if sensitivity else math.inf
    brevity = 1 - 1 / max(sensitivity, 1)
    scores = (1 - brevity) * evidence.scores + brevity * evidence.brief_scores
    path = best_path(scores.reshape(-1, 24), cost)
    home = main_key or find_key(piece, method=method, modes=modes)
    if (path == path[0]).all():  # music that never leaves its key is in its main key
        path[:] = 12 * QUALITIES.index(home.quality) + home.tonic_pc
    return list(_spans(piece, evidence, path, home))


def best_path(scores: Floats, change_cost: float) -> Ints:
    """The column for each row that gives the highest total, less a cost for each change.

    This is Viterbi's algorithm for a hidden Markov model whose changes are all equally likely.

    >>> best_path(np.array([[2.0, 0], [0, 1], [2, 0], [0, 9]]), 1.0).tolist()
    [0, 0, 0, 1]
    """
    totals = scores.astype(np.float64)
    for before, now in pairwise(totals):
        now += np.maximum(before, before[before.argmax()] - change_cost)
    leaders = totals.argmax(axis=1).tolist()
    worth_keeping = totals >= totals.max(axis=1, keepdims=True) - change_cost
    path = leaders.copy()
    for step in range(len(path) - 2, -1, -1):
        if worth_keeping[step, path[step + 1]]:
            path[step] = path[step + 1]
    return np.array(path)


def _spans(piece: Piece, evidence: LocalEvidence, path: Ints, home: Key) -> Iterator[KeySpan]:
    """The runs of one key in a path, spelled and placed in the score."""
    firsts = np.flatnonzero(np.diff(path, prepend=-1))
    lengths = np.diff(evidence.edges)
    chosen = evidence.probabilities.reshape(-1, 24)[np.arange(len(path)), path]
    means = np.add.reduceat(chosen * lengths, firsts) / np.add.reduceat(lengths, firsts)

    onsets = snap(piece.notes["onset"])
    times = np.append(evidence.edges[firsts], piece.end)
    times[0] = min(piece.bars["start"][0], onsets[0])
    rows = [*np.searchsorted(onsets, times[:-1]).tolist(), len(onsets)]
    bars, beats = bar_and_beat(piece.bars, times[:-1])
    for index, (first_row, stop_row) in enumerate(pairwise(rows)):
        row, tonic_pc = divmod(int(path[firsts[index]]), 12)
        at_home = (home.tonic_pc, home.quality) == (tonic_pc, QUALITIES[row])
        mode = home.mode if at_home else QUALITIES[row]
        tonic = Speller(piece, slice(first_row, stop_row), home).tonic(tonic_pc, mode)
        last = piece.notes[stop_row - 1]
        yield KeySpan(
            start=float(times[index]),
            end=float(times[index + 1]),
            key=Key(tonic, mode),
            bar=int(bars[index]),
            beat=float(beats[index]),
            end_bar=int(last["bar"]),
            end_beat=float(last["beat"]),
            probability=min(float(means[index]), 1.0),
        )


def _follow(piece: Piece, method: str) -> LocalEvidence:
    if not finds_local_keys(method):
        able = ", ".join(filter(finds_local_keys, method_names()))
        raise OptionError(f"method {method} finds no local keys: choose from {able}")
    evidence: LocalEvidence = load_method(method).follow(piece)
    return evidence
