"""Writing results into a music21 stream, to be opened in MuseScore or the like."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from music21 import expressions, note

from m21nets.export.palette import motif_color
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Table
from m21nets.readers.stream import Stream, read_with_heads
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif

_ROUNDING = 0.13  # quarter notes by which writing a performance down may move a note


class Marker:
    """Changes the stream that it is given, finding notes by onset, pitch and part."""

    def __init__(self, score: Stream) -> None:
        self.score = score
        self.piece, self._heads = read_with_heads(score)
        self._notes: defaultdict[int, list[tuple[float, int, int]]] = defaultdict(list)  # by pitch
        for onset, pitch, part, link in _sounding(self.piece, self.piece.notes["duration"] > 0):
            self._notes[pitch].append((onset, part, link))
        self._bar_starts = dict(self.piece.bars[["number", "start"]][::-1].tolist())
        self._homes = {
            id(head): (holder, holder.elementOffset(element))
            for holder in score.recurse(streamsOnly=True, includeSelf=True)
            for element in holder.notes
            for head in getattr(element, "notes", [element])
        }

    def shows(self, piece: Piece) -> bool:
        """Whether the stream has the same notes as a piece."""
        return _struck(self.piece) == _struck(piece)

    def color_motifs(self, motifs: Sequence["Motif"]) -> int:
        """Colour and name the occurrences that this stream has, the best on top; counts them."""
        marked = 0
        for rank, motif in reversed(list(enumerate(motifs, 1))):
            for occurrence in motif.occurrences:
                heads = self._heads_of(occurrence.piece, occurrence.notes)
                for head in heads:
                    head.style.color = motif_color(rank)
                kind = "" if occurrence.kind in ("exact", "transposed") else f" {occurrence.kind}"
                self._write(f"M{rank}{kind}", heads, motif_color(rank))
                marked += bool(heads)
        return marked

    def name_keys(self, piece: Piece, spans: Sequence[KeySpan]) -> None:
        """Write the name of each key over the top note with which it begins."""
        rows = np.flatnonzero(piece.notes["duration"] * ~piece.notes["held"])
        onset = piece.timing.onset[rows]
        for span in spans if len(rows) else ():
            first = onset[min(int(onset.searchsorted(snap(span.start))), len(onset) - 1)]
            together = rows[onset.searchsorted(first) : onset.searchsorted(first, "right")][::-1]
            top_down = together[np.argsort(piece.notes["part"][together], kind="stable")]
            heads = [head for row in top_down for head in self._heads_of(piece, row[None])]
            self._write(str(span.key), heads, None)

    def _heads_of(self, piece: Piece, rows: Table) -> list[note.Note]:
        """The noteheads of some rows, or none unless the stream has them all."""
        rows = np.asarray(rows)[~piece.notes["held"][rows]]
        wanted = _sounding(piece, rows[piece.notes["duration"][rows] > 0])
        for shift in self._shifts(piece, wanted[0][0]) if wanted else ():
            links = [self._link(onset + shift, pitch, part) for onset, pitch, part, _ in wanted]
            if -1 not in links:
                return [head for link in links for head in self._tied(link)]
        return []

    def _shifts(self, piece: Piece, time: float) -> list[float]:
        """An excerpt that music21 made keeps its bar numbers, but starts again at time 0."""
        bar = piece.bars[bar_indexes(piece.bars, time)]
        by_bar = self._bar_starts.get(bar["number"], bar["start"]) - bar["start"]
        renumbered = len(self._bar_starts) < len(self.piece.bars)
        return [0.0, by_bar] if renumbered or not piece.metred else [by_bar, 0.0]

    def _link(self, onset: float, pitch: int, part: int) -> int:
        notes = self._notes[pitch]
        near = notes[bisect(notes, (onset - _ROUNDING,)) : bisect(notes, (onset + _ROUNDING,))]
        return min(near, key=lambda n: (abs(n[0] - onset), n[1] != part))[2] if near else -1

    def _tied(self, link: int) -> list[note.Note]:
        """A notehead and those tied to it, which come later in the same staff."""
        chain = [self._heads[link]]
        for later in range(link + 1, min(link + 2000, len(self._heads))):
            if not (tie := chain[-1].tie) or tie.type not in ("start", "continue"):
                break
            head = self._heads[later]
            if head.tie and head.tie.type != "start" and head.pitch.ps == chain[0].pitch.ps:
                chain.append(head)
        return chain

    def _write(self, text: str, heads: list[note.Note], color: str | None) -> None:
        """Put words over the first of some noteheads."""
        for head in heads[:1]:
            words = expressions.TextExpression(text)
            words.placement, words.style.color = "above", color
            holder, offset = self._homes[id(head)]
            holder.insert(offset, words)


def _sounding(piece: Piece, rows: Table) -> list[tuple[float, int, int, int]]:
    notes = piece.notes[rows]
    columns = piece.timing.onset[rows], notes["pitch"], notes["part"], notes["link"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _struck(piece: Piece) -> set[tuple[float, int]]:
    return {(onset, pitch) for onset, pitch, _, _ in _sounding(piece, piece.notes["duration"] > 0)}
