import zipfile

import music21
import pandas as pd
import pytest

import m21nets
from m21nets.api.sources import SkippedWarning, read_many

BOOK = "X:1\nT:One\nK:C\nCDEC|\n\nX:2\nT:Two\nK:G\nGABG|\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/book.abc").write_text(BOOK)
    (tmp_path / "in/a[1].krn").write_text("!!!OTL: Kern\n**kern\n4c\n4d\n*-\n")
    (tmp_path / "in/README").write_text("no score")
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("x/book.abc", BOOK)
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("source", "titles"),
    [
        ("in", "Kern One Two"),
        ("*/*.abc", "One Two"),
        ("in/a[1].krn", "Kern"),
        ("in.zip", "One Two"),
        ("in.zip/x/book.abc#2", "Two"),
        ({"in/book.abc#2", "in/book.abc#1"}, "One Two"),
    ],
)
def test_collections_and_what_is_in_them(folder, source, titles):
    assert [piece.title for piece in read_many(source)] == titles.split()


def test_a_folder_of_music21s_corpus(cli):
    assert len(m21nets.tr_network("corpus:corelli").pieces) == 1
    assert len(read_many("corpus:bach/bwv25[3-5].mxl")) == 3
    assert "F major" in cli("key", "corpus:corelli").stdout


def test_a_bad_file_is_named_and_stops_only_what_asked_for_it(folder, cli):
    (folder / "bad.krn").write_text("<html>")
    with pytest.warns(SkippedWarning, match=r"bad\.krn"):
        assert len(read_many(folder)) == 3
    with pytest.raises(m21nets.M21NetsError, match=r"bad\.krn"):
        read_many([folder / "book.abc", folder / "bad.krn"])
    result = cli("key", folder)
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 3)


@pytest.mark.parametrize("source", ["*.mid", "in.zip/x/none.abc", "in.zip/x/book.abc#3", [], 5])
def test_a_source_that_stands_for_nothing_is_refused(folder, source):
    with pytest.raises(m21nets.M21NetsError):
        read_many(source)


def test_a_programs_own_file_is_an_error_unless_its_export_is_beside_it(folder):
    for name in ("book.sib", "other.sib"):
        (folder / name).write_bytes(b"\x0fSIBELIUS")
    with pytest.warns(SkippedWarning, match=r"other\.sib.*Export") as warned:
        read_many(folder)
    assert len(warned) == 1


def test_the_collections_that_users_hold(folder):
    paths = {"a": "in/book.abc#2", "b": "in/a[1].krn"}
    for sources in (paths.values(), pd.Series(paths), pd.Series(paths).to_numpy()):
        assert [piece.title for piece in read_many(sources)] == ["Two", "Kern"]
    melody = music21.converter.parse("tinyNotation: c d e")
    assert [len(piece) for piece in read_many(melody.flatten().notes)] == [3]
    found = music21.metadata.bundles.MetadataBundle()
    found.addFromPaths([folder / "a[1].krn"], useMultiprocessing=False, storeOnDisk=False)
    assert [piece.title for piece in read_many(found)] == ["Kern"]
