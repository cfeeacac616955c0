"""From lengths of time to note values, ties and tuplets. Times are whole numbers of ticks."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import gcd
from typing import NamedTuple

import numpy as np

from m21nets.score.arrays import Floats, Ints

_TUPLETS = 3 * 5 * 7  # so a time lies outside any tuplet if it is a multiple of this
QUARTER = 64 * _TUPLETS
_DIVISIONS = (32, 48, 20, 28)  # of a quarter note; other times are rounded to the 32nd note
_SHORTEST_VALUE = 1024


class Chord(NamedTuple):
    """Rows of the note table that start and end together; without rows, a rest."""

    start: int
    end: int
    rows: tuple[int, ...] = ()


class Value(NamedTuple):
    """One written chord or rest: `kind` is 4 for a quarter note, 8 for an eighth."""

    start: int
    rows: tuple[int, ...]
    kind: int
    dots: int


class Group(NamedTuple):
    """Values of which `actual` take the time of `normal`; 1 and 1 outside tuplets."""

    actual: int
    normal: int
    values: list[Value]


def to_ticks(times: Floats) -> Ints:
    """Times on a grid that notation can show."""
    ticks = np.rint(times * 8) * (QUARTER // 8)
    for division in _DIVISIONS:
        nearest = np.rint(times * division)
        ticks = np.where(
            abs(times * division - nearest) < 1e-3, nearest * QUARTER / division, ticks
        )
    return ticks.astype(np.int64)


def written(chords: Sequence[Chord], start: int, end: int, beat: int) -> list[Group]:
    """One layer of a bar, with rests in its gaps. Beats fall on the multiples of `beat`.

    >>> [(value.kind, value.dots) for value in written([Chord(0, QUARTER, (0,))], 0, 4 * QUARTER, QUARTER)[0].values]
    [(4, 0), (2, 1)]
    """
    edges = [start, *(time for chord in chords for time in chord[:2]), end]
    rests = [Chord(*gap) for gap in zip(edges[::2], edges[1::2], strict=True) if gap[0] < gap[1]]
    groups: list[Group] = []
    run: list[Chord] = []
    for part in (part for chord in sorted([*chords, *rests]) for part in _at_beats(chord, beat)):
        run.append(part)
        if part.end % _TUPLETS and part.end < end:
            continue
        actual = _TUPLETS // gcd(_TUPLETS, *(chord.end - chord.start for chord in run))
        normal = 1 << actual.bit_length() - 1
        if actual > 1 or not groups or groups[-1].actual > 1:
            groups.append(Group(actual, normal, []))
        groups[-1].values.extend(value for chord in run for value in _values(chord, actual, normal))
        run = []
    return groups


def _at_beats(chord: Chord, beat: int) -> Iterator[Chord]:
    """Cut a chord where one value would hide the beat, or stretch a tuplet over many beats."""
    start, end, rows = chord
    length, cuts = end - start, {start, end}
    syncope = rows and length in (beat, 3 * beat // 2) and 2 * start % beat == 0
    in_tuplet = rows and length < beat and length % _TUPLETS
    if start % beat and not (syncope or in_tuplet):
        cuts.add(min(start - start % beat + beat, end))
    if length > beat and (
        end % _TUPLETS or (end % beat and not syncope and length != 3 * beat // 2)
    ):
        cuts.add(end - end % beat)
    return (Chord(*span, rows) for span in pairwise(sorted(cuts)))


def _values(chord: Chord, actual: int, normal: int) -> Iterator[Value]:
    """The longest values first, tied."""
    whole = 4 * QUARTER * normal  # in ticks times `actual`, where every value is a whole number
    left, kind = (chord.end - chord.start) * actual, 1
    while left and kind <= _SHORTEST_VALUE:
        if left * kind < whole:
            kind *= 2
            continue
        dots = int(2 * left * kind == 3 * whole)
        yield Value(chord.end - left // actual, chord.rows, kind, dots)
        left -= whole * (2 + dots) // (2 * kind)
