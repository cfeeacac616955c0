import pandas as pd

from m21nets.export.tables import csv_file


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    titles = ["=1+1", " @x", "-2", 'Dvořák, "1"\r2', "a\0b"]
    with csv_file(tmp_path / "t.csv", ["title", "onset"]) as write:
        for title in titles:
            write([title, -0.5])
    table = pd.read_csv(tmp_path / "t.csv")
    assert table["title"].tolist() == ["'=1+1", "' @x", "'-2", 'Dvořák, "1"\n2', "ab"]
    assert table["onset"].tolist() == [-0.5] * 5
