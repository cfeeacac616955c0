"""Noteheads that add nothing to what sounds: invisible ones, and a tablature's copy of a staff."""

from collections.abc import Collection

import numpy as np

from m21nets.numeric.arrays import Bools, Floats
from m21nets.readers.ties import TIE_START, TIE_STOP

HIDDEN = 4  # added to the tie flags of a head that is not printed
_COPIED = 0.9  # share of notes in common from which a tablature is a copy; they are edited apart
_GRID = 48  # per quarter note


def hidden_heads(tie: Floats, onset: Floats, pitch: Floats, part: Floats) -> Bools:
    """The invisible heads to leave out. Their flags are mended in place.

    Engravers hide a head to draw a tie from one voice to another: its printed double takes over
    the tie, and if it has none it stays.
    """
    hidden = tie >= HIDDEN
    tie[hidden] -= HIDDEN
    tied = np.flatnonzero(hidden & (tie > 0))
    if len(tied):
        near = np.flatnonzero(~hidden & np.isin(onset, onset[tied]))
        printed = {(onset[row], pitch[row], part[row]): row for row in near.tolist()}
        for row in tied.tolist():
            double = printed.get((onset[row], pitch[row], part[row]))
            if double is None:
                hidden[row] = False
            else:
                tie[double] = (int(tie[double]) | int(tie[row])) & (TIE_START | TIE_STOP)
    return hidden


def copied_heads(
    tablatures: Collection[tuple[int, int]], onset: Floats, pitch: Floats, staves: Floats
) -> Bools:
    """The heads of each tablature that shows the same notes as an ordinary staff.

    `staves` holds the part and staff of each head, and `tablatures` such pairs.
    """
    # Tablature and staff often disagree on the octave, since a guitar is written an octave up.
    events = np.rint(onset * _GRID) * 12 + pitch % 12
    places, index = np.unique(staves, axis=0, return_inverse=True)
    index = index.reshape(-1)
    pairs = [(int(part), int(staff)) for part, staff in places.tolist()]
    by_staff = np.split(events[index.argsort(kind="stable")], np.bincount(index).cumsum()[:-1])
    copies = []
    for number, (part, staff) in enumerate(pairs):
        if (part, staff) not in tablatures:
            continue
        for other in range(max(number - 2, 0), min(number + 3, len(pairs))):  # it is printed nearby
            if pairs[other] not in tablatures:
                shared = np.isin(by_staff[number], by_staff[other]).mean()
                if pairs[other][0] != part:  # another player may double some of the notes
                    shared = min(shared, np.isin(by_staff[other], by_staff[number]).mean())
                if shared >= _COPIED:
                    copies.append(number)
    return np.isin(index, copies)
