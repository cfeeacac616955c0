import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import Key, M21NetsError, Piece
from m21nets.score.key import SCALES
from m21nets.score.pitch import midi_of, parse_pitch, pitch_name


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("c", "C minor"),
        ("bb", "Bb minor"),
        ("Bm", "B minor"),
        ("E-", "Eb major"),
        ("F sharp Minor", "F# minor"),
        ("E-flat major", "Eb major"),
        ("B♭ mix", "Bb mixolydian"),
        ("a harmonic-minor", "A harmonic minor"),
        ("B bhairav", "B bhairav"),
        ("d major", "D major"),
    ],
)
def test_keys_as_people_type_them(typed, meant):
    assert str(Key.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["", "H minor", "C sad", "12"])
def test_other_text_is_no_key(typed):
    with pytest.raises(M21NetsError):
        Key.parse(typed)


@given(st.integers(-6, 10), st.sampled_from(list(SCALES)))
def test_a_key_reads_its_own_name_and_agrees_with_music21(tpc, mode):
    key = Key(tpc, mode)
    assert Key.parse(str(key)) == key
    assert (key.to_music21().sharps, key.to_music21().tonic.pitchClass) == (
        key.sharps,
        key.tonic_pc,
    )


@given(st.integers(-15, 19), st.integers(0, 8))
def test_a_pitch_reads_its_own_name(tpc, octave):
    pitch = midi_of(tpc, octave)
    assert parse_pitch(pitch_name(pitch, tpc)) == (pitch, tpc)
    assert pitch % 12 == 7 * tpc % 12


def test_a_spelling_must_fit_its_pitch():
    with pytest.raises(M21NetsError, match=r"tpc\[1\]"):
        Piece.from_notes([0, 1], [1, 1], [60, 60], tpc=[12, 1])
    stray = Piece.from_notes(range(99), [1] * 99, [60] * 98 + [67], tpc=[0] * 99)
    assert stray.note_names()[-2:] == ["C4", "G4"]
