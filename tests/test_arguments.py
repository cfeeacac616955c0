"""A wrong type for any argument of any public function works, or gets an error of our own."""

import inspect
from contextlib import suppress
from pathlib import Path

import matplotlib.pyplot as plt
import music21
import pytest

import m21nets

TUNE = "X:1\nL:1/8\nK:C\nCDEF GABc|CDEF GABc|cBAG FEDC|\n"
FUNCTIONS = [name for name in m21nets.__all__ if inspect.isfunction(getattr(m21nets, name))]
# What keeps a call quick, for the functions that have these parameters.
QUICK = {"only": "keys", "jobs": 1, "progress": False, "engrave": False}
SETTINGS = ["rate", "criterion", "max_epochs", "seed"]  # of the networks that are trained


def wrong_values():
    opus = music21.stream.Opus()
    for notes in ("c d e f", "g a b c'"):
        opus.insert(0, music21.stream.Score([music21.converter.parse(f"tinyNotation: {notes}")]))
    of_music21 = [music21.note.Note("C"), music21.key.Key("C"), opus]
    return [None, 3, -1.5, "?", b"x", [], [1, "a", None], {"a": 1}, Path("tunes"), *of_music21]


def parameters_of(function):
    names = list(inspect.signature(function).parameters)
    return names[:-1] + SETTINGS if "settings" in names else names


def sound_arguments(function):
    piece = m21nets.read("tunes/a.abc")
    required = {
        **dict.fromkeys(["source", "sources", "first", "second", "analysis"], piece),
        **dict.fromkeys(["where", "result"], piece),
        "paths": "tunes",
        "output": "out",
        "folder": "out",
        "path": "out.svg",
        "query": "C4 D4 E4",
        "values": [1, 2, 3],
        "text": "a b",
        "groups": {"a": piece, "b": piece},
        "graph": m21nets.transition_map(piece),
    }
    parameters = inspect.signature(function).parameters
    return {
        name: QUICK[name] if name in QUICK else required[name]
        for name, parameter in parameters.items()
        if name in QUICK or (parameter.default is parameter.empty and name != "settings")
    }


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_wrong_type_gets_past_our_checks(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tunes").mkdir()
    Path("tunes/a.abc").write_text(TUNE)
    function = getattr(m21nets, name)
    arguments, faults = sound_arguments(function), []
    function(**arguments)  # or else one refusal would hide all the others
    for parameter in parameters_of(function):
        for value in wrong_values():
            if (parameter, type(value)) == ("scheduler", str):
                continue  # it would be looked for on the network
            try:
                with suppress(m21nets.M21NetsError):
                    function(**arguments | {parameter: value})
            except Exception as error:
                faults.append(f"{parameter}={value!r}: {error!r}")
            plt.close("all")
    assert faults == []
