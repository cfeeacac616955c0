import json
import re
import sys
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets import Key, M21NetsError, Piece
from m21nets.views.engraving import engraver
from m21nets.views.engraving.mei import to_mei
from m21nets.views.engraving.readable import with_plain_rhythms
from tests.melodies import melody

verovio = pytest.importorskip("verovio")


@pytest.fixture(scope="module")
def toolkit():
    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit()


def as_verovio_times_it(piece, toolkit):
    """The start and end of each row, with tied heads joined."""
    assert toolkit.loadData(to_mei(piece, [], []).decode())
    times = defaultdict(list)
    for moment in toolkit.renderToTimemap():
        for name in moment.get("on", []) + moment.get("off", []):
            times[int(name[1:].partition("-")[0])].append(moment["qstamp"])
    return np.array([(min(times[row]), max(times[row])) for row in range(len(piece))])


def elements(piece, tag):
    return ElementTree.fromstring(to_mei(piece, [], [])).findall(f".//{{*}}{tag}")


def score_in(path):
    page = path.read_text("utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', page)[1])["score"]


@pytest.mark.parametrize("source", ["example:bwv847-opening", "corpus:bach/bwv66.6"])
def test_every_note_is_engraved_at_its_own_time(source, toolkit):
    piece = m21nets.read(source)
    assert as_verovio_times_it(piece, toolkit) == pytest.approx(np.transpose(piece.timing))


LENGTHS = st.sampled_from([0.125, 0.25, 0.5, 0.75, 1, 1.25, 1.75, 2.5, 5, 9])
TUPLETS = st.sampled_from([[1 / 3] * 3, [2 / 3, 1 / 3], [2 / 3] * 3, [0.2] * 5, [1 / 6] * 6])


@given(st.lists(st.one_of(LENGTHS.map(lambda n: [n, 1 - n % 1]), TUPLETS), min_size=1, max_size=6))
def test_any_rhythm_keeps_its_times(toolkit, figures):
    durations = [length for figure in figures for length in figure]
    piece = melody("C4 " * len(durations), durations, bars=np.arange(0, sum(durations) + 3, 3))
    times = as_verovio_times_it(piece, toolkit)
    assert times == pytest.approx(np.transpose(piece.timing), abs=1e-3)


def test_accidentals_follow_the_signature_the_bar_and_ties():
    piece = melody("Eb4 E4 E4 E5 Eb4 F#4 F#4 F4", [1, 1, 1, 1, 1, 4, 1, 1], bars=[0, 4, 8])
    notes = elements(replace(piece, declared_key=Key.parse("C minor")), "note")
    written = [note.get("pname") + note.get("oct") + note.get("accid", "") for note in notes]
    assert written == ["e4", "e4n", "e4", "e5n", "e4", "f4s", "f4", "f4s", "f4n"]


def test_the_clef_changes_for_bars_far_outside_it():
    piece = melody("C3 " * 20 + "G4 C3", 4, bars=range(0, 88, 4))
    assert [clef.get("shape") for clef in elements(piece, "clef")] == ["F", "G", "F"]


def test_a_players_rhythms_are_made_plain():
    played = Piece.from_notes([0.03, 0.05, 0.98, 2.04], [0.8, 1.3, 0.42, 0.93], [60, 64, 62, 60])
    notes = with_plain_rhythms(played).notes
    assert notes[["onset", "duration"]].tolist() == [(0, 1), (0, 1), (1, 0.5), (2, 1)]


@pytest.mark.parametrize(
    ("program", "seconds", "reason"),
    [
        ("import os; os.abort()", 60, "could not engrave"),
        ("print('not JSON')", 60, "could not engrave"),
        ("import time; time.sleep(60)", 0.2, "did not finish"),
    ],
)
def test_the_report_outlives_verovio(program, seconds, reason, opening, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # in case the abort leaves a core file
    monkeypatch.setattr(engraver, "CHILD", [sys.executable, "-c", program])
    monkeypatch.setattr(engraver, "TIME_LIMIT", seconds)
    m21nets.write_report(opening, "report.html", engrave=True)
    assert reason in score_in(tmp_path / "report.html")["lacking"]


def test_without_verovio_the_page_says_so_and_a_request_is_refused(opening, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "verovio", None)
    m21nets.write_report(opening, tmp_path / "report.html")
    assert "pip install verovio" in score_in(tmp_path / "report.html")["lacking"]
    with pytest.raises(M21NetsError, match="pip install verovio"):
        m21nets.write_analysis(opening, tmp_path / "all", engrave=True)
    assert not list((tmp_path / "all").glob("*"))


def test_a_long_piece_is_engraved_only_on_request(opening, monkeypatch, tmp_path):
    monkeypatch.setattr(engraver, "QUICK_SIZE", len(opening.piece))
    path = tmp_path / "report.html"
    m21nets.write_report(opening, path)
    assert "--engrave" in score_in(path)["lacking"]
    m21nets.write_report(opening, path, engrave=True)
    heads = set(re.findall(r'id="n(\d+)"', "".join(score_in(path)["pages"])))
    assert heads == set(map(str, range(len(opening.piece))))
