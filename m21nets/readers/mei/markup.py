"""The XML of MEI: names, text, which of an editor's readings counts, and ``copyof``."""

from collections.abc import Iterable
from copy import deepcopy
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
ALTERNATIVES = frozenset({"app", "choice", "rdgGrp", "ossia"})  # one child of these counts
_SUPERSEDED = frozenset({"sic", "orig", "abbr", "oStaff", "oLayer"})
_MARKUP = "add corr damage expan lem rdg reg restore subst supplied unclear del"
EDITORIAL = ALTERNATIVES | frozenset(_MARKUP.split()) | {"sic", "orig", "abbr"}
_NO_TEXT = frozenset({"annot", "fb", "symbol", "titlePart"})
_MUSIC = frozenset({"section", "measure", "staff", "layer", "beam", "tuplet", "chord", "note"})
_MOST_COPIED = 5_000_000  # elements; copies of copies double with each step
_DEEPEST_COPY = 100


@lru_cache(maxsize=1024)
def name_of(tag: object) -> str:
    """A tag without its namespace."""
    return str(tag).rpartition("}")[2]


def attributes_of(element: Any) -> dict[str, str]:
    """The attributes of an element, by name."""
    return dict(element.items())


def reference(value: str | None) -> str:
    """The id that an attribute such as ``startid`` points to."""
    return (value or "").strip().removeprefix("#")


def counts(element: "Element") -> bool:
    """Whether an element is part of the edited text, as far as its parent and elder siblings tell.

    That is the lemma or else the first reading, a correction and not the error, and no deletion.
    """
    parent = element.getparent()
    parent_name = "" if parent is None else name_of(parent.tag)
    if parent_name in ALTERNATIVES:
        readings = chain([element], element.itersiblings(preceding=True))
        standing = (each for each in readings if name_of(each.tag) not in _SUPERSEDED)
        return list(islice(standing, 2)) == [element]
    return name_of(element.tag) != "del" or parent_name == "restore"


def _rank(reading: "Element") -> int:
    name = name_of(reading.tag)
    return 0 if name == "lem" else 2 if name in _SUPERSEDED else 1


def edited(element: "Element") -> list["Element"]:
    """What an element of editorial markup leaves in the edited text."""
    if name_of(element.tag) in ALTERNATIVES:
        return [min(element, key=_rank)] if len(element) else []
    return list(element) if name_of(element.tag) != "del" or counts(element) else []


def children(elements: "Iterable[Element]") -> list[tuple[str, "Element"]]:
    """The name of each child of an element and the child, with editorial markup resolved."""
    found = []
    for child in elements:
        name = name_of(child.tag)
        if name in EDITORIAL:
            found += children(edited(child))
        else:
            found.append((name, child))
    return found


def text_of(element: "Element | None") -> str:
    """The words in an element, without annotations and parts of a title."""
    if element is None:
        return ""
    words = [element.text or ""]
    for child in element:
        name = name_of(child.tag)
        if name == "lb":
            words.append(" ")
        elif name not in _NO_TEXT and isinstance(child.tag, str) and counts(child):
            words.append(text_of(child))
        words.append(child.tail or "")
    return "".join(words)


class Copier:
    """Gives each element with ``copyof`` the attributes and contents of its original."""

    def __init__(self, root: "Element") -> None:
        self._root = root
        self._by_id = {name: each for each in root.iter("*") if (name := each.get(XML_ID))}
        self._copied = 0

    def write_out(self) -> None:
        """Change the document in place; ValueError if the copies cannot be made."""
        self._fill_all(self._root, 0)

    def _fill_all(self, element: "Element", depth: int) -> None:
        if depth > _DEEPEST_COPY:
            raise ValueError("a copyof leads back to itself, or through too many others")
        for copy in [each for each in element.iter("*") if each.get("copyof")]:
            name = reference(copy.get("copyof"))
            if not name:  # filled since the list was made
                continue
            original = self._by_id.get(name)
            if original is not None:
                self._fill_all(original, depth + 1)
                self._fill(copy, original)
            elif not len(copy) and not copy.get("dur") and name_of(copy.tag) in _MUSIC:
                raise ValueError(f"copyof points to {name[:40]!r}, which is not in this file")

    def _fill(self, copy: "Element", original: "Element") -> None:
        del copy.attrib["copyof"]
        for attribute, value in original.items():
            own = attribute == XML_ID or (attribute == "n" and name_of(copy.tag) == "measure")
            if not own and copy.get(attribute) is None:
                copy.set(attribute, value)
        if len(copy):
            return
        self._copied += sum(1 for _ in original.iter())
        if self._copied > _MOST_COPIED:
            raise ValueError(f"copyof makes more than {_MOST_COPIED:,} elements")
        copy.text = copy.text or original.text
        copy.extend(deepcopy(original))
        # Ties and lines within the copy must point to its notes, not to the original's.
        renamed: dict[str, str] = {}
        for each in copy.iterdescendants("*"):
            if name := each.get(XML_ID):
                renamed[name] = f"copy-{self._copied}-{len(renamed)}"
                each.set(XML_ID, renamed[name])
        for each in copy.iterdescendants("*"):
            for attribute in ("startid", "endid"):
                if (name := reference(each.get(attribute))) in renamed:
                    each.set(attribute, renamed[name])
