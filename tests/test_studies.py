import networkx as nx
import pandas as pd
import pytest

from corpus_scripts.studies import (
    bwv847_maps,
    chorale_keys,
    corpus_listener,
    folk_tunes,
    fugue_subjects,
    two_composers,
)
from m21nets import Autoassociator

CHORALES = [f"corpus:bach/bwv{number}" for number in ("66.6", "269", "347", "153.1", "86.6")]
JIG = "L:1/8\nM:6/8\nK:{}\nDFA dAF|GBd gdB|AFD E2F|GFE D3|DFA dAF|GBd g2e|fdA Bce|d3 D3|\n"


def test_bwv847_maps(tmp_path, capsys):
    bwv847_maps.main(tmp_path, "example:bwv847-opening")
    assert "C minor" in capsys.readouterr().out
    assert nx.is_directed_acyclic_graph(nx.read_gexf(tmp_path / "bwv847-opening-timeline.gexf"))
    assert len(list(tmp_path.glob("*.graphml"))) == 2


def test_chorale_keys(tmp_path):
    chorale_keys.main(tmp_path, *CHORALES)
    shares = pd.read_csv(tmp_path / "time_on_each_degree.csv", index_col="degree")
    assert shares["major"].idxmax() == "I"
    assert shares["minor"].sum() == pytest.approx(1)


def test_fugue_subjects(shared, capsys):
    fugue_subjects.main(shared / "data/bwv847/wtc1f02.krn")
    printed = capsys.readouterr().out
    assert "Subject: C5 B4 C5 G4 Ab4" in printed
    assert "Entries in bars 1, 3, 7, 11, 15, 20, 26, 29\n" in printed


def test_corpus_listener(tmp_path):
    corpus_listener.main(tmp_path, *CHORALES)
    expected = Autoassociator.load(tmp_path / "listener.npz").expect("D E F G A B")
    assert expected[0] > expected[[3, 8, 10]].max()


def test_folk_tunes(tmp_path, capsys):
    for folder, title, key in (
        ("north", "One", "D"),
        ("south", "Other", "D"),
        ("west", "Third", "Ddor"),
    ):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "book.abc").write_text(f"X:1\nT:{title}\n" + JIG.format(key))
    folk_tunes.main(tmp_path / "out", tmp_path)
    printed = capsys.readouterr().out
    assert "Third" not in printed
    assert "1.00 One (north) = Other (south)" in printed


def test_two_composers(tmp_path, capsys):
    cadences = {"dominant": "[G,,G,B,D]2", "plagal": "[F,,A,CF]2"}
    for name, chord in cadences.items():
        (tmp_path / name).mkdir()
        for bars in range(2, 12):
            music = f"[C,G,CE]2{chord}|[C,G,CE]4|" * bars
            (tmp_path / name / f"{bars}.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{music}\n")
    two_composers.main(tmp_path / "out", *(str(tmp_path / name) for name in cadences))
    # The longest form that nearly all the pieces have: only the shortest piece lacks it.
    assert "I V I V I V I: 90% of dominant, 0% of the rest" in capsys.readouterr().out
    assert nx.read_graphml(tmp_path / "out/progressions/difference.graphml").has_edge("V", "I")
