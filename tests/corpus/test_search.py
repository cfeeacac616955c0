import csv
import json
import random

import music21
import numpy as np
import pytest

from m21nets import M21NetsError, Piece, analyze_corpus, find_motifs, read, search, tr_network
from m21nets.api.harmony import harmonies
from m21nets.corpus import graphs
from m21nets.corpus.index import files as index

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
    "query",
    [
        *("", "C5", "C D E", "H4 C5", "C5:0 D5", "C5:1/0 D5", "C5: D5", "C0 B9", "? ?", "*"),
        *("1 8", "1 C5", "U D X", "I W", "C4 " + "* D4 " * 20, "missing.krn", 7, None, [60, 62]),
    ],
)
def test_bad_queries_are_refused(opening, query):
    with pytest.raises(M21NetsError):
        search(query, opening)


@pytest.mark.parametrize("errors", [-1, 1.5, "1", 4])
def test_bad_numbers_of_errors_are_refused(opening, errors):
    with pytest.raises(M21NetsError, match="errors is"):
        search(HEAD, opening, errors)


def test_results_that_cannot_answer_say_what_to_run(opening, tmp_path):
    analyze_corpus("example:bwv847-opening", tmp_path, only="keys", progress=False)
    with pytest.raises(M21NetsError, match=r"m21nets corpus.*patterns"):
        search(HEAD, tmp_path)
    with pytest.raises(M21NetsError, match=r"m21nets corpus.*harmony"):
        search("V I", opening)
    with pytest.raises(M21NetsError, match=r"m21nets corpus.*keys"):
        search("1 7 1", opening)


def tune(names, title=""):
    pitches = [music21.pitch.Pitch(name) for name in names.split()]
    return Piece.from_notes(
        range(len(pitches)), [1] * len(pitches), [p.midi for p in pitches], title=title
    )


@pytest.mark.parametrize(
    "slip", ["D4 E4 G4 A4 D5 B4 G4", "D4 E4 A4 D5 B4 G4", "D4 E4 F#4 A4 A4 D5 B4 G4"]
)
def test_a_wrong_missing_or_added_note_is_one_error(slip):
    piece = tune("A3 C4 D4 E4 G4 C5 A4 F4 F3")
    assert search(slip, piece) == []
    (match,) = search(slip, piece, errors=1)
    assert (match.errors, match.semitones, match.onset) == (1, -2, 1)
    assert match.found == "C4 D4 E4 G4 C5 A4 F4"


def test_the_best_come_first_and_each_piece_has_a_turn():
    twice, once = tune("C4 E4 G4 D5 B4 " * 2, "twice"), tune("C4 E4 A4 C5 B4", "once")
    where = [twice, once, tune("D4 F#4 A4 D5 C#5", "exact")]
    found = [(m.title, m.errors) for m in search("C4 E4 G4 C5 B4", where, 1)]
    assert found == [("exact", 0), ("twice", 1), ("once", 1), ("twice", 1)]
    assert [m.title for m in search("C4 E4 G4 C5 B4", where, 1, top=1)] == ["exact"]


def test_twelve_notes_of_the_subject_find_its_eight_entries(shared):
    fugue = shared / "data/bwv847/wtc1f02.krn"
    matches = search("C5 B4 C5 G4 Ab4 C5 B4 C5 D5 G4 C5 B4", fugue, errors=2)
    assert sorted(match.bar for match in matches) == [1, 3, 7, 11, 15, 20, 26, 29]


def test_steps_find_minor_from_major(opening):
    major = "C5 B4 C5 G4 A4"
    assert ("Alto", 5, 1.5, 0) not in places(search(major, opening))
    assert ("Alto", 5, 1.5, 0) in places(search(major, opening, steps=True))


def test_degrees_are_those_of_the_key(tmp_path):
    chorale = "corpus:bach/bwv269"
    run = analyze_corpus(chorale, tmp_path, only=["keys", "patterns"], progress=False)
    for where in (chorale, run):
        (first, *_) = search("^1 ^1 ^5 ^3 ^2 ^1", where, part="soprano")
        assert (first.bar, first.found, first.semitones) == (0, "G4 G4 D5 B4 A4 G4", None)
        assert search("2 2 6 4 3 2", where, part=1) == []


@pytest.mark.parametrize("query", ["U U D R", "*UUDR", "up, up, down, same", "u-u-d-r"])
def test_contours(query):
    (match,) = search(query, tune("E4 C4 D4 A4 G4 G4"))
    assert match.found == "C4 D4 A4 G4 G4"
    assert search("D R ?", tune("E4 C4 D4 A4 G4 G4")) == []


def test_wildcards():
    piece = tune("C4 D4 E4 F4 G4 A4 B4 C5 B4 A4 G4 F4 E4 D4 C#4")
    assert [m.found for m in search("C4 ? E4 F4", piece, transpose=False)] == ["C4 D4 E4 F4"]
    assert len(search("C4 D4 * C5 B4", piece, transpose=False)) == 1
    assert len(search("C4 D4 * E4 F4", piece, transpose=False)) == 1
    assert search("C4 D4 * D4 C#4", piece, transpose=False) == []


def test_progressions_are_those_of_the_harmony(tmp_path):
    chorale = "corpus:bach/bwv269"
    run = analyze_corpus(chorale, tmp_path, only=["harmony", "patterns"], progress=False)
    *_, dominant, tonic = harmonies(chorale)
    assert (dominant.numeral[0], tonic.numeral) == ("V", "I")
    matches = search(f"{dominant.numeral}-I", run)
    assert (matches[-1].onset, matches[-1].part) == (dominant.start, "")
    assert [m[4:] for m in matches] == [m[4:] for m in search([dominant.numeral, "I"], chorale)]
    assert len(search("V? I?", run)) > len(matches)
    assert search(f"{dominant.numeral} i", run, steps=True) == matches
    stream = music21.stream.Stream()
    stream.append([music21.roman.RomanNumeral(name) for name in (dominant.numeral, "I")])
    assert search(stream, run) == matches


def test_a_stream_is_a_query_with_or_without_its_rhythm(opening):
    stream = music21.converter.parse("tinyNotation: d'4 c'#4 d'2 a2 b-2")
    assert places(search(stream, opening)) == [("Alto", 5, 1.5, -2), ("Bass", 11, 1.5, -14)]
    assert search(stream, opening, rhythm=True) == []
    assert len(search(stream, opening, any_speed=True)) == 2


def test_a_motif_finds_its_own_occurrences(opening):
    motif = find_motifs("example:bwv847-opening")[0]
    assert motif.statement.start in [match.onset for match in search(motif, opening, rhythm=True)]


def test_scores_answer_as_their_results_do(scores, tmp_path):
    folder = scores(5)
    run = analyze_corpus(folder, tmp_path / "out", only="patterns", jobs=1, progress=False)
    query = " ".join(read(folder / "002.krn").note_names(slice(4, 10)))
    assert search(query, folder, 2) == search(query, run.folder, 2) == search(query, [run], 2) != []


def test_parts_and_bars(opening):
    for where in (opening, "example:bwv847-opening"):
        assert places(search(HEAD, where, part="bass")) == [("Bass", 11, 1.5, -12)]
        assert places(search(HEAD, where, bars=(1, 9))) == [("Alto", 5, 1.5, 0)]
        with pytest.raises(M21NetsError, match="part"):
            search(HEAD, where, part="Tuba")


def test_the_command(cli, opening):
    assert cli("search", HEAD, opening).stdout.splitlines()[2].split()[-4:] == [
        "Bass",
        "11",
        "1.5",
        "-12",
    ]
    assert json.loads(cli("search", HEAD, opening, "--json").stdout)[0]["onset"] == 16.5
    rows = csv.DictReader(cli("search", HEAD, opening, "--csv").stdout.splitlines())
    assert [(row["bar"], row["errors"]) for row in rows] == [("5", "0"), ("11", "0")]


def test_the_command_shows_the_nearest_matches_as_such(cli, opening):
    slip = "C5 B4 C5 G4 Ab4 C6 B4"
    lines = cli("search", slip, opening).stdout.splitlines()
    assert lines[0] == "No exact match. The nearest, as with --errors 1:"
    assert lines[2].endswith("C5 B4 C5 G4 Ab4 C5 B4")
    assert cli("search", slip, opening, "--errors", 0).stdout == ""
    assert json.loads(cli("search", slip, opening, "--json").stdout) == []


def test_without_a_metre_the_command_gives_seconds(cli, tmp_path):
    (tmp_path / "tune.abc").write_text("X:1\nM:none\nL:1/4\nK:C\nCDG\n")
    header, row = cli("search", "D4 G4", tmp_path / "tune.abc").stdout.splitlines()
    assert header.split()[-2:] == ["seconds", "semitones"]
    assert ("bar" in header, row.split()[-2]) == (False, "0.5")


def test_shards_find_what_one_network_finds_and_need_no_scores(scores, tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "SHARD_NOTES", 100)
    paths = sorted(scores(7).iterdir())
    analyze_corpus(paths, tmp_path / "out", only="patterns", jobs=1, progress=False)
    assert len(index.open_shards(tmp_path / "out/m21nets-store")) == 4
    pieces = list(map(read, paths))
    network, rng = tr_network(pieces, "interval"), random.Random(0)
    for path in paths:
        path.unlink()
    for piece in pieces * 4:
        rows = slice(start := rng.randrange(48), start + rng.randint(2, 5))
        wanted = network.locate(np.diff(piece.notes["pitch"][rows]).tolist())
        matches = search(" ".join(piece.note_names(rows)), tmp_path / "out")
        assert [(m.title, m.onset) for m in matches] == [(p.piece.title, p.start) for p in wanted]


@pytest.mark.parametrize("kind", [str, music21.pitch.Pitch, music21.note.Note])
def test_a_query_may_be_a_list_of_music21s_objects(opening, kind):
    notes = [kind(name) for name in HEAD.replace("Ab", "A-").split()]
    assert search(notes, opening) == search(HEAD, opening)


def test_a_query_may_be_a_list_of_numerals_or_degrees():
    chorale = read("corpus:bach/bwv269")
    numerals = [music21.roman.RomanNumeral(figure) for figure in ("V7", "I")]
    assert search(numerals, chorale) == search("V7 I", chorale) != []
    assert search([3, 2, 1], chorale) == search("3 2 1", chorale) != []


def test_what_cannot_be_asked_says_what_to_type(opening, cli):
    assert '"C5 B4 ..."' in cli("search", "C5", "B4", "C5", opening).stderr
    assert "use search" in cli("similar", HEAD, opening).stderr
    assert "converter.parse" in cli("search", "tinyNotation: c d e", opening).stderr
    assert "give the scores" in cli("search", "V I", opening, "--part", 1).stderr
    with pytest.raises(M21NetsError, match="bars"):
        search("C2 C7 C2", opening, bars="all")
