"""Score keys, chords and cadences on pieces that the model has not learned, as Markdown tables.

python -m corpus_scripts.key_model.evaluate DATA [--work FOLDER]

The cross-validation needs the models of the folds, which `train` leaves in the work folder.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from corpus_scripts.key_model import dataset, measures, variations
from corpus_scripts.key_model.labelled import FOLDS, UNKNOWN, Labelled, key_number
from m21nets import Key, cadences, find_key, harmonies, local_keys
from m21nets.keys.chords import CADENCES
from m21nets.keys.evidence import QUALITIES
from m21nets.keys.methods import DEFAULT_METHOD, finds_local_keys, method_names
from m21nets.keys.model import Model
from m21nets.keys.network import MODES
from m21nets.keys.steps import sounds_of

Groups = dict[str, list[Labelled]]

METHODS = sorted(method_names(), key=lambda name: name != DEFAULT_METHOD)
_TITLES = {
    "dcml": "DCML", "when-in-rome": "When in Rome", "bach-chorales": "Chorales",
    "pop909": "POP909", "pop909-cl": "POP909-CL",
}  # fmt: skip
_CROSS_VALIDATED = {
    "folk": ("major", "minor", "dorian", "mixolydian"),
    "palestrina": ("major", "minor", "dorian", "phrygian", "mixolydian"),
}


def percent(shares: Sequence[float]) -> str:
    return f"{100 * np.mean(shares):.1f}" if len(shares) else ""


def headings(groups: Groups) -> list[str]:
    return [f"{name} ({len(group)})" for name, group in groups.items()]


def main_key_row(method: str, groups: Groups) -> list[str]:
    """Accuracy for each source, the calibration error over all, and the share called modal."""
    found = {name: [find_key(p.piece(), method=method) for p in g] for name, g in groups.items()}
    right = {
        name: [key_number(key) == piece.key for key, piece in zip(found[name], group, strict=True)]
        for name, group in groups.items()
    }
    error = measures.calibration_error(
        [key.probability for keys in found.values() for key in keys],
        [each for group in right.values() for each in group],
    )
    scores = [key for name, keys in found.items() if name != "POP909" for key in keys]
    modal = [key.church_mode not in QUALITIES for key in scores]
    return [method, *map(percent, right.values()), f"{error:.3f}", percent(modal)]


def local_key_row(method: str, groups: Groups) -> list[str]:
    """Accuracy for each group; then, for the first, the changes of key beside the analysts'."""
    spans = {name: [local_keys(p.piece(), method=method) for p in g] for name, g in groups.items()}
    scores = [
        list(map(measures.time_in_right_key, groups[n], spans[n], strict=True)) for n in groups
    ]
    first = next(iter(groups))
    ours = [len(each) - 1 for each in spans[first]]
    theirs = [np.count_nonzero(np.diff(piece.labels["key"])) for piece in groups[first]]
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = np.corrcoef(ours, theirs)[0, 1]
    return [method, *map(percent, scores), f"{sum(ours)} / {sum(theirs)}", f"{correlation:.2f}"]


def harmony_row(name: str, pieces: Sequence[Labelled]) -> list[str]:
    """All that the default method finds; each piece counts the same."""
    main, local, chords = [], [], []
    for labelled in pieces:
        piece = labelled.piece()
        main.append(key_number(find_key(piece)) == labelled.key)
        local.append(measures.time_in_right_key(labelled, local_keys(piece)))
        chords.append(measures.chord_score(labelled, harmonies(piece)))
    weight, chord, numeral, probability = map(np.concatenate, zip(*chords, strict=True))
    shares = (percent([weight @ each / weight.sum()]) for each in (chord, numeral, probability))
    error = measures.calibration_error(probability, chord, weight)
    return [name, percent(main), percent(local), *shares, f"{error:.3f}"]


def harmony_rows(groups: Groups) -> Iterator[list[str]]:
    """Each source, and then DCML as other sources would give it."""
    for name, group in zip(headings(groups), groups.values(), strict=True):
        yield harmony_row(name, group)
    rng = np.random.default_rng(0)
    changes: dict[str, Callable[[Labelled], Labelled]] = {
        "DCML, no spelling": lambda piece: replace(piece, tpc=None),
        "DCML, no spelling or bars": lambda piece: replace(piece, tpc=None, bars=None),
        "DCML, the same with simulated rubato": lambda piece: variations.performed(piece, rng),
        "DCML, top line alone": variations.melody,
    }
    for name, change in changes.items():
        yield harmony_row(name, list(map(change, groups["DCML"])))


def cadence_rows(pieces: Sequence[Labelled]) -> Iterator[list[object]]:
    """Pooled over the pieces that have cadence labels."""
    pieces = [piece for piece in pieces if (piece.labels["cadence"] != UNKNOWN).any()]
    found = [cadences(piece.piece()) for piece in pieces]
    for kind in CADENCES:
        matches = [
            measures.cadence_matches(*pair, kind) for pair in zip(pieces, found, strict=True)
        ]
        labelled = sum(count for _, count in matches)
        probability, right = np.reshape([m for each, _ in matches for m in each], (-1, 2)).T
        f1 = 2 * right.sum() / max(len(right) + labelled, 1)
        recall = percent([right.sum() / max(labelled, 1)])
        yield [
            kind,
            labelled,
            len(right),
            percent(right),
            recall,
            f"{f1:.2f}",
            percent(probability),
        ]


def unseen_keys(pieces: Sequence[Labelled], work: Path) -> list[Key]:
    """Each by the model that has not learned its fold."""
    models = [Model.load(work / f"fold{fold}.npz") for fold in range(FOLDS)]
    keys = []
    for piece in pieces:
        predicted = models[piece.fold].predict(sounds_of(piece.piece()), main_key_only=True)
        row, tonic = divmod(int(predicted.keys.key.argmax()), 12)
        keys.append(Key(7 * (tonic + predicted.shift) % 12, MODES[row]))
    return keys


def cross_validated_rows(pieces: Sequence[Labelled], work: Path) -> Iterator[list[str]]:
    """Tunes and masses need their tonic and mode, and songs their tonic and quality."""
    groups = {
        f"{source}, {mode}": [p for p in pieces if p.source == source and p.mode_name == mode]
        for source, modes in _CROSS_VALIDATED.items()
        for mode in modes
    }
    for source in ("billboard-melody", "billboard"):
        groups[source] = [p for p in pieces if p.source == source and p.key != UNKNOWN]
    for heading, group in zip(headings(groups), groups.values(), strict=True):
        profile = [find_key(piece.piece(), method="albrecht-shanahan") for piece in group]
        row = [heading]
        for keys in (unseen_keys(group, work), profile):
            right = [
                key_number(key) == piece.key
                and (piece.source not in _CROSS_VALIDATED or key.mode == piece.mode_name)
                for key, piece in zip(keys, group, strict=True)
            ]
            row.append(percent(right))
        yield row


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument(
        "--hold-out", action="store_true", help="use the works that train --hold-out left out"
    )
    arguments = parser.parse_args(words)
    pieces = dataset.load(arguments.data, arguments.work)
    unseen = [p for p in pieces if (p.for_validation if arguments.hold_out else p.split == "dev")]
    groups = {title: [p for p in unseen if p.source == source] for source, title in _TITLES.items()}

    keyed = {name: group for name, group in groups.items() if name != "POP909-CL"}
    header = ["Main key", *headings(keyed), "Calibration error", "Modal"]
    print_table(header, (main_key_row(method, keyed) for method in METHODS))

    local = {n: [p for p in g if len(p.labels)] for n, g in keyed.items() if n != "Chorales"}
    local |= {f"{name} excerpts": measures.excerpts(group) for name, group in local.items()}
    header = ["Local keys", *headings(local), "Changes in DCML: found / marked", "Correlation"]
    print_table(header, (local_key_row(m, local) for m in METHODS if finds_local_keys(m)))

    with_chords = {
        name: [piece for piece in groups[name] if (piece.labels["chord"] != UNKNOWN).any()]
        for name in ("DCML", "When in Rome", "POP909-CL")
    }
    header = ["", "Main key", "Local key", "Chord", "Numeral", "Mean probability"]
    print_table([*header, "Calibration error"], harmony_rows(with_chords))
    header = ["Cadence", "Labelled", "Found", "Precision", "Recall", "F1", "Mean probability"]
    print_table(header, cadence_rows(groups["DCML"]))

    if (arguments.work / "fold0.npz").exists():
        header = ["Cross-validated", DEFAULT_METHOD, "albrecht-shanahan"]
        print_table(header, cross_validated_rows(pieces, arguments.work))


if __name__ == "__main__":
    main()
