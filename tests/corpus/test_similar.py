import csv
import json

import networkx as nx
import numpy as np
import pytest

from m21nets import M21NetsError, Piece, analyze_corpus, read, search
from m21nets.corpus.index.melody import Melodies, main_melody, melody_of
from m21nets.corpus.similarity import similar as similar_module
from m21nets.corpus.similarity.families import find_families, nearest_pieces
from m21nets.corpus.similarity.similar import similar, similarity_matrix

MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])


def song(seed, changes=0, variant=0):
    """A random tune, with so many of its notes moved or left out."""
    rng = np.random.default_rng(seed)
    steps = rng.choice([-3, -2, -1, -1, 0, 1, 1, 2, 3], 48).cumsum()
    steps = np.abs((steps + 11) % 22 - 11)
    lengths = rng.choice([0.5, 0.5, 1, 1, 2], 48)
    rng = np.random.default_rng([seed, variant])
    steps[rng.choice(48, changes)] += 1
    kept = np.delete(np.arange(48), rng.choice(48, changes // 2))
    pitch = 55 + variant + 12 * (steps // 7) + MAJOR[steps % 7]
    onset = lengths.cumsum() - lengths
    return Piece.from_notes(onset[kept], lengths[kept], pitch[kept], title=f"{seed}.{variant}")


def altered(piece, semitones=0, speed=1, times=1):
    notes = np.tile(piece.notes, times)
    onset = notes["onset"] + np.repeat(np.arange(times), len(piece)) * piece.end
    return Piece.from_notes(onset * speed, notes["duration"] * speed, notes["pitch"] + semitones)


@pytest.mark.parametrize("seed", range(5))
def test_key_and_note_values_do_not_matter(seed):
    piece, other = song(seed), song(seed, 8, 1)
    matrix = similarity_matrix([piece, altered(piece, 7, 2), altered(piece, -13, 1 / 3), other])
    assert matrix[:3, :3].tolist() == [[1] * 3] * 3
    assert len(set(matrix[3, :3])) == 1
    assert 0.4 < matrix[3, 0] < 1


def test_a_repeat_that_is_written_out_costs_little():
    assert similarity_matrix([song(0), altered(song(0), times=3)])[0, 1] > 0.75


def test_families_stand_apart_and_similar_agrees_with_the_matrix():
    pieces = [song(seed, 10, variant) for seed in range(4) for variant in range(4)]
    matrix, direct = similarity_matrix(pieces), similarity_matrix(pieces, direct=True)
    same = np.kron(np.eye(4), np.ones((4, 4))) > 0
    assert matrix[same].min() > matrix[~same].max()
    assert (matrix == matrix.T).all()
    assert (matrix >= direct).all()
    assert (matrix > direct).any()
    found = similar(pieces[5], pieces, top=4)
    assert sorted(piece.title for piece in found) == ["1.0", "1.1", "1.2", "1.3"]
    assert [p.score for p in found] == pytest.approx(np.sort(matrix[5])[:-5:-1], abs=1e-4)


def test_among_very_many_only_the_likeliest_are_aligned(monkeypatch):
    monkeypatch.setattr(similar_module, "ALIGNED_CELLS", 5 * 48**2)
    assert similar(song(31, 6, 1), [song(seed) for seed in range(60)], 1)[0].title == "31.0"


def test_a_tune_finds_its_harmonisation():
    chorales = [f"corpus:bach/bwv{number}" for number in (269, 270, 273)]
    best, second, _ = similar("corpus:bach/bwv271", chorales, part="Soprano")
    assert best.path == "corpus:bach/bwv270.mxl"
    assert second.score < 0.4 < 0.6 < best.score


def test_a_descant_for_flutes_is_not_the_tune():
    assert similarity_matrix(["corpus:bach/bwv161.6", "corpus:bach/bwv270"])[0, 1] > 0.6


def test_the_melody_of_a_song_is_the_voice_even_under_the_piano():
    voice = [(time, 1, 57 + time, 1) for time in range(8)]
    piano = [(time, 2, pitch, 2) for time in range(0, 8, 2) for pitch in (48, 72, 76)]
    onset, duration, pitch, part = zip(*voice, *piano, strict=True)
    piece = Piece.from_notes(onset, duration, pitch, part=part)
    assert piece.notes["pitch"][main_melody(piece)].tolist() == list(range(57, 65))


def test_the_top_line_leaves_out_what_moves_beneath_it():
    tune = [(0, 2, 72), (2, 1, 74), (4, 2, 71)]
    bass = [(time / 2, 0.5, 48 + time % 2 * 7) for time in range(12)]
    piece = Piece.from_notes(*zip(*tune, *bass, strict=True))
    assert piece.notes["pitch"][main_melody(piece)].tolist() == [72, 74, 71]


def test_the_smallest_pieces():
    pieces = [Piece.from_notes([0], [1], [60]), Piece.from_notes([0, 900], [1, 1], [0, 127])]
    assert np.diag(similarity_matrix(pieces)).tolist() == [1, 1]
    with pytest.raises(M21NetsError, match="no notes"):
        similarity_matrix([Piece.from_notes([], [], [])])
    with pytest.raises(M21NetsError, match="top"):
        similar(pieces[0], pieces, top=0)


def test_families_are_found_without_comparing_every_pair():
    pieces = [song(seed, 6, variant) for seed in range(40) for variant in range(3)]
    melodies = Melodies.of(map(melody_of, pieces + [song(seed) for seed in range(100, 130)]))
    family = find_families(melodies, nearest_pieces(melodies))
    assert family.tolist() == [*np.repeat(range(1, 41), 3), *range(41, 71)]


@pytest.fixture
def results(scores, tmp_path):
    folder = scores(6)
    (folder / "copy.krn").write_text((folder / "003.krn").read_text().replace("2c", "2g"))
    return analyze_corpus(folder, tmp_path / "out", only="patterns", jobs=1, progress=False).folder


def test_a_run_gives_each_piece_a_family(results):
    with (results / "pieces.csv").open(encoding="utf-8-sig") as file:
        assert [row["family"] for row in csv.DictReader(file)] == list("2341561")
    graph = nx.read_graphml(results / "pieces.graphml")
    assert [family for _, family in graph.nodes(data="family")] == [2, 3, 4, 1, 5, 6, 1]
    link = graph.edges["4", "7"]
    assert link["shared"] == len(read(results.with_name("scores") / "copy.krn")) - 13
    assert link["weight"] == pytest.approx(
        similar(graph.nodes["7"]["path"], results)[0].score, 1e-3
    )


def test_results_without_a_sound_piece_hold_nothing(tmp_path):
    (tmp_path / "empty.krn").write_text("")
    run = analyze_corpus(tmp_path / "empty.krn", tmp_path / "out", jobs=1, progress=False)
    assert similar(song(0), run) == search("V I", run) == []


def test_the_command_leaves_out_the_source(cli, results):
    assert similar("example:bwv847-opening", "example:bwv847-opening") == []
    folder = results.with_name("scores")
    for where in (results, folder):
        found = json.loads(cli("similar", folder / "copy.krn", where, "--json").stdout)
        assert (len(found), found[0]["title"], found[0]["id"]) == (6, "Tune 3", 4)
    lines = cli("similar", folder / "copy.krn", results, "--top", 1, "--csv").stdout.splitlines()
    assert (lines[0], len(lines)) == ("id,path,piece,title,score,direct_score", 2)
    assert cli("similar", folder / "copy.krn", results).stdout.splitlines()[1].endswith("Tune 3")


def test_the_matrix_of_results_is_that_of_their_scores(scores, tmp_path):
    run = analyze_corpus(scores(4), tmp_path / "out", only="patterns", jobs=1, progress=False)
    assert np.array_equal(similarity_matrix(run), similarity_matrix(scores(4)))
    with pytest.raises(M21NetsError, match="give the scores"):
        similarity_matrix(run, bars=1)
