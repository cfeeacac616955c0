"""``m21nets notes``"""

import io

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json


@click.command("notes")
@click.argument("source")
@options.part
@options.bars
@options.as_json
def command(source: str, part: options.Parts, bars: options.Bars, as_json: bool) -> None:
    """Print the table of notes as CSV.

    Times are in quarter notes, pitch is the sounding MIDI number, and tied notes are one row.
    """
    from m21nets.cli.sources import Batch
    from m21nets.export.tables import print_csv
    from m21nets.readers.files import file_and_number
    from m21nets.score.notes import NOTE_DTYPE

    batch = Batch([source], part, bars)
    pieces = batch.pieces()
    columns = [name for name in NOTE_DTYPE.names or () if name != "held"]
    header = [*columns, "name", "part_name"] + ["piece"] * batch.several
    rows = (
        [*note, name, piece.parts[in_part]] + [file_and_number(piece.origin)[1]] * batch.several
        for piece in pieces
        for note, name, in_part in zip(
            piece.notes[columns].tolist(), piece.note_names(), piece.notes["part"], strict=True
        )
    )
    if as_json:
        say_json([dict(zip(header, row, strict=True)) for row in rows])
    elif pieces:
        print_csv(text := io.StringIO(), header, rows)
        say(text.getvalue().removesuffix("\n"))
    batch.finish()
