import csv
import json

from m21nets import Piece, find_motifs
from m21nets.cli.commands.motifs import _say_motif

OPENING = "example:bwv847-opening"


def test_motifs_are_listed_with_their_places(cli):
    lines = cli("motifs", OPENING).stdout.splitlines()
    assert lines[0].startswith("Motif 1: C5 B4 C5 G4 Ab4 C5 B4 C5 ... (20 notes")
    assert lines[1].split() == ["part", "bar", "beat", "kind"]
    assert lines[3].split()[-4:] == ["7", "1.5", "tonal", "answer"]


def test_all_shows_the_fragments(cli):
    assert "fragment: " not in cli("motifs", OPENING).stdout
    assert "fragment: " in cli("motifs", OPENING, "--all").stdout


def test_json_holds_motifs_and_sections(cli):
    found = json.loads(cli("motifs", OPENING, "--top", 1, "--json").stdout)
    (subject,) = found["motifs"]
    assert (subject["length"], subject["occurrences"][1]["kind"]) == (20, "tonal answer")
    assert found["sections"] == []


def test_csv_has_a_row_for_each_occurrence(cli):
    rows = list(
        csv.DictReader(cli("motifs", OPENING, "--min-count", 3, "--csv").stdout.splitlines())
    )
    assert [(row["number"], row["role"], row["bar"]) for row in rows[:4]] == [
        ("1", "subject", "5"),
        ("1", "subject", "7"),
        ("1", "subject", "11"),
        ("2", "", "1"),  # the countersubject occurs only twice
    ]


def test_without_a_metre_the_table_has_seconds_and_no_bars(capsys):
    piece = Piece.from_notes(range(40), [1] * 40, [60, 67, 65, 69, 62] * 8)
    _say_motif(1, find_motifs(piece)[0], several=False, in_full=False)
    _, header, _, second, *_ = capsys.readouterr().out.splitlines()
    assert header.split() == ["part", "seconds", "kind"]
    assert second.split()[-2:] == ["2.5", "exact"]


def test_several_sources_are_searched_together(cli):
    output = cli("motifs", "corpus:bach/bwv66.6", "corpus:bach/bwv66.6").stdout
    (line,) = [line for line in output.splitlines() if line.startswith("Section 1")]
    assert line.count("bwv66.6") == 2


def test_a_bad_source_is_reported_and_the_rest_go_on(cli, tmp_path):
    result = cli("motifs", tmp_path / "missing.krn", OPENING)
    assert result.exit_code == 1
    assert "missing.krn" in result.stderr
    assert "Motif 1" in result.stdout
    assert cli("motifs", tmp_path / "missing.krn").stdout == ""
