"""The command in a process of its own, where the encoding, the disk and signals are real."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def run(*words, stdout=subprocess.PIPE, **variables):
    command = [sys.executable, "-m", "m21nets", *map(str, words)]
    return subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables
    )


def test_an_output_that_lacks_a_character_gets_its_nearest(tmp_path):
    (tmp_path / "a.krn").write_text('!!!OTL: Air in E♭ é ř\n**kern\n*I"B♭\n4e-\n4g\n*-\n', "utf-8")
    windows = {"PYTHONIOENCODING": "cp1252"}
    summary = run("analyze", tmp_path / "a.krn", "--no-engrave", "-o", tmp_path / "out", **windows)
    assert summary.stdout.decode("cp1252").startswith("Air in Eb é \\u0159")
    assert ",B♭," in run("notes", tmp_path / "a.krn", **windows).stdout.decode("utf-8")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "words", [["--help"], ["key", "example:bwv847-opening"], ["notes", "example:bwv847-opening"]]
)
def test_a_full_disk_under_standard_output_is_one_message(words):
    with Path("/dev/full").open("w") as full:
        result = run(*words, stdout=full)
    assert result.returncode == 1
    (message,) = result.stderr.decode().splitlines()
    assert "standard output: No space left" in message


def test_a_silence_of_a_million_bars_is_one_row(cli, tmp_path):
    (tmp_path / "far.abc").write_text("X:1\nM:1/4\nL:1/4\nK:C\nC|Z999990|D|\n")
    bars = json.loads(cli("composites", tmp_path / "far.abc", "--json").stdout)["bars"]
    assert [bar["composite"][:3] for bar in bars if any(bar["composite"])] == [[1, 0, 0], [0, 0, 1]]
    assert (len(bars) <= 4, bars[-1]["bar"]) == (True, 999_992)
