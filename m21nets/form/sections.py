"""Repeated passages as the results that users see."""

import numpy as np

from m21nets.errors import check_count
from m21nets.motifs.results import Motif, Occurrence
from m21nets.repeats.onsets import Chords
from m21nets.repeats.sections import Repeats, Section


def find_sections(repeats: Repeats, *, top: int | None = None, min_count: int = 2) -> list[Motif]:
    """The passages that come back in all their voices, the most extensive first."""
    if top is not None:
        check_count("top", top)
    check_count("min_count", min_count)
    sections = [section for section in repeats.sections if len(section.spans) >= min_count]
    return [describe_section(repeats.chords, section) for section in sections[:top]]


def describe_section(chords: Chords, section: Section) -> Motif:
    """A section, named by the place where it first occurs."""
    runs = [(chords.pieces[chords.piece[span[0]]], chords.notes(*span)) for span in section.spans]
    pitches = [np.sort(piece.notes["pitch"][rows]) for piece, rows in runs]
    symbols = [chords.index.text[first:last] for first, last in section.spans]
    occurrences = []
    for (piece, rows), pitch, own in zip(runs, pitches, symbols, strict=True):
        kind = "varied"
        if np.array_equal(own, symbols[0]) and len(pitch) == len(pitches[0]):
            shifts = pitch - pitches[0]
            kind = "exact" if not shifts.any() else "transposed" if shifts.all() else "varied"
        occurrences.append(Occurrence(piece, rows.copy(), kind))
    statement = occurrences[0]
    inner = tuple(describe_section(chords, shorter) for shorter in section.inner)
    share = float(min(section.share, 1))
    return Motif(statement.span_text, share, tuple(occurrences), statement, inner)
