"""Finding the motifs of some pieces."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from m21nets.errors import check_count
from m21nets.motifs.candidates import Candidates
from m21nets.motifs.describing import describe_motifs
from m21nets.motifs.matching import find_occurrences
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.ranking import rate_candidates, shortlist, usual_count, within_sections
from m21nets.motifs.results import Motif
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.seeds import choose_seeds
from m21nets.motifs.split_voices import with_split_occurrences
from m21nets.motifs.subjects import find_subject
from m21nets.numeric.perceptron import Networks, load_perceptrons
from m21nets.repeats.sections import Repeats, fresh_notes

WEIGHTS = Path(__file__).with_name("weights.npz")
_MOST_FUGUES = 24  # in a larger set of pieces, the subject of one is no motif of the whole


def find_motifs(
    repeats: Repeats, *, top: int | None = None, networks: Networks | None = None
) -> list[Motif]:
    """The motifs that recur in or across some pieces, best first.

    Without `top`, the list ends where the scores fall off. `networks` stands in for the trained
    weights, as in cross-validation.
    """
    if top is not None:
        check_count("top", top)
    chords, sections, pieces = repeats.chords, repeats.sections, repeats.chords.pieces
    networks = networks or load_perceptrons(WEIGHTS)
    melodies = Melodies(chords)
    salience = Salience(melodies, networks)
    seeds = choose_seeds(melodies, salience)
    if not len(seeds.first):
        return []
    scanner = Scanner(melodies, salience)
    candidates = find_occurrences(scanner, seeds, networks)
    scores = rate_candidates(melodies, salience, candidates, networks)
    scores[within_sections(melodies, candidates, repeats)] = 0
    if len(pieces) <= _MOST_FUGUES:
        for piece in range(len(pieces)):
            if subject := find_subject(scanner, piece, networks):
                candidates, scores = Candidates.join([candidates, subject]), np.append(scores, 1.0)
    most = top or usual_count(fresh_notes(chords, sections), len(pieces))
    chosen = shortlist(melodies, candidates, scores, most, weak_too=top is not None)
    motifs = describe_motifs(melodies, candidates, scores, chosen)
    motifs = [
        replace(motif, role="subject") if candidate >= len(seeds.first) else motif
        for candidate, motif in zip(chosen, motifs, strict=True)
    ]
    return with_split_occurrences(motifs, pieces)
