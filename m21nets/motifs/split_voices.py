"""Occurrences that the separation of voices has cut in two.

Where the source gives no voices, a motif may have been dealt out to several lines. Its notes are
still there, so the forms already found are looked up in the notes themselves.
"""

from collections import Counter

import numpy as np

from m21nets.motifs.melodies import PITCHES, Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.numeric.arrays import Ints
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.score.timing import ticks

_SHORTEST = 7  # notes; fewer can be picked out of any thick texture
_OTHER_FORMS = 2  # beside the statement: a tonal answer and an inversion, say
_INFLECTIONS = np.array([0, -1, 1])  # semitones by which a note may differ, the likeliest first
_MOST_SHARED = 0.25  # of the notes of a new occurrence, with the others


class SeparatedNotes:
    """The notes whose voices were guessed, ready to be looked up by time and pitch."""

    def __init__(self, melodies: Melodies) -> None:
        self._melodies = melodies
        places = _separated_places(melodies)
        keys = self._keys_of(places)
        order = np.argsort(keys, kind="stable")
        self._places, self._keys = places[order], keys[order]
        self._durations = ticks(melodies.duration[self._places])

    def _keys_of(self, places: Ints) -> Ints:
        """Time and pitch as one number, so that a figure is a list of differences."""
        keys: Ints = PITCHES * ticks(self._melodies.time[places]) + self._melodies.pitch[places]
        return keys

    def complete(self, pattern: Pattern) -> Pattern:
        """The same pattern, with the faithful copies of it that no single line holds."""
        if not len(self._places) or len(pattern.statement) < _SHORTEST:
            return pattern
        taken, copies = set(pattern.places().tolist()), []
        for model in _main_forms(self._melodies, pattern):
            for places in self._copies(model):
                if len(taken.intersection(places.tolist())) < _MOST_SHARED * len(places):
                    taken.update(places.tolist())
                    copies.append(places)
        return pattern.with_copies(self._melodies, copies) if copies else pattern

    def _copies(self, model: Ints) -> Ints:
        """Places with the model's rhythm, and to within a semitone its melody: a copy to a row."""
        keys, durations = self._keys_of(model), ticks(self._melodies.duration[model])
        found = np.flatnonzero(self._durations == durations[0])[:, None]
        for note in range(1, len(model)):
            wanted = self._keys[found[:, :1]] + (keys[note] - keys[0]) + _INFLECTIONS
            nearest = np.minimum(self._keys.searchsorted(wanted), len(self._keys) - 1)
            fits = self._keys[nearest] == wanted
            if note < len(model) - 1:  # the last note may be held for any time
                fits &= self._durations[nearest] == durations[note]
            chosen = nearest[np.arange(len(nearest)), fits.argmax(axis=1)]
            found = np.column_stack([found, chosen])[fits.any(axis=1)]
            if not len(found):
                break
        return self._places[found]


def _separated_places(melodies: Melodies) -> Ints:
    """The places of the parts that have several lines and no notated voices, unless played."""
    opening = np.flatnonzero(melodies.preceding == 0)
    parts = list(
        zip(melodies.piece[opening].tolist(), melodies.part[opening].tolist(), strict=True)
    )
    lines = Counter(parts)
    for part, place in zip(parts, opening.tolist(), strict=True):
        if melodies.notated[place] or melodies.performed[place]:
            lines[part] = 0
    separated = np.array([lines[part] > 1 for part in parts])
    return np.flatnonzero(separated[melodies.line])


def _main_forms(melodies: Melodies, pattern: Pattern) -> list[Ints]:
    """The statement, and an occurrence of each of the commonest other shapes in its rhythm."""

    def shape(places: Ints) -> bytes:
        return staff_steps(interval_size(np.diff(melodies.pitch[places]))).tobytes()

    def rhythm(places: Ints) -> bytes:
        return ticks(np.diff(melodies.onset[places])).tobytes()

    own_shape, own_rhythm = shape(pattern.statement), rhythm(pattern.statement)
    by_shape: dict[bytes, list[Ints]] = {}
    for places in pattern.occurrences:
        if len(places) == len(pattern.statement) and rhythm(places) == own_rhythm:
            by_shape.setdefault(shape(places), []).append(places)
    del by_shape[own_shape]
    commonest = sorted(by_shape.values(), key=len, reverse=True)[:_OTHER_FORMS]
    return [pattern.statement, *(copies[0] for copies in commonest)]
