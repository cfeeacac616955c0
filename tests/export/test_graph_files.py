from fractions import Fraction
from itertools import pairwise

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from m21nets import M21NetsError, TRNetwork, transition_map, write_gexf, write_graphml
from tests.melodies import melody

HOSTILE = '</script><b> & "q"\n\t'


@pytest.fixture(scope="module")
def opening():
    return transition_map("example:bwv847-opening")


def test_networkx_and_igraph_read_the_same_dag(opening, tmp_path):
    write_graphml(opening, tmp_path / "map.graphml")
    ours = nx.read_graphml(tmp_path / "map.graphml", node_type=int)
    theirs = igraph.Graph.Read_GraphML(str(tmp_path / "map.graphml"))
    assert theirs.is_dag()
    assert set(theirs.get_edgelist()) == set(ours.edges) == set(opening.edges)
    assert theirs.vs["label"] == [label for _, label in opening.nodes(data="label")]
    for node, attributes in opening.nodes(data=True):
        assert attributes.items() <= ours.nodes[node].items()
        assert "x" not in attributes


def test_the_file_opens_in_levels_at_the_scale_that_gephi_keeps(opening, tmp_path):
    write_graphml(opening, tmp_path / "map.graphml")
    graph = nx.read_graphml(tmp_path / "map.graphml")
    nodes = [data for _, data in graph.nodes(data=True)]
    assert (min(n["size"] for n in nodes), max(n["size"] for n in nodes)) == (4, 100)
    assert max(abs(n[axis]) for n in nodes for axis in "xy") <= 5000
    rows = sorted({(n["level"], n["y"]) for n in nodes})
    assert all(low[0] < high[0] and low[1] < high[1] for low, high in pairwise(rows))
    assert all(graph.nodes[u]["y"] < graph.nodes[v]["y"] for u, v in graph.edges)
    assert all(len(bytes.fromhex(n["color"].removeprefix("#"))) == 3 for n in nodes)


@pytest.mark.parametrize(
    ("write", "read"), [(write_graphml, nx.read_graphml), (write_gexf, nx.read_gexf)]
)
def test_awkward_graphs_lose_nothing(write, read, tmp_path):
    graph = nx.MultiDiGraph()
    graph.add_node(1, label=HOSTILE, at=1, id="x", r=0.5, flag=np.True_, Count=1, count=2)
    graph.add_node("1", at=Fraction(1, 2), text=np.str_("a\1"), notes=(60, 62), gap=np.nan, no=None)
    graph.add_edges_from([(1, "1"), (1, "1")], count=3)
    graph.add_edge("1", 1, weight=0)
    write(graph, tmp_path / "graph")
    back = read(tmp_path / "graph")
    first, second = (data for _, data in back.nodes(data=True))
    assert {"label": HOSTILE, "at": 1.0, "id_value": "x", "r_value": 0.5}.items() <= first.items()
    assert {"flag": True, "Count": 1, "count_value": 2}.items() <= first.items()
    assert {"at": 0.5, "text": "a\ufffd", "notes": "(60, 62)"}.items() <= second.items()
    assert not {"gap", "no"} & second.keys()
    edges = [(d["weight"], d.get("weight_value")) for *_, d in back.edges(data=True)]
    assert edges == [(2, None), (1, 0)]
    ids = etree.parse(tmp_path / "graph").xpath("//@id")
    assert len(ids) == len({name.lower() for name in ids})


def spells(path):
    return {
        (element.get("source"), element.get("target") or element.get("id")): [
            (float(spell.get("start")), float(spell.get("end")))
            for spell in element.iter("{*}spell")
        ]
        for element in etree.parse(path).iter("{*}node", "{*}edge")
    }


def test_gexf_has_a_spell_for_each_occurrence_with_pieces_end_to_end(tmp_path):
    graph = transition_map([melody("C4 D4 E4 C5"), melody("G4 A4 B4", 2)], rank="count")
    write_gexf(graph, tmp_path / "map.gexf")
    node = {pattern: str(node) for node, pattern in graph.nodes(data="pattern")}
    found = spells(tmp_path / "map.gexf")
    assert found[None, node["+2"]] == found[None, node["+2 +2"]] == [(0, 3), (4, 10)]
    root = etree.parse(tmp_path / "map.gexf").getroot()
    assert (root.get("version"), root[0].get("mode"), root[0].get("timeformat")) == (
        "1.3",
        "dynamic",
        "double",
    )


@given(st.text("ab", min_size=1, max_size=30))
def test_spells_never_overlap_and_edges_show_when_both_ends_do(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "spells.gexf"
    graph = transition_map(TRNetwork.from_sequences([text]))
    write_gexf(graph, path)
    found = spells(path)
    ticks = {k: {t for a, b in pairs for t in range(int(a), int(b))} for k, pairs in found.items()}
    assert all(a[1] <= b[0] for pairs in found.values() for a, b in pairwise(pairs))
    for node in graph:
        covered = {
            t for place in graph.places(node) for t in range(int(place.start), int(place.end))
        }
        assert ticks[None, str(node)] == covered
    for u, v in graph.edges:
        assert ticks[str(u), str(v)] == ticks[None, str(u)] & ticks[None, str(v)]


def test_only_graphs_are_written(tmp_path):
    with pytest.raises(M21NetsError, match="transition_map"):
        write_graphml(TRNetwork(), tmp_path / "map.graphml")
