"""What the values in MuseScore's files mean. A value that makes no sense raises ValueError."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from m21nets.readers.xml import QUARTERS_OF_TYPE, number
from m21nets.score.chord_symbols import ChordSymbol, chord_symbol, parse_chord_symbol
from m21nets.score.limits import MAX_QUARTERS
from m21nets.score.signs import USUAL_CLEF_LINES, Clef

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

TPC_OF_C = 14  # MuseScore counts fifths from F double flat, which is -1
_CLEF = re.compile(r"([GFC]|TAB)((?<!TAB)[1-5](?![0-9]))?_?(8v[ab]|15m[ab])?")
OCTAVES = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2, "22ma": 3, "22mb": -3}


def integer(text: str | None, what: str, low: int, high: int) -> int:
    """The whole number in an element."""
    return int(number(text, what, low, high))


def child_integer(element: "Element", tag: str, low: int, high: int, default: int = 0) -> int:
    """The whole number in a child that may be left out."""
    text = element.findtext(tag)
    return default if text is None else integer(text, tag, low, high)


@lru_cache(maxsize=256)
def quarters(kind: str | None, dots: str | None) -> float:
    """The length of a note value."""
    if kind is None or kind not in QUARTERS_OF_TYPE:
        raise ValueError(f"<durationType> holds {(kind or '')[:20]!r}, not a note value")
    dotted: float = 2 - 0.5 ** integer(dots or "0", "dots", 0, 9)
    return QUARTERS_OF_TYPE[kind] * dotted


@lru_cache(maxsize=1024)
def fraction(text: str | None) -> float:
    """The quarter notes in a fraction of a whole note, such as ``3/8``."""
    match = re.fullmatch(r"\s*(-?[0-9]{1,12})(?:/([1-9][0-9]{0,12}))?\s*", text or "")
    if not match or abs(length := 4 * int(match[1]) / int(match[2] or 1)) > MAX_QUARTERS:
        raise ValueError(f"{(text or '')[:20]!r} is not a length such as 3/8")
    return length


def duration(element: "Element") -> float:
    """The quarter notes in a ``duration``, which MuseScore 2 writes as two attributes."""
    return fraction(element.text or f"{element.get('z')}/{element.get('n')}")


def clef(name: str | None, staff: int) -> Clef | None:
    """The clef of a name such as ``G8vb`` or ``C3``; None for percussion."""
    match = _CLEF.match("G8vb" if name == "C_19C" else name or "")  # an old sign for tenors
    if not match:
        return None
    sign, line, octave = match.groups()
    return Clef(sign, int(line or USUAL_CLEF_LINES[sign]), OCTAVES.get(octave, 0), staff)


def text_of(element: "Element | None") -> str:
    """The words in a formatted text, without its musical symbols."""
    if element is None:
        return ""
    words = [element.text or ""]
    for child in element:
        if child.tag == "br":
            words.append(" ")
        elif child.tag != "sym" and isinstance(child.tag, str):
            words.append(text_of(child))
        words.append(child.tail or "")
    return "".join(words)


def harmony(element: "Element", fifths: int) -> ChordSymbol | None:
    """The chord symbol in a ``Harmony``, moved by some fifths; None for a numeral or for words."""
    if element.findtext("harmonyType", "0") != "0":
        return None
    info = next(element.iterchildren("harmonyInfo"), element)  # from MuseScore 4.6 on
    suffix = info.findtext("name") or ""
    if info.find("root") is None:
        return parse_chord_symbol(suffix)
    root = child_integer(info, "root", -8, 40)
    bass = child_integer(info, "bass", -8, 40, child_integer(info, "base", -8, 40, root))
    if suffix.startswith("="):  # a minor chord that is typed in lower case
        suffix = "m" + suffix[1:]
    return chord_symbol(root - TPC_OF_C + fifths, suffix[:40], bass - TPC_OF_C + fifths)
