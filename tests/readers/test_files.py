import json
import pickle
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from lxml import etree

import m21nets
from m21nets.api.reading import piece_readers
from m21nets.errors import InputError, M21NetsError, OptionError, ReadError
from m21nets.readers.files import is_score, split
from m21nets.score import limits
from tests.readers.samples import (
    ABC,
    DCML,
    KERN,
    MUSICXML,
    SAMPLES,
    archive,
    kern,
    midi,
    musicxml,
    note,
    piece_of,
    rows,
    track,
)

MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
<scoreDef meter.count="2" meter.unit="4"><staffGrp><staffDef n="1" lines="5"/></staffGrp></scoreDef>
<section><measure n="1"><staff n="1"><layer n="1">
<note xml:id="1st" pname="c" oct="4" dur="4"/><note pname="e" oct="4" dur="4" accid="f"/>
</layer></staff></measure></section></score></mdiv></body></music></mei>"""
AS_SAVED = {
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "windows": lambda data: data.replace(b"\n", b"\r\n"),
    "old mac": lambda data: data.replace(b"\n", b"\r"),
    "no last line end": lambda data: data.rstrip(b"\n"),
    "blanks": lambda data: data.replace(b"\n", b" \n") + b"\n\n",
    "latin-1": lambda data: data.replace(b"Duet", b"\xc9tude \x85"),
    "line separator": lambda data: data.replace(b"Duet", "Du\u2028et".encode()),
}


@pytest.mark.parametrize("change", AS_SAVED)
@pytest.mark.parametrize("name", ["sample.krn", "sample.abc", "sample.musicxml", "sample.tsv"])
def test_files_as_people_save_them(tmp_path, name, change):
    clean, saved = tmp_path / name, tmp_path / f"Prélude no. 1 {name.upper()}"
    clean.write_bytes(SAMPLES[name])
    saved.write_bytes(AS_SAVED[change](SAMPLES[name]))
    expected = [rows(piece) for piece in m21nets.read_all(clean)]
    assert all(expected)
    assert [rows(piece) for piece in m21nets.read_all(str(saved))] == expected


def test_one_piece_of_a_file(tmp_path):
    book = tmp_path / "book #1.abc"
    book.write_text(ABC + "\nX:3\nT:Cut off")
    assert m21nets.read(f"{book}#2").title == "Duet"
    assert m21nets.read(m21nets.read(f"{book}#1").origin).title == "Reel"
    assert len(piece_readers(book)) == 3
    with pytest.raises(InputError, match=r"several pieces \(3\); use read_all.*abc#1"):
        m21nets.read(book)
    with pytest.raises(InputError, match="no piece 4; choose from #1 to #3"):
        m21nets.read(f"{book}#4")


def test_a_portion_can_travel_to_another_process():
    portion = pickle.loads(pickle.dumps(split(ABC.encode(), "book.abc")[1]))
    assert portion.read().name == "Duet"


def test_the_corpus_of_music21():
    assert len(m21nets.read("corpus:bwv66.6")) == len(m21nets.read("corpus:bach/bwv66.6")) == 163
    assert m21nets.read("corpus:essenFolksong/han1#3").title == "Tian xin shun"
    for name, message in (("no/such", "not in music21's corpus"), ("bach", "fits .* works")):
        with pytest.raises(ReadError, match=message):
            m21nets.read(f"corpus:{name}")


@pytest.mark.parametrize(
    ("text", "suffix"), [(MEI, ".mei"), ("2/4 c4 e-4", ".tntxt")], ids=["mei", "tiny"]
)
def test_other_formats_go_through_music21(text, suffix):
    assert rows(piece_of(text, suffix)) == [(0, 1, 60), (1, 1, 63)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.GP5", b"x", "Guitar Pro.*MusicXML"),
        ("a.sib", b"x", "Sibelius"),
        ("a.musx", b"x", "Finale"),
        ("a.pdf", b"%PDF", "PDF"),
        ("a.mp3", b"ID3", "audio"),
        ("a.p", b"x", "not a known kind of score"),
        ("a.krn", b" \n", "is empty"),
        ("a.krn", KERN.encode("utf-32"), "save it as UTF-8"),
        ("a.mei", MEI[:-30].encode(), "line 5: the XML is damaged"),
        ("a.nwctxt", b"|Note|Dur", "music21"),
        ("missing.krn", None, "cannot be opened"),
        ("", None, "is a folder"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_one_line_says_what_to_do(tmp_path, name, data, message):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(ReadError, match=message) as refusal:
        m21nets.read(tmp_path / name)
    assert str(refusal.value).startswith(str(tmp_path / name))
    assert "\n" not in str(refusal.value)


def test_which_files_of_a_folder_are_scores(tmp_path):
    others = {
        "README.md": b"# Scores",
        "a.tsv": b"mc\tlabel",
        "b.xml": b"<container/>",
        "._c.krn": b"",
    }
    for name, data in (SAMPLES | others).items():
        (tmp_path / name).write_bytes(data)
        assert is_score(tmp_path / name) == is_score(Path(name), data) == (name in SAMPLES)


@pytest.mark.parametrize(("suffix", "megabytes"), [(".krn", 50), (".xml", 400)])
def test_a_huge_file_is_refused_unread(tmp_path, suffix, megabytes):
    with (path := tmp_path / f"a{suffix}").open("wb") as file:
        file.truncate(megabytes * 10**6 + 1)
    with pytest.raises(ReadError, match=f"more than {megabytes} MB"):
        m21nets.read(path)


@pytest.mark.parametrize("suffix", [".mxl", ".capx"])
def test_a_huge_archive_is_refused_unpacked(suffix):
    data = bytearray(archive({"score.xml": "<a/>"}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (10**9).to_bytes(4, "little")
    with pytest.raises(ReadError, match=r"more than \d+ MB"):
        piece_of(bytes(data), suffix)


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (kern("**kern; 1%999999c; *-"), ".krn"),
        (musicxml([note("C4", 999_999) * 2]), ".xml"),
        (midi(track([(2**27, 1, 60)]), division=1), ".mid"),
        ("X:1\nK:C\nZ999999|C", ".abc"),
    ],
    ids=lambda value: str(value)[:5],
)
def test_endless_music_is_refused(data, suffix):
    with pytest.raises(InputError, match="more than 1,000,000 quarter notes"):
        piece_of(data, suffix)


@pytest.mark.parametrize(
    ("filler", "suffix", "message"),
    [
        ("\n" * 9, ".krn", "2,000,000 lines"),
        ("CDE", ".abc", "500,000 characters"),
        (" " * 40 + "<a/>", ".xml", "10 MB"),
    ],
    ids=["lines", "one line", "one bar"],
)
def test_shapeless_bulk_is_refused(filler, suffix, message):
    with pytest.raises(ReadError, match=message):
        piece_of("<score-partwise>" + filler * 250_000, suffix)


@pytest.mark.parametrize("name", SAMPLES)
def test_too_many_notes_are_refused(monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_NOTES", 3)
    with pytest.raises(InputError, match="more than 3 notes"):
        split(SAMPLES[name], name)[0].read()


def test_our_own_formats_do_not_import_music21(tmp_path):
    for name, data in SAMPLES.items():
        (tmp_path / name).write_bytes(data)
    script = (
        "import sys, m21nets; list(map(m21nets.read_all, sys.argv[1:])); "
        "sys.exit('music21' in sys.modules)"
    )
    paths = [*tmp_path.iterdir(), "corpus:bach/bwv66.6"]
    assert subprocess.run([sys.executable, "-c", script, *paths]).returncode == 0


def _check_case(piece, expected):
    optional = {tuple(note) for note in expected.get("optional", [])}
    sounding = [row for row in rows(piece) if row[1] and (row[0], row[2]) not in optional]
    wanted = sorted(expected["notes"])
    assert [row[2] for row in sounding] == [row[2] for row in wanted]
    np.testing.assert_allclose(sounding, wanted, atol=expected.get("tolerance", 1e-4))
    assert set(expected.get("exact_onsets", [])) <= set(piece.notes["onset"].tolist())
    graces = [[onset, pitch] for onset, duration, pitch in rows(piece) if not duration]
    assert graces == sorted(expected.get("grace", []))
    found = {
        "parts": len(piece.parts),
        "declared_key": str(piece.declared_key),
        "title": piece.title,
        "composer": piece.composer,
    }
    assert found == {name: expected.get(name, value) for name, value in found.items()}
    assert expected.get("title_contains", "") in piece.title
    if not wanted:
        with pytest.raises(InputError, match="no notes"):
            m21nets.find_key(piece)


def _check_graphml(piece, path):
    m21nets.write_graphml(m21nets.transition_map(piece), path)
    edges = [edge.get("id") for edge in etree.parse(path).iter("{*}edge") if edge.get("id")]
    assert len(edges) == len(set(edges))
    graph = nx.read_graphml(path)
    for name in {name for _, values in graph.nodes(data=True) for name in values}:
        assert len({type(value) for value in nx.get_node_attributes(graph, name).values()}) == 1


def test_files_that_other_tools_misread(shared, tmp_path):
    cases = json.loads((shared / "cases/expected.json").read_text("utf-8"))["cases"]
    for name, case in cases.items():
        print(name)  # shown if it fails
        path = shared / "cases" / name
        if case.get("error"):
            with pytest.raises(M21NetsError, match=name):
                m21nets.read_all(path)
            continue
        for pieces in (m21nets.read_all(path), [read() for read in piece_readers(path)]):
            for piece, expected in zip(pieces, case.get("pieces", [case]), strict=True):
                _check_case(piece, expected)
        if "graphml" in case:
            _check_graphml(pieces[0], tmp_path / "map.graphml")


@pytest.mark.parametrize("source", [None, 3, b"a.krn", [60, 62], {"a": 1}, np.arange(3), object])
@pytest.mark.parametrize("read", [m21nets.read, m21nets.read_all])
def test_a_source_of_a_wrong_type_gets_our_error(read, source):
    with pytest.raises(InputError, match="cannot read a "):
        read(source)


@pytest.mark.parametrize(
    "choice",
    [{"part": 1.5}, {"part": []}, {"part": {}}, {"bars": "1-4"}, {"bars": 1.5}, {"quantize": True}],
    ids=str,
)
def test_an_option_of_a_wrong_type_gets_our_error(choice):
    with pytest.raises(OptionError, match=f"{next(iter(choice))}="):
        m21nets.read("example:bwv847-opening", **choice)


@pytest.mark.parametrize("text", ["tinyNotation: 3/4 c4", "https://example.org/a.krn", ABC])
def test_what_only_music21_takes_says_so(text):
    with pytest.raises(ReadError, match=r"converter\.parse"):
        m21nets.read(text)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.xml", MUSICXML.replace("\n", f"<!-- <licence> {'x' * 9000} -->", 1).encode()),
        ("a.xml", MUSICXML.replace("UTF-8", "UTF-16").encode("utf-16")),
        ("a.xml", f"<!-- {'x' * 9000} -->{MEI}".encode()),
        ("a.tsv", DCML.encode("utf-16")),
        ("a.tsv", DCML.replace("\t", ";").encode()),
        ("a.tsv", DCML.replace("\t", ",").encode("utf-8-sig")),
    ],
    ids=["comment", "utf-16", "mei", "table in utf-16", "semicolons", "commas"],
)
def test_whatever_may_be_a_score_is_taken_up(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert is_score(tmp_path / name)
    assert is_score(Path(name), data[:4096])
    assert len(m21nets.read(tmp_path / name)) >= 2


def test_files_of_other_programs_are_taken_up_to_be_refused():
    names = ["a.sib", "a.musx", "a.GP5", "a.ly", "a.pdf", "a.mp3"]
    assert [is_score(Path(name), b"x") for name in names] == [True] * 4 + [False] * 2
