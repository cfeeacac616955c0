import pytest

from m21nets.errors import ReadError
from m21nets.readers.files import read_bytes, split
from tests.readers.samples import KERN, kern, piece_of, rows


def read(text):
    return piece_of(kern(text), ".krn")


def test_every_column_of_the_table():
    piece = piece_of(KERN, ".krn")
    assert rows(piece, "onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat") == [
        (0, 1, 69, 3, 1, 1, 0, 3),
        (1, 1, 74, 2, 1, 1, 1, 1),
        (1, 2, 50, 2, 2, 1, 1, 1),
        (1, 2, 65, -1, 1, 2, 1, 1),
        (2, 0, 76, 4, 1, 1, 1, 2),
        (2, 2, 73, 7, 1, 1, 1, 2),
        (3, 1, 45, 3, 2, 1, 1, 3),
        (3, 1, 57, 3, 2, 1, 1, 3),
        (3, 1, 64, 4, 1, 2, 1, 3),
        (4, 0.333333, 50, 2, 2, 1, 2, 1),
        (4, 2, 74, 2, 1, 1, 2, 1),
        (4.333333, 0.333333, 53, -1, 2, 1, 2, 1.333333),
        (4.666667, 0.333333, 57, 3, 2, 1, 2, 1.666667),
        (5, 1, 50, 2, 2, 1, 2, 2),
    ]
    assert (piece.title, piece.composer, str(piece.declared_key)) == ("Duet", "Nobody", "D minor")
    assert piece.parts == {1: "Flute", 2: "Cello"}
    assert KERN.splitlines()[piece.notes["link"][0] - 1] == "4r\tp\t4a"


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        ("0c", [(0, 8, 60)]),
        ("00.C", [(0, 24, 48)]),
        ("3%2cc-", [(0, 2.666667, 71)]),
        ("(8..BB##L", [(0, 0.875, 49)]),
        ("2c e", [(0, 2, 60), (0, 2, 64)]),
        ("8r 8e", [(0, 0.5, 64)]),
        ("4rgg", []),
        ("16aQ", [(0, 0, 69)]),
        ("qqd", [(0, 0, 62)]),
    ],
)
def test_tokens(token, expected):
    assert rows(read(f"**kern; {token}; *-")) == expected


def test_a_sub_spine_splits_again():
    piece = read("**kern; *^; * | *^; 2g | 4e | 2c; . | 4d | .; *v | *v | *v; 4c; *-")
    assert rows(piece, "onset", "pitch", "voice") == [
        (0, 60, 3), (0, 64, 2), (0, 67, 1), (1, 62, 2), (2, 60, 1)
    ]  # fmt: skip


def test_spines_are_exchanged_added_and_ended():
    piece = read(
        "**kern | **kern; 4C | 4c; *x | *x; 4d | 4D; * | *+; * | * | **kern; 4e | 4E | 4gg;"
        "*- | * | *; 4F | 4aa; *- | *-"
    )
    assert rows(piece, "part", "onset", "pitch") == [
        (1, 0, 60), (1, 1, 62), (1, 2, 64),
        (2, 0, 48), (2, 1, 50), (2, 2, 52), (2, 3, 53),
        (3, 2, 79), (3, 3, 81),
    ]  # fmt: skip


def test_parts_that_were_joined_come_apart_again():
    piece = read("**kern | **kern; *v | *v; 4c; *^; 4C | 4g; *- | *-")
    assert rows(piece, "pitch", "part") == [(48, 2), (60, 2), (67, 1)]


@pytest.mark.parametrize(
    "passage",
    [
        "*S/sic | *S/ossia; 4a | 8b; . | 8cc",
        "*S/ossia | *S/sic; 2b | 4a",
        "*S/1 | *S/2; 4a | 4b",
    ],
)
def test_only_the_main_reading_sounds(passage):
    piece = read(f"**kern; *strophe; *^; {passage}; *v | *v; *S-; 4g; *-")
    assert rows(piece) == [(0, 1, 69), (1, 1, 67)]


def test_after_a_slip_in_one_spine_the_parts_stay_together():
    piece = read("**kern | **kern; *M2/4 | *M2/4; 4C | 8c; 4D | 4d; =2 | =2; 2E | 2e; *- | *-")
    assert rows(piece, "onset", "bar") == [(0, 1), (0, 1), (1, 1), (1, 1), (2, 2), (2, 2)]


def test_an_arpeggio_is_tied_to_its_chord_but_a_tie_does_not_reach_far():
    assert rows(read("**kern; [8c; [8e; 2c] 2e]; [4g; 1r; 4g]; *-")) == [
        (0, 3, 60), (0.5, 2.5, 64), (3, 1, 67), (8, 1, 67)
    ]  # fmt: skip


def test_a_note_may_be_held_through_a_barline():
    piece = read("**kern; *M2/4; =1; 4c; 2d; =2; .; 4e; =3; 2f; *-")
    assert rows(piece, "onset", "bar", "beat") == [(0, 1, 1), (1, 1, 2), (3, 2, 2), (4, 3, 1)]


def test_bars_split_by_a_repeat_and_bars_without_numbers():
    piece = read("**kern; *M3/4; 4c; =1; 2d; =:|!; 4e; =; 2.f; =; 2.g; *-")
    assert rows(piece, "bar", "beat") == [(0, 3), (1, 1), (1, 3), (2, 1), (3, 1)]


def test_drums_are_left_out_and_a_transposing_part_is_already_at_pitch():
    piece = read("**kern | **kern; *clefX | *ITrd1c2; 4e | 4b-; *- | *-")
    assert rows(piece) == [(0, 1, 70)]


def test_joined_files_are_pieces_of_their_own():
    data = (KERN + KERN.replace("Duet", "Again").replace("12F", "F")).encode()
    first, second = split(data, "two.krn")
    assert (first.read().title, len(first.read())) == ("Duet", 14)
    line = len(KERN.splitlines()) + 17
    with pytest.raises(ReadError, match=f"two.krn#2, line {line}: 'F' has no duration"):
        second.read()


def test_a_comment_may_speak_of_kern():
    assert len(list(read_bytes((KERN + "!!!RDF**kern: > = above\n").encode(), "a.krn"))) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("**kern; 4c", "line 3: ends before its spines do"),
        ("**kern | **kern; 4c; *- | *-", "line 2: 1 fields where 2 spines"),
        ("<!DOCTYPE html>; <html>", "line 1: this is not Humdrum"),
        ("**text; la; *-", r"no \*\*kern spine"),
        ("**kern; 4c; *-; 4d", "line 4: music follows the end"),
        ("**kern; 4cccccccccc; *-", "bar 1: a pitch lies outside"),
    ],
)
def test_refusals_name_the_file_and_place(text, message):
    with pytest.raises(ReadError, match=f"sample.krn.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("records", "last"),
    [
        ("* | *^; 4C | 4cc | 1e; * | *v | *v; 4D | 4dd; 2E | 2ee", 4),  # joined under a note
        ("4C | 1e; * | *^; 4D | . | 4cc; 2E | . | 2dd; * | *v | *v", 4),  # split under one
        ("* | *^; 1C | 4cc | 2e; * | *v | *v; . | 4dd; . | 2ff", 4),
        ("* | *^; 4C | 4cc | 2e; * | *v | *v; 2.D | .; . | 2ff", 4),  # the longer note is held
    ],
)
def test_a_bar_keeps_its_length_where_spines_change_under_a_note(records, last):
    text = f"**kern | **kern; *M4/4 | *M4/4; =1 | =1; {records}; =2 | =2; 1G | 1gg; *- | *-"
    piece = piece_of(kern(text), ".krn")
    assert piece.bars["start"].tolist() == [0, last]
    assert {row[0] for row in rows(piece)} == {0, 1, 2, last}


def test_a_note_that_is_left_alone_by_a_join_fills_its_bar():
    text = "**kern; *M4/4; *^; 4c | 1e; *v | *v; =2; 1g; *-"
    assert rows(piece_of(kern(text), ".krn")) == [(0, 1, 60), (0, 4, 64), (4, 4, 67)]


def test_a_melody_beside_its_chords():
    piece = piece_of(
        kern(
            """**harm | **harte | **kern; *M4/4 | * | *M4/4; *E-: | * | *; 1r | N | r; =1 | =1 | =1;
            2.I | E-:maj | 1g; 4V7 | B-:7/3 | .; =2 | =2 | =2; 1vi | C:min7 | 1cc; *- | *- | *-"""
        ),
        ".hum",
    )
    assert (rows(piece), str(piece.declared_key)) == ([(4, 4, 67), (8, 4, 72)], "Eb major")
    chords = [(chord.time, chord.text) for chord in piece.notation.chord_symbols]
    assert chords == [(0, "N.C."), (4, "Ebmaj"), (7, "Bb7/D"), (8, "Cmin7")]


def test_durations_may_stand_in_a_spine_of_their_own():
    piece = piece_of(kern("**recip | **kern; 4. | c; 8 | r; 2 | e g; *- | *-"), ".krn")
    assert rows(piece) == [(0, 1.5, 60), (2, 2, 64), (2, 2, 67)]


@pytest.mark.parametrize(
    ("codes", "names"),
    [
        ("*Icello | *Ivioln | *Ivioln", ["Violin 1", "Violin 2", "Violoncello"]),
        ("*Ipiano | *Ipiano | *Iflt", ["Flute", "Piano, upper staff", "Piano, lower staff"]),
        ("*ICvox | *Ixyz | *I:[ALTO]", ["Alto", "Part 2", "Part 3"]),
    ],
)
def test_parts_are_named_by_their_instruments(codes, names):
    text = f"**kern | **kern | **kern; {codes}; 4C | 4e | 4g; *- | *- | *-"
    assert list(piece_of(kern(text), ".krn").parts.values()) == names


def test_a_duration_of_many_digits_is_not_read_as_another():
    with pytest.raises(ReadError, match="line 2: '12345678901' is not a duration"):
        piece_of(kern("**kern; 12345678901c; *-"), ".krn")


@pytest.mark.parametrize(
    ("kind", "opening"), [("harm", "2I | r; 2V | ."), ("harte", "=1 | =1; C:maj | r")]
)
def test_a_rest_without_a_duration_lasts_while_the_chords_go_on(kind, opening):
    piece = read(f"**{kind} | **kern; *M4/4 | *M4/4; {opening}; =2 | =2; . | 1e; *- | *-")
    assert rows(piece, "onset", "pitch", "bar") == [(4, 64, 2)]


def test_a_voice_is_named_by_its_most_exact_code():
    assert read("**kern; *Ivox; *Itenor; 1c; *-").parts == {1: "Tenor"}
