"""What Gephi's Preview makes of our files, by the rules of its importer and renderer."""

import networkx as nx
import numpy as np
import pytest

import m21nets
from m21nets.export import palette
from m21nets.export.graphml import write_graphml_rows
from m21nets.export.labels import text_width
from m21nets.export.styles import NO_LABEL, family_styles

GUIDE_FONT = 48
OPENING = "example:bwv847-opening"


def titled(count, families):
    graph = nx.Graph()
    for node in range(count):
        graph.add_node(node, label=f"The Humours of Whiskey {node}", count=50 + node % 70)
        if families:
            graph.nodes[node]["family"] = int(node**0.5)
        if node:
            graph.add_edge(node, int(node**0.5) ** 2 - (node**0.5 % 1 == 0), weight=1 / node)
    return graph


GRAPHS = {
    "one tune": lambda: titled(1, families=True),
    "forty titles": lambda: titled(40, families=False),
    "hundreds of titles": lambda: titled(554, families=False),
    "thousands in families": lambda: titled(3000, families=True),
    "succession": lambda: m21nets.succession_graph(OPENING, "chord"),
    "structure": lambda: m21nets.structure_map(OPENING),
    "transitions": lambda: m21nets.transition_map(OPENING),
    "whole network": lambda: m21nets.tr_network(OPENING).to_networkx(max_level=9),
}


def as_imported(graph):
    """Places and sizes after Gephi's auto-scale, and the factor that it applied."""
    places = np.array([(about["x"], about["y"]) for about in graph.nodes.values()])
    sizes = np.array([size for _, size in graph.nodes(data="size")])
    places -= places.mean(axis=0)
    factor = 96 / np.ptp(sizes) if np.ptp(sizes) else 4 / sizes[0]
    factor = min(factor, 5000 / (np.abs(places).max() or 1))
    return factor * places, 4 + factor * (sizes - sizes.min()), factor


@pytest.mark.parametrize("name", GRAPHS)
def test_gephi_keeps_the_scale_and_no_labels_collide(name, tmp_path):
    original = GRAPHS[name]()
    m21nets.write_graphml(original, tmp_path / "graph.graphml")
    graph = nx.read_graphml(tmp_path / "graph.graphml")
    places, _, factor = as_imported(graph)
    assert factor == pytest.approx(1, abs=0.01)
    labels = [label for _, label in graph.nodes(data="label")]
    shown = np.flatnonzero(np.array(labels) != NO_LABEL)
    assert len(shown) == len(graph) if len(graph) < 200 else len(shown) > 200
    widths = GUIDE_FONT * np.array([text_width(labels[node]) for node in shown])
    apart_x, apart_y = np.abs(places[shown, None] - places[shown]).T
    collide = (apart_x < (widths + widths[:, None]) / 2) & (apart_y < GUIDE_FONT)
    assert collide.sum() == len(shown)  # each with itself
    assert {palette.text_color(color) for _, color in graph.nodes(data="color")} == {"#000000"}
    weights = sorted(weight for *_, weight in original.edges(data="weight", default=1))
    assert sorted(weight for *_, weight in graph.edges(data="weight")) == weights


def test_a_label_that_has_no_room_stays_in_a_column(tmp_path):
    m21nets.write_graphml(original := titled(900, families=True), tmp_path / "graph.graphml")
    graph = nx.read_graphml(tmp_path / "graph.graphml", node_type=int)
    kept = {node: d.get("label_value", d["label"]) for node, d in graph.nodes(data=True)}
    assert kept == dict(original.nodes(data="label"))


@pytest.mark.parametrize("count", [30, 5000])
def test_rows_are_written_with_each_family_in_a_cluster(count, tmp_path):
    families = np.random.default_rng(0).integers(count // 10, size=count)
    styles = family_styles(["A tune"] * count, np.arange(count), families, ["#000000"] * count)
    nodes = ((n, style, {"family": families[n], "title": "<&"}) for n, style in enumerate(styles))
    types, edges = {"family": "long", "title": "string"}, [(0, 1, 0.25, {"shared": None})]
    write_graphml_rows(tmp_path / "graph.graphml", types, nodes, {"shared": "long"}, edges)
    graph = nx.read_graphml(tmp_path / "graph.graphml", node_type=int)
    assert (graph.nodes[0]["title"], graph.edges[0, 1]["weight"]) == ("<&", 0.25)
    places, sizes, _ = as_imported(graph)
    distances = np.hypot(*(places[:30, None] - places).T).T
    np.fill_diagonal(distances, np.inf)
    assert (distances > sizes[:30, None] + sizes).all()
    assert np.mean(families[distances.argmin(axis=1)] == families[:30]) > 0.9
