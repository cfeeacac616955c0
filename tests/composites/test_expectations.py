import csv
import json
from dataclasses import replace

import music21
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets import M21NetsError, Piece, read, temporal_composites, tonal_composite
from m21nets.api.expectations import (
    expectations,
    implied_notes,
    measured_keys,
    surprise,
    train_autoassociator,
)
from m21nets.composites.autoassociator import Autoassociator
from m21nets.composites.expectation import default_listener
from m21nets.composites.listening import listen_by_bar
from m21nets.composites.patterns import training_set
from tests.melodies import melody

CHORALE = "corpus:bach/bwv66.6"
WEIGHTS = pytest.mark.parametrize("weight", ["duration", "onset"])
note_lists = st.lists(
    st.tuples(st.integers(0, 24), st.integers(1, 9), st.integers(48, 72)), min_size=1, max_size=16
)


def piece_of(notes, shift=0):
    onset, duration, pitch = np.transpose(notes)
    return Piece.from_notes(onset, duration, pitch + shift)


@pytest.mark.parametrize(
    ("notes", "missing"), [("D4 E4 F4 G4 A4 B4", "C"), ("Eb4 F4 Gb4 Ab4 Bb4 C5", "Db")]
)
def test_a_scale_without_its_tonic_implies_it(notes, missing):
    (note,) = implied_notes(melody(notes))
    assert note.name == missing
    assert note.expectation == pytest.approx(0.55, abs=0.03)
    assert expectations(melody(notes))[note.pitch_class] == note.expectation


def test_a_whole_scale_implies_nothing():
    assert implied_notes(melody("C4 D4 E4 F4 G4 A4 B4")) == []


def test_a_lone_note_implies_only_its_fifths():
    assert [note.name for note in implied_notes(melody("G4"))] == ["C", "D"]


def test_another_network_has_other_expectations():
    indian = Autoassociator().fit(training_set("north-indian"))
    assert implied_notes(melody("C4 E4 F4 G4 Ab4 B4"), network=indian)[0].pitch_class == 1
    with pytest.raises(M21NetsError, match="12 values"):
        surprise(melody("C4"), network=Autoassociator().fit([[1, 0]]))


def test_an_unheard_note_of_the_key_surprises_less_than_a_foreign_one():
    tonic, foreign = (surprise(melody(f"D4 E4 F4 G4 A4 B4 {last}"))[-1] for last in ("C5", "C#5"))
    assert tonic < 4 < 6 < foreign


@WEIGHTS
@given(note_lists)
def test_surprise_depends_on_earlier_notes_alone(weight, notes):
    piece = piece_of(notes)
    bits = surprise(piece, weight=weight)
    for row, (onset, pitch) in enumerate(piece.notes[["onset", "pitch"]].tolist()):
        chance = 1 / 12
        if earlier := [note for note in notes if note[0] < onset]:
            _, heard = temporal_composites(piece_of(earlier), weight=weight, times=[onset])
            odds = np.maximum(default_listener().expect(heard[0]), 0) + 0.02
            chance = odds[pitch % 12] / odds.sum()
        assert bits[row] == pytest.approx(-np.log2(chance))


@given(note_lists, st.integers(1, 11))
def test_transposing_changes_neither_surprise_nor_implied_intervals(notes, shift):
    plain, moved = piece_of(notes), piece_of(notes, shift)
    assert surprise(moved) == pytest.approx(surprise(plain))
    shifted = {(note.pitch_class + shift) % 12 for note in implied_notes(plain)}
    assert {note.pitch_class for note in implied_notes(moved)} == shifted


@WEIGHTS
def test_a_played_chord_does_not_hear_itself(weight):
    played = replace(Piece.from_notes([0, 0.02, 0.04], [1, 1, 1], [60, 64, 67]), quantize=0.25)
    assert surprise(played, weight=weight) == pytest.approx([np.log2(12)] * 3)


def test_grace_notes_have_a_value_and_silence_is_refused():
    assert np.isfinite(surprise(melody("C4 D4 E4", [1, 0, 1]))).sum() == 3
    for analysis in (surprise, expectations, implied_notes, train_autoassociator):
        with pytest.raises(M21NetsError, match="no notes"):
            analysis(Piece.from_notes([], [], []))


def test_a_network_trained_on_many_pieces_still_completes():
    chorales = [read(f"corpus:bach/bwv{number}") for number in ("66.6", "269", "347", "153.1")]
    network = train_autoassociator(chorales * 25)
    expected = network.expect("D E F G A B")
    assert expected[0] > 0.4
    assert sorted(np.argsort(expected)[-7:]) == [0, 2, 4, 5, 7, 9, 11]


def test_keys_are_measured_from_one_source_or_many():
    stream = music21.converter.parse("tinynotation: 4/4 d2 f#4 a4")
    for sources in (stream, [stream], iter([stream]), read(stream)):
        keys = measured_keys(sources, key="D major")
        assert len(keys) == 12
        assert keys["C major"][[0, 4, 7]].tolist() == [0.5, 0.25, 0.25]
    with pytest.raises(M21NetsError, match="no piece was given"):
        train_autoassociator([])


@WEIGHTS
@given(note_lists)
def test_each_bar_agrees_with_that_bar_taken_alone(weight, notes):
    piece = piece_of(notes)
    bits = surprise(piece, weight=weight)
    for bar in listen_by_bar(piece, weight=weight):
        excerpt, struck = piece.select(bars=bar.bar), piece.notes["bar"] == bar.bar
        assert bar.surprise == (pytest.approx(bits[struck].mean()) if struck.any() else None)
        if struck.any() or (len(excerpt) and weight == "duration"):
            assert bar.composite == pytest.approx(tonal_composite(excerpt, weight=weight))
            alone = implied_notes(excerpt, weight=weight)
            assert [n.pitch_class for n in bar.implied] == [n.pitch_class for n in alone]
        else:
            assert not bar.composite.any()


def test_the_command_gives_the_same_values_in_every_form(cli):
    bar = json.loads(cli("composites", CHORALE, "--json").stdout)["bars"][1]
    assert bar["composite"] == pytest.approx(tonal_composite(CHORALE, bars=1), abs=1e-6)
    assert bar["temporal"] == pytest.approx(temporal_composites(CHORALE, times=[5])[1][0], abs=1e-6)
    lines = cli("composites", CHORALE, "--csv", "--show", "expectations").stdout.splitlines()
    row = list(csv.DictReader(lines))[1]
    assert float(row["A"]) == pytest.approx(expectations(CHORALE, bars=1)[9], abs=1e-6)
    assert row["peak_note"] == bar["most_surprising"]["name"]
    words = cli("composites", CHORALE, "--bars", "1").stdout.splitlines()[-1].split()
    assert words[:3] == ["1", ".", str(round(100 * bar["composite"][1]))]


def test_the_command_listens_with_a_saved_network(cli, tmp_path):
    network = Autoassociator().fit(training_set("north-indian"))
    network.save(tmp_path / "net.npz")
    result = cli("composites", CHORALE, "--json", "--network", tmp_path / "net.npz")
    expected = expectations(CHORALE, bars=0, network=network)
    assert json.loads(result.stdout)["bars"][0]["expectations"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("form", [(), ("--csv",), ("--json",)])
def test_the_command_shows_a_silent_bar(cli, tmp_path, form):
    (tmp_path / "gap.krn").write_text("**kern\n*M4/4\n=1\n1c\n=2\n1r\n=3\n1e\n==\n*-\n")
    result = cli("composites", tmp_path / "gap.krn", *form)
    assert result.exit_code == 0
    assert "nan" not in result.stdout.lower()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--half-life", "0"), 2, "half_life is 0"),
        (("--csv", "--json"), 2, "either"),
        (("--network", "absent.npz"), 1, "absent.npz: cannot be opened"),
    ],
)
def test_the_command_names_mistakes(cli, words, status, message):
    result = cli("composites", CHORALE, *words)
    assert result.exit_code == status
    assert message in result.stderr
