"""``m21nets search``"""

from typing import Any

import click

from m21nets.cli import options
from m21nets.cli.output import say_json, say_table, tell


@click.command("search")
@click.argument("query")
@click.argument("folder", metavar="DIR")
@click.option("--transpose/--no-transpose", default=True, help="Match in any transposition.")
@click.option("--any-speed", is_flag=True, help="Match the rhythm in longer or shorter notes too.")
@click.option("--limit", type=click.IntRange(min=1), help="Stop after so many matches.")
@options.as_json
def command(as_json: bool, **settings: Any) -> None:
    """Find a melody in the results of `m21nets corpus`.

    For rhythm, follow a note with the quarter notes until the next one.

    \b
    m21nets search "C5 B4 C5 G4 Ab4" results
    m21nets search "C5:1/4 B4:1/4 C5:1/2 G4:1/2 Ab4" results
    """
    from m21nets.corpus.search import search

    matches = search(**settings)
    if as_json:
        say_json([match._asdict() for match in matches])
    elif matches:
        say_table(
            ["path", "piece", "title", "part", "bar", "beat", "semitones"],
            ([*m[1:6], f"{m.beat:.3g}", f"{m.semitones:+}"] for m in matches),
        )
    tell(f"Matches: {len(matches):,}")
