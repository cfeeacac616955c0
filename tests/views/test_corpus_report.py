import pytest

from m21nets.views.corpus_report import corpus_report

HOSTILE = "</script><b>x</b>"


def piece(number, **fields):
    sizes = {"notes": number, "bars": 8, "parts": 1}
    return (
        {"path": "a.abc", "piece": number, "title": f"Tune {number}", "composer": ""}
        | sizes
        | fields
    )


def keyed(number, key, declared="", **fields):
    agrees = key == declared if declared else None
    return piece(
        number, key=key, probability=0.9, declared_key=declared, key_agrees=agrees, **fields
    )


@pytest.fixture
def show(visit, tmp_path):
    def write_and_open(pieces, errors=(), title="Tunes"):
        path = tmp_path / "index.html"
        path.write_text(corpus_report(pieces, errors, title=title), "utf-8")
        return visit(path)

    return write_and_open


def titles(page, section="pieces"):
    return page.locator(f"#{section} td:first-child").all_inner_texts()


def test_keys_are_counted_compared_and_chosen(show):
    page = show(
        [
            keyed(1, "Eb major", "Eb major"),
            keyed(2, "D# minor", "F# major"),
            keyed(3, "Eb dorian", composer="Dvořák"),
        ]
    )
    assert titles(page, "differences") == ["Tune 2"]
    assert "1 of 2 declared keys not matched" in page.inner_text("#summary")
    assert page.locator("#modes .name").all_inner_texts() == ["major", "minor", "dorian"]
    page.get_by_label("D♯ minor: 2 pieces").click()
    assert titles(page) == ["Tune 2", "Tune 3"]
    page.fill("#pieces input", "dvorak eb")
    assert titles(page) == ["Tune 3"]


def test_many_rows_are_sorted_whole_and_shown_a_page_at_a_time(show):
    page = show([keyed(number, "C major") for number in range(1, 20_001)])
    for _ in range(2):
        page.get_by_role("button", name="Notes").press("Enter")
    assert titles(page) == [f"Tune {20_000 - at}" for at in range(25)]
    page.click("#pieces .pager button:last-child")
    assert titles(page)[0] == "Tune 19975"
    page.get_by_role("button", name="Title").click()
    assert titles(page)[8:11] == ["Tune 9", "Tune 10", "Tune 11"]


def test_users_text_stays_text_and_keys_may_be_absent(show):
    errors = [{"path": HOSTILE, "piece": None, "error": HOSTILE}]
    page = show([piece(1, title=HOSTILE, path="caf\udce9.krn")], errors, HOSTILE)
    assert [page.title(), *titles(page), *titles(page, "errors")] == [HOSTILE] * 3
    assert not page.locator("b").count()
    assert page.is_hidden("#spread")


def test_an_empty_corpus_says_so(show):
    assert "No piece was analysed." in show([]).inner_text("#pieces")


def test_paths_lose_their_common_folder_and_stand_in_for_titles(show):
    page = show([piece(1, title="", path="/music/bach/a.krn"), piece(1, path="/music/bax/b.krn")])
    assert titles(page) == ["a.krn", "Tune 1"]
    assert page.locator("#pieces td:last-child").all_inner_texts() == ["bach/a.krn", "bax/b.krn"]
