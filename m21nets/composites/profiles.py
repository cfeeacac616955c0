"""Published key profiles: rows for major and minor, tonic first."""

import numpy as np

from m21nets.numeric.arrays import Floats

# fmt: off
KRUMHANSL_KESSLER = np.array([  # listeners' probe-tone ratings (1982)
    [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88],
    [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17],
])
AARDEN_ESSEN = np.array([  # counts from the Essen folk songs (2003)
    [17.7661, 0.145624, 14.9265, 0.160186, 19.8049, 11.3587,
     0.291248, 22.062, 0.145624, 8.15494, 0.232998, 4.95122],
    [18.2648, 0.737619, 14.0499, 16.8599, 0.702494, 14.4362,
     0.702494, 18.6161, 4.56621, 1.93186, 7.37619, 1.75623],
])
ALBRECHT_SHANAHAN = np.array([  # durations in the outer bars of common-practice works (2013)
    [0.238, 0.006, 0.111, 0.006, 0.137, 0.094, 0.016, 0.214, 0.009, 0.080, 0.008, 0.081],
    [0.220, 0.006, 0.104, 0.123, 0.019, 0.103, 0.012, 0.214, 0.062, 0.022, 0.061, 0.052],
])
# fmt: on

_DEGREES = (np.arange(12) - np.arange(12)[:, None]) % 12


def on_every_tonic(profiles: Floats) -> Floats:
    """Tonic-first vectors ``(..., 12)`` as C-first vectors for each tonic, ``(..., 12, 12)``."""
    return profiles[..., _DEGREES]


def correlations(composites: Floats, profiles: Floats) -> Floats:
    """Pearson's r of composites ``(..., 12)`` with each profile on each tonic.

    The result has shape ``(..., profiles, 12)``. A flat composite gives zeros.
    """
    fit = np.tensordot(_standardized(composites), on_every_tonic(_standardized(profiles)), (-1, -1))
    return np.asarray(fit)


def _standardized(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=-1, keepdims=True)
    unit: Floats = centred / np.maximum(np.linalg.norm(centred, axis=-1, keepdims=True), 1e-9)
    return unit
