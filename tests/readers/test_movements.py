import pickle

import pytest
from music21 import converter

import m21nets
from m21nets.errors import InputError
from m21nets.readers import files
from m21nets.readers.formats import musicxml as reader
from m21nets.readers.music21_corpus import corpus_path
from tests.readers.musescore_samples import bar, frame, mscx
from tests.readers.samples import (
    ADAGIO,
    FINAL,
    KERN_WORK,
    attributes,
    barline,
    direction,
    kern,
    musicxml,
    mxl,
    note,
    rows,
    work,
)

REPEAT = barline("right", '<bar-style>light-heavy</bar-style><repeat direction="backward"/>')
DA_CAPO = direction("D.C. al Fine")
FILES = {
    "a.musicxml": work().encode(),
    "b.mxl": mxl(work()),
    "c.xml": work(("1", "2", "X1", "1")).replace("UTF-8", "UTF-16").encode("utf-16"),
    "d.krn": KERN_WORK.encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_each_movement_is_a_piece_with_its_own_key_and_bars(tmp_path, name):
    (path := tmp_path / name).write_bytes(FILES[name])
    sent = pickle.loads(pickle.dumps(files.split(FILES[name], str(path))))
    for first, second in (
        m21nets.read_all(path),
        [portion.read() for portion in sent],
        m21nets.read_all(m21nets.read(path)),
        [m21nets.read(f"{path}#{number}") for number in (1, 2)],
    ):
        assert rows(first.select(1)) == [(0, 2, 67), (2, 2, 71)]
        assert rows(second.select(1), "onset", "pitch", "bar", "beat") == [
            (0, 69, 0, 3),
            (1, 74, 1, 1),
        ]
        assert (first.title, second.title) == ("Sonata: Movement 1", "Sonata: 2. Adagio")
        assert (str(first.declared_key), str(second.declared_key)) == ("G major", "D minor")
        assert (first.bar_count, second.bar_count, second.origin) == (2, 1, f"{path}#2")
        assert second.notation.clefs[0][:2] == ("C", 3)
        assert second.notation.barlines == (("final", 4),)
        assert (first.seconds(1), second.seconds(1)) == (0.5, 1.2)


def test_read_gives_the_whole(tmp_path):
    (path := tmp_path / "a.xml").write_text(work())
    whole = m21nets.read(path, part=1)
    assert (whole.title, [row[0] for row in rows(whole)]) == ("Sonata", [0, 2, 4, 5])
    assert [movement.time for movement in whole.notation.movements] == [0, 4]
    assert len(m21nets.read_all(whole.select(bars=1))) == 1
    with pytest.raises(InputError, match="no piece 3; choose from #1 to #2"):
        m21nets.read(f"{path}#3")


@pytest.mark.parametrize(
    ("change", "count"),
    [
        ({}, 2),
        ({"opening": ""}, 2),
        ({"closing": REPEAT}, 2),  # the dances of a suite
        ({"closing": REPEAT, "opening": ""}, 1),
        ({"opening": ADAGIO + direction("Var. 2")}, 1),
        ({"opening": direction("Trio")}, 1),
        ({"opening": direction("2. Strophe")}, 1),
        ({"opening": direction("Tema con variazioni")}, 2),
        ({"opening": direction("Menuetto and Trio")}, 2),
        ({"closing": REPEAT, "opening": direction("Sarabande")}, 2),
        ({"numbers": (1, 2, 3, 1), "opening": ""}, 2),  # its pickup counts on
        ({"numbers": (1, 2, 3, 4)}, 2),
        ({"numbers": (1, 2, 3, 4), "opening": direction("II.")}, 2),
        ({"numbers": (1, 2, 3, 4), "opening": direction("Più allegro")}, 1),
        ({"numbers": (1, 2, 3, 4), "closing": ""}, 1),
        ({"numbers": (1, 2, 3, 4), "closing": direction("Fine") + FINAL, "end": DA_CAPO}, 1),
        ({"closing": direction("Fine") + FINAL, "end": DA_CAPO}, 1),
        ({"closing": direction("Fine") + FINAL}, 2),
        ({"numbers": (1, 2, 0, 3), "opening": ""}, 1),
        ({"numbers": (1, 1, 1, 1), "closing": ""}, 1),
    ],
)
def test_what_counts_as_a_new_movement(tmp_path, change, count):
    (path := tmp_path / "a.xml").write_text(text := work(**change))
    assert len(m21nets.read_all(path)) == len(files.split(text.encode(), "a.xml")) == count
    assert len(m21nets.read_all(converter.parse(text, format="musicxml"))) == count


def test_repeats_that_are_written_out_are_no_movements():
    unfolded = KERN_WORK.replace("*clefC3", "*thru").encode()
    assert len(files.split(unfolded, "a.krn")) == 1


def test_a_passage_that_is_written_out_again_is_no_movement():
    score = converter.parse(musicxml([attributes() + note("C4", 4), note("D4", 4) + REPEAT]))
    unfolded = score.expandRepeats()
    assert [piece.note_names() for piece in m21nets.read_all(unfolded)] == [["C4", "D4"] * 2]


def titles(text, suffix):
    return [piece.title for piece in files.read_bytes(text.encode(), "a" + suffix)]


@pytest.mark.parametrize(
    ("title", "lengths", "closing", "count"),
    [
        ("String Quartet", (120, 100, 100), "", 3),
        ("Fantasia", (120, 100, 100), "", 1),
        ("String Quartet: I. Allegro", (120, 100, 100), "", 1),
        ("String Quartet", (10, 210, 100), "", 1),  # a slow introduction, and a change of metre
        ("String Quartet", (120, 100, 100), "<bar-style>light-light</bar-style>", 1),
    ],
)
def test_a_whole_work_may_have_lost_its_final_barlines(title, lengths, closing, count):
    bars = []
    for length, tempo in zip(lengths, ("Allegro", "Adagio", "Presto"), strict=True):
        bars += [attributes() + direction(tempo) + note("C4", 4), *[note("D4", 4)] * (length - 2)]
        bars.append(note("C4", 4) + barline("right", closing))
    found = titles(musicxml(bars, head=f"<movement-title>{title}</movement-title>"), ".xml")
    assert len(found) == count
    assert found[-1] == (title if count == 1 else "String Quartet: 3. Presto")


def test_the_movements_of_a_real_quartet():
    movements = m21nets.read_all("corpus:beethoven/opus74")
    assert [piece.bar_count for piece in movements[:2]] == [262, 169]
    assert movements[3].title == "String Quartet: 4. Allegretto con Variazioni"


def test_the_head_of_a_file_may_name_its_first_movement():
    text = work().replace("</work>", "</work><movement-title>I. Allegro</movement-title>")
    assert titles(text, ".xml") == ["Sonata: I. Allegro", "Sonata: 2. Adagio"]


def test_a_later_page_may_have_the_title_of_its_movement_below_a_running_head():
    credits = "".join(
        f'<credit page="{page}"><credit-words justify="center">{text}</credit-words></credit>'
        for page, text in [(1, "Sonata"), (2, "Sonata"), (2, "The Hunt")]
    )
    text = work(opening='<print new-page="yes"/>').replace("</work>", f"</work>{credits}")
    assert titles(text, ".xml") == ["Sonata: Movement 1", "Sonata: 2. The Hunt"]
    assert titles(text.replace("The Hunt", "Variation I"), ".xml") == ["Sonata"]


def test_kern_may_count_on_after_a_final_barline():
    text = "!!!OTL: Suite; !!!OMD: Allemande; **kern; =1; 1c; ==; !!!OMD: {}; =2; 1d; ==; *-"
    assert titles(kern(text.format("Gigue")), ".krn") == ["Suite: 1. Allemande", "Suite: 2. Gigue"]
    assert titles(kern(text.format("Double")), ".krn") == ["Suite"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [("Trio", ["The Mill"]), ("Var. 1", ["The Mill"]), ("The Ferry", ["The Mill", "The Ferry"])],
)
def test_what_follows_a_section_break(second, expected):
    section_break = "<LayoutBreak><subtype>section</subtype></LayoutBreak>"
    staff = [frame(title="The Mill"), bar("C4/1", more=section_break)]
    assert titles(mscx([*staff, frame(title=second), bar("D4/1")]), ".mscx") == expected


def test_a_file_with_no_sign_of_movements_is_split_without_parsing(monkeypatch):
    monkeypatch.delattr(reader, "read")
    assert len(files.split(mxl(work((1, 2, 3, 4), closing=REPEAT)), "b.mxl")) == 1


def test_a_file_that_only_might_hold_movements_is_parsed_once(monkeypatch):
    parsed, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda content: parsed.append(content) or read(content))
    monkeypatch.setattr(reader, "count_movements", lambda content: None)
    path = corpus_path("bach/bwv66.6")
    (portion,) = files.split(path.read_bytes(), "doubtful.mxl")
    piece = portion.read()
    assert (len(piece), piece.origin, len(parsed)) == (163, "doubtful.mxl", 1)


def test_commands_take_each_movement(cli, tmp_path):
    (path := tmp_path / "a.xml").write_text(work())
    lines = cli("notes", path, "--part", "1").stdout.splitlines()
    column = lines[0].split(",").index("piece")
    assert [line.split(",")[column] for line in lines[1:]] == ["1", "1", "2", "2"]
