import numpy as np
import pytest
from hypothesis import given

from m21nets import M21NetsError, find_key, local_keys, read
from m21nets.keys import model
from m21nets.keys.features import key_features, stacked
from m21nets.keys.model import Model, shipped_model
from m21nets.keys.network import KeyPrediction
from m21nets.keys.statistics import statistics_of
from m21nets.keys.steps import cut_into_steps, sounds_of
from m21nets.keys.styles import STYLES, key_by_style, with_main_key
from tests.keys.music import any_notes, changed
from tests.melodies import melody

REEL = "corpus:ryansMammoth/BlackberryBlossomReel"


def statistics(piece):
    steps = cut_into_steps(sounds := sounds_of(piece))
    return stacked(statistics_of(sounds, steps, key_features(sounds, steps)))


def torn_between_relatives():
    """C major or A minor, at odds of 3 to 1."""
    key = np.zeros((6, 12))
    key[0, 0], key[3, 9], key[4, 9] = 0.75, 0.2, 0.05
    return key


@given(any_notes())
def test_statistics_are_finite_and_ignore_note_values(piece):
    found = statistics(piece)
    assert np.isfinite(found).all()
    assert statistics(changed(piece, stretch=2)) == pytest.approx(found, abs=1e-5)


def test_statistics_are_counted_by_pitch_class():
    piece = read(REEL)
    moved = statistics(changed(piece, fifths=2))
    assert moved[:, :17] == pytest.approx(np.roll(statistics(piece), 2, axis=0)[:, :17], abs=1e-5)


def test_a_style_without_modes_chooses_the_tonic_and_leaves_the_mode():
    on_a = np.eye(12)[:, 9:10]
    weights = {"pop song.weight": np.array([[0, np.log(9)]]), "pop song.bias": np.zeros(2)}
    revised = key_by_style(weights, {"pop song": 1.0}, on_a, torn_between_relatives())
    odds = 9 / 3 ** STYLES["pop song"].network_weight
    assert revised[3:, 9].sum() / revised[0, 0] == pytest.approx(odds, rel=1e-3)
    assert revised[3, 9] / revised[4, 9] == pytest.approx(4)


def test_the_local_keys_follow_a_revised_main_key_and_keep_the_modulation():
    local = np.zeros((2, 2, 12))
    local[0, 0, 0], local[0, 1, 9], local[1, 0, 4] = 0.75, 0.25, 1
    keys = KeyPrediction(torn_between_relatives(), local, local, None, None, None)
    in_a_minor = np.zeros((6, 12))
    in_a_minor[3, 9] = 1
    assert with_main_key(keys, in_a_minor).local.reshape(2, 24).argmax(axis=1).tolist() == [21, 4]


@given(any_notes())
def test_probabilities_sum_to_one(piece):
    keys = shipped_model().predict(sounds_of(piece)).keys
    assert min(keys.key.min(), keys.local.min()) >= 0
    assert keys.key.sum() == pytest.approx(1, abs=1e-5)
    assert keys.local.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "styles"),
    [
        ("corpus:mozart/k80/movement1", []),
        ("corpus:bach/bwv66.6", []),
        (REEL, ["dance tune"]),
        ("corpus:palestrina/Agnus_01", ["renaissance"]),
    ],
)
def test_styles_are_told_apart(name, styles):
    shares = shipped_model().predict(sounds_of(read(name))).styles
    assert [style for style, share in shares.items() if share > 0.3] == styles


def test_renaissance_polyphony_keeps_its_mode():
    assert str(find_key("corpus:palestrina/Agnus_01")) == "G mixolydian"
    assert str(local_keys("corpus:palestrina/Agnus_01")[-1].key) == "G mixolydian"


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
    shipped_model().save(tmp_path / "model.npz")
    weights, again = shipped_model().weights, Model.load(tmp_path / "model.npz").weights
    assert list(again) == list(weights)
    assert all(np.array_equal(again[name], values) for name, values in weights.items())


@pytest.mark.parametrize("group", model.feature_names())
def test_weights_for_other_features_are_refused(monkeypatch, group):
    names = model.feature_names()
    monkeypatch.setattr(model, "feature_names", lambda: names | {group: names[group][::-1]})
    with pytest.raises(M21NetsError, match=f"trained on other {group}"):
        Model.load(model.WEIGHTS)
