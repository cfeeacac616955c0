"""A quick pass over all the music for runs of notes that resemble each seed."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from m21nets.motifs.melodies import RHYTHMS, WIDEST, Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.seeds import LONGEST, Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ranks

UPRIGHT, INVERTED, RETROGRADE, RETROGRADE_INVERTED = range(4)  # the forms of a figure
# Points for one interval; with 48 notes at most, their sum fits a byte.
_SAME_SIZE, _SAME_DIRECTION, _SAME_RHYTHM = 2, 1, 2
_FULL_PITCH = _SAME_SIZE + _SAME_DIRECTION
_FULL = _FULL_PITCH + _SAME_RHYTHM
_PLAYED_RHYTHM_TOLERANCE = 2  # classes of rhythm
# A hit needs a share of the points, and about one interval more, which is much for a short seed.
_LEAST_PITCH_SHARE = 0.75
_LEAST_SHARE, _EXTRA_INTERVALS = 0.45, 0.9
# Hits compete by their points. One that has its pitches counts this share, whatever its rhythm.
_SHARE_FOR_ALL_PITCHES, _SHARE_FOR_MOST_PITCHES = 0.9, 0.8
_OTHER_FORM_PENALTY = 2
_WORST_BOUNDARY = -6  # log-odds
_SEED_BONUS = 99  # no hit may displace the seed itself
_SHORTEST_RETROGRADE = 5  # notes; a shorter figure turns up backwards by chance
# The hits kept for each seed, with one more for every so many of its lengths in the music.
_USUAL_HITS, _LENGTHS_PER_HIT = 24, 3


def _point_tables() -> tuple[Ints, Ints]:
    """The points of each interval, and of each rhythm, against every other."""
    sizes, classes = np.arange(-WIDEST, WIDEST + 1), np.arange(RHYTHMS)
    pitch = _SAME_SIZE * (np.abs(sizes[:, None] - sizes) <= 1)
    pitch += _SAME_DIRECTION * (np.sign(sizes[:, None]) == np.sign(sizes))
    apart = np.abs(classes[:, None] - classes)
    written, played = apart == 0, apart <= _PLAYED_RHYTHM_TOLERANCE
    return pitch.astype(np.uint8), (_SAME_RHYTHM * np.hstack([written, played])).astype(np.uint8)


_PITCH_POINTS, _RHYTHM_POINTS = _point_tables()


class Matches(NamedTuple):
    """Runs of notes that may be occurrences of seeds, in order of seed."""

    seed: Ints
    form: Ints
    first: Ints
    last: Ints

    @property
    def length(self) -> Ints:
        """The notes in each."""
        return self.last - self.first + 1

    def take(self, which: Ints | Bools) -> Matches:
        """Some of these matches."""
        return Matches(*(column[which] for column in self))


class Scanner:
    """Compares seeds, note for note, with every place of some melodies."""

    def __init__(self, melodies: Melodies, salience: Salience) -> None:
        self.melodies, self.salience = melodies, salience
        self._pitch = _by_offset(_PITCH_POINTS, melodies.interval + WIDEST)
        self._rhythm = _by_offset(_RHYTHM_POINTS, melodies.rhythm + RHYTHMS * melodies.performed)
        self._upright_and_inverted = WIDEST + np.array([melodies.interval, -melodies.interval])

    def scan(self, seeds: Seeds) -> Matches:
        """The best hit in each neighbourhood, for each seed.

        Where notes were added or dropped, only the head or the tail lines up. So each hit is also
        tried with the length in time of its seed, from its first note and back from its last.
        """
        hits, merit, perfect = self._hits(seeds)
        best = _best_hits(hits, merit, perfect, len(self.melodies))
        return _with_timed_versions(self.melodies, seeds, hits.take(best))

    def _hits(self, seeds: Seeds) -> tuple[Matches, Floats, Bools]:
        """Every run that comes close to a seed, its merit, and whether it has all the points."""
        pitch, rhythm = self._points(seeds)
        # The thresholds are bytes too, or the comparisons would widen these large arrays.
        intervals = seeds.length[:, None] - 1
        full_pitch = _FULL_PITCH * intervals
        least_pitch = (_LEAST_PITCH_SHARE * full_pitch + _FULL_PITCH).astype(np.uint8)
        least_total = np.ceil(_FULL * (_LEAST_SHARE * intervals + _EXTRA_INTERVALS))
        forwards = pitch[:, :RETROGRADE].max(axis=1)
        enough = forwards + rhythm >= least_total.astype(np.uint8)
        most_pitches = forwards >= least_pitch
        all_pitches = pitch.max(axis=1) == full_pitch.astype(np.uint8)  # perhaps backwards
        seed, first = np.nonzero(enough | most_pitches | all_pitches)
        within_line = self.melodies.remaining[first] >= seeds.length[seed]
        seed, first = seed[within_line], first[within_line]

        # From here on, there is one value for each hit.
        forwards, rhythm = forwards[seed, first], rhythm[seed, first]
        most_pitches, all_pitches = most_pitches[seed, first], all_pitches[seed, first]
        intervals, by_form = intervals[seed, 0], pitch[seed, :, first]
        inverted = by_form[:, INVERTED] > by_form[:, UPRIGHT] + 1
        form = np.where(all_pitches, by_form.argmax(axis=1), inverted)
        perfect = all_pitches & (rhythm == _SAME_RHYTHM * intervals)
        last = first + intervals
        share = np.maximum(
            _SHARE_FOR_ALL_PITCHES * all_pitches, _SHARE_FOR_MOST_PITCHES * most_pitches
        )
        points = np.maximum(forwards + rhythm, _FULL * intervals * share)
        begins = self.salience.begins[first].clip(_WORST_BOUNDARY, 0)
        ends = self.salience.ends[last].clip(_WORST_BOUNDARY, 0)
        merit = points - _OTHER_FORM_PENALTY * (form != UPRIGHT)
        merit += (begins + ends) / 2 + _SEED_BONUS * (first == seeds.first[seed])
        return Matches(seed, form, first, last), merit + _FULL * perfect, perfect

    def _points(self, seeds: Seeds) -> tuple[Ints, Ints]:
        """Points for pitch by seed, form and place, and for rhythm by seed and place."""
        count, places = len(seeds.first), len(self.melodies)
        pitch = np.zeros((count, RETROGRADE_INVERTED + 1, places), np.uint8)
        rhythm = np.zeros((count, places), np.uint8)
        for seed, (first, length) in enumerate(np.transpose(seeds).tolist()):
            own, offsets = slice(first, first + length - 1), np.arange(length - 1)
            forms = self._upright_and_inverted[:, own]
            if length >= _SHORTEST_RETROGRADE:
                # Played backwards, each interval also changes its direction.
                forms = np.concatenate([forms, forms[::-1, ::-1]])
            np.add.reduce(self._pitch[forms, offsets], axis=1, out=pitch[seed, : len(forms)])
            rhythms = self.melodies.rhythm[own]
            np.add.reduce(self._rhythm[rhythms, offsets], axis=0, out=rhythm[seed])
        return pitch, rhythm


def _by_offset(points: Ints, symbols: Ints) -> Ints:
    """At [symbol, j, place], the points for that symbol as interval j of a figure at that place."""
    table = points.take(np.concatenate([symbols, np.zeros(LONGEST, int)]), axis=1)
    by_symbol, by_place = table.strides
    shape = len(table), LONGEST, len(symbols)
    return as_strided(table, shape, (by_symbol, by_place, by_place), writeable=False)


def _opens_group(groups: Ints) -> Bools:
    """Whether each value differs from the one before it."""
    opens = np.ones(len(groups), bool)
    opens[1:] = groups[1:] != groups[:-1]
    return opens


def _best_hits(hits: Matches, merit: Floats, perfect: Bools, places: int) -> Ints:
    """The best hit in each half length of a seed; of those, the best few and all the perfect."""
    length = hits.length
    opens_block = _opens_group(hits.seed * places + hits.first // (length // 2))
    block = opens_block.cumsum() - 1
    best_merit = np.maximum.reduceat(merit, np.flatnonzero(opens_block))
    best = np.flatnonzero(merit == best_merit[block])
    best = best[_opens_group(block[best])]  # of equals, the first
    best = best[np.lexsort((-merit[best], hits.seed[best]))]
    among_the_few = ranks(hits.seed[best]) < _USUAL_HITS + places // (
        _LENGTHS_PER_HIT * length[best]
    )
    return np.sort(best[among_the_few | perfect[best]])


def _with_timed_versions(melodies: Melodies, seeds: Seeds, hits: Matches) -> Matches:
    """The hits, and for those that take another time than their seed, two runs that take its."""
    clock = melodies.clock
    seed_time = (clock[seeds.last] - clock[seeds.first])[hits.seed]
    other_time = np.abs(clock[hits.last] - clock[hits.first] - seed_time) > 1e-3
    retimed = other_time & (hits.form < RETROGRADE) & ~melodies.performed[hits.first]
    (seed, form, first, last), seed_time = hits.take(retimed), seed_time[retimed]
    line_first, line_last = last - melodies.preceding[last], first + melodies.remaining[first] - 1
    new_last = melodies.nearest(clock[first] + seed_time, first + 1, line_last)
    new_first = melodies.nearest(clock[last] - seed_time, line_first, last - 1)
    by_head, by_tail = Matches(seed, form, first, new_last), Matches(seed, form, new_first, last)
    every = Matches(*map(np.concatenate, zip(hits, by_head, by_tail, strict=True)))

    # A match has from two thirds of its seed's notes to half as many again, and is listed once.
    length, seed_length = every.length, seeds.length[every.seed]
    every = every.take((3 * length >= 2 * seed_length) & (2 * (length - 1) <= 3 * seed_length))
    shape = len(seeds.first), len(melodies), 2 * LONGEST
    identity = np.ravel_multi_index((every.seed, every.first, every.length), shape)
    return every.take(np.unique(identity, return_index=True)[1])
