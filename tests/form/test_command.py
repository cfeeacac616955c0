import csv
import io
import json

REEL = "corpus:ryansMammoth/7thRegimentReel"


def test_it_prints_the_form_and_indents_the_phrases(cli):
    heading, header, *rows = cli("form", REEL).stdout.splitlines()
    assert heading.endswith(": AABB: A B")
    assert header.split() == ["Segment", "Place", "Key", "Role"]
    assert rows[0].split()[:3] == ["A", "bars", "1–8"]
    assert rows[0].endswith("repeated")
    assert rows[1].startswith("  a ")


def test_levels_limit_the_table(cli):
    assert len(cli("form", REEL, "--levels", 1).stdout.splitlines()) == 4
    assert len(cli("form", REEL, REEL, "--levels", 0).stdout.splitlines()) == 2


def test_json_and_csv_hold_the_same_segments(cli):
    (form,) = json.loads(cli("form", REEL, "--json").stdout)
    rows = list(csv.DictReader(io.StringIO(cli("form", REEL, "--csv").stdout)))
    assert form["name"] == rows[0]["form"] == "AABB"
    outer = [(row["label"], int(row["bar"])) for row in rows if row["level"] == "1"]
    assert (
        outer == [(each["label"], each["bar"]) for each in form["segments"]] == [("A", 1), ("B", 9)]
    )


def test_a_bad_source_does_not_stop_the_others(cli):
    result = cli("form", "missing.krn", REEL, "--levels", 0)
    assert result.exit_code == 1
    assert "missing.krn" in result.stderr
    assert "AABB" in result.stdout
