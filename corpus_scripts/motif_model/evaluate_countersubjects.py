"""The countersubjects' part of `evaluate`.

Their two thresholds are no weights, but they were chosen on the labelled fugues. So each fugue is
also scored with the thresholds that do best on the others.
"""

from itertools import product

import numpy as np

from corpus_scripts.motif_model.measures import agreements
from m21nets.motifs.countersubjects import DEFAULT_THRESHOLDS, Thresholds, find_countersubjects
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.split_voices import SeparatedNotes
from m21nets.motifs.subjects import find_subject
from m21nets.repeats.onsets import Chords

GRID = [Thresholds(*pair) for pair in product((0.55, 0.6, 0.65, 0.7, 0.8), (1, 1.3, 1.6, 2, 2.5))]


def counts(case, networks):
    """For each pair of thresholds: entries found, due, right and given, and a false claim."""
    melodies = Melodies(Chords(case.pieces))
    subject = find_subject(Scanner(melodies, Salience(melodies, networks)), 0, networks)
    if subject:
        subject = SeparatedNotes(melodies).complete(subject)
    true, rows = case.patterns.get("CS", []), []
    for thresholds in GRID:
        named = find_countersubjects(melodies, subject, thresholds) if subject else []
        found = [melodies.row[places] for places in named[0].occurrences] if named else []
        agree = agreements(found, true)
        recalled, right = agree.any(axis=0).sum(), agree.any(axis=1).sum()
        rows.append([recalled, len(true), right, len(found), bool(found and not true)])
    return np.array(rows)


def leave_one_out(by_fugue):
    """The counts of each fugue, at the thresholds that give the others the best F1."""
    for own in by_fugue:
        recalled, due, right, given, _ = (by_fugue.sum(axis=0) - own).T
        yield own[np.argmax((recalled + right) / (due + given))]


def print_table(counts_by_version):
    print("| First countersubjects | Thresholds | Recall | Precision | Claimed where none |")
    print("|" + " --- |" * 5)
    for version, by_fugue in counts_by_version.items():
        by_fugue = np.array(by_fugue)
        without_any = np.count_nonzero(by_fugue[:, 0, 1] == 0)
        default = by_fugue[:, GRID.index(DEFAULT_THRESHOLDS)]
        for name, rows in ("cross-validated", list(leave_one_out(by_fugue))), ("default", default):
            recalled, due, right, given, false = np.sum(rows, axis=0)
            shares = f"{recalled / due:.1%} | {right / given:.1%}"
            print(f"| {version} | {name} | {shares} | {false} of {without_any} |")
    print()
