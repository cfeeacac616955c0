"""What a comparison returns."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from m21nets.display import Displayable
from m21nets.score.piece import Piece
from m21nets.transitions.graph import DiGraph
from m21nets.transitions.viewpoints.lines import Place


@dataclass(frozen=True, eq=False, repr=False)
class DistinctivePattern:
    """A pattern that more pieces of one group have than chance or their length would explain.

    Attributes
    ----------
    pattern, label
        Its symbols, and the same as text.
    group
        The name of the group.
    p, q
        The p-value of Fisher's exact test, and the false discovery rate at which it counts.
    counts
        How many pieces of each group have it.
    share, other_share
        The shares of the group's pieces that have it, and of all other pieces.
    odds_ratio
        The size of the effect, with half a piece added to each count.
    occurrences
        How often it occurs in each piece that has it, by index into `Comparison.pieces`.
    examples
        Places in up to three pieces of the group.
    folded
        The labels of other significant patterns that only extend, shorten or overlap it.
    """

    pattern: tuple[Hashable, ...]
    label: str
    group: str
    p: float
    q: float
    counts: dict[str, int]
    share: float
    other_share: float
    odds_ratio: float
    occurrences: dict[int, int]
    examples: tuple[Place, ...]
    folded: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON or a table."""
        pieces = self.counts[self.group]
        return {
            "pattern": self.label,
            "group": self.group,
            "length": len(self.pattern),
            "pieces": pieces,
            "other_pieces": sum(self.counts.values()) - pieces,
            **{name: getattr(self, name) for name in ("share", "other_share", "odds_ratio")},
            "p": self.p,
            "q": self.q,
            "folded": len(self.folded),
            "examples": "; ".join(map(example_text, self.examples)),
        }

    def __str__(self) -> str:
        shares = f"{self.share:.0%} of {self.group}, {self.other_share:.0%} of the rest"
        return f"{self.label}: {shares} (q = {self.q:.1g})"

    def __repr__(self) -> str:
        return f"<DistinctivePattern {self}>"


PATTERN_COLUMNS = (
    *("pattern", "group", "length", "pieces", "other_pieces", "share", "other_share"),
    *("odds_ratio", "p", "q", "folded", "examples"),
)


def example_text(place: Place) -> str:
    """The piece and the place in it."""
    return f"{place.piece.name}, {place}" if place.piece else str(place)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayable):
    """What sets some groups of pieces apart.

    Attributes
    ----------
    viewpoint, fdr
        What the patterns are made of, and the false discovery rate.
    patterns
        The distinctive patterns of all groups, surest first.
    pieces
        The name of its group and the `Piece`, for each piece.
    graphs
        The succession graph of each group.
    statistics
        A row of network statistics for each group.
    difference
        One graph of the moves whose frequency differs most between the groups.
    left_out
        A message for each file, piece or row of metadata that could not be used.
    errors
        How many of those are files or pieces that could not be read.
    analyzed
        How many pieces had no kept result.
    """

    viewpoint: str
    fdr: float
    patterns: list[DistinctivePattern]
    pieces: list[tuple[str, Piece]]
    graphs: dict[str, DiGraph]
    statistics: list[dict[str, Any]]
    difference: DiGraph
    left_out: list[str]
    errors: int
    analyzed: int

    def to_rows(self) -> list[dict[str, Any]]:
        """A row for each distinctive pattern."""
        return [pattern.to_dict() for pattern in self.patterns]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        about = {name: getattr(self, name) for name in ("viewpoint", "fdr", "left_out", "analyzed")}
        return about | {"groups": self.statistics, "patterns": self.to_rows()}

    def by_piece(self) -> list[dict[str, Any]]:
        """A row for each piece, with how often each distinctive pattern occurs in it."""
        return [
            {"group": group, "source": piece.origin, "title": piece.title, "notes": len(piece)}
            | {pattern.label: pattern.occurrences.get(number, 0) for pattern in self.patterns}
            for number, (group, piece) in enumerate(self.pieces)
        ]

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.graphs)}: {len(self.patterns)} patterns>"
