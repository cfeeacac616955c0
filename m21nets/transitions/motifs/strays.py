"""Occurrences that the separation of voices has cut in two.

Where the source gives no voices, a motif may have been dealt out to several lines. Its notes are
still there, so the forms already found are looked up in the notes themselves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from m21nets.score.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.score.times import ticks
from m21nets.score.voices import is_performed
from m21nets.transitions.motifs.results import Motif, Occurrence

_SHORTEST = 7  # notes; fewer can be picked out of any thick texture
_FORMS = ("exact", "tonal answer", "inverted")


def with_strays(motifs: list[Motif], pieces: Sequence[Piece]) -> list[Motif]:
    """The same motifs, with the faithful copies of them that no single line holds."""
    textures = [_Texture(piece, rows) for piece in pieces if len(rows := _separated_rows(piece))]
    order = {piece: number for number, piece in enumerate(pieces)}
    completed = []
    for motif in motifs:
        found = [stray for texture in textures for stray in texture.strays(motif)]
        if found:
            every = sorted([*motif.occurrences, *found], key=lambda o: (order[o.piece], o.start))
            motif = replace(motif, occurrences=tuple(every))
        completed.append(motif)
    return completed


def _separated_rows(piece: Piece) -> Ints:
    """The rows of the parts that have several lines and no notated voices."""
    firsts = piece.notes[[line[0] for line in piece.voices]]
    parts, lines = np.unique(firsts["part"], return_counts=True)
    parts = np.setdiff1d(parts[lines > 1], firsts["part"][firsts["voice"] != 0])
    wanted = np.isin(piece.notes["part"], parts) & (piece.notes["duration"] > 0)
    return np.flatnonzero(wanted & (not is_performed(piece)))


class _Texture:
    """Some notes of a piece, ready to be looked up by onset and pitch."""

    def __init__(self, piece: Piece, rows: Ints) -> None:
        self.piece = piece
        onset, end = (ticks(times[rows]) for times in piece.timing)
        pitch = piece.notes["pitch"][rows].astype(np.int64)
        order = np.lexsort((pitch, onset))
        self.rows, self.length = rows[order], (end - onset)[order]
        self.keys = (256 * onset + pitch)[order]

    def strays(self, motif: Motif) -> Iterator[Occurrence]:
        """The copies of a motif's main forms that are not yet among its occurrences."""
        statement = motif.statement
        if len(statement.notes) < _SHORTEST:
            return
        taken = {n for o in motif.occurrences if o.piece is self.piece for n in o.notes.tolist()}
        same_length = (o for o in motif.occurrences[::-1] if len(o.notes) == len(statement.notes))
        for kind, model in {o.kind: o for o in same_length if o.kind in _FORMS}.items():
            own = model.piece.notes["pitch"][model.notes]
            for rows in self._copies(model):
                if 4 * len(taken.intersection(rows.tolist())) < len(rows):
                    taken.update(rows.tolist())
                    shifts = self.piece.notes["pitch"][rows] - own
                    moved = "transposed" if shifts[0] else "varied"
                    changed = kind == "exact" and shifts.any()
                    yield Occurrence(self.piece, rows, moved if changed else kind)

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
