"""Where to search: the results of corpus runs and any other sources, all as shards."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from m21nets.corpus.folder import PRIVATE, results_folder
from m21nets.corpus.index.files import open_shards
from m21nets.corpus.index.shard import SHARD_NOTES, Shard, ShardBuilder
from m21nets.errors import InputError
from m21nets.score.excerpt import BarRange, PartChoice, bar_range
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    from m21nets.api.reading import Source
    from m21nets.corpus.run import CorpusRun

type Where = Source | CorpusRun | Iterable[Source | CorpusRun]

_ANALYSIS_OF = {"degree": "keys", "numeral": "harmony"}  # that a column needs besides patterns
_OF_ALL_PARTS = ("numeral", "melody")


def shards_of(
    where: Where, column: str, part: PartChoice | None = None, bars: BarRange | None = None
) -> Iterator[Shard]:
    """Shards that have a column. Scores are cut to `part` and `bars`; an index stays whole."""
    from m21nets.api.sources import listed

    places, ids = listed(cast(Any, where)), count(1)
    if not places:
        raise InputError("nowhere to look: give a folder of results, or some scores")
    for results, group in groupby(places, results_folder):
        if results is None:
            yield from _read(_named_pieces(group, part, bars), column, ids)
        else:
            yield from _indexed(results, column, part, bars)


def chosen_parts(parts: Mapping[str, str], choice: PartChoice) -> set[int]:
    """Those parts in a `Shard.about` that are chosen by name or by number."""
    wanted = choice if isinstance(choice, list | tuple | range) else [choice]
    words = {str(part).strip().casefold() for part in wanted}
    return {int(number) for number, name in parts.items() if words & {number, name.casefold()}}


def _indexed(
    results: Path, column: str, part: PartChoice | None, bars: BarRange | None
) -> list[Shard]:
    if bars is not None:
        bar_range(bars)  # refuse a wrong one even if nothing is found
    if (part is not None and column in _OF_ALL_PARTS) or (bars is not None and column == "melody"):
        raise InputError(
            f"{results}: holds the chords and the main melodies of whole pieces only; "
            "for an excerpt, give the scores"
        )
    shards = open_shards(results / PRIVATE)
    if not all(column in shard.names for shard in shards):
        analyses = " and ".join(filter(None, ["patterns", _ANALYSIS_OF.get(column)]))
        raise InputError(
            f"{results}: its index lacks what this needs; run `m21nets corpus PATH -o "
            f"{results}` again, with {analyses} among its analyses"
        )
    pieces = (about for shard in shards for about in shard.about().values())
    if part is not None and not any(chosen_parts(about["parts"], part) for about in pieces):
        raise InputError(f"{results}: no piece has the part {part!r}; give a name or a number")
    return shards


def _named_pieces(
    sources: Iterable["Source"], part: PartChoice | None, bars: BarRange | None
) -> Iterator[tuple[Piece, str, int]]:
    """Each piece with its path and its number, as a corpus run would give them."""
    from m21nets.api.sources import is_collection, iter_pieces
    from m21nets.readers.files import file_and_number

    for source in sources:
        is_name = isinstance(source, str) and source.startswith(("corpus:", "example:"))
        name = file_and_number(str(source))[0] if is_name and not is_collection(source) else None
        for piece in iter_pieces(source, part, bars):
            path, number = file_and_number(piece.origin)
            if name:
                path = name.removesuffix(suffix := Path(path).suffix) + suffix
            yield piece, path, number or 1


def _read(
    pieces: Iterable[tuple[Piece, str, int]], column: str, ids: Iterator[int]
) -> Iterator[Shard]:
    builder = ShardBuilder()
    for piece, path, number in pieces:
        piece.require_notes()
        row = {"id": next(ids), "path": path, "piece": number, "title": piece.title}
        builder.start(piece, row)
        _FILL.get(column, ShardBuilder.add_notes)(builder, piece)
        if builder.size >= SHARD_NOTES:
            yield builder.shard()
            builder = ShardBuilder()
    if builder.size:
        yield builder.shard()


def _add_degrees(builder: ShardBuilder, piece: Piece) -> None:
    from m21nets.analysis import Analysis

    builder.add_notes(piece, [(span.start, span.key) for span in Analysis(piece).local_keys])


def _add_chords(builder: ShardBuilder, piece: Piece) -> None:
    from m21nets.analysis import Analysis

    builder.add_chords(piece, [chord.to_dict() for chord in Analysis(piece).harmonies])


_FILL: dict[str, Callable[[ShardBuilder, Piece], None]] = {
    "degree": _add_degrees,
    "numeral": _add_chords,
    "melody": ShardBuilder.add_melody,
}
