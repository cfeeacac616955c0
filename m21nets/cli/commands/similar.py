"""``m21nets similar``"""

import click

from m21nets.cli import options
from m21nets.cli.output import say_csv, say_json, say_table


@click.command("similar")
@click.argument("source")
@click.argument("where", metavar="WHERE...", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(min=1), default=10, metavar="N", help="List the best N.")
@options.part
@options.bars
@options.as_json
@options.as_csv
def command(
    source: str,
    where: tuple[str, ...],
    top: int,
    part: options.Parts,
    bars: options.Bars,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List the pieces whose melody is most like that of SOURCE.

    WHERE is the results of `m21nets corpus`, or scores, folders or globs. Keys and note values do
    not matter. A score of 1 is the same tune, over 0.4 a likely variant, and 0.15 chance.

    \b
    m21nets similar tunes.abc#12 results
    m21nets similar corpus:bach/bwv270 corpus:bach --top 5
    """
    from m21nets.corpus.similarity.similar import SimilarPiece, similar

    found = similar(source, where, top, part=part, bars=bars)
    if as_json:
        say_json([piece.to_dict() for piece in found])
    elif as_csv:
        say_csv((piece.to_dict() for piece in found), SimilarPiece._fields)
    else:
        rows = ([f"{piece.score:.2f}", piece.path, piece.piece, piece.title] for piece in found)
        say_table(["score", "path", "piece", "title"], rows)
