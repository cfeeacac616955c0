import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from m21nets import Piece
from m21nets.errors import OptionError
from m21nets.score.positions import TempoMap
from m21nets.score.signs import Tempo
from tests.readers.samples import piece_of


def test_positions_are_bars_and_beats_where_the_metre_is_known():
    piece = piece_of("X:1\nM:3/4\nL:1/4\nK:C\nG|c3|d2:|G|e3|", ".abc")
    assert str(piece.position(5.5)) == "bar 2, beat 2.5"
    assert (piece.span_text(1, 7), piece.span_text(1, 4)) == ("bars 1–2", "bar 1")
    assert (len(piece.bars), piece.bar_count, piece.length_text) == (5, 3, "3 bars")


def test_positions_are_seconds_where_it_is_not():
    piece = Piece.from_notes([0, 9], [1, 1], [60, 62])
    assert (str(piece.position(9)), piece.span_text(1, 10)) == ("4.5 s", "0.5–5.0 s")
    assert "bar" not in repr(piece)
    assert [(row["seconds"], row["metred"]) for row in piece.to_rows()] == [
        (0, False),
        (4.5, False),
    ]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.dictionaries(st.integers(0, 50), st.integers(0, 300), max_size=5))
def test_seconds_rise_and_lead_back_to_quarter_notes(figures):
    tempos = TempoMap([Tempo(figures[time], "", time) for time in sorted(figures)])
    quarters = np.arange(-2, 60, 0.5)
    assert (np.diff(tempos.seconds(quarters)) > 0).all()
    assert tempos.quarters(tempos.seconds(quarters)) == pytest.approx(quarters)


@pytest.mark.parametrize("wrong", ["x", None, float("nan")])
def test_what_is_no_time_or_row_gets_our_error(wrong):
    piece = Piece.from_notes([0], [1], [60])
    for method in (piece.seconds, piece.position, lambda end: piece.span_text(0, end)):
        with pytest.raises(OptionError, match="quarter notes"):
            method(wrong)
    with pytest.raises(OptionError, match="row numbers"):
        piece.note_names(wrong)
