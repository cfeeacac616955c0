"""The subject of a fugue: a voice that opens alone, and that the next voice to enter imitates.

Analysts count only the complete entries of a subject, and end it where it comes to rest, so it has
networks of its own for both decisions.
"""

from typing import NamedTuple

import numpy as np

from m21nets.motifs.melodies import Melodies
from m21nets.motifs.ranking import Candidates
from m21nets.motifs.salience import Salience
from m21nets.motifs.seeds import LONGEST, Seeds
from m21nets.numeric.arrays import Bools, Floats
from m21nets.numeric.perceptron import feature_rows

_SHORTEST = 4
_LENGTHS = 10
_OVERLAP = 10  # notes by which a subject may outlast the entry of the answer


class Opening(NamedTuple):
    """A voice that begins a piece alone."""

    place: int
    notes: int  # before the second voice enters
    answer: float  # the time of that entry
    tonic: int  # the pitch class of the last bass note

    def seeds(self, m: Melodies, salience: Salience) -> Seeds:
        """The subject at the few lengths that end on a strong beat or a likely last note."""
        longest = min(self.notes + _OVERLAP, LONGEST, int(m.room[self.place]))
        lengths = np.arange(max(_SHORTEST, min(self.notes // 2, LONGEST - _OVERLAP)), longest + 1)
        final = self.place + lengths - 1
        rest = 3 * m.strength[final] + salience.ends[final] - np.abs(np.log2(lengths / self.notes))
        lengths = np.sort(lengths[np.argsort(-rest, kind="stable")[:_LENGTHS]])
        return Seeds(np.full(len(lengths), self.place), lengths)


def solo_opening(m: Melodies, piece: int) -> Opening | None:
    """How a piece opens, if one voice has a few notes to itself before another enters."""
    places = np.arange(*np.searchsorted(m.piece, [piece, piece + 1]))
    entries = places[m.behind[places] == 0]
    if len(entries) < 2:
        return None
    first, second = entries[np.argsort(m.onset[entries], kind="stable")[:2]].tolist()
    notes = int(np.searchsorted(m.onset[first : first + m.room[first]], m.onset[second]))
    ends = m.onset[places] + m.duration[places]
    tonic = int(m.pitch[places[ends >= m.onset[places].max()]].min()) % 12
    if not 3 <= notes <= 2 * LONGEST or m.room[first] < _SHORTEST:
        return None
    return Opening(first, notes, float(m.onset[second]), tonic)


def answered(m: Melodies, opening: Opening, candidates: Candidates) -> Bools:
    """Whether each seed is heard again as the second voice enters."""
    seed, _, first, last = candidates.found
    entering = (m.onset[first] <= opening.answer) & (opening.answer <= m.onset[last])
    # Where voices were separated, the answer may have been joined to the line of the subject.
    imitates = entering & (first != opening.place) & (m.piece[first] == m.piece[opening.place])
    return np.bincount(seed, imitates) > 0


def is_imitation(m: Melodies, opening: Opening, subject: Candidates) -> bool:
    """Whether the second voice answers the first, and does not just join in over an ostinato."""
    _, _, first, last = subject.found
    later = np.flatnonzero(first != opening.place)
    answer = later[m.onset[first[later]].argmin()]
    if m.onset[last[answer]] <= opening.answer:
        return False
    length = min(int(subject.seeds.length[0]), last[answer] - first[answer] + 1)
    shifts = m.pitch[first[answer] :][:length] - m.pitch[opening.place :][:length]
    if (np.isin(shifts % 12, (5, 7))).mean() > 0.5:
        return bool(subject.likeness.sizes[answer] >= 0.5)
    at_octave = (shifts % 12 == 0).mean() > 0.5
    return bool(at_octave and length >= 7 and subject.likeness.size_and_rhythm[answer] > 0.85)


def ending_features(
    m: Melodies, salience: Salience, opening: Opening, candidates: Candidates
) -> Floats:
    """One row for each length of the subject."""
    seeds, (seed, form, _, last), chance, likeness = candidates
    final, count = seeds.first + seeds.length - 1, np.bincount(seed)

    def mean(values: Floats | Bools) -> Floats:
        return np.bincount(seed, values) / count

    lead = (m.onset[final] - opening.answer) / (opening.answer - m.onset[opening.place])
    degree = (m.pitch[final] - opening.tonic) % 12
    mass = np.log(np.bincount(seed, chance * likeness.size_and_rhythm) * seeds.length)
    mirror = 1 - 2 * (form % 2)

    def goes_on(ahead: int) -> Floats:
        here, there = np.minimum(last + ahead, len(m) - 1), np.minimum(final + ahead, len(m) - 1)
        same = m.interval[here] * mirror == m.interval[there][seed]
        return mean(same & (m.rhythm[here] == m.rhythm[there][seed]))

    return feature_rows(
        [
            mean(m.strength[last]),
            mean(salience.ends[last].clip(-6, 2)),
            np.clip(lead, 0, 0.5),
            np.clip(-lead, 0, 0.5),
            np.isin(degree, (0, 3, 4)),
            np.isin(degree, (0, 3, 4, 7)),
            np.maximum(mass - mass.max(), -1),
            mean(likeness.last_size),
            mean(chance) - mean(chance).max(),
            mean(likeness.tail) - mean(likeness.tail).max(),
            goes_on(0),
            goes_on(1),
        ]
    )
