"""The modal composite on each tonic, matched with a template of every scale that has a name.

Modes of one set of notes differ only in their tonic, so the first and last bass notes count too.
"""

import numpy as np

from m21nets.composites.profiles import on_every_tonic
from m21nets.composites.tonal import tonal_composite
from m21nets.keys.evidence import Evidence
from m21nets.keys.steps import cut_into_steps, last_chord, sounds_of
from m21nets.score.key import SCALES
from m21nets.score.piece import Piece

_DEGREE_WEIGHTS = (2.0, 1.0, 1.2, 1.0, 1.7, 0.8, 0.8)
_OUTSIDE = 0.1  # the weight of a pitch class that is not in the scale
_INDEPENDENT_NOTES = 30  # music repeats itself, so further notes add no certainty
_OPENING, _CLOSE = 1.0, 2.5  # log odds for the tonic in the bass

_TEMPLATES = np.full((len(SCALES), 12), _OUTSIDE)
np.put_along_axis(_TEMPLATES, np.array(list(SCALES.values())), _DEGREE_WEIGHTS, axis=1)
_LOG_TEMPLATES = on_every_tonic(np.log(_TEMPLATES))


def weigh(piece: Piece) -> Evidence:
    sounds = sounds_of(piece)
    log_odds = min(len(sounds.pitch), _INDEPENDENT_NOTES) * _LOG_TEMPLATES @ tonal_composite(piece)
    log_odds[:, sounds.pitch[0] % 12] += _OPENING
    log_odds[:, last_chord(sounds, cut_into_steps(sounds)).min() % 12] += _CLOSE
    return Evidence(tuple(SCALES), log_odds)
