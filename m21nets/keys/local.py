"""Local keys: from a method's evidence at each step to spans of one key."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from m21nets.errors import OptionError, check_number
from m21nets.keys.evidence import QUALITIES, LocalEvidence
from m21nets.keys.finding import find_key
from m21nets.keys.methods import DEFAULT_METHOD, finds_local_keys, load_method, method_names
from m21nets.keys.records import KeyedRecord
from m21nets.keys.spelling import Speller
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.paths import best_path, run_means
from m21nets.score.bars import bar_and_beat
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

_TONICIZATION_COST = 0.5  # steps in the right key


@dataclass(frozen=True)
class KeySpan(KeyedRecord):
    """A stretch of music in one key.

    Attributes
    ----------
    start, end
        In quarter notes from the start of the score.
    key
        Major or minor; a span in the main key has its mode.
    bar, beat
        Where it starts, as printed. A pivot chord counts for the new key.
    end_bar, end_beat
        Where its last note starts.
    probability
        That the tonic and the quality are right: the mean over the span.
    seconds, end_seconds
        `start` and `end` at the tempo of the source.
    metred
        False if the metre is unknown, and the bars are only nominal.
    """

    start: float
    end: float
    key: Key
    bar: int
    beat: float
    end_bar: int
    end_beat: float
    probability: float
    seconds: float = 0.0
    end_seconds: float = 0.0
    metred: bool = True

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return super().to_dict() | Key.to_dict(self.key)

    def __str__(self) -> str:
        if not self.metred:
            return f"{self.key} from {self.seconds:.1f} s to {self.end_seconds:.1f} s"
        return f"{self.key} from bar {self.bar}, beat {self.beat:.3g}, to bar {self.end_bar}"


class KeyProbabilities(NamedTuple):
    """How likely each key is at each step.

    Attributes
    ----------
    edges
        Step i lasts from ``edges[i]`` to ``edges[i + 1]``, in quarter notes.
    probabilities
        ``[step, quality, tonic_pc]``, where quality 0 is major and 1 is minor. The 24 values of a
        step sum to 1.
    """

    edges: Floats
    probabilities: Floats


def key_probabilities(piece: Piece, *, method: str = DEFAULT_METHOD) -> KeyProbabilities:
    """How likely each major and minor key is at each step of about a beat.

    Parameters
    ----------
    piece
        What `m21nets.read` gives.
    method
        One of those that `m21nets.local_keys` takes.

    Returns
    -------
    KeyProbabilities
        The edges of the steps, and 24 probabilities for each.

    Examples
    --------
    >>> from m21nets import read
    >>> key_probabilities(read("corpus:bach/bwv66.6")).probabilities.shape[1:]
    (2, 12)
    """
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
    check_number("sensitivity", sensitivity)
    home = main_key or find_key(piece, method=method, modes=modes)
    evidence = _follow(piece, method)
    if sensitivity > 1 and evidence.tonicized is not None:
        evidence = _with_tonicizations(evidence, evidence.tonicized, 1 - 1 / sensitivity)
    costs = evidence.change_costs / float(sensitivity) if sensitivity else math.inf
    path = best_path(evidence.scores.reshape(-1, 24), costs)
    if (path == path[0]).all():  # music that never leaves its key is in its main key
        path[:] = 12 * QUALITIES.index(home.quality) + home.tonic_pc
    return list(_spans(piece, evidence, path, home))


def _with_tonicizations(evidence: LocalEvidence, tonicized: Floats, share: float) -> LocalEvidence:
    """Evidence that leans to the keys of applied chords, which may come at any step."""
    mixed = (1 - share) * evidence.probabilities + share * tonicized
    kept = (1 - share) ** 2
    costs = kept * evidence.change_costs + (1 - kept) * _TONICIZATION_COST
    return evidence._replace(probabilities=mixed, scores=mixed, change_costs=costs)


def _spans(piece: Piece, evidence: LocalEvidence, path: Ints, home: Key) -> Iterator[KeySpan]:
    """The runs of one key in a path, spelled and placed in the score."""
    firsts = np.flatnonzero(np.diff(path, prepend=-1))
    chosen = evidence.probabilities.reshape(-1, 24)[np.arange(len(path)), path]
    means = run_means(chosen, np.diff(evidence.edges), firsts)

    onsets = snap(piece.notes["onset"])
    times = np.append(evidence.edges[firsts], piece.end)
    times[0] = min(piece.bars["start"][0], onsets[0])
    rows = [*np.searchsorted(onsets, times[:-1]).tolist(), len(onsets)]
    bars, beats = bar_and_beat(piece.bars, times[:-1])
    seconds = piece.tempo_map.seconds(times).round(3).tolist()
    for index, (first_row, stop_row) in enumerate(pairwise(rows)):
        row, tonic_pc = divmod(int(path[firsts[index]]), 12)
        at_home = (home.tonic_pc, home.quality) == (tonic_pc, QUALITIES[row])
        mode = home.mode if at_home else QUALITIES[row]
        tonic = Speller(piece, slice(first_row, stop_row), home).tonic(tonic_pc, mode)
        last = piece.notes[max(stop_row - 1, 0)]
        yield KeySpan(
            start=float(times[index]),
            end=float(times[index + 1]),
            key=Key(tonic, mode),
            bar=int(bars[index]),
            beat=float(beats[index]),
            end_bar=int(last["bar"]),
            end_beat=float(last["beat"]),
            probability=min(float(means[index]), 1.0),
            seconds=seconds[index],
            end_seconds=seconds[index + 1],
            metred=piece.metred,
        )


def _follow(piece: Piece, method: str) -> LocalEvidence:
    if not finds_local_keys(method):
        able = ", ".join(filter(finds_local_keys, method_names()))
        raise OptionError(f"method {method} finds no local keys: choose from {able}")
    evidence: LocalEvidence = load_method(method).follow(piece)
    return evidence
