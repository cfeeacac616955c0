"""Titles that tell pieces apart, from a file's metadata or from what it prints."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# What programs put where nobody typed anything, and the file names that some put there.
_PLACEHOLDER = re.compile(
    r"(?i)[\[(]?(?:(?:work |movement |sub)?title|untitled(?: score| project)?(?:[ -]?\d+)?|score"
    r"|composer(?: ?/ ?arranger)?|music21(?: fragment)?|new score|unbenannte partitur|ohne titel"
    r"|titel|komponist(?: ?/ ?arrangeur)?|partition sans titre|titre|compositeur(?: ?/ ?arrangeur)?"
    r"|partitura sin t[ií]tulo|t[ií]tulo|compositor(?: ?/ ?arreglista)?|spartito senza titolo"
    r"|titolo|compositore(?: ?/ ?arrangiatore)?|track ?\d*|control track|conductor track"
    r"|tempo track|sequence ?\d*"
    r"|.*\.(?:mxl|xml|musicxml|msc[xz]|midi?|krn|musx?|sib|mei|abc|capx?))[\])]?"
)
# A subtitle that names a song or movement, unlike a dedication or "for piano".
_NUMBERED = re.compile(
    r"^(?:[0-9]{1,3}|[IVX]{1,5})[.):]|(?i:\b(?:no|nr|n°|nº)\.? ?[0-9]|\b(?:mou?vement|mvt|satz)\b)"
)
_FOOTER = re.compile(r"(?i)©|\(c\)|copyright|https?:|www\.")
_SMALLEST_TITLE = 13  # points


class Credit(NamedTuple):
    """A text printed at the head of the first page."""

    text: str
    kind: str = ""  # "title", "subtitle", "composer" or another, if the file says
    size: float = 0.0  # of its type
    align: str = ""  # "left", "center" or "right"


def one_line(name: str) -> str:
    """A name on one line, without the padding and control characters that files leave in it."""
    if not name.isprintable():
        name = "".join(c if c.isprintable() or c > "\xff" else " " for c in name)
    return " ".join(name.split())


def given(name: str) -> str:
    """A name on one line, or nothing if it is a placeholder such as "Untitled score"."""
    name = one_line(name)
    return "" if not name or _PLACEHOLDER.fullmatch(name) else name


def joined_title(work: str, movement: str) -> str:
    """
    >>> joined_title("Five Songs", "The Ferry"), joined_title("Sonata", "Sonata, I")
    ('Five Songs: The Ferry', 'Sonata, I')
    """
    if _holds(movement, work):
        return movement
    return work if _holds(work, movement) else f"{work}: {movement}"


def _holds(title: str, other: str) -> bool:
    """Whether a title says all that another does. "II" is not said by "Book III"."""
    if not other or other.casefold() == title.casefold():
        return True
    return len(other) > 4 and f" {_words(other)} " in f" {_words(title)} "


def _words(title: str) -> str:
    return " ".join(re.findall(r"\w+", title.casefold()))


def choose_title(work: str, movement: str, credits: Sequence[Credit] = (), number: str = "") -> str:
    """The work and its movement or song; what the metadata lacks is taken from the printed page."""
    work, movement = given(work), given(movement)
    if credits and not movement:
        centred = [each for each in credits if not each.kind and each.align == "center"]
        large = [each for each in centred if not 0 < each.size < _SMALLEST_TITLE]
        printed = _first([*_of_kind(credits, "title"), *sorted(large, key=lambda c: -c.size)])
        lower = (given(each.text) for each in (*_of_kind(credits, "subtitle"), *centred))
        numbered = next((text for text in lower if text != printed and _NUMBERED.search(text)), "")
        if not work:
            work, movement = printed, numbered
        else:  # a printed title that has no word of the work's is that of a song in it
            shared = set(_words(work).split()) & set(_words(printed).split())
            movement = numbered or ("" if any(len(word) > 3 for word in shared) else printed)
    if work and not movement and (number := one_line(number)).isalnum():
        movement = f"No. {number}"
    return joined_title(work, movement)


def choose_composer(composer: str, credits: Sequence[Credit] = ()) -> str:
    """The composer in the metadata, or else the printed one, who stands at the right."""
    at_right = [each for each in credits if not each.kind and each.align == "right"]
    return given(composer) or _first([*_of_kind(credits, "composer"), *at_right])


def _of_kind(credits: Sequence[Credit], kind: str) -> list[Credit]:
    return [credit for credit in credits if credit.kind == kind]


def _first(credits: Sequence[Credit]) -> str:
    names = (given(credit.text) for credit in credits if not _FOOTER.search(credit.text))
    return next((name for name in names if any(map(str.isalpha, name))), "")
