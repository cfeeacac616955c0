"""Chords, Roman numerals and cadences of a source."""

from m21nets.api.reading import Source, read
from m21nets.display import Results
from m21nets.errors import OptionError
from m21nets.export.romantext import romantext
from m21nets.harmony.cadences import find_cadences
from m21nets.harmony.finding import find_harmonies
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.local import local_keys
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.storage import FilePath, atomic_write


def harmonies(
    source: Source,
    *,
    key: Key | str | None = None,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> list[Harmony]:
    """The chords, with their Roman numerals, in order and without gaps.

    The chord symbols of a lead sheet are taken as they are. A lone melody gets the chords that it
    implies, with low probabilities.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    key
        Count all numerals in this key, such as ``"C minor"``, and not in the local keys.
    sensitivity
        How readily the key changes, as for `local_keys`.
    part
        Only this part: its name or its number from 1, or a list of them.
    bars
        Only this bar, or these from ``(first, last)``.

    Returns
    -------
    list of Harmony
        A new one starts wherever the chord, its bass or the key changes, and at a cadence.

    Examples
    --------
    >>> last = harmonies("corpus:bach/bwv66.6")[-1]
    >>> last.numeral, last.symbol, str(last.key)
    ('I', 'F#', 'F# minor')
    """
    if key is not None and sensitivity != 1:
        raise OptionError("give either key, for one key throughout, or sensitivity")
    piece = read(source, part=part, bars=bars)
    keys = local_keys(piece, sensitivity=sensitivity) if key is None else Key.parse(key)
    return Results(find_harmonies(piece, keys))


def cadences(
    source: Source, *, part: PartChoice | None = None, bars: BarRange | None = None
) -> list[Cadence]:
    """The authentic, half and deceptive cadences, in order.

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
    list of Cadence
        Each at the start of its goal chord, which is one of `harmonies`.

    Examples
    --------
    >>> print(cadences("corpus:bach/bwv269")[-1])
    PAC in G major at bar 21, beat 1
    """
    piece = read(source, part=part, bars=bars)
    return Results(find_cadences(piece, harmonies(piece)))


def write_romantext(
    source: Source,
    path: FilePath,
    *,
    key: Key | str | None = None,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> None:
    """Save the harmonic analysis as RomanText, which music21 reads and people can correct.

    The format is that of Gotham, Tymoczko and Cuthbert, "The RomanText Format" (ISMIR 2019).

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    path
        The file to write, usually ending in ``.rntxt``.
    key, sensitivity, part, bars
        As for `harmonies`.

    Examples
    --------
    >>> write_romantext("corpus:bach/bwv66.6", "chorale.rntxt")
    >>> from music21 import converter
    >>> converter.parse("chorale.rntxt")["RomanNumeral"].last().figure
    'I'
    """
    piece = read(source, part=part, bars=bars)
    found = harmonies(piece, key=key, sensitivity=sensitivity)
    text = romantext(piece, found, find_cadences(piece, found))
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))
