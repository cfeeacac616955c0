"""``m21nets key``"""

from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table

if TYPE_CHECKING:
    from m21nets.keys.finding import FoundKey
    from m21nets.keys.local import KeySpan
    from m21nets.score.piece import Piece

_WORTH_NAMING = 0.1  # the probability from which a second key is printed


@click.command("key")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--local", is_flag=True, help="List the changes of key, by bar and beat.")
@options.sensitivity
@options.method
@options.modes
@options.part
@options.bars
@options.as_json
@options.as_csv
def command(
    sources: tuple[str, ...],
    local: bool,
    sensitivity: float,
    method: str,
    modes: list[str] | None,
    part: options.Parts,
    bars: options.Bars,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Print the key and mode of each piece, from its notes and chord symbols.

    \b
    m21nets key corpus:bach/bwv66.6
    m21nets key sonata.musicxml --local --bars 1-60
    m21nets key tunes.abc --modes major,minor --json
    """
    from m21nets.api.keys import find_key, local_keys
    from m21nets.cli.sources import Batch

    if sensitivity != 1 and not local:
        raise click.UsageError("--sensitivity goes with --local")
    records: list[dict[str, Any]] = []

    def report(piece: "Piece") -> None:
        key, source = find_key(piece, method=method, modes=modes), {"source": piece.origin}
        spans = []
        if local:
            spans = local_keys(piece, method=method, modes=modes, sensitivity=sensitivity)
        if as_json:
            changes = {"local_keys": [span.to_dict() for span in spans]} if local else {}
            records.append(source | key.to_dict() | changes)
        elif as_csv:
            rows = [span.to_dict() for span in spans] if local else key.to_rows()
            records.extend(source | row for row in rows)
        else:
            say(f"{piece.origin}: {_describe(key)}")
            if local:
                place = ["Bar", "Beat", "To bar"] if piece.metred else ["Seconds", "To"]
                say_table([*place, "Key", "Probability"], map(_row, spans))

    batch = Batch(sources, part, bars)
    batch.run(report)
    if as_json:
        say_json(records)
    elif as_csv:
        say_csv(records)
    batch.finish()


def _describe(key: "FoundKey") -> str:
    rivals = [other for other in key.alternatives[:2] if other.probability >= _WORTH_NAMING]
    return ", or ".join(f"{each} ({_percent(each.probability)})" for each in (key, *rivals))


def _row(span: "KeySpan") -> list[object]:
    place: list[object] = [span.bar, f"{span.beat:.3g}", span.end_bar]
    if not span.metred:
        place = [f"{span.seconds:.1f}", f"{span.end_seconds:.1f}"]
    return [*place, span.key, _percent(span.probability)]


def _percent(probability: float) -> str:
    return f"{min(probability, 0.99):.0%}"  # rounding must not claim certainty
