from dataclasses import replace

import numpy as np
import pytest

from m21nets import Piece, analyze
from m21nets.form.finding import find_form
from m21nets.motifs.results import Motif, Occurrence
from m21nets.score.signs import Barline, Notation

SUBJECT = np.array([0, 4, 2, 5, 4, 9, 7, 4])  # two bars of quarter notes


def fugal(entries, bars=24, first_bar=1):
    """Three voices that come in one by one, and the subject at each (bar, voice, transposition)."""
    random = np.random.default_rng(0)
    ranges = np.array([72, 60, 48])
    pitch = ranges[:, None] + random.choice([0, 2, 4, 5, 7, 9, 11], (3, 4 * bars))
    sounds = np.ones(pitch.shape, bool)
    for number, (bar, voice, moved) in enumerate(entries):
        pitch[voice, 4 * bar - 4 : 4 * bar + 4] = ranges[voice] + SUBJECT + moved
        if number < 3:
            sounds[voice, 4 * first_bar - 4 : 4 * bar - 4] = False
    voices, onset = np.nonzero(sounds)
    piece = Piece.from_notes(
        onset, np.ones(len(onset)), pitch[sounds], part=voices + 1, bars=4 * np.arange(bars)
    )
    notes = piece.notes
    rows = [
        np.flatnonzero((notes["part"] == voice + 1) & np.isin(notes["bar"], [bar, bar + 1]))
        for bar, voice, _ in entries
    ]
    found = tuple(Occurrence(piece, own, "transposed") for own in rows)
    return piece, Motif("subject", 1.0, found, found[0], role="subject")


def form_of(piece, subject):
    return find_form(piece, analyze(piece).local_keys, [], [subject])


ENTRIES = [(1, 0, 0), (3, 1, 7), (7, 2, 0), (12, 0, 9), (17, 1, 0), (18, 2, 7)]


def test_a_fugue_has_an_exposition_entries_and_episodes():
    form = form_of(*fugal(ENTRIES, bars=22))
    assert form.name == "fugue"
    assert [(level, each.role, each.bar) for level, each in form.walk()] == [
        (1, "exposition", 1),
        (2, "subject", 1),
        (2, "answer", 3),
        (2, "codetta", 5),
        (2, "subject", 7),
        (1, "episode", 9),
        (1, "entry", 12),
        (1, "episode", 14),
        (1, "entry", 17),
        (2, "entry", 17),
        (2, "stretto", 18),
        (1, "coda", 20),
    ]


@pytest.mark.parametrize(
    ("entries", "bars"),
    [([(bar, voice, 0) for bar, voice, _ in ENTRIES], 24), (ENTRIES, 60)],
    ids=["answered at the octave", "soon dropped"],
)
def test_imitation_alone_makes_no_fugue(entries, bars):
    assert form_of(*fugal(entries, bars)).name != "fugue"


def test_a_fugal_dance_with_repeats_is_no_fugue():
    piece, subject = fugal(ENTRIES)
    signs = Notation(barlines=(Barline("repeat end", 44), Barline("repeat end", 96)))
    assert form_of(replace(piece, notation=signs), subject).name.endswith("binary")


def test_a_fugue_that_follows_other_music_is_marked_but_does_not_name_the_piece():
    later = [(bar + 8, voice, moved) for bar, voice, moved in ENTRIES]
    form = form_of(*fugal(later, bars=30, first_bar=9))
    assert form.name is None
    assert [(each.role, each.bar) for each in form.segments[:2]] == [(None, 1), ("exposition", 9)]
