"""``m21nets analyze``"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json

if TYPE_CHECKING:
    from m21nets.analysis import Analysis
    from m21nets.score.piece import Piece

_LISTED = 8


@click.command("analyze")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default="m21nets-output",
    help="The folder for the results; with several pieces, a folder in it for each.",
)
@options.part
@options.bars
@options.key
@options.method
@options.modes
@options.sensitivity
@options.viewpoint
@options.max_nodes
@options.tick
@options.quantize
@click.option(
    "--engrave/--no-engrave",
    default=None,
    help="Engrave the score in the report.  [default: if verovio is installed and it is quick]",
)
@options.as_json
def command(
    sources: tuple[str, ...],
    output: Path,
    part: options.Parts,
    bars: options.Bars,
    viewpoint: str | None,
    quantize: float | None,
    engrave: bool | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Find the keys, harmony, motifs and form of a score; write maps and a report.

    Writes analysis.json, report.html, and for Gephi map.graphml and structure.graphml. With no
    SOURCE, it takes a short quotation of Bach's BWV 847.

    \b
    m21nets analyze sonata.mxl -o sonata
    m21nets analyze example:bwv847-fugue --part 2 --bars 1-8
    """
    from m21nets.api.analysis import analyze, write_analysis
    from m21nets.cli.sources import Batch
    from m21nets.export.records import analysis_record

    batch = Batch(sources or ["example:bwv847-opening"], part, bars, quantize)
    records: list[dict[str, Any]] = []
    taken: set[str] = set()

    def run(piece: "Piece") -> None:
        analysis = analyze(piece, viewpoint=viewpoint or "interval", **settings)
        folder = output / _folder_name(piece.origin, taken) if batch.several else output
        files = write_analysis(analysis, folder, engrave=engrave)
        if as_json:
            records.append(analysis_record(analysis))
        else:
            _summarize(analysis, files)

    batch.run(run)
    if as_json and (records or batch.several):
        say_json(records if batch.several else records[0])
    batch.finish()


def _folder_name(origin: str, taken: set[str]) -> str:
    """The file's name and the piece's number in it, never the same twice."""
    from m21nets.readers.files import file_and_number
    from m21nets.storage import free_name

    file, number = file_and_number(origin)
    return free_name(f"{Path(file).stem} {number or ''}", taken)


def _summarize(analysis: "Analysis", files: list[Path]) -> None:
    piece, key, spans = analysis.piece, analysis.key, analysis.local_keys
    say(", ".join(filter(None, [piece.name, piece.composer])))
    say(f"  Notes       {len(piece):,} in {piece.length_text}")
    how = "given" if analysis.given_key else f"probability {min(key.probability, 0.99):.2f}"
    stated = f"; the file says {piece.declared_key}" * (piece.declared_key not in (None, key))
    say(f"  Key         {key} ({how}{stated})")
    changes = [f"{span.key} ({_place(piece, span.start)})" for span in spans[:_LISTED]]
    say(f"  Local keys  {', '.join(changes + ['...'] * (len(spans) > _LISTED))}")
    kinds = Counter(cadence.kind for cadence in analysis.cadences)
    cadences = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "none"
    say(f"  Harmony     {len(analysis.harmonies):,} chords; cadences: {cadences}")
    for rank, motif in enumerate(analysis.motifs[:3], 1):
        say(f"  Motif {rank}     {motif}" + f", {motif.role}" * bool(motif.role))
    say(f"  Form        {analysis.form}")
    say(f"  Map         {len(analysis.map)} nodes; {analysis.network.cell_count:,} cells in all")
    say(f"  Wrote       {', '.join(map(str, files))}\n")


def _place(piece: "Piece", time: float) -> str:
    position = piece.position(time)
    return f"bar {position.bar}" if position.metred else str(position)
