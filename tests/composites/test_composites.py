import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import M21NetsError, Piece, modal_composite, temporal_composites, tonal_composite
from tests.melodies import melody

NOTES = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 12), st.integers(40, 80)), min_size=1)
WEIGHTS = st.sampled_from(["duration", "onset"])
HALF_LIVES = st.sampled_from([None, 0.5, 4.0])


def piece_of(notes, shift=0):
    onset, duration, pitch = np.array(notes).T
    return Piece.from_notes(onset / 3, duration / 3, pitch + shift, bars=np.arange(0, 20, 4))


def test_weights_bias_and_decay():
    piece = melody("C4 D4 E4", [2, 1, 1], bars=[0, 4])
    for options, wanted in [
        ({}, [2, 1, 1]),
        ({"weight": "onset"}, [1, 1, 1]),
        ({"weight": "onset", "metrical_bias": 4}, [5, 3, 2]),
        ({"weight": "onset", "half_life": 1}, [1, 4, 8]),
        ({"half_life": 1}, [3, 4, 8]),
    ]:
        assert tonal_composite(piece, **options)[[0, 2, 4]] == pytest.approx(
            np.divide(wanted, sum(wanted))
        )


def test_an_unknown_metre_gives_no_bias():
    assert tonal_composite(melody("C4 D4"), metrical_bias=9)[0] == 0.5


def test_a_note_held_into_the_chosen_bars_sounds_there_but_is_not_struck():
    piece = melody("C4 D4", [7, 5], bars=[0, 4, 8])
    assert tonal_composite(piece, bars=2)[[0, 2]].tolist() == [0.75, 0.25]
    assert tonal_composite(piece, bars=2, weight="onset")[[0, 2]].tolist() == [0, 1]


def test_the_modal_composite_has_the_tonic_first():
    assert modal_composite(melody("D4 F4 A4", [2, 1, 1]), key="D dorian")[[0, 3, 7]].tolist() == [
        0.5,
        0.25,
        0.25,
    ]
    assert (
        modal_composite("example:bwv847-opening")[0] == tonal_composite("example:bwv847-opening")[0]
    )


@given(NOTES, WEIGHTS, HALF_LIVES, st.integers(0, 11))
def test_the_last_temporal_composite_is_the_tonal_one_in_any_transposition(
    notes, weight, half_life, shift
):
    options = {"weight": weight, "half_life": half_life, "metrical_bias": 1.0}
    _, composites = temporal_composites(piece_of(notes, shift), **options)
    assert composites.sum(axis=1) == pytest.approx(1)
    assert np.roll(composites[-1], -shift) == pytest.approx(
        tonal_composite(piece_of(notes), **options)
    )


@given(NOTES, st.floats(0.01, 8))
def test_temporal_composites_equal_the_sum_over_notes(notes, half_life):
    times, piece = np.arange(0, 20, 0.75), piece_of(notes)
    wanted = np.zeros((len(times), 12))
    for onset, duration, pitch in piece.notes[["onset", "duration", "pitch"]].tolist():
        since_start, since_end = (
            np.maximum(times - t, 0) / half_life for t in (onset, onset + duration)
        )
        wanted[:, pitch % 12] += (0.5**since_end - 0.5**since_start) * half_life / np.log(2)
    found = temporal_composites(piece, half_life, times=times, normalize=False)
    assert found.composites == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(
    "options", [{"half_life": 0}, {"half_life": np.nan}, {"weight": "loud"}, {"metrical_bias": -1}]
)
def test_wrong_options_are_refused(options):
    with pytest.raises(M21NetsError, match=next(iter(options))):
        tonal_composite(melody("C4"), **options)
