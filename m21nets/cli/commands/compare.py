"""``m21nets compare``"""

import os
import statistics
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table, tell

if TYPE_CHECKING:
    from m21nets.corpus.comparison.results import Comparison, DistinctivePattern

_PRINTED = 10  # patterns for each group
_UNLIKE_LENGTHS = 2  # a ratio past which length hides much


@click.command("compare")
@click.argument("groups", metavar="GROUP...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="DIR", help="The folder for tables, graphs and a page.")
@options.viewpoint
@click.option("--metadata", metavar="CSV", help="Your table, with a column of file names.")
@click.option("--by", metavar="HEADING", help="The column of that table that names the groups.")
@click.option("--fdr", default=0.05, help="The share of findings that may be due to chance.")
@click.option("--min-count", default=2, help="The fewest pieces that a pattern must be in.")
@click.option("--max-length", default=12, help="The most symbols in a pattern.")
@click.option("--top", type=int, help="The most patterns for each group.  [default: all]")
@click.option("--max-nodes", default=30, help="The size of the difference graph.")
@options.part
@options.bars
@options.jobs
@options.progress
@options.as_csv
@options.as_json
def command(
    groups: tuple[str, ...], viewpoint: str | None, as_csv: bool, as_json: bool, **settings: Any
) -> None:
    """Find the patterns that set groups of pieces apart.

    A GROUP is a folder, an archive, a tune book, a quoted glob, a part of music21's corpus or the
    results of `m21nets corpus`. Write NAME=GROUP to name it, or to put several in one.

    \b
    m21nets compare corpus:haydn corpus:mozart --viewpoint numeral -o quartets
    m21nets compare scores --metadata catalogue.csv --by composer -o composers
    """
    from m21nets.corpus.comparison.files import PAGE
    from m21nets.corpus.comparison.results import PATTERN_COLUMNS
    from m21nets.corpus.comparison.run import compare

    chosen = list(groups) if settings["metadata"] else _named(groups)
    comparison = compare(chosen, viewpoint or "interval", **settings)
    if as_json:
        say_json(comparison.to_dict())
    elif as_csv:
        say_csv(comparison.to_rows(), PATTERN_COLUMNS)
    else:
        _print(comparison, settings["top"] or _PRINTED)
        if settings["output"]:
            say(f"Open {Path(settings['output'], PAGE)}")
    if comparison.errors:
        raise click.exceptions.Exit(1)


def _named(groups: tuple[str, ...]) -> dict[str, list[str]]:
    from m21nets.corpus.comparison.groups import named_groups

    unnamed = [group for group in groups if "=" not in group or os.path.lexists(group)]
    names = {path: name for name, path in named_groups(unnamed).items()}
    sources: dict[str, list[str]] = {}
    for group in groups:
        name, path = (names[group], group) if group in names else group.split("=", 1)
        sources.setdefault(name, []).append(path)
    return sources


def _print(comparison: "Comparison", most: int) -> None:
    for row in comparison.statistics:
        patterns = [pattern for pattern in comparison.patterns if pattern.group == row["group"]]
        size = f"{row['group']}: {row['pieces']:,} piece{'s' * (row['pieces'] > 1)}"
        say(size if patterns else f"{size}; nothing sets it apart")
        if patterns:
            header = ["Pattern", "Its pieces", "The others", "Odds ratio", "q"]
            say_table(header, map(_cells, patterns[:most]))
        else:
            _explain_length(comparison, row["group"])
        say()


def _cells(pattern: "DistinctivePattern") -> list[str]:
    shares = [f"{share:.0%}" for share in (pattern.share, pattern.other_share)]
    return [pattern.label, *shares, f"{pattern.odds_ratio:.1f}", f"{pattern.q:.1g}"]


def _explain_length(comparison: "Comparison", group: str) -> None:
    own = statistics.mean(len(piece) for name, piece in comparison.pieces if name == group)
    others = statistics.mean(len(piece) for name, piece in comparison.pieces if name != group)
    if own >= _UNLIKE_LENGTHS * others:
        tell(
            f"Its pieces have {own / others:.0f} times as many notes as the others, and so more of "
            "every pattern. --part or --bars can make them alike."
        )
