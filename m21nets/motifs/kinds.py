"""Saying how each occurrence differs from the statement of its motif."""

from collections.abc import Sequence

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.results import KINDS, SUBJECT
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import Runs
from m21nets.score.intervals import STEP, at_fourth_or_fifth, interval_size, written_steps

_SHORTEST_ANSWER = 6  # intervals; in fewer, one that is changed makes another figure
_MOST_ALTERED = 2  # intervals of a tonal answer
_TIME_TOLERANCE, _PLAYED_TIME_TOLERANCE = 0.02, 0.3  # shares of each note; of the average note
_LEAST_SCALE, _LEAST_PLAYED_SCALE = 1.3, 1.7  # of an augmentation
_CONTRARY_MOTION = 0.6  # in an inverted outline: the share of contrary steps, less the others


class _Figures:
    """Some figures end to end. An interval stands at the index of its first note."""

    def __init__(self, melodies: Melodies, figures: Sequence[Ints]) -> None:
        self.runs = Runs(np.array([len(places) for places in figures]))
        places = np.concatenate(figures)
        self.first, self.last = places[self.runs.first], places[self.runs.last]
        self.pitch, self.onset = melodies.pitch[places], melodies.onset[places]
        self.spelled = melodies.spelled[places]
        tpc = melodies.tpc[places]
        self.semitones = self.pitch[1:] - self.pitch[:-1]
        self.size = interval_size(self.semitones)
        self.written_steps = written_steps(self.semitones, tpc[1:] - tpc[:-1])
        self.ioi = self.onset[1:] - self.onset[:-1]
        self.duration = self.onset[self.runs.last] - self.onset[self.runs.first]


class _Comparison:
    """Each figure beside its statement, which is another of them, interval by interval."""

    def __init__(self, figures: _Figures, statement: Ints, played: Bools) -> None:
        self.figures, self.statement, self.played = figures, statement, played
        notes = figures.runs
        self.runs = runs = Runs(notes.lengths[statement] - 1)
        self.forwards = runs.counting_from(notes.first[statement])  # the statement's intervals
        self.backwards = runs.expand(notes.last[statement] - 1) - runs.offsets
        self.own = np.minimum(runs.counting_from(notes.first), runs.expand(notes.last - 1))
        self._spelled = figures.spelled[self.own] & figures.spelled[self.forwards]
        self._size, self._written_steps = figures.size[self.own], figures.written_steps[self.own]

    def changed(self, source: Ints, sign: int = 1) -> Bools:
        """Whether each interval has another size than that at `source`, or than its opposite."""
        same_size = np.abs(self._size - sign * self.figures.size[source]) <= 1
        # Spelling shows that an augmented second is still a second.
        same_steps = self._written_steps == sign * self.figures.written_steps[source]
        changed: Bools = ~(same_size | (self._spelled & same_steps))
        return changed

    def none(self, faults: Bools) -> Bools:
        """Whether each figure is free of the faults."""
        return ~np.logical_or.reduceat(faults, self.runs.first)

    def keeps_rhythm(self, scale: Floats | int) -> Bools:
        """Whether each has the note values of its statement, times a scale for each value."""
        ioi = self.figures.ioi
        error = np.abs(ioi[self.own] / ioi[self.forwards] / scale - 1)
        # A player's notes are too uneven to be compared one by one.
        roughly = self.runs.sum(error) < _PLAYED_TIME_TOLERANCE * self.runs.lengths
        return np.where(self.played, roughly, self.none(error > _TIME_TOLERANCE))

    def has_inverted_outline(self) -> Bools:
        """Whether each mostly falls at the times when its statement rises, and the reverse."""
        figures, notes, runs = self.figures, self.figures.runs, self.runs
        # On one clock, figure n lasts from 3n to 3n + 1, so that no two come near each other.
        progress = figures.onset - notes.expand(figures.onset[notes.first])
        progress /= notes.expand(figures.duration)
        origins = 3 * np.arange(len(notes.lengths))
        clock = progress + notes.expand(origins)
        due = progress[[self.forwards, self.forwards + 1]] + runs.expand(origins)
        before, after = figures.pitch[((clock[1:] + clock[:-1]) / 2).searchsorted(due)]
        agreement = runs.sum(np.sign(after - before) * np.sign(figures.semitones[self.forwards]))
        return agreement <= -_CONTRARY_MOTION * runs.lengths


def kinds_of(melodies: Melodies, patterns: Sequence[Pattern]) -> list[str]:
    """The kind of every occurrence of some patterns, in one list."""
    occurrences = [places for pattern in patterns for places in pattern.occurrences]
    number = {id(places): index for index, places in enumerate(occurrences)}
    by_pattern = Runs(np.array([len(pattern.occurrences) for pattern in patterns]))
    statement = by_pattern.expand(np.array([number[id(p.statement)] for p in patterns]))
    figures = _Figures(melodies, occurrences)
    played = melodies.performed[figures.first]
    pair = _Comparison(figures, statement, played | played[statement])
    runs, own, forwards = pair.runs, pair.own, pair.forwards

    scale = figures.duration / figures.duration[statement]
    same_rhythm, scaled = pair.keeps_rhythm(1), pair.keeps_rhythm(runs.expand(scale))
    least_scale = np.where(pair.played, _LEAST_PLAYED_SCALE, _LEAST_SCALE)
    changed = pair.changed(forwards)
    same_sizes = pair.none(changed)
    same_semitones = pair.none(figures.semitones[own] != figures.semitones[forwards])
    inverted = pair.none(pair.changed(forwards, -1))
    retrograde = pair.none(pair.changed(pair.backwards, -1))
    outer_pitches = melodies.pitch[[figures.first, figures.last]]
    shifts = outer_pitches - outer_pitches[:, statement]  # of the first note, and of the last

    # A tonal answer lies a fourth or a fifth away, and alters an interval or two by a step.
    altered = pair.none(np.abs(figures.size[own] - figures.size[forwards]) > STEP + 1)
    altered &= runs.sum(changed) <= np.minimum(runs.lengths // 3, _MOST_ALTERED)
    altered &= runs.lengths >= _SHORTEST_ANSWER
    answers = altered & same_rhythm & at_fourth_or_fifth(shifts).any(axis=0) & ~changed[runs.last]
    if answers.any():
        of_subject = by_pattern.expand(np.array([p.role == SUBJECT for p in patterns]))
        has_role = by_pattern.expand(np.array([p.role is not None for p in patterns]))
        follows = by_pattern.offsets > 0
        answers &= of_subject | (~has_role & follows & _imitates_previous(melodies, figures))

    tests = {  # the first that holds names the kind
        "exact": same_semitones & same_rhythm & (shifts[0] == 0),
        "transposed": same_sizes & same_rhythm & (shifts[0] != 0),
        "augmented": (same_sizes | altered) & scaled & (scale > least_scale),
        "diminished": (same_sizes | altered) & scaled & (scale < 1 / least_scale),
        "varied": same_sizes,
        "inverted": inverted & (scaled | ~retrograde),
        "retrograde": retrograde,
        "retrograde inverted": pair.none(pair.changed(pair.backwards)),
        "tonal answer": answers,
    }
    # With intervals changed, or notes added or dropped, the outline can still show an inversion.
    kinds = np.where(pair.has_inverted_outline(), KINDS.index("inverted"), KINDS.index("varied"))
    as_many_notes = figures.runs.lengths == figures.runs.lengths[statement]
    for kind, holds in reversed(tests.items()):
        kinds[holds & as_many_notes] = KINDS.index(kind)
    return [KINDS[kind] for kind in kinds.tolist()]


def _imitates_previous(melodies: Melodies, figures: _Figures) -> Bools:
    """Whether each figure is a point of imitation with the one before it.

    Both enter after a silence in voices of their own, the second soon after the first and at its
    fourth or fifth, while the first voice goes on.
    """
    first, last, time = figures.first, figures.last, melodies.time
    silence_before = melodies.ioi[first - 1] - melodies.duration[first - 1]
    enters = silence_before >= melodies.bar_length[first] / 2
    leader, follower = slice(None, -1), slice(1, None)
    leader_goes_on = (melodies.ioi[last] <= melodies.duration[last])[leader]
    distance = time[first[follower]] - time[first[leader]]
    in_time = (distance > 0) & (distance <= (figures.duration + melodies.bar_length[last])[leader])
    other_part = melodies.part[first[follower]] != melodies.part[first[leader]]
    shift = melodies.pitch[last[follower]] - melodies.pitch[last[leader]]
    imitates = enters[leader] & enters[follower] & other_part & in_time & leader_goes_on
    imitates &= at_fourth_or_fifth(shift)
    return np.concatenate([[False], imitates])
