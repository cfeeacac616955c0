"""The form of a source."""

from m21nets.analysis import Analysis
from m21nets.api.reading import Source, read
from m21nets.form import finding
from m21nets.form.results import Form
from m21nets.score.excerpt import BarRange, PartChoice


def find_form(
    source: Source, *, part: PartChoice | None = None, bars: BarRange | None = None
) -> Form:
    """Divide a piece into sections and phrases, and name its form where that is clear.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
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
    >>> find_form("corpus:bach/bwv66.6").segments[0].label
    'A'
    """
    analysis = Analysis(read(source, part=part, bars=bars))
    return finding.find_form(analysis.piece, analysis.local_keys, [], analysis.motifs)
