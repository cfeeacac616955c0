"""Countersubjects: the lines that come back with a fugue's subject, at the same points of it.

Each line that accompanies one of the first entries is laid against all the other entries, lined up
by the subject. A countersubject is the part of such a line that the other entries bear out best.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.results import COUNTERSUBJECT
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.score.intervals import OCTAVE, STEP, interval_size
from m21nets.score.timing import tidy

_ANSWER = 1  # the index of the second entry
_EARLY_ENTRIES = 5  # from the answer on; a countersubject first appears against one of these
_MOST_ENTRIES = 200
_LEAD = 0.15  # the share of the subject's duration by which a countersubject may begin before it
_SHORTEST, _LEAST_DURATION = 7, 0.4  # in notes, and as a share of the subject's duration
_TIME_TOLERANCE, _PLAYED_TIME_TOLERANCE = 0.02, 0.4  # shares of a note
# What an interval in the right rhythm earns: at its size, in its direction, or in neither.
_SAME_SIZE, _SAME_DIRECTION, _SAME_RHYTHM = 1.0, 0.5, 0.25
_CHANCE = 0.5  # what the best of several unrelated voices earns for each interval
# What it costs to change voice: in such points, and for each interval if the voices are notated.
_CHANGE_COST, _NOTATED_CHANGE_COST = 1.0, 0.1
_SUPPORT_PER_ENTRY = 0.4  # the most that is asked of each later entry, where there are few
_SECOND_SUPPORT = 0.75  # of that of the first: fewer entries have voices enough for two
_CLOSE = 0.85  # an agreement that at least one other occurrence must reach
_LENGTH_EXPONENT = 1.5
_DOUBLING = 0.75  # the share of its notes in octaves with a known theme, if a line only doubles it
_FAITHFUL = 0.9  # the agreement of an occurrence that may serve as the statement


class Thresholds(NamedTuple):
    """How much agreement makes a countersubject."""

    agreement: float = 0.6  # of each occurrence with the model, from 0 to 1
    support: float = 1.6  # how many lengths of the subject agree beyond chance, in all entries


DEFAULT_THRESHOLDS = Thresholds()


class _Entry(NamedTuple):
    """Where the subject sounds: its time t falls at ``origin + scale * t``."""

    origin: float
    scale: float
    sign: int  # -1 if it is inverted
    place: int  # of any note nearby

    @classmethod
    def of(cls, melodies: Melodies, statement: Ints, places: Ints) -> _Entry:
        model, time = melodies.time[statement] - melodies.time[statement[0]], melodies.time[places]
        shared = min(len(places), len(statement))
        contours = (np.sign(np.diff(melodies.pitch[own[:shared]])) for own in (statement, places))
        sign = -1 if np.dot(*contours) < 0 else 1
        if melodies.performed[places[0]]:
            return cls(time[0], (time[-1] - time[0]) / model[-1], sign, places[0])
        # The first note may be shortened and the last delayed, so all the notes vote.
        votes = np.concatenate([time[:shared] - model[:shared], time[-shared:] - model[-shared:]])
        origins, counts = np.unique(tidy(votes), return_counts=True)
        return cls(float(origins[counts.argmax()]), 1.0, sign, places[0])

    def subject_time(self, time: Floats) -> Floats:
        """Times of the piece as times of the subject."""
        return (time - self.origin) / self.scale


class _Line(NamedTuple):
    """Some notes against an entry."""

    entry: _Entry
    places: Ints
    time: Floats  # of the subject

    def take(self, which: slice) -> _Line:
        return _Line(self.entry, self.places[which], self.time[which])


class _Paths(NamedTuple):
    """At each entry, the voice that follows a line best, or two voices, one after the other."""

    points: Floats  # by interval, then entry
    head_voice: Ints
    tail_voice: Ints
    change: Ints  # the first note of the tail; 0 if there is only one voice


class _Texture:
    """All the voices around some entries, lined up by the subject."""

    def __init__(self, melodies: Melodies, entries: list[_Entry], free: Bools) -> None:
        self.melodies, self.entries = melodies, entries
        self.free = free  # whether each place is in no subject or countersubject so far
        self._origin, self._scale, self._sign, place = map(np.array, zip(*entries, strict=True))
        self._played = melodies.performed[place]
        # For each entry, a row with the first place of each voice of its piece, padded.
        openings, piece = np.flatnonzero(melodies.preceding == 0), melodies.piece[place]
        low, high = melodies.piece[openings].searchsorted([piece, piece + 1])
        voice = low[:, None] + np.arange((high - low).max())
        self._is_voice = voice < high[:, None]
        self._voice_first = openings.take(voice, mode="clip")
        self._voice_last = self._voice_first + melodies.remaining[self._voice_first] - 1
        # A file gives its voices as such, or as one to a part.
        self._notated = melodies.notated[place[0]] or len(set(melodies.part[place].tolist())) > 2

    def _due(self, subject_time: Floats) -> Floats:
        """By time of the subject and entry, with an axis left for the voices: when it falls."""
        due: Floats = (self._origin + self._scale * subject_time[:, None])[:, :, None]
        return due

    def _nearest(self, subject_time: Floats) -> Ints:
        """By time of the subject, entry and voice: the place whose onset is nearest."""
        melodies, first = self.melodies, self._voice_first
        on_clock = self._due(subject_time) + (melodies.clock[first] - melodies.time[first])
        return melodies.nearest(on_clock, first, self._voice_last)

    def lines_against(self, number: int, duration: float) -> Iterator[_Line]:
        """The free notes of each voice that accompanies an entry."""
        melodies, entry = self.melodies, self.entries[number]
        window, margin = np.array([-_LEAD, 1]) * duration, _TIME_TOLERANCE * duration
        for low, high in self._nearest(window)[:, number, self._is_voice[number]].T.tolist():
            places = np.arange(low, high + 1)
            time = entry.subject_time(melodies.time[places])
            inside = (time > window[0] - margin) & (time < window[1] + margin)
            # Only a voice that has just finished the subject, or has rested, may begin early.
            before = places[inside][:1] - 1
            if (self.free[before] & (melodies.ioi[before] <= melodies.duration[before])).any():
                inside &= time > -margin
            edges = np.diff(inside & self.free[places], prepend=False, append=False)
            for start, stop in np.flatnonzero(edges).reshape(-1, 2).tolist():
                yield _Line(entry, places[start:stop], time[start:stop])

    def points(self, line: _Line) -> Floats:
        """By interval of a line, entry and voice: how well the voice follows the line."""
        melodies, places = self.melodies, self._nearest(line.time)
        ioi = np.diff(line.time)
        to_neighbour = np.minimum(np.append(ioi, np.inf), np.append(np.inf, ioi))
        share = np.where(self._played, _PLAYED_TIME_TOLERANCE, _TIME_TOLERANCE)
        tolerance = (to_neighbour[:, None] * share * self._scale)[:, :, None]
        on_time = np.abs(melodies.time[places] - self._due(line.time)) < tolerance
        # A voice may pass between subject and countersubject on a note that belongs to both.
        free = self.free[places[:-1]] | self.free[places[1:]]
        in_rhythm = on_time[:-1] & on_time[1:] & free & self._is_voice

        inversion = (self._sign * line.entry.sign)[:, None]
        expected = interval_size(np.diff(melodies.pitch[line.places]))[:, None, None] * inversion
        actual = interval_size(np.diff(melodies.pitch[places], axis=0))
        error = np.abs(actual - expected)
        similar = (np.sign(actual) == np.sign(expected)) | (np.abs(error - OCTAVE) <= 1)
        points = np.where(error <= 1, _SAME_SIZE, np.where(similar, _SAME_DIRECTION, _SAME_RHYTHM))
        earned: Floats = points * in_rhythm
        return earned

    def best_paths(self, points: Floats) -> _Paths:
        """From points by interval, entry and voice."""
        intervals, entries, _ = points.shape
        before = np.concatenate([np.zeros_like(points[:1]), points.cumsum(axis=0)])
        tail = before[-1] - before  # by the note at which the voice changes
        # The interval that leads from one voice to the other earns nothing.
        cost = _CHANGE_COST + (_NOTATED_CHANGE_COST * intervals if self._notated else 0)
        head = np.concatenate([before[:1], before[:-1] - cost])
        change = (head.max(axis=2) + tail.max(axis=2)).argmax(axis=0)
        entry, interval = np.arange(entries), np.arange(intervals)[:, None]
        head_voice, tail_voice = (part[change, entry].argmax(axis=1) for part in (head, tail))
        voice = np.where(interval < change, head_voice, tail_voice)
        return _Paths(points[interval, entry, voice], head_voice, tail_voice, change)

    def notes_along(self, line: _Line, paths: _Paths, number: int) -> Ints:
        """The notes that stand for a line against one entry, ornaments included."""
        # The first note may be lengthened, and the others fall a little early or late.
        margin = np.diff(line.time).min() * (1 + _TIME_TOLERANCE)
        start, stop = line.time[0] - margin, line.time[-1] + margin / 2
        change = line.time[paths.change[number]] - margin / 2 if paths.change[number] else start
        first, last = self._nearest(line.time[[0, -1]])[:, number]

        def between(voice: int, start: float, stop: float) -> Ints:
            places = np.arange(first[voice], last[voice] + 1)
            time = self.entries[number].subject_time(self.melodies.time[places])
            return places[(time >= start) & (time < stop) & self.free[places]]

        head = between(paths.head_voice[number], start, change)
        return np.concatenate([head, between(paths.tail_voice[number], change, stop)])


class _Reading(NamedTuple):
    """A possible countersubject."""

    line: _Line
    paths: _Paths
    agreement: Floats  # at each entry; 0 at those that it does not accompany
    support: float


def find_countersubjects(
    melodies: Melodies, subject: Pattern, thresholds: Thresholds = DEFAULT_THRESHOLDS
) -> list[Pattern]:
    """The countersubjects of a subject, if it has any.

    The first accompanies the answer, and one of the next few entries too. Only then is a second
    looked for: a theme that joins in later in any other fugue is a second subject.
    """
    statement, time = subject.statement, melodies.time
    # In a set of pieces, an earlier one may have the subject too.
    complete = [places for places in subject.occurrences if time[places[0]] >= time[statement[0]]]
    entries = [_Entry.of(melodies, statement, places) for places in complete[:_MOST_ENTRIES]]
    later_entries = len(entries) - _ANSWER - 1
    if later_entries < 1:
        return []
    free = np.ones(len(melodies), bool)
    free[subject.places()] = False
    texture = _Texture(melodies, entries, free)
    duration = float(time[statement[-1]] - time[statement[0]])

    def best_of(tried: range, next_entries: range, least_support: float) -> list[Pattern]:
        taken_tones = np.bincount(melodies.tone, ~free) > 0
        lines = [
            line
            for number in tried
            for line in texture.lines_against(number, duration)
            if taken_tones[melodies.tone[line.places]].mean() < _DOUBLING
        ]
        every = [_read(texture, line, duration, next_entries, thresholds) for line in lines]
        readings = [reading for reading in every if reading and reading.support >= least_support]
        if not readings:
            return []
        best = max(readings, key=lambda reading: reading.support * len(reading.line.places))
        accompanied = np.flatnonzero(best.agreement).tolist()
        copies = [texture.notes_along(best.line, best.paths, number) for number in accompanied]
        faithful = (best.agreement[accompanied] >= _FAITHFUL).tolist()
        pattern = Pattern.of(melodies, copies, faithful, subject.score, COUNTERSUBJECT)
        free[pattern.places()] = False
        return [pattern]

    least_support = min(thresholds.support, _SUPPORT_PER_ENTRY * later_entries)
    from_answer = range(_ANSWER, len(entries))
    early = from_answer[:_EARLY_ENTRIES]
    found = best_of(early[:1], early, least_support)
    return found and found + best_of(early, from_answer, _SECOND_SUPPORT * least_support)


def _read(
    texture: _Texture, line: _Line, duration: float, witnesses: range, thresholds: Thresholds
) -> _Reading | None:
    """The part of a line that the other entries bear out best, and one of the `witnesses` closely.

    `duration` is that of the subject.
    """
    first, last = np.nonzero(line.time - line.time[:, None] >= _LEAST_DURATION * duration)
    long_enough = last - first + 1 >= _SHORTEST
    if not long_enough.any():
        return None
    first, last = first[long_enough], last[long_enough]
    points = texture.points(line)
    is_other = np.array([entry is not line.entry for entry in texture.entries])
    earned = texture.best_paths(points).points * is_other  # by interval, then entry
    earned_before = np.concatenate([np.zeros_like(earned[:1]), earned.cumsum(axis=0)])
    intervals = last - first
    agreement = (earned_before[last] - earned_before[first]) / intervals[:, None]  # by span, entry
    accompanied = agreement >= thresholds.agreement

    # A whole line is preferred to its commonest cell, which turns up in more of the entries...
    merit = ((agreement - _CHANCE) * accompanied).sum(axis=1) * intervals**_LENGTH_EXPONENT
    # ...but its first and last intervals must be borne out like the rest.
    for end in first, last - 1:
        merit *= ((earned[end] - _CHANCE) * accompanied).sum(axis=1) > 0
    merit *= agreement[:, witnesses].max(axis=1) >= _CLOSE
    if not merit.any():
        return None
    first, last = first[merit.argmax()], last[merit.argmax()]
    while first > 0 and _continues_scale(texture.melodies, line.places[first]):
        first -= 1  # other entries may put a tie or a rest in place of the first note

    line, paths = line.take(slice(first, last + 1)), texture.best_paths(points[first:last])
    agreement = paths.points.mean(axis=0)
    agreement[agreement < thresholds.agreement] = 0
    beyond_chance = np.maximum(agreement[is_other] - _CHANCE, 0) / (1 - _CHANCE)
    support = beyond_chance.sum() * (line.time[-1] - line.time[0]) / duration
    return _Reading(line, paths, agreement, float(support))


def _continues_scale(melodies: Melodies, place: int) -> bool:
    """Whether a note is reached and left by step, in one direction and in even note values."""
    interval, rhythm = melodies.interval, melodies.rhythm
    same_step = interval[place - 1] == interval[place] and abs(interval[place]) == STEP
    return bool(same_step and rhythm[place - 1] == rhythm[place])
