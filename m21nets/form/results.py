"""What the search for a form returns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from m21nets.display import Displayable
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.positions import Position, span_text


@dataclass(frozen=True, repr=False)
class Segment:
    """A stretch of a piece: a section, a theme or a phrase.

    Attributes
    ----------
    label
        A letter that it shares with the segments like it; a prime marks a changed return.
        Outer segments have capitals ("A", "A'", "B"), groups of phrases within them a number as
        well ("A1", "A2"), and phrases small letters.
    start, end
        Its times, in quarter notes. It ends where the next begins.
    bar, last_bar
        The printed numbers of its first and last bars. An upbeat is not counted.
    role
        What it does in the form, such as "development", "trio" or "episode"; or None.
    key
        The key in which it spends the most time.
    repeated
        Whether it stands between repeat signs, and is the outermost segment that does.
    segments
        The segments that tile it; none if it is a phrase.
    seconds, end_seconds
        Its times in seconds.
    metred
        Whether the metre is known. If not, the bars are for display only.
    """

    label: str
    start: float
    end: float
    bar: int
    last_bar: int
    role: str | None
    key: Key
    repeated: bool = False
    segments: tuple[Segment, ...] = ()
    seconds: float = 0.0
    end_seconds: float = 0.0
    metred: bool = True

    @property
    def place(self) -> str:
        """Where it lies, in words: "bars 3–8", or "4.8–20.0 s" if the metre is unknown."""
        ends = (self.bar, self.seconds), (self.last_bar, self.end_seconds)
        return span_text(*(Position(bar, 1, seconds, self.metred) for bar, seconds in ends))

    def _scalars(self) -> dict[str, Any]:
        names = "label role bar last_bar start end key repeated seconds end_seconds metred"
        return {name: getattr(self, name) for name in names.split()} | {"key": str(self.key)}

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON.

        Returns
        -------
        dict
            The attributes, with the inner segments as dictionaries too.
        """
        return self._scalars() | {"segments": [inner.to_dict() for inner in self.segments]}

    def __str__(self) -> str:
        role = f" ({self.role})" if self.role else ""
        return f"{self.label}{role}, {self.place}"

    def __repr__(self) -> str:
        return f"<Segment {self}>"


@dataclass(frozen=True, eq=False, repr=False)
class Form(Displayable):
    """How a piece is built.

    Attributes
    ----------
    name
        Such as "sonata", "minuet and trio" or "fugue"; None if no named form clearly fits.
    segments
        The outer segments, which tile the piece.
    piece
        The piece itself.
    """

    name: str | None
    segments: tuple[Segment, ...]
    piece: Piece

    @property
    def letters(self) -> str:
        """The labels of the outer segments, such as "A B A'"."""
        return " ".join(segment.label for segment in self.segments)

    def walk(self) -> Iterator[tuple[int, Segment]]:
        """Go through the segments of all levels, each before those within it.

        Yields
        ------
        tuple of int and Segment
            A segment's level, which is 1 for the outer ones, and the segment.
        """
        waiting = [(1, segment) for segment in reversed(self.segments)]
        while waiting:
            level, segment = waiting.pop()
            yield level, segment
            waiting += [(level + 1, inner) for inner in reversed(segment.segments)]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON.

        Returns
        -------
        dict
            The name, the letters and the nested segments.
        """
        segments = [segment.to_dict() for segment in self.segments]
        return {"name": self.name, "letters": self.letters, "segments": segments}

    def to_rows(self) -> list[dict[str, Any]]:
        """The segments of all levels as a table.

        Returns
        -------
        list of dict
            A row for each, in the order of `walk`.
        """
        return [
            {"form": self.name, "level": level} | segment._scalars()
            for level, segment in self.walk()
        ]

    def __str__(self) -> str:
        return f"{self.name}: {self.letters}" if self.name else self.letters

    def __repr__(self) -> str:
        return f"<Form {self}>"
