"""Copies of a score with results written in, for MuseScore and the like."""

import os
from collections.abc import Sequence
from contextlib import suppress

from music21 import converter, stream

from m21nets.api.harmony import harmonies
from m21nets.api.keys import local_keys
from m21nets.api.motifs import find_motifs
from m21nets.api.reading import Source, locate, read
from m21nets.errors import InputError, OptionError
from m21nets.export.marking import Marker, copy_of
from m21nets.harmony.cadences import find_cadences
from m21nets.motifs.results import Motif
from m21nets.readers.stream import Stream
from m21nets.score.excerpt import BarRange, PartChoice
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.selection import MOTIFS_SHOWN

_NOTATED = (".musicxml", ".xml", ".mxl", ".krn", ".mei")


def mark_keys(
    source: Source,
    *,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Stream:
    """A copy of the whole score, with each local key named over the note at which it begins.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    sensitivity
        How readily the key changes, as for `local_keys`.
    part, bars
        Analyse only these parts or bars; the copy is still of the whole score.

    Returns
    -------
    music21.stream.Stream
        Ready for ``show()`` or ``write("musicxml")``.

    Examples
    --------
    >>> marked = mark_keys("example:bwv847-opening")
    >>> marked["TextExpression"].first().content
    'C minor'
    """
    marker, piece = _marker(source)
    piece = piece.select(part, bars)
    marker.name_keys(piece, local_keys(piece, sensitivity=sensitivity))
    return marker.finished()


def mark_harmony(
    source: Source,
    *,
    key: Key | str | None = None,
    sensitivity: float = 1.0,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Stream:
    """A copy of the whole score, with Roman numerals under it and cadences over it.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    key, sensitivity
        As for `harmonies`.
    part, bars
        Analyse only these parts or bars; the copy is still of the whole score.

    Returns
    -------
    music21.stream.Stream
        Ready for ``show()`` or ``write("musicxml")``.

    Examples
    --------
    >>> marked = mark_harmony("corpus:bach/bwv66.6")
    >>> marked.parts[-1]["TextExpression"].last().content
    'I'
    """
    marker, piece = _marker(source)
    piece = piece.select(part, bars)
    found = harmonies(piece, key=key, sensitivity=sensitivity)
    marker.name_harmonies(piece, found, find_cadences(piece, found))
    return marker.finished()


def mark_motifs(
    source: Source,
    motifs: Motif | Sequence[Motif] | None = None,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Stream:
    """A copy of the whole score, with motifs coloured and named M1, M2 and so on.

    Parameters
    ----------
    source
        A file, a music21 stream, a `Piece`, or a name such as ``"corpus:bach/bwv66.6"``.
    motifs
        Those to mark; by default, the best five.
    part, bars
        Analyse only these parts or bars; the copy is still of the whole score.

    Returns
    -------
    music21.stream.Stream
        Ready for ``show()`` or ``write("musicxml")``.

    Examples
    --------
    >>> marked = mark_motifs("example:bwv847-opening")
    >>> min(words.content for words in marked["TextExpression"])
    'M1'
    """
    motifs = [motifs] if isinstance(motifs, Motif) else motifs
    if motifs is not None and not (
        isinstance(motifs, list | tuple) and all(isinstance(each, Motif) for each in motifs)
    ):
        raise InputError("motifs must be what find_motifs gives: one motif, or a list of them")
    marker, piece = _marker(source)
    if motifs is None:
        motifs = find_motifs(piece.select(part, bars))[:MOTIFS_SHOWN]
    elif part is not None or bars is not None:
        raise OptionError("give part and bars to find_motifs, or leave out the motifs")
    if not marker.color_motifs(motifs) and motifs:
        raise InputError(f"{piece.origin}: has none of these motifs; find them in this score")
    return marker.finished()


def _marker(source: Source) -> tuple[Marker, Piece]:
    """The source's own notation where music21 reads it rightly, and otherwise our notes."""
    piece = read(source)
    if isinstance(source, stream.Stream):
        return Marker(copy_of(source)), piece
    if isinstance(source, str | os.PathLike) and (path := locate(source)).suffix in _NOTATED:
        with suppress(Exception):  # music21 fails in many ways on files that we can read
            marker = Marker(converter.parseFile(path, forceSource=True, storePickle=False))
            if marker.shows(piece):
                return marker, piece
    return Marker(piece.to_music21()), piece
