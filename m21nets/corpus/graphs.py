"""The graphs of a corpus, and its index."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import networkx as nx

from m21nets.corpus.index import IndexWriter, interval_text
from m21nets.corpus.links import fingerprint, strongest_links
from m21nets.corpus.store import Store
from m21nets.corpus.tables import Entry, Row
from m21nets.errors import InputError
from m21nets.export.graphml import write_graphml
from m21nets.export.palette import key_color
from m21nets.export.styles import Graph
from m21nets.numeric.arrays import Ints
from m21nets.score.key import Key
from m21nets.score.packing import piece_from_bytes
from m21nets.transitions.graph import TransitionMap
from m21nets.transitions.maps import transition_map
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.succession import succession_graph
from m21nets.transitions.viewpoints.viewpoint import Viewpoint

MAP_NOTES = 10_000_000  # a larger corpus is mapped from an even sample of its pieces
_LABEL_CHARACTERS = 28


def write_key_changes(key_sequences: list[list[str]], path: Path) -> None:
    """Keys, joined by how often the music moves from one to the other."""
    graph = succession_graph(TRNetwork().add(*key_sequences))
    for key, attributes in graph.nodes(data=True):
        attributes["color"] = key_color(Key.parse(key))
    write_graphml(graph, path)


def write_patterns(
    pieces: Sequence[Row],
    entries: Sequence[Entry],
    store: Store,
    index: IndexWriter,
    folder: Path,
    viewpoint: Viewpoint,
    max_nodes: int,
) -> int:
    """Fill the index and write both graphs, opening each piece once; gives the pieces mapped."""
    total = sum(row["notes"] for row in pieces)
    stride = -(-total // MAP_NOTES)
    network, fingerprints = TRNetwork(viewpoint), []
    for number, row in enumerate(pieces):
        piece = piece_from_bytes(store.notes(entries[row["id"] - 1].key), row["path"])
        text = interval_text(piece)
        index.add(piece, text, {name: row[name] for name in ("id", "path", "piece", "title")})
        fingerprints.append(fingerprint(text, total))
        if number % stride == 0:
            with suppress(InputError):  # too fine for a grid, say; the other results stand
                network.add(piece)
    graph = transition_map(network, max_nodes) if network.numbers else TransitionMap()
    write_graphml(graph, folder / "map.graphml")
    mapped = len(network.pieces)
    del graph, network
    write_graphml(_piece_graph(pieces, fingerprints), folder / "pieces.graphml")
    return mapped


def _piece_graph(pieces: Sequence[Row], fingerprints: list[Ints]) -> Graph:
    graph: Graph = nx.Graph()
    for row in pieces:
        attributes = {name: row.get(name) for name in ("path", "piece", "title", "composer", "key")}
        if attributes["key"]:
            attributes["color"] = key_color(Key.parse(row["key"]))
        label = (row["title"] or Path(row["path"]).stem)[:_LABEL_CHARACTERS]
        graph.add_node(row["id"], label=label, count=row["notes"], **attributes)
    for one, other, shared, weight in strongest_links(fingerprints):
        graph.add_edge(pieces[one]["id"], pieces[other]["id"], weight=weight, shared=shared)
    return graph
