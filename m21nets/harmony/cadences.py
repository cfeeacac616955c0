"""Cadences: the peaks of the network's probabilities, each on the chord at which it arrives."""

from bisect import bisect
from collections.abc import Sequence

from m21nets.harmony.decoding import decoded
from m21nets.harmony.numerals import TONIC_QUALITIES
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.chords import CHORD_QUALITIES
from m21nets.score.key import Key
from m21nets.score.piece import Piece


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
    return (before - key.tonic_pc) % 12 in (7, 11)


def _key(kind: str, goal: Harmony) -> Key | None:
    """The key in which a chord is the goal of this kind of cadence, if it can be."""
    if kind == "DC":
        return goal.key
    third = CHORD_QUALITIES[goal.quality].semitones[1]
    if goal.quality not in TONIC_QUALITIES:
        return None
    if kind == "HC" and third == 3:
        return None
    tonic_pc = (goal.root_pc - 7 * (kind == "HC")) % 12
    if tonic_pc == goal.key.tonic_pc:
        return goal.key
    tpc = goal.key.tpc + (7 * (tonic_pc - goal.key.tonic_pc) + 5) % 12 - 5
    if kind == "HC":
        third = 3 if goal.key.sharps + 1 < tpc else 4  # as the triad on that degree has it
    return Key(tpc, "minor" if third == 3 else "major")
