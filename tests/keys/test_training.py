from dataclasses import replace

import numpy as np
import pytest

from corpus_scripts.key_model import annotations, variations
from corpus_scripts.key_model.batches import batches
from corpus_scripts.key_model.examples import KINDS, Examples
from corpus_scripts.key_model.labelled import FOLDS, UNKNOWN, Labelled, label_table
from corpus_scripts.key_model.measures import time_in_right_key
from m21nets import Key
from m21nets.keys.features import Features
from m21nets.keys.network import IDIOMS, Committee
from tests.keys.music import C_CADENCE, E_FLAT_CADENCE, chords
from tests.melodies import melody

SOURCES = "dcml", "when-in-rome", "pop909", "bach-chorales", "folk", "essen"


def labelled(source="dcml", **details):
    piece = chords(*[C_CADENCE] * 3, E_FLAT_CADENCE, bars=[0, 4, 8, 12])
    labels = label_table([(0, 0, UNKNOWN, UNKNOWN), (12, 3, UNKNOWN, UNKNOWN)])
    return Labelled.of(piece, source, Key(0), labels, **{"name": source, **details})


def test_local_keys_are_scored_by_time():
    assert time_in_right_key(labelled(), np.array([0, 10]), np.array([0, 3])) == 14 / 16


def test_dev_pieces_are_never_drawn():
    dev = [labelled(source, name="dev", split="dev") for source in SOURCES]
    examples = Examples([*map(labelled, SOURCES), *dev], seed=0)
    drawn = [examples.draw() for _ in range(600)]
    assert {kind for kind, _ in drawn} == set(KINDS)
    assert "dev" not in {piece.name for _, piece in drawn}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("change", ["abridged", "performed", "excerpt", "rescored"])
def test_labels_move_with_the_notes(change, seed):
    piece = getattr(variations, change)(labelled(), np.random.default_rng(seed))
    keys = piece.labels_at(piece.onset + 0.2)["key"]
    assert set(keys[np.isin(piece.pitch % 12, [3, 8, 10])]) <= {3}
    assert set(keys[np.isin(piece.pitch % 12, [4, 9, 11])]) <= {0}


def test_an_analysis_is_aligned_when_it_numbers_the_bars_otherwise(tmp_path):
    text = "Time Signature: 4/4\nm2 C: I b2 IV b3 V b4 I\nm3 Eb: I b2 IV b3 V b4 I\n"
    (tmp_path / "analysis.txt").write_text(f"Composer: None\nTitle: Test\n{text}")
    piece = chords(C_CADENCE, E_FLAT_CADENCE, bars=[0, 4])
    key, labels = annotations.when_in_rome(tmp_path / "score.mxl", piece)
    assert key == Key(0)
    assert labels[["time", "key"]].tolist() == [(time, 3 * (time >= 4)) for time in range(8)]


@pytest.mark.parametrize("idiom", IDIOMS)
def test_dev_pieces_never_reach_a_linear_model(idiom):
    dev = [labelled(source, name="dev", split="dev") for source in SOURCES]
    examples = Examples([*map(labelled, SOURCES), *dev], seed=0)
    names = {examples.draw_idiom(idiom).name for _ in range(100)}
    assert names == {"pop909" if idiom == "song" else "folk"}


@pytest.mark.parametrize(("last", "mode"), [("Bb4", "mixolydian"), ("A4", "major")])
def test_a_mode_is_taught_only_where_its_own_note_sounds(last, mode):
    tune = melody(f"C4 E4 G4 {last}")
    piece = Labelled.of(tune, "folk", Key(0, "mixolydian"), label_table([]), name="tune")
    assert variations.in_plainest_mode(piece, 0).mode_name == mode


def test_numpy_computes_what_pytorch_trained():
    torch = pytest.importorskip("torch")
    from corpus_scripts.key_model.fitting import fit
    from corpus_scripts.key_model.train import stacked

    pieces = list(map(labelled, SOURCES))
    twins = [fit(pieces, 8, updates=3, steps=512, seed=seed).half().float() for seed in (0, 1)]
    committee = Committee.of(stacked([twin.arrays() for twin in twins]))
    batch = next(batches(Examples(pieces, seed=1), 512))
    with torch.no_grad():
        answers = [twin({name: torch.tensor(v) for name, v in batch.items()}) for twin in twins]
    key = np.mean([(each.key[..., None] + each.mode).exp() for each in answers], axis=0)
    local = np.mean([each.local.exp() for each in answers], axis=0)
    idiom = np.mean([each.idiom.exp() for each in answers], axis=0)
    for index in range(batch["owner"].max() + 1):
        rows = batch["owner"] == index
        steps = batch["step_composites"][rows], batch["step_facts"][rows]
        features = Features(*steps, batch["piece_composites"][index], batch["pools"][rows].T)
        verdict = committee.judge(features)
        expected = key[index].reshape(2, 12, 3).swapaxes(1, 2).reshape(6, 12)
        assert verdict.key == pytest.approx(expected, abs=1e-6)
        assert verdict.local.reshape(-1, 24) == pytest.approx(local[rows], abs=1e-6)
        assert verdict.idiom == pytest.approx(idiom[index, :2], abs=1e-6)


def test_the_model_of_a_fold_learns_nothing_from_that_fold():
    pytest.importorskip("torch")
    from corpus_scripts.key_model.twin import Twin

    from corpus_scripts.key_model.train import assemble, known_to

    pieces = [labelled(source, work=str(work)) for source in SOURCES for work in range(20)]
    assert {p.source for p in known_to(0, pieces) if p.fold == 0} == set(SOURCES[:2]) | {SOURCES[3]}

    members = [Twin(8).arrays() for _ in range(FOLDS)]
    wrong = [replace(p, key=7) if p.fold == 0 else p for p in pieces]
    models, misled = (assemble(each, members, examples=60) for each in (pieces, wrong))

    def likeness(index):
        pair = [each[index].weights["song.weights"].ravel() for each in (models, misled)]
        return abs(np.corrcoef(pair)[0, 1])

    assert likeness(0) == pytest.approx(1)
    assert likeness(FOLDS) < 0.99
