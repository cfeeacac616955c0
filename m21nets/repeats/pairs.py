"""Pairs of passages that match in all their voices: literal repeats, grown through variation."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.repeats.onsets import Chords
from m21nets.sequences.suffixes import gram_groups

type Span = tuple[int, int]  # the first and the last chord

# Steps that must agree literally. In a long piece, short runs are too common to be paired rightly.
_RUN_LENGTHS = (3, 12)
_LEAST_AGREEMENT = 0.78  # of the notes of a whole repeat
_LEAST_DOWNBEAT_AGREEMENT, _FEWEST_DOWNBEATS = 0.4, 3
_BREAK_EVEN = 0.6  # the share of agreeing notes at which a repeat neither gains nor loses
_DROP_OFF = 8  # how far its score may fall below its best before it has ended
_TOLERANCE, _PLAYED_TOLERANCE = 1e-6, 0.35  # between two times, as a share of their sum
SHORTEST = 12  # chords
_PARTNERS = 8  # how many of its next occurrences each literal run is paired with
# A budget of comparisons keeps the time linear on ostinatos.
_LEAST_BUDGET, _BUDGET_PER_CHORD = 2000, 20
_FULLY_FUNDED = 20_000  # chords; each one beyond these earns a single comparison
_BUDGET_PER_RUN = 4


class RepeatPair(NamedTuple):
    """A passage and a later one that matches it. They overlap where the music goes in circles."""

    early: Span
    late: Span


def find_repeat_pairs(chords: Chords) -> list[RepeatPair]:
    """Extend each literal run both ways, the longest first, unless an earlier one has reached it.

    This is the seed-and-extend search of sequence alignment, with an X-drop rule for stopping.
    """
    extender = _Extender(chords)
    bass = chords.bass.tolist()
    notes_before = [0, *chords.size.cumsum().tolist()]

    def notes_in(first: int, last: int) -> int:
        count: int = notes_before[last + 1] - notes_before[first]
        return count

    pairs = []
    runs = np.vstack([_literal_runs(chords, length) for length in _RUN_LENGTHS])
    longest = np.argsort(-runs[:, 2], kind="stable")[: extender.budget // _BUDGET_PER_RUN]
    for first, lag, length in runs[longest].tolist():
        if extender.budget < 0:
            break
        if first + 1 + lag in extender.paired[first + 1]:
            continue
        last, shift = first + length, bass[first + lag] - bass[first]
        (early_first, late_first), shared_before = extender.extend(first, first + lag, shift, -1)
        (early_last, late_last), shared_after = extender.extend(last, last + lag, shift, 1)
        # In a performance, one passage may have drifted until it met the other.
        if early_last - early_first + 1 < SHORTEST or late_first <= early_first:
            continue
        early, late = (early_first, early_last), (late_first, late_last)
        shared = shared_before + notes_in(first, last) + shared_after
        agrees = 2 * shared >= _LEAST_AGREEMENT * (notes_in(*early) + notes_in(*late))
        if agrees and extender.downbeats_agree(early, late, shift):
            pairs.append(RepeatPair(early, late))
    return pairs


def _literal_runs(chords: Chords, length: int) -> Ints:
    """The first chord, the distance to the repeat and the length of each literal run."""
    gram = gram_groups(chords.index, length)
    order = np.argsort(gram, kind="stable")
    # Equal grams are neighbours in `order`. Pair each with those that follow it there.
    partner = np.arange(len(order))[:, None] + np.arange(1, _PARTNERS + 1)
    sorted_grams = np.concatenate([gram[order], np.full(_PARTNERS, -1)])
    own, skip = np.nonzero(sorted_grams[partner] == gram[order, None])
    early, late = order[own], order[partner[own, skip]]
    # Numbered by lag and then by chord, the pairs of one run are consecutive.
    row_length = len(order) + 1
    numbers = np.sort(((late - early) * row_length + early)[late - early >= SHORTEST])
    opens_run = np.ones(len(numbers) + 1, bool)
    opens_run[1:-1] = numbers[1:] - numbers[:-1] > 1
    edges = np.flatnonzero(opens_run)
    lag, first = np.divmod(numbers[edges[:-1]], row_length)
    return np.array([first, lag, edges[1:] - edges[:-1] + length - 1]).T


def _common_notes(early: int, late: int, shift: int) -> float:
    """How many notes two sets of pitches share, once the early one is transposed."""
    moved = early << shift if shift >= 0 else early >> -shift
    # A note that a change of mode has moved by a semitone counts half.
    inflected = ((moved << 1) | (moved >> 1)) & ~moved & late
    return (moved & late).bit_count() + inflected.bit_count() / 2


class _Extender:
    """Walks two passages side by side for as long as most of their notes agree."""

    def __init__(self, chords: Chords) -> None:
        self.time: list[float] = chords.time.tolist()
        self.size: list[int] = chords.size.tolist()
        self.piece: list[int] = [*chords.piece.tolist(), -1]  # which stops a walk at either end
        self.performed = [piece.performed for piece in chords.pieces]
        self.downbeats: list[int] = chords.downbeats().tolist()
        self.pitch_sets = chords.pitch_sets()
        count = len(self.time)
        self.budget = _LEAST_BUDGET + count + _BUDGET_PER_CHORD * min(count, _FULLY_FUNDED)
        self.paired: defaultdict[int, set[int]] = defaultdict(set)  # later chords, by the earlier

    def extend(
        self, early: int, late: int, shift: int, direction: int
    ) -> tuple[tuple[int, int], float]:
        """The best pair of chords to stop at, and how many notes agree on the way there."""
        time, size, piece, pitch_sets = self.time, self.size, self.piece, self.pitch_sets
        early_piece, late_piece = piece[early], piece[late]
        performed = self.performed[early_piece] or self.performed[late_piece]
        tolerance = _PLAYED_TOLERANCE if performed else _TOLERANCE
        best_stop = early, late
        early_origin, late_origin = time[early], time[late]  # of the last chords that agreed
        score = best_score = shared = best_shared = 0.0
        early, late = early + direction, late + direction
        while piece[early] == early_piece and piece[late] == late_piece:
            if score <= best_score - _DROP_OFF:
                break
            self.budget -= 1
            early_time = direction * (time[early] - early_origin)
            late_time = direction * (time[late] - late_origin)
            if abs(early_time - late_time) <= tolerance * (early_time + late_time):
                common = _common_notes(pitch_sets[early], pitch_sets[late], shift)
                score += 2 * common - _BREAK_EVEN * (size[early] + size[late])
                if common:
                    shared += common
                    early_origin, late_origin = time[early], time[late]
                    self.paired[early].add(late)
                    if score > best_score:
                        best_score, best_stop, best_shared = score, (early, late), shared
                early, late = early + direction, late + direction
            elif early_time < late_time:  # a chord that the other passage lacks
                score -= _BREAK_EVEN * size[early]
                early += direction
            else:
                score -= _BREAK_EVEN * size[late]
                late += direction
        return best_stop, best_shared

    def downbeats_agree(self, early: Span, late: Span, shift: int) -> bool:
        """Whether two passages begin enough of their bars alike, as far as that can be told.

        In figuration, most notes may agree while the bass and the melody, on the beat, do not.
        """
        time, downbeats = self.time, self.downbeats
        own = downbeats[bisect_left(downbeats, early[0]) : bisect_right(downbeats, early[1])]
        if len(own) < _FEWEST_DOWNBEATS or self.performed[self.piece[late[0]]]:
            return True
        lag, shared, notes = time[late[0]] - time[early[0]], 0.0, 0
        for chord in own:
            partner = bisect_left(time, time[chord] + lag - _TOLERANCE, late[0], late[1])
            shared += _common_notes(self.pitch_sets[chord], self.pitch_sets[partner], shift)
            notes += self.size[chord] + self.size[partner]
        return 2 * shared >= _LEAST_DOWNBEAT_AGREEMENT * notes
