"""Repeats that are written out or played, as in MIDI files, turned back into repeat signs."""

from typing import NamedTuple

import numpy as np

from m21nets.form.bars import Bars
from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.similarity import Match
from m21nets.numeric.arrays import Ints

_LITERAL, _PLAYED_AGAIN = 0.85, 0.72  # the mean similarity of a passage and its repeat
_SHORTEST_STRAIN, _SHORT_PIECE = 8, 20  # bars; a short piece may have strains of half that
_ENDING, _ENDING_SHARE = 2, 0.15  # bars, or the share of a strain, in which two endings may differ
_ROUNDED = 0.8  # of a strain: with more of it matching yet again, the music is an ostinato
_LEAST_SHARE = 0.15  # of a piece; with less, its repeats are those of phrases, not of strains
_DRIFT = 2  # bars that a player may gain or lose between two stretches of one repeat
_CERTAIN = 3.0  # the log odds of a boundary at a repeat sign, or at either end of the piece


class Folded(NamedTuple):
    """The bars that are left when each repeat is taken out."""

    bars: Bars
    source: Ints  # for each bar of the whole piece, the one left that stands for it

    def unfold(self, plan: Plan) -> Plan:
        """A plan for these bars, as a plan for the whole piece."""
        index = np.searchsorted([part.first for part in plan.parts], self.source, "right") - 1
        begins = np.diff(index, prepend=-1) != 0
        # A strain without a role is listed again when it is repeated, as in A A B B.
        again = np.isin(self.source, [part.first for part in plan.parts if not part.role])
        again &= np.diff(self.source, prepend=0) < 0
        parts = [(int(bar), plan.parts[index[bar]]) for bar in np.flatnonzero(begins | again)]
        return Plan(plan.name, [Part(bar, part.role, part.family) for bar, part in parts])


def fold_repeats(outline: Outline) -> Folded | None:
    """Take out the passages that repeat the one just before, if they are much of the piece."""
    count, bars = outline.count, outline.bars
    source, free = np.arange(count), np.ones(count, bool)
    opens, closes = bars.repeat_start.copy(), np.append(bars.repeat_end, False)
    odds = np.append(outline.section_odds, _CERTAIN)
    for match in sorted(_immediate_repeats(outline), key=lambda match: -match.lag):
        odds[0] = odds[:-1][opens] = odds[closes] = _CERTAIN
        spare = match.bars - match.lag
        again = match.later_stop - match.stop  # a player's repeat may be longer or shorter
        # Where the match is longer than the strain, as in rounded binary form, it may start late.
        firsts = range(max(match.first + min(spare, 0), 0), match.first + max(spare, 0) + 1)
        edges = [(f, f + match.lag, min(f + match.lag + again, count)) for f in firsts]
        edges = [own for own in edges if own[1] < own[2] and free[own[0] : own[2]].all()]
        if edges:
            first, repeat, stop = max(edges, key=lambda own: odds[list(own)].sum())
            source[repeat:stop] = first + np.arange(stop - repeat) * match.lag // again
            free[first:stop], opens[first], closes[stop] = False, True, True
    kept = np.flatnonzero(source == np.arange(count))
    if count - len(kept) < _LEAST_SHARE * count:
        return None
    signed = bars._replace(repeat_start=opens, repeat_end=closes[:-1])
    return Folded(signed.take(kept), np.searchsorted(kept, source))


def _immediate_repeats(outline: Outline) -> list[Match]:
    """The literal matches that are about as long as the distance to their return."""
    shortest = _SHORTEST_STRAIN // 2 if outline.count <= _SHORT_PIECE else _SHORTEST_STRAIN
    drifts = bool(outline.bars.drifts[0])
    least = _PLAYED_AGAIN if drifts else _LITERAL
    literal = [m for m in outline.matches if not m.shift and m.similarity >= least]
    return [
        match
        for match in (_joined(literal) if drifts else literal)
        if match.lag >= shortest
        and -max(_ENDING, _ENDING_SHARE * match.lag) <= match.bars - match.lag
        and match.bars - match.lag <= _ROUNDED * match.lag
    ]


def _joined(matches: list[Match]) -> list[Match]:
    """Matches joined where one takes over from another at nearly the same lag."""
    by_final_lag: dict[int, list[Match]] = {}
    for match in sorted(matches):
        for lag in sorted(
            range(match.lag - _DRIFT, match.lag + _DRIFT + 1), key=lambda lag: abs(lag - match.lag)
        ):
            waiting = by_final_lag.get(lag)
            if waiting and match.first <= waiting[-1].stop + _DRIFT:
                if match.stop > waiting[-1].stop:
                    longer = waiting.pop()._replace(stop=match.stop, later_stop=match.later_stop)
                    by_final_lag.setdefault(match.lag, []).append(longer)
                break
        else:
            by_final_lag.setdefault(match.lag, []).append(match)
    return [match for same_lag in by_final_lag.values() for match in same_lag]
