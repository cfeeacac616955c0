"""Saying how an occurrence differs from the statement of its motif."""

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.results import KINDS
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ragged_range

_VARIED, _INVERTED = KINDS.index("varied"), KINDS.index("inverted")
_SHORTEST_ANSWER = 6  # intervals; in fewer, one that is changed makes another figure


def kinds_of(m: Melodies, model: Ints, length: Ints, first: Ints, last: Ints) -> Ints:
    """The index in `KINDS` of each run of notes, beside the `length` notes at its `model`."""
    count = length - 1
    starts, step = count.cumsum() - count, ragged_range(count)
    own = np.repeat(model, count) + step
    mirrored = np.repeat(model + count - 1, count) - step
    place = np.minimum(np.repeat(first, count) + step, np.repeat(last - 1, count))
    spelled = m.spelled[place] & m.spelled[own]

    def total(values: Floats | Bools) -> Floats:
        return np.add.reduceat(values, starts, dtype=np.float64)

    def differs(sign: int, source: Ints) -> Bools:
        near = np.abs(m.interval[place] - sign * m.interval[source]) <= 1
        # Spelling shows that an augmented second is still a second.
        agrees: Bools = near | (spelled & (m.written[place] == sign * m.written[source]))
        return ~agrees

    scale = total(m.step[place]) / total(m.step[own])
    loose = m.performed[first] | m.performed[model]

    def keeps_rhythm(scale: Floats) -> Bools:
        error = np.abs(m.step[place] / m.step[own] / np.repeat(scale, count) - 1)
        # A player's notes are too uneven to be compared one by one.
        return np.where(loose, total(error) < 0.3 * count, total(error > 0.02) == 0)

    changed = differs(1, own)
    changes, inverse_changes = total(changed), total(differs(-1, own))
    plain, in_time, scaled = changes == 0, keeps_rhythm(np.ones(len(count))), keeps_rhythm(scale)
    backwards = total(differs(-1, mirrored)) == 0
    shift = m.pitch[first] - m.pitch[model]
    # A tonal answer lies a fourth or a fifth away, and bends an interval or two by a step.
    bent = total(np.abs(m.interval[place] - m.interval[own]) > 3) == 0
    bent &= (changes <= np.minimum(count // 3, 2)) & (count >= _SHORTEST_ANSWER)
    answers = np.isin((m.pitch[last] - m.pitch[model + count]) % 12, (5, 7)) | np.isin(
        shift % 12, (5, 7)
    )
    answers &= bent & in_time & ~changed[starts + count - 1]
    least_change = np.where(loose, 1.7, 1.3)
    tests = [
        ("exact", (total(m.semitones[place] != m.semitones[own]) == 0) & (shift == 0) & in_time),
        ("transposed", plain & in_time & (shift != 0)),
        ("augmented", (plain | bent) & scaled & (scale > least_change)),
        ("diminished", (plain | bent) & scaled & (scale < 1 / least_change)),
        ("varied", plain),
        ("inverted", (inverse_changes == 0) & (scaled | ~backwards)),
        ("retrograde", backwards),
        ("retrograde inverted", total(differs(1, mirrored)) == 0),
        ("tonal answer", answers),
    ]
    same_count = last - first == count
    kinds = np.select(
        [test & same_count for _, test in tests], [KINDS.index(kind) for kind, _ in tests], _VARIED
    )
    # With intervals changed, or notes added or dropped, the outline can still show an inversion.
    scale = (m.clock[last] - m.clock[first]) / total(m.step[own])
    origins, scales = (
        np.repeat(m.clock[first] - m.clock[model] * scale, count),
        np.repeat(scale, count),
    )
    bounds = np.repeat(first, count), np.repeat(last, count)
    before, after = (m.nearest(origins + m.clock[at] * scales, *bounds) for at in (own, own + 1))
    agreement = total(np.sign(m.pitch[after] - m.pitch[before]) * np.sign(m.semitones[own]))
    kinds[(kinds == _VARIED) & ~(plain & same_count) & (agreement <= -0.6 * count)] = _INVERTED
    return kinds
