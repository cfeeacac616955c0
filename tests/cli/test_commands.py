import csv
import json
import re
import subprocess
import sys

import igraph
import networkx as nx
import pytest

from m21nets.cli.main import main

OPENING = "example:bwv847-opening"
TUNE = "**kern\n*M4/4\n=1\n4c\n4e\n4g\n4c\n*-\n"


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*.*")
    }


def modules_loaded_by(*words):
    script = (
        "import sys; from m21nets.cli.main import main; "
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True)
    return set(run.stdout.decode().splitlines()[-1].split())


def test_start_up_loads_nothing_heavy(tmp_path):
    assert "numpy" not in modules_loaded_by("--help")
    assert not {"music21", "networkx", "scipy"} & modules_loaded_by("key", OPENING)
    loaded = modules_loaded_by("analyze", "--no-engrave", "-o", tmp_path)
    assert not {"music21", "matplotlib", "scipy"} & loaded


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_option_has_help(cli, name):
    assert cli(name, "--help").exit_code == 0
    options = [p for p in main.get_command(None, name).params if p.param_type_name == "option"]
    assert all(option.help for option in options)


def test_the_main_job_needs_no_argument_and_is_the_same_every_time(cli, tmp_path):
    result = cli("analyze", "--no-engrave", "-o", tmp_path)
    first = files_in(tmp_path)
    assert "C minor" in result.stdout
    assert set(first) == {"analysis.json", "map.graphml", "structure.graphml", "report.html"}
    again = cli("analyze", "--no-engrave", "-o", tmp_path, "--json")
    assert files_in(tmp_path) == first
    assert json.loads(again.stdout) == json.loads(first["analysis.json"])


@pytest.mark.parametrize(("name", "notes"), [("wtc1p02", 1092), ("wtc1f02", 754)])
def test_the_main_job_on_bwv_847(cli, shared, tmp_path, name, notes):
    cli("analyze", shared / f"data/bwv847/{name}.krn", "--no-engrave", "-o", tmp_path)
    record = json.loads((tmp_path / "analysis.json").read_text())
    assert (record["notes"], record["key"]) == (notes, "C minor")
    graph = igraph.Graph.Read_GraphML(str(tmp_path / "map.graphml"))
    assert graph.is_dag()
    assert set(graph.get_edgelist()) == set(nx.read_graphml(tmp_path / "map.graphml", int).edges)


def test_options_reach_the_analysis(cli, tmp_path):
    options = ["--part", "alto", "--bars", "5-6", "--key", "Eb", "--viewpoint", "degree"]
    result = cli("analyze", *options, "--max-nodes", 9, "--no-engrave", "--json", "-o", tmp_path)
    record = json.loads(result.stdout)
    assert (record["notes"], record["key"]) == (19, "Eb major")
    assert 7 <= record["network"]["map_nodes"] <= 9  # a node that nothing joins is dropped
    assert record["modal_composite"][9] == record["tonal_composite"][0]


def test_several_pieces_get_a_folder_each_and_a_bad_one_stops_nothing(cli, tmp_path):
    paths = [tmp_path / name for name in ("tune.krn", "gone.krn", "Tune.kern", "one.krn")]
    for path in paths[::2]:
        path.write_text(TUNE)
    paths[3].write_text("**kern\n4c\n*-\n")
    result = cli("analyze", *paths, "--no-engrave", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "gone.krn" in result.stderr
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"tune", "Tune_2", "one"}


@pytest.mark.parametrize("content", [None, "", "**kern\n1r\n*-\n"])
@pytest.mark.parametrize("command", [["key"], ["analyze", "-o", "."], ["map", "-o", "map.graphml"]])
def test_missing_empty_or_noteless_files_leave_earlier_results(
    cli, tmp_path, monkeypatch, command, content
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map.graphml").write_text("earlier")
    if content is not None:
        (tmp_path / "bad.krn").write_text(content)
    before = files_in(tmp_path)
    result = cli(*command, "bad.krn")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "bad.krn" in result.stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    "words",
    [
        ["analyze", "--key", "H"],
        ["analyze", "--bars", "9-2"],
        ["analyze", "--bars", "x"],
        ["analyze", "--viewpoint", "colour"],
        ["analyze", "--max-nodes", "99999"],
        ["map", OPENING, "-o", "map.doc"],
        ["map", OPENING, "-o", "map.svg", "--step", "1"],
    ],
)
def test_wrong_usage_is_status_2_and_writes_nothing(cli, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert cli(*words).exit_code == 2
    assert not list(tmp_path.iterdir())


def test_notes_are_csv_in_which_names_stay_text(cli, tmp_path):
    (tmp_path / "a.krn").write_text(TUNE.replace("*M4/4", '*M4/4\n*I"=1+1\x1b[0m'))
    rows = list(csv.DictReader(cli("notes", tmp_path / "a.krn").stdout.splitlines()))
    assert [(r["onset"], r["pitch"], r["name"], r["beat"]) for r in rows[:2]] == [
        ("0.0", "60", "C4", "1.0"),
        ("1.0", "64", "E4", "2.0"),
    ]
    assert rows[0]["part_name"].startswith("'=1+1")
    assert "\x1b" not in rows[0]["part_name"]


@pytest.mark.parametrize(
    ("text", "options", "pattern"),
    [
        ("To be, or not to be", ["--as", "words"], "to be"),
        ("Mississippi", ["--as", "letters"], "i s s i"),
        ("\ufeffheight\r\n\r\n1\r\n2\r\n4\r\n5\r\n7\r\n", ["--as", "numbers", "--changes"], "1 2"),
    ],
)
def test_maps_of_text_and_numbers(cli, tmp_path, text, options, pattern):
    (tmp_path / "in.txt").write_bytes(text.encode())
    cli("map", tmp_path / "in.txt", *options, "-o", tmp_path / "out.GraphML")
    assert pattern in dict(nx.read_graphml(tmp_path / "out.GraphML").nodes(data="pattern")).values()


@pytest.mark.parametrize(
    "text", ["1,5\n2\n", "1\n2\nn/a\n", "nan\n1\n2\n", "x\nn/a\n1\n", "x,y\n1,2\n"]
)
def test_doubtful_numbers_are_refused_with_their_line(cli, tmp_path, text):
    (tmp_path / "in.txt").write_text(text)
    result = cli("map", tmp_path / "in.txt", "--as", "numbers", "-o", tmp_path / "out.gexf")
    assert result.exit_code == 1
    assert "line" in result.stderr


def test_the_plain_graph(cli, tmp_path):
    cli("map", OPENING, "--plain", "--bars", 1, "--part", 1, "-o", tmp_path / "plain.graphml")
    assert nx.read_graphml(tmp_path / "plain.graphml").edges["Eb4", "D4"]["weight"] == 4


def test_tunes_keep_their_numbers_after_a_damaged_one(cli, tmp_path):
    (tmp_path / "b.abc").write_text("X:1\nK:C\nC|\n\nX:2\nK:C\n[CE\n\nX:3\nK:C\nE|\n")
    rows = json.loads(cli("notes", tmp_path / "b.abc", "--json").stdout)
    assert [(row["piece"], row["name"]) for row in rows] == [(1, "C4"), (3, "E4")]


def test_a_name_may_begin_with_a_tilde(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("map", OPENING, "-o", "~draft.graphml")
    assert (tmp_path / "~draft.graphml").is_file()


@pytest.mark.parametrize(
    "command",
    [["analyze", "--no-engrave"], ["composites"], ["key", "--local"], ["harmony"], ["form"]],
)
def test_without_a_metre_people_read_seconds_and_no_bars(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "free.krn").write_text("**kern\n" + "4c\n4e\n4g\n4B\n" * 6 + "*-\n")
    printed = cli(*command, "free.krn").stdout
    assert not re.search(r"\b(bars?|beat)\b", printed, re.IGNORECASE)
    assert re.search(r"\d s\b|seconds", printed, re.IGNORECASE)
