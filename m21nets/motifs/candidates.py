"""The search, from notes to rated candidates, with the trained networks."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np

from m21nets.motifs.comparing import Likeness, compare
from m21nets.motifs.matching import (
    CORE_FEATURES,
    accept,
    beyond_doubt,
    match_features,
)
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.ranking import Candidates, candidate_features
from m21nets.motifs.salience import Salience, note_features
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.seeds import Seeds
from m21nets.motifs.subjects import answered, ending_features, is_imitation, solo_opening
from m21nets.numeric.arrays import Bools, Floats
from m21nets.numeric.perceptron import Perceptron
from m21nets.repeats.onsets import Chords
from m21nets.repeats.sections import Section

WEIGHTS = Path(__file__).with_name("weights.npz")
Networks: TypeAlias = Mapping[str, Perceptron]  # "notes", "matches", "motifs", "entries", "endings"
_CELLS_AT_ONCE = 1 << 19  # seeds times places, which bounds the memory
_LEAST_ENTRY, _LEAST_MATCH = 0.45, 0.35  # the chances from which a stretch is accepted


def _chance(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def rate_notes(melodies: Melodies, networks: Networks) -> Salience:
    """Where motifs are likely to lie."""
    return Salience(*networks["notes"](note_features(melodies)).T.astype(np.float64))


def find_occurrences(
    melodies: Melodies, salience: Salience, seeds: Seeds, networks: Networks, subject: bool = False
) -> Candidates:
    """Every seed with the places where it recurs; for a `subject`, with its entries."""
    scanner, size = Scanner(melodies, salience), max(_CELLS_AT_ONCE // len(melodies), 1)
    batches = (seeds.take(slice(n, n + size)) for n in range(0, len(seeds.first), size))
    return Candidates.join([_match(scanner, batch, networks, subject) for batch in batches])


def _match(scanner: Scanner, seeds: Seeds, networks: Networks, subject: bool) -> Candidates:
    melodies, salience, stretches = scanner.melodies, scanner.salience, scanner.scan(seeds)
    likeness = compare(melodies, seeds, stretches)
    features = match_features(melodies, salience, seeds, stretches, likeness)
    if subject:
        chance, least = _chance(networks["entries"](features[:, :CORE_FEATURES])), _LEAST_ENTRY
    else:
        chance, least = _chance(networks["matches"](features)), _LEAST_MATCH
    sure = beyond_doubt(melodies, seeds, stretches, likeness)
    itself = sure & (stretches.first == seeds.first[stretches.seed])
    kept = accept(stretches, chance + sure + itself, least, len(melodies))
    likeness = Likeness(*(column[kept] for column in likeness))
    return Candidates(seeds, stretches.take(kept), np.maximum(chance, sure)[kept], likeness)


def rate_candidates(
    melodies: Melodies, salience: Salience, candidates: Candidates, networks: Networks
) -> Floats:
    """How closely each is expected to agree with a motif that an analyst would mark."""
    scores = _chance(networks["motifs"](candidate_features(melodies, salience, candidates)))
    # A motif is best searched for in the form in which it is first heard.
    earliest = candidates.earliest(melodies)
    turned = (candidates.found.form[earliest] > 0) | (candidates.likeness.other_speed[earliest] > 0)
    return np.where(np.diff(candidates.edges()) > 1, scores * (1 - 0.2 * turned), 0)


def find_subject(
    melodies: Melodies, salience: Salience, piece: int, networks: Networks
) -> Candidates | None:
    """The subject with its entries, if a piece opens as a fugue does."""
    opening = solo_opening(melodies, piece)
    if opening is None:
        return None
    lengths = find_occurrences(
        melodies, salience, opening.seeds(melodies, salience), networks, subject=True
    )
    imitated = answered(melodies, opening, lengths)
    if not imitated.any():
        return None
    odds = networks["endings"](ending_features(melodies, salience, opening, lengths))
    subject = lengths.only(int(np.where(imitated, odds, -np.inf).argmax()))
    return subject if is_imitation(melodies, opening, subject) else None


def within_sections(
    melodies: Melodies, candidates: Candidates, chords: Chords, sections: list[Section]
) -> Bools:
    """Whether each candidate is a section itself, or comes back only because a section does."""
    seed, _, first, last = candidates.found
    middle = (first + last) // 2
    chord = chords.at(melodies.piece[middle], melodies.row[middle])
    count = np.bincount(seed)
    within = np.zeros(len(count), bool)
    for section in sections:
        starts, ends = np.transpose(section.spans)
        span = np.searchsorted(starts, chord, "right") - 1
        inside = (span >= 0) & (chord <= ends[span])
        visited = np.unique((seed * len(starts) + span)[inside]) // len(starts)
        within |= np.bincount(visited, minlength=len(count)) == count
        fills = inside & (last - first > 0.75 * (ends - starts)[span])
        within |= 2 * np.bincount(seed, fills) >= count
    return within
