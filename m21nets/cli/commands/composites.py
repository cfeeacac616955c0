"""``m21nets composites``"""

from typing import TYPE_CHECKING, Any

import click

from m21nets.cli import options
from m21nets.cli.output import say, say_csv, say_json, say_table

if TYPE_CHECKING:
    from m21nets.composites.listening import BarSummary
    from m21nets.score.piece import Piece

_VECTORS = {
    "composite": "Each pitch class's share of the bar, in percent",
    "temporal": "Each pitch class's share of what rings as the bar ends, in percent",
    "expectations": "How strongly the bar leads one to expect each pitch class; 100 is as if heard",
}


@click.command("composites")
@click.argument("source")
@click.option(
    "--show",
    type=click.Choice(list(_VECTORS)),
    default="composite",
    help="What the twelve columns hold: the bar's own composite, the temporal composite at its "
    "end, or the expectations that it sets up.",
)
@click.option("--half-life", default=4.0, help="How fast notes fade, in quarter notes.")
@click.option(
    "--weight",
    type=click.Choice(["duration", "onset"]),
    default="duration",
    help="Count a note for its length, or once.",
)
@click.option("--network", metavar="FILE", help="A saved autoassociator to listen with.")
@options.part
@options.bars
@options.quantize
@options.as_csv
@options.as_json
def command(
    source: str,
    show: str,
    half_life: float,
    weight: Any,
    network: str | None,
    part: options.Parts,
    bars: options.Bars,
    quantize: float | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Print composites, expectations and surprise, bar by bar."""
    from m21nets.api.reading import read
    from m21nets.composites.autoassociator import Autoassociator
    from m21nets.composites.by_bar import without_long_silences
    from m21nets.composites.listening import listen_by_bar
    from m21nets.scales.balance import balance_by_bar

    listener = None if network is None else Autoassociator.load(network)
    piece = without_long_silences(read(source, part=part, bars=bars, quantize=quantize))
    summaries = listen_by_bar(piece, network=listener, half_life=half_life, weight=weight)
    balanced = [bar.balance.balanced for bar in balance_by_bar(piece)]
    records = [_record(piece, *bar) for bar in zip(summaries, balanced, strict=True)]
    if as_json:
        say_json({"source": piece.origin, "bars": records})
    elif as_csv:
        _print_csv(records, show)
    else:
        _print_table(records, show)


def _record(piece: "Piece", bar: "BarSummary", balanced: int) -> dict[str, Any]:
    peak = bar.most_surprising
    return {
        "bar": bar.bar,
        "start": bar.start,
        **{name: getattr(bar, name).round(6).tolist() for name in _VECTORS},
        "implied": [note.name for note in bar.implied],
        "balanced_tritones": balanced,
        "surprise": bar.surprise,
        "most_surprising": peak and peak._asdict(),
        "seconds": piece.seconds(bar.start),
        "metred": piece.metred,
    }


def _print_csv(records: list[dict[str, Any]], show: str) -> None:
    from m21nets.score.pitch import PITCH_CLASS_NAMES

    header = ["bar", "start", *PITCH_CLASS_NAMES, "implied", "balanced_tritones", "surprise"]
    rows = (
        [
            *(bar["bar"], bar["start"], *bar[show]),
            *(" ".join(bar["implied"]), bar["balanced_tritones"], bar["surprise"]),
            *(bar["most_surprising"].values() if bar["most_surprising"] else [None] * 3),
            *(bar["seconds"], bar["metred"]),
        ]
        for bar in records
    )
    header += ["peak_note", "peak_beat", "peak_surprise", "seconds", "metred"]
    say_csv((dict(zip(header, row, strict=True)) for row in rows), header)


def _print_table(records: list[dict[str, Any]], show: str) -> None:
    from m21nets.score.pitch import PITCH_CLASS_NAMES

    def percents(bar: dict[str, Any]) -> list[str]:
        return [str(round(100 * value)) if value else "." for value in bar[show]]

    metred = records[0]["metred"]
    width = max(2, *(len(cell) for bar in records for cell in percents(bar)))

    def row(bar: dict[str, Any]) -> list[object]:
        peak = bar["most_surprising"]
        beat = f", beat {peak['beat']:.3g}" if peak and metred else ""
        return [
            bar["bar"] if metred else f"{bar['seconds']:.1f}",
            *(cell.rjust(width) for cell in percents(bar)),
            " ".join(bar["implied"]),
            bar["balanced_tritones"],
            f"{bar['surprise']:.1f}" if peak else "",
            f"{peak['name']}{beat} ({peak['bits']:.1f})" if peak else "",
        ]

    legend = _VECTORS[show] if metred else _VECTORS[show].replace("the bar", "the passage")
    say(f"{legend}.\nTritones: how many of the six are balanced. Bits: mean surprise.\n")
    names = [name.rjust(width) for name in PITCH_CLASS_NAMES]
    header = ["Bar" if metred else "Seconds", *names, "Implied", "Tritones", "Bits"]
    say_table([*header, "Most surprising"], map(row, records))
