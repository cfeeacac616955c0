import pytest

from m21nets.score.chord_symbols import parse_chord_symbol

QUALITIES = {
    "major": "C C6 C6/9 Cadd9 Cmaj CM C:maj(9) (C)",
    "minor": "Cm C- Cmin Cmi Cm6 Cmadd9 Cm(maj7) C:minmaj7",
    "diminished": "Cdim Co C° Cmb5",
    "augmented": "C+ Caug",
    "dominant seventh": "C7 C9 C13 C7b9 C7#5 Calt C:aug(b7)",
    "major seventh": "Cmaj7 CM7 Cma7 CΔ Cmaj9",
    "minor seventh": "Cm7 C-7 Cmin9 Cmi11 C:(b3,b7,11)",
    "half-diminished seventh": "Cm7b5 Cø Cm7(b5) C:hdim7",
    "diminished seventh": "Cdim7 Co7",
    "suspended": "Csus C7sus4 Csus2",
    "power": "C5 C:1",
    "none": "N.C. N NC",
}


@pytest.mark.parametrize("quality", QUALITIES)
def test_qualities(quality):
    texts = QUALITIES[quality].split()
    assert {text: parse_chord_symbol(text)[:3] for text in texts} == dict.fromkeys(
        texts, (0, quality, 0)
    )


@pytest.mark.parametrize(
    ("text", "plain"),
    [("B♭7/d", "Bb7/D"), ("F#m/C#", "F#m/C#"), ("Eb:min/b3", "Ebmin/Gb"), ("A:7/b7", "A7/G")],
)
def test_roots_and_basses(text, plain):
    assert parse_chord_symbol(text).text == plain


@pytest.mark.parametrize("text", ["", "Fine", "D.C.", "Coda", "Allegro", "4", "Bass", "Andante"])
def test_other_words_are_no_chords(text):
    assert parse_chord_symbol(text) is None
