from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import Key, LiteralNetwork, M21NetsError, TRNetwork, shared_patterns, tr_network
from m21nets.numeric.nearest import NearestSmaller
from m21nets.storage import save_arrays
from tests.melodies import melody

SYMBOLS = st.sampled_from(["a", "b", 0, ("a", 1), None])
SEQUENCE = st.lists(SYMBOLS, max_size=12) | st.lists(st.sampled_from("ab"), max_size=20)
SEQUENCES = st.lists(SEQUENCE, max_size=4)


def firings(sequences):
    """How often each cell of the literal network fires on its own input."""
    literal = LiteralNetwork(sequences)
    return Counter(c.pattern for s in sequences for fired in literal.run(s) for c in fired)


def test_the_published_example_has_4_input_and_25_transition_cells():
    network = TRNetwork.from_sequences(["GEDECEDE"])
    graph = network.to_networkx()
    levels = Counter(level for _, level in graph.nodes(data="level"))
    assert [levels[level] for level in range(8)] == [4, 5, 5, 5, 4, 3, 2, 1]
    assert network.cell_count == 25
    assert nx.is_directed_acyclic_graph(graph)
    assert {"pattern": "E D E", "level": 2, "count": 2} in dict(graph.nodes(data=True)).values()


def test_a_run_fires_its_cell_twice_through_one_edge():
    assert firings(["CCC"])["C", "C"] == 2
    graph = TRNetwork.from_sequences(["CCC"]).to_networkx()
    assert [port for *_, port in graph.edges(data="port")] == ["AB", "AB"]


@given(SEQUENCES, st.integers(1, 5), st.none() | st.integers(0, 4))
def test_cells_counts_and_wiring_equal_the_literal_network(sequences, min_count, max_level):
    network, counts = TRNetwork.from_sequences(sequences), firings(sequences)
    cells = [
        cell
        for cell in LiteralNetwork(sequences).cells.values()
        if counts[cell.pattern] >= min_count and (max_level is None or cell.level <= max_level)
    ]
    graph = network.to_networkx(min_count=min_count, max_level=max_level)
    assert len(graph) == len(cells)
    assert {graph.pattern(n): (d["level"], d["count"]) for n, d in graph.nodes(data=True)} == {
        cell.pattern: (cell.level, counts[cell.pattern]) for cell in cells
    }
    wires = {
        (graph.pattern(u), graph.pattern(v), p) for u, v, s in graph.edges(data="port") for p in s
    }
    assert wires == {
        (source.pattern, cell.pattern, port)
        for cell in cells
        if cell.level
        for port, source in (("A", cell.a), ("B", cell.b))
    }
    assert network.cell_count == sum(len(pattern) > 1 for pattern in counts)
    assert all(network.count(pattern) == count for pattern, count in counts.items())


@given(SEQUENCES)
def test_it_gives_back_its_input_however_it_was_added(sequences):
    network = TRNetwork()
    for sequence in sequences:
        network.add(iter(sequence)).count("a")
    assert network.sequences() == [tuple(sequence) for sequence in sequences]
    assert network.cell_count == TRNetwork.from_sequences(sequences).cell_count


@given(SEQUENCES, SEQUENCE)
def test_new_input_fires_the_same_cells_as_in_the_literal_network(sequences, heard):
    counts = firings(sequences)
    literal = LiteralNetwork(sequences).run(heard)
    for firing, fired in zip(
        TRNetwork.from_sequences(sequences).recognize(heard), literal, strict=True
    ):
        assert firing.cells == [cell.pattern for cell in fired]
        assert firing.count == (counts[fired[-1].pattern] if fired else 0)
        assert firing.new is None or (
            firing.new not in counts and len(firing.new) == len(fired) + 1
        )


@given(SEQUENCES)
def test_maximal_repeats_lose_an_occurrence_when_extended(sequences):
    network, counts = TRNetwork.from_sequences(sequences), firings(sequences)
    absorbed = {
        part for p, n in counts.items() for part in (p[1:], p[:-1]) if part and counts[part] == n
    }
    found = [
        (network.pattern_at(network.index.suffixes[row], length), count)
        for row, count, length in zip(*network.index.maximal_repeats(), strict=True)
    ]
    assert Counter(found) == Counter(
        (p, n) for p, n in counts.items() if n > 1 and p not in absorbed
    )


@given(SEQUENCES, st.lists(st.sampled_from("ab"), min_size=1, max_size=3))
def test_locate_and_following_agree_with_a_plain_scan(sequences, pattern):
    network, size = TRNetwork.from_sequences(sequences), len(pattern)
    places = [
        (n, at)
        for n, s in enumerate(sequences)
        for at in range(len(s))
        if s[at : at + size] == pattern
    ]
    assert [place[:2] for place in network.locate(pattern)] == places
    after = Counter(
        symbol for n, at in places for symbol in sequences[n][at + size : at + size + 1]
    )
    assert network.following(pattern) == {s: n / after.total() for s, n in after.items()}


@given(st.lists(st.integers(1, 6), min_size=1, max_size=70), st.integers(1, 7))
def test_nearest_smaller_agrees_with_a_plain_scan(inner, threshold):
    values = np.array([0, *inner, 0])
    at, below = np.arange(1, len(values) - 1), np.flatnonzero(values < threshold)
    nearest, thresholds = NearestSmaller(values), np.full(len(at), threshold)
    assert nearest.before(at, thresholds).tolist() == [below[below < i].max() for i in at]
    assert nearest.after(at, thresholds).tolist() == [below[below > i].min() for i in at]


@pytest.mark.parametrize("size", [300, 70_000])
def test_alphabets_wider_than_a_byte(size):
    network = TRNetwork.from_sequences([np.arange(size), [size - 2, size - 1, 0]])
    assert [network.count(p) for p in ([size - 2, size - 1], [size - 1, 0], [1, 0])] == [2, 1, 0]
    assert network.cell_count == size * (size - 1) // 2 + 2


def test_a_recognizer_tells_what_is_new():
    listener = TRNetwork.from_sequences(["GEDECEDE"]).recognizer()
    steps = [listener.step(symbol) for symbol in "CEDGX"]
    assert [step.level for step in steps] == [0, 1, 2, 0, -1]
    assert [step.new for step in steps] == [None, None, None, ("D", "G"), ("X",)]
    assert [step.surprising for step in steps] == [False, False, False, True, True]


def test_a_piece_is_recognised_with_its_places():
    network = tr_network(melody("C4 D4 E4 F4"), "interval")
    heard = network.recognize(melody("G4 A4 B4 G4"))
    assert [(f.symbol, f.level, f.place.beat) for f in heard] == [(2, 0, 1), (2, 1, 2), (-4, -1, 3)]


def test_shared_patterns_leave_out_parts_of_longer_ones():
    network = TRNetwork.from_sequences(["xabcdyabczpqr", "pqrabcd", "xabcdy"])
    shared = network.shared(0, 1)
    assert ["".join(s.pattern) for s in shared] == ["abcd", "pqr"]
    assert [place[:2] for place in shared[0].first + shared[0].second] == [(0, 1), (1, 3)]
    (tune,) = shared_patterns(melody("C4 D4 E4 C4 B4"), melody("B3 G4 A4 B4 G4"))
    assert (tune.pattern, tune.second[0].notes.tolist()) == ((2, 2, -4), [1, 2, 3, 4])


def test_too_many_cells_are_refused_with_the_way_out():
    network = TRNetwork.from_sequences([range(5000)])
    with pytest.raises(M21NetsError, match=r"12,502,500 cells.*max_level"):
        network.to_networkx()
    assert len(network.to_networkx(max_level=1)) == 9999


@pytest.mark.parametrize("bad", ["GEDE", 5, [5], [[[1], [2]]], [[1.0, float("nan")]]])
def test_bad_sequences_are_refused(bad):
    with pytest.raises(M21NetsError):
        TRNetwork.from_sequences(bad)


def test_a_refused_sequence_leaves_the_network_as_it_was():
    network = tr_network(melody("C4 D4"))
    with pytest.raises(M21NetsError):
        network.add(["E4", []])
    network.add(["F4", "E4"])
    assert network.sequences() == [("C4", "D4"), ("F4", "E4")]
    assert network.count(["F4", "E4"]) == 1


def test_symbols_of_every_savable_type_come_back(tmp_path):
    symbols = ["é\0\ud800", 2**70, 0.1, True, None, b"\xff", Fraction(1, 3), (1, ("a",)), 2j]
    sequences = [symbols, [], [frozenset({0, 4}), Key.parse("Eb dorian"), float("inf")], symbols]
    TRNetwork.from_sequences(sequences).save(tmp_path / "net")
    loaded = TRNetwork.load(tmp_path / "net").sequences()
    assert repr(loaded) == repr([tuple(sequence) for sequence in sequences])


@pytest.mark.parametrize("viewpoint", ["pitch", "interval+duration", "grid"])
def test_a_saved_network_keeps_its_pieces_and_goes_on_learning(tmp_path, viewpoint):
    network = tr_network(["example:bwv847-opening", melody("G#4 Ab4 C5 B4")], viewpoint)
    network.save(tmp_path / "net")
    loaded = TRNetwork.load(tmp_path / "net")
    assert loaded.sequences() == network.sequences()
    for pattern in (sequence[:2] for sequence in network.sequences()):
        for ours, theirs in zip(network.locate(pattern), loaded.locate(pattern), strict=True):
            assert (str(ours), ours[:4], ours.piece.title) == (
                str(theirs),
                theirs[:4],
                theirs.piece.title,
            )
            assert (ours.piece.notes[ours.notes] == theirs.piece.notes[theirs.notes]).all()
    more = melody("C5 B4 C5")
    assert loaded.add(more).cell_count == network.add(more).cell_count


def test_files_that_are_not_networks_are_refused(tmp_path):
    path = tmp_path / "net"
    with pytest.raises(M21NetsError, match="object cannot be saved"):
        TRNetwork.from_sequences([[object()]]).save(path)
    for kind, version, message in [
        ("TR network", 99, "upgrade"),
        ("TR network", 1, "network is damaged"),
        ("table", 1, "holds a saved table"),
    ]:
        save_arrays(path, kind, version, {}, {})
        with pytest.raises(M21NetsError, match=message):
            TRNetwork.load(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(M21NetsError, match="damaged"):
        TRNetwork.load(path)


def test_long_matches_are_followed_too():
    heard = TRNetwork.from_sequences(["ab" * 600]).recognize("ab" * 601 + "b")
    assert [(f.level, f.count) for f in heard[-4:]] == [(1199, 1), (1198, 1), (1199, 1), (0, 600)]


@given(st.text("ab", min_size=2, max_size=40), st.data())
def test_the_repeats_inside_a_stretch_are_its_substrings(text, data):
    index = TRNetwork.from_sequences([text]).index
    start = data.draw(st.integers(0, len(text) - 1))
    stretch = text[start : start + data.draw(st.integers(1, len(text)))]
    repeats = index.maximal_repeats()
    patterns = [text[index.suffixes[row] :][:n] for row, _, n in zip(*repeats, strict=True)]
    inside = [number for number, pattern in enumerate(patterns) if pattern in stretch]
    assert index.inside(repeats, start, len(stretch)).tolist() == inside


def test_only_a_sequence_can_be_recognized():
    with pytest.raises(M21NetsError, match="list of symbols"):
        TRNetwork.from_sequences(["GEDE"]).recognize(3)
