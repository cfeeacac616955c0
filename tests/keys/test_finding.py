import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from music21 import corpus
from music21 import key as music21_key

from m21nets import Key, M21NetsError, Piece, find_key, read, register
from m21nets.keys.methods import method_names
from m21nets.score.key import SCALES, scale_fifths
from tests.keys.music import A_MINOR_CADENCE, C_CADENCE, any_notes, changed, chords

PROFILES = {"aarden-essen": "key.aarden", "krumhansl-kessler": "key.krumhansl"}


def scale_of(mode, tonic=2):
    """Up and down the scale on D."""
    fifths = np.array(scale_fifths(mode))[[*range(7), 0, *range(6, -1, -1)]] + tonic
    pitch = 60 + 7 * fifths % 12 + 12 * (7 * fifths % 12 < 7 * tonic % 12)
    pitch[7] += 12
    return Piece.from_notes(np.arange(15), np.ones(15), pitch, fifths)


@pytest.mark.parametrize("method", method_names())
def test_every_method_names_simple_cadences(method):
    assert str(find_key(chords(C_CADENCE), method=method)) == "C major"
    assert find_key(chords(A_MINOR_CADENCE), method=method).tonic == "A"
    assert find_key(chords(A_MINOR_CADENCE), method=method).quality == "minor"


@pytest.mark.parametrize(("method", "theirs"), PROFILES.items())
def test_profiles_correlate_as_in_music21(method, theirs):
    score = corpus.parse("bach/bwv66.6")
    found, expected = find_key(score, method=method), score.analyze(theirs)
    assert found.to_music21() == expected
    assert found.correlation == pytest.approx(expected.correlationCoefficient, abs=1e-4)


@pytest.mark.parametrize("method", method_names())
def test_alternatives_are_ranked_and_complete_the_probability(method):
    key = find_key(chords(C_CADENCE), method=method)
    probabilities = [each.probability for each in (key, *key.alternatives)]
    assert probabilities == pytest.approx(sorted(probabilities, reverse=True))
    assert sum(probabilities) == pytest.approx(1)
    assert len({key, *key.alternatives}) == len(probabilities)


@given(any_notes(), st.integers(-6, 6))
def test_transposition_is_exact(piece, fifths):
    key, moved = find_key(piece), find_key(changed(piece, fifths))
    assert [(k.tonic_pc, k.mode) for k in (moved, *moved.alternatives)] == [
        ((k.tonic_pc + 7 * fifths) % 12, k.mode) for k in (key, *key.alternatives)
    ]
    assert moved.probability == pytest.approx(key.probability, abs=1e-12)


def test_file_stream_and_arrays_agree():
    name = "ryansMammoth/BlackberryBlossomReel"
    piece = read(f"corpus:{name}")
    assert find_key(changed(piece)).probability == find_key(piece).probability
    sources = "corpus:bach/bwv66.6", corpus.parse("bach/bwv66.6")
    assert len({find_key(s).probability for s in (*sources, changed(read(sources[0])))}) == 1


def test_a_declared_key_is_not_read(tmp_path):
    found = []
    for declared in ("C", "Am", "Ddor"):
        path = tmp_path / f"{declared}.abc"
        path.write_text(f"X:1\nM:4/4\nL:1/4\nK:{declared}\nCEGc|AFGB|c4|]\n")
        found.append((str(key := find_key(path)), key.probability))
    assert found == [("C major", found[0][1])] * 3


@pytest.mark.parametrize("mode", ["major", "minor", "dorian", "phrygian", "lydian", "mixolydian"])
def test_six_modes_are_found_by_default(mode):
    assert find_key(scale_of(mode)) == Key(2, mode)


@pytest.mark.parametrize("mode", SCALES)
def test_every_named_scale_can_be_asked_for(mode):
    assert find_key(scale_of(mode), modes=[mode, *SCALES]) == Key(2, mode)


def test_modes_limit_the_answers():
    key = find_key(scale_of("dorian"), modes=["major", "minor"])
    assert {each.mode for each in (key, *key.alternatives)} == {"major", "minor"}
    assert sum(each.probability for each in (key, *key.alternatives)) == pytest.approx(1)
    assert find_key(chords(C_CADENCE), modes="minor").mode == "minor"


def test_a_few_notes_and_atonal_music_get_a_low_probability():
    row = np.tile([64, 65, 67, 61, 66, 63, 68, 62, 71, 72, 69, 70], 8)
    scattered = np.random.default_rng(0).integers(40, 84, 400)
    assert find_key(Piece.from_notes([0], [1], [60])).probability < 0.35
    assert find_key(Piece.from_notes([0, 1], [1, 1], [60, 62])).probability < 0.35
    assert find_key(Piece.from_notes(np.arange(96), np.ones(96), row)).probability < 0.2
    assert (
        find_key(Piece.from_notes(np.arange(400) // 4, np.ones(400), scattered)).probability < 0.2
    )


def test_music21_can_judge_the_certainty():
    sure, unsure = (find_key(chords(text)).to_music21() for text in (C_CADENCE, "C4 | D4"))
    assert len(sure.alternateInterpretations) == 5
    assert sure.tonalCertainty() > unsure.tonalCertainty()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "krumhansl"}, "unknown method 'krumhansl'.*krumhansl-kessler"),
        ({"modes": []}, "modes is empty"),
        ({"modes": ["blues"]}, "unknown mode 'blues'.*bhairav"),
        ({"modes": ["dorian"], "method": "aarden-essen"}, "mode for aarden-essen 'dorian'"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(M21NetsError, match=message):
        find_key(chords(C_CADENCE), **options)


@pytest.mark.parametrize("method", method_names())
def test_silence_is_refused(method):
    with pytest.raises(M21NetsError, match="no notes"):
        find_key(Piece.from_notes([0], [0], [60]), method=method)


def test_aeolian_and_ionian_are_known():
    assert find_key(scale_of("minor"), modes=["Aeolian", "ionian"]) == Key.parse("D aeolian")
    assert Key(2, "ionian") == Key.parse("D ion") == Key(2, "major")


def test_a_found_key_compares_with_a_music21_key():
    found = find_key(chords(A_MINOR_CADENCE))
    assert found == music21_key.Key("a") == music21_key.Key("A", "minor")
    assert found == music21_key.Key("A", "aeolian")
    assert found != music21_key.Key("C")
    register()
    assert music21_key.Key("a") == found
    assert music21_key.Key("A") != found


@pytest.mark.parametrize("modes", [3, [3], [["major"]]])
def test_modes_of_a_wrong_type_are_refused(modes):
    with pytest.raises(M21NetsError, match="unknown mode"):
        find_key(chords(C_CADENCE), modes=modes)
