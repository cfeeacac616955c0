import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from m21nets.readers.files import read_bytes
from tests.readers.samples import attributes, kern, midi, musicxml, mxl, note, piece_of, track


def credit(text, size, align="center", kind=""):
    kind = f"<credit-type>{kind}</credit-type>" * bool(kind)
    words = f'<credit-words font-size="{size}" justify="{align}">{text}</credit-words>'
    return f'<credit page="1">{kind}{words}</credit>'


def metadata(work="", movement="", number=""):
    return (
        f"<work><work-title>{work}</work-title></work><movement-number>{number}</movement-number>"
        f"<movement-title>{movement}</movement-title>"
    )


def headed(head):
    return piece_of(musicxml([attributes() + note("C4", 4)], head=head), ".xml")


@pytest.mark.parametrize(
    ("head", "title"),
    [
        (metadata("Four Songs", "The Mill"), "Four Songs: The Mill"),
        (metadata("The Mill", "the mill"), "the mill"),
        (metadata("Book III", "II"), "Book III: II"),
        (metadata("Four Songs", number="2"), "Four Songs: No. 2"),
        (metadata("Four Songs") + credit("The Mill", 22), "Four Songs: The Mill"),
        (metadata("Waltz op 3") + credit("Waltz in A", 22), "Waltz op 3"),
        (metadata("Untitled score") + credit("The Mill", 22, kind="title"), "The Mill"),
        (
            metadata(movement="mill.mxl") + credit("for Ann", 14) + credit("The Mill", 22),
            "The Mill",
        ),
        (credit("Sonata", 22) + credit("2nd Movement", 14), "Sonata: 2nd Movement"),
        (metadata("Sonata", "Allegro", "3"), "Sonata: 3. Allegro"),
        (metadata("Waltz", "Flow 1"), "Waltz"),
        (metadata("Four Songs", "Four Songs") + credit("The Mill", 22), "Four Songs: The Mill"),
        (metadata("Mill Songs") + credit("The Mill", 22), "Mill Songs: The Mill"),
        (metadata(movement="Allegro") + credit("Sonata", 22), "Sonata: Allegro"),
        (credit("Four Songs", 22) + credit("The Mill", 14), "Four Songs: The Mill"),
        (credit("Four Songs", 22) + credit("for Ann", 14), "Four Songs"),
        (credit("The Mill", 22) + credit("A round", 14), "The Mill"),
        (credit("Ann", "small") + credit("The Mill", "x-large"), "The Mill"),
        (credit("Ann", 10, align="") + credit("The Mill", 22, align=""), "The Mill"),
        (credit("The Mill", 22, align='left" halign="center'), "The Mill"),
        (credit('The Mill</credit-words><credit-words font-size="9">\nA round', 22), "The Mill"),
        (metadata("Title") + credit("© 1999 Nobody", 16) + credit("Printed at home", 8), ""),
    ],
)
def test_titles_of_musicxml(head, title):
    assert headed(head).title == title


def test_the_composer_is_the_printed_one_if_the_metadata_has_none():
    unset = (
        '<identification><creator type="composer">Composer / arranger</creator></identification>'
    )
    assert headed(unset + credit("Anonymous", 12, "right")).composer == "Anonymous"
    assert headed(unset).composer == ""


@pytest.mark.parametrize(
    ("references", "title"),
    [
        ("!!!OPR: Mass; !!!OTL: Kyrie", "Mass: Kyrie"),
        ("!!!OTL: Quartet; !!!OMV: 2; !!!OMD: Largo", "Quartet: 2. Largo"),
        ("!!!OTL: Quartet; !!!OMV: No. 2", "Quartet: No. 2"),
        ("!!!OPR: Sonatas; !!!OTL: Sonata 3; !!!OMV: 2", "Sonatas, Sonata 3: No. 2"),
        ("!!!OTL: Prelude; !!!ONM: 4", "Prelude No. 4"),
        ("!!!OTL: Waltz; !!!OMD: Largo", "Waltz"),
    ],
)
def test_titles_of_kern(references, title):
    assert piece_of(kern(f"{references}; **kern; 4c; *-"), ".krn").title == title


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.text("aZéüßÉøœ’Š€", min_size=1, max_size=12), st.sampled_from(["utf-8", "utf-16", "cp1252"])
)
def test_accents_survive_every_usual_encoding(word, encoding):
    title = f"é {word}"
    book = f"X:1\nT:{title}\nK:C\nC\n\nX:2\nT:{title}\nK:C\nD\n"
    pieces = [
        *read_bytes(book.encode(encoding), "a.abc"),
        piece_of(kern(f"!!!OTL: {title}; **kern; 4c; *-").encode(encoding), ".krn"),
        piece_of(musicxml([note("C4", 1)], head=metadata(title)).encode(encoding), ".xml"),
        piece_of(midi(track([(0, 1, 60)], meta=[(0, 3, title.encode(encoding))])), ".mid"),
    ]
    assert [piece.title for piece in pieces] == [title] * 5


def test_joined_books_may_mix_encodings():
    tune = "X:1\nT:Rêve\nK:C\nC\n\n"
    book = tune.encode() + tune.encode("cp1252")
    assert [piece.title for piece in read_bytes(book, "a.abc")] == ["Rêve", "Rêve"]


@pytest.mark.parametrize("saved_as", ["iso-8859-2", "utf-8"])
def test_abc_may_state_its_character_set(saved_as):
    book = "%%abc-charset iso-8859-2\n\n" + "X:1\nT:Dvořák\nK:C\nC\n\n" * 2
    assert [piece.title for piece in read_bytes(book.encode(saved_as), "a.abc")] == ["Dvořák"] * 2


@pytest.mark.parametrize("declared", ["UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"])
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_editor_may_save_xml_in_another_encoding_than_it_declares(declared, saved_as):
    text = musicxml([note("C4", 1)], head=metadata("L’œil – Flöte")).replace("UTF-8", declared)
    data = text.encode(saved_as)
    assert piece_of(data, ".xml").title == piece_of(mxl(data), ".mxl").title == "L’œil – Flöte"


def test_xml_may_declare_another_code_page():
    text = musicxml([note("C4", 1)], head=metadata("Dvořák")).replace("UTF-8", "ISO-8859-2")
    assert piece_of(text.encode("iso-8859-2"), ".xml").title == "Dvořák"


@pytest.mark.parametrize(
    ("fields", "title"),
    [
        (r"T:\,ca \oa {\"o} \"{u} \344 \/l \;a \.z \U000000e9", "ça å ö ü ä ł ą ż é"),
        ("T:Suite\nT:2. Gigue", "Suite: 2. Gigue"),
        ("T:The Mill\nT:The Old Mill", "The Mill"),
    ],
)
def test_titles_of_abc(fields, title):
    assert piece_of(f"X:1\n{fields}\nK:C\nC\n", ".abc").title == title
