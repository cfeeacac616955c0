"""Drawing training examples at random."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from corpus_scripts.key_model import exercises, variations
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled
from corpus_scripts.key_model.measures import FOLK_MODES

# How often each kind of example is drawn.
MIX = {
    "dcml": 0.36, "when-in-rome": 0.115, "pop909": 0.09, "bach-chorales": 0.04, "folk": 0.10,
    "essen": 0.04, "altered": 0.08, "progression": 0.11, "vamp": 0.025, "scale": 0.015,
    "atonal": 0.025,
}  # fmt: skip
KINDS = tuple(MIX)
_FOLK_MODES = {
    "major": 0.42, "minor": 0.32, "dorian": 0.13, "mixolydian": 0.15, "phrygian": 0.01,
    "lydian": 0.01,
}  # fmt: skip
_EVEN_MODES = dict.fromkeys(FOLK_MODES, 1.0) | {"phrygian": 0.1, "lydian": 0.1}
_TUNES = ("folk", "essen")


class _Pool(NamedTuple):
    pieces: list[Labelled]
    running_weights: list[float]


class Examples:
    """An endless supply of varied examples from the training pieces."""

    def __init__(self, pieces: Sequence[Labelled], seed: int) -> None:
        self.rng, self.chance = np.random.default_rng(seed), random.Random(seed)
        self.pools: dict[str, _Pool] = {}
        for source in sorted({piece.source for piece in pieces}):
            pool = [piece for piece in pieces if piece.source == source and piece.split == "train"]
            self.pools[source] = _pool(pool)
        tunes = self.pools["folk"].pieces
        modes = {tune.mode_name for tune in tunes}
        self.tunes = {mode: _pool([t for t in tunes if t.mode_name == mode]) for mode in modes}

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

    def draw_idiom(self, idiom: str) -> Labelled:
        """An example for the linear model of an idiom; tunes come evenly in the common modes."""
        if idiom == "song":
            piece = self._piece("pop909")
        else:
            (mode,) = self.chance.choices(list(_EVEN_MODES), list(_EVEN_MODES.values()))
            if mode in FOLK_MODES and mode in self.tunes:
                piece = self._from(self.tunes[mode])
            else:
                piece = variations.in_mode(self._piece("folk"), mode)
        if self._sometimes(0.5):
            piece = self._varied(piece)
        elif idiom == "song" and self._sometimes(0.7):
            piece = variations.excerpt(piece, self.rng)
        piece = variations.in_plainest_mode(piece, piece.labels["key"][0])
        return variations.with_less_notation(piece, self.rng)

    def _sometimes(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _piece(self, source: str) -> Labelled:
        return self._from(self.pools[source])

    def _from(self, pool: _Pool) -> Labelled:
        return self.chance.choices(pool.pieces, cum_weights=pool.running_weights)[0]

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
        elif self._sometimes(0.2 if tune else 0.55 if len(piece.labels) else 0.1):
            piece = variations.excerpt(piece, rng)
        elif not tune and self._sometimes(0.7 if pop else 0.4):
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


def _pool(pieces: list[Labelled]) -> _Pool:
    return _Pool(pieces, np.cumsum(_weights(pieces)).tolist())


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
