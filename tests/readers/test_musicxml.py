import pytest

from m21nets.errors import ReadError
from tests.readers.samples import (
    MUSICXML,
    START,
    STOP,
    archive,
    attributes,
    backup,
    musicxml,
    mxl,
    note,
    on,
    piece_of,
    rows,
)


def read(*parts, **options):
    return piece_of(musicxml(*parts, **options), ".musicxml")


def tuplet(actual, normal, kind):
    counts = f"<actual-notes>{actual}</actual-notes><normal-notes>{normal}</normal-notes>"
    return f"<type>{kind}</type><time-modification>{counts}</time-modification>"


@pytest.mark.parametrize(
    ("data", "suffix"),
    [
        (MUSICXML, ".xml"),
        ("\n " + MUSICXML, ".musicxml"),
        (MUSICXML.replace("UTF-8", "UTF-16").encode("utf-16"), ".xml"),
        (mxl(MUSICXML), ".mxl"),
        (mxl(MUSICXML), ".xml"),
        (archive({"__MACOSX/a.xml": "", "é.musicxml": MUSICXML}), ".mxl"),
    ],
    ids=["plain", "indented", "utf-16", "packed", "misnamed", "no container"],
)
def test_every_column_of_the_table(data, suffix):
    piece = piece_of(data, suffix)
    assert rows(piece, "onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat") == [
        (0, 2, 72, 0, 1, 1, 0, 2),
        (1, 0, 62, 2, 2, 1, 1, 1),
        (1, 2, 64, 4, 2, 1, 1, 1),
        (1, 2, 67, 1, 2, 1, 1, 1),
        (2, 0.333333, 74, 2, 1, 1, 1, 2),
        (2, 1, 48, 0, 2, 2, 1, 2),
        (2.333333, 0.333333, 76, 4, 1, 1, 1, 2.333333),
        (2.666667, 0.333333, 77, -1, 1, 1, 1, 2.666667),
    ]
    assert (piece.title, str(piece.declared_key)) == ("Duet", "C major")
    assert piece.parts == {1: "Name 1", 2: "Name 2"}


def test_a_score_arranged_by_time():
    bar = '<measure number="{}"><part id="A">{}</part><part id="B">{}</part></measure>'
    bars = bar.format(1, note("C5", 4), note("C3", 4)) + bar.format(2, note("D5", 4), note("r", 4))
    piece = piece_of(f"<score-timewise><part-list/>{bars}</score-timewise>", ".xml")
    assert rows(piece, "onset", "pitch", "part") == [(0, 48, 2), (0, 72, 1), (4, 74, 1)]


def test_a_change_of_instrument_changes_the_transposition():
    shift = "<attributes><transpose>{}</transpose></attributes>".format
    piece = read(
        [
            shift("<diatonic>-2</diatonic><chromatic>-3</chromatic>")
            + note("C5", 2)
            + shift("<chromatic>-2</chromatic><octave-change>-1</octave-change>")
            + note("C5", 2),
            shift("<chromatic>0</chromatic>") + note("C5", 4),
        ]
    )
    assert piece.note_names() == ["A4", "Bb3", "C5"]


def test_what_does_not_sound_is_left_out_but_takes_its_time():
    symbols = (
        "<harmony><root><root-step>C</root-step></root><kind>odd</kind><staff>2</staff></harmony>"
        "<figured-bass><figure/><duration>4</duration></figured-bass>"
    )
    drum = (
        "<note><unpitched><display-step>C</display-step></unpitched><duration>1</duration></note>"
    )
    piece = read(
        [note("C4", 1, before="<cue/>") + symbols + drum + note("E4", 1) + symbols + note("G4", 1)],
        [attributes(more="<clef><sign>percussion</sign></clef>") + note("C5", 4)],
        [
            attributes(more="<staff-details><staff-type>ossia</staff-type></staff-details>")
            + note("D5", 4)
        ],
    )
    assert rows(piece) == [(2, 1, 64), (3, 1, 67)]


def test_microtones_and_accidentals_without_an_alteration():
    bare = note("F4", 1, "<accidental>sharp</accidental>").replace("<alter>0</alter>", "")
    piece = read(
        [note("E4", 1).replace(">0<", ">-0.75<") + note("E4", 1).replace(">0<", ">0.3<") + bare]
    )
    assert piece.note_names() == ["Eb4", "E4", "F#4"]


def test_ties_in_chords_in_unison_and_across_voices():
    first = (
        note("C5", 4, START + on(1))
        + note("E5", 4, on(1), "<chord/>")
        + backup(4)
        + note("G4", 2, START + on(2))
        + note("C5", 2, START + on(2))
    )
    second = (
        note("C5", 1, STOP + on(1))
        + note("E5", 1, on(1), "<chord/>")
        + backup(1)
        + note("C5", 4, '<notations><tied type="stop"/></notations>' + on(2))
    )
    third = note("A4", 2, START + on(1)) + note("A4", 2, STOP + on(2))
    assert rows(read([first, second, third])) == [
        (0, 2, 67), (0, 4, 76), (0, 5, 72), (2, 6, 72), (4, 1, 76), (8, 4, 69)
    ]  # fmt: skip


def test_a_voice_is_followed_across_the_staves():
    upper = note("E5", 2, on(1)) + note("G3", 2, on(1, 2))
    piece = read([upper + backup(4) + note("C3", 4, on(5, 2)), note("D5", 4, on(1))])
    assert rows(piece, "voice", "pitch", "part") == [(1, 55, 1), (1, 74, 1), (1, 76, 1), (2, 48, 1)]


@pytest.mark.parametrize("marks", [(on(1), on(1, 2)), ("", "")], ids=["per staff", "unnumbered"])
def test_voices_that_share_a_number_stay_apart(marks):
    piece = read([note("E5", 4, marks[0]) + backup(4) + note("C3", 4, marks[1])])
    assert rows(piece, "voice", "pitch") == [(1, 76), (2, 48)]


@pytest.mark.parametrize(("each", "mend"), [(17, ""), (18, backup(6))])
def test_rounded_tuplets_get_their_exact_times(each, mend):
    seven = note("C5", each, tuplet(7, 4, "16th")) * 7 + mend
    piece = read([attributes(120, (2, 4)) + seven + note("D5", 120), note("E5", 240)])
    assert piece.notes["onset"].tolist() == pytest.approx([*(n / 7 for n in range(8)), 2], abs=1e-9)


def test_parts_wait_for_an_overfull_bar_and_keep_their_ties():
    piece = read(
        [attributes() + note("C5", 5), note("D5", 4)],
        [attributes() + note("C3", 4, START), note("C3", 2, STOP) + note("D3", 2)],
    )
    assert rows(piece) == [(0, 5, 72), (0, 7, 48), (5, 4, 74), (7, 2, 50)]


def test_whole_rests_and_empty_bars_take_the_length_of_the_bar():
    waltz = attributes(metre=(3, 4))
    piece = read(
        [waltz + note("C5", 1), note("r", 4), "", note("D5", 3)],
        [waltz + note("r", 4), note("r", 4), "", note("D3", 3)],
        first_bar=0,
    )
    assert rows(piece, "onset", "bar", "beat") == [(0, 0, 3), (7, 3, 1), (7, 3, 1)]


def test_parts_in_different_metres_keep_their_own_time():
    piece = read(
        [attributes(metre=(3, 4)) + note("C5", 3), note("D5", 3)],
        [attributes(metre=(2, 4)) + note("C3", 2), note("D3", 2), note("E3", 2)],
    )
    assert rows(piece, "part", "onset") == [(1, 0), (1, 3), (2, 0), (2, 2), (2, 4)]


@pytest.mark.parametrize(
    ("signature", "key"),
    [("<mode>dorian</mode>", "G dorian"), ("<mode>none</mode>", "None"), ("", "None")],
)
def test_a_key_is_declared_only_with_a_mode(signature, key):
    piece = read([attributes(metre=("3+2", 8), more=f"<key><fifths>-1</fifths>{signature}</key>")])
    assert str(piece.declared_key) == key
    assert rows(piece) == []
    assert piece.bars[["numerator", "denominator"]].tolist() == [(5, 8)]


def test_a_stray_byte_in_a_title_costs_no_note():
    piece = piece_of(MUSICXML.replace("Duet", "Étude à deux").encode("latin-1"), ".xml")
    assert len(piece) == 8
    assert piece.title.endswith("deux")
    with pytest.raises(ReadError, match="cut off"):
        piece_of(MUSICXML.replace("Duet", "Étude").encode("latin-1")[:-40], ".xml")


def test_a_file_cut_off_anywhere_is_refused():
    for length in range(1, len(MUSICXML.rstrip()), 7):
        with pytest.raises(ReadError, match=r"sample\.xml"):
            piece_of(MUSICXML[:length], ".xml")


def test_entities_and_dtds_are_never_loaded(tmp_path):
    secret = tmp_path / "secret.dtd"
    secret.write_text('<!ENTITY word "hidden">')
    score = MUSICXML.replace("Duet", "&word;").replace("<score-partwise", "{}<score-partwise", 1)
    linked = piece_of(score.format(f'<!DOCTYPE score-partwise SYSTEM "{secret.as_uri()}">'), ".xml")
    assert (len(linked), linked.title) == (8, "&word;")
    for entity in (f'SYSTEM "{secret.as_uri()}"', '"hidden"'):
        for suffix in (".xml", ".mei"):
            with pytest.raises(ReadError, match="declares XML entities"):
                piece_of(
                    score.format(f"<!DOCTYPE score-partwise [<!ENTITY word {entity}>]>"), suffix
                )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (MUSICXML[:-40], r"line \d+: the XML is damaged, cut off"),
        (mxl(MUSICXML)[:-60], "the archive is damaged or cut off"),
        (archive({"a.txt": ""}), "holds no MusicXML score"),
        ("<html><body/></html>", "holds <html>, not a MusicXML score"),
        ("404 Not Found", "XML"),
        ("<a>" * 5000 + "</a>" * 5000, "nested too deep"),
        (musicxml([note("C4", 1), note("H4", 1)]), "part 1, bar 2: <step> holds 'H'"),
        (musicxml([note("C4", -1)]), "bar 1: <duration> holds '-1'"),
        (musicxml([attributes(0) + note("C4", 1)]), "<divisions> holds '0'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_file_and_place(data, message):
    with pytest.raises(ReadError, match=f"sample.mxl.*{message}"):
        piece_of(data, ".mxl")


def test_parts_with_as_many_bars_in_other_metres_share_their_barlines():
    voice = [attributes(1, (2, 4)) + note("E4", 2), note("F4", 2), note("G4", 2)]
    piano = [attributes(1, (3, 4)) + note("C3", 3), note("D3", 3), note("E3", 3)]
    assert piece_of(musicxml(voice, piano), ".xml").notes["onset"].tolist() == [0, 0, 3, 3, 6, 6]
