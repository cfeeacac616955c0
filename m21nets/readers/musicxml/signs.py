"""What the elements of MusicXML other than notes mean: titles, clefs, barlines, tempo, chords."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from m21nets.readers.draft import Draft
from m21nets.readers.titles import Credit, points, printed_heading
from m21nets.readers.xml import QUARTERS_OF_TYPE, number
from m21nets.score.chord_symbols import NO_CHORD, SUFFIXES, ChordSymbol, chord_symbol
from m21nets.score.metre import Metre, checked_metre
from m21nets.score.pitch import tpc_of
from m21nets.score.signs import (
    USUAL_CLEF_LINES,
    Barline,
    BarlineKind,
    Clef,
    Ending,
    Sign,
    Tempo,
    Words,
)

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_BAR_STYLES: dict[str | None, BarlineKind] = {
    "light-light": "double",
    "heavy-heavy": "double",
    "light-heavy": "final",
}
_JUMPS = {"dacapo": "D.C.", "dalsegno": "D.S.", "fine": "Fine", "tocoda": "To Coda"}


def figure(text: str | None) -> float:
    """The first number in a text, or 0: a flaw in a sign must not cost the notes."""
    found = re.search(r"-?[0-9]{1,6}(?:\.[0-9]{1,9})?", text or "")
    return float(found[0]) if found else 0.0


def text_at(element: "Element", path: str) -> str:
    """The first text that a path leads to."""
    texts = ("".join(map(str, each.itertext())).strip() for each in element.iterfind(path))
    return next(filter(None, texts), "")


def read_titles(root: "Element", draft: Draft) -> None:
    """Give a draft the titles and the composer, from the metadata and from the first page."""
    draft.title = text_at(root, "work/work-title")
    draft.movement_title = text_at(root, "movement-title")
    draft.movement_number = text_at(root, "movement-number")
    draft.composer = text_at(root, "identification/creator[@type='composer']")
    draft.credits = [credit for page, credit in _credits(root) if page == 1]


def headings_of_pages(root: "Element", new_pages: list[int]) -> dict[int, str]:
    """The title of each later page that has one, by its first slot. A running head is none."""
    printed = list(_credits(root)) if new_pages else []
    uses = Counter(credit.text for _, credit in printed)
    pages: defaultdict[int, list[Credit]] = defaultdict(list)
    for page, credit in printed:
        if 1 < page <= len(new_pages) + 1 and uses[credit.text] == 1:
            pages[new_pages[page - 2]].append(credit)
    return {slot: title for slot, credits in pages.items() if (title := printed_heading(credits))}


def _credits(root: "Element") -> Iterator[tuple[int, Credit]]:
    for credit in root.iterfind("credit"):
        page, words = int(figure(credit.get("page", "1"))), credit.findall("credit-words")
        kinds = [each.text or "" for each in credit.findall("credit-type")]
        align = words and (words[0].get("halign") or words[0].get("justify"))
        for index, (text, size) in enumerate(_paragraphs(words)):
            kind = kinds[index] if index < len(kinds) else ""
            yield page, Credit(text, kind, size, align or "")


def _paragraphs(words: list["Element"]) -> list[tuple[str, float]]:
    """The texts of one credit: a new line in another size starts another, as a subtitle does."""
    found: list[tuple[list[str], float]] = []
    for each in words:
        text, size = each.text or "", points(each.get("font-size"))
        new_line = found and (text.startswith("\n") or found[-1][0][-1].endswith("\n"))
        if not found or (new_line and size not in (0, found[-1][1])):
            found.append(([], size))
        found[-1][0].append(text)
    return [("".join(texts), size) for texts, size in found]


def metre_of(time: "Element") -> Metre | None:
    """A time signature; 3+2 over 8, and 3/8 with 2/4, are summed."""
    terms = [
        (sum(number(n, "beats", 0, 9999) for n in (beats.text or "").split("+")), unit.text)
        for beats, unit in zip(time.findall("beats"), time.findall("beat-type"), strict=False)
    ]
    units = [number(unit, "beat-type", 1, 9999) for _, unit in terms]
    count = sum(beats * max(units) / unit for (beats, _), unit in zip(terms, units, strict=True))
    scale = 1 if count % 1 == 0 else 2
    return checked_metre(round(count * scale), int(max(units)) * scale) if count else None


def clef_of(clef: "Element", staff: int) -> Clef:
    """A clef of any kind, percussion and tablature included."""
    texts = {child.tag: child.text for child in clef}
    sign = (texts.get("sign") or "").strip()
    line = int(figure(texts.get("line"))) or USUAL_CLEF_LINES.get(sign, 0)
    return Clef(sign, line, int(figure(texts.get("clef-octave-change"))), max(staff, 1))


def signs_of_barline(barline: "Element") -> Iterator[Sign]:
    """The kind of a barline, and the ending that starts or stops at it."""
    for child in barline:
        if child.tag == "bar-style" and child.text in _BAR_STYLES:
            yield Barline(_BAR_STYLES[child.text])
        elif child.tag == "repeat":
            yield Barline("repeat start" if child.get("direction") == "forward" else "repeat end")
        elif child.tag == "ending":
            passes = ",".join(re.findall("[0-9]+", child.get("number") or child.text or "")) or "1"
            yield Ending(passes if child.get("type") == "start" else "")


def signs_of_direction(direction: "Element") -> Iterator[Sign]:
    """The tempo or the words of a ``<direction>``, or of a ``<sound>`` that stands alone."""
    words, tempo, jump = "", 0.0, ""
    for child in direction.iter("words", "rehearsal", "segno", "coda", "metronome", "sound"):
        if child.tag == "words":
            words += child.text or ""
        elif child.tag == "sound":
            tempo = figure(child.get("tempo")) or tempo
            jump = next((name for key, name in _JUMPS.items() if child.get(key, "no") != "no"), "")
        elif child.tag == "metronome":
            beat = QUARTERS_OF_TYPE.get(child.findtext("beat-unit") or "", 0)
            beat *= 2 - 0.5 ** len(child.findall("beat-unit-dot"))
            tempo = beat * figure(child.findtext("per-minute"))
        else:
            yield Words(child.text or "" if child.tag == "rehearsal" else str(child.tag).title())
    if tempo:
        yield Tempo(tempo, words)
    elif words or jump:
        yield Words(words or jump)


def chord_of(harmony: "Element") -> ChordSymbol | None:
    """A chord symbol; a Roman numeral, which has no root, is none."""
    kind = (harmony.findtext("kind") or "").strip()
    if kind == "none":
        return NO_CHORD
    root = _spelling(harmony, "root")
    if root is None:
        return None
    printed = harmony.find("kind")
    suffix = SUFFIXES.get(kind, "" if printed is None else printed.get("text", "")[:20])
    for degree in harmony.findall("degree")[:7]:
        alteration = max(-2, min(int(figure(degree.findtext("degree-alter"))), 2))
        name = "#" * alteration + "b" * -alteration + f"{figure(degree.findtext('degree-value')):g}"
        change = degree.findtext("degree-type")
        suffix += f"no{name}" if change == "subtract" else name if alteration else f"add{name}"
    # In C(b9) the flat must not be taken for that of the root.
    suffix = f"({suffix})" if suffix.startswith(("b", "#")) else suffix
    return chord_symbol(root, suffix, _spelling(harmony, "bass"))


def _spelling(harmony: "Element", name: str) -> int | None:
    letter = (harmony.findtext(f"{name}/{name}-step") or "").strip()
    alteration = round(figure(harmony.findtext(f"{name}/{name}-alter")))
    with suppress(ValueError):
        if len(letter) == 1 and abs(alteration) <= 2:
            return tpc_of(letter, alteration)
    return None
