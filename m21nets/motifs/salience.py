"""How likely each note is to lie in a motif, to begin one and to end one."""

from functools import cached_property

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import Features, Networks
from m21nets.numeric.ragged import window_sums
from m21nets.sequences.suffixes import gram_groups, longest_repeats

_FIGURE_LENGTHS = (2, 4, 8)  # intervals
_REACH = max(_FIGURE_LENGTHS)  # the farthest neighbour that a feature looks at
_CONTEXT, _NEAR_CONTEXT = 6, 4  # notes on either side over which means are taken
# Features are capped, so that no rare value can outweigh the others.
_SHORTEST_IOI, _LONGEST_IOI = -3, 4  # doublings of the pulse
_LONGEST_REST_BARS = 4
_REST_BEFORE_LINE = 3
_MOST_BITS = 7
_LONGEST_REPEAT = 32  # intervals
_VERY_START = 0.005  # of a piece; keeps the logarithm of a position finite


class Salience:
    """For each place, the log-odds that it lies `inside` a motif, `begins` one and `ends` one."""

    def __init__(self, melodies: Melodies, networks: Networks) -> None:
        self._melodies = melodies
        log_odds = networks["notes"](note_features(melodies)).T.astype(np.float64)
        self.inside: Floats = log_odds[0]
        self.begins: Floats = log_odds[1]
        self.ends: Floats = log_odds[2]

    @cached_property
    def _running_totals(self) -> Floats:
        """Rows of sums up to each place, for `span_features`."""
        after_an_end = self.ends.take(np.arange(-1, len(self.ends) - 1))
        boundary = np.logaddexp(0, self.begins) + np.logaddexp(0, after_an_end)
        above, simultaneous = np.sqrt(self._melodies.above), np.sqrt(self._melodies.simultaneous)
        totals = np.zeros((4, len(boundary) + 1))
        np.cumsum([self.inside.clip(-6, 4), above, simultaneous, boundary], 1, out=totals[:, 1:])
        return totals

    def span_features(self, first: Ints, last: Ints) -> Features:
        """How well some runs of notes would do as motifs, whatever they resemble."""
        totals, boundaries = self._running_totals[:-1], self._running_totals[-1]
        sums = totals.take(last + 1, axis=1) - totals.take(first, axis=1)
        inside, above, simultaneous = sums / (last - first + 1)
        return {
            "begins a motif": self.begins[first].clip(-8, 4),
            "ends a motif": self.ends[last].clip(-8, 4),
            "lies in a motif": inside,
            "boundaries within": np.log1p(boundaries[last + 1] - boundaries[first + 1]),
            "notes above": above,
            "simultaneous notes": simultaneous,
        }


class _Neighbours:
    """Looks along each line from every place, and no farther than the ends of the line."""

    def __init__(self, melodies: Melodies) -> None:
        places = np.arange(len(melodies))
        first, last = places - melodies.preceding, places + melodies.remaining - 1
        shifted = places + np.arange(-_REACH, _REACH + 1)[:, None]
        self._places: dict[int, Ints] = dict(enumerate(shifted.clip(first, last), -_REACH))

    def __getitem__(self, shift: int) -> Ints:
        return self._places[shift]

    def values(self, name: str, values: Floats | Ints, *shifts: int) -> Features:
        """A feature for the value at each of some distances."""
        return {f"{name} at {shift:+}": values[self[shift]] for shift in shifts}

    def means(self, columns: dict[str, Floats | Ints | Bools], reach: int) -> Features:
        """For each column, its means over the notes up to each place and from it on."""
        first = np.array([self[-reach], self[0]])
        count = np.array([self[0], self[reach]]) - first + 1
        features: Features = {}
        for name, values in columns.items():
            before, after = window_sums(values, first, count) / count
            features[f"mean {name} before"], features[f"mean {name} after"] = before, after
        return features


def note_features(melodies: Melodies) -> Features:
    """For each place: the note, its neighbours, its texture and how its figures recur."""
    near, pitch = _Neighbours(melodies), melodies.pitch
    opens_line = melodies.preceding == 0
    ioi = np.log2(melodies.ioi / melodies.pulse).clip(_SHORTEST_IOI, _LONGEST_IOI)
    silence = (melodies.ioi - melodies.duration).clip(0, _LONGEST_REST_BARS * melodies.bar_length)
    rest = np.log1p(silence / melodies.pulse)
    leap = np.log1p(np.abs(melodies.semitones))
    above = np.sqrt(melodies.above)
    # An accompaniment figure comes back to the same pitch after two, three or four notes.
    recurs_soon = (pitch == pitch[near[2]]) | (pitch == pitch[near[3]])
    pitch_recurrence = 0.5 * recurs_soon + 0.5 * (pitch == pitch[near[4]])
    context: dict[str, Floats | Ints | Bools] = {
        "notes above": above,
        "doubling": melodies.doubled,
        "pitch recurrence": pitch_recurrence,
        "change of rhythm": np.abs(ioi - ioi[near[-1]]).clip(max=1),
        "leap": leap,
        "inter-onset interval": ioi,
        "repeated note": melodies.semitones == 0,
    }
    features: Features = {
        "performed": melodies.performed,
        "homophony": melodies.homophony,
        "opens its line": opens_line,
        "ends its line": melodies.remaining == 1,
        "opens the piece": melodies.bars_elapsed == 0,
        "nearness to the opening": 1 / (1 + melodies.bars_elapsed),
        "progress": melodies.progress,
        "weight": melodies.weight,
        "height": melodies.height,
        "doubled": np.abs(melodies.doubled),
        "inter-onset interval in bars": np.log2(melodies.ioi / melodies.bar_length).clip(-6, 2),
        "duration": np.log2(melodies.duration / melodies.pulse).clip(_SHORTEST_IOI, _LONGEST_IOI),
        "inter-onset interval at -1": np.where(opens_line, _LONGEST_IOI, ioi[near[-1]]),
        "rest at -1": np.where(opens_line, _REST_BEFORE_LINE, rest[near[-1]]),
        **near.values("inter-onset interval", ioi, -3, -2, 0, 1, 2),
        **near.values("rest", rest, -2, 0, 1),
        **near.values("leap", leap, -2, -1, 0, 1),
        **near.values("direction", np.sign(melodies.semitones), -2, -1, 0, 1),
        **near.values("metrical strength", melodies.strength, -1, 0, 1, 2),
        "phase in the bar": melodies.bar_phase,
        **near.values("notes above", above, -1, 0, 1),
        **near.values("notes below", np.sqrt(melodies.below), -1, 0, 1),
        **near.values("simultaneous notes", np.sqrt(melodies.simultaneous), -1, 0, 1),
        **near.values("bits", np.minimum(melodies.interval_bits, _MOST_BITS), -1, 0),
        **near.means(context, _CONTEXT),
        **near.means({"solo": melodies.above + melodies.below == 0}, _NEAR_CONTEXT),
    }
    for length in _FIGURE_LENGTHS:
        features |= _recurrence_features(melodies, length, near)
    repeats = np.log1p(np.minimum(longest_repeats(melodies.shapes), _LONGEST_REPEAT))
    beginning = repeats[: len(melodies)]
    ending = repeats[-len(melodies) :][::-1]  # the index ends with the upright lines backwards
    features |= near.values("longest repeat beginning", beginning, -1, 0, 1)
    return features | near.values("longest repeat ending", ending, -1, 0, 1)


def _recurrence_features(melodies: Melodies, length: int, near: _Neighbours) -> Features:
    """How often the figures that begin and end at each note recur, and where they first sound."""
    figure = gram_groups(melodies.figures, length)
    beginning = np.log(np.maximum(np.bincount(figure, melodies.weight), 1))[figure]
    ending = np.where(melodies.preceding >= length, beginning[near[-length]], 0)
    earliest = np.ones(len(melodies) + 1)
    np.minimum.at(earliest, figure, melodies.progress)
    first_appearance = np.log(earliest[figure] + _VERY_START)
    on_top = np.bincount(figure, melodies.above == 0) / np.maximum(np.bincount(figure), 1)
    return {
        f"count of {length} intervals beginning": beginning,
        f"count of {length} intervals ending": ending,
        f"count of {length} beginning, over that at -1": beginning - beginning[near[-1]],
        f"count of {length} beginning, over that at +1": beginning - beginning[near[1]],
        f"count of {length} ending, over that at +1": ending - ending[near[1]],
        f"count of {length} ending, over that at -1": ending - ending[near[-1]],
        f"first appearance of {length} beginning": first_appearance,
        f"first appearance of {length} ending": first_appearance[near[-length]],
        f"share of {length} beginning in the top voice": on_top[figure],
    }
