from collections import Counter

import music21
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import M21NetsError, Piece
from m21nets.api.expectations import tritone_balance
from m21nets.scales.balance import balance_of, interval_class_vector
from m21nets.scales.interpretation import hidden_unit_space, minor_scale_table, weights_by_tritone
from m21nets.scales.maps import modulations, scale_map, tonnetz
from m21nets.scales.trained import trained_network

NETWORK = trained_network("mode")


@given(st.sets(st.integers(0, 11), min_size=1))
def test_balance_accounts_for_every_tritone_and_agrees_with_music21(notes):
    balance, vector = balance_of(notes), music21.chord.Chord(sorted(notes)).intervalVector
    assert balance.balanced + len(balance.unbalanced) == 6
    assert {*balance.unbalanced, *balance.present, *(low + 6 for low in balance.present)} == notes
    assert list(interval_class_vector(notes)) == vector


def test_balance_along_a_score_counts_held_notes_but_no_grace_notes():
    piece = Piece.from_notes([0, 0, 4, 4, 12], [4, 6, 0, 1, 1], [60, 66, 71, 65, 62])
    bars = tritone_balance(piece)
    assert [(bar.bar, bar.start) for bar in bars] == [(1, 0), (2, 4), (3, 8), (4, 12)]
    assert [bar.balance.present for bar in bars] == [(0,), (), (), ()]
    assert [bar.balance.unbalanced for bar in bars] == [(), (5, 6), (), (2,)]


def test_the_table_of_minor_scales_explains_the_activations():
    table = minor_scale_table(NETWORK)
    assert (table[9].name, table[9].balance.unbalanced) == ("A minor", (0, 4, 9))
    for row in table:
        assert row.hidden == pytest.approx(np.exp(-np.pi * row.unbalanced_net**2), abs=0.1)
        assert row.hidden == pytest.approx(hidden_unit_space(NETWORK)[row.name])


def test_weights_are_paired_by_tritone():
    assert weights_by_tritone(NETWORK)["F-B"].tolist() == NETWORK.weights[0][[5, 11]].tolist()


def test_the_map_is_turned_the_same_way_everywhere():
    points = scale_map(3).points
    assert points["C major"].round(2).tolist() == [2.58, 0, 0.62]
    assert points["A minor"].round(2).tolist() == [1.2, -0.34, 1.47]


def test_the_tonnetz_links_each_triad_as_music21_transforms_it():
    graph = tonnetz()
    assert Counter(relation for *_, relation in graph.edges(data="relation")) == dict.fromkeys(
        "PLR", 12
    )
    for neighbour, link in graph["D major"].items():
        transform = getattr(music21.analysis.neoRiemannian, link["relation"])
        root = transform(music21.chord.Chord("D4 F#4 A4")).root().pitchClass
        assert graph.nodes[neighbour] == {"root": root, "quality": "minor"}


def test_modulations_in_each_space():
    assert modulations("G# minor", hidden_unit_space(NETWORK))[0][:2] == ("D minor", 6)
    assert {move.key for move in modulations("C", scale_map().points)[:2]} == {"F major", "G major"}
    links = {move.key: move.distance for move in modulations("B harmonic minor", tonnetz())}
    assert (len(links), links["Ab minor"], links["D minor"], links["F minor"]) == (23, 2, 2, 4)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: modulations("D dorian", tonnetz()), "D dorian is not on this map"),
        (lambda: scale_map(0), "dimensions is 0"),
        (lambda: scale_map(30), "ask for no more"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(M21NetsError, match=message):
        mistake()
