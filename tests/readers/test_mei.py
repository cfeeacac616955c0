import pytest
from hypothesis import given
from hypothesis import strategies as st

import m21nets
from m21nets.errors import M21NetsError, ReadError
from m21nets.readers.files import read_bytes
from m21nets.readers.mei import markup
from tests.readers.mei_samples import (
    MEI,
    TREBLE,
    bar,
    document,
    events,
    mei,
    score,
    title_statement,
)
from tests.readers.samples import piece_of, rows


def read(*bars, **options):
    return piece_of(mei(*bars, **options), ".mei")


def names(*bars, **options):
    return " ".join(read(*bars, **options).note_names())


def onsets(*bars, **options):
    return pytest.approx(read(*bars, **options).notes["onset"].tolist())


def pieces(text):
    return list(read_bytes(text.encode(), "a.mei"))


def test_the_sample_has_its_notes_parts_and_notation():
    piece = piece_of(MEI, ".mei")
    clarinet = piece.select(part="Clarinet")
    assert clarinet.note_names() == ["E6", "F5", "G5", "A5", "C4", "C4"]
    assert clarinet.notes["duration"] == pytest.approx([1, 1 / 3, 1 / 3, 4 / 3, 1, 1])
    assert rows(piece.select(part="Piano"), "onset", "pitch", "staff") == [
        *[(0, 43, 2), (0, 70, 1), (0, 74, 1), (1, 55, 2), (1, 62, 2)],
        *[(2, 48, 2), (2, 70, 1), (2, 74, 1), (4, 53, 2)],
    ]
    assert (piece.title, piece.composer, str(piece.declared_key)) == ("Duet", "Nobody", "F major")
    notation = piece.notation
    assert [(c.part, c.staff, c.sign, c.time) for c in notation.clefs][2:] == [
        (2, 2, "F", 0),
        (2, 2, "G", 1),
    ]
    assert {signature.sharps for signature in notation.signatures} == {-1}
    assert notation.barlines == (("repeat start", 0), ("repeat end", 4), ("final", 6))
    assert notation.endings == (("1", 4, 2), ("2", 6, 4))
    assert (notation.tempos, notation.fermatas) == (((80, "Andante", 0),), ((2, 2, 1),))
    assert [(chord.text, chord.time) for chord in notation.chord_symbols] == [("Gm7", 1)]


@pytest.mark.parametrize("signature", ['keysig="2s"', 'key.sig="2s"'])
def test_accidentals_follow_the_signature_the_bar_and_ties(signature):
    first = bar('f4/8 f4n/8 f5/8 g4s/8[tie="i"] | r/4 f4/4')
    second = bar('g4/8[tie="t"] g4/8 c5/8[accid.ges="n"] f4/8')
    assert names(first, second, head=signature) == "F#4 F4 F4 F#5 G#4 G4 C5 F#4"


def test_accidentals_as_elements_and_an_irregular_signature():
    signs = '<keyAccid pname="b" accid="f"/><keyAccid pname="f" accid="s"/>'
    staff = f'<staffDef n="1"><keySig>{signs}</keySig></staffDef>'
    ficta = '<note pname="c" oct="5" dur="8"><accid accid="s" func="edit"/></note>'
    assert names(bar(f"b4/8 f4/8 {ficta} c5/8"), staves=staff) == "Bb4 F#4 C#5 C5"


def test_a_signature_changes_between_and_within_bars():
    bars = bar("b4/2"), '<scoreDef keysig="1f"/>', bar('b4/4 <keySig sig="0"/> b4/4')
    assert names(*bars) == "B4 Bb4 B4"
    assert [(s.sharps, s.time) for s in read(*bars).notation.signatures] == [
        (0, 0),
        (-1, 2),
        (0, 3),
    ]


def test_the_signature_of_the_score_is_transposed_for_a_transposing_staff():
    in_a = '<staffDef n="1" keysig="0" trans.semi="-3" trans.diat="-2"/>'
    bars = bar("c5/2"), '<scoreDef keysig="4s"/>', bar("c5/4 f5/4")
    assert names(*bars, staves=in_a, head='keysig="3s"') == "A4 A4 D#5"


@pytest.mark.parametrize(
    ("staff", "note", "sounding"),
    [
        ('trans.semi="-14" trans.diat="-1"', "d5/2", "C4"),
        ('trans.semi="-12"', 'c3/2[oct.ges="2"]', "C2"),
        ('trans.semi="-2"', 'd5/2[pname.ges="c"]', "C5"),
        ('clef.shape="G" clef.dis="8" clef.dis.place="below"', "c4/2", "C4"),
        ('clef.shape="G" clef.dis="8" clef.dis.place="below" trans.semi="-12"', "c4/2", "C4"),
        ('oct.default="3"', '<note pname="a" dur="2"/>', "A3"),
        ("", '<note pnum="61" dur="2"/>', "C#4"),
    ],
)
def test_each_transposition_counts_once(staff, note, sounding):
    assert names(bar(note), staves=f'<staffDef n="1" {staff}/>') == sounding


@pytest.mark.parametrize("span", ['startid="#a" endid="#b"', 'staff="1" tstamp="2" tstamp2="1m+1"'])
@pytest.mark.parametrize("stated", ["", 'oct.ges="2"'])
def test_an_ottava_counts_once(span, stated):
    line = f'<octave {span} dis="8" dis.place="below"/>'
    first = bar(f'c3/4 d3/4[xml:id="a" {stated}]', more=line)
    assert names(first, bar('e3/4[xml:id="b"] f3/4')) == "C3 D2 E2 F3"


@pytest.mark.parametrize(
    ("layer", "more"),
    [
        ('<tuplet num="3" numbase="2">c4/8 r/8 d4/8</tuplet>', ""),
        ('<tuplet num="3">c4/8 r/8 d4/8</tuplet>', ""),
        ('c4/8[tuplet="i1"] r/8[tuplet="m1"] d4/8[tuplet="t1"]', ""),
        ('c4/8[xml:id="a"] r/8 d4/8[xml:id="b"]', 'num="3" numbase="2" startid="#a" endid="#b"'),
        ('c4/8[xml:id="a"] r/8 d4/8[xml:id="b"]', 'num="3" numbase="8" plist="#a #b"'),
        (
            '<tuplet num="3" numbase="2">c4/8[xml:id="a" tuplet="i1"] r/8 '
            'd4/8[xml:id="b"]</tuplet>',
            'num="3" numbase="2" startid="#a" endid="#b"',
        ),
    ],
)
def test_a_triplet_in_each_of_its_encodings(layer, more):
    assert onsets(bar(layer + " e4/4", more=more and f"<tupletSpan {more}/>")) == [0, 2 / 3, 1]


def test_tuplets_nest_hold_chords_and_cross_barlines():
    three = '<tuplet num="3" numbase="2">{}</tuplet>'.format
    assert onsets(bar(three("c4/2 " + three("c4/8 " * 3)))) == [0, 12 / 9, 14 / 9, 16 / 9]
    chord = '<chord dur="4"><note xml:id="a" pname="c" oct="4"/><note pname="e" oct="4"/></chord>'
    span = '<tupletSpan num="3" numbase="2" startid="#a" endid="#b"/>'
    piece = read(bar(f"{chord} r/4 r/4", more=span), bar('r/4 r/4 g4/4[xml:id="b"]'))
    assert rows(piece) == [(0, 0.666667, 60), (0, 0.666667, 64), (3.333333, 0.666667, 67)]


@pytest.mark.parametrize(
    ("start", "stop", "more"),
    [
        ('tie="i"', 'tie="t"', ""),
        ('tie="i"', "", ""),
        ('xml:id="a"', 'xml:id="b"', '<tie startid="#a" endid="#b"/>'),
        ('xml:id="a"', "", '<tie startid="#a" endid="#lost"/>'),
        ("", "", '<tie staff="1" tstamp="2" tstamp2="1m+1"/>'),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        '<note pname="f" oct="4" dur="4" {} {}/>',
        '<chord dur="4" {}><note pname="f" oct="4" {}/></chord>',
    ],
)
def test_a_tie_in_each_of_its_encodings(form, start, stop, more):
    first = bar("r/4 " + form.format(start, 'accid="s"'), more=more)
    assert rows(read(first, bar(form.format(stop, "") + " f4/4"))) == [(1, 2, 66), (3, 1, 65)]


def test_grace_notes_tremolos_dots_and_chords():
    graces = 'c4/8[grace="acc"] <graceGrp>d4/16</graceGrp>'
    dotted = '<note pname="a" oct="4" dur="4"><dot/></note>'
    chord = '<chord><note pname="c" oct="5" dur="8"/><note pname="e" oct="5"/></chord>'
    piece = read(bar(f"{graces} <fTrem>e4/2 g4/2</fTrem>"), bar(f"<bTrem>{dotted}</bTrem>{chord}"))
    assert rows(piece) == [
        *[(0, 0, 60), (0, 0, 62), (0, 1, 64), (1, 1, 67)],
        *[(2, 1.5, 69), (3.5, 0.5, 72), (3.5, 0.5, 76)],
    ]


@pytest.mark.parametrize(
    ("layer", "onset"),
    [
        ("<space/> c4/8", 1.5),
        ("<beam><space/> c4/16</beam>", 0.25),
        ('<space dur.ppq="4"/> c4/8', 1),
        ('<space dur="8"/> c4/8 <space dur="1"/>', 0.5),
    ],
)
def test_spaces_fill_a_bar_and_do_not_stretch_it(layer, onset):
    assert onsets(bar(f"r/2 | {layer}"), bar("d4/2"), head='ppq="4"') == [onset, 2]


def test_a_note_may_leave_out_its_octave_and_value():
    piece = read(bar('b2/8 <note pname="c"/> <note pname="a" dur="4"/>'))
    assert rows(piece) == [(0, 0.5, 47), (0.5, 0.5, 48), (1, 1, 45)]


def test_pickups_and_bars_of_rest():
    bars = bar("g4/4", "<mRest/>"), bar("r/1", "c3/2"), bar('<multiRest num="3"/>'), bar("c5/2")
    piece = read(*bars)
    assert rows(piece, "onset", "bar", "beat") == [(0, 0, 2), (1, 1, 1), (9, 5, 1)]


@pytest.mark.parametrize(
    ("sign", "metre"),
    [
        ('<meterSig count="3+2" unit="8"/>', (5, 8)),
        ('<meterSig sym="cut"/>', (2, 2)),
        (
            '<meterSigGrp func="mixed"><meterSig count="2" unit="4"/>'
            '<meterSig count="3" unit="8"/></meterSigGrp>',
            (7, 8),
        ),
    ],
)
def test_a_metre_may_be_an_element(sign, metre):
    piece = read(bar("c4/2"), f"<scoreDef>{sign}</scoreDef>", bar("<mRest/>"), bar("c4/4"))
    assert piece.bars[["numerator", "denominator"]].tolist() == [(2, 4), metre, metre]
    assert piece.notes["onset"][1] == 2 + 4 * metre[0] / metre[1]


@pytest.mark.parametrize(
    "markup",
    [
        "<app><lem>{right}</lem><rdg>{wrong}</rdg></app>",
        "<app><rdg>{right}</rdg><rdg>{wrong}</rdg></app>",
        "<choice><sic>{wrong}</sic><corr>{right}</corr></choice>",
        "<choice><expan>{right}</expan><abbr>{wrong}</abbr></choice>",
        "<subst><del>{wrong}</del><add>{right}</add></subst>",
        "<supplied><unclear>{right}</unclear></supplied>",
        "<restore><del>{right}</del></restore>",
    ],
)
def test_the_edited_text_counts_for_notes_and_for_bars(markup):
    assert names(bar(markup.format(right="c4/2", wrong="d4/2"))) == "C4"
    assert names(markup.format(right=bar("c4/2") * 2, wrong=bar("d4/2"))) == "C4 C4"


def test_only_what_sounds_counts():
    silent = 'd4/8[cue="true"] e4/8[visible="false"] b4/8[head.shape="slash"] f4/8[xml:id="a"]'
    ossia = f"<ossia><oStaff n='1'><layer>{events('a5/2')}</layer></oStaff></ossia>"
    incipit = f"<workList><work><incip>{score(bar('g5/2'))}</incip></work></workList>"
    staves = TREBLE + '<staffDef n="2" clef.shape="perc"/>'
    bars = bar(f'{silent} | r/4 r/8 <note sameas="#a"/>', "c5/2", more=ossia)
    assert rows(read(bars, staves=staves, header=incipit)) == [(1.5, 0.5, 65)]


def test_tablature_is_read_unless_it_copies_a_staff():
    frets = "".join(
        f'<tabGrp dur="4"><note tab.course="{course}" tab.fret="{fret}"/></tabGrp>'
        for course, fret in ((6, 0), (2, 1))
    )
    guitar = '<staffDef n="1" notationtype="tab.guitar"/>'
    assert names(bar(frets), staves=guitar) == "E2 C4"
    assert names(bar(frets), staves=guitar.replace("guitar", "lute.french")) == "G2 Eb4"
    assert names(bar(frets, "e2/4 c4/4"), staves=guitar + '<staffDef n="2"/>') == "E2 C4"


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        (["c4s/4 d4/4", "<mRpt/>", "<mRpt/>"], "C#4 D4 " * 3),
        (["c4/2", "d4/2", "<mRpt2/>", "<mSpace/>", "e4/2"], "C4 D4 C4 D4 E4"),
        (["c4/2", "d4/2", '<multiRpt num="2"/>', "e4/2"], "C4 D4 C4 D4 E4"),
        (["c4/8 d4/8 <beatRpt/>", "<beatRpt/><halfmRpt/>"], "C4 D4 " * 4),
    ],
)
def test_repeat_signs_are_written_out(layers, expected):
    piece = read(*map(bar, layers))
    assert piece.note_names() == expected.split()
    assert piece.notes["duration"].sum() == piece.end


def test_a_copy_mark_takes_the_notes_of_another_staff():
    mark = (
        '<cpMark staff="2" origin.staff="1" tstamp="2" tstamp2="1m+1" dis="8" dis.place="below"/>'
    )
    piece = read(bar("c5/4 d5/4", "r/4", more=mark), bar("e5/4 f5/4", "<mSpace/>"))
    assert rows(piece.select(part=2)) == [(1, 1, 62), (2, 1, 64)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_copyof_is_written_out_wherever_its_original_stands(encoding):
    tied = bar(
        'c4/4[xml:id="a"] c4/4[xml:id="b"]',
        more='<tie startid="#a" endid="#b"/>',
        head='xml:id="m"',
    )
    beams = bar('<beam copyof="#x"/><beam xml:id="x">d4/8 <note copyof="#a" dur="8"/></beam>')
    piece = piece_of(mei('<measure copyof="#m"/>', tied, beams).encode(encoding), ".mei")
    assert rows(piece, "duration", "pitch") == [(0.5, 60)] * 2 + [(0.5, 62)] * 2 + [(2, 60)] * 2


def test_copies_that_cannot_be_made_are_refused(monkeypatch):
    monkeypatch.setattr(markup, "_MOST_COPIED", 1000)
    doubling = "".join(
        f'<beam xml:id="b{n + 1}"><beam copyof="#b{n}"/><beam copyof="#b{n}"/></beam>'
        for n in range(40)
    )
    for layer, message in [
        ('<beam xml:id="b0">c4/8</beam>' + doubling, "more than 1,000 elements"),
        ('<beam xml:id="a"><beam copyof="#a"/></beam>', "back to itself"),
        ('<beam copyof="other.mei#a"/>', "not in this file"),
    ]:
        with pytest.raises(ReadError, match=message):
            read(bar(layer))


def test_endless_definitions_are_refused(monkeypatch):
    monkeypatch.setattr("m21nets.readers.mei.staves._MOST_DEFINITIONS", 100)
    with pytest.raises(ReadError, match="defined anew more than 100 times"):
        read(*['<scoreDef keysig="1s"/>'] * 100, bar("c4/2"))


def test_a_voice_may_cross_to_the_other_staff_of_its_part():
    piano = '<staffGrp><grpSym symbol="brace"/><staffDef n="1"/><staffDef n="2"/></staffGrp>'
    piece = read(bar("c5/2", 'c3/8 d3/8 e3/8 e4/8[staff="1"]'), staves=piano)
    assert rows(piece, "pitch", "part", "staff", "voice")[2:] == [
        (52, 1, 2, 2),
        (64, 1, 1, 2),
        (72, 1, 1, 1),
    ]


def test_named_staves_under_a_brace_are_parts():
    violins = '<staffGrp symbol="brace"><staffDef n="1" label="I"/>'
    violins += '<staffDef n="2" label="II"/></staffGrp>'
    assert read('<staffDef n="7"/>', bar("c5/2", "e4/2"), staves=violins).parts == {1: "I", 2: "II"}


def test_separate_parts_sound_together_and_not_beside_their_score():
    parts = "".join(
        f'<part label="{name}">{score(bar(notes), bar(notes))[7:-8]}</part>'
        for name, notes in (("Flute", "e5/2"), ("Cello", "c3/2"))
    )
    (piece,) = pieces(document(f"<mdiv><parts>{parts}</parts></mdiv>"))
    assert rows(piece, "onset", "pitch", "part") == [(0, 48, 2), (0, 76, 1), (2, 48, 2), (2, 76, 1)]
    assert piece.parts == {1: "Flute", 2: "Cello"}
    (piece,) = pieces(document(f"<mdiv>{score(bar('c4/2'))}<parts>{parts}</parts></mdiv>"))
    assert piece.note_names() == ["C4"]


def test_movements_have_their_own_titles_keys_and_instruments(tmp_path):
    horn = '<staffDef n="1" label="Horn" trans.semi="-7"/>'
    first = score(bar("c5/2"), staves=horn, head='keysig="1s" key.mode="major"')
    second = score(bar("f4/4"), bar("f4/2."), metre="3/4", staves='<staffDef n="1" label="Oboe"/>')
    body = (
        f'<mdiv label="Act 1"><mdiv label="March">{first}</mdiv><mdiv label="Tacet"/>'
        f'<!-- <mdiv>{first}</mdiv> --><mdiv label="Air">{second}</mdiv></mdiv>'
    )
    (path := tmp_path / "a.mei").write_text(
        document(body, title_statement("<title>Masque</title>"))
    )
    march, air = m21nets.read_all(path)
    assert (march.title, air.title) == ("Masque: Act 1, March", "Masque: Act 1, Air")
    assert (list(march.parts.values()), list(air.parts.values())) == (["Horn"], ["Oboe"])
    assert (str(march.declared_key), air.declared_key) == ("C major", None)
    assert rows(air, "onset", "pitch", "bar") == [(0, 65, 0), (1, 65, 1)]
    assert rows(m21nets.read(path)) == [(0, 2, 65), (2, 1, 65), (3, 3, 65)]


@pytest.mark.parametrize(
    ("header", "title", "composer"),
    [
        (
            title_statement(
                '<title>Waltz<titlePart type="subordinate">an electronic transcription</titlePart>'
                '</title><respStmt><persName role="composer">Nobody</persName></respStmt>'
            ),
            "Waltz",
            "Nobody",
        ),
        (
            title_statement('<title type="subordinate">The Ferry</title><title>Five Songs</title>'),
            "Five Songs: The Ferry",
            "",
        ),
        (
            title_statement("<title/>") + "<workList><work><title>Air</title><composer><persName>"
            "<foreName>No</foreName><famName>Body</famName></persName></composer></work></workList>",
            "Air",
            "No Body",
        ),
        (title_statement("<title>Untitled score</title>"), "Printed", ""),
    ],
)
def test_titles(header, title, composer):
    printed = '<scoreDef><pgHead><rend halign="center">Printed</rend></pgHead></scoreDef>'
    piece = read(printed, bar("c4/2"), header=header)
    assert (piece.title, piece.composer) == (title, composer)


def test_music_without_bars_is_read():
    (piece,) = pieces(
        document(f"<mdiv><score><section>{bar('c4/2 d4/1')[10:-11]}</section></score></mdiv>")
    )
    assert (rows(piece), piece.metred) == ([(0, 2, 60), (2, 4, 62)], False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (mei(bar("c4/semibrevis")), "mensural notation"),
        (
            mei(bar("c4/breve")[10:-11], staves='<staffDef n="1" notationtype="mensural.white"/>'),
            "mensural",
        ),
        (mei(bar("<syllable/>")), "neume notation"),
        (mei(bar("c4/3", head='n="7"')), "bar 7: dur='3' is not a note value"),
        (mei(bar('<note pname="h" dur="4"/>')), "pname='h'"),
        (mei(bar('<multiRest num="999999"/>') * 2), "more than 1,000,000 bars"),
        (MEI[:-30], "damaged"),
        ("<html/>", "not an MEI score"),
        ('<!DOCTYPE mei [<!ENTITY e "x">]>' + mei(bar("&e; c4/2")), "entities"),
    ],
    ids=lambda value: value[-12:],
)
def test_what_cannot_be_read_is_refused_by_name(text, message):
    with pytest.raises(M21NetsError, match=message):
        piece_of(text, ".mei")


@given(
    st.lists(
        st.tuples(
            st.sampled_from("cdefgab"), st.sampled_from("sfn"), st.sampled_from([2, 4, 8, 16])
        ),
        min_size=1,
    )
)
def test_any_melody_keeps_its_spelling_and_rhythm(notes):
    piece = read(bar(" ".join(f"{letter}4{sign}/{value}" for letter, sign, value in notes)))
    signs = {"s": "#", "f": "b", "n": ""}
    assert piece.note_names() == [f"{letter.upper()}{signs[sign]}4" for letter, sign, _ in notes]
    assert piece.notes["duration"].tolist() == [4 / value for _, _, value in notes]


@pytest.mark.parametrize(
    "people",
    [
        "<respStmt><resp>Composed by</resp><persName>Ann</persName><name>Bob</name></respStmt>",
        '<creator role="composer"><persName>Ann</persName></creator>',
    ],
)
def test_other_ways_to_name_the_composer_and_a_subtitle_that_names_no_movement(people):
    titles = '<title>Waltz</title><title type="subordinate">for piano</title>'
    piece = read(
        bar("c4/2"), header=f"<fileDesc><titleStmt>{titles}{people}</titleStmt></fileDesc>"
    )
    assert (piece.title, piece.composer) == ("Waltz", "Ann")


def test_a_gap_keeps_the_length_of_its_bar():
    assert onsets(bar("c4/2"), bar("<gap/> d4/4"), bar("e4/2")) == [0, 3, 4]


def test_a_note_without_a_visible_head_is_left_out():
    assert names(bar('c4/2|d4/2[head.visible="false"]')) == "C4"


def test_an_ottava_may_state_its_duration():
    line = '<octave dis="8" dis.place="above" staff="1" tstamp="1" dur="4"/>'
    assert names(bar("c5/4 e5/4", more=line)) == "C6 E5"
