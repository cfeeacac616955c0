"""Figures: the repeats that explain the most of what the motifs leave unexplained.

They are chosen by the greedy rule for set cover: each is the one that adds the most notes.
"""

from collections.abc import Sequence

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.ragged import ragged_range, window_sums
from m21nets.sequences.suffixes import Cells, longest_repeats, short_periods
from m21nets.transitions.structure.lines import Lines, Pattern
from m21nets.transitions.structure.motifs import change_between

SHORTEST, _LONGEST = 6, 48  # notes
SHORTENED = "shortened"
_SHORTLIST = 3000
_LEFT_UNEXPLAINED = 0.13  # of the notes, when a map of the default size stops growing
# What a figure must add: a few notes, and a share of all that is less where all voices are equal.
_LEAST_NEW_NOTES, _LEAST_GAIN, _LEAST_IN_IMITATION = 4, 0.012, 0.004
_AROUND = range(-2, 6)  # the notes by which one is taken to accompany
# What a note is worth, as a share of a note in a melody that keeps its rhythm.
_IN_A_CHORD = 0.2
_IN_AN_ACCOMPANIMENT, _IN_A_FURTHER_ACCOMPANIMENT = 0.4, 0.5
_IN_A_RHYTHM_OF_ITS_OWN = 0.6
_BY_PERIOD = np.array([1.0, 0.25, 0.5, 0.8, 0.8])  # none, a repeated note, a trill, and so on
_MOST_OF_A_MOTIF = 0.6
_SHORTEST_RETROGRADE = 8  # steps; fewer run backwards by chance
_WITHIN_A_MOTIF = 0.7  # of a figure's notes, for it to be a fragment of that motif
_NEARLY_THE_SAME = 0.2  # the share of its steps in which a variant may differ


def choose_figures(
    lines: Lines, explained: Bools, imitative: Bools, most: int, min_count: int, detail: float
) -> list[Pattern]:
    """Up to `most` figures, until enough is explained or none adds much; `detail` asks for more."""
    cells, cell_worth = _candidates(lines, min_count)
    if not len(cells.row):
        return []
    owner, first, size, run_worth = _runs(lines, cells)
    accompanying = _accompanying(lines) & ~imitative
    weights = np.where(lines.in_a_chord, _IN_A_CHORD, 1.0)
    weights[accompanying] *= _IN_AN_ACCOMPANIMENT
    unexplained, total = weights * ~explained, weights.sum()
    least = (_LEAST_IN_IMITATION if imitative.all() else _LEAST_GAIN) * total / detail
    figures: list[Pattern] = []
    while len(figures) < most and unexplained.sum() > _LEFT_UNEXPLAINED * total / detail:
        new_notes = window_sums(unexplained, first, size)
        gains = cell_worth * np.bincount(owner, run_worth * new_notes)
        best = int(gains.argmax())
        if not gains[best] or new_notes[owner == best].sum() < max(least, _LEAST_NEW_NOTES):
            break
        cell_worth[best] = 0
        place, length = int(lines.steps.suffixes[cells.row[best]]), int(cells.length[best]) + 1
        figure = _trimmed(lines, place, length, unexplained)
        covered = lines.covered_by(figure)
        if len(figure.first) >= min_count and unexplained[covered].any():
            unexplained[covered] = 0
            figures.append(figure)
            if accompanying[covered].mean() > 0.5:
                figure.role = "accompaniment"
                unexplained[accompanying] *= _IN_A_FURTHER_ACCOMPANIMENT
    return figures


def _accompanying(lines: Lines) -> Bools:
    """Where a voice among others keeps leaping back to its notes, as an Alberti bass does."""
    again = np.any([lines.pitch == np.roll(lines.pitch, lag) for lag in (1, 2, 4)], axis=0)
    again &= np.abs(np.roll(lines.step, 1)) != 1
    around = np.mean([np.roll(again, -shift) for shift in _AROUND], axis=0)
    several_voices = np.array([len(piece.voices) > 1 for piece in lines.pieces])
    accompanying: Bools = (around >= 0.5) & several_voices[lines.piece]
    return accompanying


def with_variants_marked(
    lines: Lines, motifs: Sequence[Pattern], figures: Sequence[Pattern]
) -> list[Pattern]:
    """The figures, with those made variants that are an earlier pattern turned round or changed.

    One that is most of a motif, and never sounds outside it, says nothing new and is left out.
    """
    known = [(motif, lines.steps_of(motif)) for motif in motifs]
    holder = np.zeros(len(lines), np.intp)  # the rank of the best motif at each place
    for motif in reversed(motifs):
        holder[lines.covered_by(motif)] = motif.motif
    kept = []
    for figure in figures:
        steps = lines.steps_of(figure)
        changes = ((model, _change(model, model_steps, steps)) for model, model_steps in known)
        source, change = next((pair for pair in changes if pair[1]), (None, ""))
        if source is None:
            known.append((figure, steps))
            _mark_fragment(lines, figure, holder, motifs)
        elif source.given and np.isin(figure.first, lines.covered_by(source)).all():
            continue
        else:
            figure.kind, figure.source, figure.change = "variant", source, change
            figure.motif = source.motif
        kept.append(figure)
    return kept


def _mark_fragment(lines: Lines, figure: Pattern, holder: Ints, motifs: Sequence[Pattern]) -> None:
    """A figure that sounds mostly within a motif is a fragment: what stays as the rest varies."""
    notes = np.bincount(holder[lines.covered_by(figure)])
    rank = int(notes.argmax())
    within = rank and notes[rank] >= _WITHIN_A_MOTIF * notes.sum()
    if within and figure.length < motifs[rank - 1].length:
        figure.role, figure.source, figure.motif = "fragment", motifs[rank - 1], rank


def _change(pattern: Pattern, model: tuple[int, ...], steps: tuple[int, ...]) -> str:
    """How some steps are a form of a pattern, if they are."""
    spare = len(model) - len(steps)
    if spare:
        most_of_it = bool(pattern.given) and len(steps) > _MOST_OF_A_MOTIF * len(model)
        within = most_of_it and any(model[at:][: len(steps)] == steps for at in range(spare + 1))
        return SHORTENED if within else ""
    inverted = tuple(-step for step in model)
    turned = {model[::-1]: "retrograde inverted", inverted[::-1]: "retrograde"}
    turned = turned if len(steps) >= _SHORTEST_RETROGRADE else {}
    turned |= {inverted: "inverted", model: ""}
    if steps in turned:
        return turned[steps]
    changed = sum(one != other for one, other in zip(model, steps, strict=True))
    return change_between(model, steps) if changed < _NEARLY_THE_SAME * len(model) else ""


def _candidates(lines: Lines, min_count: int) -> tuple[Cells, Floats]:
    """The maximal repeats of a useful length, and what a note of each is worth."""
    index = lines.steps
    cells = index.maximal_repeats(SHORTEST - 1)
    # Cut short, many long repeats are one cell, as all the lengths of an ostinato are.
    cells = index.cells_at(index.suffixes[cells.row], np.minimum(cells.length, _LONGEST - 1))
    _, distinct = np.unique(cells.row.astype(np.int64) * _LONGEST + cells.length, return_index=True)
    cells = cells.take(distinct[cells.occurrences[distinct] >= min_count])
    period = short_periods(index, cells)
    rising = window_sums(lines.step, index.suffixes[cells.row], period) != 0
    period[rising] = 0  # a scale or a sequence goes somewhere
    # A few turns of a trill or a tremolo stand for all its lengths.
    brief = (period == 0) | (cells.length <= np.maximum(SHORTEST, 2 * period))
    worth = _BY_PERIOD[period] * brief
    promise = worth * cells.occurrences * cells.length
    chosen = np.argsort(-promise, kind="stable")[: min(_SHORTLIST, np.count_nonzero(promise))]
    return cells.take(chosen), worth[chosen]


def _runs(lines: Lines, cells: Cells) -> tuple[Ints, Ints, Ints, Floats]:
    """The cell, first place, size and worth of each occurrence, less what the one before covers."""
    owner = np.repeat(np.arange(len(cells.row)), cells.occurrences)
    first = lines.steps.suffixes[cells.row[owner] + ragged_range(cells.occurrences)]
    first = first[np.lexsort((first, owner))].astype(np.intp)
    steps = cells.length[owner]
    stop = first + steps + 1
    follows = np.diff(owner, prepend=-1) == 0
    start = np.where(follows, np.maximum(first, np.roll(stop, 1)), first)
    rhythm_recurs = longest_repeats(lines.rhythmic_steps)[first] >= steps
    return owner, start, stop - start, np.where(rhythm_recurs, 1.0, _IN_A_RHYTHM_OF_ITS_OWN)


def _trimmed(lines: Lines, place: int, length: int, unexplained: Floats) -> Pattern:
    """A repeat without those notes at its ends that are explained wherever it occurs."""
    first = lines.runs(lines.steps, place, length)
    adding = np.flatnonzero(unexplained[first[:, None] + np.arange(length)].any(axis=0))
    if len(adding):
        kept = max(int(adding[-1] - adding[0]) + 1, SHORTEST)
        if kept < length:
            start = place + min(int(adding[0]), length - kept)
            first, length = lines.runs(lines.steps, start, kept), kept
    return Pattern("motif", "figure", first, length)
