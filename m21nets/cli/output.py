"""Results go to standard output, messages to standard error."""

import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

import click

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from a file, made unable to steer the terminal."""
    return _UNPRINTABLE.sub("?", text)


def say(text: str = "") -> None:
    """Print a line of results."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """Print a message that is no part of the results."""
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    """Print results for programs."""
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def say_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    """Print results for spreadsheets. `columns` chooses and orders them, and heads no rows too."""
    from m21nets.export.tables import print_csv

    if not columns:
        rows = list(rows)
        columns = list(dict.fromkeys(name for row in rows for name in row))
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # on Windows too

    def cells(row: Mapping[str, object]) -> list[object]:
        return [printable(v) if isinstance(v, str) else v for v in map(row.get, columns)]

    print_csv(sys.stdout, columns, map(cells, rows))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print results in aligned columns."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say("\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines))
