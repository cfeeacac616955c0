"""Train the key model, and replace the weights in the package.

python -m corpus_scripts.key_model.train DATA [--folds FOLDER]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import joblib
import numpy as np

from corpus_scripts.key_model import dataset
from corpus_scripts.key_model.fitting import fit
from corpus_scripts.key_model.idiom_fitting import fit_idiom
from corpus_scripts.key_model.labelled import FOLDS, Labelled
from m21nets.keys.methods.network import WEIGHTS
from m21nets.keys.model import KeyModel
from m21nets.keys.network import IDIOMS, Committee
from m21nets.numeric.arrays import Floats

WIDTH = 32
_FOLDED = ("pop909", "folk", "essen")


def known_to(member: int, pieces: Sequence[Labelled]) -> list[Labelled]:
    """Each member leaves out one fold of the songs and tunes, on which it can then be asked."""
    return [piece for piece in pieces if piece.fold != member or piece.source not in _FOLDED]


def stacked(members: Sequence[dict[str, Floats]]) -> dict[str, Floats]:
    """The weights of several networks, with a first axis for the member."""
    return {name: np.stack([member[name] for member in members]) for name in members[0]}


def assemble(
    pieces: Sequence[Labelled], members: Sequence[dict[str, Floats]], examples: int
) -> list[KeyModel]:
    """For each fold, a model that knows none of its songs and tunes; last, the whole model."""
    models = [*(stacked([member]) for member in members), stacked(members)]
    committee = Committee.of(models[-1])
    for idiom in IDIOMS:
        fitted = fit_idiom(pieces, idiom, committee, examples)
        for weights, linear in zip(models, fitted, strict=True):
            weights |= {f"{idiom}.{name}": part for name, part in linear._asdict().items()}
    return list(map(KeyModel, models))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--folds", type=Path, help="also write a model without each fold here")
    parser.add_argument("--updates", type=int, default=6000, help="for each network")
    parser.add_argument("--examples", type=int, default=8000, help="for each linear model")
    arguments = parser.parse_args()
    if arguments.updates < 1 or arguments.examples < 100:
        parser.error("give at least 1 update and 100 examples")

    pieces = dataset.load(arguments.data, arguments.cache)
    networks = joblib.Parallel(FOLDS)(
        joblib.delayed(fit)(known_to(member, pieces), WIDTH, arguments.updates, 4096, member)
        for member in range(FOLDS)
    )
    *folds, whole = assemble(pieces, [each.arrays() for each in networks], arguments.examples)
    whole.save(arguments.output)
    for fold, model in enumerate(folds if arguments.folds else ()):
        model.save(arguments.folds / f"fold{fold}.npz")
    print(arguments.output)


if __name__ == "__main__":
    main()
