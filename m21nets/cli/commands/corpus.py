"""``m21nets corpus``"""

from dataclasses import asdict
from typing import Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json


@click.command("corpus")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder for the results.")
@click.option(
    "--only",
    metavar="ANALYSES",
    multiple=True,
    help="Some of keys, local-keys, harmony, motifs, form and patterns, joined by commas.  "
    "[default: all]",
)
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--timeout", metavar="SECONDS", default=300.0, help="The most time for one piece.")
@options.method
@options.modes
@options.sensitivity
@options.viewpoint
@options.max_nodes
@options.progress
@options.as_json
def command(only: tuple[str, ...], viewpoint: str | None, as_json: bool, **settings: Any) -> None:
    """Analyse whole folders, archives and tune books.

    A PATH is a folder, a file, a zip or tar archive, a quoted glob, or a part of music21's corpus.
    Run the same command again to carry on after an interruption, or to take in changed files.

    \b
    m21nets corpus corpus:bach -o bach
    m21nets corpus "scores/**/*.mxl" tunes.zip --only keys -o keys
    """
    from m21nets.corpus.run import analyze_corpus

    chosen = [name.strip() for names in only for name in names.split(",")]
    run = analyze_corpus(only=chosen or None, viewpoint=viewpoint or "interval", **settings)
    if as_json:
        say_json(asdict(run) | {"folder": str(run.folder)})
    else:
        say(f"Pieces: {run.pieces:,} ({run.analyzed:,} newly read)")
        say(f"Errors: {run.errors:,}" + f" (see {run.folder / 'errors.csv'})" * bool(run.errors))
        listing = f" (see {run.folder / 'passed_over.csv'})" * bool(run.passed_over)
        say(f"Other files passed over: {run.passed_over:,}{listing}")
        say(f"Open {run.folder / 'report.html'}")
    if run.errors:
        raise click.exceptions.Exit(1)
