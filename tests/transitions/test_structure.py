from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.structure import explained_share
from m21nets import M21NetsError, Piece, analyze, read, structure_map
from m21nets.transitions.structure import building
from m21nets.transitions.structure.figures import _candidates, choose_figures, with_variants_marked
from m21nets.transitions.structure.lines import Lines
from tests.melodies import melody

REEL = "corpus:ryansMammoth/SoldiersJoy"
EXPOSITION = read("example:bwv847-opening", bars=(5, 13))
PATTERNS = ("cell", "motif", "variant")


def by_label(graph):
    return {label: node for node, label in graph.nodes(data="label")}


def check_is_a_hierarchy(graph, max_nodes=40):
    kinds, levels = dict(graph.nodes(data="kind")), dict(graph.nodes(data="level"))
    assert 0 < len(by_label(graph)) == len(graph) <= max_nodes
    assert max(map(len, by_label(graph))) <= 28
    assert all(levels[part] < levels[whole] for part, whole in graph.edges)
    assert {kinds[node] for node in graph if not graph.out_degree(node)} == {"piece"}
    for _, whole, edge in graph.edges(data=True):
        assert edge["change" if edge["relation"] == "variant" else "where"]
        assert (edge["relation"] == "variant") == (kinds[whole] == "variant")
    for node in (node for node in graph if kinds[node] in PATTERNS):
        assert len(graph.occurrences(node)) == graph.nodes[node]["count"]


@st.composite
def pieces(draw):
    """Voices that string together a few figures, transposed and sometimes inverted."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    figures = [random.integers(-5, 6, random.integers(1, 12)) for _ in range(3)]
    columns = []
    for part in range(1, draw(st.integers(1, 3)) + 1):
        chosen = random.integers(3, size=draw(st.integers(1, 12)))
        pitch = np.concatenate(
            [random.integers(50, 70) + random.choice([1, 1, -1]) * figures[n] for n in chosen]
        )
        duration = np.concatenate(
            [np.resize([0.5, 0.25, 1 / 3][: n + 1], len(figures[n])) for n in chosen]
        )
        columns.append([duration.cumsum() - duration, duration, pitch, np.full(len(pitch), part)])
    onset, duration, pitch, part = np.hstack(columns)
    bars = np.arange(0, onset.max() + 4, 4) if draw(st.booleans()) else None
    return Piece.from_notes(onset, duration, pitch, part=part, bars=bars)


@settings(max_examples=25)
@given(st.lists(pieces(), min_size=1, max_size=2), st.sampled_from([1, 2, 3, 5, 12, 40]))
def test_any_music_gives_a_hierarchy_that_ends_in_its_pieces(music, max_nodes):
    check_is_a_hierarchy(structure_map(music, max_nodes=max_nodes), max_nodes)


def test_a_subject_is_made_of_a_cell_and_has_its_answer():
    graph = structure_map(EXPOSITION)
    check_is_a_hierarchy(graph)
    node = by_label(graph)
    assert graph.edges[node["Lower neighbour"], node["Subject"]] == {
        "relation": "part",
        "count": 3,
        "where": "notes 1–3, 6–8, 11–13",
    }
    assert graph.edges[node["Subject"], node["Tonal answer"]]["change"] == "tonal answer"
    entries = [(each.bar, each.kind) for each in graph.occurrences(node["Subject"])]
    assert entries == [(5, "exact"), (11, "transposed"), (7, "tonal answer")]


def test_the_fugue_leads_from_a_cell_through_the_subject_to_the_piece(shared):
    graph = structure_map(shared / "data/bwv847/wtc1f02.krn")
    check_is_a_hierarchy(graph)
    node = by_label(graph)
    for labels in (
        ["Lower neighbour", "Subject: head", "Subject", "Entries"],
        ["Subject: head", "Episodes"],
    ):
        assert nx.is_path(graph, [*map(node.get, labels), len(graph) - 1])
    assert graph.nodes[node["Subject: head"]]["notes"] == "C5 B4 C5 G4 Ab4"
    assert explained_share(graph) >= 0.8


def test_the_best_motif_has_a_cell_though_it_passes_through_several_voices():
    graph = structure_map("corpus:bach/bwv846")
    parts = [graph.nodes[part] for part in graph.predecessors(by_label(graph)["Motif 1"])]
    assert [(part["label"], part["notes"]) for part in parts] == [("Broken chord", "G4 C5 E5")]


def test_the_best_motif_is_joined_to_every_segment_in_which_it_sounds():
    graph = structure_map("corpus:mozart/k80/movement1")
    motif = by_label(graph)["Motif 1"]
    counts = [count for _, _, count in graph.out_edges(motif, data="count", default=0)]
    kinds = [graph.nodes[node]["kind"] for node in graph.successors(motif)]
    in_segments = [count for count, kind in zip(counts, kinds, strict=True) if kind == "segment"]
    assert sum(in_segments) == graph.nodes[motif]["count"]


def test_a_segment_in_which_no_note_begins_is_no_node():
    analysis = analyze(REEL)
    *segments, last = analysis.form.segments
    held = replace(last, label="Z", start=analysis.piece.timing.onset[-1] + 0.1)
    form = replace(analysis.form, segments=(*segments, replace(last, end=held.start), held))
    graph = building.structure_map([analysis.piece], analysis.motifs, lambda _: form)
    assert "Section B" in by_label(graph)
    assert "Section Z" not in by_label(graph)
    assert all(map(graph.occurrences, graph))


def test_a_reel_has_its_two_strains():
    graph = structure_map(REEL)
    check_is_a_hierarchy(graph)
    strains = [graph.occurrences(by_label(graph)[f"Section {letter}"]) for letter in "AB"]
    notes = np.concatenate([each.notes for strain in strains for each in strain])
    assert notes.tolist() == list(range(len(graph.pieces[0])))


def test_figures_explain_the_most_first_and_an_inversion_is_a_variant():
    up, down, rare = "C4 D4 E4 G4 F4 A4 ", "C5 B4 A4 F4 G4 E4 ", "G3 G4 B3 D4 B4 C4 "
    gaps = ["C6 ", "D6 ", "E6 ", "F6 ", "G6 ", "A6 ", "B6 ", "C7 ", "D7 "]
    order = [up, rare, down, up, down, up, rare, up, down]
    lines = Lines([melody("".join(map(str.__add__, order, gaps, strict=True)))])
    none = np.zeros(len(lines), bool)
    figures = with_variants_marked(lines, [], choose_figures(lines, none, none, 9, 2, 1))
    assert [sorted(figure.first // 7) for figure in figures] == [[0, 3, 5, 7], [2, 4, 8], [1, 6]]
    assert [figure.change for figure in figures] == ["", "inverted", ""]


def test_each_occurrence_says_how_it_differs():
    tune = "C4 D4 E4 G4 F4 A4 "
    durations = [1] * 7 + [2] * 7 + [1] * 7 + [1, 2] * 3 + [1]
    lines = Lines([melody(f"{tune}C6 {tune}D6 D4 E4 F4 A4 G4 B4 A6 {tune}C2", durations)])
    none = np.zeros(len(lines), bool)
    (figure,) = choose_figures(lines, none, none, 1, 2, 1)
    kinds = [each.kind for each in lines.occurrences(figure)]
    assert kinds == ["exact", "augmented", "transposed", "varied"]


@pytest.mark.parametrize(("count", "kinds"), [(2, 2), (5, 5), (12, 1)])
def test_a_set_shows_its_pieces_while_they_are_few(count, kinds):
    graph = structure_map([replace(read(REEL), title="Reel") for _ in range(count)])
    check_is_a_hierarchy(graph)
    assert [kind for _, kind in graph.nodes(data="kind")].count("piece") == kinds
    assert len({each.piece for each in graph.occurrences(by_label(graph)["Motif 1"])}) == count


def test_without_a_metre_places_are_in_seconds():
    graph = structure_map(replace(EXPOSITION, metred=False))
    assert not any("bar" in about["where"] for about in graph.nodes.values())
    assert graph.nodes[by_label(graph)["Subject"]]["where"] == "8.2, 12.2, 20.2 s"


def test_copies_keep_their_occurrences_and_options_prune():
    graph = structure_map(EXPOSITION, min_count=3, top=1)
    patterns = [node for node, kind in graph.nodes(data="kind") if kind in PATTERNS]
    part = graph.subgraph(patterns).copy()
    assert min(len(part.occurrences(node)) for node in part) == 3
    assert max(rank for _, rank in graph.nodes(data="motif")) == 1


@pytest.mark.parametrize("options", [{"max_nodes": 0}, {"max_nodes": 1001}, {"min_count": "2"}])
def test_refusals(options):
    with pytest.raises(M21NetsError, match=next(iter(options))):
        structure_map(REEL, **options)


def test_the_command_writes_it_for_gephi(cli, tmp_path):
    for name, load in (("reel.graphml", nx.read_graphml), ("reel.gexf", nx.read_gexf)):
        assert cli("map", REEL, "--structure", "-o", tmp_path / name).exit_code == 0
        assert by_label(load(tmp_path / name)).keys() == by_label(structure_map(REEL)).keys()
    refused = cli("map", REEL, "--structure", "--viewpoint", "pitch", "-o", tmp_path / "reel.svg")
    assert (refused.exit_code, "--viewpoint" in refused.output) == (2, True)


def test_the_lengths_of_an_ostinato_are_few_candidates():
    cells, _ = _candidates(Lines([melody("C4 D4 E4 G4 F4 A4 D4 " * 300)]), 2)
    assert 0 < len(cells.row) < 10
