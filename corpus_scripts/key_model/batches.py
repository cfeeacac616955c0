"""Packing examples, with their features and labels, into batches of one fixed shape."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled
from m21nets.keys.features import PIECE_COMPOSITES, STEP_COMPOSITES, STEP_FACTS, features_of
from m21nets.keys.network import HALVINGS, IDIOMS
from m21nets.keys.steps import cut_into_steps

Batch = dict[str, NDArray]

# Music that is modal, but whose labels say only major or minor.
_EARLY = ("frescobaldi", "kleine_geistliche", "sweelinck", "peri_")
_IDIOM_OF = {"pop909": "song", "folk": "tune"}
_STEPS_PER_EXAMPLE = 56  # fewer than the mean, so that a batch runs out of steps first


def batches(examples: Examples, steps: int) -> Iterator[Batch]:
    """Batches of so many rows. An example starts on a row that survives every halving."""
    while True:
        batch, row, misfits, count = _empty_batch(steps), 0, 0, 0
        while misfits < 3 and count < len(batch["key"]):
            _, piece = examples.draw()
            taken = _add(batch, count, row, piece, 2 ** examples.rng.normal(0, 0.4))
            if taken:
                row += -(-taken // 2**HALVINGS) * 2**HALVINGS
                count += 1
            misfits += not taken
        yield batch


def _empty_batch(steps: int) -> Batch:
    examples = steps // _STEPS_PER_EXAMPLE
    floats = {
        "step_composites": (steps, STEP_COMPOSITES, 12),
        "step_facts": (steps, STEP_FACTS),
        "pools": (steps, 4),
        "piece_composites": (examples, PIECE_COMPOSITES, 12),
        "key": (examples, 24),  # probabilities
        "local_weight": (examples,),
        "mode_weight": (examples,),
    }
    batch: Batch = {name: np.zeros(shape, np.float32) for name, shape in floats.items()}
    batch |= {name: np.full(steps, UNKNOWN) for name in ("owner", "local", "tonicized", "chord")}
    return batch | {"mode": np.zeros(examples, np.int64), "idiom": np.full(examples, UNKNOWN)}


def _add(batch: Batch, index: int, row: int, piece: Labelled, stretch: float) -> int:
    """Write an example into a batch and return its number of steps, or 0 if it does not fit."""
    sounds = piece.sounds()
    steps = cut_into_steps(sounds, stretch)
    count = len(steps.edges) - 1
    if row + count > len(batch["owner"]):
        return 0
    rows, features = slice(row, row + count), features_of(sounds, steps)
    batch["owner"][rows] = index
    batch["step_composites"][rows] = features.step_composites
    batch["step_facts"][rows] = features.step_facts
    batch["pools"][rows] = features.pools.T
    batch["piece_composites"][index] = features.piece_composites
    batch["idiom"][index] = (*IDIOMS, None).index(_IDIOM_OF.get(piece.source))
    # A long piece counts for more than a short one, but not in proportion.
    batch["local_weight"][index] = (count / 100) ** 0.4
    if piece.source == "atonal":
        batch["key"][index] = 1 / 24
        batch["local"][rows] = np.arange(row, row + count) * 7 % 24
        return count
    if len(piece.labels):
        labels = piece.labels_of(steps)
        batch["local"][rows] = labels["key"]
        batch["tonicized"][rows], batch["chord"][rows] = labels["tonicized"], labels["chord"]
    batch["key"][index] = piece.main_key_shares(steps, features.pools[0])
    if piece.mode != UNKNOWN:
        batch["mode"][index] = piece.mode
        batch["mode_weight"][index] = 0.2 if piece.name.startswith(_EARLY) else 1
    return count
