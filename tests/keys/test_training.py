import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

from corpus_scripts.key_model import annotations, dataset, evaluate, exercises, measures, variations
from corpus_scripts.key_model.batches import Batch
from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.figuration import figured
from corpus_scripts.key_model.labelled import (
    NO_CADENCE,
    Label,
    Labelled,
    chord_fields,
    chord_number,
    label_table,
)
from m21nets import Cadence, Key, harmonies, local_keys
from m21nets.harmony.network import predict_chords
from m21nets.keys.chords import CHORD_QUALITIES, QUALITY_NAMES, SIX_FOUR
from m21nets.keys.features import key_features
from m21nets.keys.model import Model, Prediction
from m21nets.keys.network import predict_keys
from m21nets.keys.steps import cut_into_steps
from tests.keys.music import C_CADENCE, E_FLAT_CADENCE, chords
from tests.melodies import melody

NETWORK_SOURCES = "dcml", "when-in-rome", "pop909", "pop909-cl", "bach-chorales", "essen"
STYLE_SOURCES = "folk", "palestrina", "billboard", "billboard-melody"


def labelled(source="dcml", **details):
    """Three cadences in C, and one in E flat."""
    piece = chords(*[C_CADENCE] * 3, E_FLAT_CADENCE, bars=[0, 4, 8, 12])
    labels = []
    for time in range(16):
        tones = (piece.notes["pitch"][piece.notes["onset"] == time] % 12).tolist()
        cadence = 0 if time % 4 == 3 else NO_CADENCE
        fields = chord_fields(set(tones), tones[0])
        labels.append(Label(time, 3 * (time >= 12), cadence=cadence, **fields))
    return Labelled.of(piece, source, Key(0), label_table(labels), **{"name": source, **details})


@pytest.fixture
def work(tmp_path):
    """A work folder in which every source has been read already."""
    pieces = [
        labelled(source, split=split, work=str(number))
        for source in (*NETWORK_SOURCES, *STYLE_SOURCES)
        for number, split in enumerate(["train"] * 5 + ["dev"])
    ]
    for name in dataset._SOURCES:
        kept = [piece for piece in pieces if piece.source.startswith(name)]
        (tmp_path / f"{name}.pickle").write_bytes(pickle.dumps(kept))
    return tmp_path


def test_keys_and_chords_are_scored_by_time():
    truth = labelled()
    first, second = local_keys(chords(*[C_CADENCE] * 3, *[E_FLAT_CADENCE] * 3))
    assert measures.time_in_right_key(truth, [first, replace(second, start=10)]) == 14 / 16
    found = harmonies(truth.piece(), key="C")
    score = measures.chord_score(truth, [replace(found[0], root_pc=9), *found[1:]])
    assert (score.weight @ score.chord, score.weight @ score.numeral) == (15 / 16, 11 / 16)


def test_a_labelled_cadence_is_matched_once_and_within_a_quarter_note():
    found = [Cadence(time, 1, 1, "PAC", Key(0), 0.5) for time in (2, 3, 9.5)]
    matches, count = measures.cadence_matches(labelled(), found, "PAC")
    assert ([right for _, right in matches], count) == ([True, False, False], 4)


def test_the_networks_never_draw_on_the_cross_validated_sources():
    examples = Examples(list(map(labelled, NETWORK_SOURCES + STYLE_SOURCES)), seed=0)
    assert {examples.draw().name for _ in range(400)} == {"", *NETWORK_SOURCES}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("change", ["abridged", "performed", "excerpt", "rescored"])
def test_labels_move_with_the_notes(change, seed):
    piece = getattr(variations, change)(labelled(), np.random.default_rng(seed))
    keys = piece.labels_at(piece.onset + 0.2)["key"]
    assert set(keys[np.isin(piece.pitch % 12, [3, 8, 10])]) <= {3}
    assert set(keys[np.isin(piece.pitch % 12, [4, 9, 11])]) <= {0}


@pytest.mark.parametrize("seed", range(20))
def test_generated_music_has_the_labelled_bass_and_chord(seed):
    progression = exercises.progression(random.Random(seed))
    for piece in (progression, figured(labelled(), random.Random(seed))):
        for time, chord, position, bass in piece.labels[["time", "chord", "position", "bass"]]:
            tones = CHORD_QUALITIES[QUALITY_NAMES[chord // 12]].semitones
            assert position < 0 or (chord + tones[position % SIX_FOUR]) % 12 == bass
            assert bass in piece.pitch[piece.onset == time] % 12 or piece is not progression


def test_an_analysis_is_aligned_when_it_numbers_the_bars_otherwise(tmp_path):
    text = "Time Signature: 4/4\nm2 C: I b2 I64 b3 V b4 I\nm3 Eb: I b2 IV b3 V b4 I\n"
    (tmp_path / "analysis.txt").write_text(f"Composer: None\nTitle: Test\n{text}")
    piece = chords(C_CADENCE, E_FLAT_CADENCE, bars=[0, 4])
    key, labels = annotations.when_in_rome(tmp_path / "score.mxl", piece)
    assert key == Key(0)
    assert labels[["time", "key"]].tolist() == [(time, 3 * (time >= 4)) for time in range(8)]
    assert labels[["chord", "position"]][1].tolist() == (chord_number("major", 7), SIX_FOUR)


@pytest.mark.parametrize(("last", "mode"), [("Bb4", "mixolydian"), ("A4", "major")])
def test_a_mode_is_taught_only_where_its_own_note_sounds(last, mode):
    tune = melody(f"C4 E4 G4 {last}")
    piece = Labelled.of(tune, "folk", Key(0, "mixolydian"), label_table([]), name="tune")
    assert variations.in_simplest_mode(piece).mode_name == mode


def test_numpy_computes_what_pytorch_does():
    torch = pytest.importorskip("torch")
    from corpus_scripts.key_model.torch_network import Network

    torch.manual_seed(0)
    network = Network(16).half().float()
    model, batch = Model(network.arrays()), Batch(256)
    pieces = [exercises.progression(random.Random(0)), figured(labelled(), random.Random(2))]
    for piece in pieces:
        assert batch.add(piece, np.random.default_rng(0))
    with torch.no_grad():
        theirs = network({name: torch.tensor(values) for name, values in batch.arrays.items()})
    for index, piece in enumerate(pieces):
        steps = cut_into_steps(sounds := piece.sounds())
        keys = predict_keys(model.key_layers, key_features(sounds, steps), keep_state=True)
        found = predict_chords(model.chord_layers, Prediction(0, sounds, steps, keys, {}))
        rows, frames = (batch.arrays[name] == index for name in ("owner", "frame_owner"))
        key = (theirs.key[index, :, None] + theirs.mode[index]).exp().reshape(2, 12, 3)
        for ours, expected in (
            (keys.key, key.swapaxes(1, 2)),
            (keys.local, theirs.local[rows].exp()),
            (keys.change, theirs.key_change[rows].sigmoid()),
            (found.chord, theirs.chord[frames].exp()),
            (found.position, theirs.position[frames].exp().swapaxes(1, 2)),
            (found.change, theirs.chord_change[frames].sigmoid()),
            (found.cadence, theirs.cadence[frames, :-1].exp()),
        ):
            assert ours.ravel() == pytest.approx(expected.numpy().ravel(), abs=1e-5)


def test_training_that_is_stopped_carries_on_to_the_same_weights(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from corpus_scripts.key_model import fitting

    pieces = list(map(labelled, NETWORK_SOURCES))
    monkeypatch.setattr(fitting, "_CHECKPOINT_EVERY", 2)
    monkeypatch.setattr(fitting, "WIDTH", 8)
    unbroken = fitting.fit(pieces, tmp_path / "unbroken.pt", 4, 256, False).arrays()

    def stopping(pieces, seed):
        if seed:
            raise KeyboardInterrupt
        return Examples(pieces, seed)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(fitting, "Examples", stopping)
        fitting.fit(pieces, tmp_path / "broken.pt", 4, 256, False)
    resumed = fitting.fit(pieces, tmp_path / "broken.pt", 4, 256, False).arrays()
    assert all(np.array_equal(resumed[name], values) for name, values in unbroken.items())


def test_the_scripts_run_and_a_fold_learns_nothing_from_its_pieces(work, monkeypatch, capsys):
    pytest.importorskip("torch")
    from corpus_scripts.key_model import fitting, style_fitting, train

    monkeypatch.setattr(fitting, "WIDTH", 8)
    monkeypatch.setattr(style_fitting, "_ITERATIONS", 3)
    places = ["data", "--work", str(work)]
    words = [*places, "--updates", "2", "--rows", "256", "--output", str(work / "all.npz")]

    def fitted():
        train.main(words)
        models = (Model.load(work / name) for name in (f"fold{fold}.npz", "all.npz"))
        return [model.weights["renaissance.weight"] for model in models]

    masses = pickle.loads((work / "palestrina.pickle").read_bytes())
    fold = masses[0].fold
    before = fitted()
    misleading = [replace(mass, key=7) if mass.fold == fold else mass for mass in masses]
    (work / "palestrina.pickle").write_bytes(pickle.dumps(misleading))
    assert list(map(np.array_equal, before, fitted(), strict=True)) == [True, False]

    evaluate.main(places)
    assert "| palestrina, major (6) |" in capsys.readouterr().out
