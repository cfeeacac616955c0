"""``m21nets search``"""

import os
import re
from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table, tell

if TYPE_CHECKING:
    from m21nets.corpus.index.shard import Shard
    from m21nets.corpus.search.matches import Match
    from m21nets.corpus.search.query import Query

_NEAREST_SHOWN = 10
_WORDS_SHOWN = 16


@click.command("search")
@click.argument("query")
@click.argument("where", metavar="WHERE...", nargs=-1, required=True)
@click.option(
    "--errors",
    type=click.IntRange(min=0),
    metavar="N",
    help="Allow so many wrong, missing or added notes or chords.  "
    "[default: none; if nothing is found, show the nearest matches]",
)
@click.option("--transpose/--no-transpose", default=True, help="Match in any transposition.")
@click.option("--steps", is_flag=True, help="Compare scale steps, so that major finds minor.")
@click.option("--rhythm", is_flag=True, help="Match the rhythm of a QUERY that is a score.")
@click.option("--any-speed", is_flag=True, help="Match the rhythm in longer or shorter notes too.")
@click.option(
    "--top",
    "--limit",
    "limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Show the best N matches.",
)
@options.part
@options.bars
@options.as_json
@options.as_csv
def command(
    query: str,
    where: tuple[str, ...],
    errors: int | None,
    limit: int | None,
    part: options.Parts,
    bars: options.Bars,
    as_json: bool,
    as_csv: bool,
    **settings: Any,
) -> None:
    """Find a melody or a chord progression.

    WHERE is the results of `m21nets corpus`, or scores, folders or globs. QUERY is pitches, scale
    degrees, a contour, Roman numerals or a score file. ? is any one note, and * up to eight. For
    rhythm, follow a note with the quarter notes until the next one.

    \b
    m21nets search "C5 B4 C5 G4 Ab4" results --errors 1
    m21nets search "C5:1/4 B4:1/4 C5:1/2 ? Ab4" results
    m21nets search "1 7 1 5 6" results
    m21nets search "D U D U" results
    m21nets search "ii6 V7 I" corpus:bach/bwv269
    """
    from m21nets.corpus.search.matches import Match, find_matches, nearest_matches, searched_shards
    from m21nets.corpus.search.query import parse_query

    if len(where) > 1 and _is_one_word(query) and _is_one_word(where[0]):
        raise click.UsageError(f'put the whole query in quotes, as in "{query} {where[0]} ..."')
    parsed = parse_query(query, **settings)
    shards = list(searched_shards(parsed, where, part, bars))
    matches = find_matches(parsed, shards, errors or 0, limit, part, bars)
    if as_json:
        say_json([match.to_dict() for match in matches])
    elif as_csv:
        say_csv((match.to_dict() for match in matches), Match._fields)
    elif matches:
        _say_matches(matches, _obvious_columns(parsed, shards, errors or 0))
    elif errors is None and (
        nearest := nearest_matches(parsed, shards, limit or _NEAREST_SHOWN, part, bars)
    ):
        say(f"No exact match. The nearest, as with --errors {nearest[0].errors}:")
        _say_matches(nearest, _obvious_columns(parsed, shards, nearest[0].errors))
    tell(f"Matches: {len(matches):,}")


def _is_one_word(argument: str) -> bool:
    """Whether it looks like a single note, degree, direction or chord, and is no file."""
    word = re.fullmatch(r"[A-Ga-g][#b-]*\d?|[1-7UDR]|[IViv]+o?\d*", argument)
    return bool(word) and not os.path.lexists(argument)


def _obvious_columns(query: "Query", shards: list["Shard"], errors: int) -> set[str]:
    """The columns that would only repeat what was asked."""
    obvious = set()
    if sum(len(shard.column("about_ends")) for shard in shards) == 1:
        obvious |= {"path", "piece", "title"}
    if not errors:
        obvious.add("errors")
        if query.kind == "pitch" and len(query.pattern.definite) == len(query.pitches):
            obvious.add("found")
    return obvious


def _say_matches(matches: list["Match"], left_out: set[str]) -> None:
    rows = [_row(match) for match in matches]
    names = [name for name in rows[0] if name not in left_out and any(row[name] for row in rows)]
    say_table(names, ([row[name] for name in names] for row in rows))


def _row(match: "Match") -> dict[str, str]:
    words = match.found.split()
    return {
        "path": match.path,
        "piece": str(match.piece),
        "title": match.title,
        "part": match.part,
        "bar": str(match.bar) if match.metred else "",
        "beat": f"{match.beat:.3g}" if match.metred else "",
        "seconds": "" if match.metred else f"{match.seconds:.1f}",
        "semitones": "" if match.semitones is None else f"{match.semitones:+}",
        "errors": str(match.errors),
        "found": " ".join(words[:_WORDS_SHOWN] + ["..."] * (len(words) > _WORDS_SHOWN)),
    }
