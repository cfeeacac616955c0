"""Score every method of key finding on pieces that it has not learned, as Markdown tables.

python -m corpus_scripts.key_model.evaluate DATA [--folds FOLDER]
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from corpus_scripts.key_model import dataset, variations
from corpus_scripts.key_model.labelled import FOLDS, Labelled, key_number
from corpus_scripts.key_model.measures import (
    FOLK_MODES,
    calibration_error,
    excerpts,
    time_in_right_key,
)
from m21nets import Key, find_key, local_keys
from m21nets.keys.evidence import QUALITIES
from m21nets.keys.methods import DEFAULT_METHOD, load_method, method_names
from m21nets.keys.methods.network import evidence_from
from m21nets.keys.model import KeyModel
from m21nets.keys.network import MODES

SOURCES = {
    "dcml": "DCML",
    "when-in-rome": "When in Rome",
    "bach-chorales": "Chorales",
    "pop909": "POP909",
}
METHODS = sorted(method_names(), key=lambda name: name != DEFAULT_METHOD)


def percent(shares: Sequence[float]) -> str:
    return f"{100 * np.mean(shares):.1f}"


def global_row(method: str, groups: dict[str, list[Labelled]]) -> list[str]:
    """Accuracy for each source, the calibration error over all, and the share called modal."""
    found = {name: [find_key(p.piece(), method=method) for p in g] for name, g in groups.items()}
    right = {
        name: [key_number(key) == piece.key for key, piece in zip(found[name], group, strict=True)]
        for name, group in groups.items()
    }
    error = calibration_error(
        [key.probability for keys in found.values() for key in keys],
        [each for group in right.values() for each in group],
    )
    scores = [key for name, keys in found.items() if name != "POP909" for key in keys]
    modal = [key.church_mode not in QUALITIES for key in scores]
    return [method, *map(percent, right.values()), f"{error:.3f}", percent(modal)]


def local_score(method: str, pieces: Sequence[Labelled]) -> str:
    shares = []
    for piece in pieces:
        spans = local_keys(piece.piece(), method=method)
        starts, keys = np.array([(span.start, key_number(span.key)) for span in spans]).T
        shares.append(time_in_right_key(piece, starts, keys))
    return percent(shares)


def unseen_answers(
    pieces: Sequence[Labelled], folds: Path | None
) -> Iterator[tuple[str, list[Key]]]:
    """Each method's keys for training pieces, which the shipped model must not be asked."""
    if folds:
        models = [KeyModel.load(folds / f"fold{fold}.npz") for fold in range(FOLDS)]
        odds = (evidence_from(models[p.fold], p.piece())[0].log_odds for p in pieces)
        best = (divmod(int(each.argmax()), 12) for each in odds)
        yield DEFAULT_METHOD, [Key((7 * pc + 5) % 12 - 5, MODES[row]) for row, pc in best]
    for method in METHODS[1:]:
        yield method, [find_key(piece.piece(), method=method) for piece in pieces]


def song_rows(songs: Sequence[Labelled], folds: Path | None) -> Iterator[list[str]]:
    for method, keys in unseen_answers(songs, folds):
        yield [method, percent([key_number(k) == s.key for k, s in zip(keys, songs, strict=True)])]


def folk_rows(tunes: Sequence[Labelled], folds: Path | None) -> Iterator[list[str]]:
    """The share of each mode's tunes that get their tonic and mode, and the mean of those."""
    for method, keys in unseen_answers(tunes, folds):
        right = np.array(
            [
                (tune.key % 12, tune.mode_name) == (key.tonic_pc, key.church_mode)
                for tune, key in zip(tunes, keys, strict=True)
            ]
        )
        recalls = [right[[tune.mode_name == mode for tune in tunes]].mean() for mode in FOLK_MODES]
        yield [method, *(percent([recall]) for recall in recalls), percent(recalls)]


def changed_rows(pieces: Sequence[Labelled]) -> Iterator[list[str]]:
    """The default method on the same pieces as other sources would give them."""
    rng = np.random.default_rng(0)
    changes = {
        "As written": lambda p: p,
        "No spelling": lambda p: replace(p, tpc=None),
        "No bars": lambda p: replace(p, bars=None),
        "Neither": lambda p: replace(p, tpc=None, bars=None),
        "Neither, with simulated rubato": lambda p: variations.performed(p, rng),
        "Top line alone": variations.melody,
    }
    for name, change in changes.items():
        changed = list(map(change, pieces))
        keys = [find_key(piece.piece()) for piece in changed]
        right = [key_number(key) == piece.key for key, piece in zip(keys, changed, strict=True)]
        modal = [key.mode not in QUALITIES for key in keys]
        yield [name, percent(right), local_score(DEFAULT_METHOD, changed), percent(modal)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--folds", type=Path, help="the folder that train --folds wrote")
    arguments = parser.parse_args()
    pieces = dataset.load(arguments.data, arguments.cache)
    dev = {
        name: [piece for piece in pieces if piece.source == source and piece.split == "dev"]
        for source, name in SOURCES.items()
    }
    print_table(
        ["Main key", *(f"{n} ({len(g)})" for n, g in dev.items()), "Calibration error", "Modal"],
        (global_row(method, dev) for method in METHODS),
    )

    local = {name: [p for p in group if len(p.labels)] for name, group in dev.items()}
    del local["Chorales"]
    local |= {f"{name} excerpts": excerpts(group) for name, group in local.items()}
    print_table(
        ["Local keys", *(f"{name} ({len(group)})" for name, group in local.items())],
        (
            [method, *(local_score(method, group) for group in local.values())]
            for method in METHODS
            if hasattr(load_method(method), "follow")
        ),
    )
    print_table(["DCML", "Main key", "Local keys", "Modal"], changed_rows(dev["DCML"]))

    songs = [piece for piece in pieces if piece.source == "pop909" and piece.split == "train"]
    print_table(["Training songs", f"Main key ({len(songs)})"], song_rows(songs, arguments.folds))

    tunes = [p for p in pieces if p.source == "folk" and p.mode_name in FOLK_MODES]
    counts = [sum(tune.mode_name == mode for tune in tunes) for mode in FOLK_MODES]
    header = [f"{mode} ({count})" for mode, count in zip(FOLK_MODES, counts, strict=True)]
    print_table(["Folk tunes", *header, "Mean"], folk_rows(tunes, arguments.folds))


if __name__ == "__main__":
    main()
