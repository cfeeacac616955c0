"""RomanText, the plain-text format of harmonic analyses that music21 and When in Rome use."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

import numpy as np

from m21nets.harmony.results import Cadence, Harmony
from m21nets.score.key import Key
from m21nets.score.metre import bar_lengths
from m21nets.score.piece import Piece
from m21nets.version import __version__

_FINEST_VALUE = 16  # parts of a quarter note in the time signature of an irregular bar


class _Bar(NamedTuple):
    start: float  # of its first beat, which a pickup lacks
    number: int
    numerator: int
    denominator: int

    @property
    def beat(self) -> float:
        """Quarter notes in a beat as music21 counts them, for whom 3/8 is compound too."""
        compound = self.numerator % 3 == 0 and (self.numerator > 3 or self.denominator >= 8)
        return (12 if compound else 4) / self.denominator


def romantext(piece: Piece, harmonies: Sequence[Harmony], cadences: Sequence[Cadence]) -> str:
    """The analysis as text. Cadences, which the format lacks, are written as notes."""
    header = {"Composer": piece.composer, "Title": piece.name, "Analyst": f"m21nets {__version__}"}
    lines = [f"{tag}: {' '.join(text.split())}" for tag, text in header.items() if text.strip()]
    if not piece.metred:
        lines.append("Note: The metre is unknown, so these bars only count off the time.")
    return "\n".join([*lines, "", *_analysis(_bars(piece), harmonies, cadences), ""])


def key_token(key: Key) -> str:
    """``"Eb"`` for E flat major and ``"f#"`` for F sharp minor; a mode goes by its third."""
    return key.tonic if key.quality == "major" else key.tonic.lower()


def _analysis(
    bars: list[_Bar], harmonies: Sequence[Harmony], cadences: Sequence[Cadence]
) -> Iterator[str]:
    starts = np.array([bar.start for bar in bars])
    rows = np.searchsorted(starts[1:], [h.start + 1e-6 for h in harmonies], "right").tolist()
    pairs = groupby(zip(rows, harmonies, strict=True), lambda pair: pair[0])
    in_bar = {row: [harmony for _, harmony in group] for row, group in pairs}
    cadence_at = {cadence.time: cadence for cadence in cadences}
    key, held = "", harmonies[0]
    for row, bar in enumerate(bars):
        new_metre = row == 0 or bar[2:] != bars[row - 1][2:]
        if new_metre:
            yield f"Time Signature: {bar.numerator}/{bar.denominator}"
        by_beat = {_beat(bar, harmony.start): harmony for harmony in in_bar.get(row, ())}
        # A bar without a line is filled in, if the numbers before and after it run on.
        last = row == len(bars) - 1
        runs_on = not last and bars[row - 1].number + 1 == bar.number == bars[row + 1].number - 1
        if not by_beat and runs_on and not new_metre and bar[2:] == bars[row + 1][2:]:
            continue
        words = [f"m{max(bar.number, 0)}"]
        for beat, harmony in (by_beat or {"1": held}).items():
            words += [f"b{beat}"] * (beat != "1")
            words += [f"{key_token(harmony.key)}:"] * (key_token(harmony.key) != key)
            words.append(harmony.numeral)
            key, held = key_token(harmony.key), harmony
        yield " ".join(words)
        for beat, harmony in by_beat.items():
            if cadence := cadence_at.get(harmony.start):
                yield f"Note: {cadence.kind} in {cadence.key} on beat {beat}"


def _beat(bar: _Bar, time: float) -> str:
    """Rounded down, so that it stays within the bar."""
    return f"{math.floor(1000 * (1 + (time - bar.start) / bar.beat) + 1e-3) / 1000:g}"


def _bars(piece: Piece) -> list[_Bar]:
    """Whole bars, where an odd one has its own metre.

    The halves around a repeat sign are one bar, unless the second has a number of its own: a
    reader would fill in a whole bar for a number that is left out.
    """
    table = piece.bars[piece.bars["start"] < max(piece.end, piece.bars["start"][0] + 1e-6)]
    numbers = table["number"]
    own_number = (numbers != np.roll(numbers, 1)) & (numbers != np.roll(numbers, -1))
    table = table[(table["missing"] == 0) | own_number | (np.arange(len(table)) == 0)]
    # So it would for one mistyped number, as in 10, 14, 12.
    before, between, after = table["number"][:-2], table["number"][1:-1], table["number"][2:]
    between[after - before == 2] = before[after - before == 2] + 1
    starts = table["start"].copy()
    if numbers[0] == 0:  # the format knows no pickup by another number
        starts[0] -= table["missing"][0]
    lengths = np.append(np.diff(starts), max(piece.end - starts[-1], bar_lengths(table)[-1]))
    irregular = np.abs(lengths - bar_lengths(table)) > 1e-3
    bars = []
    for row, start, length, odd in zip(table, starts.tolist(), lengths, irregular, strict=True):
        metre = int(row["numerator"]), int(row["denominator"])
        if odd:
            quarters = Fraction(math.ceil(length * _FINEST_VALUE - 1e-3), _FINEST_VALUE)
            metre = max(quarters.numerator, 1), 4 * quarters.denominator
        bars.append(_Bar(start, int(row["number"]), *metre))
    return bars
