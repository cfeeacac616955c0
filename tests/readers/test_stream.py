import pickle

import pytest
from music21 import (
    chord,
    converter,
    expressions,
    harmony,
    instrument,
    key,
    meter,
    note,
    stream,
    tie,
)

import m21nets
from m21nets.errors import InputError
from m21nets.readers.stream import read_with_heads
from tests.readers.samples import KERN, MUSICXML, piece_of, rows

COLUMNS = ("onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat")


def line(kind, *elements):
    made = kind()
    made.append([note.Note(each) if isinstance(each, str) else each for each in elements])
    return made


@pytest.mark.parametrize(
    ("text", "suffix"), [(MUSICXML, ".musicxml"), (KERN, ".krn")], ids=["xml", "kern"]
)
def test_a_file_and_its_stream_give_the_same_table(text, suffix):
    ours, theirs = piece_of(text, suffix), m21nets.read(converter.parseData(text))
    assert rows(theirs, *COLUMNS) == rows(ours, *COLUMNS)
    assert (theirs.title, theirs.declared_key) == (ours.title, ours.declared_key)


def test_the_stream_is_left_unchanged_and_links_lead_to_its_heads():
    score = converter.parseData(MUSICXML)
    before = [(repr(each), each.offset) for each in score.recurse()]
    piece, heads = read_with_heads(score)
    assert [(repr(each), each.offset) for each in score.recurse()] == before
    assert [heads[link].nameWithOctave for link in piece.notes["link"][:2]] == ["D5", "D4"]
    assert rows(pickle.loads(pickle.dumps(piece))) == rows(piece)


@pytest.mark.parametrize(
    "kind", [stream.Stream, stream.Part, stream.Measure, stream.Voice, stream.Score]
)
def test_any_kind_of_stream(kind):
    source = line(kind, harmony.ChordSymbol("G7"), "C4", note.Rest(), chord.Chord("E4 G4"))
    assert rows(m21nets.read(source)) == [(0, 1, 60), (2, 1, 64), (2, 1, 67)]


def test_time_signatures_make_bars_where_there_are_no_measures():
    piece = m21nets.read(line(stream.Stream, key.Key("e"), meter.TimeSignature("2/4"), *"EFG"))
    assert rows(piece, "bar", "beat") == [(1, 1), (1, 2), (2, 1)]
    assert (piece.metred, str(piece.declared_key)) == (True, "E minor")
    assert not m21nets.read(line(stream.Stream, *"EFG")).metred


def test_plain_streams_are_parts_when_they_sound_together():
    together = stream.Stream()
    for names in ("CD", "EF"):
        together.insert(0, line(stream.Stream, *names))
    in_turn = line(stream.Stream, line(stream.Stream, *"CD"), line(stream.Stream, *"EF"))
    assert rows(m21nets.read(together), "part", "onset") == [(1, 0), (1, 1), (2, 0), (2, 1)]
    assert rows(m21nets.read(in_turn), "part", "onset") == [(1, 0), (1, 1), (1, 2), (1, 3)]


@pytest.mark.parametrize(("sounding", "name"), [(False, "Bb4"), (True, "C5")])
def test_only_written_pitch_is_transposed(sounding, name):
    part = line(stream.Part, instrument.Clarinet(), "C5")
    part.atSoundingPitch = sounding
    assert m21nets.read(part).note_names() == [name]


def test_one_note_of_a_chord_is_tied():
    first, second = chord.Chord("C4 E4"), chord.Chord("C4 E4")
    first.notes[0].tie, second.notes[0].tie = tie.Tie("start"), tie.Tie("stop")
    assert rows(m21nets.read(line(stream.Stream, first, second))) == [
        (0, 1, 64),
        (0, 2, 60),
        (1, 1, 64),
    ]


def test_words_after_the_last_note_do_not_stretch_a_bar():
    first = line(stream.Measure, meter.TimeSignature("2/4"), "C4", "D4")
    first.insert(2.5, expressions.TextExpression("rit."))
    piece = m21nets.read(line(stream.Part, first, line(stream.Measure, "E4", "F4")))
    assert piece.notes["onset"].tolist() == [0, 1, 2, 3]


def test_an_opus_holds_several_pieces():
    opus = stream.Opus([line(stream.Score, line(stream.Part, name)) for name in "CD"])
    assert [piece.note_names() for piece in m21nets.read_all(opus)] == [["C4"], ["D4"]]
    with pytest.raises(InputError, match="read_all"):
        m21nets.read(opus)
