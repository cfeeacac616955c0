import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import m21nets
from m21nets.api.graphs import write_picture
from m21nets.views.maps import font, staff
from m21nets.views.maps.drawing import draw_map
from m21nets.views.maps.rhythm import REST, written_values
from m21nets.views.maps.shapes import Glyph, Group, Text, flattened
from m21nets.views.maps.svg import map_svg, staff_svg
from tests.melodies import melody
from tests.transitions.test_structure import pieces

HOSTILE = "</text><script>&"


def signs(piece):
    """The name of each sign on a staff, with its height above the middle line."""
    shapes = staff.staff_of(piece, np.arange(len(piece)), 30).shapes
    return [(s.name, round(-2 * s.y / staff.SPACE)) for s in shapes if isinstance(s, Glyph)]


def texts(graph):
    shapes = flattened(Group(draw_map(graph).groups))
    return [shape.text for shape, *_ in shapes if isinstance(shape, Text)]


def test_notes_stand_on_their_lines_with_the_accidentals_that_the_signature_leaves():
    tune = replace(melody("F#4 F4 F4 F#4 F4 C5"), declared_key=m21nets.Key(1))
    sharp, natural = "accidental1", "accidental0"
    assert signs(tune) == [
        *[("treble", -2), (sharp, 4), ("black", -3), (natural, -3), ("black", -3), ("black", -3)],
        *[(sharp, -3), ("black", -3), (natural, -3), ("black", -3), ("black", 1)],
    ]
    assert signs(melody("D3 G2", 2)) == [("bass", 2), ("half", 0), ("half", -4)]


def test_rhythms_have_their_dots_triplets_rests_and_ties():
    onsets, durations = [0, 0.75, 1, 4 / 3, 5 / 3, 3, 4.5], [0.75, 0.25, *[1 / 3] * 3, 1.5, 0.5]
    piece = m21nets.Piece.from_notes(onsets, durations, [60] * 7, [0] * 7, bars=[0, 4])
    assert [value[:5] for value in written_values(piece, np.arange(7))] == [
        *[(0, 1, 1, 1, False), (1, 2, 0, 1, False)],
        *[(note, 1, 0, 3, False) for note in (2, 3, 4)],
        *[(REST, 0, 0, 1, False), (5, 0, 0, 1, False), (5, 1, 0, 1, True), (6, 1, 0, 1, False)],
    ]


def test_a_performance_has_heads_without_stems():
    played = m21nets.Piece.from_notes([0, 0.53, 0.98, 1.61], [0.4] * 4, [60, 62, 64, 65])
    assert [value.stem for value in written_values(played, np.arange(4))] == [False] * 4


def test_without_verovio_the_contour_is_sketched(monkeypatch):
    monkeypatch.setattr(font, "find_spec", lambda name: None)
    font.outlines.cache_clear()
    try:
        line, _ = etree.fromstring(staff_svg(melody("C4 G4 E4"), np.arange(3))).iter("{*}path")
    finally:
        font.outlines.cache_clear()
    heights = [-float(point.split()[1]) for point in line.get("d")[1:].split("L")]
    assert heights[0] < heights[2] < heights[1]


@settings(max_examples=10)
@given(st.lists(pieces(), min_size=1, max_size=2).filter(lambda music: len(music[0]) > 3))
def test_cards_stay_apart_and_parts_lie_below_their_wholes(music):
    for graph in (m21nets.structure_map(music), m21nets.transition_map(music, "pitch")):
        drawing = draw_map(graph)
        boxes = {}
        for group in (group for group in drawing.groups if len(group.nodes) == 1):
            across, down = (group.shapes[0].data.split(turn)[1].split("c")[0] for turn in "hv")
            size = (group.scale * (float(side) + 10) for side in (across, down))
            boxes[group.nodes[0]] = group.x, group.y, *size
        assert all(0 <= x <= drawing.width - width for x, _, width, _ in boxes.values())
        for (x1, y1, w1, h1), (x2, y2, w2, h2) in combinations(boxes.values(), 2):
            assert x1 + w1 < x2 or x2 + w2 < x1 or y1 + h1 < y2 or y2 + h2 < y1
        arrows = [group.nodes for group in drawing.groups if len(group.nodes) == 2]
        assert all(boxes[part][1] > boxes[whole][1] for part, whole in arrows)


def test_the_lesser_figures_of_a_busy_map_stand_in_a_panel_without_arrows():
    graph = m21nets.structure_map("corpus:mozart/k155/movement1")
    drawing = draw_map(graph)
    cards = {group.nodes[0]: group for group in drawing.groups if len(group.nodes) == 1}
    panel = {node for node, card in cards.items() if card.scale < 1}
    arrows = {group.nodes for group in drawing.groups if len(group.nodes) == 2}
    assert cards.keys() == set(graph)
    assert arrows == set(graph.subgraph(cards.keys() - panel).edges)
    assert len(arrows) < 0.7 * len(graph.edges)
    assert not {graph.nodes[node]["role"] for node in panel} & {"motif", "head"}
    assert min(cards[n].y for n in panel) > max(cards[n].y for n in cards.keys() - panel)
    made = {
        node for node, kind in graph.nodes(data="kind") if kind == "segment" and graph.pred[node]
    }
    assert made <= {upper for _, upper in arrows}


def test_a_card_gives_its_count_and_first_bar_or_second(opening):
    exposition = opening.piece.select(bars=(5, 13))
    for piece, place in ((exposition, "bar 5"), (replace(exposition, metred=False), "8.2 s")):
        for graph in (m21nets.structure_map(piece), m21nets.transition_map(piece)):
            written = texts(graph)
            assert written[written.index("Subject") + 1] == f"3× · {place}"
            assert piece.metred or not any("bar" in text for text in written)


def test_the_svg_has_every_node_and_edge_and_keeps_a_title_as_text(opening):
    graph = m21nets.structure_map(replace(opening.piece, title=HOSTILE))
    root = etree.fromstring(map_svg(graph))
    groups = list(root.iter("{*}g"))
    assert [int(g.get("data-node")) for g in groups if g.get("class") == "node"] == list(graph)
    ends = {
        (g.get("data-source"), g.get("data-target")) for g in groups if g.get("class") == "edge"
    }
    assert ends == {(str(part), str(whole)) for part, whole in graph.edges}
    assert HOSTILE in [text.text for text in root.iter("{*}text")]
    defined = {f"#{sign.get('id')}" for sign in root.find("{*}defs")}
    assert {use.get("href") for use in root.iter("{*}use")} == defined


@pytest.mark.parametrize("name", ["structure", "map"])
def test_a_map_that_a_user_has_changed_is_still_drawn(name, opening, tmp_path):
    graph = getattr(opening, name).copy()
    graph.remove_node(1)
    graph.add_edges_from([("mine", 0), (0, "mine"), (2, 2)])
    for changed in (graph, graph.reverse(), graph.subgraph(["mine", 0, 3])):
        write_picture(changed, tmp_path / "map.svg")
        assert ">mine<" in (tmp_path / "map.svg").read_text("utf-8")


def test_an_svg_needs_neither_matplotlib_nor_music21(tmp_path):
    program = (
        "import sys, m21nets; from m21nets.api.graphs import write_picture; "
        "write_picture(m21nets.structure_map('example:bwv847-opening'), sys.argv[1]); "
        "print({'matplotlib', 'music21', 'verovio'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, tmp_path / "map.svg"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "set()\n"


def test_both_maps_give_a_motif_the_same_count_and_first_bar():
    analysis = m21nets.analyze("corpus:mozart/k155/movement1")
    assert any(m.statement is not m.occurrences[0] for m in analysis.motifs[:5])
    names = [name for _, name in analysis.map.nodes(data="name") if name]
    assert len(set(names)) == len(names)

    def captions(graph):
        written = [text for text in texts(graph) if text != "…"]
        return [written[written.index(name) + 1] for name in names if ":" not in name]

    assert captions(analysis.map) == captions(analysis.structure)
