"""Results as plain values, for JSON and CSV."""

import json
from typing import Any

from m21nets.analysis import ANALYSES, Analysis
from m21nets.score.piece import Piece
from m21nets.version import __version__

FORMAT_VERSION = 1


def piece_record(piece: Piece) -> dict[str, Any]:
    """What a file says of itself, and its size."""
    return {
        "title": piece.title,
        "composer": piece.composer,
        "notes": len(piece),
        "bars": piece.bar_count,
        "quarters": piece.end,
        "seconds": float(piece.seconds(piece.end)),
        "metred": piece.metred,
        "parts": dict(piece.parts),
        "declared_key": piece.declared_key and str(piece.declared_key),
    }


def analysis_record(analysis: Analysis) -> dict[str, Any]:
    """The contents of ``analysis.json``."""
    viewpoint = "+".join(analysis.viewpoint.names)
    return {
        "format": FORMAT_VERSION,
        "version": __version__,
        "source": analysis.piece.origin,
        **piece_record(analysis.piece),
        **analysis.key.to_dict(),
        "method": "given" if analysis.given_key else analysis.method,
        "local_key_method": analysis.local_key_method,
        "tonal_composite": analysis.tonal_composite.tolist(),
        "modal_composite": analysis.modal_composite.tolist(),
        "network": {
            "viewpoint": viewpoint,
            "input_cells": len(analysis.network.symbols),
            "transition_cells": analysis.network.cell_count,
            "map_nodes": len(analysis.map),
        },
        **{entry.name: entry.to_json(analysis) for entry in ANALYSES},
    }


def analysis_json(analysis: Analysis) -> bytes:
    """The text of ``analysis.json``, with a line for each of its fields."""
    record = analysis_record(analysis)
    lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in record.items())
    return f"{{\n{lines}\n}}\n".encode()
