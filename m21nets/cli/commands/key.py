"""``m21nets key``"""

from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from m21nets.keys.finding import FoundKey
    from m21nets.keys.local import KeySpan
    from m21nets.score.piece import Piece

_WORTH_NAMING = 0.1  # the probability from which a second key is printed


@click.command("key")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--local", is_flag=True, help="List the changes of key, by bar and beat.")
@click.option(
    "--sensitivity",
    type=click.FloatRange(min=0),
    help="With --local: above 1 follows briefer changes, below 1 only longer ones.  [default: 1]",
)
@options.method
@click.option(
    "--modes",
    metavar="MODES",
    help="The modes that the main key may have, as in 'major,minor' or 'bhairav,todi'.",
)
@options.part
@options.bars
@options.as_json
def command(
    sources: tuple[str, ...],
    local: bool,
    sensitivity: float | None,
    method: str,
    modes: str | None,
    part: options.Parts,
    bars: options.Bars,
    as_json: bool,
) -> None:
    """Print the key and mode of each piece, from its notes alone.

    \b
    m21nets key corpus:bach/bwv66.6
    m21nets key sonata.musicxml --local --bars 1-60
    m21nets key tunes.abc --modes major,minor --json
    """
    from m21nets.api.keys import find_key, local_keys
    from m21nets.cli.sources import Batch

    if sensitivity is not None and not local:
        raise click.UsageError("--sensitivity goes with --local")
    names = None if modes is None else [name.strip().lower() for name in modes.split(",")]
    readiness = 1.0 if sensitivity is None else sensitivity
    records: list[dict[str, Any]] = []

    def report(piece: "Piece") -> None:
        key = find_key(piece, method=method, modes=names)
        spans = []
        if local:
            spans = local_keys(piece, method=method, modes=names, sensitivity=readiness)
        if as_json:
            changes = {"local_keys": [span.to_dict() for span in spans]} if local else {}
            records.append({"source": piece.origin, **key.to_dict(), **changes})
            return
        say(f"{piece.origin}: {_describe(key)}")
        if local:
            say_table(["Bar", "Beat", "To bar", "Key", "Probability"], map(_row, spans))

    batch = Batch(sources, part, bars)
    batch.run(report)
    if as_json:
        say_json(records)
    batch.finish()


def _describe(key: "FoundKey") -> str:
    rivals = [other for other in key.alternatives[:2] if other.probability >= _WORTH_NAMING]
    return ", or ".join(f"{each} ({_percent(each.probability)})" for each in (key, *rivals))


def _row(span: "KeySpan") -> list[object]:
    return [span.bar, f"{span.beat:.3g}", span.end_bar, span.key, _percent(span.probability)]


def _percent(probability: float) -> str:
    return f"{min(probability, 0.99):.0%}"  # rounding must not claim certainty
