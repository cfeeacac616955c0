import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from m21nets.readers.files import read_bytes
from tests.readers.samples import attributes, kern, midi, musicxml, note, piece_of, track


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
