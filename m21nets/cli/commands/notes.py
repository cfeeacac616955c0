"""``m21nets notes``"""

from collections.abc import Iterator

import click

from m21nets.cli import options
from m21nets.cli.output import say_csv, say_json


@click.command("notes")
@click.argument("source")
@options.part
@options.bars
@options.as_json
@options.as_csv
def command(
    source: str, part: options.Parts, bars: options.Bars, as_json: bool, as_csv: bool
) -> None:
    """Print the table of notes as CSV.

    Times are in quarter notes, pitch is the sounding MIDI number, and tied notes are one row.
    """
    from m21nets.cli.sources import Batch
    from m21nets.readers.files import file_and_number
    from m21nets.score.piece import ROW_COLUMNS

    batch = Batch([source], part, bars)
    pieces = batch.pieces()
    columns = list(ROW_COLUMNS)
    if batch.several:
        columns.insert(columns.index("part_name") + 1, "piece")
        columns.append("path")

    def rows() -> Iterator[dict[str, object]]:
        for piece in pieces:
            path, number = file_and_number(piece.origin)
            for row in piece.to_rows():
                yield row | {"piece": number or 1, "path": path} if batch.several else row

    if as_json:
        say_json(list(rows()))
    elif pieces:
        say_csv(rows(), columns)
    batch.finish()
