"""The search, from notes to rated candidates, with the three trained networks."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np

from m21nets.score.arrays import Floats
from m21nets.score.perceptron import Perceptron
from m21nets.transitions.motifs.matching import (
    Likeness,
    accept,
    beyond_doubt,
    compare,
    match_features,
)
from m21nets.transitions.motifs.melodies import Melodies
from m21nets.transitions.motifs.ranking import Candidates, candidate_features
from m21nets.transitions.motifs.salience import Salience, note_features
from m21nets.transitions.motifs.scanning import scan
from m21nets.transitions.motifs.seeds import Seeds

WEIGHTS = Path(__file__).with_name("weights.npz")
Networks: TypeAlias = Mapping[str, Perceptron]  # "notes", "matches" and "motifs"


def _chance(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def rate_notes(melodies: Melodies, networks: Networks) -> Salience:
    """Where motifs are likely to lie."""
    return Salience(*networks["notes"](note_features(melodies)).T.astype(np.float64))


def find_occurrences(
    melodies: Melodies, salience: Salience, seeds: Seeds, networks: Networks
) -> Candidates:
    """Every seed with the places where it recurs."""
    stretches = scan(melodies, salience, seeds)
    likeness = compare(melodies, seeds, stretches)
    features = match_features(melodies, salience, seeds, stretches, likeness)
    chance = _chance(networks["matches"](features))
    sure = beyond_doubt(melodies, seeds, stretches, likeness)
    itself = sure & (stretches.first == seeds.first[stretches.seed])
    kept = accept(stretches, chance + sure + itself, len(melodies))
    likeness = Likeness(*(column[kept] for column in likeness))
    return Candidates(seeds, stretches.take(kept), np.maximum(chance, sure)[kept], likeness)


def rate_candidates(
    melodies: Melodies, salience: Salience, candidates: Candidates, networks: Networks
) -> Floats:
    """How closely each is expected to agree with a motif that an analyst would mark."""
    scores = _chance(networks["motifs"](candidate_features(melodies, salience, candidates)))
    return np.where(np.diff(candidates.edges()) > 1, scores, 0)
