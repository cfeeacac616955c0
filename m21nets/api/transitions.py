"""TR networks and maps of a source, or of a list of sources.

A `viewpoint` is a name such as ``"interval"``, names joined as in ``"interval+duration"``, or a
function from the notes of a voice to their symbols. `key` overrules the local keys for the
viewpoints that use them, and `tick` the step of the ``"grid"``, in quarter notes.
"""

from typing import TYPE_CHECKING, Literal

from m21nets.api.reading import Source, read
from m21nets.api.sources import Sources, read_many
from m21nets.errors import InputError, OptionError, check_choice
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.selection import DEFAULT_NODES
from m21nets.transitions.viewpoints.viewpoint import Viewpoint, ViewpointChoice

if TYPE_CHECKING:
    from m21nets.transitions.graph import DiGraph, TransitionMap
    from m21nets.transitions.sharing import SharedPattern

_MOTIF_NOTES = 500_000  # the search for motifs takes 2 kB a note, a network a fortieth of that


def tr_network(
    source: Sources,
    viewpoint: ViewpointChoice = "pitch",
    *,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> TRNetwork:
    """One network of every piece in the sources.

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
    source: "Sources | TRNetwork",
    viewpoint: ViewpointChoice | None = None,
    *,
    max_nodes: int = DEFAULT_NODES,
    rank: Literal["motifs", "count"] = "motifs",
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "TransitionMap":
    """The input cells and the most telling repeats, by default on intervals.

    For scores the motifs are kept first, with their variants and fragments. ``rank="count"`` goes
    by count and length alone, which is much quicker; so do plain sequences and sets of more than
    500,000 notes.

    >>> graph = transition_map(TRNetwork.from_sequences(["GEDECEDE"]))
    >>> [(graph.nodes[a]["pattern"], graph.nodes[b]["pattern"]) for a, b in graph.edges]
    [('E', 'E D E')]
    """
    from m21nets.motifs.finding import find_motifs
    from m21nets.repeats.sections import find_repeats
    from m21nets.transitions import maps

    check_choice("rank", rank, ("motifs", "count"))
    network = _network(source, viewpoint, "interval", key, tick, part, bars)
    by_motifs = rank == "motifs" and network.viewpoint and network.viewpoint.follows_voices
    notes = sum(map(len, network.pieces))
    with_motifs = by_motifs and 0 < notes <= _MOTIF_NOTES
    motifs = find_motifs(find_repeats(network.pieces)) if with_motifs else []
    return maps.transition_map(network, max_nodes, motifs)


def succession_graph(
    source: "Sources | TRNetwork",
    viewpoint: ViewpointChoice | None = None,
    *,
    key: Key | str | None = None,
    tick: float | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> "DiGraph":
    """The weighted graph from each symbol to the next: pitches by default, or chords, or keys.

    >>> succession_graph("example:bwv847-opening").edges["C5", "B4"]["weight"]
    5
    """
    from m21nets.transitions import succession

    return succession.succession_graph(_network(source, viewpoint, "pitch", key, tick, part, bars))


def shared_patterns(
    first: Source,
    second: Source,
    viewpoint: ViewpointChoice = "interval",
    *,
    min_length: int = 3,
    limit: int = 50,
) -> "list[SharedPattern]":
    """The longest patterns that two pieces have in common, with their places in each."""
    pieces = read(first), read(second)
    return tr_network(pieces, viewpoint).shared(*pieces, min_length=min_length, limit=limit)


def _network(
    source: "Sources | TRNetwork",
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
