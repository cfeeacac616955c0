"""A quick pass over all the music for stretches that resemble each seed."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from m21nets.motifs.melodies import RHYTHMS, WIDEST, Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.seeds import LONGEST, Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ranks

UPRIGHT, INVERTED, RETROGRADE, RETROGRADE_INVERTED = range(4)
# Points for one interval; with 48 notes at most, their sum fits a byte.
_SAME_SIZE, _SAME_DIRECTION, _SAME_RHYTHM = 2, 1, 2
_FULL_PITCH = _SAME_SIZE + _SAME_DIRECTION
_FULL = _FULL_PITCH + _SAME_RHYTHM
_SHORTEST_RETROGRADE = 5  # notes; a shorter figure turns up backwards by chance
_USUAL_HITS = 24  # for each seed, and one more for every three of its lengths in the music


class Stretches(NamedTuple):
    """Runs of notes that may be occurrences of seeds, in order of seed."""

    seed: Ints
    form: Ints
    first: Ints
    last: Ints

    def take(self, which: Ints) -> "Stretches":
        """Some of these stretches."""
        return Stretches(*(column[which] for column in self))


class Scanner:
    """Compares seeds, note for note, with every place of some melodies."""

    def __init__(self, melodies: Melodies, salience: Salience) -> None:
        self.melodies, self.salience = melodies, salience
        sizes, classes = np.arange(-WIDEST, WIDEST + 1), np.arange(RHYTHMS)
        pitch = _SAME_SIZE * (np.abs(sizes[:, None] - sizes) <= 1)
        pitch += _SAME_DIRECTION * (np.sign(sizes[:, None]) == np.sign(sizes))
        apart = np.abs(classes[:, None] - classes)
        rhythm = _SAME_RHYTHM * np.hstack([apart == 0, apart <= 2])  # in a score, in a performance
        self._pitch = _shifted(pitch, melodies.interval + WIDEST)
        self._rhythm = _shifted(rhythm, melodies.rhythm + RHYTHMS * melodies.performed)

    def scan(self, seeds: Seeds) -> Stretches:
        """The best hit in each neighbourhood, for each seed.

        Where notes were added or dropped, only the head or the tail lines up. So each hit is also
        tried with the length in time of its seed, from its first note and back from its last.
        """
        m = self.melodies
        pitch, rhythm = self._points(seeds)
        counts = seeds.length[:, None] - 1
        full, forwards = _FULL_PITCH * counts, pitch[:, :RETROGRADE].max(axis=1)
        # Enough in pitch and rhythm together; or most of the pitches; or all of them, backwards.
        close = forwards >= (0.75 * full + _FULL_PITCH).astype(np.uint8)
        whole = pitch.max(axis=1) == full.astype(np.uint8)
        enough = forwards + rhythm >= np.ceil(_FULL * (0.45 * counts + 0.9)).astype(np.uint8)
        seed, first = np.nonzero(enough | close | whole)
        fits = m.room[first] >= seeds.length[seed]
        seed, first = seed[fits], first[fits]
        count, points, is_whole = counts[seed, 0], pitch[seed, :, first], whole[seed, first]
        inverted = points[:, INVERTED] > points[:, UPRIGHT] + 1
        form = np.where(is_whole, points.argmax(axis=1), inverted)
        perfect = is_whole & (rhythm[seed, first] == _SAME_RHYTHM * count)
        assured = _FULL * count * np.maximum(0.9 * is_whole, 0.8 * close[seed, first])
        merit = np.maximum(forwards[seed, first] + rhythm[seed, first], assured) - 2 * (form > 0)
        edges = self.salience.begins[first].clip(-6, 0) + self.salience.ends[first + count].clip(
            -6, 0
        )
        merit += edges / 2 + 99 * (first == seeds.first[seed])
        hits = Stretches(seed, form, first, first + count)
        return _with_timed_versions(
            m, seeds, hits.take(_best_hits(hits, merit + _FULL * perfect, perfect, len(m)))
        )

    def _points(self, seeds: Seeds) -> tuple[Ints, Ints]:
        """Points for pitch by seed, form and place, and for rhythm by seed and place."""
        m = self.melodies
        pitch = np.zeros((len(seeds.first), 4, len(m)), np.uint8)
        rhythm = np.zeros((len(seeds.first), len(m)), np.uint8)
        rows = WIDEST + m.interval * np.array([[1], [-1]])  # upright and inverted
        for seed, (first, length) in enumerate(np.transpose(seeds).tolist()):
            own, steps = slice(first, first + length - 1), np.arange(length - 1)
            forms = rows[:, own]
            if length >= _SHORTEST_RETROGRADE:
                forms = np.concatenate([forms, forms[::-1, ::-1]])
            np.add.reduce(self._pitch[forms, steps], axis=1, out=pitch[seed, : len(forms)])
            np.add.reduce(self._rhythm[m.rhythm[own], steps], axis=0, out=rhythm[seed])
        return pitch, rhythm


def _shifted(points: Ints, symbols: Ints) -> Ints:
    """At [symbol, j, place], the points for that symbol as interval j of a figure at that place."""
    table = points.astype(np.uint8).take(np.append(symbols, [0] * LONGEST), axis=1)
    return sliding_window_view(table, len(symbols), axis=1)


def _best_hits(hits: Stretches, merit: Floats, perfect: Bools, places: int) -> Ints:
    """The best hit in each half length of a seed; of those, the best few and all the perfect."""
    length = hits.last - hits.first + 1
    opens = np.diff(hits.seed * places + hits.first // (length // 2), prepend=-1) > 0
    block = opens.cumsum() - 1
    best = np.flatnonzero(merit == np.maximum.reduceat(merit, np.flatnonzero(opens))[block])
    best = best[np.diff(block[best], prepend=-1) > 0]
    best = best[np.lexsort((-merit[best], hits.seed[best]))]
    few = ranks(hits.seed[best]) < _USUAL_HITS + places // (3 * length[best])
    return np.sort(best[few | perfect[best]])


def _with_timed_versions(m: Melodies, seeds: Seeds, rigid: Stretches) -> Stretches:
    span = (m.clock[seeds.first + seeds.length - 1] - m.clock[seeds.first])[rigid.seed]
    differs = np.abs(m.clock[rigid.last] - m.clock[rigid.first] - span) > 1e-3
    which = np.flatnonzero(differs & (rigid.form < RETROGRADE) & ~m.performed[rigid.first])
    (seed, form, first, last), span = rigid.take(which), span[which]
    by_head = m.nearest(m.clock[first] + span, first + 1, first + m.room[first] - 1)
    by_tail = m.nearest(m.clock[last] - span, last - m.behind[last], last - 1)
    timed = (seed, form, first, by_head), (seed, form, by_tail, last)
    every = Stretches(*map(np.concatenate, zip(rigid, *timed, strict=True)))
    notes, length = every.last - every.first + 1, seeds.length[every.seed]
    usable = np.flatnonzero((2 * notes <= 3 * length + 2) & (3 * notes >= 2 * length))
    key = (every.seed * len(m) + every.first) * 2 * LONGEST + notes
    return every.take(usable[np.unique(key[usable], return_index=True)[1]])
