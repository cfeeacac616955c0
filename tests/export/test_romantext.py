from dataclasses import replace

import pytest
from hypothesis import given, settings
from music21 import converter

from m21nets import harmonies, read, write_romantext
from tests.keys.music import C_CADENCE, any_notes, chords

BAR = "[C,EG][F,FA][G,DB]"


def read_back(piece, path):
    """When each chord starts, its figure and its tonic, as music21 reads them."""
    write_romantext(piece, path)
    score = converter.parse(path, forceSource=True, storePickle=False).flatten()
    numerals = [n for n in score["RomanNumeral"] if not n.tie or n.tie.type == "start"]
    return [(float(n.offset), n.figure, n.key.tonic.pitchClass) for n in numerals]


def assert_read_back(piece, path):
    ours = [(h.start, h.numeral, h.key.tonic_pc) for h in harmonies(piece)]
    theirs = read_back(piece, path)
    restated = [row for row in theirs if all(abs(row[0] - each[0]) > 0.02 for each in ours)]
    assert all(row[1:] == theirs[theirs.index(row) - 1][1:] for row in restated)
    theirs = [row for row in theirs if row not in restated]
    assert [row[1:] for row in theirs] == [row[1:] for row in ours]
    assert [row[0] for row in theirs] == pytest.approx([row[0] for row in ours], abs=0.02)


@pytest.mark.parametrize(
    "name",
    ["bach/bwv66.6", "bach/bwv269", "bach/bwv113.8", "bach/bwv261", "leadSheet/fosterBrownHair"],
)
def test_music21_reads_the_analysis_back(name, tmp_path):
    assert_read_back(read(f"corpus:{name}"), tmp_path / "analysis.rntxt")


@pytest.mark.parametrize(
    "music",
    [
        f"M:3/8\nL:1/8\nK:C\n{BAR}|{BAR}|[C,EG]3|",
        f"M:6/8\nL:1/8\nK:C\n[G,DB]|{BAR}{BAR}|[C,EG]6-|[C,EG]6-|[C,EG]6|[M:3/2]{BAR * 4}|",
        f"M:3/4\nL:1/4\nK:C\n{BAR}|{BAR}[C,EG]|[G,DB]|{BAR}|[C,EG]2:|[G,DB]|{BAR}|",
        f"M:2/4\nL:1/4\nK:C\n(3{BAR}|(3{BAR}|[C,EG]2|",
    ],
)
def test_compound_changing_and_irregular_bars(music, tmp_path):
    (tmp_path / "tune.abc").write_text(f"X:1\n{music}\n")
    assert_read_back(read(tmp_path / "tune.abc"), tmp_path / "analysis.rntxt")


def test_half_a_bar_with_a_number_of_its_own(tmp_path):
    bars = ["2C 2e 2g\n2F 2f 2a", "2G 2d 2b\n4C 4e 4cc", "4F 4f 4a", "2G 2d 2b\n2C 2e 2cc"]
    signs = ["=1", "=2", "=3:|!", "=4"]
    lines = [line for pair in zip(signs, bars, strict=True) for line in pair]
    (tmp_path / "a.krn").write_text("\n".join(["**kern", "*M4/4", *lines, "==", "*-"]))
    piece = read(tmp_path / "a.krn")
    assert piece.bars[["number", "missing"]].tolist() == [(1, 0), (2, 0), (3, 3), (4, 0)]
    assert_read_back(piece, tmp_path / "analysis.rntxt")


@settings(max_examples=20)
@given(any_notes())
def test_any_notes(tmp_path_factory, piece):
    assert_read_back(piece, tmp_path_factory.mktemp("text") / "analysis.rntxt")


def test_a_title_cannot_add_lines(tmp_path):
    piece = replace(chords(C_CADENCE), title="Étude\nm1 f#: V")
    assert [row[1] for row in read_back(piece, tmp_path / "a.rntxt")] == ["I", "IV", "V", "I"]
    assert "The metre is unknown" in (tmp_path / "a.rntxt").read_text("utf-8")
