from collections import Counter

import numpy as np
import pytest

import m21nets
from m21nets import Piece, find_motifs, find_sections

SCALE = np.array([12 * octave + step for octave in range(9) for step in (0, 2, 4, 5, 7, 9, 11)])


def prelude(figure, part=None):
    """A figure of chord notes, twice in each of 16 bars, over random triads in any position."""
    random, pitch = np.random.default_rng(0), []
    for root, position in zip(
        random.integers(28, 35, 16), random.integers(3, size=16), strict=True
    ):
        chord = SCALE[root + np.array([0, 2, 4, 7, 9, 11, 14])[position:]]
        pitch += chord[figure].tolist() * 2
    onset, bars = np.arange(len(pitch)) / 4, np.arange(16) * len(figure) / 2
    part = part and part * 32
    return Piece.from_notes(onset, np.full(len(pitch), 0.25), pitch, part=part, bars=bars)


@pytest.mark.parametrize("part", [None, [2, 2, 1, 1, 1, 1, 1, 1]], ids=["one hand", "two hands"])
def test_a_broken_chord_is_one_motif_through_all_its_harmonies(part):
    (motif,) = find_motifs(prelude([0, 1, 2, 3, 4, 2, 3, 4], part))
    assert [o.notes.tolist() for o in motif.occurrences] == np.arange(256).reshape(-1, 8).tolist()
    assert (motif.score, motif.role) == (1, None)


def test_the_opening_of_the_c_minor_prelude():
    motif = find_motifs("example:bwv847-opening", bars=(1, 4))[0]
    assert motif.label == "C5 Eb4 D4 Eb4 C4 Eb4 D4 Eb4"
    assert Counter(o.bar for o in motif.occurrences) == dict.fromkeys([1, 2, 3, 4], 4)


@pytest.mark.parametrize("name", ["wtc1p02.krn", "prelude-when-in-rome.mxl"])
def test_the_c_minor_prelude_has_its_figure_in_both_hands_and_no_section(shared, name):
    piece = m21nets.read(shared / "data/bwv847" / name)
    motif = find_motifs(piece)[0]
    assert motif.label == "C5 Eb4 D4 Eb4 C4 Eb4 D4 Eb4"
    rows = np.concatenate([o.notes for o in motif.occurrences if o.bar <= 24])
    assert sorted(rows) == np.flatnonzero(piece.notes["bar"] <= 24).tolist()
    assert find_sections(piece) == []
