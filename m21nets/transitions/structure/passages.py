"""The upper nodes of a structure map: pieces, and their segments with the like ones grouped."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from m21nets.form.results import Form, Segment
from m21nets.motifs.results import Occurrence
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.transitions.structure.lines import Lines

_OTHERS = "Other sections"
_PLURALS = {"entry": "entries", "chorus": "choruses"}


@dataclass(eq=False)
class Passage:
    """One node: some pieces, or some segments of one piece."""

    kind: str  # "piece" or "segment"
    name: str
    role: str
    pieces: Sequence[Piece]
    segments: Sequence[Segment] = ()
    within: Passage | None = None

    def occurrences(self) -> list[Occurrence]:
        """All the notes of each piece or segment."""
        if not self.segments:
            return [Occurrence(piece, np.arange(len(piece)), "exact") for piece in self.pieces]
        piece, first = self.pieces[0], self.segments[0].label
        return [
            Occurrence(piece, _rows_in(piece, each), "exact" if each.label == first else "varied")
            for each in self.segments
        ]


def _rows_in(piece: Piece, segment: Segment) -> Ints:
    return np.arange(*np.searchsorted(piece.timing.onset, [segment.start, segment.end]))


def passages_of_forms(forms: Sequence[Form], most: int) -> list[Passage]:
    """Each piece after its segments, in at most `most` nodes."""
    passages = []
    for form in forms:
        piece = Passage("piece", form.piece.name, form.name or "piece", [form.piece])
        groups = _groups(form, most // len(forms) - 1)
        for name, segments in groups.items():
            role = "other" if name == _OTHERS else segments[0].role or "section"
            passages.append(Passage("segment", name, role, [form.piece], segments, piece))
        passages.append(piece)
    return passages


def passages_of_pieces(pieces: Sequence[Piece], most: int) -> list[Passage]:
    """A node for each piece or, if they are too many, one for them all."""
    if len(pieces) > most:
        return [Passage("piece", f"{len(pieces):,} pieces", "pieces", pieces)]
    return [Passage("piece", piece.name, "piece", [piece]) for piece in pieces]


def passage_at(lines: Lines, passages: Sequence[Passage]) -> Ints:
    """For each place, the index of the smallest passage that holds it."""
    found = np.zeros(len(lines), np.intp)
    edges = np.searchsorted(lines.piece, np.arange(len(lines.pieces) + 1))
    places = {piece: slice(*edges[n : n + 2]) for n, piece in enumerate(lines.pieces)}
    for number, passage in reversed(list(enumerate(passages))):
        for own in (places[piece] for piece in passage.pieces):
            if passage.segments:
                limits = [time for each in passage.segments for time in (each.start, each.end)]
                found[own][np.searchsorted(limits, lines.onset[own], "right") % 2 == 1] = number
            else:
                found[own] = number
    return found


def group_name(segment: Segment) -> str:
    """What a segment has in common with those like it: its role, or else its letter."""
    return segment.role or segment.label.rstrip("'")


def _groups(form: Form, most: int) -> dict[str, list[Segment]]:
    """The like segments by name; if the groups are too many, the shortest become one."""
    segments = form.segments
    while len(segments) == 1 and segments[0].segments:
        segments = segments[0].segments
    # Nothing makes a segment in which no note begins.
    segments = tuple(each for each in segments if len(_rows_in(form.piece, each)))
    if len(segments) < 2 or most < 2:
        return {}
    groups = _grouped(segments, group_name)
    if len(groups) > most:
        by_length = sorted(groups, key=lambda name: -sum(s.end - s.start for s in groups[name]))
        kept = {segment.start: name for name in by_length[: most - 1] for segment in groups[name]}
        groups = _grouped(segments, lambda segment: kept.get(segment.start, _OTHERS))
    return {_title(name, group): group for name, group in groups.items()}


def _grouped(
    segments: Sequence[Segment], name_of: Callable[[Segment], str]
) -> dict[str, list[Segment]]:
    groups = defaultdict(list)
    for segment in segments:
        groups[name_of(segment)].append(segment)
    return groups


def _title(name: str, group: Sequence[Segment]) -> str:
    if name == group[0].role:
        return (_PLURALS.get(name, f"{name}s") if len(group) > 1 else name).capitalize()
    if name == group[0].label.rstrip("'"):
        return f"{'Section' if name[0].isupper() else 'Phrase'} {name}"
    return name
