"""Finding the form of a piece."""

from collections.abc import Sequence
from itertools import pairwise

from m21nets.form.results import Form, Segment
from m21nets.keys.local import KeySpan
from m21nets.motifs.results import Motif
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece


def find_form(
    piece: Piece, keys: Sequence[KeySpan], cadences: Sequence[object], motifs: Sequence[Motif]
) -> Form:
    """Segments that begin where the first motif returns."""
    starts = sorted({each.start for motif in motifs[:1] for each in motif.occurrences})
    times = [keys[0].start, *starts[1:], piece.end]
    segments = []
    for index, (start, end) in enumerate(pairwise(times)):
        bar, last = piece.bars["number"][bar_indexes(piece.bars, [start, end - 1e-3])].tolist()
        key = max(keys, key=lambda span: min(span.end, end) - max(span.start, start)).key
        segments.append(Segment("A" + "'" * bool(index), start, end, bar, last, None, key))
    return Form(None, tuple(segments), piece)
