"""Occurrences that the separation of voices has cut in two.

Where the source gives no voices, a motif may have been dealt out to several lines. Its notes are
still there, so the forms already found are looked up in the notes themselves.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from m21nets.motifs.results import Motif, Occurrence
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.score.timing import ticks

_SHORTEST = 7  # notes; fewer can be picked out of any thick texture
_FORMS = ("exact", "tonal answer", "inverted")


def with_split_occurrences(motifs: list[Motif], pieces: Sequence[Piece]) -> list[Motif]:
    """The same motifs, with the faithful copies of them that no single line holds."""
    textures = [_Texture(piece, rows) for piece in pieces if len(rows := _separated_rows(piece))]
    order = {piece: number for number, piece in enumerate(pieces)}
    return [_completed(motif, textures, order) if textures else motif for motif in motifs]


def _completed(motif: Motif, textures: list["_Texture"], order: dict[Piece, int]) -> Motif:
    length = len(motif.statement.notes)
    if length < _SHORTEST:
        return motif
    taken: defaultdict[Piece, set[int]] = defaultdict(set)
    models: dict[str, Occurrence] = {}
    for occurrence in motif.occurrences:
        taken[occurrence.piece].update(occurrence.notes.tolist())
        if occurrence.kind in _FORMS and len(occurrence.notes) == length:
            models.setdefault(occurrence.kind, occurrence)
    every = list(motif.occurrences)
    for texture, model in product(textures, models.values()):
        every += texture.new_occurrences(model, taken[texture.piece])
    if len(every) == len(motif.occurrences):
        return motif
    return replace(motif, occurrences=tuple(sorted(every, key=lambda o: (order[o.piece], o.start))))


def _separated_rows(piece: Piece) -> Ints:
    """The rows of the parts that have several lines and no notated voices."""
    firsts = piece.notes[[line[0] for line in piece.voices]]
    if len(firsts) == 1 or firsts["voice"].all():
        return np.zeros(0, np.intp)
    parts, lines = np.unique(firsts["part"], return_counts=True)
    parts = np.setdiff1d(parts[lines > 1], firsts["part"][firsts["voice"] != 0])
    wanted = np.isin(piece.notes["part"], parts) & (piece.notes["duration"] > 0)
    return np.flatnonzero(wanted & (not piece.performed))


class _Texture:
    """Some notes of a piece, ready to be looked up by onset and pitch."""

    def __init__(self, piece: Piece, rows: Ints) -> None:
        self.piece = piece
        onset, end = (ticks(times[rows]) for times in piece.timing)
        pitch = piece.notes["pitch"][rows].astype(np.int64)
        order = np.lexsort((pitch, onset))
        self.rows, self.length = rows[order], (end - onset)[order]
        self.keys = (256 * onset + pitch)[order]

    def new_occurrences(self, model: Occurrence, taken: set[int]) -> Iterator[Occurrence]:
        """The copies of an occurrence whose rows are mostly not `taken`, which they then are."""
        own = model.piece.notes["pitch"][model.notes]
        for rows in self._copies(model):
            if 4 * len(taken.intersection(rows.tolist())) < len(rows):
                taken.update(rows.tolist())
                kind, shifts = model.kind, self.piece.notes["pitch"][rows] - own
                if kind == "exact" and shifts.any():
                    kind = "transposed" if shifts[0] else "varied"
                yield Occurrence(self.piece, rows, kind)

    def _copies(self, model: Occurrence) -> Ints:
        """Rows with the model's rhythm, and to within a semitone its melody: a copy to a line."""
        onset, end = (ticks(times[model.notes]) for times in model.piece.timing)
        keys = 256 * onset + model.piece.notes["pitch"][model.notes]
        found = np.flatnonzero(self.length == end[0] - onset[0])[:, None]
        for step in range(1, len(keys)):
            wanted = self.keys[found[:, :1]] + keys[step] - keys[0] + [0, -1, 1]
            near = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
            fits = self.keys[near] == wanted
            if step < len(keys) - 1:  # the last note may be held for any time
                fits &= self.length[near] == end[step] - onset[step]
            chosen = near[np.arange(len(near)), fits.argmax(axis=1)]
            found = np.column_stack([found, chosen])[fits.any(axis=1)]
            if not len(found):
                break
        return self.rows[found]
