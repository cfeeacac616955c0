"""Numbering the voices of a part, whichever of its staves they wander over."""

from collections import defaultdict

import numpy as np

from m21nets.numeric.arrays import Floats, Ints

STAFF = 10_000  # a voice's code is STAFF times its staff plus its label, which is 0 if unknown
_PART = STAFF * STAFF
_CLASHES = 0.25  # share of onsets in common above which one label on two staves is two voices


def number_voices(part: Floats, code: Floats, onset: Floats) -> Ints:
    """Voices numbered from 1 in each part: by the staff that is their home, then by label."""
    codes, index, counts = np.unique(part * _PART + code, return_inverse=True, return_counts=True)
    places = [(int(c // _PART), int(c % _PART // STAFF), int(c % STAFF)) for c in codes.tolist()]
    order, edges = index.argsort(), [0, *counts.cumsum().tolist()]

    def onsets(place: int) -> Floats:
        return onset[order[edges[place] : edges[place + 1]]]

    homes: dict[tuple[int, int], int] = {}
    voices = list(places)
    for place in np.argsort(-counts, kind="stable").tolist():
        in_part, _, label = places[place]
        home = homes.setdefault((in_part, label), place)
        if label and home != place and np.isin(onsets(place), onsets(home)).mean() <= _CLASHES:
            voices[place] = places[home]

    # Unlabelled notes, as in a bar that has a single voice, belong to their staff's first voice.
    firsts = {voice[:2]: voice for voice in sorted(voices, reverse=True) if voice[2]}
    voices = [voice if voice[2] else firsts.get(voice[:2], voice) for voice in voices]
    numbers: defaultdict[int, dict[tuple[int, ...], int]] = defaultdict(dict)
    for voice in sorted(set(voices)):
        numbers[voice[0]][voice] = len(numbers[voice[0]]) + 1
    return np.array([numbers[voice[0]][voice] for voice in voices], np.int64)[index]
