import json
import re
import subprocess
import sys

import pytest

from m21nets.keys.methods import method_names

TUNES = """X:1
M:4/4
L:1/4
K:C
[C,EGc][F,FAc][G,DGB][C,EGc]|[C,EGc][F,FAc][G,DGB][C,EGc]|[C,EGc][F,FAc][G,DGB][C,EGc]|
[K:Eb][E,GBe][A,Ace][B,FBd][E,GBe]|[E,GBe][A,Ace][B,FBd][E,GBe]|]

X:2
M:4/4
L:1/4
K:C
DEFG|ABcd|cBAG|FED2|]
"""


@pytest.fixture
def tunes(tmp_path):
    path = tmp_path / "tunes.abc"
    path.write_text(TUNES)
    return path


def test_a_line_for_each_piece(cli, tunes):
    result = cli("key", tunes)
    assert result.exit_code == 0
    assert re.match(r".*tunes.abc#2: D dorian \(\d+%\)", result.stdout.splitlines()[1])


def test_local_keys_by_bar(cli, tunes):
    rows = [line.split() for line in cli("key", f"{tunes}#1", "--local").stdout.splitlines()[2:]]
    assert [row[:5] for row in rows] == [
        ["1", "1", "3", "C", "major"],
        ["4", "1", "5", "Eb", "major"],
    ]


def test_json_with_options(cli, tunes):
    words = "--local", "--sensitivity", 0, "--modes", "Major, minor", "--json"
    records = json.loads(cli("key", tunes, *words).stdout)
    assert [len(record["local_keys"]) for record in records] == [1, 1]
    assert {record["mode"] for record in records} <= {"major", "minor"}


def test_a_missing_file_does_not_stop_the_others(cli, tunes):
    result = cli("key", tunes.with_name("gone.krn"), tunes)
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 2)
    assert "gone.krn" in result.stderr


@pytest.mark.parametrize(
    "words", [["--method", "best"], ["--modes", "blues"], ["--sensitivity", "2"]]
)
def test_wrong_usage(cli, tunes, words):
    assert cli("key", tunes, *words).exit_code == 2


def test_help_lists_the_methods_without_numpy():
    words = [sys.executable, "-X", "importtime", "-m", "m21nets", "key", "--help"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in method_names())
    assert "numpy" not in result.stderr
