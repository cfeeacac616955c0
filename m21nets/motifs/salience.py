"""How likely each note is to lie in a motif, to begin one and to end one."""

from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.numeric.arrays import Floats, Ints
from m21nets.numeric.perceptron import feature_rows
from m21nets.numeric.ragged import window_sums
from m21nets.sequences.suffixes import gram_groups, longest_repeats


class Salience(NamedTuple):
    """Log-odds for each place."""

    inside: Floats
    begins: Floats
    ends: Floats


def note_features(melodies: Melodies) -> Floats:
    """One row for each place: the note, its neighbours, its texture and how its figures recur."""
    m = melodies
    places = np.arange(len(m))
    first, last = places - m.behind, places + m.room - 1
    neighbours = np.clip(places + np.arange(-8, 9)[:, None], first, last)
    nearby: dict[int, Ints] = dict(enumerate(neighbours, -8))

    def around(values: Floats | Ints, *shifts: int) -> list[Floats | Ints]:
        return [values[nearby[shift]] for shift in shifts]

    def both_sides(values: Floats | Ints, reach: int) -> list[Floats]:
        low = np.array([nearby[-reach], places])
        count = np.array([places, nearby[reach]]) - low + 1
        return list(window_sums(values, low, count) / count)

    opens = m.behind == 0
    step = np.clip(np.log2(m.step / m.unit), -3, 4)
    rest = np.log1p(np.clip(m.step - m.duration, 0, 4 * m.bar_length) / m.unit)
    leap = np.log1p(np.abs(m.semitones))
    above = np.sqrt(m.above)
    circling = (m.pitch == m.pitch[nearby[2]]) | (m.pitch == m.pitch[nearby[3]])
    circling = circling * 0.5 + 0.5 * (m.pitch == m.pitch[nearby[4]])
    uneven = np.minimum(np.abs(step - step[nearby[-1]]), 1)
    columns = [
        m.performed,
        m.homophony,
        opens,
        m.room == 1,
        m.elapsed == 0,
        1 / (1 + m.elapsed),
        m.progress,
        m.weight,
        m.height,
        np.abs(m.doubled),
        np.clip(np.log2(m.step / m.bar_length), -6, 2),
        np.clip(np.log2(m.duration / m.unit), -3, 4),
        np.where(opens, 4, step[nearby[-1]]),
        np.where(opens, 3, rest[nearby[-1]]),
        *around(step, -3, -2, 0, 1, 2),
        *around(rest, -2, 0, 1),
        *around(leap, -2, -1, 0, 1),
        *around(np.sign(m.semitones), -2, -1, 0, 1),
        *around(m.strength, -1, 0, 1, 2),
        *around(m.into_bar, 0),
        *around(above, -1, 0, 1),
        *around(np.sqrt(m.below), -1, 0, 1),
        *around(np.sqrt(m.struck), -1, 0, 1),
        *around(np.minimum(m.bits, 7), -1, 0),
    ]
    for values in (above, m.doubled, circling, uneven, leap, step, m.semitones == 0):
        columns += both_sides(values, 6)
    columns += both_sides(m.above + m.below == 0, 4)
    for length in (2, 4, 8):
        columns += _recurrence(m, length, nearby)
    shapes = np.log1p(np.minimum(longest_repeats(m.shapes), 32))
    backwards = shapes[3 * len(m) :][::-1]  # the repeats that end at each note
    columns += [*around(shapes, -1, 0, 1), *around(backwards, -1, 0, 1)]
    return feature_rows(columns)


def _recurrence(m: Melodies, length: int, nearby: dict[int, Ints]) -> list[Floats]:
    """How often the figures that begin and end at each note recur, and where they first sound."""
    group = gram_groups(m.figures, length)
    count = np.log(np.maximum(np.bincount(group, m.weight), 1))[group]
    earliest = np.ones(len(m) + 1)
    np.minimum.at(earliest, group, m.progress)
    on_top = (np.bincount(group, m.above == 0) / np.maximum(np.bincount(group), 1))[group]
    ending = np.where(m.behind >= length, count[nearby[-length]], 0)
    return [
        count,
        ending,
        count - count[nearby[-1]],
        count - count[nearby[1]],
        ending - ending[nearby[1]],
        ending - ending[nearby[-1]],
        np.log(earliest[group] + 0.005),
        np.log(earliest[group[nearby[-length]]] + 0.005),
        on_top,
    ]
