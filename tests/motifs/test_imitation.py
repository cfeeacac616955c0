"""Subjects, countersubjects and tonal answers, in small fugues of random notes and in Bach's."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import m21nets
from corpus_scripts.motif_model.evaluate_voices import merged, played
from m21nets import Piece, find_motifs

# Each lasts two bars of 4/4. The answer alters the first leap by a step.
SUBJECT = (
    [0, 7, 8, 5, 7, 3, 2, 5, 3, 2, -1, 0],
    [1, 1, 0.5, 0.5, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1],
)
ANSWER = [2, *SUBJECT[0][1:]], SUBJECT[1]
COUNTER = [3, 5, 7, 12, 10, 3, 8, 7, 5, 10], [0.5, 0.25, 0.25, 1.5, 0.5, 1, 1.5, 0.5, 1, 1]
TONICS = [60, 67, 48, 63, 70, 53]  # of the entries, which follow each other at once
VOICES = [2, 1, 3, 2, 1, 3]


def free_counterpoint(random):
    durations = random.permutation([0.5] * 4 + [0.25] * 2 + [1, 1, 1.5, 2])
    return random.integers(-3, 12, len(durations)), durations


def fugue(seed, *, counter=COUNTER, entries=6, accompanied=False, prelude=0):
    """Each voice goes on from the subject to a countersubject, if there is one, and then freely."""
    random, notes = np.random.default_rng(seed), []

    def play(line, voice, bar, tonic):
        steps, durations = line
        onsets = 4 * (bar - 1) + np.cumsum(durations) - durations
        notes.extend(
            zip(onsets, durations, np.add(steps, tonic), [voice] * len(steps), strict=True)
        )

    for bar in range(1, prelude, 2):
        for voice in 1, 2, 3:
            play(free_counterpoint(random), voice, bar, 84 - 12 * voice)
    for number in range(entries):
        bar = prelude + 2 * number + 1
        play(ANSWER if number == 1 else SUBJECT, VOICES[number], bar, TONICS[number])
        if number >= 1:
            tonic = TONICS[number] % 12 + 84 - 12 * VOICES[number - 1]
            play(counter or free_counterpoint(random), VOICES[number - 1], bar, tonic)
        if number >= 2:
            play(free_counterpoint(random), VOICES[number - 2], bar, 84 - 12 * VOICES[number - 2])
        if accompanied:
            play(free_counterpoint(random), 4, bar, 36)
    onset, duration, pitch, part = np.transpose(notes)
    return Piece.from_notes(onset, duration, pitch, part=part, bars=np.arange(0, onset.max(), 4))


def with_role(source, role):
    return [motif for motif in find_motifs(source) if motif.role == role]


def places(motif):
    return [(occurrence.bar, occurrence.part) for occurrence in motif.occurrences]


@pytest.mark.parametrize("seed", range(3))
def test_a_countersubject_follows_the_subject_in_each_voice(seed):
    subject, counter, *others = find_motifs(fugue(seed))
    assert (subject.role, counter.role) == ("subject", "countersubject")
    assert places(subject) == list(zip(range(1, 12, 2), VOICES, strict=True))
    assert places(counter) == list(zip(range(3, 12, 2), VOICES, strict=False))
    assert subject.occurrences[1].kind == "tonal answer"
    assert not any(motif.role for motif in others)


@pytest.mark.parametrize("seed", range(3))
def test_free_counterpoint_is_no_countersubject(seed):
    assert [m.role for m in find_motifs(fugue(seed, counter=None)) if m.role] == ["subject"]


def test_instruments_that_double_the_voices_add_no_entries():
    piece = fugue(0)
    onset, duration, pitch, part = (piece.notes[n] for n in ("onset", "duration", "pitch", "part"))
    columns = [*onset] * 2, [*duration] * 2, [*pitch, *pitch - 12]
    doubled = Piece.from_notes(*columns, part=[*part, *part + 3], bars=piece.bars["start"])
    named = [(m.role, places(m)) for m in find_motifs(doubled) if m.role]
    assert named == [(m.role, places(m)) for m in find_motifs(piece) if m.role]


@given(st.integers(0, 10**6), st.floats(0, 0.2), st.sampled_from(["score", "merged", "played"]))
@settings(max_examples=15)
def test_a_damaged_fugue_gives_well_formed_results(seed, lost, version):
    random, piece = np.random.default_rng(seed), fugue(seed, prelude=seed % 2 * 4)
    piece = replace(piece, notes=piece.notes[random.random(len(piece)) >= lost])
    piece = piece if version == "score" else merged(piece)
    piece = played(piece, random) if version == "played" else piece
    for motif in find_motifs([piece, fugue(1)][: 1 + seed % 3 // 2]):
        assert motif.statement.kind == "exact"
        assert len(motif.occurrences) > 1
        for occurrence in motif.occurrences:
            assert (np.diff(occurrence.piece.timing.onset[occurrence.notes]) > 0).all()


def test_an_exposition_alone_shows_its_countersubject():
    (counter,) = with_role(fugue(0, entries=3), "countersubject")
    assert places(counter) == [(3, 2), (5, 1)]


def test_a_fugue_may_follow_its_prelude_in_one_file():
    (subject,) = with_role(fugue(0, prelude=8), "subject")
    assert [o.bar for o in subject.occurrences] == [*range(9, 20, 2)]


def test_imitation_over_a_bass_has_a_tonal_answer_but_no_subject():
    motifs = find_motifs(fugue(0, accompanied=True, counter=None))
    assert not any(motif.role for motif in motifs)
    assert [o.kind for o in motifs[0].occurrences[:3]] == ["exact", "tonal answer", "transposed"]


def test_the_same_change_in_one_melody_is_only_varied():
    random = np.random.default_rng(0)
    lines = [
        line
        for entry in (SUBJECT, ANSWER, SUBJECT, SUBJECT)
        for line in (entry, free_counterpoint(random))
    ]
    pitch = np.concatenate([np.add(line[0], TONICS[n // 2]) for n, line in enumerate(lines)])
    duration = np.concatenate([line[1] for line in lines])
    motifs = find_motifs(Piece.from_notes(duration.cumsum() - duration, duration, pitch))
    assert motifs[0].occurrences[1].kind == "varied"


def test_an_accompaniment_that_starts_alone_is_no_subject():
    melody = np.random.default_rng(0).integers(67, 80, 24)
    onset = [*np.arange(64) / 2, *range(8, 32)]
    pitch = [48, 55, 52, 57, 53, 55, 50, 55] * 8 + melody.tolist()
    piece = Piece.from_notes(onset, [0.5] * 64 + [1] * 24, pitch, part=[2] * 64 + [1] * 24)
    assert [motif.role for motif in find_motifs(piece)] == [None]


@pytest.fixture(params=["wtc1f02.krn", "fugue-musedata.mid"])
def c_minor(request, shared):
    return m21nets.read(shared / "data/bwv847" / request.param)


@pytest.mark.parametrize("strip", [replace, merged], ids=["voices", "merged"])
def test_the_entries_of_the_c_minor_fugue(c_minor, strip):
    subject, first, *_ = find_motifs(strip(c_minor))
    assert len(subject.statement.notes) == len(first.statement.notes) == 20
    assert [o.bar for o in subject.occurrences] == [1, 3, 7, 11, 15, 20, 26, 29]
    assert [o.bar for o in first.occurrences] == [3, 7, 11, 15, 20, 26]


def test_both_countersubjects_of_the_c_minor_fugue(c_minor):
    first, second = with_role(c_minor, "countersubject")
    soprano, alto, bass = sorted({o.part for o in find_motifs(c_minor)[0].occurrences})
    assert first.label.startswith("C5 B4 A4 G4")
    assert [o.part for o in first.occurrences] == [alto, soprano, bass, soprano, alto, None]
    assert c_minor.note_names(second.statement.notes[:4]) == ["F5", "Eb5", "D5", "Ab4"]
    assert places(second) == [(7, alto), (11, alto), (15, bass), (20, bass), (27, soprano)]
