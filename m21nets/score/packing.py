"""Pieces as arrays and JSON values, for saving."""

import json
import zlib
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from m21nets.numeric.arrays import Table
from m21nets.score.bars import BAR_DTYPE
from m21nets.score.key import Key
from m21nets.score.notes import NOTE_DTYPE
from m21nets.score.piece import Piece
from m21nets.score.signs import Notation

_JSON_FIELDS = ("title", "composer", "origin", "spelled", "metred", "quantize", "sequenced")
# A record without notation is in format 1, whose notes have no staff.
_FIRST_COLUMNS = {name: NOTE_DTYPE[name] for name in NOTE_DTYPE.names or () if name != "staff"}


def _record(piece: Piece) -> dict[str, Any]:
    return {name: getattr(piece, name) for name in _JSON_FIELDS} | {
        "recorded": piece.recorded,
        "parts": list(piece.parts.items()),
        "declared_key": piece.declared_key and str(piece.declared_key),
        "notes": len(piece.notes),
        "bars": len(piece.bars),
        "notation": piece.notation.to_dict(),
    }


def _piece(record: Mapping[str, Any], notes: Table, bars: Table) -> Piece:
    declared_key = record["declared_key"] and Key.parse(record["declared_key"])
    fields = {name: record[name] for name in _JSON_FIELDS}
    # In format 1, having a grid was the only mark of a recording.
    fields["recorded"] = record.get("recorded", bool(record["quantize"]))
    fields["notation"] = Notation.from_dict(record.get("notation", {}))
    if notes.dtype != NOTE_DTYPE:
        notes, without_staves = np.zeros(len(notes), NOTE_DTYPE), notes
        notes[list(_FIRST_COLUMNS)] = without_staves
    return Piece(notes, bars, dict(record["parts"]), declared_key=declared_key, **fields)


def pack_pieces(pieces: Sequence[Piece]) -> tuple[list[dict[str, Any]], dict[str, Table]]:
    """A record for each piece, and the tables of all of them end to end."""
    return list(map(_record, pieces)), {
        "notes": np.concatenate([np.zeros(0, NOTE_DTYPE), *(piece.notes for piece in pieces)]),
        "bars": np.concatenate([np.zeros(0, BAR_DTYPE), *(piece.bars for piece in pieces)]),
    }


def unpack_pieces(records: Sequence[dict[str, Any]], arrays: Mapping[str, Table]) -> list[Piece]:
    """The pieces that `pack_pieces` was given."""

    def of_each_piece(table: str) -> list[Table]:
        stops = np.cumsum([record[table] for record in records], dtype=np.intp)
        return np.split(arrays[table], stops)[:-1]  # the last part is what is left over

    notes, bars = of_each_piece("notes"), of_each_piece("bars")
    return list(map(_piece, records, notes, bars, strict=True))


def piece_to_bytes(piece: Piece) -> bytes:
    """One piece with its voices, which are slow to find again, in a form that is quick to open."""
    record = _record(piece) | {"voices": list(map(len, piece.voices))}
    tables = piece.notes, piece.bars, np.concatenate(piece.voices).astype("<i4")
    header = json.dumps(record).encode() + b"\n"
    return zlib.compress(header + b"".join(table.tobytes() for table in tables), 1)


def piece_from_bytes(packed: bytes, origin: str) -> Piece:
    """The piece that `piece_to_bytes` was given, under a new name for its source."""
    header, _, data = zlib.decompress(packed).partition(b"\n")
    record = json.loads(header) | {"origin": origin}
    layout = NOTE_DTYPE if "notation" in record else np.dtype(list(_FIRST_COLUMNS.items()))
    notes = np.frombuffer(data, layout, record["notes"])
    bars = np.frombuffer(data, BAR_DTYPE, record["bars"], notes.nbytes)
    rows = np.frombuffer(data, "<i4", offset=notes.nbytes + bars.nbytes)
    piece = _piece(record, notes, bars)
    edges = pairwise(accumulate(record["voices"], initial=0))
    vars(piece)["voices"] = tuple(rows[start:stop] for start, stop in edges)
    return piece
