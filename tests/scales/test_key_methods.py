import music21
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import KeyAnalyzer, Piece, find_key
from m21nets.keys.methods import autoassociator, scale_network
from tests.melodies import melody

METHODS = pytest.mark.parametrize("method", ["autoassociator", "scale-network"])


@METHODS
@pytest.mark.parametrize(
    ("notes", "key"),
    [
        ("Eb4 F4 G4 Ab4 Bb4 C5 D5 Eb5 Bb4 G4 Eb4", "Eb major"),
        ("F#4 G#4 A4 B4 C#5 D5 E#5 F#5 C#5 A4 F#4", "F# minor"),
        ("A4 C#5 E5 A5", "A major"),  # these fit five scales equally
        ("G4 Bb4 D5 G5", "G minor"),
    ],
)
def test_plain_cases(method, notes, key):
    assert str(find_key(melody(notes), method=method)) == key


@pytest.mark.parametrize("method", [autoassociator, scale_network])
@given(st.lists(st.integers(48, 72), min_size=1, max_size=12), st.integers(1, 11))
def test_evidence_is_exact_under_transposition(method, pitches, shift):
    count = len(pitches)
    plain, moved = (
        method.weigh(Piece.from_notes(range(count), [1] * count, np.add(pitches, by))).log_odds
        for by in (0, shift)
    )
    assert moved == pytest.approx(np.roll(plain, shift, axis=1), abs=1e-10)


def test_the_scale_networks_take_natural_minor_for_its_relative_major():
    tune = melody("A4 B4 C5 D5 E5 F5 G5 A5 E5 C5 A4")
    assert str(find_key(tune, method="scale-network")) == "C major"
    assert str(find_key(tune, method="autoassociator")) == "A minor"


@METHODS
def test_from_the_command_line(cli, tmp_path, method):
    notes = "\n".join(f"4{note}" for note in ["c", "d", "e-", "f", "g", "a-", "b", "cc", "g"])
    (tmp_path / "scale.krn").write_text(f"**kern\n{notes}\n*-\n")
    assert "C minor" in cli("key", tmp_path / "scale.krn", "--method", method).stdout


@METHODS
def test_from_music21(method):
    tune = music21.converter.parse("tinynotation: 4/4 c4 d e- f g a- b c' g")
    assert KeyAnalyzer(method=method).getSolution(tune) == music21.key.Key("c")
