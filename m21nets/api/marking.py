"""Copies of a score with results written in, for MuseScore and the like."""

import os
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy

from music21 import converter, stream

from m21nets.api.keys import local_keys
from m21nets.api.motifs import find_motifs
from m21nets.api.reading import Source, locate, read
from m21nets.errors import InputError, OptionError
from m21nets.export.marking import Marker
from m21nets.motifs.results import Motif
from m21nets.readers.stream import Stream
from m21nets.score.excerpt import BarRange, PartChoice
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
    """A copy of the whole score, with each local key of the chosen parts and bars named in it.

    >>> marked = mark_keys("example:bwv847-opening")
    >>> marked["TextExpression"].first().content
    'C minor'
    """
    marker, whole = _marker(source)
    piece = whole.select(part, bars)
    marker.name_keys(piece, local_keys(piece, sensitivity=sensitivity))
    return marker.score


def mark_motifs(
    source: Source,
    motifs: Motif | Sequence[Motif] | None = None,
    *,
    part: PartChoice | None = None,
    bars: BarRange | None = None,
) -> Stream:
    """A copy of the whole score, with motifs coloured and named M1, M2 and so on.

    Without `motifs`, they are the best five of the chosen parts and bars.
    """
    marker, whole = _marker(source)
    if motifs is None:
        motifs = find_motifs(whole.select(part, bars))[:MOTIFS_SHOWN]
    elif part is not None or bars is not None:
        raise OptionError("give part and bars to find_motifs, or leave out the motifs")
    if not marker.color_motifs([motifs] if isinstance(motifs, Motif) else motifs) and motifs:
        raise InputError(f"{whole.origin}: has none of these motifs; find them in this score")
    return marker.score


def _marker(source: Source) -> tuple[Marker, Piece]:
    """The source's own notation where music21 reads it rightly, and otherwise our notes."""
    piece = read(source)
    if isinstance(source, stream.Stream):
        return Marker(deepcopy(source)), piece
    if isinstance(source, str | os.PathLike) and (path := locate(source)).suffix in _NOTATED:
        with suppress(Exception):  # music21 fails in many ways on files that we can read
            marker = Marker(converter.parseFile(path, forceSource=True, storePickle=False))
            if marker.shows(piece):
                return marker, piece
    return Marker(piece.to_music21()), piece
