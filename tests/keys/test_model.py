import numpy as np
import pytest
from hypothesis import given
from m21nets.keys.idioms import IdiomModel
from m21nets.keys.tallies import TALLIES, tallies_of

from m21nets import find_key, read
from m21nets.keys.features import features_of
from m21nets.keys.methods.network import WEIGHTS
from m21nets.keys.model import KeyModel
from m21nets.keys.network import IDIOMS, Verdict
from m21nets.keys.steps import cut_into_steps, sounds_of
from tests.keys.music import C_CADENCE, any_notes, changed, chords
from tests.melodies import melody

MODEL = KeyModel.load(WEIGHTS)
NO_TALLIES = np.zeros((TALLIES, 12))


def tallies(piece):
    steps = cut_into_steps(sounds := sounds_of(piece))
    return tallies_of(sounds, steps, features_of(sounds, steps))


def leaning_to_minor(odds, trust=1.0):
    return IdiomModel(np.zeros((12 * TALLIES, 2)), np.log([1, odds]), np.array(trust))


def torn_between_relatives():
    """A song in C major or A minor, at odds of 3 to 1, that ends a semitone higher."""
    key, local = np.zeros((6, 12)), np.zeros((2, 2, 12))
    key[0, 0], key[3, 9], key[4, 9] = 0.75, 0.2, 0.05
    local[[0, 1], 0, [0, 1]], local[[0, 1], 1, [9, 10]] = 0.75, 0.25
    return Verdict(key, local, local, np.array([1, 0]))


@given(any_notes())
def test_tallies_are_finite_and_ignore_note_values(piece):
    found = tallies(piece)
    assert found.shape == (TALLIES, 12)
    assert np.isfinite(found).all()
    assert tallies(changed(piece, stretch=2)) == pytest.approx(found, abs=1e-5)


def test_tallies_are_counted_by_pitch_class():
    piece = read("corpus:ryansMammoth/BlackberryBlossomReel")
    assert tallies(changed(piece, fifths=2))[:13] == pytest.approx(
        np.roll(tallies(piece), 2, axis=1)[:13], abs=1e-5
    )


def test_an_idiom_decides_between_relatives_and_keeps_the_modulation():
    revised = leaning_to_minor(9).revise(torn_between_relatives(), NO_TALLIES)
    assert revised.key[[0, 3, 4], [0, 9, 9]] == pytest.approx([0.25, 0.6, 0.15])
    assert revised.local[[0, 1], 1, [9, 10]] == pytest.approx([0.75, 0.75])
    assert revised.local.sum(axis=(1, 2)) == pytest.approx([1, 1])


def test_less_trust_evens_the_odds_of_the_networks():
    revised = leaning_to_minor(1, trust=0.5).revise(torn_between_relatives(), NO_TALLIES)
    assert revised.key[0, 0] / revised.key[3:, 9].sum() == pytest.approx(3**0.5)


@given(any_notes())
def test_probabilities_sum_to_one(piece):
    _, verdict = MODEL.judge(sounds_of(piece))
    assert min(verdict.key.min(), verdict.local.min()) >= 0
    assert verdict.key.sum() == pytest.approx(1, abs=1e-5)
    assert verdict.local.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)


def test_a_committee_gives_the_mean_of_its_members():
    sounds = sounds_of(chords(C_CADENCE, C_CADENCE, "D3 F#4 A4"))
    features, committee = features_of(sounds, cut_into_steps(sounds)), MODEL.committee
    alone = [committee[index : index + 1].judge(features) for index in range(len(committee))]
    assert not np.array_equal(alone[0].local, alone[1].local)
    for together, *apart in zip(committee.judge(features), *alone, strict=True):
        assert together == pytest.approx(np.mean(apart, axis=0), abs=1e-5)


def test_a_classical_score_is_left_to_the_networks():
    _, verdict = MODEL.judge(sounds_of(read("corpus:mozart/k80/movement1")))
    assert verdict.idiom.max() < 0.02


def test_a_reel_is_heard_as_a_tune():
    _, verdict = MODEL.judge(sounds_of(read("corpus:ryansMammoth/BlackberryBlossomReel")))
    assert verdict.idiom[IDIOMS.index("tune")] > 0.9


@pytest.mark.parametrize(
    "notes",
    [
        "C4 C4 G4 G4 A4 A4 G4 F4 F4 E4 E4 D4 D4 C4",
        "E4 D4 C4 D4 E4 E4 E4 D4 D4 D4 E4 G4 G4 E4 D4 C4 D4 E4 E4 E4 E4 D4 D4 E4 D4 C4",
        "G3 C4 C4 C4 E4 D4 C4 D4 E4 C4 C4 E4 G4 A4 A4 G4 E4 E4 C4 D4 C4 D4 E4 C4 A3 A3 G3 C4",
    ],
)
def test_a_major_tune_without_a_seventh_is_not_called_modal(notes):
    assert str(find_key(melody(notes))) == "C major"


def test_saved_weights_come_back_unchanged(tmp_path):
    MODEL.save(tmp_path / "model.npz")
    again = KeyModel.load(tmp_path / "model.npz").weights
    assert list(again) == list(MODEL.weights)
    assert all(np.array_equal(again[name], values) for name, values in MODEL.weights.items())
