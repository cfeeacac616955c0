from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from corpus_scripts.motif_model.evaluate_voices import link_counts, merged, played
from m21nets import Piece


def pitches(piece):
    return [piece.notes["pitch"][line].tolist() for line in piece.voices]


def test_notated_voices_are_followed_where_they_cross():
    piece = Piece.from_notes(
        [0, 1, 2, 0, 1, 2], [1] * 6, [72, 60, 72, 61, 71, 61], voice=[1, 1, 1, 2, 2, 2]
    )
    assert pitches(piece) == [[72, 60, 72], [61, 71, 61]]


def test_a_notated_voice_keeps_the_top_of_its_chords():
    piece = Piece.from_notes([0, 1, 1, 2, 2], [1] * 5, [60, 76, 60, 77, 62], voice=[1] * 5)
    assert pitches(piece) == [[60, 76, 77], [60, 62]]


def test_a_melody_stays_whole_across_leaps_and_rests():
    piece = Piece.from_notes([0, 1, 40, 41], [1] * 4, [40, 90, 41, 91])
    assert pitches(piece) == [[40, 90, 41, 91]]


def test_a_melody_is_told_from_its_bass():
    tune, bass = [72, 74, 76, 77, 79, 77, 76, 74], [48, 53, 55, 43]
    piece = Piece.from_notes([*range(8), 0, 2, 4, 6], [1] * 8 + [2] * 4, tune + bass)
    assert pitches(piece) == [tune, bass]


def test_a_legato_performance_of_a_scale_is_one_line():
    scale = [60, 62, 64, 65, 67, 69, 71, 72]
    onset = 0.47 * np.arange(8) + [0, 0.02, -0.01, 0.03, 0, 0.01, -0.02, 0]
    piece = Piece.from_notes(onset, [0.58] * 8, scale)
    assert pitches(piece) == pitches(replace(piece, quantize=1 / 12)) == [scale]


def test_grace_notes_and_empty_pieces_have_no_line():
    assert pitches(Piece.from_notes([0, 0, 1], [0, 1, 1], [62, 60, 64])) == [[60, 64]]
    assert Piece.from_notes([], [], []).voices == ()


def test_lines_go_on_through_a_long_piece():
    time = np.repeat(np.arange(9000), 2)
    piece = Piece.from_notes(time, np.ones(18000), np.tile([48, 72], 9000) + time % 3)
    assert [(min(line), max(line)) for line in pitches(piece)] == [(72, 74), (48, 50)]


@given(
    st.lists(
        st.tuples(*(st.integers(0, top) for top in (20, 6, 127, 1, 1))), min_size=1, max_size=60
    )
)
def test_every_sounding_note_is_in_one_line_in_order_of_time(notes):
    onset, duration, pitch, part, voice = zip(*notes, strict=True)
    piece = Piece.from_notes(onset, duration, pitch, part=part, voice=voice)
    rows = sorted(row for line in piece.voices for row in line)
    assert rows == np.flatnonzero(piece.notes["duration"]).tolist()
    for line in piece.voices:
        own = piece.notes[line]
        assert (np.diff(own["onset"]) > 0).all()
        assert len(set(own["part"])) == 1
        if not any(voice):
            assert (np.diff(own["onset"]) >= own["duration"][:-1]).all()


def test_a_merged_chorale_is_taken_apart_again():
    chorale = m21nets.read("corpus:bach/bwv66.6")
    assert len(merged(chorale).voices) == 4
    for test in (merged(chorale), played(merged(chorale), np.random.default_rng(0))):
        right, made, notated = link_counts(chorale, test)
        assert right / max(made, notated) > 0.8  # its many unisons cannot be told apart
