import json
import os
import shutil
import sqlite3
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from m21nets import M21NetsError, analyze, analyze_corpus
from m21nets.api.inputs import Inputs
from m21nets.corpus import graphs, job

TUNES = (
    "X:1\nT:=1+1\nL:1/4\nK:Edor\nEFGA BcdE|\n\nX:2\nT:Broken\nK:C\n[CE\n\nX:3\nT:Été\nK:G\nGABG|\n"
)


def run(paths, output, **options):
    return analyze_corpus(paths, output, progress=False, **({"jobs": 1} | options))


def found(*paths):
    inputs = Inputs(paths)
    return [(f.path, f.number, isinstance(f.content, str)) for f in inputs], len(inputs.passed_over)


def test_the_tables_hold_what_the_functions_give(scores, tmp_path):
    folder, out = scores(3), tmp_path / "out"
    (folder / "book.abc").write_text(TUNES, "utf-8")
    (folder / "empty.mid").touch()
    (folder / "notes.txt").touch()
    result = run(folder, out)
    assert (result.pieces, result.errors, result.passed_over) == (5, 2, 1)
    pieces, errors = (pd.read_csv(out / name) for name in ("pieces.csv", "errors.csv"))
    assert pd.read_csv(out / "passed_over.csv")["path"].tolist() == [
        f"{folder.as_posix()}/notes.txt"
    ]
    assert pieces["title"].tolist() == ["Tune 0", "Tune 1", "Tune 2", "'=1+1", "Été"]
    assert pieces["declared_key"].tolist()[2:] == ["C major", "E dorian", "G major"]
    assert (pieces["key_agrees"] == (pieces["key"] == pieces["declared_key"])).all()
    assert errors[["path", "piece"]].values.tolist() == [
        [(folder / "book.abc").as_posix(), 2],
        [(folder / "empty.mid").as_posix(), 1],
    ]
    assert all(row.error.startswith(row.path) for row in errors.itertuples())

    first = analyze(folder / "000.krn")
    keys, motifs, composites = (
        pd.read_csv(out / f"{name}.csv").query("id == 1")
        for name in ("local_keys", "motifs", "composites")
    )
    assert pieces["key"][0] == str(first.key)
    assert keys["key"].tolist() == [str(span.key) for span in first.local_keys]
    assert motifs["start"].tolist() == [o.start for m in first.motifs for o in m.occurrences]
    assert composites.iloc[0, 3:].tolist() == pytest.approx(first.tonal_composite, abs=1e-6)
    assert nx.is_directed_acyclic_graph(nx.read_graphml(out / "map.graphml"))
    changes = nx.read_graphml(out / "key_changes.graphml")
    assert changes.size("weight") == pieces["key_changes"].sum()
    assert json.loads((out / "run.json").read_text())["method"] == first.method


def test_results_do_not_depend_on_the_number_of_workers(scores, outputs, tmp_path):
    run(scores(9), tmp_path / "one")
    run(scores(9), tmp_path / "three", jobs=3)
    assert outputs(tmp_path / "one") == outputs(tmp_path / "three")


def test_only_changed_and_added_files_are_read_again(scores, outputs, tmp_path):
    folder, out = scores(4), tmp_path / "out"
    assert run(folder, out).analyzed == 4
    written = (out / "pieces.csv").stat().st_mtime_ns
    assert run(folder, out).analyzed == 0
    assert (out / "pieces.csv").stat().st_mtime_ns == written

    changed, stamp = folder / "000.krn", (folder / "000.krn").stat()
    changed.write_text(changed.read_text().replace("2c", "2g"))
    os.utime(changed, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    (folder / "001.krn").unlink()
    (folder / "002.krn").rename(folder / "moved.krn")
    (folder / "new.abc").write_text("X:1\nK:C\nCDEF|\n")
    (out / "motifs.csv").unlink()
    assert run(folder, out).analyzed == 2
    run(folder, tmp_path / "clean")
    assert outputs(out) == outputs(tmp_path / "clean")


def test_fewer_analyses_leave_no_stale_file_and_lose_no_kept_result(scores, outputs, tmp_path):
    folder, out = scores(2), tmp_path / "out"
    run(folder, out)
    everything = outputs(out)
    assert run(folder, out, only=["keys"]).analyzed == 0
    run(folder, tmp_path / "keys", only=["keys"])
    assert outputs(out) == outputs(tmp_path / "keys")
    assert {"local_keys.csv", "motifs.csv", "map.graphml"} <= set(everything) - set(outputs(out))
    assert run(folder, out).analyzed == 0
    assert outputs(out) == everything


def test_a_users_own_or_edited_file_is_never_replaced(scores, tmp_path):
    folder, out = scores(1), tmp_path / "out"
    run(folder, out, only="keys")
    (out / "motifs.csv").write_text("mine")
    run(folder, out, only="local-keys")
    with pytest.raises(M21NetsError, match=r"motifs\.csv: was not written"):
        run(folder, out)
    (out / "pieces.csv").write_text("edited")
    with pytest.raises(M21NetsError, match=r"pieces\.csv"):
        run(folder, out, only="keys")
    assert [(out / name).read_text() for name in ("motifs.csv", "pieces.csv")] == ["mine", "edited"]


def test_results_may_lie_among_the_scores(scores):
    folder = scores(1)
    assert [run(folder, folder, only="keys").passed_over for _ in range(2)] == [0, 0]


def test_a_mistyped_path_leaves_the_results_alone(scores, outputs, tmp_path):
    run(scores(1), tmp_path / "out", only="keys")
    before = outputs(tmp_path / "out")
    (tmp_path / "nothing").mkdir()
    for path in ("gone", "*.krn", "nothing"):
        with pytest.raises(M21NetsError, match="check the path"):
            run(tmp_path / path, tmp_path / "out")
    assert outputs(tmp_path / "out") == before


def test_a_store_of_a_later_version_or_a_damaged_one_is_refused(scores, tmp_path):
    run(scores(1), tmp_path / "out", only="keys")
    path = tmp_path / "out/m21nets-store/results.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(M21NetsError, match="upgrade"):
        run(scores(1), tmp_path / "out")
    path.write_bytes(b"rubbish" * 999)
    with pytest.raises(M21NetsError, match="delete it"):
        run(scores(1), tmp_path / "out")


@pytest.mark.parametrize("damage", [b"Tune 7", b'Tune"1', b"Tune\xff1"])
def test_a_damaged_result_is_noticed_and_made_again(scores, tmp_path, outputs, damage):
    run(scores(2), tmp_path / "out", only="keys")
    before, path = outputs(tmp_path / "out"), tmp_path / "out/m21nets-store/results.sqlite"
    path.write_bytes(path.read_bytes().replace(b"Tune 1", damage))
    (tmp_path / "out/pieces.csv").unlink()
    with pytest.warns(UserWarning, match="damaged"):
        assert run(scores(2), tmp_path / "out", only="keys").analyzed == 1
    assert outputs(tmp_path / "out") == before


def test_archives_globs_and_litter(scores, tmp_path, monkeypatch):
    monkeypatch.chdir(scores(2).parent)
    with zipfile.ZipFile("a.ZIP", "w") as archive:
        archive.write("scores/000.krn", "../x/É.KRN")
        for litter in ("__MACOSX/._É.KRN", "README.md", "scan.pdf"):
            archive.writestr(litter, "litter")
    with tarfile.open("b.tar.gz", "w:gz") as archive:
        archive.add("scores", "./s")
    (tmp_path / "cut.tgz").write_bytes((tmp_path / "b.tar.gz").read_bytes()[:60])
    assert found("a.ZIP", "*.gz", "cut.tgz") == (
        [
            ("a.ZIP/../x/É.KRN", 1, False),
            ("b.tar.gz/s/000.krn", 1, False),
            ("b.tar.gz/s/001.krn", 1, False),
            ("cut.tgz", 1, True),
        ],
        3,
    )
    assert found("**/001.*", "scores")[0] == [
        ("scores/001.krn", 1, False),
        ("scores/000.krn", 1, False),
    ]
    assert not (tmp_path.parent / "x").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_loops_dead_links_and_pipes_do_not_hold_up_a_run(scores):
    folder = scores(1)
    (folder / "loop").symlink_to(folder)
    (folder / "dead.krn").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.krn")
    assert [failed for _, _, failed in found(folder)[0]] == [False, True, True]


def test_a_part_of_music21s_corpus():
    assert found("corpus:corelli")[0] == [("corpus:corelli/opus3no1/1grave.xml", 1, False)]
    assert found("corpus:bach/bwv66.6")[0] == [("corpus:bach/bwv66.6.mxl", 1, False)]


def test_a_very_large_corpus_is_mapped_from_a_sample(scores, tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "MAP_NOTES", 120)
    run(scores(6), tmp_path / "out", only="patterns")
    assert json.loads((tmp_path / "out/run.json").read_text())["mapped"] == 2


def test_the_command_exits_1_after_errors_and_still_writes_everything(cli, tmp_path):
    (tmp_path / "bad.krn").write_text("<html>")
    result = cli("corpus", tmp_path / "bad.krn", "-o", tmp_path / "out", "--json")
    assert (result.exit_code, json.loads(result.stdout)["errors"]) == (1, 1)
    assert pd.read_csv(tmp_path / "out/pieces.csv").empty
    assert cli("search", "C4 D4", tmp_path / "out").exit_code == 0
    assert cli("corpus", tmp_path, "-o", tmp_path / "out", "--only", "keys,kees").exit_code == 2


def test_editing_one_tune_of_a_book_reads_only_that_and_the_damaged(tmp_path):
    book = tmp_path / "book.abc"
    book.write_text(TUNES, "utf-8")
    run(book, tmp_path / "out", only="keys", jobs=100_000)
    book.write_text(TUNES.replace("L:1/4", "L:1/4\nM:4/4"), "utf-8")
    assert run(book, tmp_path / "out", only="keys").analyzed == 2
    assert "line 11" in pd.read_csv(tmp_path / "out/errors.csv")["error"][0]
    with pytest.raises(M21NetsError, match="whole files"):
        run(f"{book}#1", tmp_path / "out")


def test_a_score_with_a_long_preamble_is_found_in_an_archive_as_in_a_folder(tmp_path):
    (tmp_path / "a.xml").write_text(f"<!--{' ' * 3000}--><score-partwise/>")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(tmp_path / "a.xml", "a.xml")
    pieces, passed_over = found(tmp_path)
    assert (len(pieces), passed_over) == (2, 0)


def test_a_tar_archive_cut_anywhere_gives_an_error(scores, tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.add(scores(3), "s")
        end = archive.offset
    sound = (tmp_path / "a.tar").read_bytes()
    assert [failed for _, _, failed in found(tmp_path / "a.tar")[0]] == [False] * 3
    for size in range(0, end + 1, 128):
        (tmp_path / "a.tar").write_bytes(sound[:size])
        assert any(failed for _, _, failed in found(tmp_path / "a.tar")[0]), size
    (tmp_path / "a.tar").write_bytes(sound + sound)
    assert found(tmp_path / "a.tar")[0][-1][2]


def test_what_may_hold_scores_is_an_error_and_the_rest_is_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in ("inner.zip", "notes.txt"):
            archive.writestr(name, "x")
    for name in ("b.7z", "c.krn.gz", "d.txt.gz"):
        Path(name).write_text("x")
    inputs = Inputs(["."])
    assert [f.path for f in inputs if "unpack" in f.content] == [
        "a.zip/inner.zip",
        "b.7z",
        "c.krn.gz",
    ]
    assert inputs.passed_over == [".git/", "a.zip/notes.txt", "d.txt.gz"]


@pytest.mark.parametrize("changed", ["keys/finding.py", "motifs/weights.npz"])
def test_kept_results_are_tied_to_the_code_and_the_weights(tmp_path, monkeypatch, changed):
    shutil.copytree(Path(job.__file__).parents[1], tmp_path / "m21nets")
    monkeypatch.setattr(job, "__file__", tmp_path / "m21nets/corpus/job.py")
    before = job.code_checksum.__wrapped__()
    with (tmp_path / "m21nets" / changed).open("ab") as file:
        file.write(b" ")
    after = job.code_checksum.__wrapped__()
    portion = job.Portion(b"X:1", "a.abc")
    assert len({job.Recipe((), code=code).key(portion) for code in (before, after)}) == 2


def test_modes_and_sensitivity_reach_the_workers(tmp_path):
    def pieces(**options):
        run("corpus:bach/bwv66.6", tmp_path, only=["keys", "local-keys"], **options)
        return pd.read_csv(tmp_path / "pieces.csv").iloc[0]

    assert pieces()["key_changes"] > pieces(sensitivity=0)["key_changes"] == 0
    assert pieces(modes=["major"])["mode"] == "major"
    with pytest.raises(M21NetsError, match="unknown mode"):
        pieces(modes=["majr"])


def test_a_further_run_leaves_no_further_thread(scores, tmp_path):
    run(scores(1), tmp_path / "first", only=["keys"])
    before = set(threading.enumerate())
    assert run(scores(1), tmp_path / "second", only=["keys"]).analyzed == 1
    assert set(threading.enumerate()) <= before


def test_runs_in_two_threads_leave_each_others_workers_alone(scores, tmp_path):
    folder = scores(40)
    with ThreadPoolExecutor() as threads:
        long = threads.submit(run, folder, tmp_path / "long")
        short = [run(folder / "000.krn", tmp_path / f"short{n}", only="keys") for n in range(3)]
    assert [(r.pieces, r.errors) for r in (long.result(), *short)] == [(40, 0)] + [(1, 0)] * 3
