"""The transition map: the readable part of a network."""

from collections.abc import Sequence

import numpy as np

from m21nets.errors import InputError
from m21nets.motifs.results import Motif
from m21nets.numeric.arrays import Ints
from m21nets.sequences.suffixes import Cells, SuffixIndex
from m21nets.transitions.graph import TransitionMap
from m21nets.transitions.labels import (
    PLACES_LISTED,
    Labeller,
    bar_text,
    distinct,
    listing,
    motif_names,
    numbered,
)
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.selection import (
    DEFAULT_NODES,
    MOTIFS_SHOWN,
    Choice,
    check_max_nodes,
    choose_cells,
)


def transition_map(
    network: TRNetwork,
    max_nodes: int = DEFAULT_NODES,
    motifs: Sequence[Motif] = (),
    min_count: int = 2,
    top: int = MOTIFS_SHOWN,
) -> TransitionMap:
    """The chosen cells, each linked to its longest kept prefix (A) and suffix (B)."""
    check_max_nodes(max_nodes)
    if not network.index.last_code:
        raise InputError("the network is empty; give it some symbols first")
    motifs = [motif for motif in motifs if len(motif.occurrences) >= min_count][:top]
    choices = choose_cells(network, motifs, max_nodes, min_count)
    cells = Cells(*np.array([choice[:3] for choice in choices]).T)
    graph = TransitionMap.of(network, cells, *_links(network.index, cells))
    labeller, several = Labeller(network), _has_several_pieces(network)
    names = _names(choices, motifs)
    labels, hints = [], []
    for node, choice in enumerate(choices):
        positions = graph.positions(node, PLACES_LISTED)
        places = network.places_at(positions, choice.length)
        attributes, first = graph.nodes[node], places[0]
        attributes["pattern"] = labeller.pattern(positions[0], choice.length)
        labels.append(labeller.label(positions[0], choice.length, first))
        hints.append(bar_text(first.piece, first.start) if first.piece else "")
        attributes["role"], attributes["motif"] = choice.role, choice.motif
        if choice.role == "motif":
            entries = motifs[choice.motif - 1].occurrences
            attributes["entries"] = len(entries)
            attributes["first_entry"] = bar_text(entries[0].piece, entries[0].start)
        if node in names:
            attributes["name"] = names[node]
        texts = [f"{p.piece.name}: {p}" if several and p.piece else str(p) for p in places]
        attributes["where"] = listing(texts, choice.occurrences - len(texts))
        if first.piece is not None:
            part = "all" if first.part is None else first.piece.parts[first.part]
            attributes.update(piece=first.piece.name, part=part, bar=first.bar, beat=first.beat)
            attributes.update(seconds=first.piece.seconds(first.start), metred=first.piece.metred)
    for node, label in enumerate(distinct(labels, hints)):
        graph.nodes[node]["label"] = label
    return graph


def _names(choices: Sequence[Choice], motifs: Sequence[Motif]) -> dict[int, str]:
    """A different name for each node that is a motif or a variant."""
    of_motifs, names = motif_names(motifs), {}
    for node, choice in enumerate(choices):
        if choice.role == "motif":
            names[node] = of_motifs[choice.motif - 1]
        elif choice.role == "variant":
            names[node] = f"{of_motifs[choice.motif - 1]}: {choice.kind}"
    return dict(zip(names, numbered(list(names.values())), strict=True))


def _has_several_pieces(network: TRNetwork) -> bool:
    """Without listing them all, since a corpus has a great many."""
    pieces = (line.piece for line in network.lines if line)
    first = next(pieces, None)
    return any(piece is not first for piece in pieces)


def _links(index: SuffixIndex, cells: Cells) -> tuple[Ints, Ints]:
    """For cells in order of length, the last shorter one that begins each, and that ends each."""
    a, b = np.full((2, len(cells.row)), -1)
    stops = cells.row + cells.occurrences
    for node, shorter in enumerate(np.searchsorted(cells.length, cells.length).tolist()):
        if shorter:
            start = index.suffixes[cells.row[node]]
            for links, at in ((a, start), (b, start + cells.length[node] - cells.length[:shorter])):
                rows = index.rows[at]
                fitting = (cells.row[:shorter] <= rows) & (rows < stops[:shorter])
                links[node] = np.flatnonzero(fitting)[-1]
    return a, b
