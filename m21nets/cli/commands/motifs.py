"""``m21nets motifs``"""

from collections import Counter
from typing import TYPE_CHECKING

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif, Occurrence
    from m21nets.score.piece import Piece

_PLACES_SHOWN = 12


@click.command("motifs")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help="List the best N.  [default: until the scores fall off]",
)
@click.option("--all", "in_full", is_flag=True, help="Show every occurrence, and the fragments.")
@options.part
@options.bars
@options.quantize
@options.as_json
def command(
    sources: tuple[str, ...],
    top: int | None,
    in_full: bool,
    part: options.Parts,
    bars: options.Bars,
    quantize: float | None,
    as_json: bool,
) -> None:
    """List the motifs and repeated sections, and where they occur.

    Several sources, or the pieces of one file, are searched together.
    """
    from m21nets.api.motifs import find_motifs, find_sections
    from m21nets.cli.sources import Batch

    batch = Batch(sources, part, bars, quantize)
    pieces: list[Piece] = []

    def gather(piece: "Piece") -> None:
        piece.require_notes()
        pieces.append(piece)

    batch.run(gather)
    if not pieces:
        batch.finish()
    motifs, sections = find_motifs(pieces, top=top), find_sections(pieces, top=top)
    if as_json:
        lists = {"motifs": motifs, "sections": sections}
        say_json({name: [motif.to_dict() for motif in found] for name, found in lists.items()})
    else:
        if not motifs:
            say("No motif recurs.")
        for number, motif in enumerate(motifs, 1):
            _say_motif(number, motif, len(pieces) > 1, in_full)
        for number, section in enumerate(sections, 1):
            _say_section(number, section, len(pieces) > 1)
    batch.finish()


def _say_motif(number: int, motif: "Motif", several: bool, in_full: bool) -> None:
    kinds = Counter(occurrence.kind for occurrence in motif.occurrences).most_common()
    say(f"Motif {number}: {motif}, score {motif.score:.2f}")
    shown = motif.occurrences if in_full else motif.occurrences[:_PLACES_SHOWN]
    header = ["", *["piece"] * several, "part", "bar", "beat", "kind"]
    say_table(header, (["", *[o.piece.name] * several, *_place(o), o.kind] for o in shown))
    if hidden := len(motif.occurrences) - len(shown):
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds)
        say(f"  and {hidden} more, which --all shows; in all, {counts}")
    if in_full:
        for name, folded in (("fragment", motif.fragments), ("near copy", motif.near_copies)):
            for other in folded:
                say(f"  {name}: {other}")
    say()


def _place(occurrence: "Occurrence") -> list[object]:
    part = "several" if occurrence.part is None else occurrence.piece.parts[occurrence.part]
    return [part, occurrence.bar, f"{occurrence.beat:.3g}"]


def _say_section(number: int, section: "Motif", several: bool) -> None:
    places = (
        f"{o.piece.name}, " * several
        + f"bars {o.bar}-{o.last_bar}"
        + f" ({o.kind})" * (o.kind != "exact")
        for o in section.occurrences
    )
    say(f"Section {number}: {'; '.join(places)}")
