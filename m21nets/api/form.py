"""The form of a source."""

from dataclasses import replace

from m21nets.analysis import Analysis
from m21nets.api.reading import Source, read
from m21nets.errors import check_count
from m21nets.form.results import Form, Segment
from m21nets.score.excerpt import BarRange, PartChoice


def find_form(
    source: Source,
    *,
    levels: int | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Form:
    """Divide a piece into sections and phrases, and name its form where that is clear.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    levels
        Keep only so many levels of segments; 1 keeps the outer ones alone.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    Form
        Its name, if it has one, and the segments that tile it.

    Examples
    --------
    >>> form = find_form("corpus:mozart/k458/movement2.mxl")
    >>> form
    <Form minuet and trio: A B>
    >>> form.segments[1]
    <Segment B (trio), bars 29–63>
    """
    if levels is not None:
        check_count("levels", levels)
    form = Analysis(read(source, part=part, bars=bars)).form
    return form if levels is None else replace(form, segments=_pruned(form.segments, levels))


def _pruned(segments: tuple[Segment, ...], levels: int) -> tuple[Segment, ...]:
    if not levels:
        return ()
    return tuple(replace(each, segments=_pruned(each.segments, levels - 1)) for each in segments)
