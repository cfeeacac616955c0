import pytest

import m21nets
from m21nets.errors import ReadError
from tests.readers.samples import DCML, piece_of, rows


def without(*names):
    table = [line.split("\t") for line in DCML.splitlines()]
    kept = [index for index, name in enumerate(table[0]) if name not in names]
    return "\n".join("\t".join(row[index] for index in kept) for row in table)


@pytest.mark.parametrize(
    "text",
    [
        DCML,
        without("quarterbeats_all_endings"),
        without("quarterbeats", "quarterbeats_all_endings"),
        "\n" + DCML.upper().replace("\n", "\n\t\t\n"),
    ],
    ids=["whole", "older", "oldest", "spreadsheet"],
)
def test_every_column_of_the_table(text):
    piece = piece_of(text, ".tsv")
    assert rows(piece, "onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat") == [
        (0, 1, 67, 1, 1, 1, 0, 3),
        (1, 0, 74, 2, 1, 1, 1, 1),
        (1, 3, 51, -3, 2, 1, 1, 1),
        (1, 3, 72, 0, 1, 1, 1, 1),
        (7, 2, 71, 5, 1, 1, 3, 1),
        (10, 3, 72, 0, 1, 2, 3, 1),
    ]
    assert piece.bars[["start", "number"]].tolist() == [(0, 0), (1, 1), (4, 2), (7, 3), (10, 3)]


def test_a_header_alone_is_an_empty_table():
    assert len(piece_of(DCML.splitlines()[0], ".tsv")) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DCML[:-8], "line 8: 10 fields for 13 columns"),
        (DCML.replace("3/4", "04-Mar"), "line 3: the column duration cannot hold '04-Mar'"),
        (without("midi"), "not a DCML notes table.*midi"),
        (DCML.replace("quarterbeats\t", "mc_playthrough\t"), "unfolds repeats"),
    ],
    ids=["cut off", "dates", "other table", "unfolded"],
)
def test_refusals_name_the_file_and_place(text, message):
    with pytest.raises(ReadError, match=f"sample.tsv.*{message}"):
        piece_of(text, ".tsv")


def test_a_table_as_a_spreadsheet_saves_it():
    saved = "Sonata;;\n\n" + DCML.replace("\t", ";").replace(";-3;", ";−3;")
    piece, clean = piece_of(saved.encode("utf-16"), ".tsv"), piece_of(DCML, ".tsv")
    assert rows(piece, "onset", "pitch", "tpc") == rows(clean, "onset", "pitch", "tpc")


MEASURES = """mc,keysig,barline,repeats,markers,jump_bwd
1,-3,,firstMeasure,,
2,-3,,startend,fine,
3,-3,double,,,
4,0,,,,
5,0,,lastMeasure,,start
""".replace(",", "\t")


@pytest.mark.parametrize("folder", ["notes", "measures"])
def test_repeats_and_signatures_come_from_the_table_of_measures(tmp_path, folder):
    for name in ("notes", "measures"):
        (tmp_path / name).mkdir()
    (path := tmp_path / "notes" / "a.notes.tsv").write_text(DCML)
    (measures := tmp_path / folder / "a.measures.tsv").write_text(MEASURES)
    notation = m21nets.read(path, part=2).notation
    assert notation.barlines == (("repeat start", 1), ("repeat end", 4), ("double", 7))
    assert notation.signatures == ((-3, 2, 0), (0, 2, 7))
    assert notation.words == (("Fine", 4), ("D.C.", 13))
    measures.write_text(MEASURES.replace("-3", "three"))
    with pytest.raises(ReadError, match="table of measures, line 2: the column keysig"):
        m21nets.read(path)
