"""The title and composer of an MEI file."""

import re
from typing import TYPE_CHECKING

from m21nets.readers.mei.markup import name_of, text_of
from m21nets.readers.titles import Credit, given

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_STATEMENTS = ("{*}fileDesc/{*}titleStmt", "*/{*}work", "*/{*}work/{*}titleStmt")
_MAIN = (None, "main", "uniform", "proper", "work")
_SUBORDINATE = ("subordinate", "subtitle", "sub", "movement", "movementName")
_ABOUT_THE_FILE = re.compile(r"(?i)\b(?:electronic|digital|machine.readable|MEI)\b")
_SIZES = {"small": 8.0, "normal": 10.0, "large": 14.0, "x-large": 18.0, "xx-large": 24.0}


def titles(header: "Element") -> tuple[str, str]:
    """The main title, and the one that says which part of the work this is."""
    for statement in (each for path in _STATEMENTS for each in header.iterfind(path)):
        parts = statement.iterfind("{*}title//{*}titlePart")
        named = [(each, given(text_of(each))) for each in (*statement.iterfind("{*}title"), *parts)]
        named = [(each, text) for each, text in named if text]
        if named:
            main = next((text for each, text in named if each.get("type") in _MAIN), named[0][1])
            lesser = [text for each, text in named if each.get("type") in _SUBORDINATE]
            return main, next((text for text in lesser if not _ABOUT_THE_FILE.search(text)), "")
    return "", ""


def composer(header: "Element") -> str:
    """The first composer that the header names."""
    for statement in (each for path in _STATEMENTS for each in header.iterfind(path)):
        people = statement.findall("{*}composer")
        for role in ("composer", "Composer", "cmp", "creator"):
            people += statement.findall(f"{{*}}respStmt/*[@role='{role}']")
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
        size = _SIZES.get(each.get("fontsize", ""), 0.0)
        if digits := re.match(r"[0-9]{1,3}(?=[.p]|$)", each.get("fontsize", "")):
            size = float(digits[0])
        if kind or each.get("halign"):
            found.append(Credit(text_of(each), kind, size, each.get("halign", "")))
    return found
