"""Short pieces for the tests of key finding."""

import numpy as np
from hypothesis import strategies as st

from m21nets import Piece
from m21nets.score.pitch import parse_pitch

C_CADENCE = "C3 E4 G4 C5 | F3 F4 A4 C5 | G3 D4 G4 B4 | C3 E4 G4 C5"
A_MINOR_CADENCE = "A2 C4 E4 A4 | D3 D4 F4 A4 | E3 B3 E4 G#4 | A2 C4 E4 A4"
E_FLAT_CADENCE = "Eb3 G4 Bb4 Eb5 | Ab2 Ab4 C5 Eb5 | Bb2 F4 Bb4 D5 | Eb3 G4 Bb4 Eb5"


def chords(*passages, **columns):
    """Chords of one quarter note each, parted by ``|``."""
    notes = [
        (time, *parse_pitch(name))
        for time, chord in enumerate("|".join(passages).split("|"))
        for name in chord.split()
    ]
    onset, pitch, tpc = np.transpose(notes)
    return Piece.from_notes(onset, np.ones(len(onset)), pitch, tpc, **columns)


def changed(piece, fifths=0, stretch=1.0, spelled=True, barred=True):
    """The bare notes of a piece, transposed and with other note values."""
    notes = piece.notes
    return Piece.from_notes(
        notes["onset"] * stretch,
        notes["duration"] * stretch,
        notes["pitch"] + (7 * fifths + 6) % 12 - 6,
        notes["tpc"] + fifths if spelled and piece.spelled else None,
        bars=piece.bars["start"] * stretch if barred and piece.metred else None,
    )


@st.composite
def any_notes(draw):
    """Up to 40 notes that need make no musical sense, with or without bars."""
    note = st.tuples(st.integers(0, 200), st.integers(1, 60), st.integers(30, 90))
    onset, duration, pitch = np.transpose(draw(st.lists(note, min_size=1, max_size=40)))
    bars = draw(st.sampled_from([None, np.arange(0.0, 70, 3), np.arange(0.0, 70, 4)]))
    return Piece.from_notes(onset / 4, duration / 4, pitch, (7 * pitch + 3) % 12 - 3, bars=bars)
