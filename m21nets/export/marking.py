"""Writing results into a music21 stream, to be opened in MuseScore or the like."""

import gc
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
from music21 import common, expressions, note, spanner, stream

from m21nets.export.palette import motif_color
from m21nets.export.romantext import key_token
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Table
from m21nets.readers.stream import Stream, read_with_heads
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.timing import snap
from m21nets.storage import atomic_write

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif

_ROUNDING = 0.13  # quarter notes by which writing a performance down may move a note


def copy_of(score: Stream) -> Stream:
    """A deep copy in linear time; music21's own searches all slurs for each slurred note."""
    collecting = gc.isenabled()
    gc.disable()  # it would search the growing copy again and again, and find nothing
    try:
        copied: Stream = score._deepcopySubclassable({})
    finally:
        if collecting:
            gc.enable()
    elements = list(copied.recurse())
    copy_by_id = {id(element.derivation.origin): element for element in elements}
    for each in elements:
        for original in each.getSpannedElements() if isinstance(each, spanner.Spanner) else ():
            if (copy := copy_by_id.get(id(original))) is not None:
                each.replaceSpannedElement(original, copy)
                copy.purgeOrphans(excludeStorageStreams=False)
    return copied


def write_musicxml(score: Stream, path: Path) -> None:
    """Save a score, compressed if the name ends in ``.mxl``; a failure leaves the old file."""
    with TemporaryDirectory() as folder:
        form = "mxl" if path.suffix.lower() == ".mxl" else "musicxml"
        draft = score.write(form, Path(folder, f"score.{form}"))
        with atomic_write(path) as file:
            file.write(Path(draft).read_bytes())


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
        self._changed: dict[int, Stream] = {}

    def finished(self) -> Stream:
        """The marked stream."""
        for holder in self._changed.values():
            holder.coreElementsChanged()
        return self.score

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
        for span, (_, heads) in zip(spans, self._anchors(piece, spans), strict=False):
            self._write(str(span.key), heads, None)

    def name_harmonies(
        self, piece: Piece, harmonies: Sequence[Harmony], cadences: Sequence[Cadence]
    ) -> None:
        """Write the numerals under the lowest staff, and the cadences over the top note."""
        lowest = self.score.getElementsByClass(stream.Part).last() or self.score
        bars: list[Any] = list(lowest.getElementsByClass(stream.Measure)) or [lowest]
        starts = [
            float(bar.getOffsetInHierarchy(self.score)) for bar in bars if bar is not self.score
        ]
        kinds, key = {cadence.time: cadence.kind for cadence in cadences}, None
        for harmony, (onset, heads) in zip(
            harmonies, self._anchors(piece, harmonies), strict=False
        ):
            if not heads:
                continue
            holder, offset = self._homes[id(heads[0])]
            if holder is not self.score:
                offset += holder.getOffsetInHierarchy(self.score)
            # A written chord may start while no note does.
            time = max(offset + (harmony.start - onset) * harmony.written, 0)
            bar = max(bisect(starts, time + 1e-6) - 1, 0)
            text = f"{key_token(harmony.key)}: " * (harmony.key != key) + harmony.numeral
            self._insert(text, bars[bar], time - (starts[bar] if starts else 0), "below")
            self._write(kinds.get(harmony.start, ""), heads, None)
            key = harmony.key

    def _anchors(
        self, piece: Piece, spans: Sequence[KeySpan | Harmony]
    ) -> Iterator[tuple[float, list[note.Note]]]:
        """For each span, when the next notes are struck, and the highest that the stream has."""
        rows = np.flatnonzero(piece.notes["duration"] * ~piece.notes["held"])
        onset = piece.timing.onset[rows]
        # Rounding a performance to its grid may have moved the first notes to just before.
        starts = snap([span.start for span in spans]) - (piece.quantize or 0) / 2
        for index in onset.searchsorted(starts).tolist() if len(rows) else ():
            first = onset[min(index, len(onset) - 1)]
            together = rows[onset.searchsorted(first) : onset.searchsorted(first, "right")][::-1]
            top_down = together[np.argsort(piece.notes["part"][together], kind="stable")]
            found = (self._heads_of(piece, row[None]) for row in top_down)
            yield float(first), next(filter(None, found), [])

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
        if text and heads:
            self._insert(text, *self._homes[id(heads[0])], "above", color)

    def _insert(
        self, text: str, holder: Stream, offset: Any, placement: str, color: str | None = None
    ) -> None:
        words = expressions.TextExpression(text)
        words.placement, words.style.color = placement, color
        holder.coreInsert(
            common.opFrac(offset), words, ignoreSort=True
        )  # `insert` takes linear time
        self._changed[id(holder)] = holder


def _sounding(piece: Piece, rows: Table) -> list[tuple[float, int, int, int]]:
    notes = piece.notes[rows]
    columns = piece.timing.onset[rows], notes["pitch"], notes["part"], notes["link"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def _struck(piece: Piece) -> set[tuple[float, int]]:
    return {(onset, pitch) for onset, pitch, _, _ in _sounding(piece, piece.notes["duration"] > 0)}
