"""Finding a pattern in a long text, with wrong, missing and added symbols.

A pattern cut into one more piece than it may have errors keeps one of them whole (Wu and Manber
1992). The text is scanned for each such seed, and edit distance is worked out only around those.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints

MAX_SLACK = 100  # errors and optional symbols of a pattern together
_SEED_SYMBOLS = 8  # more would cost more to scan for than they save
_SAME_DURATION = 0.02  # relative: lets 0.33 stand for a third
_CHUNK_CELLS = 1 << 18  # of the text around candidates, handled at once
# A cost holds, from the top: the errors, those of them that are gaps, and where the match ends.
_GAP_BITS, _ERROR_BITS = 8, 16
_WRONG = 1 << _ERROR_BITS
_GAP = _WRONG + (1 << _GAP_BITS)
_BARRED = 1 << 28


class Symbol(NamedTuple):
    """One place in a pattern."""

    values: tuple[int, ...] | None = None  # what may stand there; None for anything
    optional: bool = False
    duration: float = math.nan  # the time to the next symbol, if it matters


class Pattern(NamedTuple):
    """What to look for."""

    symbols: Sequence[Symbol]
    movable: bool = False  # any number may be added to all values; each symbol has one at most
    scalable: bool = False  # all durations may be multiplied by any number

    @property
    def definite(self) -> list[int]:
        """The places of the symbols that are neither wildcards nor optional."""
        return [i for i, s in enumerate(self.symbols) if s.values is not None and not s.optional]


class Text(NamedTuple):
    """Sequences end to end. No match runs from one into the next."""

    values: Ints
    starts: Ints
    stops: Ints
    times: Callable[[], Floats]  # of each value; called only if the pattern has durations


class Found(NamedTuple):
    """Matches as parallel arrays."""

    start: Ints
    stop: Ints
    errors: Ints
    anchor: Ints  # a position of the text that surely matches,
    anchor_symbol: Ints  # and its place in the pattern


class _Candidates(NamedTuple):
    anchor: Ints
    anchor_symbol: Ints
    scale: Floats | None = None  # None: durations are not compared

    def take(self, which: Ints | slice) -> _Candidates:
        scale = None if self.scale is None else self.scale[which]
        return _Candidates(self.anchor[which], self.anchor_symbol[which], scale)


def find_pattern(text: Text, pattern: Pattern, errors: int = 0) -> Found:
    """Every match with at most so many errors, in order; the pattern needs more definite symbols.

    Matches that differ only in how they count the errors of one passage are given once.

    >>> text = Text(np.array([5, 7, 9, 0, 1, 3, 3, 5]), np.array([0]), np.array([8]), None)
    >>> pattern = Pattern([Symbol((value,)) for value in (0, 2, 4)], movable=True)
    >>> find_pattern(text, pattern).start.tolist()
    [0]
    >>> find_pattern(text, pattern._replace(movable=False), errors=2).errors.tolist()
    [2]
    """
    seeds = list(_seeds(pattern, errors + 1))
    anchors = [_scan(text.values, pattern, seed) for seed in seeds]
    first_symbols = np.repeat([seed[0] for seed in seeds], list(map(len, anchors)))
    candidates = _Candidates(np.concatenate(anchors), first_symbols)
    which, start, stop, cost = _verify(text, pattern, errors, candidates)
    if len(which) and any(symbol.duration > 0 for symbol in pattern.symbols):
        candidates = _with_scales(text, pattern, errors, candidates.take(np.unique(which)))
        which, start, stop, cost = _verify(text, pattern, errors, candidates)
    kept = _distinct(start, stop, cost) if len(which) > 1 else np.arange(len(which))
    anchor, anchor_symbol, _ = candidates.take(which[kept])
    return Found(start[kept], stop[kept], cost[kept] >> _ERROR_BITS, anchor, anchor_symbol)


def _seeds(pattern: Pattern, count: int) -> Iterator[list[int]]:
    """So many runs of definite symbols, none of which reaches into another."""
    optional_before = np.cumsum([symbol.optional for symbol in pattern.symbols])
    for share in np.array_split(pattern.definite, count):
        runs = [list(run) for _, run in groupby(share.tolist(), optional_before.item)]
        yield max(runs, key=len)[:_SEED_SYMBOLS]


def _scan(values: Ints, pattern: Pattern, seed: list[int]) -> Ints:
    """The positions at which a seed begins."""
    count = max(len(values) - (seed[-1] - seed[0]), 0)
    origin = _origins(values[:count], pattern, np.array(seed[0]))
    agrees = np.ones(count, bool)
    for place in seed[1:] if pattern.movable else seed:
        agrees &= _accepts(pattern.symbols[place], values[place - seed[0] :][:count] - origin)
    return np.flatnonzero(agrees)


def _origins(values: Ints, pattern: Pattern, places: Ints) -> Ints:
    """How far the pattern must be moved for the symbols at these places to have these values."""
    if not pattern.movable:
        return np.zeros((), values.dtype)
    own = np.array([(symbol.values or (0,))[0] for symbol in pattern.symbols], values.dtype)
    origins: Ints = values - own[places]
    return origins


def _accepts(symbol: Symbol, values: Ints) -> Bools:
    if symbol.values is None:
        return np.ones(values.shape, bool)
    if len(symbol.values) == 1:
        return np.equal(values, symbol.values[0])
    return np.isin(values, symbol.values)


def _slack(pattern: Pattern, errors: int) -> int:
    """How far a match can stray from the diagonal of its seed."""
    return errors + sum(symbol.optional for symbol in pattern.symbols)


def _with_scales(text: Text, pattern: Pattern, errors: int, candidates: _Candidates) -> _Candidates:
    """Each candidate with every speed at which it could match."""
    if not pattern.scalable:
        return candidates._replace(scale=np.ones(len(candidates.anchor)))
    slack, times = _slack(pattern, errors), text.times()
    timed = [i for i, symbol in enumerate(pattern.symbols) if symbol.duration > 0]
    scales = []
    for place in timed[: errors + 1]:  # one of them is right, or none need be
        diagonal = candidates.anchor - candidates.anchor_symbol + place
        at = np.clip(diagonal + np.arange(-slack, slack + 1)[:, None], 0, len(times) - 2)
        scales.append((times[at + 1] - times[at]) / pattern.symbols[place].duration)
    which = np.broadcast_to(np.arange(len(candidates.anchor)), (len(scales), *scales[0].shape))
    distinct = np.unique(which + 1j * np.array(scales))
    return candidates.take(distinct.real.astype(np.intp))._replace(scale=distinct.imag)


def _verify(
    text: Text, pattern: Pattern, errors: int, candidates: _Candidates
) -> tuple[Ints, Ints, Ints, Ints]:
    """The matches around some candidates: for each its candidate, start, stop and cost."""
    slack, length = _slack(pattern, errors), len(pattern.symbols)
    step = max(_CHUNK_CELLS // (length + 2 * slack), _CHUNK_CELLS >> 8)
    found: list[tuple[Ints, ...]] = [(np.zeros(0, np.intp),) * 4]
    for first in range(0, len(candidates.anchor), step):
        chunk = candidates.take(slice(first, first + step))
        earliest = chunk.anchor - chunk.anchor_symbol - slack
        costs = _costs(text, pattern, chunk, earliest, slack)
        diagonal, which = np.nonzero(costs < (errors + 1) * _WRONG)
        cost = costs[diagonal, which]
        last_diagonal = cost % (1 << _GAP_BITS)
        start, stop = earliest[which] + diagonal, earliest[which] + length + last_diagonal
        found.append((first + which, start, stop, cost - last_diagonal))
    which, start, stop, cost = map(np.concatenate, zip(*found, strict=True))
    return which, start, stop, cost


def _costs(text: Text, pattern: Pattern, chunk: _Candidates, earliest: Ints, slack: int) -> Ints:
    """Banded edit distance, from the last symbol back: a row for each start from `earliest` on."""
    band = 2 * slack + 1
    positions = earliest + np.arange(len(pattern.symbols) + band)[:, None]
    sequence = np.searchsorted(text.starts, chunk.anchor, "right") - 1
    outside = (positions < text.starts[sequence]) | (positions >= text.stops[sequence])
    barred = outside * np.int32(_BARRED)
    values = text.values.take(positions, mode="clip")
    values -= _origins(text.values[chunk.anchor], pattern, chunk.anchor_symbol)
    if chunk.scale is not None:
        durations = np.diff(text.times().take(positions, mode="clip"), axis=0)
        durations[outside[1:]] = np.nan

    costs: Ints = np.repeat(np.arange(band, dtype=np.int32)[:, None], len(earliest), axis=1)
    for place, symbol in reversed(list(enumerate(pattern.symbols))):
        rows = slice(place, place + band)
        right = _accepts(symbol, values[rows])
        if chunk.scale is not None and symbol.duration > 0:
            right &= np.isclose(durations[rows], symbol.duration * chunk.scale, _SAME_DURATION)
        missing = costs[:-1] + (0 if symbol.optional else _GAP)
        costs += ~right * np.int32(_WRONG)
        np.maximum(costs, barred[rows], out=costs)
        np.minimum(costs[1:], missing, out=costs[1:])
        for row in range(band - 2, -1, -1) if place else ():  # the text has a symbol more
            np.minimum(costs[row], costs[row + 1] + _GAP, out=costs[row])
    np.maximum(costs, barred[:band], out=costs)
    return costs


def _distinct(start: Ints, stop: Ints, cost: Ints) -> Ints:
    """The matches that no better one starts with, ends with, or starts within its errors of."""
    kept = np.lexsort((start, cost, stop))
    kept = kept[np.diff(stop[kept], prepend=-1) != 0]
    kept = kept[np.lexsort((cost[kept], start[kept]))]
    kept = kept[np.diff(start[kept], prepend=-1) != 0]
    start, stop, cost = start[kept], stop[kept], cost[kept]
    errors, beaten = cost >> _ERROR_BITS, np.zeros(len(kept), bool)
    for step in range(1, errors.max(initial=0) + 1):
        before, after = slice(None, -step), slice(step, None)
        distance = start[after] - start[before]
        overlap = start[after] < stop[before]
        beaten[after] |= overlap & (distance <= errors[after]) & (cost[before] <= cost[after])
        beaten[before] |= overlap & (distance <= errors[before]) & (cost[after] < cost[before])
    distinct: Ints = kept[~beaten]
    return distinct
