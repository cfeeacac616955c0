import numpy as np
import pytest

from m21nets.score.bars import (
    bar_and_beat,
    bar_table,
    bars_from_starts,
    display_bars,
    metrical_strength,
)
from m21nets.score.timing import written_ends


def places(bars, times):
    return list(zip(*(each.tolist() for each in bar_and_beat(bars, np.array(times))), strict=True))


def test_a_pickup_is_bar_0_and_counts_its_beats_from_the_barline():
    bars = bar_table(np.array([0, 1, 4.0]), 7, None, (3, 4))
    assert places(bars, [0, 1, 2.5, 4]) == [(0, 3), (1, 1), (1, 2.5), (2, 1)]


def test_the_halves_of_a_split_bar_share_its_number_and_beats():
    bars = bar_table(np.array([0, 4, 7, 8.0]), 12, None, (4, 4))
    assert places(bars, [4, 7, 8]) == [(2, 1), (2, 4), (3, 1)]


@pytest.mark.parametrize(
    ("metre", "beat"), [((6, 8), 2), ((3, 8), 4), ((2, 2), 1.75), ((6, 4), 1.5)]
)
def test_beats_are_those_of_the_metre(metre, beat):
    assert places(bar_table(np.zeros(1), 6, None, metre), [1.5]) == [(1, beat)]


def test_a_time_just_short_of_a_barline_is_on_it():
    assert bar_and_beat(display_bars(0, 8), 4 - 1e-9)[0] == 2


def test_metres_are_told_from_the_lengths_of_bars():
    bars = bars_from_starts(np.array([0, 0.5, 2, 3.5, 5.0]), 6.5)
    assert set(bars[["numerator", "denominator"]].tolist()) == {(3, 8)}
    assert bars["number"].tolist() == [0, 1, 2, 3, 4]


def test_display_bars_cover_negative_times():
    assert places(display_bars(-1, 5), [-1, 0, 4]) == [(0, 4), (1, 1), (2, 1)]


def test_metrical_strength():
    assert metrical_strength(display_bars(0, 4), np.array([0, 0.5, 1, 2])).tolist() == [
        1,
        0,
        0.25,
        0.5,
    ]


@pytest.mark.parametrize(
    ("played", "written"), [(479, 1), (456, 1), (1824, 4), (151, 1 / 3), (240, 0.5), (1800, 3.75)]
)
def test_written_ends(played, written):
    assert written_ends(np.zeros(1), np.array([played / 480])) == pytest.approx([written])
