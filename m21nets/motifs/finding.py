"""Finding the motifs of some pieces."""

from pathlib import Path

from m21nets.errors import check_count
from m21nets.motifs.countersubjects import find_countersubjects
from m21nets.motifs.describing import describe_motifs
from m21nets.motifs.figuration import find_figuration
from m21nets.motifs.matching import find_occurrences
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.ranking import Choice, rate_candidates, shortlist, usual_count, within_sections
from m21nets.motifs.results import Motif
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.seeds import choose_seeds
from m21nets.motifs.split_voices import SeparatedNotes
from m21nets.motifs.subjects import find_subject
from m21nets.numeric.perceptron import Networks, load_perceptrons
from m21nets.repeats.sections import Repeats, fresh_notes

WEIGHTS = Path(__file__).with_name("weights.npz")
_MOST_FUGUES = 24  # in a larger set of pieces, the subject of one is no motif of the whole


def find_motifs(
    repeats: Repeats,
    *,
    top: int | None = None,
    min_count: int = 2,
    networks: Networks | None = None,
) -> list[Motif]:
    """The motifs that recur in or across some pieces, best first.

    Without `top`, the list ends where the scores fall off. `networks` stands in for the trained
    weights, as in cross-validation.
    """
    if top is not None:
        check_count("top", top)
    check_count("min_count", min_count)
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
    scores[within_sections(melodies, candidates, sections)] = 0

    separated = SeparatedNotes(melodies)
    given: list[Pattern] = []
    if len(pieces) <= _MOST_FUGUES:
        for piece in range(len(pieces)):
            given += _governing_patterns(scanner, separated, piece, networks)
    # The given patterns leave room for at least one other motif.
    most = max(usual_count(fresh_notes(chords, sections), len(pieces)), len(given) + 1)
    if top is not None:
        most = top + len(given)
    choices = shortlist(
        melodies, given, candidates, scores, most, min_count, weak_too=top is not None
    )[:top]
    for number, (pattern, displaced) in enumerate(choices):
        if pattern.role is None:
            choices[number] = Choice(separated.complete(pattern), displaced)
    return describe_motifs(melodies, candidates, scores, choices)


def _governing_patterns(
    scanner: Scanner, separated: SeparatedNotes, piece: int, networks: Networks
) -> list[Pattern]:
    """What a piece is built on, if it is a fugue or a study in one figure."""
    patterns = []
    if subject := find_subject(scanner, piece, networks):
        subject = separated.complete(subject)
        patterns += [subject, *find_countersubjects(scanner.melodies, subject)]
    if figure := find_figuration(scanner.melodies, piece):
        patterns.append(figure)
    return patterns
