import numpy as np
import pytest

from m21nets import M21NetsError
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.training import ConvergenceWarning
from m21nets.scales.network import ValueUnitNetwork
from m21nets.scales.search import fewest_hidden_units
from m21nets.scales.tasks import (
    TRIADS,
    mode_task,
    tonic_task,
    train_scale_mode_network,
    train_scale_tonic_network,
)
from m21nets.scales.trained import trained_network
from m21nets.score.key import SCALES


@pytest.mark.parametrize("hidden_units", [0, 3, (3, 2)])
@pytest.mark.parametrize(
    "settings", [{}, {"biases": True}, {"rule": "backpropagation"}, {"unit": "logistic"}]
)
def test_a_step_goes_down_the_gradient_of_the_rules_cost(hidden_units, settings):
    pattern, target = np.array([1, 0.5, -1, 2]), np.array([1.0, 0])
    start, stepped = (
        ValueUnitNetwork(hidden_units, rate=rate, criterion=1, **settings).fit([pattern], [target])
        for rate in (0, 0.01)
    )

    def cost():
        output = start.predict(pattern)
        net_squared = -np.log(output) / np.pi
        extra = target @ net_squared if start.rule == "dawson-schopflocher" else 0
        return (((target - output) ** 2).sum() + extra) / 2

    for before, after in zip(start.weights, stepped.weights, strict=True):
        for place in np.ndindex(before.shape):
            weight, costs = before[place], []
            for before[place] in (weight + 1e-6, weight - 1e-6):
                costs.append(cost())
            before[place] = weight
            slope = (costs[0] - costs[1]) / 2e-6
            assert after[place] - weight == pytest.approx(-0.01 * slope, abs=1e-9)


def test_the_mode_network_hits_every_scale_and_is_the_one_shipped():
    network, (scales, is_major) = train_scale_mode_network(seed=0), mode_task()
    assert np.abs(network.predict(scales) - is_major).max() <= 0.1
    assert float(network.predict(scales[0])) >= 0.9
    assert network.hidden(scales[12]) == pytest.approx(
        np.exp(-np.pi * (scales[12] @ network.weights[0]) ** 2)
    )
    assert trained_network("mode").predict(scales) == pytest.approx(network.predict(scales))


def test_the_tonic_perceptron_hits_every_scale_and_is_the_one_shipped():
    network, (scales, tonics) = train_scale_tonic_network(seed=0), tonic_task()
    assert np.abs(network.predict(scales) - tonics).max() <= 0.1
    assert trained_network("tonic").predict(scales) == pytest.approx(network.predict(scales))


def test_a_seed_learns_the_same_alone_as_in_company():
    together = ValueUnitNetwork(criterion=0.4).fit_seeds(*mode_task(), [3, 1, 8])
    assert len({network.epochs for network in together}) > 1
    for network in together:
        alone = train_scale_mode_network(network.seed, criterion=0.4)
        assert alone.errors == pytest.approx(network.errors)
        assert alone.weights[0] == pytest.approx(network.weights[0])


def test_logistic_units_learn_the_tonic_more_slowly():
    logistic = train_scale_tonic_network(unit="logistic", rate=0.5)
    assert logistic.converged
    assert logistic.epochs > 10 * train_scale_tonic_network().epochs


def test_other_scales_and_chords_can_be_learned():
    melodic = mode_task({name: SCALES[name] for name in ("major", "melodic minor")})
    assert ValueUnitNetwork(2).fit(*melodic).predict("A B C D E F# G#") < 0.1
    triad_types = ValueUnitNetwork(8, biases=True, rate=0.03).fit(*mode_task(TRIADS))
    assert triad_types.predict(["D F# A", "D F A", "D F Ab"]).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_search_stops_at_the_first_reliable_size_or_says_that_none_was():
    assert fewest_hidden_units(*tonic_task(), seeds=5, rate=0.1).converged == {0: 5}
    with pytest.warns(ConvergenceWarning, match="up to 1 hidden units") as caught:
        search = fewest_hidden_units(*mode_task(), seeds=2, max_hidden_units=1, max_epochs=5)
    assert (search.fewest, search.converged, len(caught)) == (None, {0: 0, 1: 0}, 1)


def test_training_that_does_not_converge_says_so():
    with pytest.warns(ConvergenceWarning, match="for 3 of 3 seeds"):
        networks = ValueUnitNetwork(0, max_epochs=5).fit_seeds(*mode_task(), 3)
    assert [(network.converged, network.epochs) for network in networks] == [(False, 5)] * 3


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ValueUnitNetwork(-1), "hidden_units is -1"),
        (lambda: ValueUnitNetwork([2, 0]), "hidden layer is 0"),
        (lambda: ValueUnitNetwork(rate=2), "rate is 2"),
        (lambda: ValueUnitNetwork(unit="relu"), "value, logistic"),
        (lambda: ValueUnitNetwork(unit="logistic", rule="dawson-schopflocher"), "for value units"),
        (lambda: ValueUnitNetwork().fit([[1, 0], [0, 1]], [1]), "2 inputs and 1 targets"),
        (lambda: ValueUnitNetwork().fit([[1, 0]], [2]), "from 0 to 1"),
        (lambda: ValueUnitNetwork().fit([[1, 0]], [np.nan]), r"targets\[0\] is nan"),
        (lambda: ValueUnitNetwork(0, rate=1).fit([[100, 100]], [1]), "diverged"),
        (lambda: trained_network("mode").predict([1] * 7), "give 12 numbers"),
        (lambda: trained_network("tonic").hidden("C"), "no hidden units"),
        (lambda: tonic_task(TRIADS), "C augmented and E augmented have the same"),
        (lambda: mode_task({"a": SCALES["major"], "b": SCALES["minor"]}), "same pitch classes"),
        (lambda: mode_task({}), "at least one"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(M21NetsError, match=message):
        mistake()


def test_saving_keeps_any_architecture(tmp_path):
    network = ValueUnitNetwork([3, 2], unit="logistic", criterion=1).fit(*mode_task())
    network.save(tmp_path / "net.npz")
    loaded = ValueUnitNetwork.load(tmp_path / "net.npz")
    assert (loaded.hidden_units, loaded.unit) == ((3, 2), "logistic")
    assert loaded.hidden("C E G").tolist() == network.hidden("C E G").tolist()
    with pytest.raises(M21NetsError, match="holds a saved value-unit network"):
        Autoassociator.load(tmp_path / "net.npz")
