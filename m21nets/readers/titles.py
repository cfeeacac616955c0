"""Titles that tell pieces apart, from a file's metadata or from what it prints."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# What programs put where nobody typed anything, and the file names that some put there.
_PLACEHOLDER = re.compile(
    r"(?i)[\[(]?(?:(?:work |movement |sub|new )?title|(?:untitled|new)(?: score| project)|untitled"
    r"|score|flow|composer(?: ?/ ?arranger)?|music21(?: fragment)?|(?:unbenannte |neue )?partitur"
    r"|(?:ohne )?titel|untertitel|komponist(?: ?/ ?arrangeur)?|(?:(?:partition )?sans |sous-)?titre"
    r"|compositeur(?: ?/ ?arrangeur)?|(?:(?:partitura )?sin |sub)?t[ií]tulo|compositor"
    r"(?: ?/ ?arreglista)?|(?:(?:spartito )?senza |sotto)?titolo|compositore(?: ?/ ?arrangiatore)?"
    r"|naamloze partituur|(?:партитура )?без названия|未命名乐谱|无标题|無題のスコア"
    r"|(?:control |conductor |tempo )?track|sequence"
    r"|.*\.(?:mxl|xml|musicxml|msc[xz]|midi?|krn|musx?|sib|mei|abc|capx?))(?:[ -]?\d+)?[\])]?"
)
# A subtitle that names a song or movement, unlike a dedication or "for piano".
_NUMBERED = re.compile(
    r"^(?:[0-9]{1,3}[.):]|[IVX]{1,5}(?:[.):]|$))|(?i:\b(?:mou?vement|mvt|mov|satz)\b)"
)
_NUMBER_IN_SET = re.compile(r"(?i)\b(?:no|nr|n°|nº)\.? ?[0-9]")
_TEMPO_OR_DANCE = re.compile(
    r"(?i)(?:(?:molto|poco|un poco|assai|sehr|très|alla|tempo di) )?"
    r"(?:allegr(?:o|etto)|andant(?:e|ino)|adagi(?:o|etto)|larg(?:o|hetto)|lento?|grave|moderato"
    r"|vivace|vivo|prest(?:o|issimo)|maestoso|sostenuto|langsam|lebhaft|schnell|mä(?:ss|ß)ig"
    r"|m[ei]nuet\w*|scherzo|rond(?:o|ò|eau)|finale|marc(?:ia|he?)|pr(?:[eé]|ae|ä)lud\w+|fug(?:a|ue|e)"
    r"|allem[ae]nd[ea]|courante|corrente|saraband[ea]|gavott[ea]|bourr[eé]e|gigue|giga|sicilian[ao]"
    r"|vif|modéré|aria|air|romanz[ae]|tema|thema|theme)\b"
)
_WORK_IN_MOVEMENTS = re.compile(
    r"(?i)sonat|quartet|quatuor|quintet|sextet|\btrio\b|symphon|sinfoni|concerto|konzert|suite"
    r"|partita|serenade|divertimento"
)
_COLLECTION = re.compile(
    r"(?i)^(?:[0-9]{1,3}|two|three|four|five|six|twelve|zwei|drei|vier|fünf|sechs|zwölf|deux|trois"
    r"|quatre|cinq|douze) \w|\b(?:songs|pieces|dances|preludes|studies|album|gesänge|stücke"
    r"|mélodies|pièces|chansons)\b|lieder\b"
)
# A subtitle that says for whom or what, or from where.
_DESCRIPTION = re.compile(
    r"(?i)\W*(?:for|für|pour|per|para|to|à|by|von|par|from|aus|arr\w*|dedi\w+|dédié\w*|op(?:us)?"
    r"|words|text|poem)\b"
)
_FOOTER = re.compile(r"(?i)©|\(c\)|copyright|https?:|www\.")
_SMALLEST_TITLE = 12  # points
_SHORT_WORD = 3  # letters; titles may share such words by chance
_NAMED_SIZES = {"xx-small": 6, "x-small": 7, "small": 8, "medium": 10, "normal": 10, "large": 14}
_NAMED_SIZES |= {"x-large": 18, "xx-large": 24}


class Credit(NamedTuple):
    """A text printed at the head of the first page."""

    text: str
    kind: str = ""  # "title", "subtitle", "composer" or another, if the file says
    size: float = 0.0  # of its type
    align: str = ""  # "left", "center" or "right"


def points(size: str | None) -> float:
    """The size of a type that is given as "22", "22.5pt" or "x-large"; 0 if it is unknown."""
    digits = re.match(r"[0-9]{1,3}(?=[.p]|$)", size or "")
    return float(digits[0] if digits else _NAMED_SIZES.get(size or "", 0))


def one_line(name: str) -> str:
    """A name on one line, without the padding and control characters that files leave in it."""
    if not name.isprintable():
        name = "".join(c if c.isprintable() or c > "\xff" else " " for c in name)
    return " ".join(name.split())


def given(name: str) -> str:
    """A name on one line, or nothing if it is a placeholder such as "Untitled score"."""
    name = one_line(name)
    return "" if not name or _PLACEHOLDER.fullmatch(name) else name


def is_numbered(text: str) -> bool:
    """Whether a text numbers a movement, as "II. Adagio" and "2nd movement" do."""
    return _NUMBERED.search(text) is not None


def is_heading(text: str) -> bool:
    """Whether a text may head a movement: "II" and "Allegro molto" do, but not "Più allegro"."""
    return is_numbered(text) or _TEMPO_OR_DANCE.match(text) is not None


def is_description(subtitle: str) -> bool:
    """Whether a subtitle is a dedication or the like, as "for piano" is, and names no song."""
    return _DESCRIPTION.match(subtitle) is not None


def names_a_collection(title: str) -> bool:
    """Whether a title is that of a set, such as "Six Songs"."""
    return _COLLECTION.search(title) is not None


def names_a_whole_work(title: str) -> bool:
    """Whether a title is that of a sonata or the like, and not of one of its movements."""
    return bool(_WORK_IN_MOVEMENTS.search(title)) and not is_heading(title.rpartition(": ")[2])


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


def choose_titles(
    work: str, movement: str, credits: Sequence[Credit] = (), number: str = ""
) -> tuple[str, str]:
    """The work and its movement or song; what the metadata lacks is taken from the printed page."""
    work, movement, number = given(work), given(movement), one_line(number)
    if credits and (not movement or movement == work):
        work, movement = _from_the_page(work, credits)
    elif credits and not work and is_heading(movement):
        printed = _printed_title(credits)
        work = "" if is_heading(printed) else printed
    if work and number.isalnum():
        if not movement:
            movement = f"No. {number}"
        elif is_heading(movement) and not is_numbered(movement):  # a work may have two Allegros
            movement = f"{number}. {movement}"
    return work, movement


def _from_the_page(work: str, credits: Sequence[Credit]) -> tuple[str, str]:
    printed = _printed_title(credits)
    lower = (given(each.text) for each in (*_of_kind(credits, "subtitle"), *_centred(credits)))
    subtitles = [text for text in lower if text not in ("", printed) and not _FOOTER.search(text)]
    numbered = next((s for s in subtitles if is_numbered(s) or _NUMBER_IN_SET.search(s)), "")
    if work and printed and _is_another_title(work, printed):
        return work, numbered or printed
    work = work or printed
    if numbered or not names_a_collection(work):
        return work, numbered
    return work, next((text for text in subtitles if not is_description(text)), "")


def _is_another_title(work: str, printed: str) -> bool:
    """Whether the printed title is that of a song in the work, not the work's in other words."""
    if is_numbered(printed) or (names_a_collection(work) and not names_a_collection(printed)):
        return True
    shared = set(_words(work).split()) & set(_words(printed).split())
    return not any(len(word) > _SHORT_WORD for word in shared)


def _printed_title(credits: Sequence[Credit]) -> str:
    """The text that is marked as the title, or else the largest in the middle of the page."""
    unplaced = [each for each in credits if not each.kind and not each.align]
    large = [each for each in _centred(credits) + unplaced if not 0 < each.size < _SMALLEST_TITLE]
    return _first([*_of_kind(credits, "title"), *sorted(large, key=lambda each: -each.size)])


def _centred(credits: Sequence[Credit]) -> list[Credit]:
    return [each for each in credits if not each.kind and each.align == "center"]


def printed_heading(credits: Sequence[Credit]) -> str:
    """The title among the texts above a later movement, where a subtitle may serve as one."""
    return joined_title(*choose_titles("", "", credits)) or _first(_of_kind(credits, "subtitle"))


def choose_composer(composer: str, credits: Sequence[Credit] = ()) -> str:
    """The composer in the metadata, or else the printed one, who stands at the right."""
    at_right = [each for each in credits if not each.kind and each.align == "right"]
    return given(composer) or _first([*_of_kind(credits, "composer"), *at_right])


def _of_kind(credits: Sequence[Credit], kind: str) -> list[Credit]:
    return [credit for credit in credits if credit.kind == kind]


def _first(credits: Sequence[Credit]) -> str:
    names = (given(credit.text) for credit in credits if not _FOOTER.search(credit.text))
    return next((name for name in names if any(map(str.isalpha, name))), "")
