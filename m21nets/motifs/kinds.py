"""Saying how an occurrence differs from the statement of its motif."""

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.results import KINDS
from m21nets.motifs.subjects import FIFTH, FOURTH
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import Runs
from m21nets.score.intervals import STEP

VARIED, _INVERTED = KINDS.index("varied"), KINDS.index("inverted")
_SHORTEST_ANSWER = 6  # intervals; in fewer, one that is changed makes another figure
_MOST_ALTERED = 2  # intervals of a tonal answer
_TIME_TOLERANCE, _PLAYED_TIME_TOLERANCE = 0.02, 0.3  # shares of each note; of the average note
_LEAST_SCALE, _LEAST_PLAYED_SCALE = 1.3, 1.7  # of an augmentation
_CONTRARY_MOTION = 0.6  # in an inverted outline: the share of contrary steps, less the others


class _Comparison:
    """Runs of notes beside their statements, interval by interval."""

    def __init__(
        self, melodies: Melodies, statement: Ints, length: Ints, first: Ints, last: Ints
    ) -> None:
        self.melodies, self.statement, self.first, self.last = melodies, statement, first, last
        self.runs = runs = Runs(length - 1)
        self.forwards = runs.counting_from(statement)  # the places of the statement's intervals
        self.backwards = runs.expand(statement + length - 2) - runs.offsets
        self.own = np.minimum(runs.counting_from(first), runs.expand(last - 1))
        self.played = melodies.performed[first] | melodies.performed[statement]
        self._spelled = melodies.spelled[self.own] & melodies.spelled[self.forwards]
        self._interval = melodies.interval[self.own]
        self._written_steps = melodies.written_steps[self.own]

    def changed(self, source: Ints, sign: int = 1) -> Bools:
        """Whether each interval has another size than that at `source`, or than its opposite."""
        same_size = np.abs(self._interval - sign * self.melodies.interval[source]) <= 1
        # Spelling shows that an augmented second is still a second.
        same_steps = self._written_steps == sign * self.melodies.written_steps[source]
        changed: Bools = ~(same_size | (self._spelled & same_steps))
        return changed

    def none(self, faults: Bools) -> Bools:
        """Whether each run is free of the faults."""
        return ~np.logical_or.reduceat(faults, self.runs.first)

    def keeps_rhythm(self, scale: Floats | int) -> Bools:
        """Whether each run has the note values of its statement, times a scale for each value."""
        ioi = self.melodies.ioi
        error = np.abs(ioi[self.own] / ioi[self.forwards] / scale - 1)
        # A player's notes are too uneven to be compared one by one.
        roughly = self.runs.sum(error) < _PLAYED_TIME_TOLERANCE * self.runs.lengths
        return np.where(self.played, roughly, self.none(error > _TIME_TOLERANCE))

    def has_inverted_outline(self) -> Bools:
        """Whether each run mostly falls at the times when its statement rises, and the reverse."""
        melodies, runs, clock = self.melodies, self.runs, self.melodies.clock
        scale = (clock[self.last] - clock[self.first]) / runs.sum(melodies.ioi[self.forwards])
        origin = runs.expand(clock[self.first] - clock[self.statement] * scale)
        times = origin + clock[[self.forwards, self.forwards + 1]] * runs.expand(scale)
        places = melodies.nearest(times, runs.expand(self.first), runs.expand(self.last))
        before, after = melodies.pitch[places]
        agreement = runs.sum(np.sign(after - before) * np.sign(melodies.semitones[self.forwards]))
        return agreement <= -_CONTRARY_MOTION * runs.lengths


def kinds_of(melodies: Melodies, statement: Ints, length: Ints, first: Ints, last: Ints) -> Ints:
    """The index in `KINDS` of each run of notes, beside the `length` notes at its `statement`."""
    pair = _Comparison(melodies, statement, length, first, last)
    runs, own, forwards, intervals = pair.runs, pair.own, pair.forwards, length - 1
    scale = runs.sum(melodies.ioi[own]) / runs.sum(melodies.ioi[forwards])
    same_rhythm, scaled = pair.keeps_rhythm(1), pair.keeps_rhythm(runs.expand(scale))
    least_scale = np.where(pair.played, _LEAST_PLAYED_SCALE, _LEAST_SCALE)

    changed = pair.changed(forwards)
    same_sizes = pair.none(changed)
    same_semitones = pair.none(melodies.semitones[own] != melodies.semitones[forwards])
    inverted = pair.none(pair.changed(forwards, -1))
    retrograde = pair.none(pair.changed(pair.backwards, -1))
    shift = melodies.pitch[first] - melodies.pitch[statement]

    # A tonal answer lies a fourth or a fifth away, and alters an interval or two by a step.
    altered = pair.none(np.abs(melodies.interval[own] - melodies.interval[forwards]) > STEP + 1)
    altered &= runs.sum(changed) <= np.minimum(intervals // 3, _MOST_ALTERED)
    altered &= intervals >= _SHORTEST_ANSWER
    last_shift = melodies.pitch[last] - melodies.pitch[statement + intervals]
    shifts = np.array([shift, last_shift]) % 12
    at_the_dominant = ((shifts == FOURTH) | (shifts == FIFTH)).any(axis=0)

    tests = {  # the first that holds names the kind
        "exact": same_semitones & same_rhythm & (shift == 0),
        "transposed": same_sizes & same_rhythm & (shift != 0),
        "augmented": (same_sizes | altered) & scaled & (scale > least_scale),
        "diminished": (same_sizes | altered) & scaled & (scale < 1 / least_scale),
        "varied": same_sizes,
        "inverted": inverted & (scaled | ~retrograde),
        "retrograde": retrograde,
        "retrograde inverted": pair.none(pair.changed(pair.backwards)),
        "tonal answer": altered & same_rhythm & at_the_dominant & ~changed[runs.last],
    }
    # With intervals changed, or notes added or dropped, the outline can still show an inversion.
    kinds = np.where(pair.has_inverted_outline(), _INVERTED, VARIED)
    as_many_notes = last - first == intervals
    for kind, holds in reversed(tests.items()):
        kinds[holds & as_many_notes] = KINDS.index(kind)
    return kinds
