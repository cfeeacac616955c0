"""``m21nets map``"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json

if TYPE_CHECKING:
    from m21nets.export.styles import Graph
    from m21nets.transitions.network import TRNetwork


@click.command("map")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    required=True,
    help="Ending in .graphml or .gexf for Gephi, or in .svg, .png or .pdf for a picture.",
)
@options.viewpoint
@options.max_nodes
@click.option(
    "--rank",
    type=click.Choice(["motifs", "count"]),
    default="motifs",
    help="Keep the motifs first, or go by count and length alone.",
)
@click.option("--top", type=int, metavar="N", help="Keep at most this many motifs.")
@click.option("--min-count", type=int, metavar="N", help="Leave out what occurs fewer times.")
@click.option(
    "--structure", is_flag=True, help="Map how the piece is built, from cells to its form."
)
@click.option("--plain", is_flag=True, help="Make the weighted graph from symbol to next symbol.")
@options.part
@options.bars
@options.key
@options.tick
@options.quantize
@click.option(
    "--as",
    "unit",
    type=click.Choice(["words", "letters", "numbers"]),
    help="The sources are not scores but UTF-8 text, or numbers one to a line.",
)
@click.option("--step", type=float, help="With --as numbers: round to multiples of this.")
@click.option("--changes", is_flag=True, help="With --as numbers: use their differences.")
@options.as_json
def command(
    sources: tuple[str, ...],
    output: Path,
    viewpoint: str | None,
    max_nodes: int,
    rank: Literal["motifs", "count"],
    top: int | None,
    min_count: int | None,
    structure: bool,
    plain: bool,
    part: options.Parts,
    bars: options.Bars,
    key: str | None,
    tick: float | None,
    quantize: float | None,
    unit: Literal["words", "letters", "numbers"] | None,
    step: float | None,
    changes: bool,
    as_json: bool,
) -> None:
    """Write one map of all the sources: the transition map, or the structure map.

    \b
    m21nets map example:bwv847-fugue --structure -o fugue.png
    m21nets map example:bwv847-fugue -o fugue.graphml
    m21nets map chorale.krn --plain --viewpoint chord -o chords.png
    m21nets map poem.txt --as words -o poem.svg
    """
    from m21nets.api.graphs import graph_writer
    from m21nets.api.transitions import structure_map, succession_graph, tr_network, transition_map
    from m21nets.cli.sources import Batch

    context = click.get_current_context()
    sizes = {"max_nodes": max_nodes, "rank": rank, "top": top, "min_count": min_count}
    # Each kind of map has defaults of its own, so only what was typed is passed on.
    pruning: dict[str, Any] = {
        name: value
        for name, value in sizes.items()
        if context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
    }
    if unit and (viewpoint or part or bars or key or tick or quantize):
        raise click.UsageError("--as does not go with the options for scores, such as --viewpoint")
    if unit != "numbers" and (step is not None or changes):
        raise click.UsageError("--step and --changes go with --as numbers")
    if plain and pruning.keys() & {"rank", "top"}:
        raise click.UsageError("--plain shows no motifs, so it takes no --rank or --top")
    if structure and (plain or unit or viewpoint or key or tick or "rank" in pruning):
        raise click.UsageError(
            "--structure follows the steps of a score's voices, so it takes no --plain, --as, "
            "--viewpoint, --key, --tick or --rank"
        )
    write = graph_writer(output)
    make: Callable[..., Graph] = (
        structure_map if structure else succession_graph if plain else transition_map
    )
    if unit:
        graph = make(_plain_network(sources, unit, step, changes), **pruning)
    else:
        batch = Batch(sources, part, bars, quantize)
        pieces = batch.pieces()
        batch.finish()  # a map that lacked a source would look complete
        viewpoint = viewpoint or ("pitch" if plain else "interval")
        music = pieces if structure else tr_network(pieces, viewpoint, key=key, tick=tick)
        graph = make(music, **pruning)
    write(graph, output)
    if as_json:
        say_json({"file": str(output), "nodes": len(graph), "edges": graph.size()})
    else:
        say(f"{output}: {len(graph)} nodes, {graph.size()} edges")


def _plain_network(
    paths: tuple[str, ...],
    unit: Literal["words", "letters", "numbers"],
    step: float | None,
    changes: bool,
) -> "TRNetwork":
    from m21nets.readers.text_files import read_numbers, read_text
    from m21nets.transitions.network import TRNetwork
    from m21nets.transitions.series import many_series_symbols, text_sequences

    if unit == "numbers":
        return TRNetwork().add(*many_series_symbols(list(map(read_numbers, paths)), step, changes))
    return TRNetwork().add(*(s for path in paths for s in text_sequences(read_text(path), unit)))
