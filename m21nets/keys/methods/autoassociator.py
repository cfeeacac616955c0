"""An autoassociator completes the tonal composite; the key is the learned one most like that."""

from functools import cache

from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import key_patterns
from m21nets.composites.profiles import ALBRECHT_SHANAHAN, correlations
from m21nets.composites.tonal import tonal_composite
from m21nets.keys.evidence import Evidence
from m21nets.score.piece import Piece

_SHARPNESS = 20.0  # log odds per unit of correlation, fitted on training pieces


@cache
def _network() -> Autoassociator:
    return Autoassociator().fit(key_patterns(ALBRECHT_SHANAHAN)).averaged_over_keys()


def weigh(piece: Piece) -> Evidence:
    fit = correlations(_network().expect(tonal_composite(piece)), ALBRECHT_SHANAHAN)
    return Evidence(("major", "minor"), _SHARPNESS * fit, fit)
