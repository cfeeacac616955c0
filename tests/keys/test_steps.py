import numpy as np
import pytest
from hypothesis import given

from m21nets import Piece
from m21nets.keys.features import key_features, local_features, stacked
from m21nets.keys.steps import cut_into_frames, cut_into_steps, last_chord, sounding_time, sounds_of
from tests.keys.music import C_CADENCE, any_notes, changed, chords
from tests.melodies import melody


def steps_of(piece):
    return cut_into_steps(sounds_of(piece))


def test_each_chord_of_a_progression_is_a_step():
    assert steps_of(chords(C_CADENCE)).edges.tolist() == [0, 1, 2, 3, 4]


def test_running_notes_share_a_step():
    assert steps_of(melody("C4 D4 E4 F4 " * 30, 0.25)).unit == 0.5


def test_compound_time_is_heard_without_a_time_signature():
    assert steps_of(melody("C4 E4 " * 40, [1, 0.5] * 40)).unit == 1.5


def test_steps_fall_on_the_beat_after_a_pickup_without_bars():
    piece = melody("G3 " + "C4 E4 G4 " * 30, [0.25, *[0.5, 0.25, 0.25] * 30])
    assert steps_of(piece).edges[:4].tolist() == [0, 0.25, 1.25, 2.25]


def test_bars_that_ignore_the_notes_are_not_used():
    fitting, astray = (chords(*[C_CADENCE] * 4, bars=np.arange(0, 16, n)) for n in (4, 3.7))
    assert steps_of(fitting).beats[::4].tolist() == [0, 1, 2, 3] * 4
    assert steps_of(astray).bar is None


def test_a_long_silence_costs_no_steps():
    piece = Piece.from_notes([0, 1, 2, 900_000], [1, 1, 1, 1], [60, 62, 64, 60])
    assert steps_of(piece).edges.tolist() == [0, 1, 2, 900_000, 900_001]


def test_the_last_chord_has_held_notes_but_no_legato_tails():
    sounds = sounds_of(Piece.from_notes([0, 0, 1, 2], [3, 1, 1.05, 1], [48, 64, 62, 60]))
    assert last_chord(sounds, cut_into_steps(sounds)).tolist() == [48, 60]


@given(any_notes())
def test_sounding_time_is_the_overlap_of_notes_and_steps(piece):
    sounds = sounds_of(piece)
    steps = cut_into_steps(sounds)
    starts, stops = steps.edges[:-1, None], steps.edges[1:, None]
    overlap = np.maximum(np.minimum(sounds.end, stops) - np.maximum(sounds.onset, starts), 0)
    assert (stops > starts).all()
    assert sounding_time(sounds, steps) == pytest.approx(overlap @ np.eye(12)[sounds.pitch % 12])


@given(any_notes())
def test_features_are_finite_and_ignore_doubled_note_values(piece):
    def features(each):
        sounds, steps = sounds_of(each), steps_of(each)
        of_keys = key_features(sounds, steps)
        of_frames = local_features(sounds, cut_into_frames(sounds, steps))
        return map(stacked, (*of_keys.steps, of_keys.piece, *of_frames))

    for ours, theirs in zip(features(piece), features(changed(piece, stretch=2)), strict=True):
        assert np.isfinite(ours).all()
        assert ours == pytest.approx(theirs, abs=1e-5)


@given(any_notes())
def test_frames_subdivide_the_steps_at_onsets(piece):
    sounds, steps = sounds_of(piece), steps_of(piece)
    frames = cut_into_frames(sounds, steps)
    assert set(steps.edges) <= set(frames.edges) <= {*sounds.onset, sounds.end.max()}


def test_a_spread_chord_is_one_frame():
    piece = chords(*[C_CADENCE] * 4)
    onset = piece.notes["onset"] * 1.037 + np.tile([0, 0.021, 0.047, 0.06], 16)
    sounds = sounds_of(Piece.from_notes(onset, np.ones(64), piece.notes["pitch"]))
    frames = cut_into_frames(sounds, cut_into_steps(sounds))
    assert frames.of_note.tolist() == np.repeat(range(16), 4).tolist()
