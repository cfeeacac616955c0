"""A piece as the autoassociator hears it, bar by bar."""

from typing import NamedTuple

import numpy as np

from m21nets.composites import expectation
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.by_bar import composites_by_bar, ringing_by_bar, sounding_by_bar
from m21nets.composites.tonal import Weight
from m21nets.numeric.arrays import Floats
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece


class SurprisingNote(NamedTuple):
    """A note, where it falls in its bar, and its surprise."""

    name: str
    beat: float
    bits: float


class BarSummary(NamedTuple):
    """One bar. The last two fields are None if no note is struck in it."""

    bar: int  # as printed
    start: float
    composite: Floats  # of this bar alone
    temporal: Floats  # of all that still rings as the bar ends
    expectations: Floats  # set up by `composite`
    implied: list[expectation.ImpliedNote]
    surprise: float | None  # the mean, in bits
    most_surprising: SurprisingNote | None


def listen_by_bar(
    piece: Piece,
    *,
    network: Autoassociator | None = None,
    half_life: float | None = expectation.HALF_LIFE,
    weight: Weight = "duration",
) -> list[BarSummary]:
    """Composites, expectations and surprise for each row of `piece.bars`."""
    bits = expectation.surprise(piece, network=network, half_life=half_life, weight=weight)
    composites, sounding = composites_by_bar(piece, weight=weight), sounding_by_bar(piece)
    ringing = ringing_by_bar(piece, half_life=half_life, weight=weight)
    expected = expectation.listener(network).expect(composites)
    struck = np.flatnonzero(~piece.notes["held"])
    in_bar = bar_indexes(piece.bars, piece.timing.onset[struck])
    rows_by_bar = np.split(struck, np.searchsorted(in_bar, np.arange(1, len(piece.bars))))
    summaries, centre = [], 0.0
    for index, (number, start) in enumerate(piece.bars[["number", "start"]].tolist()):
        rows, mean, peak = rows_by_bar[index], None, None
        if len(rows):
            mean, row = float(bits[rows].mean()), rows[bits[rows].argmax()]
            (name,) = piece.note_names(slice(row, row + 1))
            peak = SurprisingNote(name, float(piece.notes["beat"][row]), float(bits[row]))
            centre = float(piece.notes["tpc"][rows].mean())
        implied = expectation.implied_notes(sounding[index], expected[index], centre)
        vectors = composites[index], ringing[index], expected[index]
        summaries.append(BarSummary(number, start, *vectors, implied, mean, peak))
    return summaries
