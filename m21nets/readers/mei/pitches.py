"""From the letters and accidentals of MEI's notes to pitches, and which notes are tied."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.readers.mei.values import STEPS
from m21nets.readers.staff_heads import OctaveLine, octave_shifts
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.key import CHURCH_MODES
from m21nets.score.pitch import tpc_of

UNSTATED = 99  # in place of an accidental or an octave that a note does not give
_SEMITONES = np.array(CHURCH_MODES["major"])
_FIFTHS = np.array([tpc_of(letter) for letter in STEPS])
_GRID = 48  # to a quarter note, for finding the note that follows
_STEP_RANGE = 100


class Written(IntEnum):
    """The columns of the table of notes as they are written."""

    SLOT = 0
    OFFSET = 1
    DURATION = 2
    STEP = 3  # lines and spaces above C0
    PRINTED = 4  # semitones of the accidental that is printed
    PLAYED = 5  # and of the one that is stated for playing
    SIGNATURE = 6  # and of the key signature
    OCTAVES = 7  # by which it is stated to sound higher
    STAFF = 8
    SHOWN = 9
    VOICE = 10
    TIE = 11


def sounding_heads(
    notes: Floats,
    time: Floats,
    part: Ints,
    tied: dict[int, int | None],
    lines: Sequence[OctaveLine],
) -> Floats:
    """The table of `staff_heads`, at the pitch of an instrument in C.

    `tied` has the rows at which a ``tie`` element starts, with the row of its end if it is named.
    """
    slot, offset, duration, step, _, _, _, octaves, staff, shown, voice, _ = notes.T
    tie = notes[:, Written.TIE].astype(np.int64)
    tie[list(tied)] |= TIE_START
    pairs = _tied_pairs(tie, part * _STEP_RANGE + step, time, duration, tied)
    tie[[last for _, last in pairs]] |= TIE_STOP

    alteration = _alterations(notes, time)
    stated = (notes[:, [Written.PRINTED, Written.PLAYED]] != UNSTATED).any(axis=1)
    for first, last in pairs:  # an accidental crosses the barline with a tie, and no further
        if not stated[last]:
            alteration[last] = alteration[first]

    by_line = octave_shifts(lines, shown, time) if lines else 0
    octave, letter = np.divmod(step.astype(np.intp), len(STEPS))
    octave = octave + np.where(octaves == UNSTATED, by_line, octaves)
    pitch = 12 * (octave + 1) + _SEMITONES[letter] + alteration
    tpc = _FIFTHS[letter] + 7 * alteration
    return np.column_stack([slot, offset, duration, pitch, tpc, staff, shown, voice, tie])


def _tied_pairs(
    tie: Ints, line: Floats, time: Floats, duration: Floats, tied: dict[int, int | None]
) -> list[tuple[int, int]]:
    """The rows of each tie in order of time; one with no end goes to the next note on its line."""
    firsts = np.flatnonzero(tie & TIE_START)
    if not len(firsts):
        return []
    firsts = firsts[time[firsts].argsort(kind="stable")]
    # Complex numbers sort by one part and then the other. Notes marked as an end come first.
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


def _alterations(notes: Floats, time: Floats) -> Floats:
    """A note's own accidental, or else the last in the bar on its line, or else the signature's."""
    slot, step, shown = notes[:, [Written.SLOT, Written.STEP, Written.SHOWN]].T
    printed, played, signature = notes[:, [Written.PRINTED, Written.PLAYED, Written.SIGNATURE]].T
    place = (slot * (shown.max() + 1) + shown) * _STEP_RANGE + step
    order = (place + 1j * time.round(6)).argsort(kind="stable")
    opens = np.diff(place[order], prepend=-1) != 0
    has_sign = printed[order] != UNSTATED
    latest = np.empty_like(order)
    latest[order] = order[np.maximum.accumulate(np.arange(len(order)) * (opens | has_sign))]
    by_rule = np.where(printed[latest] == UNSTATED, signature, printed[latest])
    return np.where(played == UNSTATED, by_rule, played)
