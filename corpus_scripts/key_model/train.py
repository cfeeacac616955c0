"""Train the model of keys and harmony, and replace the weights in the package.

python -m corpus_scripts.key_model.train DATA [--work FOLDER]

Stop it at any time: the same command carries on from the last checkpoint in the work folder.
"""

import argparse
from pathlib import Path

from corpus_scripts.key_model import dataset
from corpus_scripts.key_model.fitting import fit
from m21nets.keys.model import WEIGHTS, Model

NETWORK_SOURCES = ("dcml", "when-in-rome", "pop909", "bach-chorales", "essen")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    dataset.add_arguments(parser)
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="where the weights go")
    parser.add_argument("--updates", type=int, default=12_000, help="of the networks")
    parser.add_argument("--bfloat16", action="store_true", help="if the processor has it")
    arguments = parser.parse_args()
    if arguments.updates < 1:
        parser.error("give at least 1 update")

    pieces = dataset.load(arguments.data, arguments.work, NETWORK_SOURCES)
    taught = [piece for piece in pieces if piece.split == "train" and not piece.for_validation]
    checkpoint = arguments.work / "checkpoint.pt"
    network = fit(taught, arguments.updates, checkpoint, bfloat16=arguments.bfloat16)
    Model(network.arrays()).save(arguments.output)
    print(arguments.output)


if __name__ == "__main__":
    main()
