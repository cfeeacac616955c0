"""From a method's evidence to a ranked, spelled answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from m21nets.errors import OptionError, check_choice
from m21nets.keys.evidence import Evidence
from m21nets.keys.methods import DEFAULT_METHOD, load_method
from m21nets.keys.spelling import Speller
from m21nets.score.key import Key
from m21nets.score.piece import Piece

if TYPE_CHECKING:
    import music21


@dataclass(frozen=True, eq=False, repr=False)
class FoundKey(Key):
    """A key with its probability, and the other keys from likeliest to least likely."""

    probability: float = 1.0
    alternatives: tuple["FoundKey", ...] = ()
    correlation: float | None = None  # for methods that correlate

    def to_music21(self) -> "music21.key.Key":
        """A music21 key on which ``tonalCertainty()`` works."""
        key = super().to_music21()
        key.correlationCoefficient = (
            self.probability if self.correlation is None else self.correlation
        )
        key.alternateInterpretations = [other.to_music21() for other in self.alternatives]
        return key


def find_key(
    piece: Piece, *, method: str = DEFAULT_METHOD, modes: Sequence[str] | None = None
) -> FoundKey:
    """The likeliest key of a piece."""
    weigh = load_method(method).weigh
    piece.require_notes()
    evidence: Evidence = weigh(piece)
    modes = evidence.modes if modes is None else [modes] if isinstance(modes, str) else modes
    if not modes:
        raise OptionError("modes is empty: name at least one")
    for mode in modes:
        check_choice(f"mode for {method}", mode, evidence.modes)
    rows = sorted({evidence.modes.index(mode) for mode in modes})
    odds = np.exp(evidence.log_odds[rows] - evidence.log_odds[rows].max())
    speller = Speller(piece)
    ranked = []
    for cell in np.argsort(-odds, axis=None, kind="stable").tolist():
        row, tonic_pc = rows[cell // 12], cell % 12
        mode = evidence.modes[row]
        fit = None if evidence.correlation is None else float(evidence.correlation[row, tonic_pc])
        probability = float(odds.flat[cell] / odds.sum())
        ranked.append(FoundKey(speller.tonic(tonic_pc, mode), mode, probability, (), fit))
    return replace(ranked[0], alternatives=tuple(ranked[1:]))
