"""Results as plain values, for JSON and CSV."""

import json
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from m21nets.keys.finding import FoundKey
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.storage import FilePath, atomic_write
from m21nets.version import __version__

if TYPE_CHECKING:
    from m21nets.analysis import Analysis
    from m21nets.keys.local import KeySpan

FORMAT_VERSION = 1
_ALTERNATIVES = 4


def piece_record(piece: Piece) -> dict[str, Any]:
    """What a file says of itself, and its size."""
    return {
        "title": piece.title,
        "composer": piece.composer,
        "notes": len(piece),
        "bars": len(piece.bars),
        "quarters": piece.end,
        "parts": dict(piece.parts),
        "declared_key": piece.declared_key and str(piece.declared_key),
    }


def _key_fields(key: Key) -> dict[str, Any]:
    names = "tonic", "tonic_pc", "mode", "quality"
    return {"key": str(key)} | {name: getattr(key, name) for name in names}


def key_record(key: FoundKey) -> dict[str, Any]:
    """A key with its probability and its nearest rivals."""
    rivals = key.alternatives[:_ALTERNATIVES]
    return _key_fields(key) | {
        "probability": round(key.probability, 4),
        "alternatives": [{"key": str(k), "probability": round(k.probability, 4)} for k in rivals],
    }


def span_record(span: "KeySpan") -> dict[str, Any]:
    """A local key and where it holds."""
    record = {field.name: getattr(span, field.name) for field in fields(span)}
    return record | _key_fields(span.key) | {"probability": round(span.probability, 4)}


def analysis_record(analysis: "Analysis") -> dict[str, Any]:
    """The contents of ``analysis.json``."""
    viewpoint = "+".join(analysis.viewpoint.names)
    return {
        "format": FORMAT_VERSION,
        "version": __version__,
        "source": analysis.piece.origin,
        **piece_record(analysis.piece),
        **key_record(analysis.key),
        "method": "given" if analysis.given_key else analysis.method,
        "local_keys": list(map(span_record, analysis.local_keys)),
        "tonal_composite": analysis.tonal_composite.tolist(),
        "modal_composite": analysis.modal_composite.tolist(),
        "network": {
            "viewpoint": viewpoint,
            "input_cells": len(analysis.network.symbols),
            "transition_cells": analysis.network.cell_count,
            "map_nodes": len(analysis.map),
        },
        "motifs": [motif.to_dict() for motif in analysis.motifs],
        "sections": [section.to_dict() for section in analysis.sections],
    }


def write_json(analysis: "Analysis", path: FilePath) -> None:
    """Write ``analysis.json``, with a line for each of its fields."""
    record = analysis_record(analysis)
    lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in record.items())
    with atomic_write(path) as file:
        file.write(f"{{\n{lines}\n}}\n".encode())
