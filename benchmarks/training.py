"""Training the small networks, and using them on scores: ``python -m benchmarks.training DATA``."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import m21nets
from benchmarks.timing import M21NETS, best_seconds, music21_command, print_table, process
from m21nets.composites.patterns import training_set
from m21nets.scales.tasks import mode_task, tonic_task

SEEDS = 200


def side_by_side():
    for name, network, task in (
        ("scale mode network", m21nets.ValueUnitNetwork(2), mode_task()),
        ("scale tonic perceptron", m21nets.ValueUnitNetwork(0, rate=0.1), tonic_task()),
        ("autoassociator, 24 keys", m21nets.Autoassociator(), [training_set("keys")]),
    ):

        def one_by_one(network=network, task=task):
            return [replace(network, seed=seed).fit(*task) for seed in range(SEEDS)]

        def together(network=network, task=task):
            return network.fit_seeds(*task, SEEDS)

        (slow,), (fast,) = best_seconds(one_by_one, rounds=1), best_seconds(together, rounds=3)
        yield name, f"{slow:.2f}", f"{fast:.3f}", f"{slow / fast:.0f}x"


def cold_starts(fugue):
    for words in (
        ("key", "--method", "autoassociator"),
        ("key", "--method", "scale-network"),
        ("composites",),
    ):
        jobs = process(*M21NETS, *words, fugue), process(*music21_command(fugue))
        ours, peer = best_seconds(*jobs)
        yield f"`{' '.join(words)}`", f"{ours:.2f}", f"{peer:.2f}", f"{peer / ours:.1f}x"


def surprises(fugue):
    piece = m21nets.read(fugue)
    notes = piece.notes
    for copies in (1, 1000):
        onset = (piece.end * np.arange(copies)[:, None] + notes["onset"]).ravel()
        columns = (np.tile(notes[name], copies) for name in ("duration", "pitch"))
        repeated = m21nets.Piece.from_notes(onset, *columns)
        (seconds,) = best_seconds(lambda repeated=repeated: m21nets.surprise(repeated), rounds=3)
        yield f"{len(repeated):,}", f"{1e6 * seconds / len(repeated):.2f}"


def main(data):
    fugue = data / "bwv847" / "wtc1f02.krn"
    print_table([f"{SEEDS} seeds", "One by one, s", "Side by side, s", "Ratio"], side_by_side())
    print_table(["Cold start on a fugue", "s", "music21's key, s", "Ratio"], cold_starts(fugue))
    print_table(["Notes", "`surprise`, ms per 1,000 notes"], surprises(fugue))
    with tempfile.TemporaryDirectory() as folder:
        (seconds,) = best_seconds(process(*M21NETS, "reproduce", "-o", folder), rounds=1)
    print_table(["Command", "s"], [("`reproduce -o DIR`", f"{seconds:.1f}")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
