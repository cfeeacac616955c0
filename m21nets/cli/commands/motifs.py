"""``m21nets motifs``"""

from collections import Counter
from typing import TYPE_CHECKING

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table

if TYPE_CHECKING:
    from m21nets.motifs.results import Motif, Occurrence
    from m21nets.score.piece import Piece

_PLACES_SHOWN = 12
_CSV_COLUMNS = (
    "type number label role score source kind part bar beat last_bar start end "
    "seconds end_seconds metred"
)


@click.command("motifs")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help="List the best N.  [default: until the scores fall off]",
)
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    default=2,
    metavar="N",
    help="List only what occurs N times or more.",
)
@click.option("--all", "in_full", is_flag=True, help="Show every occurrence, and the fragments.")
@options.part
@options.bars
@options.quantize
@options.as_json
@options.as_csv
def command(
    sources: tuple[str, ...],
    top: int | None,
    min_count: int,
    in_full: bool,
    part: options.Parts,
    bars: options.Bars,
    quantize: float | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List the motifs and repeated sections, and where they occur.

    Several sources, or the pieces of one file, are searched together.
    """
    from m21nets.cli.sources import Batch
    from m21nets.form.sections import find_sections
    from m21nets.motifs.finding import find_motifs
    from m21nets.repeats.sections import find_repeats

    batch = Batch(sources, part, bars, quantize)
    pieces: list[Piece] = []

    def gather(piece: "Piece") -> None:
        piece.require_notes()
        pieces.append(piece)

    batch.run(gather)
    if not pieces:
        batch.finish()
    repeats = find_repeats(pieces)
    motifs = find_motifs(repeats, top=top, min_count=min_count)
    sections = find_sections(repeats, top=top, min_count=min_count)
    if as_json:
        lists = {"motifs": motifs, "sections": sections}
        say_json({name: [motif.to_dict() for motif in found] for name, found in lists.items()})
    elif as_csv:
        rows = (
            {"type": name, "number": number} | row
            for name, found in (("motif", motifs), ("section", sections))
            for number, motif in enumerate(found, 1)
            for row in motif.to_rows()
        )
        say_csv(rows, _CSV_COLUMNS.split())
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
    say(f"Motif {number}: {motif}, {motif.role or f'score {motif.score:.2f}'}")
    shown = motif.occurrences if in_full else motif.occurrences[:_PLACES_SHOWN]
    rows = [_cells(occurrence, several) for occurrence in shown]
    columns = ("piece", "part", "bar", "beat", "seconds", "kind")
    header = ["", *(name for name in columns if any(name in row for row in rows))]
    say_table(header, ([row.get(name, "") for name in header] for row in rows))
    if hidden := len(motif.occurrences) - len(shown):
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds)
        say(f"  and {hidden} more, which --all shows; in all, {counts}")
    if in_full:
        for name, folded in (("fragment", motif.fragments), ("near copy", motif.near_copies)):
            for other in folded:
                say(f"  {name}: {other}")
    say()


def _cells(occurrence: "Occurrence", several: bool) -> dict[str, object]:
    piece, part = occurrence.piece, occurrence.part
    cells: dict[str, object] = {"piece": piece.name} if several else {}
    if piece.metred:
        cells |= {"bar": occurrence.bar, "beat": f"{occurrence.beat:.3g}"}
    else:
        cells["seconds"] = f"{occurrence.seconds:.1f}"
    return cells | {
        "part": "several" if part is None else piece.parts[part],
        "kind": occurrence.kind,
    }


def _say_section(number: int, section: "Motif", several: bool) -> None:
    places = []
    for occurrence in section.occurrences:
        name = f"{occurrence.piece.name}, " if several else ""
        change = "" if occurrence.kind == "exact" else f" ({occurrence.kind})"
        places.append(name + occurrence.span_text + change)
    say(f"Section {number}: {'; '.join(places)}")
