import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from music21 import roman

from m21nets import Key, M21NetsError
from m21nets.harmony.numerals import AUGMENTED_SIXTHS, Chord, parse_numeral, read_chord
from m21nets.keys.chords import CHORD_QUALITIES, SIX_FOUR
from m21nets.keys.network import MODES

SEVENTH, HALF = "dominant seventh", "half-diminished seventh"
SIXTH, DIMINISHED = "augmented sixth", "diminished seventh"


@st.composite
def any_chord(draw):
    quality = draw(st.sampled_from(list(CHORD_QUALITIES)))
    variant = draw(st.sampled_from(list(AUGMENTED_SIXTHS))) if quality == SIXTH else "Ger"
    count = 3 if variant == "It" else len(CHORD_QUALITIES[quality].fifths)
    position = draw(st.sampled_from([*range(count), *[SIX_FOUR] * (quality == "major")]))
    return Chord(draw(st.integers(0, 11)), quality, position, variant)


@pytest.mark.parametrize(
    ("mode", "chord", "following", "numeral"),
    [
        ("major", (2, "minor", 1), (7, "major"), "ii6"),
        ("major", (0, "major", 0), (5, "major"), "I"),
        ("major", (0, SEVENTH, 3), (5, "major"), "V42/IV"),
        ("major", (4, "major", 0), (5, "major"), "V/vi"),
        ("major", (6, DIMINISHED, 0), (7, "major"), "viio7/V"),
        ("major", (4, HALF, 0), (9, SEVENTH), "iiø7/ii"),
        ("major", (5, SEVENTH, 0), (0, "major"), "IVd7"),
        ("major", (5, "major seventh", 0), None, "IVM7"),
        ("major", (8, "major", 0), (10, "major"), "bVI"),
        ("major", (7, "major", SIX_FOUR), None, "Cad64"),
        ("major", (2, "major", SIX_FOUR), None, "Cad64/V"),
        ("minor", (1, "major", 1), (7, "major"), "N6"),
        ("minor", (6, SIXTH, 1, "Ger"), (7, "major"), "Ger65"),
        ("minor", (6, SIXTH, 1, "Fr"), (7, "major"), "Fr43"),
        ("minor", (11, DIMINISHED, 1), (0, "minor"), "viio65"),
        ("minor", (10, "major", 0), (8, "major"), "VII"),
        ("minor", (10, SEVENTH, 0), (3, "major"), "V7/III"),
        ("minor", (0, "major", 0), None, "I"),
        ("dorian", (5, "major", 0), (0, "minor"), "IV"),
        ("lydian", (2, "major", 0), (0, "major"), "II"),
    ],
)
def test_chords_get_their_textbook_names(mode, chord, following, numeral):
    following = following and Chord(*following, 0)
    assert read_chord(Chord(*chord), mode, following, 0).numeral == numeral


@settings(max_examples=400)
@given(any_chord(), st.sampled_from(MODES), st.none() | any_chord(), st.integers(0, 11))
def test_music21_reads_the_same_chord(chord, mode, following, tonicized_pc):
    reading = read_chord(chord, mode, following, tonicized_pc)
    theirs = roman.RomanNumeral(reading.numeral, "C" if Key(0, mode).quality == "major" else "c")
    assert str(parse_numeral(reading.numeral)) == reading.numeral
    assert theirs.bass().pitchClass == 7 * reading.bass % 12
    if chord.position != SIX_FOUR:
        assert theirs.root().pitchClass == 7 * reading.root % 12
    if chord.position != SIX_FOUR and chord.variant == "Ger":
        tones = CHORD_QUALITIES[chord.quality].semitones
        assert set(theirs.pitchClasses) == {(chord.root_pc + tone) % 12 for tone in tones}


@pytest.mark.parametrize(
    ("typed", "ours"),
    [("Imaj7", "IM7"), ("♭VII", "bVII"), ("viiø", "viiø7"), ("vii/o65/V", "viiø65/V"),
     ("V(64)", "Cad64"), ("It+6", "It6"), ("V7/N", "V7/bII"), ("I53", "I"), ("V4/2", "V42")],
)  # fmt: skip
def test_the_usual_spellings_are_understood(typed, ours):
    assert str(parse_numeral(typed)) == ours


@pytest.mark.parametrize("text", ["", "C", "IIII", "Vi", "V9x", "V/"])
def test_other_words_are_refused(text):
    with pytest.raises(M21NetsError, match="not a Roman numeral"):
        parse_numeral(text)
