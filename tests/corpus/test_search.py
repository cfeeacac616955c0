import json
import random

import numpy as np
import pytest

from m21nets import M21NetsError, analyze_corpus, read, search, tr_network
from m21nets.corpus import index

HEAD = "C5 B4 C5 G4 Ab4"


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    folder = tmp_path_factory.mktemp("opening")
    analyze_corpus("example:bwv847-opening", folder, only="patterns", progress=False)
    return folder


def places(matches):
    return [(match.part, match.bar, match.beat, match.semitones) for match in matches]


def test_any_transposition_by_default(opening):
    assert places(search(HEAD, opening)) == [("Alto", 5, 1.5, 0), ("Bass", 11, 1.5, -12)]
    assert places(search("c4, b3, c4, g3, g#3", opening, transpose=False)) == [("Bass", 11, 1.5, 0)]
    assert len(search(HEAD, opening, limit=1)) == 1
    assert search("C2 C7 C2", opening) == []


def test_rhythm(opening):
    assert len(search("C5:1/4 B4:.25 C5:0.5 G4 Ab4:9", opening)) == 2
    assert len(search("C5:1 B4:1 C5:2 G4 Ab4", opening)) == 0
    assert len(search("C5:1 B4:1 C5:2 G4 Ab4", opening, any_speed=True)) == 2
    assert len(search("C5:1 B4:2 C5:2 G4 Ab4", opening, any_speed=True)) == 0


@pytest.mark.parametrize(
    "query", ["", "C5", "C D E", "H4 C5", "C5:0 D5", "C5:1/0 D5", "C5: D5", "C0 B9"]
)
def test_bad_queries_are_refused(opening, query):
    with pytest.raises(M21NetsError):
        search(query, opening)


def test_a_folder_without_an_index_says_how_to_make_one(tmp_path):
    with pytest.raises(M21NetsError, match="m21nets corpus"):
        search(HEAD, tmp_path)


def test_the_command(cli, opening):
    assert cli("search", HEAD, opening).stdout.splitlines()[2].split()[-4:] == [
        "Bass",
        "11",
        "1.5",
        "-12",
    ]
    assert json.loads(cli("search", HEAD, opening, "--json").stdout)[0]["onset"] == 16.5


def test_shards_find_what_one_network_finds_and_need_no_scores(scores, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "SHARD_NOTES", 100)
    paths = sorted(scores(7).iterdir())
    analyze_corpus(paths, tmp_path / "out", only="patterns", jobs=1, progress=False)
    assert len(list(index.open_shards(tmp_path / "out/m21nets-store"))) == 4
    pieces = list(map(read, paths))
    network, rng = tr_network(pieces, "interval"), random.Random(0)
    for path in paths:
        path.unlink()
    for piece in pieces * 4:
        rows = slice(start := rng.randrange(48), start + rng.randint(2, 5))
        wanted = network.locate(np.diff(piece.notes["pitch"][rows]).tolist())
        matches = search(" ".join(piece.note_names(rows)), tmp_path / "out")
        assert [(m.title, m.onset) for m in matches] == [(p.piece.title, p.start) for p in wanted]
