"""What the search for motifs and sections returns."""

from dataclasses import dataclass
from typing import Any

from m21nets.display import Displayable
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece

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
SUBJECT, COUNTERSUBJECT = "subject", "countersubject"  # the roles


@dataclass(frozen=True, eq=False, repr=False)
class Occurrence:
    """One place where a motif or a section sounds."""

    piece: Piece
    notes: Ints  # row numbers in ``piece.notes``, in order of time
    kind: str  # one of `KINDS`: how it differs from the statement

    @property
    def part(self) -> int | None:
        """The number of its part, or None if it spans several."""
        parts = self.piece.notes["part"][self.notes]
        return int(parts[0]) if (parts == parts[0]).all() else None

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

    @property
    def end(self) -> float:
        """When its last note stops."""
        notes = self.piece.notes
        return float((notes["onset"][self.notes] + notes["duration"][self.notes]).max())

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        fields = "kind", "part", "bar", "beat", "last_bar", "start", "end"
        values = {name: getattr(self, name) for name in fields}
        return {"source": self.piece.origin, **values, "notes": self.notes.tolist()}

    def __str__(self) -> str:
        part = self.part
        name = "" if part is None else f"{self.piece.parts[part]}, "
        return f"{name}bar {self.bar}, beat {self.beat:.3g}: {self.kind}"

    def __repr__(self) -> str:
        return f"<Occurrence {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Motif(Displayable):
    """A figure, or a whole section, with every place where it sounds."""

    label: str  # "C5 B4 C5 G4 ..." for a motif, "bars 1-8" for a section
    score: float  # from 0 to 1; lists are sorted by it
    occurrences: tuple[Occurrence, ...]  # by piece, then time
    statement: Occurrence  # the first plain occurrence, with which the others are compared
    fragments: tuple["Motif", ...] = ()  # parts of it that also sound on their own
    near_copies: tuple["Motif", ...] = ()  # other readings of much the same notes
    role: str | None = None  # "subject" or "countersubject", in a piece that opens in imitation

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON; ``statement`` is an index into ``occurrences``."""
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
        """A row of a table for each occurrence."""
        fields = "kind", "part", "bar", "beat", "start", "end"
        shared = {"label": self.label, "role": self.role, "score": self.score}
        return [shared | {f: getattr(each, f) for f in fields} for each in self.occurrences]

    def __str__(self) -> str:
        return f"{self.label} ({len(self.statement.notes)} notes, {len(self.occurrences)} times)"

    def __repr__(self) -> str:
        return f"<Motif {self}>"
