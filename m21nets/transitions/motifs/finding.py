"""Finding the motifs and the repeated sections of some pieces."""

from collections.abc import Sequence

import numpy as np

from m21nets.errors import check_count
from m21nets.score.perceptron import load_perceptrons
from m21nets.score.piece import Piece
from m21nets.transitions.motifs.candidates import (
    WEIGHTS,
    Networks,
    find_occurrences,
    find_subject,
    rate_candidates,
    rate_notes,
    within_sections,
)
from m21nets.transitions.motifs.chords import Chords
from m21nets.transitions.motifs.describing import describe_motifs, describe_section
from m21nets.transitions.motifs.melodies import Melodies
from m21nets.transitions.motifs.ranking import Candidates, shortlist, usual_count
from m21nets.transitions.motifs.results import Motif
from m21nets.transitions.motifs.sections import fresh_notes, repeated_sections
from m21nets.transitions.motifs.seeds import choose_seeds
from m21nets.transitions.motifs.strays import with_strays

_MOST_FUGUES = 24  # in a larger set of pieces, the subject of one is no motif of the whole


def find_motifs(
    pieces: Sequence[Piece], *, top: int | None = None, networks: Networks | None = None
) -> list[Motif]:
    """The motifs that recur in or across some pieces, best first.

    Without `top`, the list ends where the scores fall off. `networks` stands in for the trained
    weights, as in cross-validation.
    """
    chords = _chords(pieces, top)
    networks = networks or load_perceptrons(WEIGHTS)
    melodies, sections = Melodies(chords), repeated_sections(chords)
    salience = rate_notes(melodies, networks)
    seeds = choose_seeds(melodies, salience)
    if not len(seeds.first):
        return []
    candidates = find_occurrences(melodies, salience, seeds, networks)
    scores = rate_candidates(melodies, salience, candidates, networks)
    scores[within_sections(melodies, candidates, chords, sections)] = 0
    if len(pieces) <= _MOST_FUGUES:
        for piece in range(len(pieces)):
            if subject := find_subject(melodies, salience, piece, networks):
                candidates, scores = Candidates.join([candidates, subject]), np.append(scores, 1.0)
    most = top or usual_count(fresh_notes(chords, sections), len(pieces))
    chosen = shortlist(melodies, candidates, scores, most, to_the_end=top is not None)
    return with_strays(describe_motifs(melodies, candidates, scores, chosen), pieces)


def find_sections(pieces: Sequence[Piece], *, top: int | None = None) -> list[Motif]:
    """The passages that come back in all their voices, the most extensive first."""
    chords = _chords(pieces, top)
    return [describe_section(chords, section) for section in repeated_sections(chords)[:top]]


def _chords(pieces: Sequence[Piece], top: int | None) -> Chords:
    if top is not None:
        check_count("top", top)
    for piece in pieces:
        piece.require_notes()
    return Chords(pieces)
