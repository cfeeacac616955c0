"""Train the networks that rate notes, matches and motifs, and the entries and ends of subjects.

    python -m corpus_scripts.motif_model.train DATA

DATA/patterns holds the collections that `dataset` reads.
"""

import sys
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from corpus_scripts.motif_model.dataset import Case, all_cases, without
from corpus_scripts.motif_model.evaluate_voices import played
from corpus_scripts.motif_model.fitting import concatenate, ensemble, fit
from corpus_scripts.motif_model.measures import occurrence_f1, pattern_f1
from corpus_scripts.motif_model.planting import planted_case
from m21nets.motifs.comparing import compare
from m21nets.motifs.finding import WEIGHTS
from m21nets.motifs.matching import find_occurrences, match_features
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.ranking import candidate_features
from m21nets.motifs.salience import Salience, note_features
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.seeds import LONGEST, SHORTEST, Seeds, choose_seeds
from m21nets.motifs.subjects import ending_features, solo_opening, subject_readings
from m21nets.numeric.perceptron import save_perceptrons
from m21nets.repeats.onsets import Chords

# How much one case of each collection counts.
IMPORTANCE = {
    "sonatas": 1.0,
    "fugues": 0.5,
    "JKU polyphonic": 0.5,
    "JKU monophonic": 0.5,
    "tune families": 0.1,
    "planted": 0.1,
}
PLANTED_CASES = 120


@dataclass
class Example:
    """One version of a case, prepared for training."""

    case: Case
    weight: float
    melodies: Melodies
    rows: np.ndarray  # of each place, counted as in the case
    lines: dict[str, list[np.ndarray]]  # the patterns that are melodies, as places


def prepare(case, weight):
    melodies = Melodies(Chords(case.pieces))
    offsets = np.cumsum([0, *map(len, case.pieces)])
    rows = offsets[melodies.piece] + melodies.row
    place = np.full(offsets[-1], -1)
    place[rows] = np.arange(len(rows))
    lines = {}
    for name, pattern in case.patterns.items():
        found = [place[o][place[o] >= 0] for o in pattern + case.other_entries * (name == "S")]
        found = [places for places in found if len(places)]
        single = np.mean([len(set(melodies.onset[places])) / len(places) for places in found]) > 0.8
        if single and np.median([len(places) for places in found]) < 36:
            lines[name] = found
    return Example(case, weight, melodies, rows, lines)


def examples(cases):
    """Each case as it is given, and as poorer sources would give it."""
    random = np.random.default_rng(0)
    for case in cases:
        weight = IMPORTANCE[case.collection]
        yield prepare(case, weight)
        if case.collection == "planted":
            continue
        yield prepare(without(case, bars=True), 0.6 * weight)
        if len(case.pieces[0].parts) > 1 and case.collection != "JKU monophonic":
            merged = without(case, voices=True)
            yield prepare(merged, 0.3 * weight)
            performance = replace(merged, pieces=[played(merged.pieces[0], random)])
            yield prepare(performance, 0.2 * weight)


def folds(cases, count):
    """The fold of each work; the works of each collection are dealt out in turn."""
    works = dict.fromkeys(case.work for case in cases)
    return {work: number % count for number, work in enumerate(works)}


def _fit(samples, hidden, members=1, **settings):
    features, targets, weights = zip(*samples, strict=True)
    features, targets, weights = concatenate(features), *map(np.concatenate, (targets, weights))
    fitted = [
        fit(features, targets, hidden, weights=weights, seed=n, **settings) for n in range(members)
    ]
    return ensemble(fitted) if members > 1 else fitted[0]


def note_samples(example):
    targets = np.zeros((len(example.rows), 3))
    for pattern in example.lines.values():
        for places in pattern:
            targets[places, 0] = targets[places[0], 1] = targets[places[-1], 2] = 1
    weights = example.melodies.weight * example.weight * bool(example.lines)
    return note_features(example.melodies), targets, weights / np.sqrt(len(targets))


def match_samples(example, salience, random):
    """Runs of notes that resemble true occurrences, and whether analysts marked them too.

    Each sample comes as the network for any motif reads it, and as that for a subject does.
    """
    melodies = example.melodies
    scanner = Scanner(melodies, salience)
    for pattern in example.lines.values():
        models = [p for p in pattern if SHORTEST <= len(p) <= LONGEST and (np.diff(p) == 1).all()]
        models = [p for p in models if melodies.line[p[0]] == melodies.line[p[-1]]]
        if not models:
            continue
        most = 12 if example.case.collection == "fugues" else 4
        models = [models[index] for index in random.permutation(len(models))[:most]]
        seeds = Seeds(np.array([p[0] for p in models]), np.array([len(p) for p in models]))
        matches = scanner.scan(seeds)
        similarity = compare(melodies, seeds, matches)
        runs = [np.arange(a, b + 1) for a, b in zip(matches.first, matches.last, strict=True)]
        overlap = occurrence_f1(runs, pattern).max(axis=1)
        targets = np.interp(overlap, [0.4, 0.9], [0, 1])
        share = example.weight / len(models) / np.sqrt(len(pattern) * len(example.lines))
        weights = share * (matches.first != seeds.first[matches.seed])
        yield [
            (
                match_features(melodies, salience, seeds, matches, similarity, subject),
                targets,
                weights,
            )
            for subject in (False, True)
        ]


def as_rows(example, candidates):
    """The occurrences of each candidate, as the case counts its rows."""
    _, _, firsts, lasts = candidates.matches
    runs = [example.rows[a : b + 1] for a, b in zip(firsts, lasts, strict=True)]
    return [runs[low:high] for low, high in pairwise(candidates.edges)]


def motif_samples(example, salience, candidates):
    case = example.case
    truth = [p + case.other_entries * (name == "S") for name, p in case.patterns.items()]
    agreement = pattern_f1(as_rows(example, candidates), truth)
    if case.collection == "JKU monophonic":  # its long patterns are sections
        agreement *= [name in example.lines for name in case.patterns]
    if case.collection == "fugues":  # the subject comes before its countersubjects
        agreement *= [1 if name == "S" else 0.7 for name in case.patterns]
    features = candidate_features(example.melodies, salience, candidates)
    recurs = candidates.counts > 1
    weights = recurs * example.weight / np.sqrt(len(recurs))
    return features, agreement.max(axis=1), weights


def fit_notes(samples):
    return _fit(samples, (48,), steps=3000, decay=0.8, noise=0.2)


def fit_matches(samples):
    return _fit(samples, (32,), steps=3000, decay=0.3, noise=0.3)


def fit_entries(samples):
    return _fit(samples, (16,), 3, steps=1000, decay=2.0, noise=0.2)


def fit_endings(samples):
    return _fit(samples, (), steps=600, decay=0.1, noise=0.25)


def ending_samples(example, salience, networks):
    melodies = example.melodies
    if opening := solo_opening(melodies, 0):
        readings = subject_readings(Scanner(melodies, salience), opening, networks)
        right = readings.seeds.length == len(min(example.case.patterns["S"], key=min))
        weights = np.full(len(right), example.weight * right.any())
        yield ending_features(melodies, salience, opening, readings), right, weights


def fit_motifs(samples):
    return _fit(samples, (24,), 4, steps=1500, decay=2.0, noise=0.3)


def train(cases):
    """All the networks. The later ones learn from note ratings of works that were held out."""
    cases = [*cases, *map(planted_case, range(PLANTED_CASES))]
    prepared, fold = list(examples(cases)), folds(cases, 4)
    notes = [note_samples(example) for example in prepared]
    held_out = [
        fit_notes([s for s, e in zip(notes, prepared, strict=True) if fold[e.case.work] != number])
        for number in range(4)
    ]
    rated = [(e, Salience(e.melodies, {"notes": held_out[fold[e.case.work]]})) for e in prepared]
    random = np.random.default_rng(0)
    networks = {"notes": fit_notes(notes)}
    matches = [list(match_samples(*pair, random)) for pair in rated]
    fugues = [n for n, example in enumerate(prepared) if example.case.collection == "fugues"]
    networks["matches"] = fit_matches([sample for samples in matches for sample, _ in samples])
    networks["entries"] = fit_entries([sample for n in fugues for _, sample in matches[n]])
    endings = [sample for n in fugues for sample in ending_samples(*rated[n], networks)]
    networks["endings"] = fit_endings(endings)
    samples = []
    for example, salience in rated:
        seeds = choose_seeds(example.melodies, salience)
        candidates = find_occurrences(Scanner(example.melodies, salience), seeds, networks)
        samples.append(motif_samples(example, salience, candidates))
    networks["motifs"] = fit_motifs(samples)
    return networks


def main(data, target=WEIGHTS):
    save_perceptrons(target, train(all_cases(data / "patterns")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
