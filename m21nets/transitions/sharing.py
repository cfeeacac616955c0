"""The patterns that two pieces have in common."""

from typing import NamedTuple

import numpy as np

from m21nets.errors import InputError, check_count
from m21nets.numeric.arrays import Bools
from m21nets.score.piece import Piece
from m21nets.transitions.network import Pattern, TRNetwork
from m21nets.transitions.viewpoints.lines import Place


class SharedPattern(NamedTuple):
    """A pattern that two pieces have in common.

    Attributes
    ----------
    pattern
        Its symbols.
    first, second
        Its places in either piece.
    """

    pattern: Pattern
    first: list[Place]
    second: list[Place]


def shared_patterns(
    network: TRNetwork, first: int | Piece, second: int | Piece, min_length: int, limit: int
) -> list[SharedPattern]:
    """Longest first, leaving out any that is part of a longer one."""
    check_count("min_length", min_length)
    check_count("top", limit)
    index = network.index
    sides = [_positions_in(network, side) for side in (first, second)]
    cells = index.maximal_repeats(min_length)
    for side in sides:
        seen = np.append(0, np.cumsum(side[index.suffixes]))
        cells = cells.take(np.flatnonzero(seen[cells.row + cells.occurrences] > seen[cells.row]))
    cells = cells.take(np.lexsort((-cells.occurrences, -cells.length)))
    found: list[SharedPattern] = []
    while len(cells.row) and len(found) < limit:
        row, count, length = (int(column[0]) for column in cells)
        positions = index.positions(row, count)
        places = (network.places_at(positions[side[positions]], length) for side in sides)
        found.append(SharedPattern(network.pattern_at(positions[0], length), *places))
        covered = index.inside(cells, positions[0], length)
        cells = cells.take(np.delete(np.arange(len(cells.row)), covered))
    return found


def _positions_in(network: TRNetwork, side: int | Piece) -> Bools:
    if isinstance(side, Piece):
        chosen = [line is not None and line.piece is side for line in network.lines]
    else:
        chosen = [number == side for number in range(len(network.lines))]
    if not any(chosen):
        raise InputError(f"{side!r} is not in the network; give one of its pieces or sequences")
    return np.repeat(chosen, network.index.ends - network.index.starts + 1)
