import csv
import json

import pytest
from music21 import converter

from m21nets import harmonies, read

SCORE = """X:1
M:4/4
L:1/4
K:C
[C,EGc][B,,DGd][C,EGc][F,DAd]|[G,EGc]2[G,,DFB]2|[C,CEc]4|]
"""


@pytest.fixture
def score(tmp_path):
    path = tmp_path / "phrase.abc"
    path.write_text(SCORE)
    return path


def test_a_row_for_each_bar(cli, score):
    assert [" ".join(line.split()) for line in cli("harmony", score).stdout.splitlines()] == [
        "Bar Key Numerals Chords Cadence",
        "1 C major I b2 V6 b3 I b4 ii6 C G/B C Dm/F",
        "2 Cad64 b3 V7 C/G G7",
        "3 I C PAC in C major",
    ]


def test_no_bars_are_claimed_where_the_metre_is_unknown(cli, score):
    score.write_text(SCORE.replace("M:4/4", "M:none").replace("|]", "").replace("|", ""))
    assert cli("harmony", score).stdout.startswith("Seconds")
    assert cli("key", score, "--local").stdout.splitlines()[1].startswith("Seconds")


def test_json_and_csv(cli, score, tmp_path):
    (record,) = json.loads(cli("harmony", score, "--json").stdout)
    assert record["harmonies"] == [harmony.to_dict() for harmony in harmonies(score)]
    assert [cadence["kind"] for cadence in record["cadences"]] == ["PAC"]
    printed = cli("harmony", score, score, "--csv").stdout
    cli("harmony", score, score, "-o", tmp_path / "chords.csv")
    assert (tmp_path / "chords.csv").read_text("utf-8-sig") == printed
    rows = list(csv.DictReader(printed.splitlines()))
    assert (len(rows), rows[-1]["numeral"], rows[-1]["cadence"]) == (14, "I", "PAC")


def test_romantext_of_some_bars_in_a_given_key(cli, score, tmp_path):
    cli("harmony", score, "--bars", "2-3", "--key", "F", "-o", tmp_path / "a.rntxt")
    assert "m2 F: Cad64/V b3 V7/V\nm3 V\n" in (tmp_path / "a.rntxt").read_text()


@pytest.mark.parametrize("name", ["marked.musicxml", "marked.mxl"])
def test_a_marked_score(cli, score, tmp_path, name):
    cli("harmony", score, "-o", tmp_path / name)
    back = converter.parse(tmp_path / name, forceSource=True, storePickle=False)
    words = [each.content for each in back["TextExpression"]]
    assert (words[0], len(words), "PAC" in words) == ("C: I", 8, True)
    assert len(read(tmp_path / name)) == len(read(score))


def test_the_source_is_never_overwritten(cli, score, tmp_path):
    marked = tmp_path / "marked.musicxml"
    cli("harmony", score, "-o", marked)
    before = marked.read_bytes()
    for source in (marked, tmp_path / "*.musicxml"):
        assert "is the source itself" in cli("harmony", source, "-o", marked).stderr
    assert marked.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.pdf"], "end the name with"),
        (["-o", "a.csv", "--json"], "choose either"),
        (["corpus:bach/bwv66.6", "-o", "a.rntxt"], "holds one piece"),
        (["--key", "H"], "is not a key"),
    ],
)
def test_wrong_usage(cli, score, words, message):
    result = cli("harmony", score, *words)
    assert (result.exit_code, message in result.stderr) == (2, True)
