"""What the search for motifs and sections returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from m21nets.display import Displayable
from m21nets.numeric.arrays import Ints
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.signs import Notation

if TYPE_CHECKING:
    import music21

KINDS = (
    "exact",
    "transposed",
    "tonal answer",
    "inverted",
    "retrograde",
    "retrograde inverted",
    "augmented",
    "diminished",
    "varied",
)
UNCHANGED = ("exact", "transposed")  # the kinds that are counted as exact
SUBJECT, COUNTERSUBJECT = "subject", "countersubject"  # the roles
_COLUMNS = "kind", "part", "bar", "beat", "last_bar", "start", "end", "seconds", "end_seconds"


@dataclass(frozen=True, eq=False, repr=False)
class Occurrence:
    """One place where a motif or a section sounds.

    Attributes
    ----------
    piece
        The piece that it is in.
    notes
        Its row numbers in ``piece.notes``, in order of time.
    kind
        How it differs from the statement of its motif: "exact", "transposed", "tonal answer",
        "inverted", "retrograde", "retrograde inverted", "augmented", "diminished" or "varied".
    """

    piece: Piece
    notes: Ints
    kind: str

    @property
    def part(self) -> int | None:
        """The number of its part, or None if it spans several."""
        parts = set(self.piece.notes["part"][self.notes].tolist())
        return parts.pop() if len(parts) == 1 else None

    @property
    def bar(self) -> int:
        """The printed number of the bar in which it begins."""
        return int(self.piece.notes["bar"][self.notes[0]])

    @property
    def beat(self) -> float:
        """The beat on which it begins, from 1."""
        return float(self.piece.notes["beat"][self.notes[0]])

    @property
    def last_bar(self) -> int:
        """The printed number of the bar in which its last note begins."""
        return int(self.piece.notes["bar"][self.notes[-1]])

    @property
    def start(self) -> float:
        """When its first note begins, in quarter notes."""
        return float(self.piece.notes["onset"][self.notes[0]])

    @cached_property
    def end(self) -> float:
        """When its last note stops, in quarter notes."""
        notes = self.piece.notes
        return float((notes["onset"][self.notes] + notes["duration"][self.notes]).max())

    @property
    def seconds(self) -> float:
        """When it begins, in seconds."""
        return self.piece.seconds(self.start)

    @property
    def end_seconds(self) -> float:
        """When it stops, in seconds."""
        return self.piece.seconds(self.end)

    @property
    def span_text(self) -> str:
        """Its extent in words: "bars 1-8", or "4.8–20.0 s" where the metre is unknown."""
        if self.piece.metred:
            return f"bars {self.bar}-{self.last_bar}"
        return self.piece.span_text(self.start, self.end)

    def to_music21(self) -> "music21.stream.Score":
        """Its notes alone, in their own bars, with the clef and signature of the source.

        A melody that passes from one voice to another is written on the staff where it begins.

        Returns
        -------
        music21.stream.Score
            A new score that starts at the barline before the first note.

        Examples
        --------
        >>> import m21nets
        >>> answer = m21nets.find_motifs("example:bwv847-opening")[0].occurrences[1]
        >>> [pitch.nameWithOctave for pitch in answer.to_music21().pitches[:5]]
        ['G5', 'F#5', 'G5', 'C5', 'E-5']
        """
        score = self._excerpt().to_music21()
        for part in score.parts:
            part.shiftElements(-part.lowestOffset)
        return score

    def _excerpt(self) -> Piece:
        piece, notes = self.piece, self.piece.notes[self.notes]
        onset, end = (times[self.notes] for times in piece.timing)
        if (np.diff(onset) > 0).all():  # a melody, whose notes must not overlap on one staff
            end[:-1] = np.minimum(end[:-1], onset[1:])
            for column in "part", "staff", "voice":
                notes[column] = notes[column][0]
        notes["onset"], notes["duration"] = onset, end - onset
        first_bar = bar_indexes(piece.bars, onset[:1])[0]
        bars = piece.bars[first_bar : piece.bars["start"].searchsorted(end.max())]
        parts = {number: piece.parts[number] for number in np.unique(notes["part"]).tolist()}
        signs = piece.notation.of_parts(parts).between(bars["start"][0], float(end.max()))
        notation = Notation(signs.clefs, signs.signatures, signs.keys)
        return replace(piece, notes=notes, bars=bars, parts=parts, notation=notation)

    def _row(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _COLUMNS}
        return {"source": self.piece.origin, **values, "metred": self.piece.metred}

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON.

        Returns
        -------
        dict
            Its source, kind, place and notes. If ``metred`` is false, read the seconds, not bars.
        """
        return self._row() | {"notes": self.notes.tolist()}

    def __str__(self) -> str:
        part = self.part
        name = "" if part is None else f"{self.piece.parts[part]}, "
        return f"{name}{self.piece.position(self.start)}: {self.kind}"

    def __repr__(self) -> str:
        return f"<Occurrence {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Motif(Displayable):
    """A figure, or a whole section, with every place where it sounds.

    Attributes
    ----------
    label
        The first notes of a motif, as in "C5 B4 C5 G4 ..."; the extent of a section, "bars 1-8".
    score
        From 0 to 1; lists are sorted by it. For a motif, the agreement with an analyst's motif
        that the ranking network expects, and 1 if it has a role. For a section, or the figure of a
        piece that is made of one, its share of all the notes.
    occurrences
        By piece, then time. A figure that is doubled in octaves occurs once.
    statement
        The first occurrence in its usual form, with which the others are compared.
    fragments
        Up to three parts of it that also sound on their own. For a section, the shorter passages
        that occur only inside longer ones.
    near_copies
        Up to three other readings of much the same notes, longer or shorter.
    role
        "subject" or "countersubject" in a fugue or an invention; otherwise None.
    """

    label: str
    score: float
    occurrences: tuple[Occurrence, ...]
    statement: Occurrence
    fragments: tuple[Motif, ...] = ()
    near_copies: tuple[Motif, ...] = ()
    role: str | None = None

    def to_music21(self) -> "music21.stream.Score":
        """The statement in notation.

        Returns
        -------
        music21.stream.Score
            A new score, with the label as its title.
        """
        score = self.statement.to_music21()
        score.metadata.title = self.label
        return score

    def show(self, fmt: str | None = None) -> None:
        """Show the statement as music21 shows a stream.

        Parameters
        ----------
        fmt
            A format of music21, such as "text", "midi" or "musicxml.png". Without one, it opens in
            the notation program that music21 is set up to use, or appears in a notebook.
        """
        self.to_music21().show(fmt)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON.

        Returns
        -------
        dict
            The attributes and the ``length`` in notes; ``statement`` is an index into
            ``occurrences``.
        """
        return {
            "label": self.label,
            "role": self.role,
            "score": round(self.score, 4),
            "length": len(self.statement.notes),
            "statement": self.occurrences.index(self.statement),
            "occurrences": [occurrence.to_dict() for occurrence in self.occurrences],
            "fragments": [fragment.to_dict() for fragment in self.fragments],
            "near_copies": [copy.to_dict() for copy in self.near_copies],
        }

    def to_rows(self) -> list[dict[str, Any]]:
        """The occurrences as a table.

        Returns
        -------
        list of dict
            A row for each, with the motif's label, role and score.
        """
        shared = {"label": self.label, "role": self.role, "score": self.score}
        return [shared | occurrence._row() for occurrence in self.occurrences]

    def __str__(self) -> str:
        return f"{self.label} ({len(self.statement.notes)} notes, {len(self.occurrences)} times)"

    def __repr__(self) -> str:
        return f"<Motif {self}>"
