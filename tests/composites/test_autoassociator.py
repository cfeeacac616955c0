import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import M21NetsError
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.patterns import (
    TRAINING_SETS,
    independent_count,
    linearly_independent,
    pitch_class_set,
    training_set,
)
from m21nets.composites.training import ConvergenceWarning
from m21nets.storage import load_arrays, save_arrays

KEYS = np.array(list(training_set("major-keys").values()))


def test_one_epoch_is_the_delta_rule_written_out():
    stream = np.random.default_rng(5)
    weights = stream.uniform(-0.01, 0.01, (12, 12))
    for pattern in KEYS[stream.permutation(12)]:
        error = pattern - pattern @ weights
        for i in range(12):
            for e in range(12):
                weights[i, e] += 0.05 * pattern[i] * error[e]
    network = Autoassociator(seed=5, criterion=1).fit(KEYS)
    assert network.epochs == 1
    assert network.weights == pytest.approx(weights)


def test_training_stops_at_the_first_epoch_under_the_criterion():
    network = Autoassociator().fit(KEYS)
    assert network.converged
    assert network.errors[-1] < 0.2 <= network.errors[:-1].min()
    assert network.errors[-1] == pytest.approx(np.abs(network.expect(KEYS) - KEYS).max())


@pytest.mark.parametrize(
    ("criterion", "low", "high"),
    [(0.25, 0.45, 0.6), (0.1, 0.45, 0.6), (0.01, 0.04, 0.07), (0.001, 0, 0.015)],
)
def test_completion_comes_from_stopping_early(criterion, low, high):
    for network in Autoassociator(criterion=criterion).fit_seeds(KEYS, 10):
        assert low < network.expect("D E F G A B")[0] < high


@given(st.floats(1e-6, 1e6))
def test_the_scale_of_patterns_does_not_matter(factor):
    plain, scaled = Autoassociator().fit(KEYS), Autoassociator().fit(KEYS * factor)
    assert scaled.expect(KEYS[0] / factor) == pytest.approx(plain.expect(KEYS[0]))


def test_a_seed_learns_the_same_alone_as_in_company():
    together = Autoassociator(criterion=0.04).fit_seeds(KEYS, [9, 2, 4, 7])
    assert len({network.epochs for network in together}) > 1
    for network in together:
        alone = Autoassociator(criterion=0.04, seed=network.seed).fit(KEYS)
        assert alone.errors == pytest.approx(network.errors)
        assert alone.weights == pytest.approx(network.weights)


def test_patterns_of_any_width_are_learned_and_left_unchanged():
    patterns = np.array([[2.0, 0, 2], [0, 4, 0]])
    assert Autoassociator().fit(patterns).expect([1, 0, 0]).round(1).tolist() == [0.5, 0, 0.5]
    assert patterns.max() == 4


def test_averaging_makes_it_exact_under_transposition():
    network, probe = Autoassociator().fit(KEYS), pitch_class_set("C E G")
    even = network.averaged_over_keys()
    assert even.expect(np.roll(probe, 5)) == pytest.approx(np.roll(even.expect(probe), 5))
    assert even.weights == pytest.approx(network.weights, abs=0.02)


def test_the_ready_made_sets_and_their_ranks():
    sets = [training_set(name) for name in TRAINING_SETS]
    assert [len(patterns) for patterns in sets] == [12, 24, 7, 10]
    assert list(map(independent_count, sets)) == [12, 12, 7, 6]
    assert list(map(linearly_independent, sets)) == [True, False, True, False]
    assert sets[1]["F# minor"][[6, 7]].round(2).tolist() == [1, 0.04]


def test_training_that_does_not_converge_says_so():
    with pytest.warns(ConvergenceWarning, match="did not converge: after 3 epochs") as caught:
        network = Autoassociator(max_epochs=3).fit(KEYS)
    assert caught[0].filename == __file__
    assert not network.converged
    assert "did not converge in 3 epochs" in repr(network)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Autoassociator(rate=1.5), "rate is 1.5"),
        (lambda: Autoassociator(rate=-0.1), "from 0 to 1"),
        (lambda: Autoassociator(rate=float("nan")), "rate is nan"),
        (lambda: Autoassociator(criterion="low"), "criterion is 'low'"),
        (lambda: Autoassociator(seed=-1), "seed is -1"),
        (lambda: Autoassociator(max_epochs=0), "max_epochs is 0"),
        (lambda: Autoassociator(rate=0.3).fit(training_set("church-modes")), "under 0.286"),
        (lambda: Autoassociator().fit([[1, 0], [1]]), "equal length"),
        (lambda: Autoassociator().fit([]), r"shape \(0,\)"),
        (lambda: Autoassociator().fit(np.ones((2, 2, 2))), r"shape \(2, 2, 2\)"),
        (lambda: Autoassociator().fit([[1, 0], [1, np.nan]]), r"patterns\[1, 1\] is nan"),
        (lambda: Autoassociator().fit([[0, 0]]), "all zeros"),
        (lambda: Autoassociator().fit_seeds(KEYS, []), "number of seeds"),
        (lambda: Autoassociator().fit(KEYS).expect([1] * 11), "give 12 numbers"),
        (lambda: Autoassociator().fit(KEYS).expect("C H"), "'H' is not a note name"),
        (lambda: Autoassociator().expect(KEYS[0]), "call fit first"),
        (lambda: training_set("ragas"), "north-indian"),
        (lambda: pitch_class_set([0.5]), "not a pitch class"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(M21NetsError, match=message):
        mistake()


def test_saving_keeps_the_settings_weights_and_record(tmp_path):
    network = Autoassociator(rate=np.float32(0.125), seed=np.int64(3)).fit(KEYS)
    network.save(tmp_path / "net")
    loaded = Autoassociator.load(tmp_path / "net")
    assert (loaded.rate, loaded.seed, loaded.converged) == (0.125, 3, True)
    assert loaded.errors.tolist() == network.errors.tolist()
    assert loaded.expect(KEYS).tolist() == network.expect(KEYS).tolist()


@pytest.mark.parametrize(
    "damage",
    [
        {"layer0": np.ones((12, 11))},
        {"layer0": np.full((12, 12), np.nan)},
        {"layer0": np.full((12, 12), "x")},
        {"layer0": np.array(1.0)},
        {"errors": np.zeros(0)},
        {"stray": np.zeros(1)},
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage):
    path = tmp_path / "net.npz"
    Autoassociator().fit(KEYS).save(path)
    _, details, arrays = load_arrays(path, "autoassociator", 1)
    save_arrays(path, "autoassociator", 1, details, arrays | damage)
    with pytest.raises(M21NetsError, match=r"net\.npz: the saved autoassociator is damaged"):
        Autoassociator.load(path)
