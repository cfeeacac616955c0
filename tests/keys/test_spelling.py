import pytest

from m21nets import Key, find_key
from m21nets.keys.spelling import Speller
from m21nets.score.key import SCALES
from tests.keys.music import A_MINOR_CADENCE, C_CADENCE, changed, chords


@pytest.mark.parametrize(
    ("cadence", "fifths", "name"),
    [
        (A_MINOR_CADENCE, 6, "D# minor"),
        (A_MINOR_CADENCE, -6, "Eb minor"),
        (A_MINOR_CADENCE, -7, "Ab minor"),
        (C_CADENCE, 7, "C# major"),
        (C_CADENCE, -5, "Db major"),
        (C_CADENCE, -7, "Cb major"),
        (C_CADENCE, 8, "G# major"),
    ],
)
def test_the_tonic_is_spelled_as_the_notes_are(cadence, fifths, name):
    assert str(find_key(changed(chords(cadence), fifths))) == name


def test_where_the_notes_do_not_decide_the_simplest_signature_wins():
    speller = Speller(chords(C_CADENCE), slice(0))
    names = {
        mode: " ".join(Key(tpc, mode).tonic for tpc in speller.tonics(mode))
        for mode in ("major", "minor")
    }
    assert names["major"] == "C Db D Eb E F F# G Ab A Bb B"
    assert names["minor"] == "C C# D Eb E F F# G G# A Bb B"


def test_where_the_notes_do_not_decide_a_local_key_leans_to_the_home_key():
    piece = chords(C_CADENCE)
    tonics = [
        Key(Speller(piece, slice(0), Key.parse(h)).tonic(1, "major")).tonic for h in ("F#", "Ab")
    ]
    assert tonics == ["C#", "Db"]


@pytest.mark.parametrize("mode", SCALES)
def test_every_name_has_its_pitch_class(mode):
    tonics = Speller(chords(C_CADENCE)).tonics(mode)
    assert [Key(tpc, mode).tonic_pc for tpc in tonics] == list(range(12))


@pytest.mark.parametrize("cadence", [C_CADENCE, A_MINOR_CADENCE])
@pytest.mark.parametrize("fifths", range(12))
def test_without_spelling_the_key_and_its_notes_are_named_alike(cadence, fifths):
    piece = changed(chords(cadence), fifths, spelled=False)
    assert find_key(piece).tpc == piece.notes["tpc"][0]
