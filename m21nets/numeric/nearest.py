"""Finding the nearest smaller value for many positions at once, in logarithmic time each."""

import numpy as np

from m21nets.numeric.arrays import Ints


class NearestSmaller:
    """A pyramid of minima over an array whose first and last values are below every threshold."""

    def __init__(self, values: Ints) -> None:
        self._levels = [values]
        while len(values) > 1:
            pairs = values[::2].copy()
            np.minimum(pairs[: len(values) // 2], values[1::2], out=pairs[: len(values) // 2])
            self._levels.append(values := pairs)

    def before(self, positions: Ints, thresholds: Ints) -> Ints:
        """The last index before each position whose value is under its threshold."""
        return self._search(positions, thresholds, -1)

    def after(self, positions: Ints, thresholds: Ints) -> Ints:
        """The first index after each position whose value is under its threshold."""
        return self._search(positions, thresholds, 1)

    def _search(self, positions: Ints, thresholds: Ints, step: int) -> Ints:
        # Climb until the neighbouring block holds a smaller value. Those found are stacked in
        # order of height, so that the descent at each level works on one slice.
        total = len(positions)
        block, limit, query = positions.astype(np.intp), thresholds, np.arange(total)
        blocks, limits, queries = np.empty_like(block), np.empty_like(limit), np.empty_like(query)
        edges = [0]
        for level in self._levels:
            if not len(block):
                break
            hit = level.take(block + step) < limit
            if len(found := np.flatnonzero(hit)):
                stacked, rest = slice(edges[-1], edges[-1] + len(found)), np.flatnonzero(~hit)
                blocks[stacked] = block.take(found) + step
                limits[stacked], queries[stacked] = limit.take(found), query.take(found)
                block, limit, query = block.take(rest), limit.take(rest), query.take(rest)
            edges.append(edges[-1] + len(found))
            block >>= 1
        for height in range(len(edges) - 2, 0, -1):
            descending = blocks[edges[height] :]
            descending <<= 1
            if step < 0:
                descending += (
                    self._levels[height - 1].take(descending + 1) < limits[edges[height] :]
                )
            else:
                descending += self._levels[height - 1].take(descending) >= limits[edges[height] :]
        answers = np.empty_like(blocks)
        answers[queries] = blocks
        return answers
