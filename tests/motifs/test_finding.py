import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from corpus_scripts.motif_model.evaluate_voices import played
from m21nets import Piece, find_motifs
from m21nets.errors import InputError, OptionError
from m21nets.motifs.results import KINDS

FIGURE = np.array([60, 67, 65, 69, 62, 64, 72, 71])
RHYTHM = np.array([1.5, 0.5, 1, 0.5, 0.5, 1, 2, 1])


def among_random_notes(statements, seed):
    """A melody that holds the statements, and the rows at which they begin."""
    random = np.random.default_rng(seed)
    pitch, duration, starts = [], [], []
    for pitches, durations in statements:
        starts.append(len(pitch))
        pitch += [*pitches, *random.integers(55, 80, 12)]
        duration += [*durations, *random.choice([0.5, 1, 1.5, 2], 12)]
    return Piece.from_notes(np.cumsum(duration) - duration, duration, pitch), starts


@pytest.mark.parametrize("seed", range(5))
def test_each_kind_of_change_is_found_and_named(seed):
    changes = {
        "exact": (FIGURE, RHYTHM),
        "transposed": (FIGURE + 3, RHYTHM),
        "inverted": (132 - FIGURE, RHYTHM),
        "retrograde": (FIGURE[::-1], RHYTHM[::-1]),
        "retrograde inverted": (132 - FIGURE[::-1], RHYTHM[::-1]),
        "augmented": (FIGURE, 2 * RHYTHM),
        "diminished": (FIGURE + 2, RHYTHM / 2),
        "varied": (FIGURE + np.array([0, 0, 0, 0, 3, 0, 0, 0]), RHYTHM),
    }
    piece, starts = among_random_notes([(FIGURE, RHYTHM), *changes.values()], seed)
    motif = find_motifs(piece)[0]
    assert [o.kind for o in motif.occurrences] == ["exact", *changes]
    assert {*changes, "tonal answer"} == set(KINDS)
    assert [o.notes.tolist() for o in motif.occurrences] == [[*range(n, n + 8)] for n in starts]
    assert motif.statement is motif.occurrences[0]


def test_a_passing_note_makes_a_varied_occurrence():
    ornamented = np.insert(FIGURE, 1, 64), np.array([1, 0.5, *RHYTHM[1:]])
    piece, starts = among_random_notes([(FIGURE, RHYTHM)] * 3 + [ornamented], 0)
    last = find_motifs(piece)[0].occurrences[-1]
    assert (last.kind, last.notes.tolist()) == ("varied", [*range(starts[-1], starts[-1] + 9)])


def test_a_motif_can_recur_only_across_pieces():
    pieces = [among_random_notes([(FIGURE + n, RHYTHM)], n)[0] for n in range(3)]
    motif = find_motifs(pieces)[0]
    assert [(o.piece, o.notes.tolist()) for o in motif.occurrences] == [
        (piece, [*range(8)]) for piece in pieces
    ]


def test_the_subject_of_a_fugue_comes_first_and_knows_its_places():
    subject = find_motifs("example:bwv847-opening")[0]
    assert str(subject).startswith("C5 B4 C5 G4 Ab4 C5 B4 C5 ... (20 notes")
    first, answer = subject.occurrences[:2]
    assert (first.part, first.bar, first.beat, first.start, first.last_bar) == (2, 5, 1.5, 16.5, 7)
    assert (answer.part, answer.bar, answer.kind) == (1, 7, "tonal answer")
    assert subject.fragments
    for fragment in subject.fragments:
        assert len(fragment.statement.notes) < 20
        assert any(set(o.notes) <= set(first.notes) for o in fragment.occurrences)


def test_spelling_does_not_change_what_is_found():
    piece = m21nets.read("corpus:mozart/k155/movement1", bars=(1, 40))
    bare = replace(piece, spelled=False, notes=piece.notes.copy())
    bare.notes.flags.writeable = True
    bare.notes["tpc"] = 7 * bare.notes["pitch"] % 12

    def rows(source):
        return [[o.notes.tolist() for o in motif.occurrences] for motif in find_motifs(source)]

    assert rows(piece) == rows(bare) != []


def test_a_played_figure_is_found_despite_its_timing():
    piece, starts = among_random_notes([(FIGURE + n, RHYTHM) for n in range(5)], 1)
    motif = find_motifs(played(piece, np.random.default_rng(0)))[0]
    assert len(motif.occurrences) == len(starts)
    for occurrence, start in zip(motif.occurrences, starts, strict=True):
        assert len(set(occurrence.notes) & set(range(start, start + 8))) >= 7


def test_an_occurrence_split_between_two_tracks_is_found():
    piece, starts = among_random_notes([(FIGURE + n, RHYTHM) for n in range(4)], 2)
    onset, duration, pitch = (piece.notes[name] for name in ("onset", "duration", "pitch"))
    track = 1 + (np.arange(len(piece)) >= starts[2] + 4)
    piece = Piece.from_notes(  # a drone in each track, so that its voices must be separated
        [*onset, 0, 0], [*duration, piece.end, piece.end], [*pitch, 30, 31], part=[*track, 1, 2]
    )
    split = find_motifs(piece)[0].occurrences[2]
    assert (split.part, split.kind) == (None, "transposed")
    assert piece.notes["pitch"][split.notes].tolist() == (FIGURE + 2).tolist()


def test_an_ostinato_is_one_turn_of_its_figure():
    piece = Piece.from_notes(
        np.arange(160) / 4, [0.25] * 160, [72, 63, 62, 63, 60, 63, 65, 67] * 20
    )
    motif = find_motifs(piece)[0]
    assert len(motif.statement.notes) in (7, 8, 9)
    assert len(motif.occurrences) >= 19


def test_a_section_is_kept_out_of_the_motifs():
    random = np.random.default_rng(3)
    phrase = random.integers(55, 80, 20)
    pitch = [*phrase, *random.integers(55, 80, 9), *phrase]
    piece = Piece.from_notes(np.arange(49), np.ones(49), pitch)
    assert [len(s.statement.notes) for s in m21nets.find_sections(piece)] == [20]
    assert all(len(motif.statement.notes) < 12 for motif in find_motifs(piece))


def test_top_sets_the_length_of_the_list():
    piece = m21nets.read("corpus:mozart/k155/movement1", bars=(1, 40))
    usual, longer = find_motifs(piece), find_motifs(piece, top=9)
    assert len(usual) < len(longer) == 9
    assert list(map(str, usual)) == list(map(str, longer[: len(usual)]))
    with pytest.raises(OptionError, match="top is 0"):
        find_motifs(piece, top=0)


def test_music_without_notes_is_refused_and_without_repeats_is_not():
    with pytest.raises(InputError, match="no notes"):
        find_motifs(Piece.from_notes([], [], []))
    assert find_motifs(Piece.from_notes([0], [1], [60])) == []
    assert find_motifs(Piece.from_notes([0, 1, 2], [1e-9] * 3, [60, 64, 61])) == []


def test_results_survive_pickling_and_json():
    motif = find_motifs("example:bwv847-opening")[0]
    assert pickle.loads(pickle.dumps(motif)).to_dict() == json.loads(json.dumps(motif.to_dict()))


_NOTES = st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(0, 127), st.integers(1, 2))


@given(st.lists(_NOTES, min_size=1, max_size=25), st.integers(1, 4), st.sampled_from([None, 0.5]))
def test_any_music_gives_well_formed_results(notes, repeats, grid):
    step, duration, pitch, part = np.array([(1, 1, 60, 1), *notes] * repeats).T
    piece = Piece.from_notes(step.cumsum() / 3, duration / 3, pitch, part=part)
    piece = replace(piece, quantize=grid)
    motifs, sections = find_motifs(piece), m21nets.find_sections(piece)
    for found in (motifs, sections):
        assert [motif.score for motif in found] == sorted((m.score for m in found), reverse=True)
    for motif in [*motifs, *sections, *(f for m in motifs for f in m.fragments + m.near_copies)]:
        assert 0 < motif.score <= 1
        assert len(motif.occurrences) > 1
        assert motif.statement.kind == "exact"
        for occurrence in motif.occurrences:
            assert occurrence.kind in KINDS
            assert (np.diff(occurrence.notes) > 0).all()


@pytest.mark.parametrize("shift", [0, -12, -24])
def test_a_figure_doubled_in_octaves_occurs_once(shift):
    melody, starts = among_random_notes([(FIGURE + n, RHYTHM) for n in range(4)], 2)
    onset, duration, pitch = (melody.notes[name] for name in ("onset", "duration", "pitch"))
    part = np.repeat([1, 2], len(melody))
    piece = Piece.from_notes([*onset] * 2, [*duration] * 2, [*pitch, *pitch + shift], part=part)
    motif = find_motifs(piece)[0]
    assert [(o.part, o.start) for o in motif.occurrences] == [(1, onset[n]) for n in starts]


def test_a_melody_that_is_only_doubled_has_no_motif():
    melody = np.array([60, 61, 64, 69, 76, 75, 66, 78])  # no two intervals are alike
    pitch = [*melody, *melody - 12]
    piece = Piece.from_notes([*range(8)] * 2, [1] * 16, pitch, part=[1] * 8 + [2] * 8)
    assert find_motifs(piece, top=5) == []


def test_min_count_leaves_out_rarer_motifs():
    piece = m21nets.read("corpus:mozart/k155/movement1", bars=(1, 40))
    assert min(len(motif.occurrences) for motif in find_motifs(piece)) < 6
    assert min(len(motif.occurrences) for motif in find_motifs(piece, min_count=6)) >= 6
    with pytest.raises(OptionError, match="min_count is '6'"):
        find_motifs(piece, min_count="6")


def test_an_occurrence_in_music21_has_its_own_notes_and_bars(capsys):
    subject = find_motifs("example:bwv847-opening")[0]
    (part,) = subject.occurrences[2].to_music21().parts
    measures = part.getElementsByClass("Measure")
    assert [(m.number, m.offset) for m in measures] == [(11, 0), (12, 4), (13, 8)]
    assert (measures[0].clef.sign, measures[0].keySignature.sharps) == ("F", -3)
    assert [pitch.nameWithOctave for pitch in part.pitches[:5]] == ["C4", "B3", "C4", "G3", "A-3"]
    assert len(part.pitches) == 20
    subject.show("text")
    assert capsys.readouterr().out.count("note.Note") == 20


def test_without_a_metre_places_are_given_in_seconds():
    piece, _ = among_random_notes([(FIGURE + n, RHYTHM) for n in range(3)], 1)
    later = find_motifs(piece)[0].occurrences[1]
    assert str(later) == f"Part 1, {later.start / 2:.1f} s: transposed"
    assert (later.to_dict()["seconds"], later.to_dict()["metred"]) == (later.start / 2, False)
