"""Each published claim, over the 200 seeds that the command trains by default."""

from pathlib import Path

import numpy as np
import pytest

from m21nets import TRNetwork, read
from m21nets.reproduction.claims import FAILS, HOLDS, IN_PART, Claim, exactly, over_seeds
from m21nets.reproduction.run import reproduce
from m21nets.scales.tasks import mode_task


@pytest.fixture(scope="module")
def result():
    return reproduce()


@pytest.fixture
def measured(result):
    """The values of a claim's checks, once its verdict is seen to be as stated."""

    def values(number, verdict):
        (claim,) = (claim for claim in result.claims if claim.number == number)
        assert claim.verdict == verdict
        return [check.value for check in claim.checks]

    return values


def about(*shares):
    return pytest.approx(list(shares), abs=0.08)


def test_1_1_keys_and_modes_have_full_rank(measured):
    assert measured("1.1", HOLDS) == [12, 12, 7]


def test_1_2_the_missing_tonic_is_expected_by_rank_and_level(measured):
    assert measured("1.2", HOLDS) == [1, 1, 1, 1]


def test_1_3_strong_noise_is_assimilated_but_slight_noise_is_not(measured):
    assert measured("1.3", IN_PART) == about(0.95, 0.35, 0.95, 0.35)


def test_1_4_relative_keys_blend_only_as_bare_sets(measured):
    assert measured("1.4", IN_PART) == [1, 2, 0]


def test_1_5_bhairav_is_completed(measured):
    assert measured("1.5", HOLDS) == [1, 1, 1]


def test_2_1_the_mode_network_takes_350_to_475_epochs(measured, result):
    epochs = np.array([network.epochs for network in result.mode_networks])
    typical = np.mean((epochs >= 350) & (epochs <= 475))
    assert measured("2.1", HOLDS) == [1, typical]
    assert typical > 0.9
    assert np.median(epochs) == pytest.approx(395, abs=10)


def test_2_2_the_tonic_needs_no_hidden_unit_and_the_mode_needs_2(measured):
    assert measured("2.2", HOLDS) == [1, 1, 1, 2]


def test_2_3_majors_lie_at_the_origin_and_minors_on_a_line(measured, result):
    assert measured("2.3", IN_PART) == about(1, 0.8, 1, 0.7, 0.7)
    points = np.array([network.hidden(mode_task().inputs) for network in result.mode_networks])
    assert points[:, :12].max() < 0.2
    assert np.median(points[:, 12:].max(axis=1), axis=0) == pytest.approx([0.92, 0.93], abs=0.02)


def test_2_4_weights_are_opposite_at_6_semitones_and_shifted_by_3(measured):
    assert measured("2.4", IN_PART) == about(0.72, 0.86, 0.7)


def test_2_5_tritone_balance(measured):
    values = measured("2.5", IN_PART)
    assert [values.pop(4)] == about(0.72)
    assert values == [1, "2 present, 1 absent", "yes", "yes", "254361", "335442"]


def test_2_6_the_traditional_maps_differ(measured):
    *traditional, reversed_in_hidden_space = measured("2.6", IN_PART)
    assert traditional == ["yes", "58.1%", "69.2%", "yes"]
    assert [reversed_in_hidden_space] == about(0.83)


def test_2_7_the_nearest_minor_is_a_tritone_away(measured):
    assert measured("2.7", IN_PART) == about(0.7, 0.86)


def test_3_1_the_example_has_25_transition_cells(measured):
    assert measured("3.1", HOLDS) == [4, 25, "5 5 5 4 3 2 1"]


def test_3_2_a_cell_detects_its_pattern(measured):
    assert measured("3.2", HOLDS) == [2, 1]


def test_3_3_nothing_is_discarded(measured):
    assert measured("3.3", HOLDS) == [1]


def test_the_docs_give_every_verdict(result):
    page = (Path(__file__).parents[2] / "docs" / "reproduction.md").read_text(encoding="utf-8")
    for claim in result.claims:
        assert f"### {claim.number}: {claim.verdict}\n" in page


def test_verdicts():
    shares = [over_seeds("", "", np.arange(10) < passed).verdict for passed in (9, 8, 5, 4)]
    assert shares == [HOLDS, IN_PART, IN_PART, FAILS]
    right, wrong = exactly("", 1, 1), exactly("", 1, 2)
    claims = [Claim("", "", checks) for checks in ([right], [right, wrong], [wrong])]
    assert [claim.verdict for claim in claims] == [HOLDS, IN_PART, FAILS]


def test_the_full_network_of_the_bwv_847_fugue(shared):
    piece = read(shared / "data" / "bwv847" / "wtc1f02.krn")
    voices = []
    for part in piece.parts:
        notes = piece.notes[piece.notes["part"] == part]
        voices.append(notes["pitch"][np.diff(notes["onset"], append=np.inf) > 0].tolist())
    network = TRNetwork.from_sequences(voices)
    repeated = network.to_networkx(min_count=2).nodes.values()
    assert network.cell_count == 91_010
    assert sum(cell["level"] > 0 for cell in repeated) == 1_010
    assert len(network.index.maximal_repeats(2).row) == 199
