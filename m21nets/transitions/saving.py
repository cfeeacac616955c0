"""Saving and loading networks. The suffix array is rebuilt, which is quicker than reading it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from m21nets.errors import InputError, ReadError
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.key import Key
from m21nets.score.packing import pack_pieces, unpack_pieces
from m21nets.sequences.suffixes import END
from m21nets.storage import FilePath, Saved, load_arrays, save_arrays
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.viewpoints.lines import Line, TimeLine, VoiceLine
from m21nets.transitions.viewpoints.viewpoint import NAMES, OWN, Viewpoint, ViewpointChoice

KIND, VERSION = "TR network", 2
_NO_PIECE = _ALL_PARTS = -1

# JSON has text, numbers, booleans and None; other symbols are saved as [type, value].
_TYPES: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Hashable]]] = {
    "tuple": (tuple, lambda s: [*map(_to_json, s)], lambda v: tuple(map(_from_json, v))),
    "set": (frozenset, lambda s: [*map(_to_json, s)], lambda v: frozenset(map(_from_json, v))),
    "fraction": (Fraction, str, Fraction),
    "complex": (complex, str, complex),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "key": (Key, str, Key.parse),
}


def _to_json(symbol: object) -> object:
    symbol = symbol.item() if isinstance(symbol, np.generic) else symbol
    if symbol is None or isinstance(symbol, str | int | float):
        return symbol
    for name, (kind, write, _) in _TYPES.items():
        if isinstance(symbol, kind):
            return [name, write(symbol)]
    raise InputError(
        f"a symbol of type {type(symbol).__name__} cannot be saved; "
        "use text, numbers, bytes, keys, or tuples and frozensets of these"
    )


def _from_json(value: Any) -> Hashable:
    symbol: Hashable = _TYPES[value[0]][2](value[1]) if isinstance(value, list) else value
    return symbol


def save_network(network: TRNetwork, path: FilePath) -> None:
    """Write a network to a file."""
    pieces = {piece: number for number, piece in enumerate(network.pieces)}
    records, arrays = pack_pieces(list(pieces))
    lines, rows = [], [np.zeros(0, np.int32)]
    edges: list[Floats] = [np.zeros(0)]
    for numbers, line in zip(network.numbers, network.lines, strict=True):
        context_notes = line.context_notes if isinstance(line, VoiceLine) else _ALL_PARTS
        lines.append((len(numbers), pieces[line.piece] if line else _NO_PIECE, context_notes))
        if isinstance(line, VoiceLine):
            rows.append(line.rows.astype(np.int32))
        elif line:
            edges.append(line.edges)
    view = network.viewpoint
    details = {
        "symbols": list(map(_to_json, network.alphabet.symbols)),
        "viewpoint": view and [view.names, view.key and str(view.key), view.tick],
        "pieces": records,
    }
    arrays |= {
        "numbers": network.all_numbers,
        "lines": np.array(lines, np.int64).reshape(-1, 3),
        "rows": np.concatenate(rows),
        "edges": np.concatenate(edges),
    }
    save_arrays(path, KIND, VERSION, details, arrays)


def load_network(path: FilePath, viewpoint: ViewpointChoice | None) -> TRNetwork:
    """Read what `save_network` wrote."""
    saved = load_arrays(path, KIND, VERSION)
    try:
        network = _restore(saved)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise ReadError(f"{path}: the saved network is damaged; save it again") from error
    if viewpoint is not None:
        given, kept = Viewpoint.parse(viewpoint), network.viewpoint
        if kept is None or kept.names != given.names:
            raise InputError(f"{path}: was made with another viewpoint; give the same, or none")
        network.viewpoint = replace(kept, aspects=given.aspects)
    return network


def _restore(saved: Saved) -> TRNetwork:
    view = saved.details["viewpoint"]
    network = TRNetwork(view and Viewpoint(tuple(view[0]), view[1] and Key.parse(view[1]), view[2]))
    symbols = network.alphabet.learn(map(_from_json, saved.details["symbols"]))
    _require(len(symbols) == len(network.alphabet.symbols))
    pieces = unpack_pieces(saved.details["pieces"], saved.arrays)
    numbers, rows, edges = (saved.arrays[name] for name in ("numbers", "rows", "edges"))
    _require(_within(numbers, len(symbols) + 1) and edges.ndim == 1)
    _require(set(network.viewpoint.names if network.viewpoint else ()) <= {*NAMES, OWN})
    learned: list[tuple[Ints, Line | None]] = []
    for length, piece, context_notes in saved.arrays["lines"].tolist():
        line: Line | None = None
        if context_notes != _ALL_PARTS:
            line = VoiceLine(pieces[piece], rows[: length + context_notes], context_notes)
            rows = rows[length + context_notes :]
            complete = len(line.rows) == length + context_notes
            _require(complete and _within(line.rows, len(line.piece)))
        elif piece != _NO_PIECE:
            line, edges = TimeLine(pieces[piece], edges[: length + 1]), edges[length + 1 :]
            _require(len(line.edges) == length + 1)
        _require(0 <= length < len(numbers) and numbers[length] == END and numbers[:length].all())
        learned.append((numbers[:length], line))
        numbers = numbers[length + 1 :]
    _require(not len(numbers) and not len(rows) and not len(edges))
    return network.extend(learned)


def _within(values: Ints, stop: int) -> bool:
    whole_numbers = values.ndim == 1 and values.dtype.kind in "iu"
    return whole_numbers and bool(0 <= values.min(initial=0) <= values.max(initial=0) < stop)


def _require(fitting: object) -> None:
    """Arrays that do not fit together would fail, or mislead, only when a question is asked."""
    if not fitting:
        raise ValueError("its arrays do not fit together")
