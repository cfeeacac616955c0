"""What a corpus run makes of all its pieces together: the index, families and three graphs."""

import math
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from m21nets.corpus.index.files import IndexWriter, open_shards
from m21nets.corpus.index.melody import Melodies
from m21nets.corpus.index.shard import SHARD_NOTES, ShardBuilder
from m21nets.corpus.kept import KeptPiece, KeptPieces
from m21nets.corpus.similarity.families import Nearest, find_families, nearest_pieces
from m21nets.errors import InputError
from m21nets.export.graphml import write_graphml, write_graphml_rows
from m21nets.export.palette import FAINT, MUTED, NEUTRAL, behind_text, key_color
from m21nets.export.styles import family_styles
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.key import Key
from m21nets.transitions.graph import TransitionMap
from m21nets.transitions.labels import short_title
from m21nets.transitions.maps import transition_map
from m21nets.transitions.network import TRNetwork
from m21nets.transitions.succession import succession_graph
from m21nets.transitions.viewpoints.lines import Line
from m21nets.transitions.viewpoints.viewpoint import Viewpoint

# A corpus past either limit is mapped from an even sample of its pieces.
MAP_NOTES, MAP_PIECES = 10_000_000, 5_000
LISTED = 5  # nearest pieces of each
_SHARED_INTERVALS = 7  # eight notes: rare enough to mean something
_PIECE_ATTRIBUTES = {
    **dict.fromkeys(["path", "title", "composer", "key"], "string"),
    **dict.fromkeys(["piece", "count", "family"], "long"),
}
_PIECES_HELD = 32


class Patterns(NamedTuple):
    """What the tables and the report take from `write_patterns`; arrays have a row a piece."""

    mapped: int  # the pieces in map.graphml
    family: Ints  # from 1, the largest first
    nearest: Ints  # the ids of the most alike pieces, or 0 where there are no more
    scores: Floats

    def nearest_of(self, index: int) -> list[tuple[int, float]]:
        """The id and score of each piece that is most like one."""
        pairs = zip(self.nearest[index].tolist(), self.scores[index].tolist(), strict=True)
        return [(other, round(score, 3)) for other, score in pairs if other]


def write_key_changes(pieces: KeptPieces, path: Path) -> None:
    """Keys, joined by how often the music moves from one to the other."""
    sequences = ([span["key"] for span in kept.rows("local_keys")] for kept in pieces)
    graph = succession_graph(TRNetwork().add_views((keys, None) for keys in sequences))
    for key, attributes in graph.nodes(data=True):
        attributes["color"] = behind_text(_color(key))
    write_graphml(graph, path)


def write_patterns(
    pieces: KeptPieces, private: Path, folder: Path, viewpoint: Viewpoint, max_nodes: int
) -> Patterns:
    """Write the index in `private`, and ``map.graphml`` and ``pieces.graphml`` in `folder`."""
    index, builder, sample = IndexWriter(private), ShardBuilder(), _MapSample(viewpoint, pieces)
    stride = math.ceil(max(pieces.total_notes / MAP_NOTES, len(pieces) / MAP_PIECES))
    for number, kept in enumerate(pieces):
        _add_to_shard(builder, kept)
        if builder.size >= SHARD_NOTES or number == len(pieces) - 1:
            index.write(builder)
            builder = ShardBuilder()
        if number % stride == 0:
            with suppress(InputError):  # too fine for a grid, say; the other results stand
                sample.add(number, kept)
    index.finish()
    related = _relate(pieces, private, folder / "pieces.graphml")
    # The map comes last, since a networkx graph keeps its memory until it is collected.
    graph = transition_map(sample.network, max_nodes) if sample.size else TransitionMap()
    write_graphml(graph, folder / "map.graphml")
    return Patterns(sample.size, *related)


def _relate(pieces: KeptPieces, private: Path, path: Path) -> tuple[Ints, Ints, Floats]:
    """Write the graph of pieces; gives their families, and the ids and scores of their nearest."""
    melodies = Melodies.join(shard.melodies() for shard in open_shards(private))
    nearest = nearest_pieces(melodies)
    family = find_families(melodies, nearest)
    _write_pieces(pieces, melodies, nearest, family, path)
    ids = np.append(pieces.ids, np.int32(0))
    return family, ids[nearest.pieces[:, :LISTED]], nearest.scores[:, :LISTED].copy()


def _add_to_shard(builder: ShardBuilder, kept: KeptPiece) -> None:
    piece = kept.piece
    keys = [(span["start"], Key.parse(span["key"])) for span in kept.rows("local_keys")]
    if not keys and "key" in kept.row:
        keys = [(0.0, Key.parse(kept.row["key"]))]
    builder.start(piece, kept.row)
    builder.add_notes(piece, keys)
    builder.add_melody(piece)
    if "harmony" in kept.analyses:
        builder.add_chords(piece, kept.rows("harmonies"))


@dataclass(frozen=True, slots=True)
class _KeptLine:
    """Stands for a `Line` whose notes stay in the store, since a map cites only a few pieces."""

    lines_of: Callable[[int], list[Line]]
    number: int  # of its piece among the kept ones
    sequence: int  # among those of its piece

    def __getattr__(self, name: str) -> Any:
        return getattr(self.lines_of(self.number)[self.sequence], name)


class _MapSample:
    """The network of the pieces that are mapped, which holds their symbols but not their notes."""

    def __init__(self, viewpoint: Viewpoint, pieces: KeptPieces) -> None:
        @lru_cache(_PIECES_HELD)
        def lines_of(number: int) -> list[Line]:
            kept = pieces[number]
            return [line for _, line in viewpoint.view(kept.piece, kept.tonality)]

        self.network, self.size = TRNetwork(viewpoint), 0
        self._viewpoint, self._lines_of = viewpoint, lines_of

    def add(self, number: int, kept: KeptPiece) -> None:
        """Learn a piece, given with its place among the kept ones."""
        views = list(self._viewpoint.view(kept.piece, kept.tonality))
        self.network.add_views(
            (symbols, cast(Line, _KeptLine(self._lines_of, number, sequence)))
            for sequence, (symbols, _) in enumerate(views)
        )
        self.size += bool(views)


def _write_pieces(
    pieces: KeptPieces, melodies: Melodies, nearest: Nearest, family: Ints, path: Path
) -> None:
    """Pieces in clusters by family, written without a graph of them all in memory."""
    labels, counts, colors = [], array("q"), []
    for kept in pieces:
        labels.append(short_title(kept.row["title"] or Path(kept.entry.source).name))
        counts.append(kept.row["notes"])
        colors.append(_color(kept.row.get("key")))
    styles = family_styles(labels, counts, family, colors)
    nodes = (
        (kept.id, style, kept.row | {"count": kept.row["notes"], "family": number})
        for kept, style, number in zip(pieces, styles, family, strict=True)
    )
    edges = _edges(pieces, melodies, nearest, family)
    write_graphml_rows(path, _PIECE_ATTRIBUTES, nodes, {"shared": "long"}, edges)


@cache
def _color(key: str | None) -> str:
    return key_color(Key.parse(key)) if key else NEUTRAL


def _edges(
    pieces: KeptPieces, melodies: Melodies, nearest: Nearest, family: Ints
) -> Iterator[tuple[int, int, float, dict[str, Any]]]:
    def runs(number: int) -> set[bytes]:
        start, stop = melodies.edges[number : number + 2]
        intervals = np.diff(melodies.notes["pitch"][start:stop]).tobytes()
        starts = range(len(intervals) - _SHARED_INTERVALS + 1)
        return {intervals[at : at + _SHARED_INTERVALS] for at in starts}

    for one, other, score in zip(*nearest.links(LISTED), strict=True):
        color = MUTED if family[one] == family[other] else FAINT
        attributes = {"shared": len(runs(one) & runs(other)), "color": color}
        yield pieces.ids[one], pieces.ids[other], round(float(score), 3), attributes
