"""Train the model of keys and harmony, and replace the weights in the package.

python -m corpus_scripts.key_model.train DATA [--work FOLDER]

Stop it at any time: the same command carries on from the last checkpoint in the work folder.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import torch

from corpus_scripts.key_model import dataset
from corpus_scripts.key_model.fitting import ROWS, fit
from corpus_scripts.key_model.labelled import FOLDS
from corpus_scripts.key_model.style_examples import style_examples
from corpus_scripts.key_model.style_fitting import cases_of, fit_styles
from m21nets.keys.model import WEIGHTS, Model


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--updates", type=int, default=11_000, help="of the networks, in all")
    parser.add_argument("--rows", type=int, default=ROWS, help="steps in each update")
    parser.add_argument("--bfloat16", action="store_true", help="if the processor has it")
    parser.add_argument("--hold-out", action="store_true", help="keep some works from the networks")
    arguments = parser.parse_args(words)
    if arguments.updates < 1 or arguments.rows < 256 or arguments.rows % 16:
        parser.error("give at least 1 update, and a multiple of 16 from 256 for the rows")

    pieces = [p for p in dataset.load(arguments.data, arguments.work) if p.split == "train"]
    taught = [piece for piece in pieces if not (arguments.hold_out and piece.for_validation)]
    checkpoint = arguments.work / "checkpoint.pt"
    network = fit(taught, checkpoint, arguments.updates, arguments.rows, arguments.bfloat16)
    weights = network.arrays()

    # The networks never draw on the tune books, Palestrina or Billboard. So only the style models
    # need fitting again to give models that know nothing of one fold of those.
    cases = cases_of(style_examples(pieces), Model(weights).key_layers)
    Model(weights | fit_styles(cases)).save(arguments.output)
    for fold in range(FOLDS):
        styles = fit_styles([case for case in cases if case.fold != fold])
        Model(weights | styles).save(arguments.work / f"fold{fold}.npz")
    print(arguments.output)


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # much faster, but it holds for all of a process's arithmetic
    main()
