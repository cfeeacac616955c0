"""`analyze`, `corpus` and `reproduce` replace their own files, all together, and no others."""

import os
import tarfile
from pathlib import Path

import pytest

from m21nets import M21NetsError
from m21nets.outputs import OutputFolder

OPENING = "example:bwv847-opening"
ANALYZE = "analyze", OPENING, "--no-engrave", "-o"
CORPUS = "corpus", OPENING, "--no-progress", "--jobs", 1, "-o"


def contents(folder):
    return {
        path.name: path.read_bytes()
        for path in folder.iterdir()
        if path.name[0] != "." and path.is_file()
    }


def write(folder, **texts):
    with OutputFolder(folder, folder / ".ledger").replacing() as draft:
        for name, text in texts.items():
            (draft / name).write_text(text)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (ANALYZE, "report.html"),
        (ANALYZE, "analysis.json"),
        (CORPUS, "report.html"),
        (("reproduce", "-o"), "claims.md"),
        (("reproduce", "-o"), "tonnetz.png"),
    ],
)
def test_a_users_file_stops_the_command_before_the_work(cli, tmp_path, monkeypatch, words, name):
    for work in ("analysis.find_key", "reproduction.run.reproduce", "corpus.run.analyze_missing"):
        monkeypatch.setattr(f"m21nets.{work}", lambda *_, **__: pytest.fail("work was begun"))
    (tmp_path / name).write_text("mine")
    result = cli(*words, tmp_path)
    assert result.exit_code == 1
    assert name in result.stderr
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(("first", "second"), [(CORPUS, ANALYZE), (ANALYZE, CORPUS)])
def test_one_command_leaves_the_results_of_another(cli, tmp_path, first, second):
    assert cli(*first, tmp_path).exit_code == cli(*first, tmp_path).exit_code == 0
    before = contents(tmp_path)
    assert cli(*second, tmp_path).exit_code == 1
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["report.html", "map.graphml"])
def test_of_the_first_releases_files_only_those_of_analyze_are_replaced(cli, tmp_path, name):
    with tarfile.open(Path(__file__).parent / "release/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    assert cli(*ANALYZE, tmp_path / "corpus").exit_code == 1
    (tmp_path / "analysis" / name).write_text("<html>mine</html>")
    assert name in cli(*ANALYZE, tmp_path / "analysis").stderr
    (tmp_path / "analysis" / name).unlink()
    assert cli(*ANALYZE, tmp_path / "analysis").exit_code == 0


def test_an_edited_or_protected_result_stays(tmp_path):
    write(tmp_path, a="old", b="old")
    (tmp_path / "b").chmod(0o444)
    with pytest.raises(M21NetsError, match="b: is read-only"):
        write(tmp_path, a="new", b="new")
    (tmp_path / "b").chmod(0o644)
    (tmp_path / "b").write_text("edited")
    with pytest.raises(M21NetsError, match="b: was not written"):
        write(tmp_path, a="new", b="new")
    write(tmp_path, a="new")
    assert contents(tmp_path) == {"a": b"new", "b": b"edited"}


def test_a_file_that_is_open_in_excel_leaves_all_the_old_results(tmp_path, monkeypatch):
    write(tmp_path, a="old", c="old", gone="old")
    before, replace = contents(tmp_path), os.replace

    def as_on_windows(source, target):
        if Path(target) == tmp_path / "c":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        with pytest.raises(M21NetsError, match=r"c: .*Excel.*close it"):
            write(tmp_path, a="new", b="new", c="new")
    assert contents(tmp_path) == before
    write(tmp_path, a="new", b="new", c="new")
    assert contents(tmp_path) == dict.fromkeys("abc", b"new")
    assert sorted(os.listdir(tmp_path)) == [".ledger", "a", "b", "c"]  # noqa: PTH208


def test_the_draft_of_a_killed_process_is_cleared_away(tmp_path):
    abandoned, in_use = tmp_path / ".m21nets-draft-1", tmp_path / ".m21nets-draft-2"
    for draft in (abandoned, in_use):
        draft.mkdir()
    os.utime(abandoned, (0, 0))
    write(tmp_path, a="new")
    assert (abandoned.exists(), in_use.exists()) == (False, True)


def test_every_file_in_the_way_is_named_at_once(tmp_path):
    for name in "ac":
        (tmp_path / name).write_text("mine")
    with pytest.raises(M21NetsError, match=r"a: was not written.*likewise c\)"):
        write(tmp_path, a="new", b="new", c="new")


@pytest.mark.parametrize(
    "files", ["", ', "files": 3', ', "files": {"a": 3}', ', "files": {"../a": []}', "}"]
)
def test_a_damaged_ledger_costs_no_file(tmp_path, files):
    write(tmp_path, a="old")
    (tmp_path / ".ledger").write_text(f'{{"format": 1{files}}}')
    with pytest.raises(M21NetsError, match="damaged; delete it with the earlier results"):
        write(tmp_path, a="new")
    assert contents(tmp_path) == {"a": b"old"}
