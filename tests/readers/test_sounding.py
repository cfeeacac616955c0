"""Only what sounds counts, once, and at the pitch at which it sounds."""

import pytest
from music21 import converter, stream
from music21.analysis.windowed import WindowedAnalysis

import m21nets
from tests.readers.samples import (
    START,
    STOP,
    attributes,
    backup,
    clef,
    musicxml,
    note,
    on,
    piece_of,
    rows,
    signature,
    software,
)


def hidden(*values):
    return note(*values).replace("<note>", '<note print-object="no">')


def transpose(steps, semitones, octaves=0, staff=""):
    return (
        f"<transpose{staff}><diatonic>{steps}</diatonic><chromatic>{semitones}</chromatic>"
        f"<octave-change>{octaves}</octave-change></transpose>"
    )


def line(names, place=""):
    return "".join(note(name, 2, place) for name in names.split())


def guitar(tablature):
    signs = "<staves>2</staves>" + clef("G", 2, -1) + clef("TAB", 5, staff=2)
    return [attributes(more=signs) + line("E3 G3", on(1)) + backup(4) + line(tablature, on(5, 2))]


STAFF = [attributes(more=clef("G", 2)) + line("E3 G3")]
TABLATURE = [attributes(more=clef("TAB", 5)) + line("E3 G3")]
TENOR = [attributes(more=clef("G", 2, -1) + transpose(0, 0, -1)) + line("E3 G3")]
BASS = [attributes(more=clef("F", 4) + transpose(0, 0, -1)) + line("E3 G3")]
CLARINET = [attributes(more=signature(2, "major") + transpose(-1, -2)) + line("F#3 A3")]
SLASH = "<notehead>slash</notehead>"
HEADLESS = "<notehead>none</notehead>"
E_AND_G = {
    "linked tablature": musicxml(guitar("E3 G3")),
    "tablature an octave off": musicxml(guitar("E4 G4")),
    "tablature as a part": musicxml(STAFF, TABLATURE),
    "tablature alone": musicxml(TABLATURE),
    "slashes": musicxml([STAFF[0], note("B4", 4, SLASH)]),
    "hidden trill": musicxml([STAFF[0] + backup(4) + hidden("F3", 1, on(2)) * 4]),
    "headless note": musicxml([STAFF[0] + backup(4) + note("F3", 4, on(2) + HEADLESS)]),
    "Sibelius tenor": musicxml(TENOR, head=software("Sibelius 8.5")),
    "Sibelius tenor in the bass clef": musicxml(BASS, head=software("Sibelius 7")).replace(
        "Name 1", "Tenor"
    ),
    "clarinet": musicxml(CLARINET),
}


@pytest.mark.parametrize("name", E_AND_G)
def test_files_and_their_streams(name):
    score = converter.parse(E_AND_G[name], format="musicxml")
    for piece in (piece_of(E_AND_G[name], ".xml"), m21nets.read(score)):
        assert rows(piece) == [(0, 2, 52), (2, 2, 55)]


def test_a_tablature_with_notes_of_its_own_counts():
    assert len(piece_of(musicxml(guitar("E2 B2")), ".xml")) == 4


def test_a_passage_that_is_drawn_as_slashes_has_no_pitches():
    start, stop = (
        f'<attributes><measure-style><slash type="{kind}"/></measure-style></attributes>'
        for kind in ("start", "stop")
    )
    bars = [attributes() + start + note("B4", 4), stop + note("F4", 4)]
    assert rows(piece_of(musicxml(bars), ".xml")) == [(4, 4, 65)]


def test_a_hidden_note_may_carry_a_tie_into_another_voice():
    bar = attributes() + note("C4", 2, on(1)) + backup(2)
    bar += hidden("C4", 2, START + on(2)) + note("C4", 2, STOP + on(2))
    assert rows(piece_of(musicxml([bar]), ".xml")) == [(0, 4, 60)]


@pytest.mark.parametrize(
    ("part", "program", "pitch"),
    [
        (TENOR, "Finale 27", 40),
        (BASS, "Sibelius 7", 40),
    ],
)
def test_other_octave_transpositions_hold(part, program, pitch):
    assert rows(piece_of(musicxml(part, head=software(program)), ".xml"))[0][2] == pitch


def test_a_transposition_may_name_one_staff():
    signs = "<staves>2</staves>" + transpose(-1, -2, staff=' number="2"')
    bar = attributes(more=signs) + note("D5", 4, on(1)) + backup(4) + note("D3", 4, on(5, 2))
    assert piece_of(musicxml([bar]), ".xml").note_names() == ["C3", "D5"]


def window(score):
    """Notes as `WindowedAnalysis` hands them to an analysis."""
    notes = stream.Stream()
    for measure in (
        WindowedAnalysis(score, None).getMinimumWindowStream().getElementsByClass("Measure")
    ):
        notes.append(list(measure.notes))
    return notes


@pytest.mark.parametrize(
    "taken",
    [
        stream.Score.flatten,
        lambda score: score.flatten().notes,
        lambda score: score.recurse().notes,
        lambda score: score.toSoundingPitch().flatten(),
        lambda score: score.measures(1, 1).flatten(),
        lambda score: score.parts[0].measure(1),
        window,
    ],
)
def test_notes_taken_out_of_their_parts_keep_their_sounding_pitch(taken):
    score = converter.parse(musicxml(CLARINET, STAFF, guitar("E3 G3")), format="musicxml")
    assert set(m21nets.read(taken(score)).note_names()) == {"E3", "G3"}


def test_a_flattened_score_counts_no_tablature():
    score = converter.parse(E_AND_G["linked tablature"], format="musicxml")
    assert len(m21nets.read(score.flatten())) == 2


def test_hidden_notes_that_are_tied_only_to_each_other_are_left_out():
    playback = (
        hidden("E5", 1, on(2)) + hidden("F5", 1, START + on(2)) + hidden("F5", 2, STOP + on(2))
    )
    bar = attributes() + note("D5", 4, on(1)) + backup(4) + playback
    assert rows(piece_of(musicxml([bar]), ".xml")) == [(0, 4, 74)]


def test_hidden_notes_may_carry_a_printed_one_on():
    bar = (
        attributes() + note("C4", 2, START) + hidden("C4", 1, STOP + START) + hidden("C4", 1, STOP)
    )
    assert rows(piece_of(musicxml([bar]), ".xml")) == [(0, 4, 60)]


def test_a_tablature_may_have_no_clef_or_be_all_that_is_left_of_a_pair():
    clefless = musicxml(guitar("E3 G3")).replace("TAB", "none")
    alternate = "<staff-details><staff-type>alternate</staff-type></staff-details>"
    alone = musicxml([attributes(more=clef("TAB", 5) + alternate) + line("E3 G3")])
    for text in (clefless, alone):
        assert rows(piece_of(text, ".xml")) == [(0, 2, 52), (2, 2, 55)]


@pytest.mark.parametrize(("staff", "pitches"), [("", [60]), (' number="1"', [48, 60])])
def test_slashes_that_name_no_staff_are_on_all(staff, pitches):
    style = f'<attributes><measure-style{staff}><slash type="{{}}"/></measure-style></attributes>'
    slashes = style.format("start") + note("B4", 4, on(1)) + backup(4) + note("C3", 4, on(5, 2))
    bars = [attributes() + slashes, style.format("stop") + note("C4", 4, on(1))]
    assert piece_of(musicxml(bars), ".xml").notes["pitch"].tolist() == pitches


def test_a_default_c_major_is_no_key_even_as_a_clarinet_reads_it():
    flute = [attributes(more=signature(0, "major")) + line("E4 G4")]
    text = musicxml(flute, CLARINET, head=software("Finale v26"))
    for piece in (piece_of(text, ".xml"), m21nets.read(converter.parse(text, format="musicxml"))):
        assert piece.declared_key is None
