import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets import M21NetsError
from m21nets.readers.files import read_bytes
from tests.readers.musescore_samples import (
    IN_B_FLAT,
    MSCX2,
    MSCX4,
    TRIPLET,
    bar,
    frame,
    line,
    mscx,
    mscz,
    old_bar,
    part,
    time,
)
from tests.readers.samples import piece_of, rows

SECTION_BREAK = "<LayoutBreak><subtype>section</subtype>{}</LayoutBreak>".format
TABLATURE = '<StaffType group="tablature"/>'


def read(*staves, **options):
    return piece_of(mscx(*staves, **options), ".mscx")


@pytest.mark.parametrize(("data", "suffix"), [(MSCX4, ".mscx"), (mscz(MSCX4), ".mscz")], ids="xz")
def test_the_sample_has_its_notes_parts_and_notation(data, suffix):
    piece = piece_of(data, suffix)
    clarinet = piece.select(part="Clarinet")
    assert clarinet.note_names() == ["A4", "D5", "E5", "F5", "G5"]
    assert clarinet.notes["duration"] == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 2])
    assert rows(piece.select(part="Piano"), "onset", "pitch", "staff") == [
        *[(1, 50, 2), (1, 74, 1), (1, 77, 1), (2, 57, 1), (2, 64, 1)],
        *[(3, 74, 1), (3, 77, 1), (4, 64, 1)],
    ]
    assert (piece.title, piece.composer, str(piece.declared_key)) == ("Duet", "Nobody", "D minor")
    assert piece.bars["number"].tolist() == [0, 1, 2]
    notation = piece.notation
    assert [(c.sign, c.line, c.time) for c in notation.clefs if c.staff == 2] == [
        ("F", 4, 0),
        ("C", 3, 2),
    ]
    assert notation.signatures == ((-1, 1, 0), (-1, 2, 0))
    assert notation.barlines == (("repeat start", 1), ("repeat end", 5))
    assert (notation.endings, notation.fermatas) == ((("1", 5, 3),), ((1, 1, 4),))
    assert notation.tempos == ((90, "Andante", 1),)
    assert [chord.text for chord in notation.chord_symbols] == ["Dm7"]


def test_musescore_2_joins_by_ids_and_jumps_by_ticks():
    piece = piece_of(MSCX2, ".mscx")
    assert rows(piece, "onset", "duration", "pitch", "voice") == [
        *[(0, 1, 50, 1), (1, 2, 64, 1), (3, 0.333333, 57, 2), (3, 1, 66, 1)],
        *[(3.333333, 0.333333, 57, 2), (3.666667, 0.333333, 57, 2)],
    ]
    assert (piece.notation.endings, piece.notation.fermatas) == ((("2", 4, 2),), ((1, 1, 3),))


def test_tuplets_nest_in_both_forms():
    new = f"<Tuplet>{TRIPLET}</Tuplet> C4/1 <Tuplet>{TRIPLET}</Tuplet> {'C4/4 ' * 3}"
    old = (
        f'<Tuplet id="1">{TRIPLET}</Tuplet> C4/1[<Tuplet>1</Tuplet>]'
        f'<Tuplet id="2"><Tuplet>1</Tuplet>{TRIPLET}</Tuplet> {"C4/4[<Tuplet>2</Tuplet>] " * 3}'
    )
    for first in (bar(new + "<endTuplet/><endTuplet/>"), old_bar(old)):
        onsets = read([first, bar("D4/1")]).notes["onset"]
        assert onsets == pytest.approx([0, 24 / 9, 28 / 9, 32 / 9, 4])


def test_grace_notes_tremolos_and_gaps():
    graces = "C4/8[<acciaccatura/>] D4/16[<grace16after/>] E4/2"
    tremolo = " F4/2[<duration>1/4</duration>] A4/2[<duration>1/4</duration>]"
    piece = read([bar(graces + tremolo, "<location><fractions>3/4</fractions></location> C3/4")])
    assert rows(piece) == [(0, 0, 60), (0, 2, 64), (2, 0, 62), (2, 1, 65), (3, 1, 48), (3, 1, 69)]


def test_a_staff_with_a_metre_of_its_own_keeps_in_step():
    stretched = time(2, 4, "<stretchN>2</stretchN><stretchD>3</stretchD>")
    piece = read([bar(stretched + "C5/4 D5/4"), bar("E5/2")], [bar(time(3, 4) + "C3/2.")])
    assert rows(piece) == [(0, 1.5, 72), (0, 3, 48), (1.5, 1.5, 74), (3, 3, 76)]
    assert piece.bars["numerator"].tolist() == [3, 3]


def test_only_what_sounds_counts():
    notes = (
        "C4/4{<visible>0</visible>} B4/4{<head>slash</head>} D4/4[<small>1</small>]{<play>0</play>}"
    )
    printed = " E4/8{<small>1</small>} F4/8{<play>0</play>}"
    drums = part("Drums", '<StaffType group="percussion"/>')
    extracted = mscx([bar("G5/1")]).partition(">")[2].removesuffix("</museScore>")
    piece = read([bar(notes + printed)], [bar("D2/1")], parts=part() + drums, tail=extracted)
    assert piece.note_names() == ["E4", "F4"]


@pytest.mark.parametrize(
    "staves",
    [
        ("<linkedTo>2</linkedTo>", "<linkedTo>1</linkedTo>"),
        ("<eid>x</eid>", "<eid>y</eid><linkedTo>x</linkedTo>" + TABLATURE),
        (TABLATURE, "<linkedTo>1</linkedTo>"),
        ("", TABLATURE),
    ],
)
def test_a_linked_staff_or_a_copy_in_tablature_sounds_once(staves):
    music = [bar("E3/2 G3/2")]
    assert read(music, music, parts=part("Guitar", *staves)).note_names() == ["E3", "G3"]


def test_a_tablature_by_itself_counts():
    assert read([bar("E3/1")], parts=part("Guitar", TABLATURE)).note_names() == ["E3"]


@pytest.mark.parametrize(("size", "holder"), [(2, 1), (4, 2)])
def test_a_repeat_of_several_bars_is_written_out(size, holder):
    names = ["C4", "D4", "E4", "F4"][:size]
    sign = f"<MeasureRepeat><subtype>{size}</subtype></MeasureRepeat>"
    group = [
        bar(sign if n == holder else "r/1", more=f"<measureRepeatCount>{n}</measureRepeatCount>")
        for n in range(1, size + 1)
    ]
    piece = read([*(bar(f"{name}/1") for name in names), *group, bar("<RepeatMeasure/>")])
    assert piece.note_names() == [*names, *names, names[-1]]


def test_a_rest_of_several_bars_adds_none():
    shown = bar("r/1", more="<multiMeasureRest>2</multiMeasureRest>", head=' len="8/4"')
    last = bar("C4/1", more="<noOffset>10</noOffset>")
    assert rows(read([bar("r/1"), shown, bar("r/1"), last]), "onset", "bar") == [(8, 13)]


def test_an_ottava_reaches_into_later_bars_and_stays_on_its_staff():
    ottava = line("Ottava", "<subtype>15ma</subtype>", 1, "-1/4")
    piece = read([bar(f"C4/2 {ottava} D4/2"), bar("E4/4 F4/4")], [bar("r/2 C3/2")])
    assert piece.note_names() == ["C4", "C3", "D6", "E6", "F4"]


@pytest.mark.parametrize(("concert", "sharps", "root"), [(0, 0, "C"), (1, 2, "D")])
def test_signatures_and_chord_symbols_are_saved_as_they_are_shown(concert, sharps, root):
    signs = "<KeySig><accidental>2</accidental></KeySig><Harmony><root>16</root></Harmony>"
    style = f"<Style><concertPitch>{concert}</concertPitch></Style>"
    staff, trumpet = [bar(signs + " C4/1{<tpc2>16</tpc2>}")], part("Trumpet", instrument=IN_B_FLAT)
    packed = mscz(mscx(staff, parts=trumpet), f"<museScore>{style}</museScore>")
    for piece in (read(staff, parts=trumpet, head=style), piece_of(packed, ".mscz")):
        assert piece.note_names() == ["C4"]
        assert piece.notation.signatures[0].sharps == sharps
        assert piece.notation.chord_symbols[0].text == root


def test_chord_symbols_and_words():
    signs = (
        "<FretDiagram><Harmony><root>15</root><name>7</name><base>19</base></Harmony></FretDiagram>"
        " r/4 <Harmony><name>N.C.</name></Harmony> r/4"
        " <Harmony><harmonyType>1</harmonyType><name>bVI</name></Harmony>"
        "<StaffText><text><b>Trio</b></text></StaffText> C4/2"
    )
    notation = read([bar(signs, more="<Jump><text>D.C.</text></Jump>")]).notation
    assert [(c.text, c.time) for c in notation.chord_symbols] == [("G7/B", 0), ("N.C.", 1)]
    assert notation.words == (("Trio", 2), ("D.C.", 4))


def test_section_breaks_that_restart_the_numbering_part_movements(tmp_path):
    staff = [
        frame(title="Sonatina", subtitle="Allegro"),
        bar("C4/1", more=SECTION_BREAK("<startWithMeasureOne>0</startWithMeasureOne>")),
        bar("D4/1", more=SECTION_BREAK("")),
        bar("E4/1", more="<noOffset>2</noOffset>"),
        f"<VBox>{SECTION_BREAK('')}</VBox>",
        frame(title="Minuet"),
        bar(time(3, 4) + "F4/2.", more=SECTION_BREAK("")),
    ]
    (path := tmp_path / "a.mscz").write_bytes(mscz(mscx(staff)))
    first, second = m21nets.read_all(path)
    assert (first.title, second.title) == ("Sonatina: Allegro", "Sonatina: Minuet")
    assert rows(first, "bar", "pitch") == [(1, 60), (2, 62), (3, 64)]
    assert rows(second, "onset", "bar") == [(0, 1)]
    assert len(m21nets.read(path)) == 4


def test_the_title_names_the_song_and_ignores_placeholders():
    tags = '<metaTag name="workTitle">{}</metaTag><metaTag name="movementTitle">{}</metaTag>'.format
    staff = [frame(title="Printed"), bar("C4/1")]
    assert read(staff, head=tags("Five Songs", "The Ferry")).title == "Five Songs: The Ferry"
    assert read(staff, head=tags("Untitled score", "")).title == "Printed"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (mscx([bar("C4/1")], version="1.14"), "MuseScore 1"),
        (MSCX4.replace("eighth", "third"), "staff 1, bar 2: <durationType> holds 'third'"),
        (MSCX4.replace("<pitch>69", "<pitch>690"), "<pitch> holds '690'"),
        (mscx([bar("C4/1")], [bar("C4/1")], parts=part()), "belongs to no part"),
        (MSCX4[:-40], "damaged"),
        (mscz(MSCX4)[:-40], "archive is damaged"),
        ("<html/>", "not a MuseScore score"),
        ('<!DOCTYPE a [<!ENTITY e "x">]>' + MSCX4.replace("Duet", "&e;"), "entities"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_refused_by_name(data, message):
    with pytest.raises(M21NetsError, match=message):
        list(read_bytes(data if isinstance(data, bytes) else data.encode(), "a.mscz"))


@given(
    st.lists(
        st.tuples(st.sampled_from(["C4", "B#3", "Gb5"]), st.sampled_from([2, 4, 8, 16])), min_size=1
    )
)
def test_any_melody_keeps_its_spelling_and_rhythm(notes):
    text = " ".join(f"{name}/{value}" for name, value in notes)
    for form in (bar, old_bar):
        piece = read([form(text)])
        assert piece.note_names() == [name for name, _ in notes]
        assert piece.notes["duration"].tolist() == [4 / value for _, value in notes]
