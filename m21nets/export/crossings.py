"""Moving nodes along their rows until few edges cross."""

from collections.abc import Callable
from functools import partial

import numpy as np

from m21nets.numeric.arrays import Floats, Ints

type _Packer = Callable[[Ints, Floats], Floats]  # a row and its targets, to its places

_SWEEPS = 6
_PLACES = np.linspace(-0.5, 0.5, 16)  # across the page, at which sifting tries each node
_MOST_EDGES_SIFTED = 400  # counting crossings takes quadratic time
_SLANT_COST = 0.4  # crossings that it is worth to stand an edge of 45 degrees upright


def reduce_crossings(
    rows: list[Ints], widths: Floats, page: float, y: Floats, edges: Ints, zones: Ints | None = None
) -> Floats:
    """An x for each node, such that the boxes of a row stay apart and, if they can, on the page.

    Nodes are numbered row by row. Within a row, those of a lower zone stay on the left.
    """
    zone = np.zeros(len(y), np.intp) if zones is None else zones
    pack = partial(_packed, widths=widths, zones=zone, page=page)
    x = np.zeros(len(y))
    links = np.vstack([edges, edges[:, ::-1]])  # from each node to each neighbour
    row_of = np.zeros(len(y), np.intp)
    for number, row in enumerate(rows):
        row_of[row] = number
        x[row] = pack(row, np.zeros(len(row)))
    order = np.argsort(row_of[links[:, 0]], kind="stable")
    by_row = np.split(links[order], np.searchsorted(row_of[links[order, 0]], range(1, len(rows))))
    work = list(zip(rows, by_row, strict=True))

    for sweep in range(_SWEEPS):
        for row, own in work[:: -1 if sweep % 2 else 1]:
            # The first sweep builds on the rows below; later ones weigh both sides.
            own = own if sweep else own[own[:, 1] < own[:, 0]]
            x[row] = pack(row, _amid_neighbours(row, own, x, y))
    # Sweeps are enough where all edges join neighbouring rows, as those between cards do.
    if len(edges) > _MOST_EDGES_SIFTED or (abs(np.diff(row_of[edges])) <= 1).all():
        return x
    bottoms, tops = np.sort(y[edges], axis=1).T
    for row, own in work:
        if len(own):
            within_reach = (bottoms < y[own].max()) & (tops > y[own].min())
            x[row] = _sifted(row, own, x, y, edges[within_reach], pack, page)
    return x


def _amid_neighbours(row: Ints, links: Ints, x: Floats, y: Floats) -> Floats:
    """Near neighbours pull hardest, since a long edge crosses something wherever it goes."""
    pull = 1 / (1 + abs(y[links[:, 0]] - y[links[:, 1]]))
    at = np.searchsorted(row, links[:, 0])
    total = np.bincount(at, pull, len(row)) + 1e-9
    targets: Floats = (np.bincount(at, pull * x[links[:, 1]], len(row)) + 1e-9 * x[row]) / total
    return targets


def _sifted(
    row: Ints, links: Ints, x: Floats, y: Floats, edges: Ints, pack: _Packer, page: float
) -> Floats:
    """A row with each node as near as can be to where it would cross least, if that is a gain."""
    at, (low, high) = np.searchsorted(row, links[:, 0]), _shadows(links, x, y, edges)

    def costs(places: Floats) -> Floats:
        tried = places[at]
        crossed = (low[:, None] < tried[..., None]) & (tried[..., None] < high[:, None])
        slants = abs(tried - x[links[:, 1:]]) / (abs(np.diff(y[links])) + 1)
        totals: Floats = (at == np.arange(len(row))[:, None]) @ (
            np.count_nonzero(crossed, axis=2) + _SLANT_COST * slants
        )
        return totals

    places = np.column_stack([x[row], np.tile(page * _PLACES, (len(row), 1))])
    by_place = costs(places)
    moved = pack(row, places[np.arange(len(row)), by_place.argmin(axis=1)])
    return moved if costs(moved[:, None]).sum() < by_place[:, 0].sum() else x[row]


def _shadows(links: Ints, x: Floats, y: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """For each link and edge, the stretch of the link's own row from which it would cross the edge.

    That is the shadow which the edge casts on the row, with a lamp at the link's other end.
    """
    moving, fixed = links.T[:, :, None]
    rise = y[moving] - y[fixed]
    (x1, x2), (y1, y2) = x[edges].T[:, None] - x[fixed], y[edges].T[:, None] - y[fixed]
    with np.errstate(divide="ignore", invalid="ignore"):  # level edges give NaN, and no crossing
        shares = np.clip(np.array([y1, y2]) / rise, 1e-6, 1)  # of the way from lamp to row
        ends = (x1 + (x2 - x1) * (shares * rise - y1) / (y2 - y1)) / shares + x[fixed]
    casts = (shares[0] != shares[1]) & (edges[:, 0] != moving) & (edges[:, 1] != moving)
    return np.where(casts, ends.min(axis=0), np.inf), ends.max(axis=0)


def _packed(row: Ints, targets: Floats, widths: Floats, zones: Ints, page: float) -> Floats:
    """The positions nearest to the target ones at which boxes keep their order and stay apart."""
    order, widths = np.lexsort((targets, zones[row])), widths[row]
    offsets = np.cumsum(widths[order]) - widths[order] / 2
    blocks: list[tuple[float, int]] = []  # boxes that touch move as one: mean shift, size
    for shift in (targets[order] - offsets).tolist():
        size = 1
        while blocks and blocks[-1][0] > shift:
            other_shift, other_size = blocks.pop()
            shift = (shift * size + other_shift * other_size) / (size + other_size)
            size += other_size
        blocks.append((shift, size))
    shifts = [shift for shift, size in blocks for _ in range(size)]
    x = np.empty(len(order))
    x[order] = offsets + np.clip(shifts, -page / 2, page / 2 - widths.sum())
    return x
