import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets import Key, M21NetsError, Piece
from m21nets.errors import InputError
from m21nets.views.engraving import engraver
from m21nets.views.engraving.labels import Label
from m21nets.views.engraving.mei import to_mei
from m21nets.views.engraving.readable import with_plain_rhythms
from tests.melodies import melody
from tests.readers.mei_samples import MEI, bar, mei
from tests.readers.samples import piece_of

verovio = pytest.importorskip("verovio")


@pytest.fixture(scope="module")
def toolkit():
    verovio.enableLog(verovio.LOG_OFF)
    return verovio.toolkit()


def as_verovio_times_it(piece, toolkit):
    """The start and end of each row, with tied heads joined."""
    assert toolkit.loadData(to_mei(piece).decode())
    times = defaultdict(list)
    for moment in toolkit.renderToTimemap():
        for name in moment.get("on", []) + moment.get("off", []):
            times[int(name[1:].partition("-")[0])].append(moment["qstamp"])
    return np.array([(min(times[row]), max(times[row])) for row in range(len(piece))])


def elements(piece, tag):
    return ElementTree.fromstring(to_mei(piece)).findall(f".//{{*}}{tag}")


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


def test_the_notation_of_the_source_is_engraved(toolkit):
    piece = piece_of(MEI, ".mei")
    assert as_verovio_times_it(piece, toolkit) == pytest.approx(np.transpose(piece.timing))
    assert [clef.get("shape") for clef in elements(piece, "clef")] == ["G", "G", "F", "G"]
    assert [sign.get("sig") for sign in elements(piece, "keySig")] == ["1f"] * 3
    barlines = [(each.get("left"), each.get("right")) for each in elements(piece, "measure")]
    assert barlines == [("rptstart", None), (None, "rptend"), (None, "end")]
    assert [(each.get("n"), len(each)) for each in elements(piece, "ending")] == [
        ("1.", 1),
        ("2.", 1),
    ]
    assert [(f.get("staff"), float(f.get("tstamp"))) for f in elements(piece, "fermata")] == [
        ("3", 2)
    ]
    assert [words.text for words in elements(piece, "rend")] == ["Andante", "Gm7"]


def test_an_excerpt_opens_with_the_clef_and_signature_in_force():
    change = '<scoreDef keysig="2s"/><staffDef n="1" clef.shape="C" clef.line="3"/>'
    piece = piece_of(mei(bar("f4/2"), change, bar("f4/2"), bar("f4/4 f4n/4")), ".mei")
    assert [sign.get("sig") for sign in elements(piece, "keySig")] == ["0", "2s"]
    assert [note.get("accid") for note in elements(piece, "note")] == [None, None, None, "n"]
    excerpt = piece.select(bars=3)
    assert [sign.get("sig") for sign in elements(excerpt, "keySig")] == ["2s"]
    assert [clef.attrib for clef in elements(excerpt, "clef")] == [{"shape": "C", "line": "3"}]


def test_a_voice_that_crosses_staves_keeps_its_beam():
    piano = '<staffGrp symbol="brace"><staffDef n="1" clef.shape="G"/>'
    piano += '<staffDef n="2" clef.shape="F"/></staffGrp>'
    piece = piece_of(mei(bar("r/2", 'c3/8 e3/8 g3/8 e4/8[staff="1"]'), staves=piano), ".mei")
    (beam,) = elements(piece, "beam")
    assert [note.get("staff") for note in beam] == [None, None, None, "1"]


def test_staves_clefs_and_signatures_are_those_of_each_song(shared, tmp_path):
    shutil.unpack_archive(shared / "data/formats/musescore.tar.xz", tmp_path)
    songs = sorted(tmp_path.rglob("*.mxl"))
    assert songs
    for path in songs:
        with ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if not name.startswith("META"))
            source = ElementTree.fromstring(archive.read(name))
        expected = [staff for part in source.iter("part") for staff in opening_signs(part[0])]
        for suffix in (".mxl", ".mscz"):
            piece = m21nets.read(path.with_suffix(suffix))
            first = piece.select(bars=int(piece.bars["number"][0]))
            (definition,) = elements(piece if suffix == ".mxl" else first, "score/{*}scoreDef")
            drawn = [
                (clef.get("shape"), clef.get("line"), sharps_of(key))
                for clef, key in definition.iterfind(".//{*}staffDef")
            ]
            written = [
                (staff[0].clef.sign, str(staff[0].clef.line), staff[0].keySignature.sharps)
                for staff in (
                    part.getElementsByClass("Measure") for part in first.to_music21().parts
                )
            ]
            assert drawn == written == expected, path.name


def opening_signs(measure):
    """The clef and signature at the first note or rest of each staff, from MusicXML itself."""
    clefs, opening = {}, {}
    for each in measure.iter():
        if each.tag == "clef":
            clefs[each.get("number", "1")] = each.findtext("sign"), each.findtext("line")
        elif each.tag == "note":
            opening.setdefault(staff := each.findtext("staff", "1"), clefs[staff])
    sharps = int(measure.findtext("attributes/key/fifths"))
    return [(*clef, sharps) for _, clef in sorted((clefs | opening).items())]


def sharps_of(signature):
    return int(signature.get("sig")[0]) * (-1 if "f" in signature.get("sig") else 1)


def test_labels_keep_their_ids_and_signs_and_stay_text():
    labels = [Label(0, "♭VI", "numeral", "h0"), Label(1, "<b>&", "segment", "s0")]
    (page,) = engraver.draw(to_mei(melody("C4 D4", 1), labels))
    drawn = {
        each.get("id"): "".join(each.itertext()).strip()
        for each in ElementTree.fromstring(page).iter()
    }
    assert (drawn["h0"], drawn["s0"]) == ("♭VI", "<b>&")


def test_bars_are_not_numbered_where_the_metre_is_unknown():
    pitches = [60, 64, 67, 72] * 50
    for bars, numbered in ((range(0, 200, 4), True), (None, False)):
        pages = engraver.draw(to_mei(Piece.from_notes(range(200), [1] * 200, pitches, bars=bars)))
        assert ('class="mNum' in pages[0]) == numbered


@pytest.mark.parametrize("voices", [False, True])
def test_overlapping_notes_keep_their_onsets_in_few_layers(voices):
    count = np.arange(500)
    piece = Piece.from_notes(
        count / 4,
        500 - count / 2,
        60 + 0 * count,
        0 * count,
        voice=count * voices,
        bars=range(0, 504, 4),
    )
    assert engraver.obstacle(piece) is None
    shown = engraver.as_engraved(piece)
    assert shown.notes["onset"].tolist() == piece.notes["onset"].tolist()
    assert max(len(staff) for staff in elements(shown, "staff")) == 5


def test_a_cluster_has_one_head_for_each_pitch():
    piece = Piece.from_notes([0] * 300, [4] * 300, [60, 62, 64] * 100, [0, 2, 4] * 100)
    assert [note.get("pname") for note in elements(piece, "note")] == ["c", "d", "e"]


def test_ordinary_music_keeps_its_lengths():
    piece = m21nets.read("example:bwv847-opening")
    assert np.array_equal(engraver.as_engraved(piece).timing, piece.timing)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_the_engraver_ends_with_its_parent(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    busy = f"import sys, time; sys.stdin.read(); f = open({str(pipe)!r}, 'w'); "
    busy += "f.write('on'); f.flush(); time.sleep(60)"
    program = (
        "import sys; from m21nets.views.engraving import engraver; "
        f"engraver.CHILD = [sys.executable, '-c', {busy!r}]; engraver.draw(b'')"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as parent, pipe.open() as held:
        assert held.read(2) == "on"
        parent.kill()
        start = time.monotonic()
        assert held.read() == ""  # the pipe closes when the engraver is gone
        assert time.monotonic() - start < 30


def test_too_long_a_piece_is_a_fault_of_that_input(opening, monkeypatch):
    monkeypatch.setattr(engraver, "LARGEST_SIZE", 10)
    with pytest.raises(InputError, match="too long to engrave"):
        engraver.engrave(opening, [])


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
