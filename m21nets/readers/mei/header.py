"""The title and composer of an MEI file."""

import re
from itertools import islice
from typing import TYPE_CHECKING

from m21nets.readers.mei.markup import name_of, text_of
from m21nets.readers.titles import Credit, given, is_description, points

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_STATEMENTS = ("{*}fileDesc/{*}titleStmt", "*/{*}work", "*/{*}work/{*}titleStmt")
_MAIN = (None, "main", "uniform", "proper", "work")
_SUBORDINATE = ("subordinate", "subtitle", "sub", "movement", "movementName")
_ABOUT_THE_FILE = re.compile(r"(?i)\b(?:electronic|digital|machine.readable|MEI)\b")


def titles(header: "Element") -> tuple[str, str]:
    """The main title, and the one that says which part of the work this is."""
    for statement in (each for path in _STATEMENTS for each in header.iterfind(path)):
        parts = statement.iterfind("{*}title//{*}titlePart")
        named = [(each, given(text_of(each))) for each in (*statement.iterfind("{*}title"), *parts)]
        named = [(each, text) for each, text in named if text]
        if named:
            main = next((text for each, text in named if each.get("type") in _MAIN), named[0][1])
            lesser = [text for each, text in named if each.get("type") in _SUBORDINATE]
            lesser = [text for text in lesser if not _ABOUT_THE_FILE.search(text)]
            return main, next((text for text in lesser if _tells_apart(text)), "")
    return "", ""


def _tells_apart(subtitle: str) -> bool:
    return not is_description(subtitle) or any(map(str.isdigit, subtitle))


def composer(header: "Element") -> str:
    """The first composer that the header names."""
    for statement in (each for path in _STATEMENTS for each in header.iterfind(path)):
        people = statement.findall("{*}composer")
        for role in ("composer", "Composer", "cmp", "creator"):
            people += statement.findall(f"{{*}}respStmt/*[@role='{role}']")
            people += statement.findall(f"{{*}}creator[@role='{role}']")
        for task in statement.iterfind("{*}respStmt/{*}resp"):  # "Composed by", and then the name
            if "compos" in text_of(task).lower():
                people += islice(task.itersiblings("{*}persName", "{*}name"), 1)
                break
        for person in people:
            first = person.find("{*}persName")
            if name := given(_name(person if first is None else first)):
                return name
    return ""


def _name(person: "Element") -> str:
    """A name may be in parts, with no space between their elements."""
    return text_of(person) if person.text else " ".join(map(text_of, person))


def printed_credits(definition: "Element") -> list[Credit]:
    """What a ``scoreDef`` prints at the head of the first page."""
    found = []
    for each in definition.iterfind("{*}pgHead//*"):
        name = name_of(each.tag)
        kind = each.get("role") or each.get("type") or each.get("label") or ""
        if name in ("title", "composer") and kind != "subtitle":
            kind = name
        size = points(each.get("fontsize"))
        if kind or each.get("halign"):
            found.append(Credit(text_of(each), kind, size, each.get("halign", "")))
    return found
