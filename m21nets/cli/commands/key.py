"""``m21nets key``"""

from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json

if TYPE_CHECKING:
    from m21nets.score.piece import Piece


@click.command("key")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--method", default="albrecht-shanahan", help="How to find the key.")
@options.part
@options.bars
@options.as_json
def command(
    sources: tuple[str, ...],
    method: str,
    part: tuple[str, ...] | None,
    bars: tuple[int, int] | None,
    as_json: bool,
) -> None:
    """Print the key and mode of each piece."""
    from m21nets.api.keys import find_key
    from m21nets.cli.sources import Batch

    records: list[dict[str, Any]] = []

    def report(piece: "Piece") -> None:
        key = find_key(piece, method=method)
        records.append({"source": piece.origin, "key": str(key), "probability": key.probability})
        if not as_json:
            say(f"{piece.origin}: {key}")

    batch = Batch(sources, part, bars)
    batch.run(report)
    if as_json:
        say_json(records)
    batch.finish()
