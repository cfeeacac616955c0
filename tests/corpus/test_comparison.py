import json
import math
import random
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from music21 import converter

from m21nets import (
    M21NetsError,
    Piece,
    analyze_corpus,
    compare,
    read,
    read_all,
    search,
    to_dataframe,
)
from m21nets.api.sources import SkippedWarning
from m21nets.numeric.significance import fisher_greater

PLANTED = [60, 66, 61, 67, 62, 68]


def melody(rng, length=60, planted=()):
    pitches = [rng.choice([60, 62, 64, 65, 67, 69]) for _ in range(length)]
    place = rng.randrange(length)
    return pitches[:place] + list(planted) + pitches[place:]


def piece(pitches):
    return Piece.from_notes(range(len(pitches)), [1] * len(pitches), pitches)


@given(st.integers(1, 30), st.integers(1, 30), st.data())
def test_the_exact_test_counts_the_ways(size, others, data):
    inside, outside = data.draw(st.integers(0, size)), data.draw(st.integers(0, others))
    total = inside + outside
    ways = sum(math.comb(size, k) * math.comb(others, total - k) for k in range(inside, total + 1))
    (p,) = fisher_greater(np.array([inside]), np.array([total]), size, size + others)
    assert p == pytest.approx(ways / math.comb(size + others, total))


def test_a_planted_pattern_is_found_once_and_counted_by_piece():
    rng = random.Random(1)
    groups = {
        "plain": [piece(melody(rng)) for _ in range(30)],
        "planted": [piece(melody(rng, planted=PLANTED * (n < 15))) for n in range(30)],
        "one loop": [piece([60, 71] * 300), *(piece(melody(rng)) for _ in range(29))],
    }
    comparison = compare(groups)
    (found,) = comparison.patterns
    assert (found.group, found.pattern) == ("planted", (6, -5, 6, -5, 6))
    assert found.counts == {"plain": 0, "planted": 15, "one loop": 0}
    assert found.odds_ratio == pytest.approx(15.5 / 15.5 / (0.5 / 60.5))
    assert found.p <= found.q < 1e-4
    assert "+6 -5 +6" in found.folded
    for place in found.examples:
        assert place.piece.notes["pitch"][place.notes].tolist() == PLANTED
    table = to_dataframe(comparison.by_piece())
    assert table.groupby("group")[found.label].sum().to_dict() == found.counts
    edge = comparison.difference.edges["+6", "-5"]
    assert (edge["group"], edge["rate in plain"], edge["q"] < 0.05) == ("planted", 0, True)


def test_a_pattern_is_listed_in_full_though_a_few_more_pieces_have_a_part_of_it():
    rng = random.Random(1)
    figures = [PLANTED] * 17 + [PLANTED[:3]] * 3
    groups = {
        "with": [piece(melody(rng, planted=figure)) for figure in figures],
        "without": [piece(melody(rng)) for _ in figures],
    }
    (found,) = compare(groups).patterns
    assert (found.pattern, found.counts["with"]) == ((6, -5, 6, -5, 6), 17)
    assert "+6 -5" in found.folded
    assert found.label not in found.folded


def test_random_halves_of_real_tunes_seldom_differ():
    tunes, rng, alarms = read_all("corpus:essenFolksong/kinder0"), random.Random(0), 0
    for _ in range(20):
        rng.shuffle(tunes)
        alarms += bool(compare({"one": tunes[::2], "other": tunes[1::2]}).patterns)
    assert alarms <= 2


def test_length_alone_sets_no_group_apart():
    rng = random.Random(2)
    short, long = ([piece(melody(rng, length)) for _ in range(40)] for length in (30, 600))
    assert compare({"short": short, "long": long}).patterns == []


def test_the_statistics_of_a_known_graph():
    circle = [piece([60, 62, 64] * 4 + [60])] * 2
    row, _ = compare({"a": circle, "b": circle}, "pitch").statistics
    assert list(row.values()) == ["a", 2, 3, 3, 0.5, 1, 0, 1, 1.5, 2, 0]


def test_two_spellings_of_a_pitch_are_one_node_of_the_difference_graph():
    tunes = {"flat": "b- c b- a", "sharp": "a# b a# g"}
    groups = {
        name: [converter.parse(f"tinyNotation: {notes}")] * 2 for name, notes in tunes.items()
    }
    graph = compare(groups, "pitch").difference
    (node,) = {"Bb4", "A#4"} & set(graph)
    assert set(graph.successors(node)) == {"C4", "A4", "B4", "G4"}


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Two folders of twelve kern tunes; all those of the second have the planted pattern."""
    monkeypatch.chdir(tmp_path)
    rng, names = random.Random(3), ["c", "c#", "d", "d#", "e", "f", "f#", "g", "g#", "a", "a#", "b"]
    for number in range(24):
        folder = tmp_path / ("early", "late")[number // 12]
        folder.mkdir(exist_ok=True)
        notes = [f"4{names[p - 60]}" for p in melody(rng, 30, PLANTED * (number // 12))]
        lines = [f"!!!OTL: <b>Air {number}", "**kern", *notes, "*-\n"]
        (folder / f"{number:03}.krn").write_text("\n".join(lines))
    return tmp_path


def test_the_command_writes_its_files_and_reads_each_score_once(folders, cli, outputs):
    words = "compare", "early", "1+1=late", "-o", "out", "--json", "-j", 1
    first = json.loads(cli(*words).stdout)
    written = outputs(folders / "out")
    assert (first["analyzed"], json.loads(cli(*words).stdout)["analyzed"]) == (24, 0)
    assert outputs(folders / "out") == written
    (row,) = pd.read_csv("out/patterns.csv").to_dict("records")
    assert (row["pattern"], row["group"], row["pieces"]) == ("'+6 -5 +6 -5 +6", "1+1", 12)
    assert row["q"] == pytest.approx(first["patterns"][0]["q"], rel=0.01)
    assert pd.read_csv("out/pattern_by_piece.csv")[row["pattern"]].tolist() == [0] * 12 + [1] * 12
    for name in ("difference", "succession-early", "succession-1-1"):
        assert nx.read_graphml(f"out/{name}.graphml").size()
    assert b"<b>" not in written["comparison.html"]
    (folders / "out/groups.csv").write_text("mine")
    assert "groups.csv" in cli(*words).stderr


def test_the_results_of_corpus_runs_serve_without_their_scores(folders):
    runs = [
        analyze_corpus(name, f"{name}-out", jobs=1, progress=False) for name in ("early", "late")
    ]
    assert compare(["early", "late"], output="early-out", jobs=1).analyzed == 12
    expected = compare(["early", "late"], "numeral").statistics
    for name in ("early", "late"):
        (folders / name).rename(f"{name}-gone")
    comparison = compare(dict(zip(["early", "late"], runs, strict=True)), "numeral")
    assert (comparison.analyzed, comparison.statistics) == (0, expected)


def test_results_whose_store_is_lost_are_read_again_from_their_scores(folders):
    analyze_corpus("early", "out", only="patterns", jobs=1, progress=False)
    expected = compare({"early": "out", "late": "late"}).statistics
    Path("out/m21nets-store/results.sqlite").unlink()
    assert compare({"early": "out", "late": "late"}).statistics == expected
    Path("out/run.json").write_text('{"format": 1}')
    with pytest.raises(M21NetsError, match=r"run\.json: is missing or damaged"):
        compare(["out", "late"])


def test_a_score_and_its_export_count_as_one_piece(folders):
    read("early/000.krn").to_music21().write("midi", "early/000.mid")
    Path("early/001.abc").write_text("X:1\nL:1/4\nK:F#\nFGAB|\n")  # only the name is the same
    with pytest.warns(SkippedWarning, match=r"000\.mid: is the same piece as .*000\.krn"):
        comparison = compare(["early", "late"])
    assert [row["pieces"] for row in comparison.statistics] == [13, 12]


def test_a_comparison_among_the_scores_leaves_them_searchable(folders):
    compare(["early", "late"], output="late", jobs=1)
    assert len({match.path for match in search("C4 F#4 C#4 G4 D4 G#4", "late")}) == 12


def test_the_command_says_when_length_hides_the_differences(cli):
    result = cli("compare", "corpus:bach/bwv25?.mxl", "corpus:essenFolksong/test1", "--fdr", 1e-9)
    assert result.stderr.count("times as many notes") == 1


@pytest.mark.parametrize(
    ("encoding", "top", "delimiter", "name"),
    [
        ("utf-8-sig", "", ",", "{n:03}.krn"),
        ("cp1252", "sep=;\r\n", ";", "{n}"),
        ("utf-16", "My scores\t\r\n\t\r\n", "\t", "C:\\Music\\{folder}\\{n:03}.KRN"),
        ("utf-8", "", ", ", "<b>Air {n}"),
    ],
)
def test_groups_from_a_table_as_excel_saves_it(folders, encoding, top, delimiter, name):
    rows = [["No.", "File", "Composer "]]
    for n in range(23):
        composer = ["Fauré", "fauré "][n % 2] if n < 12 else '"Bach, J. S."'
        rows.append([f"x{n}", name.format(n=n, folder=("early", "late")[n // 12]), composer])
    text = top + "".join(delimiter.join(row) + "\r\n" for row in [*rows, ["", "", ""]])
    (folders / "about.csv").write_bytes(text.encode(encoding))
    with pytest.warns(SkippedWarning, match="023.krn: has no composer"):
        comparison = compare(folders, metadata="about.csv", by="composer")
    assert [(row["group"], row["pieces"]) for row in comparison.statistics] == [
        ("Bach, J. S.", 11),
        ("Fauré", 12),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,era\n000.krn,old\n", "no column 'composer'"),
        ("file,composer\nx.krn,A\ny.krn,B\n", "no column holds"),
        ("file,composer\n000.krn,A\n000,B\n", "rows 2 and 3"),
        ("file,composer\n000.krn,\n", "'composer' is empty"),
        ("file,composer\n000.krn,A\n", "2 to 100 groups"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(folders, text, message):
    (folders / "about.csv").write_text(text)
    with pytest.raises(M21NetsError, match=message):
        compare("early", metadata="about.csv", by="composer")


@pytest.mark.parametrize(
    "arguments",
    [{"groups": "early"}, {"groups": [5, 6]}, {"fdr": "5%"}, {"top": 0}, {"by": "composer"}],
)
def test_wrong_arguments_get_our_error(folders, arguments):
    with pytest.raises(M21NetsError):
        compare(**{"groups": ["early", "late"]} | arguments)
