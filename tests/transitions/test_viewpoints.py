from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from music21 import note, stream

from m21nets import M21NetsError, Piece, TRNetwork, series_symbols, text_sequences, tr_network
from m21nets.score.pitch import parse_pitch
from m21nets.transitions.viewpoints.viewpoint import NAMES
from tests.melodies import melody

TUNE = melody("C4 Eb4 F#4 G4 G4 B3", [1, 1 / 3, 1 / 3, 1 / 3, 2, 0.5])
DUET = Piece.from_notes([0, 0, 1, 3], [2, 1, 1, 1], [48, 64, 64, 67], part=[2, 1, 1, 1])


@pytest.mark.parametrize(
    ("viewpoint", "symbols"),
    [
        ("pitch", ("C4", "Eb4", "F#4", "G4", "G4", "B3")),
        ("pitch class", ("C", "Eb", "F#", "G", "G", "B")),
        ("interval", (3, 3, 1, 0, -8)),
        ("diatonic_interval", (2, 1, 1, 0, -5)),
        ("contour", ("up", "up", "up", "same", "down")),
        ("degree", ("1", "3", "#4", "5", "5", "#7")),
        ("duration", (1, 1 / 3, 1 / 3, 1 / 3, 2, 0.5)),
        ("duration-ratio", (1 / 3, 1, 1, 6, 0.25)),
        ("key", ("C minor",)),
        (
            "contour+pitch-class",
            (("up", "Eb"), ("up", "F#"), ("up", "G"), ("same", "G"), ("down", "B")),
        ),
        (lambda notes: np.diff(notes["pitch"], 2), (0, -2, -1, -8)),
        (["interval", lambda notes: notes["bar"]], ((3, 1), (3, 1), (1, 1), (0, 1), (-8, 2))),
    ],
)
def test_symbols(viewpoint, symbols):
    assert tr_network(TUNE, viewpoint, key="C minor").sequences() == [symbols]


def test_the_grid_tells_struck_from_held_and_from_rest():
    assert tr_network(DUET, "grid").sequences() == [("C3 E4", "~C3 E4", "rest", "G4")]
    assert len(tr_network(TUNE, "grid").sequences()[0]) == 27  # sixths of a quarter note
    assert len(tr_network(TUNE, "grid", tick=0.5).sequences()[0]) == 9


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 2), st.integers(60, 62)), min_size=1))
def test_the_grid_gives_back_the_notes(notes):
    lengths, rests, pitches = np.array(notes).T
    onsets = np.cumsum(lengths + rests) - lengths - rests
    piece = Piece.from_notes(onsets / 12, lengths / 12, pitches)
    decoded = []
    for tick, symbol in enumerate(tr_network(piece, "grid", tick=1 / 12).sequences()[0]):
        if symbol.startswith("~"):
            decoded[-1][1] += 1
        elif symbol != "rest":
            decoded.append([tick, 1, parse_pitch(symbol)[0]])
    assert decoded == np.column_stack([onsets, lengths, pitches]).tolist()


def test_a_grid_that_is_too_fine_is_refused():
    piece = Piece.from_notes([0, 1 / 11, 1 / 13, 50_000], [1, 1, 1, 1], [60, 62, 64, 65])
    with pytest.raises(M21NetsError, match="coarser"):
        tr_network(piece, "grid")


def test_chords_stand_alone_or_under_each_note():
    assert tr_network(DUET, "chord").sequences() == [("C E", "C E", "G")]
    assert tr_network(DUET, "interval+chord").sequences() == [((0, "C E"), (3, "G"))]
    (place,) = tr_network(DUET, "chord").locate(["C E", "G"])
    assert (place.start, place.end, place.beat, place.notes.tolist()) == (1, 4, 2, [2, 3])


def test_spellings_of_one_pitch_share_a_cell_and_are_still_given_back():
    network = tr_network(melody("G#4 A4 Ab4 A4"))
    assert network.sequences() == [("G#4", "A4", "Ab4", "A4")]
    assert network.count(["Ab4", "A4"]) == network.count([68, 69]) == 2


def test_rounded_triplets_are_one_duration():
    piece = Piece.from_notes([0, 0.333, 0.667], [0.333, 0.334, 0.333], [60, 62, 64])
    assert tr_network(piece, "duration").count([0.333, 1 / 3]) == 2


def test_degrees_follow_the_local_key():
    cadence = "C4 E4 G4 C5 F4 A4 G4 B3 D4 F4 E4 C4 "
    piece = melody(cadence * 3 + "E4 G#4 B4 E5 A4 C#5 B4 D#4 F#4 A4 G#4 E4 " * 3)
    (degrees,) = tr_network(piece, "degree").sequences()
    assert degrees[:12] == degrees[-12:] == tuple("135146572431")


def test_no_pattern_spans_two_voices_or_pieces():
    network = tr_network([DUET, melody("C3 E4")])
    assert network.sequences() == [("E4", "E4", "G4"), ("C3",), ("C3", "E4")]
    assert network.count(["G4", "C3"]) == 0


@pytest.mark.parametrize("viewpoint", ["pich", [], lambda notes: 3, lambda notes: range(99)])
def test_bad_viewpoints_are_refused(viewpoint):
    with pytest.raises(M21NetsError):
        tr_network(TUNE, viewpoint)


def test_help_names_every_viewpoint(cli):
    text = "".join(cli("map", "--help").stdout.split())
    assert all(name in text for name in NAMES)


def test_a_loaded_network_asks_for_its_own_function(tmp_path):
    tr_network(TUNE, lambda notes: notes["pitch"] % 2).save(tmp_path / "net")
    loaded = TRNetwork.load(tmp_path / "net")
    assert loaded.count([0, 1]) == 2
    with pytest.raises(M21NetsError, match="function"):
        loaded.add(TUNE)
    again = TRNetwork.load(tmp_path / "net", viewpoint=lambda notes: notes["pitch"] % 2)
    assert again.add(TUNE).count([0, 1]) == 4


def test_text_and_numbers_become_symbols():
    assert text_sequences("It’s so.\r\n \r\nSo,\r\nso") == [["it's", "so"], ["so", "so"]]
    assert text_sequences("हिन्दी भाषा") == [["हिन्दी", "भाषा"]]
    assert text_sequences("Cafe\u0301 a", "letters") == [list("café a")]
    assert series_symbols([3, 5, 4, 1004], changes=True) == [2, -1, 1000]
    assert series_symbols([-0.01, 0.31, 0.29, 1.1]) == [0, 0.3, 0.3, 1.1]
    with pytest.raises(M21NetsError, match=r"values\[1\]"):
        series_symbols([1, float("nan")])


@pytest.mark.parametrize(
    ("viewpoint", "pattern"),
    [
        ("pitch", ["e-4", note.Note("G-4")]),
        ("pitch", ["E♭4", 66]),
        ("pitch-class", ["D#", 6]),
        ("degree", [1, 3]),
        ("interval", ["+3", 1]),
        ("duration", ["1/3", 2]),
        ("key", ["c"]),
        ("grid", ["~C4", "D#4"]),
    ],
)
def test_symbols_may_be_written_in_any_usual_way(viewpoint, pattern):
    assert tr_network(TUNE, viewpoint, key="C minor", tick=Fraction(1, 3)).count(pattern) == 1


def test_a_chord_is_a_set_and_nonsense_is_refused():
    assert tr_network(DUET, "chord").count(["E C", ("C", "E")]) == 1
    with pytest.raises(M21NetsError, match="no symbol of the pitch"):
        tr_network(DUET).count(["C"])


def test_the_lowest_octave_is_not_taken_for_a_flat():
    network = tr_network(Piece.from_notes([0, 1], [1, 1], [11, 34]))
    assert [place.position for place in network.locate(["B-1"])] == [1]


@pytest.mark.parametrize("score", ["corpus:bach/bwv66.6", stream.Stream([note.Note()])])
def test_an_unread_score_is_not_taken_for_symbols(score):
    with pytest.raises(M21NetsError, match=r"m21nets\.read"):
        tr_network(TUNE).add(score)


@pytest.mark.parametrize("viewpoint", ["pitch", "chord"])
def test_the_shortest_notes_still_count(viewpoint):
    piece = Piece.from_notes([0, 1, 2], [1e-3] * 3, [60, 62, 64])
    assert len(tr_network(piece, viewpoint).sequences()[0]) == 3
