"""Drawing training examples at random, and packing them into batches of one fixed shape."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from corpus_scripts.key_model import exercises, variations
from corpus_scripts.key_model.labelled import FOLDS, UNKNOWN, Labelled
from m21nets.keys.features import PIECE_COMPOSITES, STEP_COMPOSITES, STEP_FACTS, features_of
from m21nets.keys.network import HALVINGS
from m21nets.keys.steps import Sounds, cut_into_steps

Batch = dict[str, NDArray]

# How often each kind of example is drawn.
MIX = {
    "dcml": 0.31, "when-in-rome": 0.11, "pop909": 0.11, "bach-chorales": 0.04, "folk": 0.11,
    "essen": 0.04, "altered": 0.10, "progression": 0.11, "vamp": 0.025, "scale": 0.015,
    "atonal": 0.03,
}  # fmt: skip
KINDS = tuple(MIX)
_FOLK_MODES = {
    "major": 0.42, "minor": 0.32, "dorian": 0.13, "mixolydian": 0.15, "phrygian": 0.01,
    "lydian": 0.01,
}  # fmt: skip
# Music that is modal, but whose labels say only major or minor.
_EARLY = ("frescobaldi", "kleine_geistliche", "sweelinck", "peri_")
_TUNES = ("folk", "essen")
_STEPS_PER_EXAMPLE = 64  # fewer than the mean, so that a batch runs out of steps first


class Examples:
    """An endless supply of varied examples from the training pieces."""

    def __init__(self, pieces: Sequence[Labelled], seed: int) -> None:
        self.rng, self.chance = np.random.default_rng(seed), random.Random(seed)
        self.pools: dict[str, tuple[list[Labelled], list[float]]] = {}
        for source in sorted({piece.source for piece in pieces}):
            pool = [piece for piece in pieces if piece.source == source and piece.split == "train"]
            self.pools[source] = pool, np.cumsum(_weights(pool)).tolist()

    def draw(self) -> tuple[str, Labelled]:
        """A kind of example, and one of that kind."""
        kind = self.chance.choices(KINDS, list(MIX.values()))[0]
        if kind in ("progression", "vamp", "scale"):
            piece = getattr(exercises, kind)(self.chance)
            if self._sometimes(0.05):
                piece = variations.performed(piece, self.rng)
        elif kind == "atonal":
            source = self.chance.choice(("dcml", "dcml", "essen", "bach-chorales"))
            piece = variations.excerpt(self._piece(source), self.rng)
            piece = variations.atonal(piece, self.rng)
        elif kind == "altered":
            piece = self._altered()
        else:
            piece = self._varied(self._piece(kind))
        return kind, variations.with_less_notation(piece, self.rng)

    def batches(self, steps: int) -> Iterator[Batch]:
        """Batches of so many rows. An example starts on a row that survives every halving."""
        while True:
            batch, row, misfits, count = _empty_batch(steps), 0, 0, 0
            while misfits < 3 and count < len(batch["kind"]):
                kind, piece = self.draw()
                taken = _add(batch, count, row, piece, 2 ** self.rng.normal(0, 0.4))
                if taken:
                    batch["kind"][count] = KINDS.index(kind)
                    row += -(-taken // 2**HALVINGS) * 2**HALVINGS
                    count += 1
                misfits += not taken
            yield batch

    def _sometimes(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _piece(self, source: str) -> Labelled:
        pool, weights = self.pools[source]
        return self.chance.choices(pool, cum_weights=weights)[0]

    def _altered(self) -> Labelled:
        """Real music in a rare mode, of which there are too few real examples."""
        source = self.chance.choices(("folk", "essen", "bach-chorales", "pop909"), (24, 6, 1, 1))[0]
        piece = self._piece(source)
        if len(piece.labels) > 1:
            return piece
        if source == "folk" and piece.mode_name != "major":  # these tunes share their turns
            modes = ("dorian", "mixolydian") * 4 + ("minor", "phrygian")
        else:
            modes = ("lydian", "mixolydian") if piece.key < 12 else ("dorian", "phrygian")
        piece = variations.in_mode(piece, self.chance.choice(modes))
        return self._varied(piece) if source in _TUNES else piece

    def _varied(self, piece: Labelled) -> Labelled:
        rng, tune, pop = self.rng, piece.source in _TUNES, piece.source == "pop909"
        if pop and len(piece.labels) == 1 and self._sometimes(0.1):
            piece = variations.shifted_ending(piece, rng)
        if pop and self._sometimes(0.15):
            piece = variations.block_chords(piece, rng)
        elif not tune and self._sometimes(0.2 if pop else 0.08):
            piece = variations.melody(piece)
        if len(piece.labels) and self._sometimes(0.03):
            piece = variations.few_notes(piece, rng)
        elif self._sometimes(0.2 if tune else 0.5 if len(piece.labels) else 0.1):
            piece = variations.excerpt(piece, rng)
        elif not tune and self._sometimes(0.4):
            piece = variations.abridged(piece, rng)
        if self._sometimes(0.4):
            piece = variations.thinned(piece, rng)
        if not tune and self._sometimes(0.25):
            piece = variations.rescored(piece, rng)
        if self._sometimes(0.12):
            piece = variations.performed(piece, rng)
        if piece.source == "bach-chorales" and piece.mode:  # the edition goes by the signature
            piece = replace(piece, mode=UNKNOWN)
        return piece


def _trust(tune: Labelled) -> float:
    """Tune books often give only the signature, so a "major" that ends elsewhere may be modal."""
    ends_at_home = (tune.pitch[-1] - tune.key) % 12 in (0, 4)
    return 1.0 if ends_at_home or tune.mode_name != "major" else 0.3


def _weights(pool: list[Labelled]) -> list[float]:
    """Rare modes and small corpora are drawn more often than their share."""
    source = pool[0].source
    groups = [p.name.split("/")[0] if source == "dcml" else p.mode_name for p in pool]
    sizes = Counter(groups)
    if source == "folk":
        return [_trust(p) * _FOLK_MODES[p.mode_name] / sizes[p.mode_name] for p in pool]
    return [sizes[group] ** (-0.35 if source in ("dcml", "essen") else 0) for group in groups]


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
    batch |= {name: np.zeros(examples, np.int64) for name in ("mode", "kind")}
    return batch | {"fold": np.full(examples, FOLDS), "is_tune": np.zeros(examples, bool)}


def _add(batch: Batch, index: int, row: int, piece: Labelled, stretch: float) -> int:
    """Write an example into a batch and return its number of steps, or 0 if it does not fit."""
    tpc = None if piece.tpc is None else piece.tpc.astype(np.intp)
    sounds = Sounds(piece.onset, piece.end, piece.pitch.astype(np.intp), tpc, piece.bars)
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
    if piece.source != "exercise":
        batch["fold"][index] = piece.fold
    batch["is_tune"][index] = piece.source in _TUNES
    # A long piece counts for more than a short one, but not in proportion.
    batch["local_weight"][index] = (count / 100) ** 0.4
    if piece.source == "atonal":
        batch["key"][index] = 1 / 24
        batch["local"][rows] = np.arange(row, row + count) * 7 % 24
        return count
    if len(piece.labels):
        labels = piece.labels_at(
            steps.edges[:-1] + np.minimum(np.diff(steps.edges), steps.unit) / 2
        )
        batch["local"][rows] = labels["key"]
        batch["tonicized"][rows], batch["chord"][rows] = labels["tonicized"], labels["chord"]
    if piece.key == UNKNOWN:  # the key of an excerpt is that in which it spends the most time
        time_in_key = np.bincount(batch["local"][rows], features.pools[0], 24) ** 2
        batch["key"][index] = time_in_key / time_in_key.sum()
    else:
        batch["key"][index, piece.key] = 1
    if piece.mode != UNKNOWN:
        batch["mode"][index] = piece.mode
        batch["mode_weight"][index] = 0.2 if piece.name.startswith(_EARLY) else 1
    return count
