"""The page that a real run writes agrees with its CSV files, and its commands work."""

import csv
import json
import shlex
import zipfile
from collections import Counter

import pytest

import m21nets
from m21nets.score.key import Key
from m21nets.views.text import with_signs
from tests.readers.test_movements import KERN_WORK

REEL = "|:GABG dBGB|cBAG FADF|GABG dBGB|cAFA G4:|\n|:g2dg fgaf|gfed cAFA|g2dg fgaf|gedF G4:|"
AIR = "|:A2AB c2BA|G2GA B2AG|A2AB cdef|gedB A4:|\n|:e2a2 agef|g2fg edBd|e2a2 agef|gedB A4:|"
TUNES = [
    ("O’Neill’s", "G", REEL),
    ("O'Neill's, another way", "Em", REEL.replace("g2dg", "gfdg")),
    ("Róisín", "Ador", AIR),
    ("Called major", "G", AIR),
    ("Called minor", "Gm ^f =B =e", REEL),
]
SOURCES = ["my music", "old tunes.zip", "corpus:bach/bwv66.6", "corpus:bach/bwv1.6"]


def abc(tunes):
    head = "X:{}\nT:{}\nM:4/4\nL:1/8\nK:{}\n{}\n"
    return "\n".join(head.format(number, *tune) for number, tune in enumerate(tunes, 1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("run")
    (music := root / "my music").mkdir()
    (music / "Ryan's [best] $book.abc").write_text(abc(TUNES), "utf-8")
    (music / "two movements.krn").write_text(KERN_WORK)
    (music / "broken.krn").write_text("no music")
    (music / "notes.txt").write_text("to practise")
    with zipfile.ZipFile(root / "old tunes.zip", "w") as archive:
        archive.writestr("inner folder/two.abc", abc(TUNES[1:3]))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        m21nets.analyze_corpus(SOURCES, "out", jobs=1, progress=False)
    return root


@pytest.fixture
def page(folder, visit):
    return visit(folder / "out/report.html")


@pytest.fixture
def table(folder):
    def read(name):
        with (folder / f"out/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read


def agreement(row):
    if not row["declared_key"]:
        return "None declared"
    if row["key_agrees"] == "True":
        return "The same key"
    same_tonic = Key.parse(row["key"]).tonic_pc == Key.parse(row["declared_key"]).tonic_pc
    return "Same tonic, another mode" if same_tonic else "Another tonic"


def test_every_bar_counts_and_lists_its_rows_of_the_csv(page, table):
    pieces = table("pieces")
    assert len(set(map(agreement, pieces))) >= 3
    facets = [
        lambda row: with_signs(row["key"]),
        lambda row: row["mode"],
        lambda row: row["form"] or "no named form",
        agreement,
    ]
    expected = Counter(value_of(row) for row in pieces for value_of in facets)
    listed = {}
    for label in page.eval_on_selector_all(".charts :enabled", "all => all.map(b => b.ariaLabel)"):
        name, announced = label.split(": ")
        page.get_by_label(label, exact=True).click()
        listed[name] = page.locator("tr.opens").count()
        assert listed[name] == int(announced.split()[0])
        page.get_by_text("Clear all").click()
    assert listed == expected


def test_the_summary_counts_the_rows_of_the_csv_files(page, table):
    pieces = table("pieces")
    sizes = [size for size in Counter(row["family"] for row in pieces).values() if size > 1]
    assert page.inner_text("h1") == ", ".join(SOURCES)
    counts = [
        int(fact.split()[0].replace(",", "")) for fact in page.inner_text("#summary").split("·")
    ]
    notes = sum(int(row["notes"]) for row in pieces)
    assert counts == [
        len(pieces),
        notes,
        len(sizes),
        len(table("errors")),
        len(table("passed_over")),
    ]
    shown = page.locator("#families td.number").all_inner_texts()
    assert list(map(int, shown)) == sorted(sizes, reverse=True)


def test_each_row_has_its_evidence_and_a_command_that_works(page, table, folder, cli, monkeypatch):
    monkeypatch.chdir(folder)
    assert sum(row["path"].endswith("two movements.krn") for row in table("pieces")) == 2
    for at, row in enumerate(table("pieces")):
        page.locator("tr.opens").nth(at).click()
        spans, motifs = (
            [each for each in table(name) if each["id"] == row["id"]]
            for name in ("local_keys", "motifs")
        )
        assert page.locator(".local-keys .band span").count() == len(spans)
        counts = [
            int(text.split()[0]) for text in page.locator(".motifs .remark").all_inner_texts()
        ]
        assert counts == list(Counter(each["motif"] for each in motifs).values())[:5]

        _, *words = shlex.split(page.inner_text(".command code"))
        assert cli(*words, "--no-engrave").exit_code == 0
        found = json.loads((folder / words[-1] / "analysis.json").read_text("utf-8"))
        assert [str(found[name]) for name in ("title", "notes", "key")] == [
            row[name] for name in ("title", "notes", "key")
        ]
