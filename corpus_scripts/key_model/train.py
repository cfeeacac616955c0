"""Train the key network, and replace the weights in the package.

python -m corpus_scripts.key_model.train DATA [--folds FOLDER]
"""

import argparse
from pathlib import Path

from corpus_scripts.key_model import dataset
from corpus_scripts.key_model.fitting import Recipe, fit
from corpus_scripts.key_model.labelled import FOLDS
from m21nets.keys.methods.network import WEIGHTS
from m21nets.keys.network import KIND, VERSION
from m21nets.storage import save_arrays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--folds", type=Path, help="write a network for each fold of tunes here")
    parser.add_argument("--updates", type=int, default=3500, help="how many batches to learn")
    parser.add_argument("--steps", type=int, default=16384, help="in a batch; a multiple of 64")
    arguments = parser.parse_args()
    if arguments.updates < 2 or arguments.steps < 512 or arguments.steps % 64:
        parser.error("give at least 2 updates, and 512 steps or more in a multiple of 64")

    pieces = dataset.load(arguments.data, arguments.cache)
    recipes = {arguments.output: Recipe()}
    for fold in range(FOLDS if arguments.folds else 0):
        recipes[arguments.folds / f"fold{fold}.npz"] = Recipe(held_out_tunes=[fold])
    updates, steps = arguments.updates, arguments.steps
    networks = fit(pieces, list(recipes.values()), updates, steps)
    for path, network in zip(recipes, networks, strict=True):
        save_arrays(path, KIND, VERSION, {"updates": updates, "steps": steps}, network.arrays())
        print(path)


if __name__ == "__main__":
    main()
