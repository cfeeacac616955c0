"""What 0.1.0 saved still opens whole, and what its manual shows still runs."""

import json
import tarfile
from pathlib import Path
from pkgutil import resolve_name

import pytest

import m21nets
from m21nets.scales.tasks import mode_task
from tests.release.make_samples import contents

DOCUMENTED = """
    api.expectations:measured_keys composites.patterns:linearly_independent
    composites.patterns:training_set export.palette keys.local:key_probabilities
    plugin.features:EXTRACTORS reproduction.figures reproduction.run:reproduce
    reproduction.figures.networks:hidden_space_figure scales.balance:balance_of
    scales.interpretation:hidden_unit_space scales.interpretation:minor_scale_table
    scales.interpretation:weights_by_tritone scales.maps:modulations scales.maps:scale_map
    scales.maps:tonnetz scales.search:fewest_hidden_units scales.tasks:mode_task
"""
PUBLIC = """
    Analysis Autoassociator CompositeAnalyzer FoundKey Key KeyAnalyzer KeySpan LiteralNetwork
    M21NetsError Motif MotifAnalyzer Occurrence Piece TRNetwork TransitionAnalyzer ValueUnitNetwork
    analyze analyze_corpus expectations find_key find_motifs find_sections implied_notes local_keys
    mark_keys mark_motifs modal_composite plot_composite plot_keyscape plot_local_keys plot_map
    plot_motifs plot_temporal_composites read read_all register search series_symbols
    shared_patterns succession_graph surprise temporal_composites text_sequences tonal_composite
    tr_network train_autoassociator train_scale_mode_network train_scale_tonic_network
    transition_map tritone_balance write_analysis write_gexf write_graphml write_report
"""


@pytest.fixture
def expected(tmp_path, monkeypatch):
    """Unpacks the samples into the working folder, and gives what the release read in them."""
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


@pytest.mark.parametrize("name", ["intervals", "degrees", "chords", "recording", "words"])
def test_networks_open_whole(expected, name):
    network = m21nets.TRNetwork.load(f"{name}.npz")
    assert contents(network) == expected[name]
    assert [p.performed for p in network.pieces] == [name == "recording"] * len(network.pieces)
    network.save("again.npz")
    assert contents(m21nets.TRNetwork.load("again.npz")) == expected[name]


def test_trained_networks_open(expected):
    listener = m21nets.Autoassociator.load("autoassociator.npz")
    assert listener.expect([1, 0, 0, 1] + [0] * 8) == pytest.approx(expected["autoassociator"])
    scales, targets = mode_task()
    answers = m21nets.ValueUnitNetwork.load("scale-mode.npz").predict(scales)
    assert answers.round().ravel().tolist() == list(targets.ravel())


def test_the_index_answers_and_a_corpus_run_carries_on(expected):
    def matches():
        return [[m.path, m.piece, m.bar] for m in m21nets.search("G4 A4 B4 C5", "corpus")]

    assert matches() == expected["matches"] != []
    header = Path("corpus/pieces.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    run = m21nets.analyze_corpus("scores", "corpus", jobs=1, progress=False)
    assert (run.pieces, run.errors) == (3, 0)
    assert matches() == expected["matches"]
    now = Path("corpus/pieces.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    assert now[: len(header)] == header


def test_an_analysis_is_replaced_and_keeps_its_fields(expected):
    before = json.loads(Path("analysis/analysis.json").read_text())
    m21nets.write_analysis(m21nets.analyze("scores/opening.krn"), "analysis", engrave=False)
    after = json.loads(Path("analysis/analysis.json").read_text())
    assert after["version"] == m21nets.__version__
    assert before.keys() <= after.keys()
    for name in ("local_keys", "motifs"):
        assert before[name][0].keys() <= after[name][0].keys()


def test_every_documented_name_is_where_it_was():
    assert set(PUBLIC.split()) <= set(m21nets.__all__)
    assert all(resolve_name(f"m21nets.{name}") for name in DOCUMENTED.split())
