import pytest

from m21nets.errors import ReadError
from m21nets.readers.files import read_bytes, split
from tests.readers.samples import ABC, piece_of, rows


def tune(music, key="C", header="M:4/4\nL:1/4\n"):
    return piece_of(f"X:1\n{header}K:{key}\n{music}\n", ".abc")


def test_a_book_with_a_header_of_its_own():
    reel, duet = read_bytes(ABC.encode(), "book.abc")
    assert (reel.title, reel.composer, str(reel.declared_key)) == ("Reel", "Nobody", "E dorian")
    assert reel.bars[["start", "number", "numerator"]].tolist() == [
        (0, 0, 4), (0.5, 1, 4), (4.5, 2, 4), (8.5, 3, 4), (12, 4, 3)
    ]  # fmt: skip
    assert rows(reel)[:8] == [
        (0, 0.5, 62), (0.5, 0.75, 64), (1.25, 0.25, 66), (1.5, 0.333333, 67),
        (1.833333, 0.333333, 69), (2.166667, 0.333333, 71), (2.5, 0, 73), (2.5, 2, 70),
    ]  # fmt: skip
    assert (duet.origin, duet.parts) == ("book.abc#2", {1: "Pipe", 2: "Part 2"})
    assert rows(duet, "part", "onset", "duration", "pitch") == [
        (1, 0, 0.5, 70), (1, 0.5, 0.5, 72), (1, 1, 0.5, 74), (1, 1.5, 1.5, 75), (1, 9, 3, 77),
        (2, 0, 1.5, 53), (2, 1.5, 1.5, 59), (2, 3, 6, 48), (2, 9, 3, 53),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("key", "music", "names"),
    [
        ("F", "^c c C =B | c B", "C#5 C#5 C4 B4 C5 Bb4"),
        ("C", "%%propagate-accidentals pitch\n^c c C", "C#5 C#5 C#4"),
        ("C", "[I:propagate-accidentals not] ^c c", "C#5 C5"),
        ("C", "z3 ^F- | F F", "F#4 F4"),
        ("C", "[^FA] F __B, ^^c'", "F#4 A4 F#4 Bbb3 C##6"),
        ("C", "F [K:G] F |\nK:Bb\nB F", "F4 F#4 Bb4 F4"),
        ("G", "F [K:clef=bass] F [K:none] F", "F#4 F#4 F4"),
        ("D phr ^f", "E F", "Eb4 F#4"),
        ("D exp _b", "B F", "Bb4 F4"),
        ("G treble-8", "F", "F#3"),
        ("C", "^c4\nc4", "C#5 C#5"),
        ("C", "%%MIDI nobarlines\n^c c", "C#5 C5"),
        ("C", '"Am"!fade!A +accent+.~HB "^a bad day"Tc ! d % e\nw: a bad cab\nf', "A4 B4 C5 D5 F5"),
        ("C", "+CE+ ^3/4F _/4G", "C4 E4 F#4 G4"),
        ("C", "C D |\n\nE F |\n\nA tune of a cab driver | from Cork", "C4 D4 E4 F4"),
        ("C clef=perc", "C D", ""),
    ],
)
def test_pitches(key, music, names):
    assert " ".join(tune(music, key).note_names()) == names


@pytest.mark.parametrize(
    ("music", "durations"),
    [
        ("C2 C/ C// C3/2 C/4 C", [2, 0.5, 0.25, 1.5, 0.25, 1]),
        ("C>D C<<D [CE]>D", [1.5, 0.5, 0.25, 1.75, 1.5, 1.5, 0.5]),
        ("(3CDE (2CD (3:2:2C2D F", [2 / 3] * 3 + [1.5] * 2 + [4 / 3, 2 / 3, 1]),
        ("[M:6/8] (5CDEFG", [0.6] * 5),
        ("C [L:1/8] C [C2E2]3", [1, 0.5, 3, 3]),
        ("[CE]-[CE] [C-E][CE] C-D", [2, 2, 2, 1, 1, 1, 1]),
        ("C4|-C2-C2|", [8]),
    ],
)
def test_durations(music, durations):
    assert tune(music).notes["duration"].tolist() == pytest.approx(durations)


@pytest.mark.parametrize(("metre", "unit"), [("M:2/4\n", 0.25), ("M:3/4\n", 0.5), ("", 0.5)])
def test_the_unit_follows_the_metre_unless_stated(metre, unit):
    assert rows(tune("C", header=metre)) == [(0, unit, 60)]


@pytest.mark.parametrize(
    ("field", "key"),
    [
        ("G", "G major"),
        ("Bbm", "Bb minor"),
        ("F# Mixolydian % as played", "F# mixolydian"),
        ("AAeo clef=bass", "A minor"),
        ("Dmix=c", "D mixolydian"),
        ("Hp", "A mixolydian"),
        ("none", "None"),
    ],
)
def test_the_declared_key_is_the_first(field, key):
    assert str(tune("C [K:E] C", field).declared_key) == key


def test_version_2_carries_an_accidental_into_all_octaves():
    book = b"%abc-2.1\n" + b"\nX:1\nK:C\n^c C|\n" * 2
    assert [each.note_names() for each in read_bytes(book, "b.abc")] == [["C#5", "C#4"]] * 2


def test_a_full_bar_ends_with_its_line():
    assert rows(tune("C4|D4\nE2\nF2|"), "bar", "beat") == [(1, 1), (2, 1), (3, 1), (3, 3)]


def test_overlays_are_voices_and_voices_meet_at_barlines():
    piece = tune("V:a\nc4 & E2 F2|d3|e4|\nV:b\nC4|D4|E4|")
    assert rows(piece, "part", "voice", "onset") == [
        (1, 1, 0), (1, 1, 4), (1, 1, 8), (1, 2, 0), (1, 2, 2), (2, 1, 0), (2, 1, 4), (2, 1, 8)
    ]  # fmt: skip


def test_a_repeat_sign_in_one_voice_does_not_shift_the_other():
    piece = tune("[V:1] c2 :: d2|e4|\n[V:2] C4|E4|")
    assert rows(piece, "onset", "pitch") == [(0, 60), (0, 72), (2, 74), (4, 64), (4, 76)]


def test_tunes_are_found_by_place_and_fail_alone():
    book = b"X:1\nT:One\nK:C\nC|\n\nX:1\nT:Two\nK:C\n[CE|\n\nT:Three\nK:D\nF|\n"
    one, two, three = split(book, "b.abc")
    with pytest.raises(ReadError, match=r"b.abc#2, line 9: \[ is never closed"):
        two.read()
    assert (one.read().title, three.read().note_names()) == ("One", ["F#4"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("X:1\nT:Cut", "no K: line"),
        ("X:1\nCDE|FGA|\nK:C", "line 2: music comes before the K: line"),
        ("X:1\nK:Bn\nC", "line 2: K:Bn names no known mode"),
        ("X:1\nL:1/0\nK:C", "line 2: L:1/0 is not a note length"),
        ("X:1\nK:C\nC/0", "line 3: '/0' is not a length"),
        ("X:1\nK:C\nC|\nplayed slowly", "line 4: 'played slowly' is not music"),
    ],
)
def test_refusals_name_the_file_and_place(text, message):
    with pytest.raises(ReadError, match=f"sample.abc.*{message}"):
        piece_of(text, ".abc")


def test_a_capital_rest_in_the_middle_of_a_bar_is_an_ordinary_one():
    assert tune("C2 Z2 | D Z E F | Z2 | G4 |").notes["onset"].tolist() == [0, 4, 6, 7, 16]


def _notes(music, header="M:2/4\nL:1/4\nK:C"):
    return rows(piece_of(f"X:1\n{header}\n{music}\n", ".abc"))


@pytest.mark.parametrize(
    ("music", "upper", "lower"),
    [
        ("c2|d2|\n&& E2|F2|G2|", [(0, 72), (2, 74)], [(0, 64), (2, 65), (4, 67)]),
        ("c2|d2 && E2|F2|G2|", [(0, 72), (2, 74)], [(0, 64), (2, 65), (4, 67)]),
        ("c2|\n& E2|G2|", [(0, 72)], [(0, 64), (2, 67)]),
        ("(& c2|d2 & E2|F2 &)|G2|", [(0, 72), (2, 74)], [(0, 64), (2, 65), (4, 67)]),
        ("C (&c|d2|& E|F2|&) G2|", [(1, 72), (2, 74)], [(0, 60), (1, 64), (2, 65), (4, 67)]),
    ],
)
def test_overlays_of_several_bars(music, upper, lower):
    assert sorted((onset, pitch) for onset, _, pitch in _notes(music)) == sorted(upper + lower)


@pytest.mark.parametrize("words", ["D.C. al fine", "D.S. al Coda", "cresc. poco a poco", "da capo"])
def test_a_decoration_with_spaces_holds_no_notes(words):
    assert _notes(f"!{words}!C2|") == [(0, 2, 60)]


def test_lone_exclamation_marks_only_break_lines():
    assert [pitch for _, _, pitch in _notes("C!D E!F|")] == [60, 62, 64, 65]


@pytest.mark.parametrize(
    ("setting", "name"), [("shift=CD", "F#4"), ("sound=c_B", "D4"), ("shift=C^C,", "E#3")]
)
def test_transposition_by_two_notes(setting, name):
    assert piece_of(f"X:1\nK:C\nV:1 {setting}\nE", ".abc").note_names() == [name]


@pytest.mark.parametrize("text", ["Z1000001|C", "[L:1/10000000]C", "[M:40000/4]C", "(10003CDE"])
def test_a_long_number_is_not_read_as_another(text):
    with pytest.raises(ReadError, match="line 5"):
        _notes(text)


@pytest.mark.parametrize("words", ["!To Coda!", "!D. C.!", "!2nd time (f)!", "+D.C. al fine+"])
def test_decorations_with_spaces_hold_no_notes(words):
    assert tune(f"{words}C4|").note_names() == ["C4"]


@pytest.mark.parametrize(
    ("field", "name"),
    [
        ("V:1 instrument=_B", "Bb3"),
        ("V:1 instrument=_B/c", "C4"),
        ("V:1 instrument=_B;abc@concert", "C4"),
        ("V:1 shift=CD sound=CD", "E4"),
        ("I:shift CD", "D4"),
        ("%%sound c_B", "Bb3"),
        ("I:octave -1", "C3"),
    ],
)
def test_transpositions_of_abc_2_2(field, name):
    assert tune(f"{field}\nC4|").note_names() == [name]
