from corpus_scripts.studies import tune_families

JIG = "DFA dAF|GBd gdB|AFD E2F|GFE D3|DFA dAF|GBd g2e|fdA Bce|d3 D3|"
AIR = "A3 B2A|F3 E3|D2E F2A|B6|d3 c2B|A3 F3|E2F E2D|D6|"


def test_the_study_finds_a_tune_under_two_titles(tmp_path, capsys):
    books = {"north": [("One", JIG), ("Air", AIR)], "south": [("Two", JIG.replace("E2F", "EGF"))]}
    (tmp_path / "books").mkdir()
    for name, tunes in books.items():
        text = "\n".join(f"X:1\nT:{title}\nM:6/8\nL:1/8\nK:D\n{music}\n" for title, music in tunes)
        (tmp_path / "books" / f"{name}.abc").write_text(text)
    tune_families.main(tmp_path / "out", tmp_path / "books")
    printed = capsys.readouterr().out
    assert "2 of 3 tunes have a variant.\nFamilies: 1; in several books: 1." in printed
    assert "D4 F#4 A4 D5" in printed
    assert (tmp_path / "out/families.png").stat().st_size
