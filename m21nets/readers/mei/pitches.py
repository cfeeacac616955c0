"""From the letters and accidentals of MEI's notes to pitches, and which notes are tied."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.mei.staves import Staff
from m21nets.readers.mei.symbols import UNSTATED
from m21nets.readers.mei.values import STEPS
from m21nets.readers.staff_heads import SAME_TIME, Column, OctaveLine, octave_shifts
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.key import CHURCH_MODES
from m21nets.score.pitch import tpc_of

_SEMITONES = np.array(CHURCH_MODES["major"])
_FIFTHS = np.array([tpc_of(letter) for letter in STEPS])
_GRID = 48  # to a quarter note, for finding the note that follows
_STEP_RANGE = 1000  # more than all steps span


class Timed(NamedTuple):
    """When and where each event stands."""

    slot: Ints
    offset: Floats
    time: Floats
    duration: Floats
    staff: Ints
    voice: Ints


def sounding_heads(
    events: Timed,
    fields: Ints,
    staves: Sequence[Staff],
    tied: dict[int, int | None],
    lines: Sequence[OctaveLine],
) -> Floats:
    """The table of `staff_heads`, at the pitch of an instrument in C.

    `tied` has the rows at which a ``tie`` element starts, with the row of its end if it is named.
    """
    if not len(fields):
        return np.zeros((0, len(Column)))
    step, printed, played, octaves, shown, tie = fields.T
    shown = np.where(shown == UNSTATED, events.staff, shown)
    octave, letter = np.divmod(step, len(STEPS))
    by_signature, unpitched = _in_force(staves, shown, events, letter)

    tie[list(tied)] |= TIE_START
    line = np.array([staff.part for staff in staves])[events.staff] * _STEP_RANGE + step
    pairs = _tied_pairs(tie, line, events.time, events.duration, tied)
    tie[[last for _, last in pairs]] |= TIE_STOP

    in_bar = _accidental_in_bar(
        printed, (events.slot * len(staves) + shown) * _STEP_RANGE + step, events.time
    )
    alteration = np.where(
        played != UNSTATED, played, np.where(in_bar != UNSTATED, in_bar, by_signature)
    )
    for first, last in pairs:  # an accidental crosses the barline with a tie, and no further
        if printed[last] == played[last] == UNSTATED:
            alteration[last] = alteration[first]

    by_line = octave_shifts(lines, shown, events.time) if lines else 0
    octave = octave + np.where(octaves == UNSTATED, by_line, octaves)
    pitch = 12 * (octave + 1) + _SEMITONES[letter] + alteration
    tpc = _FIFTHS[letter] + 7 * alteration
    sound = (events.duration, pitch, tpc)
    heads = np.array([events.slot, events.offset, *sound, events.staff, shown, events.voice, tie])
    sounding: Floats = heads.T[(step != UNSTATED) & (unpitched == 0)]
    return sounding


def _in_force(
    staves: Sequence[Staff], shown: Ints, events: Timed, letter: Ints
) -> tuple[Ints, Ints]:
    """What the signature does to each note, and whether it stands under a percussion clef."""
    changes = [(staff.index, *change) for staff in staves for change in staff.changes]
    table = np.array(sorted(changes, key=lambda change: change[:3]))
    slots = max(table[:, 1].max(), events.slot.max()) + 1
    # Complex numbers sort by one part and then the other.
    places = table[:, 0] * slots + table[:, 1] + 1j * table[:, 2]
    latest = places.searchsorted(shown * slots + events.slot + 1j * (events.offset + SAME_TIME)) - 1
    states = table[:, 3:].astype(np.int64)
    return states[latest, letter + 1], states[latest, 0]


def _tied_pairs(
    tie: Ints, line: Ints, time: Floats, duration: Floats, tied: dict[int, int | None]
) -> list[tuple[int, int]]:
    """The rows of each tie in order of time; one with no end goes to the next note on its line."""
    firsts = np.flatnonzero(tie & TIE_START)
    if not len(firsts):
        return []
    firsts = firsts[time[firsts].argsort(kind="stable")]
    # Of several notes on one line at one time, those that are marked as an end come first.
    starts = line + 1j * (2 * np.rint(time * _GRID) + (tie & TIE_STOP == 0))
    ends = line[firsts] + 2j * np.rint((time + duration)[firsts] * _GRID)
    order = np.flatnonzero((duration > 0) | (tie & TIE_STOP > 0))
    if not len(order):
        return []
    order = order[starts[order].argsort(kind="stable")]
    following = order[np.minimum(np.searchsorted(starts[order], ends), len(order) - 1)]
    meets = (starts[following] == ends) | (starts[following] == ends + 1j)
    pairs = []
    for first, candidate, adjacent in zip(
        firsts.tolist(), following.tolist(), meets.tolist(), strict=True
    ):
        last = tied.get(first)  # converters point the ties of a unison all to one part
        if last is not None and line[last] == line[first]:
            pairs.append((first, last))
        elif adjacent and candidate != first:
            pairs.append((first, candidate))
    return pairs


def _accidental_in_bar(printed: Ints, line_in_bar: Ints, time: Floats) -> Ints:
    """A note's own accidental, or else the last before it on its line in its bar."""
    order = (line_in_bar + 1j * time.round(6)).argsort(kind="stable")
    decides = (np.diff(line_in_bar[order], prepend=np.inf) != 0) | (printed[order] != UNSTATED)
    latest = np.empty_like(order)
    latest[order] = order[np.maximum.accumulate(np.arange(len(order)) * decides)]
    in_force: Ints = printed[latest]
    return in_force
