import numpy as np
import pytest

from corpus_scripts.key_model import annotations, variations
from corpus_scripts.key_model.examples import KINDS, Examples
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled, label_table
from corpus_scripts.key_model.measures import time_in_right_key
from m21nets import Key
from m21nets.keys.features import Features
from m21nets.keys.network import KeyNetwork
from tests.keys.music import C_CADENCE, E_FLAT_CADENCE, chords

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


def test_numpy_computes_what_pytorch_trained():
    torch = pytest.importorskip("torch")
    from corpus_scripts.key_model.fitting import Recipe, fit

    pieces = list(map(labelled, SOURCES))
    (twin,) = fit(pieces, [Recipe(width=8)], updates=3, steps=512)
    twin = twin.cpu().half().float()
    batch = next(Examples(pieces, seed=1).batches(512))
    with torch.no_grad():
        outputs = twin({name: torch.tensor(values) for name, values in batch.items()})
    for index in range(batch["owner"].max() + 1):
        rows = batch["owner"] == index
        steps = batch["step_composites"][rows], batch["step_facts"][rows]
        features = Features(*steps, batch["piece_composites"][index], batch["pools"][rows].T)
        key, local, _ = KeyNetwork(twin.arrays()).judge(features)
        expected = (outputs.key[index, :, None] + outputs.mode[index]).reshape(2, 12, 3)
        assert key == pytest.approx(expected.transpose(1, 2).reshape(6, 12).numpy(), abs=1e-4)
        assert local.reshape(-1, 24) == pytest.approx(outputs.local[rows].numpy(), abs=1e-4)
