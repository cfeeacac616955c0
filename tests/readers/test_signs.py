import pytest
from music21 import converter

import m21nets
from m21nets.score.packing import pack_pieces, piece_from_bytes, piece_to_bytes, unpack_pieces
from m21nets.score.signs import Barline, Clef, Ending, Fermata, KeySignature, Words
from tests.readers.samples import (
    DCML,
    MUSICXML,
    NOTATED,
    attributes,
    clef,
    harmony,
    musicxml,
    note,
    piece_of,
    rows,
    signature,
    software,
)

IN_B_FLAT = "<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"


@pytest.fixture
def tune():
    return piece_of(NOTATED[".musicxml"], ".musicxml")


@pytest.mark.parametrize("suffix", [*NOTATED, "stream"])
def test_every_format_gives_the_same_signs(suffix):
    if suffix == "stream":
        piece = m21nets.read(converter.parse(NOTATED[".musicxml"], format="musicxml"))
    else:
        piece = piece_of(NOTATED[suffix], suffix)
    notation = piece.notation
    assert rows(piece) == [(0, 2, 62), (2, 2, 64), (4, 1, 65), (6, 2, 66)]
    assert notation.clefs == (Clef("C", 3, part=1), Clef("G", 2, part=1, time=6))
    assert notation.signatures == (KeySignature(-1, 1, 0), KeySignature(2, 1, 6))
    assert [(str(sign.key), sign.time) for sign in notation.keys] == [("D minor", 0)]
    assert notation.barlines == (
        ("repeat start", 0),
        ("repeat end", 4),
        ("double", 6),
        ("final", 8),
    )
    assert notation.endings == (Ending("1", 4, 2), Ending("2", 6, 4))
    assert notation.fermatas == (Fermata(1, 1, 5),)
    assert notation.tempos == ((60, "Lento", 0),)
    assert notation.words == (Words("Trio", 6),)
    chords = [(c.time, c.root_pc, c.quality, c.bass_pc) for c in notation.chord_symbols]
    assert chords == [(0, 2, "minor", 2), (1, 9, "dominant seventh", 4)]


def test_each_note_knows_its_staff():
    assert rows(piece_of(MUSICXML, ".xml").select(2), "pitch", "staff") == [
        (48, 2),
        (62, 1),
        (64, 1),
        (67, 1),
    ]


def test_signs_are_at_sounding_pitch():
    bar = attributes(more=signature(2, "major") + IN_B_FLAT) + harmony("D", "major") + note("D5", 4)
    piece = piece_of(musicxml([bar]), ".xml")
    assert (piece.notation.signatures[0].sharps, str(piece.declared_key)) == (0, "C major")
    assert piece.notation.chord_symbols[0].text == "C"


def test_a_horn_without_a_signature_takes_that_of_the_others():
    horn = [attributes(more=signature(0) + IN_B_FLAT) + note("C5", 4)]
    piece = piece_of(musicxml(horn, [attributes(more=signature(-3)) + note("G4", 4)]), ".xml")
    assert sorted(piece.notation.signatures) == [KeySignature(-3, 1), KeySignature(-3, 2)]


@pytest.mark.parametrize(
    ("program", "sharps", "mode", "key"),
    [
        ("Finale 2014", 0, "major", "None"),
        ("Finale 2014", 0, "minor", "A minor"),
        ("Finale 2014", 1, "major", "G major"),
        ("music21 v.9.9", 0, "major", "C major"),
    ],
)
def test_a_programs_default_key_declares_nothing(program, sharps, mode, key):
    bar = attributes(more=signature(sharps, mode)) + note("C5", 4)
    text = musicxml([bar], head=software(program))
    assert str(piece_of(text, ".xml").declared_key) == key
    assert str(m21nets.read(converter.parse(text, format="musicxml")).declared_key) == key


def test_a_typed_c_major_is_declared():
    assert str(piece_of("X:1\nK:C\nC", ".abc").declared_key) == "C major"


@pytest.mark.parametrize(
    ("music", "endings"),
    [
        ("C|1 D|E:|2 F|G|A|B|]", [("1", 1, 3), ("2", 3, 5)]),
        ("C|[1,3 D:|[2 E:|[4 F||G|", [("1,3", 1, 2), ("2", 2, 3), ("4", 3, 4)]),
        ("C|1 D:|2 E|F|G:|", [("1", 1, 2), ("2", 2, 3)]),
    ],
)
def test_endings_that_are_never_closed(music, endings):
    piece = piece_of(f"X:1\nM:1/4\nL:1/4\nK:C\n{music}", ".abc")
    assert [(each.label, each.time, each.end) for each in piece.notation.endings] == endings


def test_endings_of_a_notes_table():
    voltas = ["volta", "", "", "", "", "", "1", "2"]
    lines = zip(DCML.splitlines(), voltas, strict=True)
    notation = piece_of("".join(f"{line}\t{volta}\n" for line, volta in lines), ".tsv").notation
    assert notation.endings == (Ending("1", 10, 7), Ending("2", 13, 10))
    assert notation.barlines == (Barline("repeat end", 10),)


def test_an_excerpt_keeps_its_own_signs_and_those_in_force(tune):
    notation = tune.select(bars=2).notation
    assert (notation.clefs, notation.tempos) == (tune.notation.clefs[:1], tune.notation.tempos)
    assert (notation.barlines, notation.endings) == ((("repeat end", 4),), (Ending("1", 4, 2),))
    assert not notation.fermatas + notation.words + notation.chord_symbols
    assert tune.select(bars=3).notation.barlines == (("double", 6),)


def test_a_part_keeps_only_its_own_clefs():
    parts = [[attributes(more=clef(*sign)) + note("C4", 4)] for sign in (("G", 2), ("F", 4))]
    assert piece_of(musicxml(*parts), ".xml").select(2).notation.clefs == (Clef("F", 4, part=2),)


def test_notation_survives_saving(tune, tmp_path):
    m21nets.tr_network(tune).save(tmp_path / "network.npz")
    copies = [
        piece_from_bytes(piece_to_bytes(tune), "copy"),
        *unpack_pieces(*pack_pieces([tune])),
        *m21nets.TRNetwork.load(tmp_path / "network.npz").pieces,
    ]
    for copy in copies:
        assert copy.notation == tune.notation
        assert copy.notation.chord_symbols[1].text == "A7/E"
        assert copy.notes.tolist() == tune.notes.tolist()
