"""A quick pass over all the music for stretches that resemble each seed."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from m21nets.score.arrays import Floats, Ints
from m21nets.transitions.motifs.melodies import RHYTHMS, WIDEST, Melodies
from m21nets.transitions.motifs.salience import Salience
from m21nets.transitions.motifs.seeds import LONGEST, Seeds

UPRIGHT, INVERTED, RETROGRADE, RETROGRADE_INVERTED = range(4)
# Points for one interval; with 48 notes at most, their sum fits a byte.
_SAME_SIZE, _SAME_DIRECTION, _SAME_RHYTHM = 2, 1, 2
_FULL_PITCH = _SAME_SIZE + _SAME_DIRECTION
_FULL = _FULL_PITCH + _SAME_RHYTHM


class Stretches(NamedTuple):
    """Runs of notes that may be occurrences of seeds, in order of seed."""

    seed: Ints
    form: Ints
    first: Ints
    last: Ints

    def take(self, which: Ints) -> "Stretches":
        """Some of these stretches."""
        return Stretches(*(column[which] for column in self))


def scan(melodies: Melodies, salience: Salience, seeds: Seeds) -> Stretches:
    """Compare each seed, note for note, with every place, and keep the best of each neighbourhood.

    Where notes were added or dropped, only the head or the tail lines up. So each hit is also
    tried with the length in time of its seed, from its first note and back from its last.
    """
    m, total = melodies, len(melodies)
    pitch_points, rhythm_points = _point_tables(m)
    edges = (
        (salience.begins.clip(-6, 0) / 6).astype("f4"),
        (salience.ends.clip(-6, 0) / 6).astype("f4"),
    )
    hits: list[tuple[Ints, Ints, Ints]] = []
    for seed, (first, length) in enumerate(zip(*(c.tolist() for c in seeds), strict=True)):
        count, starts = length - 1, total - length + 1
        steps, own = np.arange(count), m.interval[first : first + count]
        forms = np.array([own, -own, -own[::-1], own[::-1]] if length > 4 else [own, -own])
        points = pitch_points[forms + WIDEST, steps, :starts].sum(axis=1, dtype=np.uint8)
        rhythm = rhythm_points[m.rhythm[first : first + count], steps, :starts]
        rhythm = rhythm.sum(axis=0, dtype=np.uint8)
        plain = np.maximum(points[UPRIGHT], points[INVERTED]) + rhythm
        whole = points.max(axis=0) == _FULL_PITCH * count  # in any form and any rhythm
        least = _FULL * (0.45 * count + 0.9)
        places = np.flatnonzero(((plain >= least) | whole) & (m.room[:starts] >= length))
        points, whole = points[:, places], whole[places]
        form = np.where(whole, points.argmax(axis=0), points[INVERTED] > points[UPRIGHT] + 1)
        merit = np.maximum(plain[places], whole * (_FULL - 0.5) * count) - 2 * (form > 0)
        merit += 3 * (edges[0][places] + edges[1][places + count]) + 99 * (places == first)
        kept = _best_of_blocks(places // max(length // 2, 1), merit, 24 + total // (6 * length))
        hits.append((np.full(len(kept), seed), form[kept], places[kept]))
    seed_of, form, first = map(np.concatenate, zip(*hits, strict=True))
    return _with_timed_versions(
        m, seeds, Stretches(seed_of, form, first, first + seeds.length[seed_of] - 1)
    )


def _point_tables(m: Melodies) -> tuple[Ints, Ints]:
    """At [symbol, j, place], the points for that symbol as interval j of a figure at that place."""
    sizes, classes = np.arange(-WIDEST, WIDEST + 1), np.arange(RHYTHMS)
    pitch = _SAME_SIZE * (np.abs(sizes[:, None] - sizes) <= 1)
    pitch += _SAME_DIRECTION * (np.sign(sizes[:, None]) == np.sign(sizes))
    apart = np.abs(classes[:, None] - classes)
    rhythm = _SAME_RHYTHM * np.hstack([apart == 0, apart <= 2])  # for scores, for performances
    columns = m.interval + WIDEST, m.rhythm + RHYTHMS * m.performed.astype(np.intp)
    first, second = (
        sliding_window_view(
            table.astype(np.uint8).take(np.append(column, [0] * LONGEST), axis=1), len(m), axis=1
        )
        for table, column in zip((pitch, rhythm), columns, strict=True)
    )
    return first, second


def _best_of_blocks(block: Ints, merit: Floats, usual: int) -> Ints:
    """The best hit of each block: the `usual` best of those, and all that are nearly perfect."""
    order = np.lexsort((-merit, block))
    best = order[np.diff(block[order], prepend=-1) > 0]
    if len(best) > usual:
        ranked = np.sort(merit[best])
        best = best[merit[best] >= min(ranked[-usual], ranked[-2] - 3)]
    return best


def _with_timed_versions(m: Melodies, seeds: Seeds, rigid: Stretches) -> Stretches:
    span = (m.clock[seeds.first + seeds.length - 1] - m.clock[seeds.first])[rigid.seed]
    differs = np.abs(m.clock[rigid.last] - m.clock[rigid.first] - span) > 1e-3
    which = np.flatnonzero(differs & (rigid.form < RETROGRADE) & (m.performed[rigid.first] == 0))
    seed, form, first, last = rigid.take(which)
    by_head = nearest_place(m, m.clock[first] + span[which], first + 1, first + m.room[first] - 1)
    by_tail = nearest_place(m, m.clock[last] - span[which], last - m.behind[last], last - 1)
    timed = (seed, form, first, by_head), (seed, form, by_tail, last)
    every = Stretches(*map(np.concatenate, zip(rigid, *timed, strict=True)))
    extent = every.last - every.first
    usable = np.flatnonzero(extent < 2 * seeds.length[every.seed])
    key = (every.seed * len(m) + every.first) * 2 * LONGEST + extent
    return every.take(usable[np.unique(key[usable], return_index=True)[1]])


def nearest_place(m: Melodies, clock: Floats, low: Ints, high: Ints) -> Ints:
    """The place from `low` to `high` whose note begins nearest to each time."""
    places: Ints = np.clip(np.searchsorted(m.clock + m.step / 2, clock), low, high)
    return places
