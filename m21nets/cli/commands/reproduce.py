"""``m21nets reproduce``"""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json, tell

if TYPE_CHECKING:
    from m21nets.reproduction.claims import Claim


@click.command("reproduce")
@click.argument("scores", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the figures, and the claims as claims.md and claims.json, to this folder.",
)
@click.option("--seeds", default=200, help="How many networks of each kind to train.")
@options.as_json
def command(scores: tuple[str, ...], output: Path | None, seeds: int, as_json: bool) -> None:
    """Train the networks from scratch and check each published claim.

    With SOURCEs, the autoassociator's claims are also checked on keys measured from them.
    """
    from m21nets.reproduction.files import as_records, checked_folder, write_reproduction
    from m21nets.reproduction.run import reproduce

    if output:
        checked_folder(output)
    tell("Training...")
    result = reproduce(seeds=seeds, scores=scores or None)
    if as_json:
        say_json(as_records(result.claims))
    else:
        _print(result.claims)
    if output is None:
        tell("Add -o DIR to draw the figures.")
    else:
        written = write_reproduction(result, output)
        tell(f"Wrote {', '.join(path.name for path in written)} to {output}")


def _print(claims: list["Claim"]) -> None:
    for claim in claims:
        say(f"{claim.number} {claim.verdict.upper()}: {claim.statement}")
        for check in claim.checks:
            say(f"    {check.what}")
            say(f"        published: {check.published:<20} ours: {check.ours:<36} {check.verdict}")
        say(f"    Note: {claim.note}\n" if claim.note else "")
    verdicts = Counter(claim.verdict for claim in claims)
    say(
        f"{len(claims)} claims. " + " ".join(f"{v.capitalize()}: {n}." for v, n in verdicts.items())
    )
