"""Saying how an occurrence differs from the statement of its motif."""

import numpy as np

from m21nets.score.arrays import Bools, Floats, Ints
from m21nets.transitions.motifs.melodies import Melodies
from m21nets.transitions.motifs.results import KINDS

_SHORTEST_SUBJECT = 5  # in fewer notes, one changed interval makes another figure
_TRITONE = 7  # in half steps of the staff


def kinds_of(m: Melodies, model: int, length: int, first: Ints, last: Ints) -> list[str]:
    """The kind of each run of notes, beside the `length` notes at the place `model`."""
    own = model + np.arange(length)
    places = np.minimum(first[:, None] + np.arange(length), last[:, None])
    wanted, heard = np.diff(m.pitch[own]), np.diff(m.pitch[places])
    wanted_size, size = m.interval[own[:-1]], m.interval[places[:, :-1]]
    wanted_steps, steps = np.diff(m.staff_line[own]), np.diff(m.staff_line[places])
    spelled = (m.spelled[first] * m.spelled[model] > 0)[:, None]

    def differences(sign: int, direction: int) -> Bools:
        near = np.abs(size - sign * wanted_size[::direction]) <= 1
        # Spelling shows that an augmented second is still a second.
        written = spelled & (steps == sign * wanted_steps[::direction])
        return ~(near | written)

    def follows(sign: int, direction: int) -> Bools:
        return ~differences(sign, direction).any(axis=1)

    wanted_time, time = m.step[own[:-1]], m.step[places[:, :-1]]
    scale = time.sum(axis=1) / wanted_time.sum()
    slack = 0.02 + 0.4 * np.maximum(m.performed[first], m.performed[model])

    def keeps_rhythm(scale: Floats | float) -> Bools:
        error = np.abs(time / wanted_time / np.reshape(scale, (-1, 1)) - 1)
        # A player's shortest notes are too uneven to be compared one by one.
        return np.where(slack > 0.1, error.mean(axis=1), error.max(axis=1)) < slack

    shift = m.pitch[first] - m.pitch[model]
    plain, in_time = follows(1, 1), keeps_rhythm(1.0)
    changed = differences(1, 1)
    mutations = changed.sum(axis=1)
    at_the_fifth = np.isin((m.pitch[places] - m.pitch[own])[:, [0, -2, -1]] % 12, (5, 7)).any(
        axis=1
    )
    answers = (mutations <= 2) & (np.abs(size - wanted_size).max(axis=1) <= 3) & at_the_fifth
    # A tonal answer bends where the subject moves between tonic and dominant, and goes on as it.
    answers &= (length >= _SHORTEST_SUBJECT) & (4 * mutations <= length - 1) & ~changed[:, -1]
    nearly_inverted = 4 * differences(-1, 1).sum(axis=1) <= np.minimum(length - 1, 2 * mutations)
    tests = {
        "exact": (heard == wanted).all(axis=1) & (shift == 0) & in_time,
        "transposed": plain & in_time & (shift != 0),
        "augmented": plain & (scale > 1.3 + slack) & keeps_rhythm(scale),
        "diminished": plain & (scale < 1 / (1.3 + slack)) & keeps_rhythm(scale),
        "varied": plain,
        "inverted": follows(-1, 1) & (keeps_rhythm(scale) | ~follows(-1, -1)),
        "retrograde": follows(-1, -1),
        "retrograde inverted": follows(1, -1),
        "tonal answer": answers & in_time,
    }
    index = np.select(list(tests.values()), [KINDS.index(kind) for kind in tests], -1)
    index[(index < 0) & nearly_inverted] = KINDS.index("inverted")
    kinds = [KINDS[kind] for kind in index.tolist()]  # -1 is "varied"
    for other in np.flatnonzero(last - first + 1 != length).tolist():
        kinds[other] = _loose_kind(m, own, np.arange(first[other], last[other] + 1))
    return kinds


def _loose_kind(m: Melodies, model: Ints, places: Ints) -> str:
    """With notes added or dropped, only the outline can be compared."""
    clock = m.clock[places] - m.clock[places[0]]
    wanted_clock = m.clock[model] - m.clock[model[0]]
    outline = np.interp(wanted_clock / wanted_clock[-1] * clock[-1], clock, m.pitch[places])
    wanted, heard = np.diff(m.pitch[model]), np.diff(outline)
    return (
        "inverted" if 2 * np.abs(heard + wanted).sum() < np.abs(heard - wanted).sum() else "varied"
    )
