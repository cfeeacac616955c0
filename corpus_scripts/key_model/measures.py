"""How found keys are scored against labels."""

from collections.abc import Iterable, Sequence

import numpy as np

from corpus_scripts.key_model.labelled import Labelled
from m21nets.numeric.arrays import Floats, Ints

FOLK_MODES = ("major", "minor", "dorian", "mixolydian")


def time_in_right_key(piece: Labelled, starts: Floats, keys: Ints) -> float:
    """The share of time, from the first note to the last, in which the found key is the label's."""
    first, last = piece.onset[0], piece.end.max()
    edges = np.unique(np.clip([first, last, *starts, *piece.labels["time"]], first, last))
    middles = (edges[:-1] + edges[1:]) / 2
    found = keys[np.maximum(np.searchsorted(starts, middles) - 1, 0)]
    return float(np.average(found == piece.labels_at(middles)["key"], weights=np.diff(edges)))


def calibration_error(probabilities: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between stated probability and accuracy, averaged over ten equal bins.

    >>> round(calibration_error([0.95, 0.95, 0.55, 0.55], [True, True, True, False]), 3)
    0.05
    """
    bins = np.minimum(np.multiply(probabilities, 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, np.subtract(probabilities, right))).sum() / len(bins))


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
