from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets.export.styles import node_styles


def crossings(graph, places):
    start, end = np.array([[places[node][:2] for node in edge] for edge in graph.edges]).swapaxes(
        0, 1
    )

    def side(points):
        along, towards = (end - start)[:, None], points[None] - start[:, None]
        return along[..., 0] * towards[..., 1] - along[..., 1] * towards[..., 0]

    parts = side(start) * side(end) < 0
    return (parts & parts.T).sum() // 2


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 60))
    graph = nx.gnm_random_graph(size, draw(st.integers(0, 2 * size)), seed=size, directed=True)
    random, top = np.random.default_rng(size), draw(st.integers(0, 12))
    for data in graph.nodes.values():
        data.update(count=int(random.integers(1, 50)), label="W" * int(random.integers(0, 30)))
        data.update({"level": int(random.integers(top))} if top else {})
    return graph


@given(graphs())
@pytest.mark.filterwarnings("error")
def test_no_two_nodes_or_labels_overlap_and_levels_rise(graph):
    looks = node_styles(graph)
    for one, other in combinations((look.corners for look in looks.values()), 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
    levels = dict(graph.nodes(data="level", default=0))
    for low, high in combinations(sorted(graph, key=levels.get), 2):
        if levels[low] < levels[high]:
            linked = graph.has_edge(low, high) or graph.has_edge(high, low)
            assert looks[low].y < looks[high].y if linked else looks[low].y <= looks[high].y


def test_a_shuffled_tree_is_untangled_completely():
    tree, graph = nx.balanced_tree(2, 4), nx.DiGraph()
    for node in np.random.default_rng(0).permutation(len(tree)).tolist():
        graph.add_node(node, level=nx.shortest_path_length(tree, 0, node))
    graph.add_edges_from(tree.edges)
    assert crossings(graph, node_styles(graph)) == 0


@pytest.mark.parametrize("source", ["example:bwv847-opening", "corpus:mozart/k545"])
def test_a_map_has_the_shape_of_a_page_and_half_the_crossings_of_chance(source):
    graph = m21nets.transition_map(source)
    looks = node_styles(graph)
    width, height = np.ptp([look[:2] for look in looks.values()], axis=0)
    assert 1.1 < width / height < 2.2
    xs = np.random.default_rng(0).permutation([look.x for look in looks.values()])
    by_chance = {node: (x, looks[node].y) for node, x in zip(looks, xs, strict=True)}
    assert crossings(graph, looks) < crossings(graph, by_chance) / 2
