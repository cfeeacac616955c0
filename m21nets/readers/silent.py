"""Noteheads that add nothing to what sounds: invisible ones, and a tablature's copy of a staff."""

from collections.abc import Collection

import numpy as np

from m21nets.numeric.arrays import Bools, Floats
from m21nets.readers.ties import TIE_START, TIE_STOP

HIDDEN = 4  # added to the tie flags of a head that is not printed
_COPIED = 0.9  # share of notes in common from which a tablature is a copy; they are edited apart
_GRID = 48  # per quarter note


def hidden_heads(
    tie: Floats, onset: Floats, duration: Floats, pitch: Floats, part: Floats
) -> Bools:
    """The invisible heads to leave out. Their flags are mended in place.

    Engravers hide a head to draw a tie from one voice to another: its printed double takes over
    the tie, and if it has none it stays, as long as it is tied to a printed head.
    """
    hidden = tie >= HIDDEN
    tie[hidden] -= HIDDEN
    tied = np.flatnonzero(hidden & (tie > 0)).tolist()
    if not tied:
        return hidden
    first, last = (
        list(zip(np.rint(times * _GRID).tolist(), pitch.tolist(), part.tolist(), strict=True))
        for times in (onset, onset + duration)
    )
    flags, shown = tie.astype(np.int64).tolist(), np.flatnonzero(~hidden).tolist()
    printed = {first[row]: row for row in shown}
    for row in tied:
        if (double := printed.get(first[row])) is not None:
            tie[double] = flags[double] = flags[double] | flags[row]
    tied_onwards = {last[row] for row in shown if flags[row] & TIE_START}
    tied_back = {first[row] for row in shown if flags[row] & TIE_STOP}
    for row in sorted(tied, key=first.__getitem__):
        follows = flags[row] & TIE_STOP and first[row] in tied_onwards
        leads = flags[row] & TIE_START and last[row] in tied_back
        hidden[row] = first[row] in printed or not (follows or leads)
        if not hidden[row] and flags[row] & TIE_START:
            tied_onwards.add(last[row])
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
