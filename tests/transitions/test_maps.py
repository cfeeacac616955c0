import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets import M21NetsError, Piece, TRNetwork, succession_graph, tr_network, transition_map
from tests.melodies import melody

OPENING = "example:bwv847-opening"


@given(
    st.lists(st.text("abcd", min_size=1, max_size=40), min_size=1, max_size=3), st.integers(1, 30)
)
def test_each_node_links_to_its_longest_kept_prefix_and_suffix(texts, max_nodes):
    network = TRNetwork.from_sequences(texts)
    graph = transition_map(network, max_nodes=max_nodes)
    patterns = {node: "".join(graph.pattern(node)) for node in graph}
    assert 0 < len(set(patterns.values())) == len(graph) <= max_nodes
    for node, pattern in patterns.items():
        found = {p: patterns[u] for u, _, ports in graph.in_edges(node, "port") for p in ports}
        shorter = sorted((p for p in patterns.values() if len(p) < len(pattern)), key=len)
        prefixes = [p for p in shorter if pattern.startswith(p)]
        suffixes = [p for p in shorter if pattern.endswith(p)]
        assert found == ({"A": prefixes[-1], "B": suffixes[-1]} if pattern[1:] else {})
        assert graph.nodes[node]["count"] == network.count(pattern) == len(graph.places(node))
        assert graph.nodes[node]["level"] == len(pattern) - 1


def test_transposed_entries_share_a_node_that_says_where_they_are():
    graph = transition_map(melody("C4 D4 E4 C4 A4 G3 A3 B3 G3", bars=[0, 4, 8]), rank="count")
    (node,) = (data for _, data in graph.nodes(data=True) if data["level"])
    assert (node["pattern"], node["label"], node["count"]) == ("+2 +2 -4", "C4 D4 E4 C4", 2)
    assert (node["part"], node["bar"], node["beat"]) == ("Part 1", 1, 1)
    assert node["where"] == "Part 1, bar 1, beat 1; Part 1, bar 2, beat 2"


def test_the_subject_stands_out_with_its_fragments_beneath_it():
    graph = transition_map(OPENING, bars=(5, 13))
    (subject,) = (n for n, d in graph.nodes(data=True) if (d["role"], d["motif"]) == ("motif", 1))
    assert graph.nodes[subject]["label"].startswith("C5 B4 C5 G4")
    assert graph.nodes[subject]["entries"] == 3
    assert "fragment" in {graph.nodes[node]["role"] for node in nx.ancestors(graph, subject)}


def test_a_large_alphabet_leaves_room_for_repeats():
    graph = transition_map(TRNetwork.from_sequences([[*range(1000), 7, 8, 9]]), max_nodes=20)
    assert list(dict(graph.nodes(data="pattern")).values()) == ["7", "9", "7 8 9"]


def test_one_note_repeated_lists_only_its_first_places():
    graph = transition_map(TRNetwork.from_sequences([np.zeros(100_000, int)]))
    top = graph.nodes[len(graph) - 1]
    assert top["count"] + top["level"] == 100_000
    assert top["pattern"].endswith(f"0 … ({top['level'] + 1})")
    assert top["where"].startswith("sequence 1, symbol 1; sequence 1, symbol 2;")
    assert top["where"].endswith(f"and {top['count'] - 12:,} more")


def test_a_map_and_its_copies_keep_their_places_when_the_network_grows():
    network = TRNetwork.from_sequences(["abab"])
    graph = transition_map(network).subgraph([2]).copy()
    network.add("aaab")
    assert [place[:2] for place in graph.places(2)] == [(0, 0), (0, 2)]


def test_the_succession_graph_counts_each_step():
    graph = succession_graph([melody("C4 D4 C4 C4 D4"), melody("E4")])
    assert dict(graph.nodes(data="count")) == {"C4": 3, "D4": 2, "E4": 1}
    assert {(u, v): (d["weight"], d["probability"]) for u, v, d in graph.edges(data=True)} == {
        ("C4", "C4"): (1, 1 / 3),
        ("C4", "D4"): (2, 2 / 3),
        ("D4", "C4"): (1, 1),
    }


def test_refusals():
    with pytest.raises(M21NetsError, match="too short"):
        transition_map(melody("C4"))
    with pytest.raises(M21NetsError, match="max_nodes"):
        transition_map(OPENING, max_nodes=0)
    with pytest.raises(M21NetsError, match="already made"):
        transition_map(tr_network(OPENING), "interval")


def test_a_long_tremolo_does_not_crowd_out_a_tune():
    network = TRNetwork.from_sequences(["z" * 40, *["abcdefg"] * 12])
    patterns = dict(transition_map(network, max_nodes=15).nodes(data="pattern")).values()
    assert "a b c d e f g" in patterns


@given(st.lists(st.text("abcde", min_size=1, max_size=60), min_size=1, max_size=3))
def test_labels_are_distinct_and_every_node_is_joined_if_any_is(texts):
    graph = transition_map(TRNetwork.from_sequences([[c * 9 for c in text] for text in texts]))
    labels = [label for _, label in graph.nodes(data="label")]
    assert len(set(labels)) == len(labels)
    assert max(map(len, labels)) <= 28
    assert not graph.size() or not list(nx.isolates(graph))


def test_repeated_notes_and_tremolos_take_few_nodes():
    random = np.random.default_rng(0)
    tunes = random.integers(60, 72, (12, 9))
    pitches = []
    for tune in random.integers(12, size=150):
        low, high = random.integers(48, 60, 2)
        pitches += [
            *tunes[tune],
            *[low] * random.integers(3, 12),
            *[low, high] * random.integers(6),
        ]
    piece = Piece.from_notes(range(len(pitches)), [1] * len(pitches), pitches)
    graph = transition_map(piece, rank="count")
    patterns = [graph.pattern(node) for node, level in graph.nodes(data="level") if level]
    static = [steps for steps in patterns if 2 * steps.count(0) >= len(steps)]
    assert 0 < len(static) <= len(patterns) / 5


def test_min_count_and_max_nodes_prune_both_graphs():
    graph = transition_map(OPENING, rank="count", min_count=9)
    assert min(count for _, count in graph.nodes(data="count")) >= 9
    assert {rank for _, rank in transition_map(OPENING, top=1).nodes(data="motif")} == {0, 1}
    tune = melody("C4 D4 C4 D4 E4 C4 G4")
    assert list(succession_graph(tune, max_nodes=2)) == ["C4", "D4"]
    assert list(succession_graph(tune, min_count=2).edges(data="probability")) == [
        ("C4", "D4", 2 / 3)
    ]


def test_places_are_in_order_of_time_within_each_piece():
    late, early = [8, 9, 10], [0, 1, 2]
    duet = Piece.from_notes(late + early, [1] * 6, [72, 74, 77, 48, 50, 53], part=[1] * 3 + [2] * 3)
    graph = transition_map([duet, melody("C4 D4 F4")], rank="count")
    top = len(graph) - 1
    assert [(p.piece is duet, p.start) for p in graph.places(top)] == [(1, 0), (1, 8), (0, 0)]
    assert graph.places(top, 1)[0].part == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: transition_map(OPENING, top="3"),
        lambda: transition_map(OPENING, min_count=None),
        lambda: transition_map(OPENING, rank="count").places("C4"),
        lambda: succession_graph(OPENING, max_nodes=2.5),
        lambda: m21nets.LiteralNetwork(5),
        lambda: m21nets.text_sequences(["row", "row"]),
        lambda: m21nets.series_symbols([0.5, 1], step="1"),
        lambda: TRNetwork("interval"),
    ],
)
def test_a_wrong_type_gets_our_error(call):
    with pytest.raises(M21NetsError):
        call()
