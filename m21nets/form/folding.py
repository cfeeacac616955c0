"""Repeats that are written out or played, as in MIDI files, turned back into repeat signs."""

from typing import NamedTuple

import numpy as np

from m21nets.form.bars import Bars
from m21nets.form.outline import Outline, Part, Plan
from m21nets.numeric.arrays import Ints

_LITERAL = 0.85  # the mean similarity of a passage and its repeat
_ENDING = 0.15  # the share of a strain by which its two endings may differ
_LEAST_SHARE = 0.15  # of a piece; with less, its repeats are those of phrases, not of strains


class Folded(NamedTuple):
    """The bars that are left when each repeat is taken out."""

    bars: Bars
    source: Ints  # for each bar of the whole piece, the one left that stands for it

    def unfold(self, plan: Plan) -> Plan:
        """A plan for these bars, as a plan for the whole piece."""
        firsts = [part.first for part in plan.parts]
        index = np.searchsorted(firsts, self.source, "right") - 1
        begins = np.diff(index, prepend=-1) != 0
        # A strain without a role is listed again when it is repeated, as in A A B B.
        again = np.isin(self.source, [part.first for part in plan.parts if not part.role])
        bars = np.flatnonzero(begins | again).tolist()
        parts = [plan.parts[index[bar]] for bar in bars]
        return Plan(
            plan.name, [Part(bar, p.role, p.family) for bar, p in zip(bars, parts, strict=True)]
        )


def fold_repeats(outline: Outline) -> Folded | None:
    """Take out the passages that repeat the one just before, if they are much of the piece."""
    count = outline.count
    shortest = 4 if count <= 20 else 8
    source, free = np.arange(count), np.ones(count, bool)
    opens, closes = outline.bars.repeat_start.copy(), outline.bars.repeat_end.copy()
    literal = [m for m in outline.matches if not m.shift and m.similarity >= _LITERAL]
    for match in sorted(literal, key=lambda match: -match.lag):
        lag, spare = match.lag, match.bars - match.lag
        if lag < shortest or spare < -max(2, _ENDING * lag) or spare > 0.8 * lag:
            continue
        # Where the match is longer than the strain, as in rounded binary form, it may start late.
        firsts = np.arange(max(match.first + min(spare, 0), 0), match.first + max(spare, 0) + 1)
        firsts = [
            f for f in firsts.tolist() if f + 2 * lag <= count + 2 and free[f : f + 2 * lag].all()
        ]
        if not firsts:
            continue
        edges = np.append(outline.section_odds, [4.0] * 3)
        edges[0] = 4.0
        edges[:count][opens | closes] = 4.0
        first = max(firsts, key=lambda f: edges[[f, f + lag, f + 2 * lag]].sum())
        stop = min(first + 2 * lag, count)
        source[first + lag : stop] -= lag
        free[first:stop], opens[first] = False, True
        closes[stop : stop + 1] = True
    kept = np.flatnonzero(source == np.arange(count))
    if count - len(kept) < _LEAST_SHARE * count:
        return None
    bars = outline.bars._replace(repeat_start=opens, repeat_end=closes).take(kept)
    return Folded(bars, np.searchsorted(kept, source))
