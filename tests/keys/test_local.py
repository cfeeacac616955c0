from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from m21nets import M21NetsError, Piece, find_key, harmonies, local_keys, read
from m21nets.keys.local import key_probabilities
from m21nets.keys.model import Model
from m21nets.numeric.paths import best_path
from tests.keys.music import C_CADENCE, E_FLAT_CADENCE, any_notes, changed, chords
from tests.melodies import melody

METHODS = ["network", "albrecht-shanahan"]


def names(spans):
    return [str(span.key) for span in spans]


@given(arrays(float, (5, 3), elements=st.integers(0, 9)), st.integers(0, 12))
def test_the_best_path_beats_every_other(scores, cost):
    def total(path):
        return scores[range(5), path].sum() - cost * np.count_nonzero(np.diff(path))

    assert total(best_path(scores, cost)) == max(map(total, product(range(3), repeat=5)))


@pytest.mark.parametrize("method", METHODS)
def test_spans_give_bar_and_beat(method):
    piece = chords(*[C_CADENCE] * 4, *[E_FLAT_CADENCE] * 4, bars=np.arange(0, 32, 3))
    first, second = local_keys(piece, method=method)
    assert (first.start, first.end, first.bar, first.beat) == (0, 16, 1, 1)
    assert (first.end_bar, first.end_beat) == (6, 1)
    assert (second.end, second.end_bar, second.end_beat) == (32, 11, 2)
    assert str(second) == "Eb major from bar 6, beat 2, to bar 11"
    assert first.probability > 0.5


@pytest.mark.parametrize("method", METHODS)
@given(any_notes())
def test_spans_cover_the_piece_in_order(method, piece):
    spans = local_keys(piece, method=method)
    assert (spans[0].start, spans[-1].end) == (0, piece.end)
    assert all(span.start < span.end and 0 <= span.probability <= 1 for span in spans)
    assert all(a.end == b.start and a.key != b.key for a, b in pairwise(spans))


@pytest.mark.parametrize("spelled", [True, False])
def test_a_two_bar_modulation(spelled):
    piece = chords("C3 E4 G4 C5 | G2 D4 G4 B4 | C3 E4 G4 C5 | A2 E4 A4 C5",
                   "D3 D4 G4 B4 | D3 C4 F#4 A4 | G2 B3 D4 G4")  # fmt: skip
    assert names(local_keys(changed(piece, spelled=spelled))) == ["C major", "G major"]


def test_the_fugue_moves_to_its_relative_and_its_dominant(shared):
    spans = local_keys(next((shared / "data").rglob("wtc1f02.krn")))

    def key_in(bar):
        return next(str(span.key) for span in reversed(spans) if span.bar < bar)

    assert [key_in(bar) for bar in (2, 12, 16, 31)] == ["C minor", "Eb major", "G minor", "C minor"]


def test_sensitivity_sets_how_readily_the_key_changes():
    piece = read("corpus:mozart/k80/movement1")
    counts = [len(local_keys(piece, sensitivity=s)) for s in (0, 0.05, 1, 100)]
    assert counts == sorted(counts)
    assert 1 == counts[0] < counts[2] < counts[3]


@pytest.mark.parametrize("stretch", [0.25, 0.5, 2, 4])
def test_note_values_do_not_matter(stretch):
    piece = read("corpus:bach/bwv66.6")
    assert [(s.start * stretch, s.key) for s in local_keys(piece)] == [
        (s.start, s.key) for s in local_keys(changed(piece, stretch=stretch))
    ]


def test_the_home_key_keeps_its_mode():
    tune = melody("D4 E4 F4 G4 A4 B4 C5 D5 C5 B4 A4 G4 F4 E4 D4")
    assert names(local_keys(tune)) == ["D dorian"]
    assert names(local_keys(tune, modes=["kafi", "todi"])) == ["D kafi"]


def test_each_span_is_spelled_by_its_own_notes():
    sharp, flat = (changed(chords(*[C_CADENCE] * 4), fifths).notes for fifths in (6, -6))
    middle = chords(*[C_CADENCE] * 4).notes
    notes = np.concatenate([sharp, middle, flat])
    onset = notes["onset"] + np.repeat([0, 16, 32], 64)
    piece = Piece.from_notes(onset, notes["duration"], notes["pitch"], notes["tpc"])
    assert names(local_keys(piece)) == ["F# major", "C major", "Gb major"]


def test_an_excerpt_keeps_its_times_and_bar_numbers():
    spans = local_keys("corpus:bach/bwv66.6", bars=(3, 5))
    assert (spans[0].start, spans[0].bar, spans[-1].end, spans[-1].end_bar) == (9, 3, 21, 5)


def test_a_very_long_piece_is_followed_across_sections():
    piece = chords(*[C_CADENCE] * 700, *[E_FLAT_CADENCE] * 500)
    spans = local_keys(piece)
    assert names(spans) == ["C major", "Eb major"]
    assert spans[1].start == pytest.approx(2800, abs=4)


@pytest.mark.parametrize("method", METHODS)
def test_probabilities_of_each_step_sum_to_one(method):
    edges, probabilities = key_probabilities(chords(C_CADENCE), method=method)
    assert edges.tolist() == [0, 1, 2, 3, 4]
    assert probabilities.sum(axis=(1, 2)) == pytest.approx(1, abs=1e-5)
    assert probabilities.reshape(4, 24).argmax(axis=1).tolist() == [0] * 4


def test_the_network_runs_once_for_a_piece(monkeypatch):
    runs, predict = [], Model.predict
    monkeypatch.setattr(Model, "predict", lambda *a, **k: runs.append(1) or predict(*a, **k))
    piece = chords(C_CADENCE)
    assert find_key(piece) == local_keys(piece)[0].key == harmonies(piece)[0].key
    key_probabilities(piece).probabilities[:] = 0  # a caller's copy
    assert local_keys(piece)[0].probability > 0.5
    assert len(runs) == 1


@pytest.mark.parametrize("sensitivity", [-1, float("nan"), float("inf")])
def test_a_wrong_sensitivity_is_refused(sensitivity):
    with pytest.raises(M21NetsError, match="sensitivity"):
        local_keys(chords(C_CADENCE), sensitivity=sensitivity)


def test_a_method_without_local_keys_names_those_with_them():
    with pytest.raises(M21NetsError, match=r"finds no local keys: choose from .*network"):
        local_keys(chords(C_CADENCE), method="modal-composite")


def test_a_tonicization_has_the_probability_that_made_it_a_span():
    spans = local_keys("corpus:mozart/k80/movement1", sensitivity=4)
    assert len(spans) > len(local_keys("corpus:mozart/k80/movement1"))
    assert min(span.probability for span in spans) > 0.2


def test_a_span_claims_no_bars_where_the_metre_is_unknown():
    assert str(local_keys(chords(C_CADENCE))[0]) == "C major from 0.0 s to 2.0 s"


def test_the_main_key_of_a_long_piece_does_not_depend_on_what_was_asked_before():
    first, second = (read("corpus:mozart/k80/movement1") for _ in range(2))
    key_probabilities(second)
    assert find_key(second).probability == find_key(first).probability
