"""Everything that m21nets finds in one piece."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from m21nets.composites.tonal import tonal_composite, turn_to_tonic
from m21nets.display import Displayable
from m21nets.keys.finding import FoundKey, find_key
from m21nets.keys.local import KeySpan, local_keys
from m21nets.keys.methods import DEFAULT_METHOD, load_method
from m21nets.score.arrays import Floats
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.motifs.finding import find_motifs, find_sections
from m21nets.transitions.motifs.results import Motif
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.selection import DEFAULT_NODES, check_max_nodes
from m21nets.transitions.viewpoints.viewpoint import INTERVALS, Viewpoint

if TYPE_CHECKING:
    from m21nets.transitions.graph import TransitionMap


@dataclass(frozen=True, eq=False)
class Analysis(Displayable):
    """The analyses of a piece, each computed when it is first asked for."""

    piece: Piece
    viewpoint: Viewpoint = INTERVALS
    max_nodes: int = DEFAULT_NODES
    method: str = DEFAULT_METHOD
    given_key: Key | None = None  # overrules the found key

    def __post_init__(self) -> None:
        check_max_nodes(self.max_nodes)
        load_method(self.method)
        self.piece.require_notes()

    @cached_property
    def key(self) -> FoundKey:
        """The key and mode."""
        if self.given_key:
            return FoundKey(self.given_key.tpc, self.given_key.mode)
        return find_key(self.piece, method=self.method)

    @cached_property
    def local_keys(self) -> list[KeySpan]:
        """The keys that the piece passes through."""
        return local_keys(self.piece)

    @cached_property
    def tonal_composite(self) -> Floats:
        """The share of each pitch class by duration, C first."""
        return tonal_composite(self.piece)

    @cached_property
    def modal_composite(self) -> Floats:
        """The same, tonic first."""
        return turn_to_tonic(self.tonal_composite, self.key.tonic_pc)

    @cached_property
    def motifs(self) -> list[Motif]:
        """The motifs, best first."""
        return find_motifs([self.piece])

    @cached_property
    def sections(self) -> list[Motif]:
        """Whole passages that are repeated."""
        return find_sections([self.piece])

    @cached_property
    def network(self) -> TRNetwork:
        """The TR network from the chosen viewpoint."""
        return TRNetwork(self.viewpoint).add(self.piece)

    @cached_property
    def map(self) -> "TransitionMap":
        """The readable part of the network; empty if no voice is long enough for a symbol."""
        from m21nets.transitions.graph import TransitionMap
        from m21nets.transitions.maps import transition_map

        if not self.network.numbers:
            return TransitionMap()
        return transition_map(self.network, self.max_nodes, self.motifs)

    def __repr__(self) -> str:
        return f"<Analysis of {self.piece.name!r}: {self.key}>"
