"""The succession graph of each group, its statistics, and the graph of their differences."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np

from m21nets.corpus.comparison.counting import Codes, Counts, Sample, codes_of, pattern_label
from m21nets.export.palette import CATEGORIES, behind_text
from m21nets.numeric.arrays import Floats
from m21nets.transitions.graph import DiGraph
from m21nets.transitions.network import TRNetwork

_PATH_SOURCES = 200  # paths are measured from the commonest symbols, which bounds the time
_EDGES_PER_NODE = 2


def network_statistics(graph: DiGraph) -> dict[str, Any]:
    """The usual measures of a succession graph. All but the entropy ignore weights and loops."""
    simple: DiGraph = nx.DiGraph([edge for edge in graph.edges if edge[0] != edge[1]])
    simple.add_nodes_from(graph)
    sources = Counter(dict(graph.nodes(data="count"))).most_common(_PATH_SOURCES)
    distances = Counter(
        steps
        for source, _ in sources
        for steps in nx.single_source_shortest_path_length(simple, source).values()
        if steps
    )
    moves = [edge for _, _, edge in graph.edges(data=True)]
    bits = sum(-edge["weight"] * math.log2(edge["probability"]) for edge in moves)
    return {
        "nodes": len(graph),
        "edges": graph.size(),
        "density": float(nx.density(simple)),
        "mean_degree": simple.size() / len(simple),
        "reciprocity": nx.overall_reciprocity(simple) if simple.size() else 0.0,
        "clustering": nx.average_clustering(simple.to_undirected()),
        "mean_path": sum(steps * n for steps, n in distances.items()) / max(distances.total(), 1),
        "diameter": max(distances, default=0),
        "entropy": bits / max(graph.size("weight"), 1),
    }


def group_color(number: int) -> str:
    """The colour of a group in the graph and on the page."""
    return CATEGORIES[number % len(CATEGORIES)]


def difference_graph(
    network: TRNetwork, sample: Sample, counts: Counts, q: Floats, names: Sequence[str], nodes: int
) -> DiGraph:
    """The moves whose rates differ most, each coloured by the group that makes it most.

    Every piece counts alike. A rate is in percent of a piece's symbols, and an edge's weight is
    its group's rate less that of all other pieces.
    """
    sizes = sample.sizes
    rates = 100 * counts.rates / sizes
    others = 100 * (counts.rates.sum(axis=1, keepdims=True) - counts.rates) / (sizes.sum() - sizes)
    leader, excess = (rates - others).argmax(axis=1), (rates - others).max(axis=1)

    def by_codes(length: int) -> dict[Codes, int]:
        """The rows of the patterns of a length, those that differ most first."""
        rows = np.flatnonzero(counts.cells.length == length)
        rows = rows[np.argsort(-excess[rows], kind="stable")]
        return {codes_of(network.index, counts.cells, row): row for row in rows.tolist()}

    def label(row: int) -> str:
        return pattern_label(network, counts.cells, row)

    def attributes(row: int) -> dict[str, Any]:
        group = int(leader[row])
        return {
            "group": names[group],
            "color": group_color(group),
            "difference": round(float(excess[row]), 4),
            "q": float(q[row, group]),
            "count": int(counts.cells.occurrences[row]),
            **{f"rate in {n}": round(float(r), 4) for n, r in zip(names, rates[row], strict=True)},
        }

    graph: DiGraph = nx.DiGraph()
    symbol_rows = by_codes(1)
    for pair, row in by_codes(2).items():
        edge = attributes(row)
        if not edge["difference"] > 0 or graph.size() >= _EDGES_PER_NODE * nodes:
            break
        # A symbol has one node, however this pair spells it.
        ends = [symbol_rows[code,] for code in pair]
        new = [end for end in dict.fromkeys(ends) if label(end) not in graph]
        if len(graph) + len(new) <= nodes:
            for end in new:
                node = attributes(end)
                node["color"] = behind_text(node["color"])
                graph.add_node(label(end), label=label(end), **node)
            graph.add_edge(*map(label, ends), weight=edge["difference"], **edge)
    return graph
