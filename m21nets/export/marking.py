"""Writing results into a music21 stream, to be opened in MuseScore or the like."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from music21 import expressions, note

from m21nets.export.palette import motif_color
from m21nets.keys.local import KeySpan
from m21nets.readers.stream import Stream, read_with_heads
from m21nets.score.arrays import Table
from m21nets.score.piece import Piece
from m21nets.score.times import snap

if TYPE_CHECKING:
    from m21nets.transitions.motifs.results import Motif


class Marker:
    """Changes the stream that it is given, finding notes by onset, pitch and part."""

    def __init__(self, score: Stream) -> None:
        self.score = score
        self.piece, self._heads = read_with_heads(score)
        self._links: defaultdict[tuple[float, int], list[tuple[int, int]]] = defaultdict(list)
        for onset, pitch, part, link in _sounding(self.piece, self.piece.notes["duration"] > 0):
            self._links[onset, pitch].append((part, link))
        self._homes = {
            id(head): (holder, holder.elementOffset(element))
            for holder in score.recurse(streamsOnly=True, includeSelf=True)
            for element in holder.notes
            for head in getattr(element, "notes", [element])
        }

    def shows(self, piece: Piece) -> bool:
        """Whether the stream has the same notes as a piece."""
        return _struck(self.piece) == _struck(piece)

    def color_motifs(self, motifs: Sequence["Motif"], piece: Piece) -> None:
        """Colour each motif's notes in a piece, the best on top, and name each occurrence."""
        # Motifs may come from an excerpt of this piece, and from other pieces as well.
        sources = {occurrence.piece for motif in motifs for occurrence in motif.occurrences}
        here = {s for s in sources if _struck(s) <= _struck(piece)}
        for rank, motif in reversed(list(enumerate(motifs, 1))):
            for occurrence in motif.occurrences:
                if occurrence.piece not in here:
                    continue
                heads = self._heads_of(occurrence.piece, occurrence.notes)
                for head in heads:
                    head.style.color = motif_color(rank)
                kind = "" if occurrence.kind in ("exact", "transposed") else f" {occurrence.kind}"
                self._write(f"M{rank}{kind}", heads, motif_color(rank))

    def name_keys(self, piece: Piece, spans: Sequence[KeySpan]) -> None:
        """Write the name of each key over the top note with which it begins."""
        rows = np.flatnonzero(piece.notes["duration"])
        onset = piece.timing.onset[rows]
        for span in spans:
            first = onset[min(int(onset.searchsorted(snap(span.start))), len(onset) - 1)]
            together = rows[onset.searchsorted(first) : onset.searchsorted(first, "right")][::-1]
            top_down = together[np.argsort(piece.notes["part"][together], kind="stable")]
            self._write(str(span.key), self._heads_of(piece, top_down), None)

    def _heads_of(self, piece: Piece, rows: Table) -> list[note.Note]:
        heads = []
        for onset, pitch, part, _ in _sounding(piece, rows):
            if candidates := self._links.get((onset, pitch)):
                link = next((link for at, link in candidates if at == part), candidates[0][1])
                heads += self._tied(link)
        return heads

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
    rows = (piece.notes["duration"] > 0) & ~piece.notes["held"]
    return {(onset, pitch) for onset, pitch, _, _ in _sounding(piece, rows)}
