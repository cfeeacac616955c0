import pickle

import pytest
from music21 import converter

import m21nets
from m21nets.errors import InputError
from m21nets.readers import files
from m21nets.readers.formats import musicxml as reader
from tests.readers.samples import (
    ADAGIO,
    KERN_WORK,
    barline,
    direction,
    mxl,
    rows,
    work,
)

REPEAT = barline("right", '<bar-style>light-heavy</bar-style><repeat direction="backward"/>')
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
        ({"numbers": (1, 2, 3, 4)}, 1),
        ({"numbers": (1, 2, 0, 3)}, 1),
        ({"numbers": (1, 1, 1, 1)}, 1),
    ],
)
def test_what_counts_as_a_new_movement(tmp_path, change, count):
    (path := tmp_path / "a.xml").write_text(text := work(**change))
    assert len(m21nets.read_all(path)) == len(files.split(text.encode(), "a.xml")) == count
    assert len(m21nets.read_all(converter.parse(text, format="musicxml"))) == count


def test_repeats_that_are_written_out_are_no_movements():
    unfolded = KERN_WORK.replace("*clefC3", "*thru").encode()
    assert len(files.split(unfolded, "a.krn")) == 1


def test_splitting_does_not_parse(monkeypatch):
    monkeypatch.delattr(reader, "read")
    assert [portion.movement for portion in files.split(FILES["b.mxl"], "b.mxl")] == [1, 2]


def test_commands_take_each_movement(cli, tmp_path):
    (path := tmp_path / "a.xml").write_text(work())
    lines = cli("notes", path, "--part", "1").stdout.splitlines()
    column = lines[0].split(",").index("piece")
    assert [line.split(",")[column] for line in lines[1:]] == ["1", "1", "2", "2"]
