"""From a method's evidence to a ranked, spelled answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from m21nets.display import Displayable
from m21nets.errors import OptionError, check_choice
from m21nets.keys.evidence import Evidence
from m21nets.keys.methods import DEFAULT_METHOD, load_method, modal_composite
from m21nets.keys.spelling import Speller
from m21nets.numeric.probability import softmax
from m21nets.score.key import SCALES, Key, mode_named
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    import music21

_MUSIC21_ALTERNATIVES = 5  # a music21 key takes long to make
_SAVED_ALTERNATIVES = 4


@dataclass(frozen=True, eq=False, repr=False)
class FoundKey(Key, Displayable):
    """A key with its probability, and the other keys from likeliest to least likely.

    It equals a `Key`, or a music21 key, with the same tonic and mode.

    Attributes
    ----------
    tpc
        The tonic, in fifths from C; `tonic` is its name.
    mode
        Such as "major" or "dorian".
    probability
        That the tonic and the mode are right.
    alternatives
        Every other key that was considered, likeliest first.
    correlation
        With the key's profile, for methods that have one; otherwise None.
    """

    probability: float = 1.0
    alternatives: tuple[FoundKey, ...] = ()
    correlation: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON, with the nearest rivals."""
        rivals = [
            {"key": str(other), "probability": round(other.probability, 4)}
            for other in self.alternatives[:_SAVED_ALTERNATIVES]
        ]
        probability = round(self.probability, 4)
        return super().to_dict() | {"probability": probability, "alternatives": rivals}

    def to_rows(self) -> list[dict[str, Any]]:
        """One row for a table, with the likeliest rival."""
        row = self.to_dict()
        rival = next(iter(row.pop("alternatives")), {"key": None, "probability": None})
        return [
            row | {"alternative": rival["key"], "alternative_probability": rival["probability"]}
        ]

    def to_music21(self) -> "music21.key.Key":
        """A music21 key with the likeliest alternatives, so that ``tonalCertainty()`` works."""
        key = super().to_music21()
        support: Any = self.probability if self.correlation is None else self.correlation
        key.correlationCoefficient = support  # music21's types allow only None here
        rivals = self.alternatives[:_MUSIC21_ALTERNATIVES]
        key.alternateInterpretations = [other.to_music21() for other in rivals]
        return key


def find_key(
    piece: Piece, *, method: str = DEFAULT_METHOD, modes: Sequence[str] | None = None
) -> FoundKey:
    """The likeliest key of a piece, among those in `modes` if given."""
    evidence, modes = _weigh(piece, method, None if modes is None else _checked(modes))
    rows = [evidence.modes.index(mode) for mode in modes]
    log_odds = evidence.log_odds[rows].astype(np.float64)
    probabilities = softmax(log_odds, (0, 1)).tolist()
    fits = None if evidence.correlation is None else evidence.correlation[rows].tolist()
    tonics = list(map(Speller(piece).tonics, modes))

    # Keys that tie are ranked from the first note upwards, which transposes with the music.
    upwards = (np.arange(12) + piece.notes["pitch"][0]) % 12
    order = np.argsort(-log_odds[:, upwards].round(9), axis=None, kind="stable")
    ranked = [
        FoundKey(tonics[row][pc], modes[row], probabilities[row][pc], (), fits and fits[row][pc])
        for row, pc in zip((order // 12).tolist(), upwards[order % 12].tolist(), strict=True)
    ]
    return replace(ranked[0], alternatives=tuple(ranked[1:]))


def _checked(modes: Sequence[str]) -> list[str]:
    names = list(modes) if isinstance(modes, Iterable) and not isinstance(modes, str) else [modes]
    if not names:
        raise OptionError("modes is empty: name at least one")
    return list(map(mode_named, names))


def _weigh(piece: Piece, method: str, modes: list[str] | None) -> tuple[Evidence, list[str]]:
    """The evidence, and one name for each scale that may be the answer."""
    weigh = load_method(method).weigh
    piece.require_notes()
    evidence: Evidence = weigh(piece)
    if modes and method == DEFAULT_METHOD and not set(modes) <= set(evidence.modes):
        evidence = modal_composite.weigh(piece)
    by_scale: dict[tuple[int, ...], str] = {}
    for mode in modes or evidence.modes:
        check_choice(f"mode for {method}", mode, evidence.modes)
        by_scale.setdefault(SCALES[mode], mode)
    return evidence, list(by_scale.values())
