import os
import re
import shlex
import shutil
import subprocess
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from m21nets.views import corpus_report
from m21nets.views.corpus_report import shell_word, write_corpus_report

HOSTILE = "</script><b>x</b>"
ROWS = "#pieces tr.opens"


def piece(number, key=None, declared="", **fields):
    row = {"id": number, "path": "a.abc", "piece": number, "source": f"a.abc#{number}"}
    row |= {"title": f"Tune {number}", "composer": "", "notes": number, "bars": 8, "parts": 1}
    return row | {"key": key, "probability": key and 0.9, "declared_key": declared} | fields


def tunes(count, **fields):
    return (piece(number, "C major", **fields) for number in range(1, count + 1))


@pytest.fixture
def show(visit, tmp_path):
    def write_and_open(pieces, errors=(), passed_over=(), sources=("tunes",), phone=False, **more):
        with (path := tmp_path / "report.html").open("w", encoding="utf-8") as file:
            write_corpus_report(file, pieces, errors, passed_over, sources=sources, **more)
        return visit(path, phone=phone)

    return write_and_open


def titles(page, section="pieces"):
    return page.locator(f"#{section} td:first-child").all_text_contents()


def numbers(page):
    return [int(title.split()[-1]) for title in titles(page)]


def chips(page):
    return [text.removesuffix(" ×") for text in page.locator("#filters .chip").all_inner_texts()]


def test_keys_filter_exactly_however_they_are_typed(show):
    keys = ["Eb major", "E major", "Bb major", "Eb minor", "D# minor", "A minor", "A dorian"]
    rows = [piece(n, key, "Eb major", composer="Liebe") for n, key in enumerate(keys, 1)]
    page = show([*rows, piece(8, "C minor", title="Not in Eb major 8")])
    for query, expected in {
        "Eb major": [1],
        "e♭ MAJOR": [1],
        "E-flat maj": [1],
        "E major": [2],
        "bb major": [3],
        "d sharp minor": [5],
        "liebe A aeolian": [6],
        "F# major": [],
        "dorian": [7],
        '"in Eb major"': [8],
    }.items():
        page.fill("#search", query)
        assert numbers(page) == expected, query
    assert page.get_by_label("A minor: 0 pieces").is_disabled()
    page.fill("#search", "")
    for label, expected in {"A minor": [6], "A dorian": [7], "D♯ minor": [5]}.items():
        page.get_by_label(f"{label}: 1 piece", exact=True).click()
        assert numbers(page) == expected


def test_titles_match_whatever_the_apostrophe_or_accents(show):
    names = ["O’Neill’s", "O'Neill's", "Dvořák", "Straße", "Wiegenlied", "BWV66.6", "Øy", "茉莉花"]
    page = show(piece(n, title=f"{name} {n}") for n, name in enumerate(names, 1))
    for query, expected in {
        "o'neill's": [1, 2],
        "O’NEILLS": [1, 2],
        "dvorak": [3],
        "Dvor\u030cák": [3],
        "strasse": [4],
        "lied": [5],
        "bwv 66": [6],
        "oy": [7],
        "莉": [8],
        "ie": [],
    }.items():
        page.fill("#search", query)
        assert numbers(page) == expected, query


def test_filters_combine_are_shown_and_can_be_cleared(show):
    page = show(
        [
            piece(1, "A minor", "A dorian", form="binary", composer="Anon"),
            piece(2, "A minor", "C major", form="binary", composer="Anon"),
            piece(3, "A minor", "A major", form="rondo"),
            piece(4, "D# minor", "Eb minor", form="binary"),
            piece(5, "G major", "G mixolydian"),
            piece(6, "G major"),
        ]
    )
    assert page.locator("#agreement .count").all_inner_texts() == ["1", "3", "1", "1"]
    assert page.locator(".difference").all_inner_texts() == [
        f"another {what}" for what in ("mode", "tonic", "mode", "mode")
    ]
    page.get_by_label("Same tonic, another mode: 3 pieces").click()
    page.get_by_label("A minor: 2 pieces").click()
    assert numbers(page) == [1, 3]
    page.fill("#search", "anon")
    page.get_by_label("binary: 1 piece").click()
    assert numbers(page) == [1]
    assert chips(page) == [
        *("Declared: Same tonic, another mode", "Key: A minor", "Form: binary", "Text: anon")
    ]
    page.get_by_label("Remove the filter Declared").click()
    assert numbers(page) == [1, 2]
    page.get_by_text("Clear all").click()
    assert (numbers(page), chips(page), page.input_value("#search")) == ([*range(1, 7)], [], "")


def test_a_row_opens_on_its_evidence_and_leads_to_its_neighbours(show):
    span = {"key": "Eb major", "start": 0, "end": 8, "bar": 1}
    evidence = {
        "alternatives": [{"key": "C minor", "probability": 0.08}],
        "tables": {
            "local_keys": [span, span | {"key": "Bb major", "metred": False, "seconds": 12.2}],
            "motifs": [
                {"motif": 1, "label": "Eb4 G4", "role": "subject", "bar": bar, "kind": kind}
                for bar, kind in ((2, "exact"), (6, "tonal answer"), (9, "transposed"))
            ],
            "form": [span | {"level": level, "label": "A", "role": "trio"} for level in (1, 2)],
        },
        "nearest": [(60, 0.75)],
    }
    rows = [piece(1, "Eb major", **evidence), *list(tunes(70))[1:]]
    page = show(rows, options=["--method", "krumhansl"])
    page.fill("#search", "Eb major")
    page.locator(f"{ROWS} button").press("Enter")
    assert page.locator(".rivals li").all_inner_texts() == ["E♭ major 90%", "C minor 8%"]
    assert page.inner_text(".local-keys p") == "E♭ major, B♭ major (12 s)"
    motif = "E♭4 G4 (subject) 3 occurrences: 2 exact, 1 varied; from bar 2"
    assert page.text_content(".motifs li") == motif
    assert page.inner_text(".form p") == "trio (bar 1)"
    command = "m21nets analyze 'a.abc#1' --method krumhansl -o piece-1"
    assert page.inner_text(".command code") == command
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Copy").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == command

    page.click(".nearest button")
    assert page.inner_text("tr.open td") == "Tune 60"
    page.go_back()
    assert (page.inner_text("tr.open td"), chips(page)) == ("Tune 1", ["Key: E♭ major"])


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_reads_any_name_back_as_it_is():
    names = ["a b", "it's", '"q"', "$HOME `x` !1", "a#2", "*[x]", "a\\b", "é\n'", "caf\udce9.krn"]
    script = "printf '%s\\0' " + " ".join(map(shell_word, names))
    output = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert os.fsdecode(output).split("\0")[:-1] == names


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_a_name_stays_one_word(name):
    assert shlex.split(shell_word(name)) == [name]


def test_powershell_gets_its_own_quotation_marks():
    words = map(corpus_report._powershell_word, [r"C:\a\b.krn", "O'Neill’s $1.abc#2"])
    assert list(words) == [r"C:\a\b.krn", "'O''Neill’’s $1.abc#2'"]


def test_paging_keeps_the_place(show):
    page = show(tunes(70))
    above, below = page.locator("#pieces .pager").all()
    below.get_by_text("Next").click()
    assert numbers(page)[0] == 26
    assert 0 < page.locator(ROWS).first.bounding_box()["y"] < 450
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    assert above.get_by_role("status").inner_text() == "51 to 70 of 70"
    assert page.evaluate("document.activeElement.textContent") == "Next"

    for _ in range(2):
        page.get_by_role("button", name="Notes").click()
    above.get_by_label("Page").fill("2")
    page.keyboard.press("Enter")
    page.get_by_text("Tune 30").click()
    page.reload()
    assert page.locator(f"{ROWS} td").first.inner_text() == "Tune 45"
    assert page.inner_text("tr.open td") == "Tune 30"
    page.fill("#search", "tune")
    assert page.inner_text("tr.open td") == "Tune 30"


def test_every_listed_row_is_printed(show, printed):
    rows = [piece(n, "C major" if n % 4 else "G major", composer="x" * 300) for n in range(1, 81)]
    page = show(rows, passed_over=[f"note{n}.txt" for n in range(30)])
    page.fill("#search", "C major")
    text = printed(page)
    assert re.findall(r"Tune (\d+)", text) == [str(n) for n in range(1, 81) if n % 4]
    assert "Key: C major" in text
    assert all("Prob." in sheet for sheet in text.split("\f") if "Tune" in sheet)
    assert len(re.findall(r"note\d+\.txt", text)) == 30
    assert page.locator(ROWS).count() == 25


@pytest.mark.parametrize("count", [5, 50])
def test_every_source_is_named_at_the_top(show, count):
    sources = [f"folder {number}" for number in range(count)]
    page = show(tunes(1), sources=sources)
    assert re.findall(r"folder \d+", page.inner_text("main")) == sources


@pytest.mark.parametrize("phone", [False, True])
def test_long_text_leaves_the_key_in_sight(show, phone):
    long = {"composer": "Wolfgang" * 40, "title": "Sonata" * 30, "path": "folder/" * 30 + "a.krn"}
    rows = [piece(1, "Bb mixolydian", "F# mixolydian", form="minuet and trio", family=1, **long)]
    page = show([*rows, piece(2, "C major")], phone=phone)
    page.locator(ROWS).first.click()
    width = page.viewport_size["width"]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.eval_on_selector("#pieces .table", "box => box.scrollWidth == box.clientWidth")
    shown = page.locator("#pieces th:visible").all_inner_texts()
    assert shown[:4] == ["Title", "Key", "Prob.", "Declared"]
    assert long["composer"] in page.inner_text(".facts")


def test_families_errors_and_files_passed_over_are_listed(show):
    rows = [piece(n, family=family) for n, family in enumerate([1, 2, 1, 3, 2, 2], 1)]
    errors = [{"path": "a.abc", "piece": 7, "error": "a.abc#7: no notes"}]
    page = show(rows, errors, ["cover.jpg"])
    summary = "6 pieces · 21 notes · 2 families · 1 error · 1 file passed over"
    assert page.inner_text("#summary") == summary
    assert page.locator("#errors td").all_inner_texts() == ["a.abc#7", "no notes"]
    assert titles(page, "passed-over") == ["cover.jpg"]
    page.locator("#families td button").first.click()
    assert (numbers(page), chips(page)) == ([2, 5, 6], ["Family: 2"])


def test_twenty_thousand_rows_are_sorted_whole_and_shown_a_page_at_a_time(show):
    page = show(tunes(20_000))
    for _ in range(2):
        page.get_by_role("button", name="Notes").press("Enter")
    assert numbers(page) == [20_000 - at for at in range(25)]
    page.get_by_role("button", name="Title").click()
    assert numbers(page)[8:11] == [9, 10, 11]
    assert page.evaluate("document.querySelectorAll('*').length") < 1000


def test_no_piece_is_kept_while_the_page_is_written(tmp_path):
    def peak(count):
        with (tmp_path / "report.html").open("w", encoding="utf-8") as file:
            tracemalloc.start()
            write_corpus_report(file, tunes(count), (), (), sources=["tunes"])
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(3000) < 1.2 * peak(300)


def test_users_text_stays_text_and_keys_may_be_absent(show):
    errors = [{"path": HOSTILE, "piece": 1, "error": HOSTILE}]
    row = piece(1, title=HOSTILE, path="caf\udce9.krn", source=f"-{HOSTILE}")
    page = show([row], errors, [HOSTILE], [HOSTILE])
    listed = [titles(page, section)[0] for section in ("pieces", "errors", "passed-over")]
    assert [page.title(), *listed] == [HOSTILE] * 4
    page.click(ROWS)
    assert shlex.split(page.inner_text(".command code"))[2] == f"./-{HOSTILE}"
    assert not page.locator("b").count()
    assert page.is_hidden("#keys")


def test_an_empty_corpus_says_so(show):
    assert "No piece was analysed." in show([]).inner_text("#pieces")


def test_paths_lose_their_common_folder_and_stand_in_for_titles(show):
    page = show([piece(1, title="", path="/music/bach/a.krn"), piece(1, path="/music/bax/b.krn")])
    assert titles(page) == ["a.krn", "Tune 1"]
    assert page.locator("#pieces td:last-child").all_inner_texts() == ["bach/a.krn", "bax/b.krn"]
