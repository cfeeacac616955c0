import numpy as np
import pytest

import m21nets
from m21nets import to_dataframe
from m21nets.keys.local import key_probabilities

CHORALE = "corpus:bach/bwv66.6"
FUNCTIONS = """
    read read_all analyze find_key local_keys find_motifs find_form tonal_composite
    temporal_composites expectations surprise tritone_balance tr_network transition_map
    succession_graph harmonies cadences structure_map
"""
OTHERS = {
    "occurrences": lambda piece: m21nets.find_motifs(piece)[0].occurrences,
    "segments": lambda piece: m21nets.find_form(piece).segments,
    "implied": lambda piece: m21nets.implied_notes(piece, part=1, bars=1),
    "places": lambda piece: m21nets.tr_network(piece).locate(["A4"]),
    "firings": lambda piece: m21nets.tr_network(piece).recognize(["B4", "A4"]),
    "shared": lambda piece: m21nets.shared_patterns(piece, "corpus:bach/bwv269"),
    "following": lambda piece: m21nets.tr_network(piece).following(["A4"]),
    "probabilities": key_probabilities,
    "keys": lambda piece: [m21nets.find_key(piece), m21nets.Key.parse("C")],
}


@pytest.mark.parametrize("name", [*FUNCTIONS.split(), *OTHERS])
def test_every_cell_is_a_scalar(name):
    frame = to_dataframe((OTHERS.get(name) or getattr(m21nets, name))(m21nets.read(CHORALE)))
    cells = [cell for column in frame for cell in frame[column].tolist()]
    assert cells
    assert all(isinstance(cell, str | int | float | None) for cell in cells)
    assert not any("<" in cell or " object" in cell for cell in cells if isinstance(cell, str))


def test_the_rows_are_those_of_the_results():
    spans, motifs = m21nets.local_keys(CHORALE), m21nets.find_motifs(CHORALE)
    assert to_dataframe(spans)["key"].tolist() == [str(span.key) for span in spans]
    counts = to_dataframe(motifs).groupby("motif").size().tolist()
    assert counts == [len(motif.occurrences) for motif in motifs]
    assert (
        to_dataframe(m21nets.read(CHORALE))["name"].tolist() == m21nets.read(CHORALE).note_names()
    )
    graph = m21nets.succession_graph(CHORALE)
    assert to_dataframe(graph, "edges")["weight"].sum() == graph.size("weight")
    assert to_dataframe([]).empty


def test_rows_and_columns_say_what_they_are():
    assert "C#" not in to_dataframe(np.eye(12))  # a matrix of twelve pieces
    assert "C#" in to_dataframe(m21nets.temporal_composites(CHORALE))
    keys = to_dataframe({"chorale": m21nets.find_key(CHORALE), "given": m21nets.Key.parse("C")})
    assert keys[["name", "key"]].to_numpy().tolist() == [
        ["chorale", "F# minor"],
        ["given", "C major"],
    ]
    shared = to_dataframe(m21nets.shared_patterns(CHORALE, CHORALE, top=1))
    assert shared[["first_count", "first_bar", "second_bar"]].to_numpy().tolist() == [[1, 0, 0]]
    assert to_dataframe(m21nets.compare({"a": CHORALE, "b": CHORALE}))["q"].empty


@pytest.mark.parametrize("title", ["007", "=Air", "-"])
def test_a_title_comes_back_as_it_was(tmp_path, title):
    (tmp_path / "a.abc").write_text(f"X:1\nT:{title}\nK:C\nCDEC|\n")
    m21nets.analyze_corpus(tmp_path / "a.abc", tmp_path / "out", only="keys", progress=False)
    assert to_dataframe(tmp_path / "out")["title"].tolist() == [title]


def test_a_corpus_run_gives_its_tables(tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nT:NA\nK:C\nCDEC|\n")
    run = m21nets.analyze_corpus(tmp_path / "a.abc", tmp_path / "out", progress=False)
    assert to_dataframe(run)["title"].tolist() == ["NA"]
    assert "end_bar" in to_dataframe(run, "local_keys")
    with pytest.raises(m21nets.M21NetsError, match="choose from"):
        to_dataframe(run, "keys")


@pytest.mark.parametrize("wrong", [CHORALE, 5, None, [object()]])
def test_what_is_no_result_is_refused(wrong):
    with pytest.raises(m21nets.M21NetsError, match="no result"):
        to_dataframe(wrong)
