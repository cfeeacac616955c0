"""How keys, chords and cadences are scored against labels."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from corpus_scripts.key_model.labelled import UNKNOWN, Labelled, chord_number, key_number
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.chords import CADENCES
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Bools, Floats, Ints, Table


class Agreement(NamedTuple):
    """A piece cut wherever a label or an answer changes, with a value for each part."""

    length: Floats
    label: Table
    answer: Ints  # the index of the answer in force

    @classmethod
    def of(cls, piece: Labelled, starts: Sequence[float]) -> Agreement:
        """From the first note to the end of the last."""
        first, last = piece.onset[0], piece.end.max()
        edges = np.unique(np.clip([first, last, *starts, *piece.labels["time"]], first, last))
        middles = (edges[:-1] + edges[1:]) / 2
        answer = np.maximum(np.searchsorted(starts, middles) - 1, 0)
        return cls(np.diff(edges), piece.labels_at(middles), answer)


class ChordScore(NamedTuple):
    """For each part of a piece that has a chord label."""

    weight: Floats  # its share of the labelled time
    chord: Bools  # the root and the quality are right; of an augmented sixth, the quality
    numeral: Bools  # and so are the key and the bass
    probability: Floats


def time_in_right_key(piece: Labelled, spans: Sequence[KeySpan]) -> float:
    """The share of time in which the found key is the label's."""
    length, label, answer = Agreement.of(piece, [span.start for span in spans])
    found = np.array([key_number(span.key) for span in spans])[answer]
    return float(np.average(found == label["key"], weights=length))


def chord_score(piece: Labelled, harmonies: Sequence[Harmony]) -> ChordScore:
    """Where the found chords are those of the labels."""
    length, label, answer = Agreement.of(piece, [harmony.start for harmony in harmonies])
    known = label["chord"] != UNKNOWN
    length, label, answer = length[known], label[known], answer[known]
    rows = [
        (chord_number(h.quality, h.root_pc), key_number(h.key), h.bass_pc, h.probability)
        for h in harmonies
    ]
    chord, key, bass, probability = np.array(rows)[answer].T
    sixths = np.minimum(chord, label["chord"]) >= chord_number("augmented sixth", 0)
    right = (chord == label["chord"]) | sixths
    in_full = right & (key == label["key"]) & (bass == label["bass"])
    return ChordScore(length / length.sum(), right, in_full, probability)


def cadence_matches(
    piece: Labelled, cadences: Sequence[Cadence], kind: str
) -> tuple[list[tuple[float, bool]], int]:
    """Each found cadence of a kind, with its probability and whether it is right; and how many
    are labelled. One is right if a label of its own lies within a quarter note."""
    left = piece.labels["time"][piece.labels["cadence"] == CADENCES.index(kind)].tolist()
    labelled, found = len(left), []
    for cadence in (each for each in cadences if each.kind == kind):
        match = next((time for time in left if abs(time - cadence.time) <= 1 + 1e-6), None)
        found.append((cadence.probability, match is not None))
        if match is not None:
            left.remove(match)
    return found, labelled


def calibration_error(
    probabilities: Sequence[float], right: Sequence[bool], weights: Floats | None = None
) -> float:
    """The gap between stated probability and accuracy, averaged over ten equal bins.

    >>> round(calibration_error([0.95, 0.95, 0.55, 0.55], [True, True, True, False]), 3)
    0.05
    """
    bins = np.minimum(np.multiply(probabilities, 10).astype(int), 9)
    weights = np.ones(len(bins)) if weights is None else weights
    gaps = np.bincount(bins, np.subtract(probabilities, right) * weights)
    return float(np.abs(gaps).sum() / weights.sum())


def excerpts(pieces: Iterable[Labelled], each: int = 4) -> list[Labelled]:
    """Stretches of 4 to 16 bars, chosen by a fixed seed; a bar is four beats if there are none."""
    rng, chosen = np.random.default_rng(0), []
    for piece in pieces:
        bars = piece.bars if piece.bars is not None else np.arange(piece.onset[0], piece.end[-1], 4)
        bars = np.append(bars[bars < piece.onset[-1]], piece.end.max())
        for _ in range(each):
            count = min(rng.integers(4, 17), len(bars) - 1)
            first = rng.integers(len(bars) - count)
            chosen.append(piece.between(bars[first], bars[first + count]))
    return [excerpt for excerpt in chosen if len(excerpt.onset)]
