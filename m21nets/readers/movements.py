"""Cutting a piece of several movements into one piece for each."""

from dataclasses import replace

import numpy as np

from m21nets.readers.titles import joined_title
from m21nets.score.piece import Piece
from m21nets.score.timing import tidy


def movements_of(piece: Piece) -> list[Piece]:
    """Each movement with its own title, key and bars, counted from time 0; or the piece itself."""
    movements = piece.notation.movements
    if not movements:
        return [piece]
    starts = [movement.time for movement in movements]
    notes, bars = (
        np.split(table, np.searchsorted(table[column], np.subtract(starts[1:], 1e-6)))
        for table, column in ((piece.notes, "onset"), (piece.bars, "start"))
    )
    pieces = []
    for index, (start, stop) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True)):
        own_notes, own_bars = notes[index].copy(), bars[index].copy()
        own_notes["onset"] = tidy(own_notes["onset"] - start)
        own_bars["start"] = tidy(own_bars["start"] - start)
        notation = piece.notation.between(start, stop).counted_from(start)
        playing = set(own_notes["part"].tolist()) or piece.parts
        pieces.append(
            replace(
                piece,
                notes=own_notes,
                bars=own_bars,
                parts={number: name for number, name in piece.parts.items() if number in playing},
                title=joined_title(piece.title, movements[index].title or f"Movement {index + 1}"),
                declared_key=notation.opening_key(own_notes, own_bars),
                origin=f"{piece.origin}#{index + 1}",
                notation=notation.of_parts(playing),
            )
        )
    return pieces
