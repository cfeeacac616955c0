"""The measures behind the reported figures, and the way from labels to weights."""

import numpy as np
import pytest
from mir_eval.pattern import three_layer_FPR

from corpus_scripts.motif_model.measures import pattern_f1
from corpus_scripts.motif_model.planting import planted_case
from m21nets import find_motifs
from m21nets.errors import ReadError
from m21nets.numeric.perceptron import Perceptron, load_perceptrons, save_perceptrons


def test_the_training_target_is_the_second_layer_of_mir_eval():
    true = [np.arange(5), np.arange(10, 15), np.arange(30, 34)]
    found = [np.arange(1, 7), np.arange(11, 14)]
    points = ([[[(row, 60) for row in rows] for rows in side]] for side in (true, found))
    assert pattern_f1([found], [true])[0, 0] == pytest.approx(three_layer_FPR(*points)[0])


def test_motifs_planted_in_new_random_music_are_recovered():
    scores = []
    for case in map(planted_case, range(1000, 1020)):  # the weights saw only lower seeds
        found = [[o.notes for o in motif.occurrences] for motif in find_motifs(case.pieces)]
        scores += pattern_f1(found, list(case.patterns.values())).max(axis=0).tolist()
    assert np.mean(scores) > 0.7


LAYERS = [np.array([[1.0, -1], [0, 0], [0, 0]]), np.array([[1.0], [2], [3]])]


def test_weights_are_saved_with_their_inputs_and_read_features_by_name(tmp_path):
    save_perceptrons(tmp_path / "weights.npz", {"one": Perceptron(("leap", "rest"), LAYERS)})
    loaded = load_perceptrons(tmp_path / "weights.npz")["one"]
    assert loaded({"rest": np.array([9, 9]), "leap": np.array([2, -2])}).tolist() == [5, 7]
    with pytest.raises(ReadError, match=r"\['rest', 'silence'\]"):
        loaded({"leap": np.ones(2), "silence": np.ones(2)})


@pytest.mark.parametrize("inputs", [("leap",), ("leap", "leap"), ("leap", "rest", "beat")])
def test_weights_without_a_name_for_each_input_are_refused(tmp_path, inputs):
    save_perceptrons(tmp_path / "weights.npz", {"one": Perceptron(inputs, LAYERS)})
    with pytest.raises(ReadError, match="inputs of 'one'"):
        load_perceptrons(tmp_path / "weights.npz")
