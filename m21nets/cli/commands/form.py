"""``m21nets form``"""

from typing import TYPE_CHECKING

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table

if TYPE_CHECKING:
    from m21nets.form.results import Form
    from m21nets.score.piece import Piece


@click.command("form")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--levels",
    type=click.IntRange(min=0),
    metavar="N",
    help="List N levels of segments: 1 for the outer ones, 0 for none.  [default: all]",
)
@options.part
@options.bars
@options.quantize
@options.as_json
@options.as_csv
def command(
    sources: tuple[str, ...],
    levels: int | None,
    part: options.Parts,
    bars: options.Bars,
    quantize: float | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Print the form of each piece, with its sections and phrases.

    \b
    m21nets form corpus:bach/bwv66.6
    m21nets form sonata.musicxml --levels 1
    m21nets form tunes.abc --levels 0
    """
    from m21nets.api.form import find_form
    from m21nets.cli.sources import Batch

    forms: list[Form] = []

    def report(piece: "Piece") -> None:
        form = find_form(piece, levels=None if levels is None else max(levels, 1))
        if as_json or as_csv:
            forms.append(form)
            return
        say(f"{piece.origin}: {form}")
        if levels != 0:
            _say_segments(form)
            if batch.several:
                say()

    batch = Batch(sources, part, bars, quantize)
    batch.run(report)
    if as_json:
        say_json([{"source": form.piece.origin, **form.to_dict()} for form in forms])
    elif as_csv:
        say_csv({"source": form.piece.origin, **row} for form in forms for row in form.to_rows())
    batch.finish()


def _say_segments(form: "Form") -> None:
    rows = (
        [
            "  " * (level - 1) + segment.label,
            segment.place,
            segment.key,
            ", ".join(filter(None, [segment.role, "repeated" * segment.repeated])),
        ]
        for level, segment in form.walk()
    )
    say_table(["Segment", "Place", "Key", "Role"], rows)
