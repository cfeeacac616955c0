"""Cadences: the peaks of the network's probabilities, each on the chord at which it arrives."""

from bisect import bisect
from collections.abc import Sequence

from m21nets.harmony.decoding import decoded
from m21nets.harmony.numerals import TONIC_QUALITIES, spelled_root
from m21nets.harmony.results import Cadence, Harmony
from m21nets.score.key import Key
from m21nets.score.piece import Piece

_DOMINANT, _LEADING_TONE = 7, 11  # semitones above the tonic


def find_cadences(piece: Piece, harmonies: Sequence[Harmony]) -> list[Cadence]:
    """The cadences in order, each at the start of one of the harmonies."""
    chords = decoded(piece)
    starts = [harmony.start for harmony in harmonies]
    by_goal: dict[int, Cadence] = {}
    for time, kind, probability in chords.arrivals:
        sounding = bisect(starts, time) - 1
        # If the chord there cannot be the goal, it may be an appoggiatura to the next.
        for index in range(max(sounding, 1), min(sounding + 2, len(starts))):
            goal = harmonies[index]
            if goal.start - time <= chords.unit and (key := _key(kind, goal)):
                if kind in ("PAC", "IAC") and not _follows_dominant(harmonies, index, key):
                    break  # a plagal close
                place = goal.start, goal.bar, goal.beat
                cadence = Cadence(*place, kind, key, probability, goal.seconds, goal.metred)
                by_goal.setdefault(index, cadence)
                break
    return [by_goal[index] for index in sorted(by_goal)]


def _follows_dominant(harmonies: Sequence[Harmony], goal: int, key: Key) -> bool:
    """Whether the root before that of the goal is the dominant or the leading tone."""
    roots = (harmonies[index].root_pc for index in range(goal - 1, -1, -1))
    before = next((root for root in roots if root != harmonies[goal].root_pc), key.tonic_pc)
    return (before - key.tonic_pc) % 12 in (_DOMINANT, _LEADING_TONE)


def _key(kind: str, goal: Harmony) -> Key | None:
    """The key in which a chord is the goal of this kind of cadence, if it can be."""
    if kind == "DC":
        return goal.key
    is_minor = goal.quality.startswith("minor")
    if goal.quality not in TONIC_QUALITIES or (kind == "HC" and is_minor):
        return None
    tonic_pc = (goal.root_pc - _DOMINANT * (kind == "HC")) % 12
    if tonic_pc == goal.key.tonic_pc:
        return goal.key
    degree = spelled_root((tonic_pc - goal.key.tonic_pc) % 12, "major", goal.key.quality)
    if kind == "HC":  # the triad that the local key has on that degree
        is_minor = goal.key.tpc + degree > goal.key.sharps + 1
    return Key(goal.key.tpc + degree, "minor" if is_minor else "major")
