"""Pieces as arrays and JSON values, for saving."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from m21nets.score.arrays import Table
from m21nets.score.bars import BAR_DTYPE
from m21nets.score.key import Key
from m21nets.score.notes import NOTE_DTYPE
from m21nets.score.piece import Piece

_PLAIN_FIELDS = ("title", "composer", "origin", "spelled", "metred", "quantize")


def pack_pieces(pieces: Sequence[Piece]) -> tuple[list[dict[str, Any]], dict[str, Table]]:
    """A record for each piece, and the tables of all of them end to end."""
    records = [
        {name: getattr(piece, name) for name in _PLAIN_FIELDS}
        | {
            "parts": list(piece.parts.items()),
            "declared_key": piece.declared_key and str(piece.declared_key),
            "notes": len(piece.notes),
            "bars": len(piece.bars),
        }
        for piece in pieces
    ]
    return records, {
        "notes": np.concatenate([np.zeros(0, NOTE_DTYPE), *(piece.notes for piece in pieces)]),
        "bars": np.concatenate([np.zeros(0, BAR_DTYPE), *(piece.bars for piece in pieces)]),
    }


def unpack_pieces(records: Sequence[dict[str, Any]], arrays: Mapping[str, Table]) -> list[Piece]:
    """The pieces that `pack_pieces` was given."""
    notes, bars = (
        np.split(arrays[table], np.cumsum([record[table] for record in records], dtype=np.intp))
        for table in ("notes", "bars")
    )
    return [
        Piece(
            notes[number],
            bars[number],
            dict(record["parts"]),
            declared_key=record["declared_key"] and Key.parse(record["declared_key"]),
            **{name: record[name] for name in _PLAIN_FIELDS},
        )
        for number, record in enumerate(records)
    ]
