"""Train the key network, and replace the weights in the package.

python -m corpus_scripts.key_model.train DATA [--folds FOLDER]
"""

import argparse
from dataclasses import replace
from pathlib import Path

from corpus_scripts.key_model import dataset
from corpus_scripts.key_model.fitting import Recipe, fit
from corpus_scripts.key_model.labelled import FOLDS
from m21nets.keys.methods.network import WEIGHTS
from m21nets.keys.network import KIND, VERSION
from m21nets.storage import save_arrays

# The shipped network learns partly from the mean answer of wider ones, too slow to ship.
TEACHERS = [Recipe(128, 0.15, 4e-3, 0.25, held_out_tunes=range(FOLDS))] * 3
PUPIL = Recipe(48, 0.05, 5e-3, 0.2, imitation=0.6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--folds", type=Path, help="write a network for each fold of tunes here")
    parser.add_argument("--updates", type=int, default=3500, help="the teachers get 60%% as many")
    parser.add_argument("--steps", type=int, default=16384, help="in a batch; a multiple of 64")
    arguments = parser.parse_args()
    if arguments.updates < 2 or arguments.steps < 512 or arguments.steps % 64:
        parser.error("give at least 2 updates, and 512 steps or more in a multiple of 64")

    pieces = dataset.load(arguments.data, arguments.cache)
    pupils = {arguments.output: PUPIL}
    for fold in range(FOLDS if arguments.folds else 0):
        pupils[arguments.folds / f"fold{fold}.npz"] = replace(PUPIL, held_out_tunes=[fold])
    updates, steps = arguments.updates, arguments.steps
    teachers = fit(pieces, TEACHERS, updates * 3 // 5, steps)
    networks = fit(pieces, list(pupils.values()), updates, steps, teachers, seed=1)
    for path, network in zip(pupils, networks, strict=True):
        save_arrays(path, KIND, VERSION, {"updates": updates, "steps": steps}, network.arrays())
        print(path)


if __name__ == "__main__":
    main()
