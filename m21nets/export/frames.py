"""Any result as rows of plain scalars, which is what pandas wants."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from fractions import Fraction
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from m21nets.analysis import ANALYSES, Analysis, Row
from m21nets.composites.temporal import TemporalComposites
from m21nets.display import rows_of
from m21nets.errors import InputError
from m21nets.export.records import piece_record
from m21nets.keys.local import KeyProbabilities
from m21nets.motifs.results import Motif
from m21nets.score.piece import Piece
from m21nets.score.pitch import PITCH_CLASS_NAMES
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.sharing import SharedPattern


def flat_rows(result: object) -> list[Row]:
    """The rows of a result or a list of results. Lists of records within a row are left out."""
    return [dict(_cells(row)) for row in _rows(result)]


def edge_rows(graph: nx.Graph[Any]) -> list[Row]:
    """A row for each edge of a graph."""
    return flat_rows([{"source": a, "target": b, **data} for a, b, data in graph.edges(data=True)])


def _rows(result: Any) -> Iterable[Mapping[str, Any]]:
    match result:
        case Piece():
            return _note_rows(result)
        case Analysis():
            row = {"source": result.piece.origin} | piece_record(result.piece)
            row |= {"parts": len(result.piece.parts)} | result.key.to_dict()
            return [row | {k: v for entry in ANALYSES for k, v in entry.summarize(result).items()}]
        case nx.Graph():
            return ({"node": node, **data} for node, data in result.nodes(data=True))
        case TRNetwork():
            return (
                {"sequence": number, "position": position, "symbol": symbol}
                for number, symbols in enumerate(result.sequences())
                for position, symbol in enumerate(symbols)
            )
        case TemporalComposites(times, composites):
            pairs = zip(times, _array_rows(composites, PITCH_CLASS_NAMES), strict=True)
            return ({"time": time, **row} for time, row in pairs)
        case KeyProbabilities(edges, probabilities):
            keys = [f"{tonic} {mode}" for mode in ("major", "minor") for tonic in PITCH_CLASS_NAMES]
            table = np.column_stack([edges[:-1], edges[1:], probabilities.reshape(-1, 24)])
            return (dict(zip(["start", "end", *keys], row, strict=True)) for row in table)
        case SharedPattern(pattern, first, second):
            places = {"first": first, "second": second}
            row = {"pattern": pattern, "length": len(pattern)}
            row |= {f"{side}_count": len(found) for side, found in places.items()}
            return [row | {side: found[0] for side, found in places.items()}]
        case np.ndarray() if result.ndim in (1, 2):
            return _array_rows(result)
        case _ if hasattr(result, "to_rows") or hasattr(result, "to_dict"):
            return rows_of(result)
        case _ if record := _record(result):
            return [record]
        case Mapping():
            return _named_rows(result)
        case list() | tuple() | Iterator():
            return _list_rows(list(result))
    raise InputError(
        f"a {type(result).__name__} is no result: give what a function of m21nets returned, "
        "such as local_keys(source), or for the notes, read(source)"
    )


def _list_rows(items: list[Any]) -> Iterator[Mapping[str, Any]]:
    for number, item in enumerate(items, 1):
        rows = [item] if isinstance(item, Mapping) else _rows_or_value(item)
        if isinstance(item, Motif):
            which: Row = {"motif": number}
        elif isinstance(item, Piece):
            which = {"source": item.origin}
        else:
            several_rows = isinstance(item, list | np.ndarray | nx.Graph) or hasattr(
                item, "segments"
            )
            which = {"item": number} if several_rows else {}
        yield from (which | dict(row) for row in rows)


def _named_rows(results: Mapping[Any, Any]) -> Iterator[Row]:
    """The rows of a dictionary of results, such as one for each piece, with their names."""
    for name, result in results.items():
        for row in [result] if isinstance(result, Mapping) else _rows_or_value(result):
            yield {"item" if "name" in row else "name": name, **row}


def _rows_or_value(item: Any) -> Iterable[Mapping[str, Any]]:
    return [{"value": item}] if isinstance(item, str | Real) else _rows(item)


def _note_rows(piece: Piece) -> Iterator[Row]:
    columns = piece.notes.dtype.names or ()
    for values, name in zip(piece.notes.tolist(), piece.note_names(), strict=True):
        row = dict(zip(columns, values, strict=True))
        yield row | {"name": name, "part_name": piece.parts[row["part"]]}


def _array_rows(array: Any, names: Sequence[str] = ()) -> list[Row]:
    if array.dtype.names:
        return [dict(zip(array.dtype.names, row, strict=True)) for row in array.tolist()]
    if array.ndim == 1:
        return [{"value": value} for value in array.tolist()]
    columns = names or list(map(str, range(array.shape[1])))
    return [dict(zip(columns, row, strict=True)) for row in array.tolist()]


def _record(value: Any) -> Row | None:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    return value._asdict() if hasattr(value, "_asdict") else None


def _cells(row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        items = value.tolist() if isinstance(value, np.ndarray) else value
        if hasattr(value, "_asdict"):
            yield from ((f"{name}_{part}", cell) for part, cell in _cells(value._asdict()))
        elif isinstance(items, list | tuple | frozenset):
            if not any(isinstance(item, Mapping) or _record(item) for item in items):
                yield name, " ".join(str(_scalar(item)) for item in items)
        elif not isinstance(value, Mapping):
            yield name, _scalar(value)


def _scalar(value: Any) -> str | int | float | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, Piece):
        return value.name
    if isinstance(value, Fraction):
        return float(value)
    return value if isinstance(value, str | int | float | None) else str(value)
