"""The scale that best fits the tonal composite, as the two scale networks name it.

They know major and harmonic minor scales only, so natural minor is taken for its relative major.
"""

import numpy as np

from m21nets.composites.profiles import ALBRECHT_SHANAHAN, correlations
from m21nets.composites.tonal import tonal_composite
from m21nets.keys.evidence import Evidence
from m21nets.scales.tasks import mode_task
from m21nets.scales.trained import trained_network
from m21nets.score.piece import Piece

_SHARPNESS = 8.0  # log odds per unit of correlation, fitted on training pieces
_TIE_BREAK = 1e-6


def weigh(piece: Piece) -> Evidence:
    composite, scales = tonal_composite(piece), mode_task().inputs
    # The networks' answers are read as choices, which keeps the method exact under transposition.
    is_minor = (trained_network("mode").predict(scales) < 0.5).astype(int)
    tonic = trained_network("tonic").predict(scales).argmax(axis=1)
    fit = np.full((2, 12), -1.0)
    fit[is_minor, tonic] = correlations(composite, scales[[0, 12]]).ravel()
    # A few notes fit several scales equally; the key whose profile they match goes first.
    log_odds = _SHARPNESS * fit + _TIE_BREAK * correlations(composite, ALBRECHT_SHANAHAN)
    return Evidence(("major", "minor"), log_odds, fit)
