"""Listing the significant patterns, with those that only extend one another folded into one."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from m21nets.corpus.comparison.counting import Codes, Counts, Sample, codes_of
from m21nets.numeric.arrays import Floats, Ints

_MOST_OVERLAP = 0.5  # the share of a pattern's symbols that may lie within better patterns
_LEAST_KEPT = 0.85  # a longer form is listed instead if it is in this share of a pattern's pieces


class Finding(NamedTuple):
    """A row of `Counts` that is distinctive of a group."""

    row: int
    group: int
    p: float
    q: float
    folded: list[int]  # rows that only extend or shorten it


def distinctive(sample: Sample, counts: Counts, p: Floats, q: Floats, fdr: float) -> list[Finding]:
    """The significant patterns, surest first, without those that mostly overlap a better one."""
    findings = []
    for group in range(len(sample.sizes)):
        rows = np.flatnonzero(q[:, group] <= fdr)
        rows = rows[np.lexsort((-counts.cells.length[rows], p[rows, group]))]
        for row, folded in _fold(sample, counts, rows, group).items():
            findings.append(Finding(row, group, float(p[row, group]), float(q[row, group]), folded))
    return sorted(findings, key=lambda finding: finding.p)


def _fold(sample: Sample, counts: Counts, rows: Ints, group: int) -> dict[int, list[int]]:
    """The rows to list, each with the later ones that it stands for."""
    index, cells = sample.suffix_index, counts.cells
    in_group = sample.group_of[sample.piece_at] == group
    pattern_of = {row: codes_of(index, cells, row) for row in rows.tolist()}
    extensions: defaultdict[Codes, list[int]] = defaultdict(list)  # by one symbol, at either end
    for row, codes in pattern_of.items():
        for shorter in {codes[1:], codes[:-1]}:
            extensions[shorter].append(row)

    def fullest_form(row: int) -> int:
        least = _LEAST_KEPT * counts.pieces[row, group]
        while longer := [
            r for r in extensions[pattern_of[row]] if counts.pieces[r, group] >= least
        ]:
            row = longer[0]
        return row

    def positions(row: int) -> Ints:
        starts = index.suffixes[cells.row[row] :][: cells.occurrences[row]]
        covered: Ints = starts[in_group[starts]][:, None] + np.arange(cells.length[row])
        return covered.ravel()

    listed: dict[int, list[int]] = {}
    listed_as: dict[Codes, int] = {}
    part_of: dict[Codes, int] = {}
    covered_by = np.full(len(index.text), -1)

    def listed_relative(row: int) -> int | None:
        """The listed row that this one shortens, extends or mostly overlaps."""
        if pattern_of[row] in part_of:
            return part_of[pattern_of[row]]
        for part in _parts(pattern_of[row]):
            if part in listed_as:
                return listed_as[part]
        covering = covered_by[positions(row)]
        if (covering >= 0).mean() >= _MOST_OVERLAP:
            return int(np.bincount(covering[covering >= 0]).argmax())
        return None

    for row in pattern_of:
        better = listed_relative(row)
        if better is None:
            better = listed_relative(fullest := fullest_form(row))
        if better is None:
            better, listed[fullest] = fullest, []
            listed_as[pattern_of[fullest]] = listed_as[pattern_of[row]] = fullest
            covered_by[positions(fullest)] = covered_by[positions(row)] = fullest
            part_of |= {
                part: fullest for part in _parts(pattern_of[fullest]) if part not in part_of
            }
        if better != row:
            listed[better].append(row)
    return listed


def _parts(codes: Codes) -> list[Codes]:
    return [codes[a:b] for a in range(len(codes)) for b in range(len(codes), a, -1)]
