"""Drawing training examples for the networks at random."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from corpus_scripts.key_model import exercises, variations
from corpus_scripts.key_model.figuration import figured
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled

# How often each kind of example is drawn.
MIX = {
    "dcml": 0.465, "when-in-rome": 0.10, "pop909": 0.04, "pop909-cl": 0.03, "bach-chorales": 0.03,
    "essen": 0.07, "altered": 0.03, "progression": 0.115, "figuration": 0.055, "vamp": 0.03,
    "scale": 0.015, "atonal": 0.02,
}  # fmt: skip
_SMALL_CORPUS_BOOST = 0.3  # a piece of a corpus of n is drawn in proportion to n to minus this


class Examples:
    """An endless supply of varied examples from some pieces."""

    def __init__(self, pieces: Sequence[Labelled], seed: int) -> None:
        self.rng, self.chance = np.random.default_rng(seed), random.Random(seed)
        self.pools: dict[str, list[Labelled]] = {}
        for piece in pieces:
            self.pools.setdefault(piece.source, []).append(piece)
        self.running_weights = {
            source: list(accumulate(_weights(pool))) for source, pool in self.pools.items()
        }

    def draw(self) -> Labelled:
        """An example of one of the kinds in `MIX`."""
        (kind,) = self.chance.choices(list(MIX), list(MIX.values()))
        if kind in ("progression", "vamp", "scale"):
            piece = getattr(exercises, kind)(self.chance)
            if self._sometimes(0.05):
                piece = variations.performed(piece, self.rng)
        elif kind == "atonal":
            source = self.chance.choice(("dcml", "dcml", "essen", "bach-chorales"))
            piece = variations.excerpt(self._piece(source), self.rng)
            piece = variations.atonal(piece, self.rng)
        elif kind == "figuration":
            piece = figured(self._piece("dcml"), self.chance)
        elif kind == "altered":
            piece = self._altered()
        else:
            piece = self._varied(self._piece(kind))
        return variations.with_less_notation(piece, self.rng)

    def _sometimes(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _piece(self, source: str) -> Labelled:
        return self.chance.choices(self.pools[source], cum_weights=self.running_weights[source])[0]

    def _altered(self) -> Labelled:
        """Real music in a rare mode, of which there are too few real examples."""
        (source,) = self.chance.choices(("essen", "bach-chorales"), (4, 1))
        piece = self._piece(source)
        modes = ("lydian", "mixolydian") if piece.key < 12 else ("dorian", "phrygian")
        if self._sometimes(0.3):
            modes = ("minor", "dorian", "phrygian")
        piece = variations.in_mode(piece, self.chance.choice(modes))
        return self._varied(piece) if source == "essen" else piece

    def _varied(self, piece: Labelled) -> Labelled:
        rng, tune, pop = self.rng, piece.source == "essen", piece.source.startswith("pop909")
        has_melody = not tune and piece.source != "pop909-cl"
        if pop and set(piece.labels["key"]) == {piece.key} - {UNKNOWN} and self._sometimes(0.04):
            piece = variations.shifted_ending(piece, rng)
        if has_melody and len(piece.labels) and self._sometimes(0.15 if pop else 0.015):
            piece = variations.lead_sheet(piece)
        elif has_melody and self._sometimes(0.3 if pop else 0.07):
            piece = variations.melody(piece)
        if len(piece.labels) and self._sometimes(0.025):
            piece = variations.few_notes(piece, rng)
        elif self._sometimes(0.2 if tune else 0.7 if pop else 0.5 if len(piece.labels) else 0.1):
            piece = variations.excerpt(piece, rng)
        elif not tune and self._sometimes(0.8 if pop else 0.35):
            piece = variations.abridged(piece, rng)
        if self._sometimes(0.35):
            piece = variations.thinned(piece, rng)
        if not tune and self._sometimes(0.2):
            piece = variations.rescored(piece, rng)
        if self._sometimes(0.1):
            piece = variations.performed(piece, rng)
        if piece.source == "bach-chorales" and piece.mode:  # the edition goes by the signature
            piece = replace(piece, mode=UNKNOWN)
        return piece


def _weights(pool: list[Labelled]) -> list[float]:
    """The small corpora of DCML are drawn more often than their share."""
    corpora = [piece.name.split("/")[0] for piece in pool]
    sizes = Counter(corpora)
    return [sizes[corpus] ** -_SMALL_CORPUS_BOOST for corpus in corpora]
