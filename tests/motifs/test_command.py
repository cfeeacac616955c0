import json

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
