"""Small pieces for tests, written as note names."""

import numpy as np

from m21nets import Piece
from m21nets.score.pitch import parse_pitch


def melody(names, durations=1.0, **columns):
    """One note after another, as in ``melody("C4 D4 Eb4", [1, 1, 2])``."""
    pitch, tpc = zip(*map(parse_pitch, names.split()), strict=True)
    duration = np.broadcast_to(np.asarray(durations, float), len(pitch))
    return Piece.from_notes(np.cumsum(duration) - duration, duration, pitch, tpc, **columns)


def triples(piece):
    """(onset, duration, pitch) of each note."""
    return piece.notes[["onset", "duration", "pitch"]].tolist()
