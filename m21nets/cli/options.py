"""Options that several commands share."""

import re
import sys

import click

from m21nets.keys.methods import DEFAULT_METHOD, method_names

type Parts = tuple[str, ...] | None
type Bars = tuple[int, int] | None


def _bar_range(_: click.Context, __: click.Parameter, text: str | None) -> Bars:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:(-|–|:|\.\.)\s*(\d{1,9})?)?\s*", text)
    if not match:
        raise click.BadParameter("write one bar (5), a range (5-12) or an open range (5-)")
    return int(match[1]), int(match[3] or (sys.maxsize if match[2] else match[1]))


def _one_format(context: click.Context, _: click.Parameter, chosen: bool) -> bool:
    if chosen and (context.params.get("as_json") is True or context.params.get("as_csv") is True):
        raise click.UsageError("choose either --csv or --json")
    return chosen


part = click.option(
    "--part",
    metavar="PART",
    multiple=True,
    callback=lambda _, __, parts: parts or None,
    help="Only this part: its name, or its number from 1 at the top. Repeat for several.",
)
bars = click.option(
    "--bars", metavar="FIRST-LAST", callback=_bar_range, help="Only these bars, as printed."
)
key = click.option("--key", metavar="KEY", help="Overrule the found key, as in 'Eb dorian'.")
as_json = click.option(
    "--json", "as_json", is_flag=True, callback=_one_format, help="Print JSON, for programs."
)
as_csv = click.option(
    "--csv", "as_csv", is_flag=True, callback=_one_format, help="Print CSV, for spreadsheets."
)
viewpoint = click.option(
    "--viewpoint",
    metavar="NAME",
    help="What the patterns are made of: interval, pitch, pitch-class, diatonic-interval, contour, "
    "degree, duration, duration-ratio, chord, grid, numeral, bare-numeral, chord-symbol, "
    "root-motion, key or relative-key. Join several with +.  [default: interval]",
)
tick = click.option(
    "--tick",
    type=float,
    metavar="QUARTERS",
    help="The step of the grid viewpoint.  [default: the longest that fits every note]",
)
max_nodes = click.option(
    "--max-nodes", type=click.IntRange(min=1), default=50, help="The most nodes in the map."
)
quantize = click.option(
    "--quantize",
    type=float,
    metavar="QUARTERS",
    help="The grid on which to see performed MIDI, such as 0.25; 0 for none.",
)
method = click.option(
    "--method", type=click.Choice(method_names()), default=DEFAULT_METHOD, help="How to find keys."
)


modes = click.option(
    "--modes",
    metavar="MODES",
    callback=lambda _, __, text: text and [name.strip().lower() for name in text.split(",")],
    help="The modes that the main key may have, as in 'major,minor' or 'bhairav,todi'.",
)
sensitivity = click.option(
    "--sensitivity",
    type=click.FloatRange(min=0),
    default=1.0,
    help="Above 1 follows briefer changes of key, below 1 only longer ones.",
)


jobs = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Workers.  [default: one per core]"
)
progress = click.option("--progress/--no-progress", default=True, help="Show a progress bar.")
