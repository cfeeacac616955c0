"""The texts that stand around the staves: what the analysis found, and the source's own words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from m21nets.analysis import Analysis
from m21nets.score.piece import Piece
from m21nets.views.text import numeral_with_signs, printable, symbol_with_signs, with_signs

# Verovio would draw these from a music font, which the page lacks. It leaves the stand-ins alone.
_SIGNS, _STAND_INS = "♭♯♮", "\U000f266d\U000f266f\U000f266e"
_STRUCTURAL = re.compile(
    r"(?i)\W*(?:fine\b|d\. ?[cs]\.|da capo|dal segno|(?:to )?coda|segno|trio|var|menuet|minuet)"
)
_LONGEST = 40  # characters


class Label(NamedTuple):
    """A text at a time. Its `kind`, a key of `STYLES`, and its `id` are found again in the SVG."""

    time: float
    text: str
    kind: str
    id: str = ""


class Style(NamedTuple):
    """MEI's element for a kind of label, its attributes, and those of its text."""

    tag: str
    attributes: dict[str, str]
    text: dict[str, str]


def _row(number: int, place: str, **text: str) -> Style:
    """Verovio lines up the ``harm`` elements of one number, and widens bars to keep them apart."""
    return Style("harm", {"n": str(number), "place": place}, text)


STYLES = {
    "numeral": _row(1, "below"),
    "key": _row(2, "below", fontweight="bold", fontsize="85%"),
    "cadence": _row(3, "below", fontweight="bold", fontsize="85%"),
    "symbol": _row(4, "above"),
    "segment": Style("reh", {"place": "above"}, {"fontweight": "bold", "rend": "box"}),
    "tempo": Style("tempo", {"place": "above"}, {"fontsize": "85%"}),
    "words": Style("dir", {"place": "above"}, {"fontstyle": "italic"}),
}


def labels_of_analysis(analysis: Analysis) -> Iterator[Label]:
    """Numerals h0, h1 and so on with their keys, cadences c0, and the outer segments s0."""
    key = None
    for index, chord in enumerate(analysis.harmonies):
        yield Label(chord.start, numeral_with_signs(chord.numeral), "numeral", f"h{index}")
        if chord.key != key:
            yield Label(chord.start, with_signs(key := chord.key), "key")
    for index, cadence in enumerate(analysis.cadences):
        yield Label(cadence.time, cadence.kind, "cadence", f"c{index}")
    for index, segment in enumerate(analysis.form.segments):
        yield Label(segment.start, segment.role or segment.label, "segment", f"s{index}")


def labels_of_source(piece: Piece) -> Iterator[Label]:
    """Tempo words, chord symbols, and the words that tell the form; not those of expression."""
    notation, start = piece.notation, piece.bars["start"][0]
    for _, text, time in notation.tempos:
        if text and time >= start:
            yield Label(time, text, "tempo")
    for text, time in notation.words:
        if _STRUCTURAL.match(text) or (time <= start and not notation.tempos):
            yield Label(time, text, "words")
    for symbol in notation.chord_symbols:
        yield Label(symbol.time, symbol_with_signs(symbol.text), "symbol")


def for_verovio(text: str) -> str:
    """A text that verovio draws in the page's font; `restored` undoes this in the SVG."""
    plain = re.sub("[\ue000-\uf8ff\U0001d100-\U0001d1ff]", "", printable(text))[:_LONGEST]
    return plain.translate(str.maketrans(_SIGNS, _STAND_INS))


def restored(svg: str) -> str:
    """A page with its flats, sharps and naturals."""
    for stand_in, sign in zip(_STAND_INS, _SIGNS, strict=True):
        svg = svg.replace(stand_in, sign)
    return svg
