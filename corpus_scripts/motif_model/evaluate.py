"""Cross-validate motif finding against analysts' labels. Needs m21nets[train,test].

    python -m corpus_scripts.motif_model.evaluate DATA

Every piece is analysed with networks that were trained, from start to finish, without its work.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from mir_eval import pattern

from corpus_scripts.motif_model import evaluate_countersubjects as countersubjects
from corpus_scripts.motif_model.dataset import all_cases, without
from corpus_scripts.motif_model.measures import agreements
from corpus_scripts.motif_model.train import folds, train
from m21nets.form.sections import find_sections
from m21nets.motifs.finding import find_motifs
from m21nets.repeats.sections import find_repeats

FOLDS = 5
VERSIONS = {
    "as given": {},
    "no spelling": {"spelling": True},
    "no spelling or bars": {"spelling": True, "bars": True},
    "no spelling, bars or parts": {"spelling": True, "bars": True, "voices": True},
}


def found_rows(case, motifs):
    """The occurrences of each motif, as the case counts its rows."""
    offsets = dict(zip(case.pieces, np.cumsum([0, *map(len, case.pieces)]), strict=False))
    return [[offsets[o.piece] + o.notes for o in motif.occurrences] for motif in motifs]


def pattern_scores(case, found):
    """Three-layer, establishment and occurrence F1, and the number of patterns returned."""
    starts = np.cumsum([0, *(np.ceil(piece.end) + 100 for piece in case.pieces)])
    points = [
        (round(onset + start, 3), pitch)
        for piece, start in zip(case.pieces, starts, strict=False)
        for onset, pitch in piece.notes[["onset", "pitch"]].tolist()
    ]
    true, guessed = (
        [[[points[row] for row in rows] for rows in occurrences] for occurrences in patterns]
        for patterns in (case.patterns.values(), found)
    )
    measures = pattern.three_layer_FPR, pattern.establishment_FPR, pattern.occurrence_FPR
    return [*(measure(true, guessed)[0] for measure in measures), len(found)]


def entry_counts(case, found):
    """Whether a motif is the subject, and at its very length; entries found, due, right, given."""
    subject = case.patterns["S"]
    entries = subject + case.other_entries
    agree = agreements(found, entries)
    opening = min(range(len(subject)), key=lambda index: subject[index][0])
    first = agree[:, opening].any()
    exact = any(np.array_equal(o, subject[opening]) for o in found)
    recalled = agree[:, : len(subject)].any(axis=0).sum()
    return np.array([first, exact, recalled, len(subject), agree.any(axis=1).sum(), len(found)])


def score(case, networks):
    repeats = find_repeats(case.pieces)
    motifs = find_motifs(repeats, networks=networks)
    if case.collection == "fugues":
        return entry_counts(case, found_rows(case, motifs)[0])
    if case.collection.startswith("JKU"):
        motifs += find_sections(repeats)
    return pattern_scores(case, found_rows(case, motifs))


def print_tables(results):
    print("| Fugues | Subject first | Exact length | Recall | Precision |\n|" + " --- |" * 5)
    for version, counts in results.pop("fugues").items():
        first, exact, recalled, due, right, given = np.sum(counts, axis=0)
        shares = f"{recalled / due:.1%} | {right / given:.1%}"
        print(f"| {version} | {first} of {len(counts)} | {exact} | {shares} |")
    print("\n| Collection | Notes | Three-layer F1 | Establishment | Occurrence | Patterns |")
    print("|" + " --- |" * 6)
    for collection, versions in results.items():
        for version, scores in versions.items():
            *measures, count = np.mean(scores, axis=0)
            figures = " | ".join(f"{measure:.3f}" for measure in measures)
            print(f"| {collection} | {version} | {figures} | {count:.1f} |")


def cross_validate(cases, networks_of_fold):
    """Print the tables, given a function from the number of a fold to networks without it."""
    fold = folds(cases, FOLDS)
    results, countersubject_counts = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for number in range(FOLDS):
        networks = networks_of_fold(number)
        for case in (case for case in cases if fold[case.work] == number):
            for version, lacking in VERSIONS.items():
                poorer = without(case, **lacking)
                results[case.collection][version].append(score(poorer, networks))
                if case.collection == "fugues":
                    countersubject_counts[version].append(countersubjects.counts(poorer, networks))
    countersubjects.print_table(countersubject_counts)
    print_tables(results)


def main(data):
    cases = all_cases(data / "patterns")
    fold = folds(cases, FOLDS)
    cross_validate(cases, lambda n: train([case for case in cases if fold[case.work] != n]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
