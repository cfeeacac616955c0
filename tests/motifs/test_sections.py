from dataclasses import replace

import numpy as np
import pytest

from corpus_scripts.motif_model.evaluate_voices import played
from m21nets import Piece, find_sections


def passage(seed, bars=8):
    """Random chords of two notes, one to a beat."""
    return np.random.default_rng(seed).integers([40, 64], [58, 84], (4 * bars, 2))


def piece_of(*passages):
    chords = np.vstack(passages)
    onset, part = np.repeat(np.arange(len(chords)), 2), [2, 1] * len(chords)
    bars = np.arange(0, len(chords), 4)
    return Piece.from_notes(onset, np.ones(len(onset)), chords.ravel(), part=part, bars=bars)


def places(source):
    return [[(o.bar, o.last_bar, o.kind) for o in s.occurrences] for s in find_sections(source)]


A, B, C = map(passage, range(3))


def test_a_section_holds_all_its_voices():
    (section,) = find_sections(piece_of(A, B, A))
    assert section.label == "bars 1-8"
    assert section.score == pytest.approx(2 / 3)
    assert [o.notes.tolist() for o in section.occurrences] == [[*range(64)], [*range(128, 192)]]
    assert section.statement.part is None


def test_returns_may_be_transposed_or_varied():
    varied = A.copy()
    varied[[9, 20], 1] += 4
    assert places(piece_of(A, B, A + 7, C, varied)) == [
        [(1, 8, "exact"), (17, 24, "transposed"), (33, 40, "varied")]
    ]


def test_a_minuet_with_its_repeats_written_out():
    assert sorted(places(piece_of(A, A, B, B, C, A, B))) == [
        [(1, 8, "exact"), (9, 16, "exact"), (41, 48, "exact")],
        [(9, 24, "exact"), (41, 56, "exact")],
        [(17, 24, "exact"), (25, 32, "exact"), (49, 56, "exact")],
    ]


def test_rounded_binary_form_repeats_its_second_part():
    assert [(9, 24, "exact"), (25, 40, "exact")] in places(piece_of(A, B, A, B, A))


def test_a_section_can_return_in_another_piece():
    pieces = [piece_of(A, B), piece_of(C, A)]
    (section,) = find_sections(pieces)
    assert [(o.piece, o.bar) for o in section.occurrences] == [(pieces[0], 1), (pieces[1], 9)]


def test_min_count_and_labels_without_a_metre():
    piece = piece_of(A, B, A, C, A, B)
    assert [s.label for s in find_sections(piece, min_count=3)] == ["bars 1-8"]
    (section,) = find_sections(replace(piece, metred=False), min_count=3)
    assert section.label == "0.0–16.0 s"


def test_passages_that_begin_every_bar_differently_are_no_repeat():
    twice = np.vstack([passage(3, bars=16)] * 2)
    twice[64::8] += 3

    def sections(chords):
        onset = np.repeat(np.arange(len(chords)), 2) / 2
        bars = np.arange(0, onset[-1], 4)
        return find_sections(Piece.from_notes(onset, [0.5] * len(onset), chords.ravel(), bars=bars))

    assert sections(twice) == []
    assert len(sections(np.roll(twice, 1, axis=0))) == 1  # the same changes, off the beat


def test_a_performance_has_the_sections_of_its_score():
    (section,) = find_sections(played(piece_of(A, B, C, A, B), np.random.default_rng(0)))
    assert [(o.notes[0], o.notes[-1]) for o in section.occurrences] == [(0, 127), (192, 319)]


@pytest.mark.parametrize(
    "music",
    [(A, B, C), (A[:8], B, A[:8]), (A[:1],) * 200, (A[:2],) * 100],
    ids=["no repeat", "two bars", "one chord", "two chords"],
)
def test_what_is_no_section(music):
    assert find_sections(piece_of(*music)) == []
