"""Finding the form of a piece."""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from m21nets.form.bars import Bars, describe_bars
from m21nets.form.da_capo import rondo, ternary
from m21nets.form.dividing import outer_parts
from m21nets.form.folding import fold_repeats
from m21nets.form.fugue import fugue
from m21nets.form.minuet import minuet_and_trio
from m21nets.form.outline import Outline, Plan
from m21nets.form.results import Form, Segment
from m21nets.form.rhyme import LONG_RHYME, Rhyme, find_rhyme
from m21nets.form.segments import build_segments, enclose, letters
from m21nets.form.sonata import repeated_exposition, sonata
from m21nets.form.songs import is_popular_song, verse_and_chorus
from m21nets.form.strains import tune, two_strains
from m21nets.form.variations import variations
from m21nets.harmony.results import Cadence
from m21nets.keys.local import KeySpan
from m21nets.motifs.results import Motif
from m21nets.score.piece import Piece

# Every bar of a movement is compared with every other, so longer music is taken in stretches.
MOST_BARS, _STRETCH = 1000, 500
_SMALL_FORM = 24  # bars


def find_form(
    piece: Piece, keys: Sequence[KeySpan], cadences: Sequence[Cadence], motifs: Sequence[Motif]
) -> Form:
    """Divide a piece into segments and name its form, given its local keys, cadences and motifs."""
    bars = describe_bars(piece, keys, cadences)
    firsts = _movement_starts(bars)
    times = [keys[0].start, *bars.start[firsts[1:]].tolist(), piece.end]
    if len(firsts) == 1:
        outline = Outline(bars)
        name, parts = fugue(piece, outline, motifs) or _plan(outline)
        return Form(name, build_segments(piece, keys, outline, parts, (times[0], times[1])), piece)
    role = "movement" if bars.movement.any() else None
    movements: list[Segment] = []
    spans = zip(pairwise([*firsts, len(bars.start)]), pairwise(times), strict=True)
    for label, (rows, span) in zip(letters(ascii_uppercase), spans, strict=False):
        outline = Outline(bars.take(slice(*rows)))
        inner = build_segments(piece, keys, outline, _plan(outline).parts, span)
        movements.append(enclose(inner, label, role))
    return Form(None, tuple(movements), piece)


def _movement_starts(bars: Bars) -> list[int]:
    """The first bar of each movement, with any that is too long cut at its clearest breaks."""
    breaks = bars.pause + bars.rest + bars.double_bar + bars.fermata
    firsts = [0]
    for stop in [*(1 + np.flatnonzero(bars.movement[1:])).tolist(), len(bars.start)]:
        longest = _STRETCH if stop - firsts[-1] > MOST_BARS else MOST_BARS
        while stop - firsts[-1] > longest:
            low = firsts[-1] + _STRETCH // 4
            high = min(firsts[-1] + _STRETCH, stop - _STRETCH // 4)
            firsts.append(low + int(breaks[low:high].argmax()))
        firsts.append(stop)
    return firsts[:-1]


def _plan(outline: Outline) -> Plan:
    """The named form of a movement, with its written-out repeats folded or not; else sections."""
    if plan := tune(outline):
        return plan
    rhyme = find_rhyme(outline)
    if is_popular_song(outline, rhyme):
        return variations(outline) or verse_and_chorus(outline) or Plan(None, outer_parts(outline))
    if folded := fold_repeats(outline):
        once = Outline(folded.bars)
        if plan := _named(once, find_rhyme(once)):
            return folded.unfold(plan)
        return _named(outline, rhyme) or folded.unfold(Plan(None, outer_parts(once)))
    return _named(outline, rhyme) or Plan(None, outer_parts(outline))


def _named(outline: Outline, rhyme: Rhyme | None) -> Plan | None:
    """The first form that fits. Those that are hardest to meet by chance are tried first."""
    if outline.count < _SMALL_FORM:
        return two_strains(outline) or ternary(outline)
    repeated = len(outline.strains) <= 2 and repeated_exposition(outline)
    rhymes = rhyme and rhyme.bars >= LONG_RHYME * outline.count
    return (
        (sonata(outline, rhyme) if repeated else None)
        or (None if rhymes else variations(outline))
        or minuet_and_trio(outline, rhyme)
        or two_strains(outline)
        or rondo(outline, rhyme)
        or (None if repeated else sonata(outline, rhyme))
        or ternary(outline)
    )
