"""Writing results into a music21 stream, to be opened in MuseScore or the like."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from music21 import expressions, note

from m21nets.export.palette import motif_color
from m21nets.keys.local import KeySpan
from m21nets.readers.stream import Stream, read_with_heads
from m21nets.score.arrays import Table
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.times import as_fraction, snap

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

    def shows(self, piece: Piece) -> bool:
        """Whether the stream has the same notes as a piece."""
        wanted = _sounding(piece, piece.notes["duration"] > 0)
        return self._links.keys() == {(onset, pitch) for onset, pitch, _, _ in wanted}

    def color_motifs(self, motifs: Sequence["Motif"]) -> None:
        """Colour each motif's notes, the best over the others, and name each occurrence."""
        for rank, motif in reversed(list(enumerate(motifs, 1))):
            for occurrence in motif.occurrences:
                for head in self._heads_of(occurrence.piece, occurrence.notes):
                    head.style.color = motif_color(rank)
                kind = "" if occurrence.kind in ("exact", "transposed") else f" {occurrence.kind}"
                start = float(occurrence.piece.timing.onset[occurrence.notes[0]])
                self._write(f"M{rank}{kind}", start, occurrence.part, motif_color(rank))

    def name_keys(self, spans: Sequence[KeySpan], part: int) -> None:
        """Write the name of each key over a part, where the key begins."""
        for span in spans:
            self._write(str(span.key), span.start, part)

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

    def _write(self, text: str, time: float, part: int, color: str | None = None) -> None:
        words = expressions.TextExpression(text)
        words.placement, words.style.color, words.style.fontWeight = "above", color, "bold"
        holder = self._staves.get(part) or next(iter(self._staves.values()), self.score)
        offset = time - (0 if holder is self.score else self.score.elementOffset(holder))
        if measures := self._measures(holder):
            index = min(int(bar_indexes(self.piece.bars, time)), len(measures) - 1)
            holder, offset = measures[index], time - self.piece.bars["start"][index]
        holder.insert(as_fraction(float(snap(max(offset, 0)))), words)


def _sounding(piece: Piece, rows: Table) -> list[tuple[float, int, int, int]]:
    notes = piece.notes[rows]
    columns = piece.timing.onset[rows], notes["pitch"], notes["part"], notes["link"]
    return list(zip(*(column.tolist() for column in columns), strict=True))
