"""A suffix array over sequences of integer codes: the whole TR network in linear space.

Sorting the suffixes puts all occurrences of a pattern in adjacent *rows*. A cell of the network is
therefore three numbers: its first row, its count and its length.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from mmap import mmap
from typing import NamedTuple

import numpy as np
from pydivsufsort import divsufsort, kasai
from pydivsufsort.dll import libdivsufsort

from m21nets.numeric.arrays import Ints
from m21nets.numeric.nearest import NearestSmaller

END = 0  # the code that follows every sequence; symbols have codes from 1
_WORTH_A_LIBRARY, _WORTH_THREADS = 400, 200_000
_LONG_PATTERN = 1000
_LONGEST_PERIOD, _PERIODS_CHECKED = 4, 4
_CHUNK = 1 << 16  # rows handled at once: keeps the temporary arrays in the cache


class Cells(NamedTuple):
    """Patterns as parallel arrays; each fills `occurrences` rows from `row` on."""

    row: Ints
    occurrences: Ints
    length: Ints

    def take(self, which: Ints) -> Cells:
        """Some of these cells."""
        return Cells(*(column[which] for column in self))

    @staticmethod
    def join(groups: Sequence[Cells]) -> Cells:
        """Several groups as one."""
        return Cells(*(np.concatenate(columns) for columns in zip(*groups, strict=True)))


NO_CELLS = Cells(*np.zeros((3, 0), np.int32))


def join_sequences(sequences: Sequence[Ints]) -> Ints:
    """One text from sequences of positive codes, with `END` after each."""
    end = np.zeros(1, np.uint8)
    return np.concatenate([end[:0], *(part for codes in sequences for part in (codes, end))])


def _as_bytes(text: Ints) -> bytes:
    """A text in a form whose slices compare as its suffixes do."""
    return text.astype(text.dtype.newbyteorder(">")).tobytes()


def sorted_suffixes(text: Ints) -> Ints:
    """The positions of a text, in the order of the suffixes that start there."""
    if len(text) < _WORTH_A_LIBRARY:  # calling it costs as much as sorting a few hundred
        data = _as_bytes(text)
        suffixes = [data[start:] for start in range(0, len(data), text.itemsize)]
        return np.array(sorted(range(len(text)), key=suffixes.__getitem__), np.int32)
    # On a busy machine, the library's threads wait for each other longer than a short sort takes.
    with ExitStack() as afterwards:
        if len(text) < _WORTH_THREADS and hasattr(libdivsufsort, "omp_set_num_threads"):
            afterwards.callback(
                libdivsufsort.omp_set_num_threads, libdivsufsort.omp_get_max_threads()
            )
            libdivsufsort.omp_set_num_threads(1)
        return np.asarray(divsufsort(text), np.int32)


class SuffixIndex:
    """Every substring of the sequences in `text`; none runs past the `END` of its sequence.

    >>> index = SuffixIndex(join_sequences([np.array([1, 2, 1, 2, 3])]))
    >>> repeats = index.maximal_repeats()
    >>> repeats.length.tolist(), index.positions(repeats.row[0], repeats.occurrences[0]).tolist()
    ([2], [0, 2])
    """

    def __init__(self, text: Ints) -> None:
        self.last_code = int(text.max(initial=END))
        self.text: Ints = text.astype(np.min_scalar_type(self.last_code), copy=False)
        self.ends: Ints = np.flatnonzero(self.text == END).astype(np.int32)
        self.starts: Ints = np.append(np.int32(0), self.ends + 1)[:-1]
        self.suffixes: Ints = np.zeros(0, np.int32)
        # shared[row] counts the symbols that a row has in common with the row before it.
        self.shared: Ints = np.zeros(len(text) + 1, np.int32)
        if len(text):
            self.suffixes = sorted_suffixes(self.text)
            self.shared[1:] = kasai(self.text, self.suffixes)
            if len(self.ends) > 1:
                np.minimum(self.shared[:-1], self.lengths(), out=self.shared[:-1])

    def lengths(self) -> Ints:
        """How many symbols the suffix in each row has before its sequence ends."""
        ends = np.repeat(self.ends, self.ends - self.starts + 1).take(self.suffixes)
        return np.subtract(ends, self.suffixes, out=ends)

    @cached_property
    def rows(self) -> Ints:
        """The row of the suffix that starts at each position of the text."""
        rows = np.empty_like(self.suffixes)
        rows[self.suffixes] = np.arange(len(rows), dtype=np.int32)
        return rows

    @cached_property
    def _nearest(self) -> NearestSmaller:
        return NearestSmaller(self.shared)

    def cells_at(self, positions: Ints, lengths: Ints) -> Cells:
        """The cells of the patterns that stand at these positions of the text."""
        rows = self.rows[positions]
        first = self._nearest.before(rows + 1, lengths)
        return Cells(first, self._nearest.after(rows, lengths) - first, lengths)

    def rows_at(self, position: int, length: int) -> range:
        """The rows of one such pattern. Comparing it outright is quicker unless it is long."""
        if length < _LONG_PATTERN:
            return self.find(self.text[position : position + length].tolist())
        (row,), (count,), _ = self.cells_at(np.array([position]), np.array([length]))
        return range(row, row + count)

    def input_cells(self) -> Cells:
        """The cell of each distinct symbol, in order of code."""
        edges = np.flatnonzero(self.shared == 0)[len(self.ends) :]
        return Cells(edges[:-1], np.diff(edges), np.ones(len(edges) - 1, np.int32))

    def maximal_repeats(self, min_length: int = 1) -> Cells:
        """The repeats that lose an occurrence when extended either way."""
        before = self.text.take(self.suffixes - 1)
        differs = before == END
        differs[1:] |= (before[1:] != before[:-1]) | (before[:-1] == END)
        changes = np.cumsum(differs, dtype=np.int32)
        found, shared = [NO_CELLS], self.shared
        for start in range(1, len(shared) - 1, _CHUNK):
            chunk = shared[start - 1 : start + _CHUNK]
            rows = start + np.flatnonzero((chunk[1:] >= min_length) & (chunk[1:] != chunk[:-1]))
            length = shared.take(rows)
            first = self._nearest.before(rows, length + 1)
            # Of the rows at which a repeat branches, only the first stands for it.
            leads = np.flatnonzero(shared.take(first) < length)
            first, length = first.take(leads), length.take(leads)
            stop = self._nearest.after(rows.take(leads), length)
            maximal = np.flatnonzero(changes.take(stop - 1) > changes.take(first))
            cells = Cells(first.astype(np.int32), (stop - first).astype(np.int32), length)
            found.append(cells.take(maximal))
        return Cells.join(found)

    def inside(self, cells: Cells, position: int, length: int) -> Ints:
        """The indexes of those cells whose patterns occur within one stretch of the text."""
        rows = self.rows[position : position + length]
        order = np.argsort(rows)
        first = np.searchsorted(rows[order], cells.row)
        stop = np.searchsorted(rows[order], cells.row + cells.occurrences)
        starting = np.flatnonzero((stop > first) & (cells.length <= length))
        first, stop, earliest = first[starting], stop[starting], np.zeros(len(starting), np.intp)
        # Two runs of a power of two cover any range, so its minimum takes one look at each.
        span = 1
        while span <= (stop - first).max(initial=0):
            now = np.flatnonzero((span <= stop - first) & (stop - first < 2 * span))
            earliest[now] = np.minimum(order[first[now]], order[stop[now] - span])
            order, span = np.minimum(order[:-span], order[span:]), 2 * span
        return np.compress(earliest + cells.length[starting] <= length, starting)

    def positions(self, row: int, count: int, most: int | None = None) -> Ints:
        """Where in the text a cell's pattern starts, in order; the first `most` if given."""
        if most is not None and count > 64 * most:
            # A frequent pattern soon turns up in the text, which spares sorting all its places.
            for reach in (1 << power for power in range(10, 33, 2)):
                rows = self.rows[:reach]
                found = np.flatnonzero((rows >= row) & (rows < row + count))
                if len(found) >= most:
                    return found[:most]
                if reach > count:
                    break
        return np.sort(self.suffixes[row : row + count])[:most]

    def sequence_of(self, positions: Ints) -> Ints:
        """The number of the sequence that holds each position."""
        return np.searchsorted(self.ends, positions)

    @cached_property
    def _bytes(self) -> bytes:
        return _as_bytes(self.text)

    def find(self, codes: Sequence[int], within: range | None = None, depth: int = 0) -> range:
        """The rows that start with `codes`, by binary search.

        With `within` and `depth`: those of the given rows that go on with `codes` after `depth`.
        """
        if max(codes, default=END) > self.last_code:
            return range(0)
        wanted = _as_bytes(np.array(codes, self.text.dtype))
        rows = range(len(self.suffixes)) if within is None else within
        return find_rows(self._bytes, self.suffixes, wanted, rows, depth, self.text.itemsize)


def find_rows(
    text: bytes | mmap, suffixes: Ints, wanted: bytes, rows: range, depth: int = 0, width: int = 1
) -> range:
    """Binary search in a text of `width` bytes to the symbol, which may lie on disk."""
    if not rows:
        return rows
    near, far = depth * width, depth * width + len(wanted)

    def prefix(position: int) -> bytes:
        return text[position * width + near : position * width + far]

    positions = suffixes.data.cast("B").cast("i")  # gives Python's ints, which are quicker
    first = bisect_left(positions, wanted, rows.start, rows.stop, key=prefix)
    return range(first, bisect_right(positions, wanted, first, rows.stop, key=prefix))


def gram_groups(index: SuffixIndex, length: int) -> Ints:
    """A number for each position, the same wherever the same `length` symbols begin."""
    return np.cumsum(index.shared[:-1] < length, dtype=np.intp)[index.rows]


def longest_repeats(index: SuffixIndex) -> Ints:
    """How many symbols from each position on are also found somewhere else."""
    longest: Ints = np.maximum(index.shared[:-1], index.shared[1:])[index.rows]
    return longest


def short_periods(index: SuffixIndex, cells: Cells) -> Ints:
    """The few symbols after which each cell's pattern starts again, as a trill does; or else 0."""
    offsets = np.arange(_PERIODS_CHECKED * _LONGEST_PERIOD)
    heads = index.text.take(index.suffixes[cells.row][:, None] + offsets, mode="clip")
    outside = offsets >= cells.length[:, None]
    periods = np.zeros(len(heads), np.intp)
    for period in range(_LONGEST_PERIOD, 0, -1):
        repeating = ((heads[:, period:] == heads[:, :-period]) | outside[:, period:]).all(axis=1)
        periods[repeating & (cells.length >= 2 * period)] = period
    return periods
