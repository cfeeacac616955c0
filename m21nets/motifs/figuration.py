"""The figure of a piece that is made of one: a broken chord, say, carried through the harmonies.

Such a figure keeps its rhythm and its way of returning to its own notes, while its leaps grow,
shrink and turn over with each chord. A search by intervals would find only a part of its
occurrences, and could not tell where one ends and the next begins.
"""

from itertools import islice, pairwise, takewhile

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.seeds import SHORTEST
from m21nets.numeric.arrays import Bools, Floats, Ints

_LONGEST = 16  # notes
_LEAST_SHARE = 0.35  # of all the notes, in the occurrences of the figure
_LEAST_STRICT_SHARE = 0.2  # and in those that have its very contour
_LINES_TRIED = 4
_FEWEST = 8  # occurrences
_LEAST_SIMILARITY = 0.7
_MOSTLY_SINGLE = 0.85  # the share of its notes that are struck alone, if a texture is one melody
_TIME_TOLERANCE, _PLAYED_TIME_TOLERANCE = 0.02, 0.5  # shares of a note
_WIDEST_STEP = 2  # semitones


def find_figuration(melodies: Melodies, piece: int) -> Pattern | None:
    """The figure with which a line of a piece begins, if it repeats at once and fills the music."""
    places = np.arange(*melodies.piece.searchsorted([piece, piece + 1]))
    if len(places) < _LEAST_SHARE * len(melodies):
        return None
    lines = _lines(melodies, places)
    repeating = ((line, length) for line in lines if (length := _period(melodies, line)))
    for line, length in islice(repeating, _LINES_TRIED):
        copies, strict = _copies(melodies, lines, line[: length + 1])
        share, strict_share = np.array([len(copies), strict.sum()]) * length / len(melodies)
        if len(copies) >= _FEWEST and share >= _LEAST_SHARE and strict_share >= _LEAST_STRICT_SHARE:
            return Pattern.of(melodies, list(copies), strict.tolist(), float(share))
    return None


def _lines(melodies: Melodies, places: Ints) -> list[Ints]:
    """The lines of a piece as they enter, from the top down, or its whole texture as one line."""
    openings = places[melodies.preceding[places] == 0]
    if len(openings) > 1 and (melodies.simultaneous[places] == 0).mean() > _MOSTLY_SINGLE:
        # A chord that is broken across the voices. Of notes that are struck together, the top.
        in_order = places[np.lexsort((melodies.pitch[places], melodies.onset[places]))]
        return [in_order[np.diff(melodies.onset[in_order], append=np.inf) > 0]]
    openings = openings[np.lexsort((-melodies.pitch[openings], melodies.onset[openings]))]
    return [np.arange(first, first + melodies.remaining[first]) for first in openings.tolist()]


def _tolerance(melodies: Melodies, place: int) -> float:
    return _PLAYED_TIME_TOLERANCE if melodies.performed[place] else _TIME_TOLERANCE


def _period(melodies: Melodies, line: Ints) -> int:
    """The notes in the figure that opens a line and repeats at once, in even values; or 0.

    A literal repeat is better evidence than one of contour.
    """
    opening = line[: 2 * _LONGEST + 1]
    if len(opening) <= 2 * SHORTEST:
        return 0
    onset, pitch = melodies.onset[opening].tolist(), melodies.pitch[opening].tolist()
    iois = [later - earlier for earlier, later in pairwise(onset)]
    usual = sorted(iois[: 2 * SHORTEST])[SHORTEST]  # the median of the first few
    tolerance = _tolerance(melodies, line[0])
    even = list(takewhile(lambda ioi: abs(ioi / usual - 1) <= tolerance, iois))
    lengths = range(SHORTEST, len(even) // 2 + 1)
    intervals = [later - earlier for earlier, later in pairwise(pitch)]
    contour = np.sign(intervals).tolist()
    literal = [n for n in lengths if pitch[:n] == pitch[n : 2 * n]]
    alike = [n for n in lengths if contour[: n - 1] == contour[n : 2 * n - 1]]
    length = next(iter(literal + alike), 0)
    is_tremolo = len(set(pitch[:length])) < SHORTEST
    is_scale = all(abs(interval) <= _WIDEST_STEP for interval in intervals[: length - 1])
    return 0 if is_tremolo or is_scale else length


def _copies(melodies: Melodies, lines: list[Ints], model: Ints) -> tuple[Ints, Bools]:
    """The places of each copy, in a row, and whether it has the very contour of the model.

    The model ends with the first note of its own repeat, which gives the period.
    """
    length, onset = len(model) - 1, melodies.onset
    period = onset[model[-1]] - onset[model[0]]
    places = np.concatenate(lines)
    remaining = np.concatenate([np.arange(len(line), 0, -1) for line in lines])
    starts = np.flatnonzero(remaining >= length)
    if not melodies.performed[model[0]]:
        periods = (onset[places[starts]] - onset[model[0]]) / period
        starts = starts[np.abs(periods - np.rint(periods)) < _TIME_TOLERANCE / length]
    windows = places[starts[:, None] + np.arange(length)]
    error = np.abs(np.diff(onset[windows]) * length / period - 1)
    in_rhythm = (error <= _tolerance(melodies, model[0])).all(axis=1)
    similarity, same_contour = _similarity(melodies.pitch[windows], melodies.pitch[model[:-1]])
    merit = np.where(in_rhythm & (similarity >= _LEAST_SIMILARITY), similarity, 0)
    chosen = _best_disjoint(starts, merit, length)
    return windows[chosen], same_contour[chosen]


def _similarity(pitch: Ints, model: Ints) -> tuple[Floats, Bools]:
    """How like a model each row of pitches is, from 0 to 1, and whether it has its contour."""

    def traits(pitch: Ints) -> tuple[Ints, Bools, Ints]:
        interval = np.diff(pitch)
        # For each note, the first note of the figure that has its pitch.
        recurrence = (pitch[..., :, None] == pitch[..., None, :]).argmax(axis=-1)
        return np.sign(interval), np.abs(interval) <= _WIDEST_STEP, recurrence[..., 1:]

    pairs = zip(traits(pitch), traits(model), strict=True)
    contour, steps, recurrence = ((own == wanted).mean(axis=1) for own, wanted in pairs)
    return (contour + steps + recurrence) / 3, contour == 1


def _best_disjoint(starts: Ints, merit: Floats, length: int) -> Ints:
    """The windows that share no note, taking the best first."""
    taken, chosen = bytearray(starts.max() + length), []
    order = np.argsort(-merit, kind="stable")[: np.count_nonzero(merit)]
    for window, start in zip(order.tolist(), starts[order].tolist(), strict=True):
        if taken.find(1, start, start + length) < 0:
            taken[start : start + length] = b"\1" * length
            chosen.append(window)
    return np.sort(np.array(chosen, np.intp))
