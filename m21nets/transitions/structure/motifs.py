"""The motifs of a structure map, with their variants and their heads."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from m21nets.motifs.results import KINDS, UNCHANGED, Motif, Occurrence
from m21nets.numeric.arrays import Bools
from m21nets.sequences.suffixes import END
from m21nets.transitions.structure.lines import Lines, Pattern, steps_along

_VARIANTS_OF_A_MOTIF = 3
_HEAD_NOTES = range(4, 9)


def motif_patterns(lines: Lines, motifs: Sequence[Motif]) -> list[Pattern]:
    """A pattern for each motif, with its statement first and its least changed forms next."""
    patterns = []
    for rank, motif in enumerate(motifs, 1):
        others = [each for each in motif.occurrences if each is not motif.statement]
        others.sort(key=lambda each: KINDS.index(each.kind))
        role = motif.role or "motif"
        patterns.append(_pattern(lines, "motif", role, [motif.statement, *others], rank))
    return patterns


def variants_of(lines: Lines, motif: Pattern) -> list[Pattern]:
    """The forms of a motif that have a name, and those without one that come more than once."""
    forms = defaultdict(list)
    for each in motif.given:
        if each.kind == "varied":
            forms[each.kind, _steps(each)].append(each)
        elif each.kind not in UNCHANGED:
            forms[each.kind, ()].append(each)
    model, variants = lines.steps_of(motif), []
    for (kind, steps), group in forms.items():
        telling = len(group) > 1 or (motif.role == "subject" and kind != "varied")
        if telling and steps != model:
            variant = _pattern(lines, "variant", kind, group, motif.motif)
            variant.source = motif
            variant.change = change_between(model, steps) if kind == "varied" else kind
            variants.append(variant)
    variants.sort(key=lambda variant: (variant.role == "varied", -len(variant.given)))
    return variants[:_VARIANTS_OF_A_MOTIF]


def change_between(model: Sequence[int], steps: Sequence[int]) -> str:
    """How one run of steps differs from another.

    >>> change_between([1, 1, -2], [1, 2, -2]), change_between([1, 1, -2], [1, 1, -1, -1])
    ('1 interval changed', '1 note added')
    """
    added = len(steps) - len(model)
    if added:
        count, noun, verb = abs(added), "note", "added" if added > 0 else "left out"
    else:
        count = sum(one != other for one, other in zip(model, steps, strict=True))
        noun, verb = "interval", "changed"
    return f"{count} {noun}{'s' * (count != 1)} {verb}"


def head_of(lines: Lines, motif: Pattern) -> Pattern | None:
    """The opening of a motif that does the most work on its own, if one does any."""
    index, start = lines.rhythmic_steps, int(motif.first[0])
    inside = np.zeros(len(lines), bool)
    inside[lines.covered_by(motif)] = True
    unbroken = lines.text_of(motif, rhythmic=True).split(chr(END))[0]
    longest = min(motif.length // 2, len(unbroken) + 1)
    best_worth, best_length = 0, 0
    for length in (length for length in _HEAD_NOTES if length <= longest):
        rows = index.rows_at(start, length - 1)
        alone = int(np.count_nonzero(~inside[index.suffixes[rows.start : rows.stop]]))
        # Any two notes recur by chance, so they are worth nothing.
        if alone > 1 and (worth := alone * (length - 2)) > best_worth:
            best_worth, best_length = worth, length
    if not best_length:
        return None
    first = lines.runs(index, start, best_length, stated_there=True)
    return Pattern("cell", "head", first, best_length, motif.motif, motif)


def imitative_places(lines: Lines, motifs: Sequence[Pattern]) -> Bools:
    """Whether each place is in a piece that has a subject, so that all its voices are melodies."""
    return np.isin(lines.piece, [lines.piece[m.first[0]] for m in motifs if m.role == "subject"])


def explained_by(lines: Lines, motifs: Sequence[Pattern], imitative: Bools) -> Bools:
    """The places that some motifs account for.

    Imitation keeps its intervals, so there an occurrence counts only if another has the same
    steps. Elsewhere a figure bends to the harmony, and all do.
    """
    explained = np.zeros(len(lines), bool)
    for motif in motifs:
        forms = [_steps(each) for each in motif.given]
        counts = Counter(forms)
        for places, form in zip(map(lines.places, motif.given), forms, strict=True):
            explained[places] |= counts[form] > 1 or not imitative[places[0]]
    return explained


def _steps(occurrence: Occurrence) -> tuple[int, ...]:
    return tuple(steps_along(occurrence.piece, occurrence.notes).tolist())


def _pattern(lines: Lines, kind: str, role: str, given: list[Occurrence], rank: int) -> Pattern:
    first = np.array([lines.places(each)[0] for each in given])
    return Pattern(kind, role, first, len(given[0].notes), rank, given=given)
