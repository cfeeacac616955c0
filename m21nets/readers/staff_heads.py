"""Noteheads found staff by staff, as MEI and MuseScore store them, and the signs that alter them.

Such a reader collects a table with the columns of `Column`, and `heads_for_draft` turns it into
the heads that the builder takes.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import StaffBar
from m21nets.readers.voicing import STAFF
from m21nets.score.limits import check_size

SAME_TIME = 1e-4  # quarter notes
VOICES_TO_A_STAFF = 99
_BEAT = re.compile(r"[(\[][^(\[]*$|(?:M\. ?M\.|\b\w\b|[^\w])+$")  # what stands before "="
_LONGEST_TEMPO = 80  # characters


class Column(IntEnum):
    """`STAFF` is the index of the staff that holds the voice, and `SHOWN` of where the head is."""

    SLOT = 0
    OFFSET = 1
    DURATION = 2
    PITCH = 3
    TPC = 4
    STAFF = 5
    SHOWN = 6
    VOICE = 7
    TIE = 8


class PlacedStaff(Protocol):
    """A staff's part and its number in that part, both from 1."""

    part: int
    number: int


class Repeat(NamedTuple):
    """A staff's share of a bar from `start` to `stop` is a copy of other music."""

    staff: int
    slot: int
    source_staff: int
    source_slot: int
    start: float = 0.0
    stop: float = float("inf")
    source_start: float = 0.0
    octaves: int = 0


class OctaveLine(NamedTuple):
    """An ottava: what starts on a staff from `start` to just before `stop` sounds octaves away."""

    staff: int
    start: float
    stop: float
    octaves: int


def bar_starts(bars: Sequence[StaffBar]) -> Floats:
    """The time of each slot, and of the end."""
    return np.cumsum([0.0, *(bar.length for bar in bars)])


def octave_shifts(lines: Sequence[OctaveLine], staff: Floats, time: Floats) -> Floats:
    """By how many octaves each head sounds above where it is written."""
    staves, starts, stops, octaves = np.array(sorted(lines)).T
    # Complex numbers sort by one part and then the other.
    latest = np.searchsorted(staves + 1j * starts, staff + 1j * (time + SAME_TIME)) - 1
    under = (latest >= 0) & (staves[latest] == staff) & (time < stops[latest] - SAME_TIME)
    shifts: Floats = np.where(under, octaves[latest], 0.0)
    return shifts


def heads_for_draft(
    origin: str, heads: Floats, staves: Sequence[PlacedStaff], repeats: Sequence[Repeat]
) -> Floats:
    """The heads in the builder's columns, with repeat signs written out."""
    if repeats:
        heads = _written_out(origin, heads, repeats)
    slot, offset, duration, pitch, tpc, home, shown, voice, tie = heads.T
    parts, numbers = np.array([(s.part, s.number) for s in staves], float).reshape(-1, 2).T
    home, shown = home.astype(np.intp), shown.astype(np.intp)
    # A label that no other staff of the part uses lets a voice cross staves and stay itself.
    label = 1 + ((numbers[home] - 1) * VOICES_TO_A_STAFF + voice) % (STAFF - 1)
    code = STAFF * numbers[shown] + label
    link = np.arange(len(heads))
    return np.column_stack([slot, offset, duration, pitch, tpc, parts[home], code, tie, link])


def _written_out(origin: str, heads: Floats, repeats: Sequence[Repeat]) -> Floats:
    sources = {(repeat.source_staff, repeat.source_slot) for repeat in repeats}
    contents: defaultdict[tuple[float, float], list[list[float]]] = defaultdict(list)
    for row, place in enumerate(map(tuple, heads[:, [Column.STAFF, Column.SLOT]].tolist())):
        if place in sources:
            contents[place].append(heads[row].tolist())

    copies: list[list[float]] = []
    examined = 0
    for repeat in sorted(repeats, key=lambda each: (each.slot, each.start)):
        shift = repeat.start - repeat.source_start
        source = contents[repeat.source_staff, repeat.source_slot]
        examined += len(source)
        check_size(origin, len(heads) + examined)
        for _, offset, duration, pitch, tpc, staff, shown, voice, tie in source.copy():
            if repeat.start <= offset + shift + SAME_TIME < repeat.stop:
                place = (repeat.staff, shown if staff == repeat.staff else repeat.staff)
                sound = (duration, pitch + 12 * repeat.octaves, tpc)
                copies.append([repeat.slot, offset + shift, *sound, *place, voice, tie])
                contents[repeat.staff, repeat.slot].append(copies[-1])
    return np.vstack([heads, np.reshape(copies, (-1, len(Column)))])


def tempo_words(text: str) -> str:
    """The words of a tempo mark, without the metronome mark that may follow them.

    >>> tempo_words("Andante con moto (♩. = 120)"), tempo_words("M.M. ♩ = 60")
    ('Andante con moto', '')
    """
    words, equals, _ = text.partition("=")
    return _BEAT.sub("", words[:_LONGEST_TEMPO]).strip() if equals else text.strip()
