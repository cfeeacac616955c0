"""Composites bar by bar: each function gives a row for each row of `piece.bars`."""

from dataclasses import replace

import numpy as np

from m21nets.composites.temporal import temporal_composites
from m21nets.composites.tonal import Weight
from m21nets.errors import InputError
from m21nets.numeric.arrays import Bools, Floats
from m21nets.numeric.probability import shares
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

MAX_LISTED_BARS = 50_000
_LONGEST_SILENCE = 1000  # bars


def sounding_by_bar(piece: Piece) -> Bools:
    """Which pitch classes sound in each bar, struck there or held over."""
    piece.require_notes()
    onset, end = piece.timing
    sounds = end > onset
    pitch_class = piece.notes["pitch"][sounds] % 12
    changes = np.zeros((len(piece.bars) + 1, 12), int)
    np.add.at(changes, (bar_indexes(piece.bars, onset[sounds]), pitch_class), 1)
    after_last = np.maximum(np.searchsorted(snap(piece.bars["start"]), end[sounds]), 1)
    np.add.at(changes, (after_last, pitch_class), -1)
    return np.cumsum(changes, axis=0)[:-1] > 0


def composites_by_bar(piece: Piece, *, weight: Weight = "duration") -> Floats:
    """The tonal composite of each bar alone, summing to 1; zeros for a silent bar."""
    amounts = np.diff(_at_barlines(piece, None, weight), axis=0, prepend=0)
    return shares(amounts * sounding_by_bar(piece))  # a played note may spill over a barline


def ringing_by_bar(piece: Piece, *, half_life: float | None, weight: Weight = "duration") -> Floats:
    """The temporal composite as each bar ends, summing to 1."""
    return shares(_at_barlines(piece, half_life, weight))


def _at_barlines(piece: Piece, half_life: float | None, weight: Weight) -> Floats:
    ends = np.append(piece.bars["start"][1:], max(piece.end, piece.bars["start"][-1]))
    if weight == "onset":
        ends = last_onsets_before(piece, ends)
    return temporal_composites(
        piece, half_life=half_life, weight=weight, times=ends, normalize=False
    ).composites


def last_onsets_before(piece: Piece, times: Floats) -> Floats:
    """When to ask for a composite of onsets that leaves out the notes struck at `times`."""
    onsets = np.append(piece.notes["onset"][0] - 1, piece.notes["onset"])
    latest: Floats = onsets[np.searchsorted(piece.timing.onset, snap(times))]
    return latest


def without_long_silences(piece: Piece) -> Piece:
    """The piece with each silence of over 1,000 bars as one bar; refused if still too long."""
    piece.require_notes()
    onset, end = piece.timing
    first, last = bar_indexes(piece.bars, onset), bar_indexes(piece.bars, end)
    silent_from = np.append(0, np.maximum.accumulate(last) + 1)
    silent_until = np.append(first, len(piece.bars))
    listed = np.ones(len(piece.bars), bool)
    for gap in np.flatnonzero(silent_until - silent_from > _LONGEST_SILENCE).tolist():
        listed[silent_from[gap] + 1 : silent_until[gap]] = False
    if listed.sum() > MAX_LISTED_BARS:
        raise InputError(
            f"{piece.origin}: more than {MAX_LISTED_BARS:,} bars to list; choose a range of bars"
        )
    return piece if listed.all() else replace(piece, bars=piece.bars[listed])
