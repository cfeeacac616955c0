"""Each script from its data to its weights or tables, on a few pieces and for a few steps."""

import shutil
import tarfile

import pytest

pytest.importorskip("torch")

import m21nets
from corpus_scripts.motif_model import (
    dataset,
    evaluate,
    evaluate_voices,
    fitting,
    train,
    train_voices,
)
from m21nets.motifs import finding
from m21nets.numeric.perceptron import load_perceptrons
from m21nets.score import voice_links

WORKS = ["fugue 02", "fugue 16", "fugue 17", "fugue 23", "gibbonsSilverSwan1612"]


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    def fit(*data, **settings):
        return fitting.fit(*data, **settings | {"steps": 60})

    monkeypatch.setattr(train, "fit", fit)
    monkeypatch.setattr(train_voices, "fit", fit)


def inputs_by_network(path):
    return {name: set(network.inputs) for name, network in load_perceptrons(path).items()}


def test_motif_networks_are_trained_and_evaluated(shared, tmp_path, monkeypatch, capsys):
    for name in "algomus-fugues", "bps-motif", "jku-pdd", "mtc-ann":
        with tarfile.open(shared / f"data/patterns/{name}.tar.xz") as archive:
            archive.extractall(tmp_path / "patterns", filter="data")
    cases = dataset.all_cases(tmp_path / "patterns")
    assert len(cases) == 16 + 16 + 2 * 5 + 18
    for script in train, evaluate:
        monkeypatch.setattr(script, "all_cases", lambda _: [c for c in cases if c.work in WORKS])
    monkeypatch.setattr(train, "PLANTED_CASES", 4)
    monkeypatch.setattr(evaluate, "FOLDS", 2)
    monkeypatch.setattr(evaluate, "VERSIONS", {"as given": {}})
    train.main(tmp_path, tmp_path / "weights.npz")
    assert inputs_by_network(tmp_path / "weights.npz") == inputs_by_network(finding.WEIGHTS)
    evaluate.main(tmp_path)
    assert "| as given | 4 of 4 |" in capsys.readouterr().out


def test_voice_networks_are_trained_and_evaluated(tmp_path, monkeypatch, capsys):
    piece = m21nets.read("example:bwv847-opening")
    monkeypatch.setattr(train_voices, "training_pieces", lambda *_: [piece] * 3)
    train_voices.main(tmp_path, tmp_path / "weights.npz")
    assert inputs_by_network(tmp_path / "weights.npz") == inputs_by_network(voice_links.WEIGHTS)
    for folder in "wtc1", "chorales", "beethoven":
        (tmp_path / "formats/kern" / folder).mkdir(parents=True)
        shutil.copy(piece.origin, tmp_path / "formats/kern" / folder / "wtc1f02.krn")
    evaluate_voices.main(tmp_path)
    assert "| Book I fugues, merged | 1 | 9" in capsys.readouterr().out
