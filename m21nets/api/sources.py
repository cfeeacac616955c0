"""Reading one source or several."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from m21nets.api.reading import Source, each_piece
from m21nets.errors import InputError
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.piece import Piece

Sources: TypeAlias = "Source | Sequence[Source] | Iterator[Source]"


def read_many(
    sources: Sources, part: PartChoice | None = None, bars: BarRange | None = None
) -> list[Piece]:
    """Every piece of a source, or of each source in a list."""
    listed: Any = sources if isinstance(sources, list | tuple | Iterator) else [sources]
    pieces = [piece.select(part, bars) for source in listed for piece in each_piece(source)]
    if not pieces:
        raise InputError("no piece was given; give a source or a list of sources")
    return pieces
