"""``m21nets harmony``"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table, tell

if TYPE_CHECKING:
    from m21nets.harmony.results import Cadence, Harmony
    from m21nets.score.piece import Piece

_ROMANTEXT, _MUSICXML = (".rntxt", ".txt"), (".musicxml", ".xml", ".mxl")
_DOUBTFUL = 0.5  # a chord that is less probable than this gets a question mark


class _Result(NamedTuple):
    piece: "Piece"
    harmonies: list["Harmony"]
    cadences: list["Cadence"]

    def rows(self) -> Iterator[dict[str, Any]]:
        """One for each chord, with the cadence that arrives on it."""
        kinds = {cadence.time: cadence.kind for cadence in self.cadences}
        for harmony in self.harmonies:
            cadence = kinds.get(harmony.start, "")
            yield {"source": self.piece.origin, **harmony.to_dict(), "cadence": cadence}

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.piece.origin,
            "harmonies": [harmony.to_dict() for harmony in self.harmonies],
            "cadences": [cadence.to_dict() for cadence in self.cadences],
        }


@click.command("harmony")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write RomanText (.rntxt), a table (.csv) or the marked score (.musicxml, .mxl).",
)
@options.key
@options.sensitivity
@options.part
@options.bars
@options.as_json
@options.as_csv
def command(
    sources: tuple[str, ...],
    output: Path | None,
    key: str | None,
    sensitivity: float,
    part: options.Parts,
    bars: options.Bars,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Print the Roman numerals, chords and cadences, bar by bar.

    In a row, b3 means "from beat 3", and a question mark follows a doubtful chord.

    \b
    m21nets harmony corpus:bach/bwv66.6
    m21nets harmony sonata.musicxml --bars 1-16 -o analysis.rntxt
    m21nets harmony song.mid --key "E minor" --csv
    """
    from m21nets.api.harmony import harmonies
    from m21nets.cli.sources import Batch
    from m21nets.harmony.cadences import find_cadences

    if output:
        _check_output(output, as_json or as_csv)
    batch, results = Batch(sources, part, bars), []

    def analyse(piece: "Piece") -> None:
        found = harmonies(piece, key=key, sensitivity=sensitivity)
        result = _Result(piece, found, find_cadences(piece, found))
        if output or as_json or as_csv:
            results.append(result)
        else:
            _say(result, batch.several)

    batch.run(analyse)
    if as_json:
        say_json([result.to_dict() for result in results])
    elif as_csv:
        say_csv(row for result in results for row in result.rows())
    elif output and results:
        _write(output, results, sources[0], key=key, sensitivity=sensitivity, part=part, bars=bars)
        tell(f"Wrote {output}")
    batch.finish()


def _check_output(output: Path, prints: bool) -> None:
    if prints:
        raise click.UsageError("choose either -o, or --json or --csv")
    if output.suffix.lower() not in (*_ROMANTEXT, ".csv", *_MUSICXML):
        raise click.UsageError(f"{output}: end the name with .rntxt, .csv, .musicxml or .mxl")


def _write(output: Path, results: list[_Result], source: str, **choices: Any) -> None:
    from m21nets.api.harmony import write_romantext
    from m21nets.export.tables import csv_file
    from m21nets.storage import full_path

    origins = (
        name for r in results for name in (r.piece.origin, r.piece.origin.rpartition("#")[0])
    )
    if full_path(output) in map(full_path, origins):
        raise click.UsageError(f"{output} is the source itself; choose another name")
    suffix = output.suffix.lower()
    if suffix == ".csv":
        rows = [row for result in results for row in result.rows()]
        with csv_file(output, list(rows[0])) as write:
            for row in rows:
                write(row.values())
    elif len(results) > 1:
        raise click.UsageError(
            f"a {suffix} file holds one piece, but there are {len(results)}; "
            "name one of them, or write a .csv"
        )
    elif suffix in _ROMANTEXT:
        keys = {name: choices[name] for name in ("key", "sensitivity")}
        write_romantext(results[0].piece, output, **keys)
    else:
        from m21nets.api.marking import mark_harmony
        from m21nets.api.sources import is_collection
        from m21nets.export.marking import write_musicxml

        marked = mark_harmony(results[0].piece if is_collection(source) else source, **choices)
        write_musicxml(marked, output)


def _say(result: _Result, several: bool) -> None:
    if several:
        say(f"{result.piece.origin}:")
    metred = result.piece.metred
    cadences = {c.time: f"{c.kind} in {c.key}" for c in result.cadences}
    rows, key = [], None
    # A row is one bar in one key; without a metre, it is one chord.
    for _, run in groupby(result.harmonies, lambda h: (h.bar if metred else h.start, h.key)):
        chords = list(run)
        first = chords[0]
        numerals = (
            f"b{h.beat:.3g} " * (metred and h.beat != 1)
            + h.numeral
            + "?" * (h.probability < _DOUBTFUL)
            for h in chords
        )
        rows.append(
            [
                first.bar if metred else f"{first.seconds:.1f}",
                first.key if first.key != key else "",
                " ".join(numerals),
                " ".join(harmony.symbol for harmony in chords),
                ", ".join(cadences[h.start] for h in chords if h.start in cadences),
            ]
        )
        key = first.key
    say_table(["Bar" if metred else "Seconds", "Key", "Numerals", "Chords", "Cadence"], rows)
    if several:
        say()
