"""Every cell of a network as a graph."""

import numpy as np

from m21nets.errors import InputError, check_count
from m21nets.numeric.arrays import Ints
from m21nets.sequences.suffixes import SuffixIndex
from m21nets.transitions.graph import TransitionMap
from m21nets.transitions.labels import Labeller
from m21nets.transitions.network import TRNetwork


def full_graph(
    network: TRNetwork, max_level: int | None, min_count: int, max_cells: int
) -> TransitionMap:
    """The cells that pass both filters; the inputs of such a cell always pass too."""
    check_count("min_count", min_count)
    check_count("max_cells", max_cells)
    index = network.index
    longest = _longest_with_count(index, min_count)
    if max_level is not None:
        check_count("max_level", max_level, 0)
        longest = np.minimum(longest, min(max_level + 1, len(index.text)))
    # Each row brings the patterns that are longer than what it shares with the row before.
    shared = index.shared[:-1]
    new = np.maximum(longest - shared, 0)
    if (total := int(new.sum(dtype=np.int64))) > max_cells:
        raise InputError(
            f"the graph would have {total:,} cells, over max_cells={max_cells:,}; prune it with "
            "max_level= or min_count=2, or take its readable part with transition_map"
        )
    node_base = np.cumsum(new) - new - shared - 1  # plus a length, this gives the node
    row = np.repeat(np.arange(len(new)), new)
    length, position = np.arange(total) - node_base[row], index.suffixes[row]
    a, b = np.full((2, total), -1)
    above = np.flatnonzero(length > 1)
    for links, shift in ((a, 0), (b, 1)):
        inputs = index.cells_at(position[above] + shift, length[above] - 1)
        links[above] = node_base[inputs.row] + inputs.length
    graph = TransitionMap.of(network, index.cells_at(position, length), a, b)
    texts = map(Labeller(network).pattern, position.tolist(), length.tolist(), strict=True)
    for (_, attributes), text in zip(graph.nodes(data=True), texts, strict=True):
        attributes["pattern"] = text
    return graph


def _longest_with_count(index: SuffixIndex, count: int) -> Ints:
    """For each row, the longest pattern that it shares with the next ``count - 1`` rows."""
    if count == 1:
        return index.lengths()
    longest, covered = index.shared[1:].copy(), 1
    while covered < min(count - 1, len(longest)):
        step = min(covered, count - 1 - covered)
        longest[:-step] = np.minimum(longest[:-step], longest[step:])
        covered += step
    return longest
