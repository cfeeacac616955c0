"""Pairs of passages that match in all their voices: literal repeats, grown through variation."""

from collections import defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np

from m21nets.numeric.arrays import Ints
from m21nets.repeats.onsets import Chords
from m21nets.sequences.suffixes import gram_groups

Span: TypeAlias = tuple[int, int]  # the first and the last chord

# Steps that must agree literally. In a long piece, short runs are too common to be paired rightly.
_RUN_LENGTHS = (3, 12)
_LEAST_AGREEMENT = 0.78  # of the notes of a whole return
_BREAK_EVEN = 0.6  # the share of agreeing notes at which a return neither gains nor loses
_PATIENCE = 8  # how far its score may fall below its best before it has ended
SHORTEST = 12  # chords
_PARTNERS = 8  # how many of its next returns each literal run is paired with
_EFFORT = 20  # comparisons allowed for each chord, which keeps the time linear on ostinatos
_FULL_EFFORT = 20_000  # chords; each one beyond these earns a single comparison


class RepeatPair(NamedTuple):
    """A passage and a later one that matches it. They overlap where the music goes in circles."""

    early: Span
    late: Span


def find_repeat_pairs(chords: Chords) -> list[RepeatPair]:
    """Grow each literal run both ways, the longest first, unless an earlier one has reached it."""
    grower = _Grower(chords)
    bass = chords.bass.tolist()
    notes = np.append(0, np.cumsum(chords.size)).tolist()
    reached: defaultdict[int, set[int]] = defaultdict(set)
    repeats = []
    runs = np.vstack([_literal_runs(chords, length) for length in _RUN_LENGTHS])
    longest = np.argsort(-runs[:, 2], kind="stable")[: grower.effort // 4]
    for first, lag, length in runs[longest].tolist():
        if grower.effort < 0:
            break
        last, shift = first + length, bass[first + lag] - bass[first]
        if first + lag + 1 in reached[first + 1]:
            continue
        before, shared_before = grower.grow(first, first + lag, shift, -1, reached)
        after, shared_after = grower.grow(last, last + lag, shift, 1, reached)
        early, late = (before[0], after[0]), (before[1], after[1])
        shared = shared_before + notes[last + 1] - notes[first] + shared_after
        total = sum(notes[high + 1] - notes[low] for low, high in (early, late))
        # In a performance, one passage may have drifted until it met the other.
        long_enough = early[1] - early[0] + 1 >= SHORTEST and late[0] > early[0]
        if long_enough and 2 * shared >= _LEAST_AGREEMENT * total:
            repeats.append(RepeatPair(early, late))
    return repeats


def _literal_runs(chords: Chords, length: int) -> Ints:
    """The first chord, the distance to the return and the length of each literal repeat."""
    group = gram_groups(chords.index, length)
    order = np.argsort(group, kind="stable")
    keys = []
    for skip in range(1, _PARTNERS + 1):
        same = group[order[skip:]] == group[order[:-skip]]
        early, late = order[:-skip][same], order[skip:][same]
        keys.append(((late - early) * (len(order) + 1) + early)[late - early >= SHORTEST])
    pairs = np.sort(np.concatenate(keys))
    starts = np.flatnonzero(np.diff(pairs, prepend=-2) > 1)
    lag, first = np.divmod(pairs[starts], len(order) + 1)
    lengths = np.diff(starts, append=len(pairs)) + length - 1
    return np.column_stack([first, lag, lengths])


class _Grower:
    """Walks two passages side by side for as long as most of their notes agree."""

    def __init__(self, chords: Chords) -> None:
        self.time: list[float] = chords.time.tolist()
        self.size: list[int] = chords.size.tolist()
        self.piece: list[int] = [*chords.piece.tolist(), -1]
        self.loose = [piece.performed for piece in chords.pieces]
        self.keys = chords.pitch_sets()
        self.effort = 2000 + len(self.time) + _EFFORT * min(len(self.time), _FULL_EFFORT)

    def grow(
        self, early: int, late: int, shift: int, way: int, reached: defaultdict[int, set[int]]
    ) -> tuple[tuple[int, int], float]:
        """The best pair of chords to stop at, and how many notes agree on the way there."""
        time, size, piece, keys = self.time, self.size, self.piece, self.keys
        pieces = piece[early], piece[late]
        slack = 0.35 if self.loose[pieces[0]] or self.loose[pieces[1]] else 1e-6
        stop, origins = (early, late), (time[early], time[late])
        score = best = 0.0
        shared = kept = 0.0
        early, late = early + way, late + way
        while (piece[early], piece[late]) == pieces and score > best - _PATIENCE:
            self.effort -= 1
            one, other = way * (time[early] - origins[0]), way * (time[late] - origins[1])
            if abs(one - other) <= slack * (one + other):
                moved = keys[early] << shift if shift >= 0 else keys[early] >> -shift
                # A note that a change of mode has moved by a semitone counts half.
                bent = ((moved << 1) | (moved >> 1)) & ~moved & keys[late]
                common = (moved & keys[late]).bit_count() + bent.bit_count() / 2
                score += 2 * common - _BREAK_EVEN * (size[early] + size[late])
                if common:
                    shared += common
                    origins = time[early], time[late]
                    reached[early].add(late)
                    if score > best:
                        best, stop, kept = score, (early, late), shared
                early, late = early + way, late + way
            elif one < other:
                score -= _BREAK_EVEN * size[early]
                early += way
            else:
                score -= _BREAK_EVEN * size[late]
                late += way
        return stop, kept
