"""What a method of key finding reports."""

from typing import NamedTuple

from m21nets.composites.profiles import correlations
from m21nets.composites.tonal import tonal_composite
from m21nets.score.arrays import Floats
from m21nets.score.piece import Piece

_PROFILE_SHARPNESS = 15.0  # turns a lead of 0.1 in correlation into odds of about 4 to 1


class Evidence(NamedTuple):
    """Support for each key: arrays with a row for each of `modes` and a column for each tonic."""

    modes: tuple[str, ...]
    log_odds: Floats  # up to a constant
    correlation: Floats | None = None


def profile_evidence(piece: Piece, profiles: Floats) -> Evidence:
    """Correlate the tonal composite with a major and a minor profile."""
    fit = correlations(tonal_composite(piece), profiles)
    return Evidence(("major", "minor"), _PROFILE_SHARPNESS * fit, fit)
