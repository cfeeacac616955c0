"""TR networks and maps of a source, or of several."""

from typing import TYPE_CHECKING, Literal

from m21nets.api.reading import Source, read
from m21nets.api.sources import Sources, read_many
from m21nets.errors import InputError, OptionError, check_choice, check_count
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.selection import (
    DEFAULT_NODES,
    MOTIFS_SHOWN,
    STRUCTURE_NODES,
    check_max_nodes,
)
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif
    from m21nets.score.piece import Piece
    from m21nets.transitions.graph import DiGraph, TransitionMap
    from m21nets.transitions.sharing import SharedPattern
    from m21nets.transitions.structure.graph import StructureMap

_MOTIF_NOTES = 500_000  # the search for motifs takes 2 kB a note, a network a fortieth of that
_SHARED_PATTERNS = 50


def structure_map(
    source: Sources,
    *,
    max_nodes: int = STRUCTURE_NODES,
    top: int | None = None,
    min_count: int = 2,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "StructureMap":
    """Map how a piece is built: from cells, through motifs and their variants, to its segments.

    Its patterns are cells of the TR network of steps on the staff. After the motifs come the
    figures that explain the most notes, by the greedy rule for set cover.

    Parameters
    ----------
    source
        A score, or several: a list, a folder, a glob or a name such as ``"corpus:bach"``.
    max_nodes
        The most nodes. Fewer are used if they explain most of the notes.
    top
        The most motifs to start from; by default, five in a map of 40 nodes.
    min_count
        Leave out the patterns that occur fewer times than this.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    StructureMap
        A `networkx.DiGraph` without cycles. Each node has a ``kind`` and a ``label``, and each
        edge a ``relation``: "part", from a part to its whole, or "variant".

    Examples
    --------
    >>> graph = structure_map("example:bwv847-opening", bars=(5, 13))
    >>> subject = next(node for node, label in graph.nodes(data="label") if label == "Subject")
    >>> "Lower neighbour" in [graph.nodes[part]["label"] for part in graph.predecessors(subject)]
    True
    >>> graph.occurrences(subject)[0].bar
    5
    """
    from m21nets.analysis import Analysis
    from m21nets.transitions.structure import building

    building.check_options(max_nodes, min_count, top)
    pieces = list(dict.fromkeys(read_many(source, part, bars)))
    analyses = {piece: Analysis(piece) for piece in pieces}
    motifs = analyses[pieces[0]].motifs if len(pieces) == 1 and not top else _motifs(pieces, top)
    return building.structure_map(
        pieces, motifs, lambda piece: analyses[piece].form, max_nodes, min_count, top
    )


def tr_network(
    source: Sources,
    viewpoint: ViewpointChoice = "pitch",
    *,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> TRNetwork:
    """Learn every pattern of some pieces in one transition recognition network.

    The model is Ville Turjanmaa's, from "Transition Recognition: signal level artificial neural
    network".

    Parameters
    ----------
    source
        A score, or several: a list, a folder, a glob or a name such as ``"corpus:bach"``.
    viewpoint
        What the symbols are: a name such as ``"interval"``, names joined as in
        ``"interval+duration"``, or a function from the notes of a voice to their symbols.
    key
        Overrules the local keys, for the viewpoints that use them.
    tick
        The step of the ``"grid"`` viewpoint, in quarter notes.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    TRNetwork
        It counts, locates and recognises patterns.

    Examples
    --------
    >>> network = tr_network("example:bwv847-opening")
    >>> print(*network.locate(["C5", "B4", "C5", "G4"]))
    Alto, bar 5, beat 1.5
    """
    network = TRNetwork(Viewpoint.parse(viewpoint, key, tick))
    pieces = read_many(source, part, bars)
    if not network.add(*pieces).numbers:
        raise InputError(f"{pieces[0].origin}: too short for this viewpoint; try pitch")
    return network


def transition_map(
    source: Sources | TRNetwork,
    viewpoint: ViewpointChoice | None = None,
    *,
    max_nodes: int = DEFAULT_NODES,
    top: int = MOTIFS_SHOWN,
    min_count: int = 2,
    rank: Literal["motifs", "count"] = "motifs",
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "TransitionMap":
    """Map the most telling repeats, each joined to the patterns that begin and end it.

    Parameters
    ----------
    source
        A score or several, as for `tr_network`, or a network that is already made.
    viewpoint, key, tick
        As for `tr_network`, but the viewpoint is ``"interval"`` by default.
    max_nodes
        The most nodes, up to 10,000.
    top
        The most motifs to keep.
    min_count
        Leave out the repeats and motifs that occur fewer times than this.
    rank
        With ``"motifs"``, the motifs of a score are kept first, with their variants and fragments.
        ``"count"`` goes by count and length alone, which is much quicker; so do plain sequences
        and sets of more than 500,000 notes.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    TransitionMap
        A `networkx.DiGraph` whose edges have the ``port`` "A", "B" or "AB".

    Examples
    --------
    >>> graph = transition_map(TRNetwork.from_sequences(["GEDECEDE"]))
    >>> [(graph.nodes[a]["pattern"], graph.nodes[b]["pattern"]) for a, b in graph.edges]
    [('E', 'E D E')]
    """
    from m21nets.transitions import maps

    check_choice("rank", rank, ("motifs", "count"))
    check_max_nodes(max_nodes)
    check_count("top", top)
    check_count("min_count", min_count)
    network = _network(source, viewpoint, "interval", key, tick, part, bars)
    by_motifs = rank == "motifs" and network.viewpoint and network.viewpoint.follows_voices
    motifs = _motifs(network.pieces, top if top > MOTIFS_SHOWN else None) if by_motifs else []
    return maps.transition_map(network, max_nodes, motifs, min_count, top)


def succession_graph(
    source: Sources | TRNetwork,
    viewpoint: ViewpointChoice | None = None,
    *,
    max_nodes: int | None = None,
    min_count: int = 1,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "DiGraph":
    """Make the weighted graph from each symbol to the next: pitches, or chords, or keys.

    Parameters
    ----------
    source
        A score or several, as for `tr_network`, or a network that is already made.
    viewpoint, key, tick
        As for `tr_network`.
    max_nodes
        Keep only so many of the commonest symbols; by default, all.
    min_count
        Leave out the symbols and the steps that occur fewer times than this.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    networkx.DiGraph
        Its nodes are symbols with a ``count``. An edge's ``weight`` counts its step, and its
        ``probability`` is the share of all steps from its source, kept or not.

    Examples
    --------
    >>> succession_graph("example:bwv847-opening").edges["C5", "B4"]["weight"]
    5
    """
    from m21nets.transitions import succession

    check_count("min_count", min_count)
    if max_nodes is not None:
        check_count("max_nodes", max_nodes)
    network = _network(source, viewpoint, "pitch", key, tick, part, bars)
    return succession.succession_graph(network, max_nodes, min_count)


def shared_patterns(
    first: Source,
    second: Source,
    viewpoint: ViewpointChoice = "interval",
    *,
    min_length: int = 3,
    top: int | None = None,
    limit: int = _SHARED_PATTERNS,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "list[SharedPattern]":
    """Find the longest patterns that two pieces have in common.

    Parameters
    ----------
    first, second
        The two pieces.
    viewpoint
        As for `tr_network`.
    min_length
        The fewest symbols in a pattern.
    top, limit
        The most patterns to give, under either name.
    part
        Only this part of each: its name or its number from 1, or a list of them.
    bars
        Only this bar of each, or these from ``(first, last)``.

    Returns
    -------
    list of SharedPattern
        Longest first, each with its places in either piece. None is a part of another.

    Examples
    --------
    >>> shared_patterns("corpus:bach/bwv66.6", "corpus:bach/bwv269", top=1)[0].pattern
    (-2, -1, -2, 2, 1)
    """
    pieces = [read(source, part=part, bars=bars) for source in (first, second)]
    network = tr_network(pieces, viewpoint)
    return network.shared(pieces[0], pieces[1], min_length=min_length, top=top, limit=limit)


def _motifs(pieces: "list[Piece]", top: int | None) -> "list[Motif]":
    from m21nets.motifs.finding import find_motifs
    from m21nets.repeats.sections import find_repeats

    searchable = 0 < sum(map(len, pieces)) <= _MOTIF_NOTES
    return find_motifs(find_repeats(pieces), top=top) if searchable else []


def _network(
    source: Sources | TRNetwork,
    viewpoint: ViewpointChoice | None,
    default: str,
    key: Key | str | None,
    tick: float | None,
    part: PartChoice | None,
    bars: BarRange | None,
) -> TRNetwork:
    if not isinstance(source, TRNetwork):
        chosen = default if viewpoint is None else viewpoint
        return tr_network(source, chosen, key=key, tick=tick, part=part, bars=bars)
    if any(option is not None for option in (viewpoint, key, tick, part, bars)):
        raise OptionError("a network is already made: give its viewpoint and range to tr_network")
    return source
