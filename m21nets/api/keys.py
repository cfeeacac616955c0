"""Keys and modes of a source."""

from collections.abc import Sequence

from m21nets.api.reading import Source, read
from m21nets.display import Results
from m21nets.keys import finding, local
from m21nets.keys.methods import DEFAULT_METHOD
from m21nets.score.excerpt import BarRange, PartChoice


def find_key(
    source: Source,
    *,
    method: str = DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> finding.FoundKey:
    """The key and mode, from the notes and any chord symbols. A key signature is never read.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    method
        "network", or one of the simpler methods that the guide to keys lists.
    modes
        The modes that the main key may have, such as ``["major", "minor"]``. By default they are
        those two, dorian, phrygian, lydian and mixolydian.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    FoundKey
        With its probability and the alternatives.

    Examples
    --------
    >>> str(find_key("corpus:bach/bwv66.6"))
    'F# minor'
    """
    return finding.find_key(read(source, part=part, bars=bars), method=method, modes=modes)


def local_keys(
    source: Source,
    *,
    method: str = DEFAULT_METHOD,
    modes: Sequence[str] | None = None,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[local.KeySpan]:
    """The keys that the music passes through, in order and without gaps.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    method
        "network", or one of the simpler methods that the guide to keys lists.
    modes
        The modes that the main key may have, such as ``["major", "minor"]``. By default they are
        those two, dorian, phrygian, lydian and mixolydian.
    sensitivity
        Above 1 follows briefer changes, below 1 only longer ones, and 0 none.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    list of KeySpan
        Spans in the main key have its mode; the others are major or minor.

    Examples
    --------
    >>> print(local_keys("corpus:bach/bwv66.6")[-1].key)
    F# minor
    """
    piece = read(source, part=part, bars=bars)
    return Results(local.local_keys(piece, method=method, modes=modes, sensitivity=sensitivity))
