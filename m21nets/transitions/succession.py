"""The plain weighted graph from each symbol to the next."""

import networkx as nx
import numpy as np

from m21nets.errors import InputError
from m21nets.sequences.suffixes import END
from m21nets.transitions.graph import DiGraph
from m21nets.transitions.network import TRNetwork


def succession_graph(
    network: TRNetwork, max_nodes: int | None = None, min_count: int = 1
) -> DiGraph:
    """Nodes are symbols; an edge's `weight` counts how often its target follows its source."""
    index = network.index
    inputs, symbols = index.input_cells(), network.symbols
    if None in symbols:
        raise InputError("None cannot be a node of a graph; use another symbol, such as 'rest'")
    show = network.viewpoint.text if network.viewpoint else str
    graph: DiGraph = nx.DiGraph()
    commonest = np.argsort(-inputs.occurrences, kind="stable")[:max_nodes]
    for cell in np.sort(commonest[inputs.occurrences[commonest] >= min_count]).tolist():
        symbol = symbols[cell]
        graph.add_node(symbol, label=show(symbol), count=int(inputs.occurrences[cell]))
    by_code = dict(zip(index.text[index.suffixes[inputs.row]].tolist(), symbols, strict=True))
    inside = (index.text[:-1] != END) & (index.text[1:] != END)
    sources, base = index.text[:-1][inside].astype(np.int64), index.last_code + 1
    leaving = np.bincount(sources).tolist()
    pairs, weights = np.unique(sources * base + index.text[1:][inside], return_counts=True)
    for pair, weight in zip(pairs.tolist(), weights.tolist(), strict=True):
        source, target = divmod(pair, base)
        if weight >= min_count and by_code[source] in graph and by_code[target] in graph:
            share = weight / leaving[source]
            graph.add_edge(by_code[source], by_code[target], weight=weight, probability=share)
    return graph
