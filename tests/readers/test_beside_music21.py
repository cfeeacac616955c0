"""A quick sample of the comparison that ``benchmarks.compare_readers`` makes in full."""

import pytest

import m21nets
from benchmarks.compare_readers import SAME, differing, verdict
from m21nets.api.reading import portions
from m21nets.readers.files import Portion
from tests.readers.samples import MIDI, attributes, musicxml, note


@pytest.mark.parametrize(
    ("name", "kind", "outcome"),
    [
        ("bach/bwv66.6", "MusicXML", SAME),
        ("demos/two-voices", "MusicXML", SAME),
        ("leadSheet/fosterBrownHair", "MusicXML", SAME),
        ("schoenberg/opus19/movement2", "MusicXML", SAME),
        ("schumann_robert/opus48no2", "MusicXML", SAME),
        ("bach/bwv277.krn", "kern", SAME),
        ("palestrina/Agnus_01", "kern", SAME),
        ("essenFolksong/han1#1", "ABC", SAME),
        ("ryansMammoth/AlhambraReel", "ABC", SAME),
        ("airdsAirs/book1#41", "ABC", "accidentals are not carried through the bar"),
        ("airdsAirs/book1#100", "ABC", "swallows its note"),
    ],
)
def test_works_of_its_corpus(name, kind, outcome):
    assert verdict(portions(f"corpus:{name}")[0], kind).endswith(outcome)


def test_files_of_our_own():
    cued = musicxml([attributes() + note("C4", 2, before="<cue/>") + note("D4", 2)]).encode()
    assert verdict(Portion(cued, "a.xml"), "MusicXML") == "in music21, cue notes sound"
    assert verdict(Portion(MIDI, "a.mid"), "MIDI") == SAME


def test_the_comparison_sees_a_wrong_note():
    right, wrong = (m21nets.Piece.from_notes([0, 1], [1, length], [60, 62]) for length in (1, 2))
    assert (differing(right, right), differing(right, wrong)) == (0, 2)
