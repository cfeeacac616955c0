import pytest

import m21nets
from m21nets import analysis as analysis_module
from m21nets.analysis import ANALYSES
from m21nets.export.records import analysis_record

CHORALE = "corpus:bach/bwv66.6"


def test_a_grid_that_moves_no_note_changes_no_motif():
    piece = m21nets.read(CHORALE)
    on_grid = piece.quantized(0.25)
    assert not on_grid.performed
    found, again = ([m.to_dict() for m in m21nets.find_motifs(p)] for p in (piece, on_grid))
    assert found == again != []


def test_local_keys_and_viewpoints_follow_the_method():
    analysis = m21nets.analyze(CHORALE, method="krumhansl-kessler", viewpoint="key")
    by_profile = m21nets.local_keys(CHORALE, method="krumhansl-kessler")
    assert analysis.local_keys == by_profile != m21nets.local_keys(CHORALE)
    assert list(analysis.network.sequences()[0]) == [str(span.key) for span in by_profile]


def test_a_method_without_local_keys_says_whose_they_are():
    record = analysis_record(m21nets.analyze(CHORALE, method="scale-network"))
    assert (record["method"], record["local_key_method"]) == ("scale-network", "network")


def test_repeats_are_found_once(monkeypatch):
    calls, find = [], analysis_module.find_repeats
    monkeypatch.setattr(analysis_module, "find_repeats", lambda p: calls.append(p) or find(p))
    analysis_record(m21nets.analyze(CHORALE))
    assert len(calls) == 1


@pytest.mark.parametrize("entry", ANALYSES, ids=lambda entry: entry.name)
def test_every_entry_reaches_json_tables_and_notebooks(entry):
    analysis = m21nets.analyze("corpus:schumann_robert/opus41no1/movement3")
    assert analysis_record(analysis)[entry.name]
    rows = list(entry.rows(analysis))
    assert rows
    assert all(isinstance(cell, str | int | float | None) for row in rows for cell in row)
    assert f"<summary>{entry.name}</summary>" in analysis._repr_html_()
