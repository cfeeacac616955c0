"""What music21's objects other than notes mean: clefs, barlines, tempo, chords and titles."""

from pathlib import PurePath
from typing import Any

from music21 import bar, clef, expressions, harmony, pitch, repeat, tempo, text

from m21nets.readers.draft import Draft
from m21nets.readers.titles import Credit
from m21nets.score.chord_symbols import (
    NO_CHORD,
    SUFFIXES,
    ChordSymbol,
    chord_symbol,
    parse_chord_symbol,
)
from m21nets.score.pitch import tpc_of
from m21nets.score.signs import Barline, BarlineKind, Clef, Sign, Tempo, Words

_BARLINES: dict[str, BarlineKind] = {"double": "double", "heavy-heavy": "double", "final": "final"}


def sign_of(element: object) -> Sign | None:
    """The sign that an object stands for, if it is one that a piece keeps; keys are not."""
    match element:
        case clef.Clef():
            return clef_of(element)
        case bar.Repeat():
            return Barline("repeat start" if element.direction == "start" else "repeat end")
        case bar.Barline() if element.type in _BARLINES:
            return Barline(_BARLINES[element.type])
        case tempo.MetronomeMark():
            number = element.numberSounding or (0 if element.numberImplicit else element.number)
            words = "" if element.textImplicit else element.text
            return Tempo(float((number or 0) * element.referent.quarterLength), words or "")
        case tempo.TempoText():
            return Tempo(0, element.text or "")
        case expressions.TextExpression() | expressions.RehearsalMark():
            return Words(str(element.content or ""))
        case repeat.Segno() | repeat.Coda():
            return Words(type(element).__name__)
        case repeat.RepeatExpression():
            return Words(element.getText() or "")
        case harmony.ChordSymbol():
            return _chord(element)
    return None


def clef_of(element: clef.Clef) -> Clef:
    """A clef of any kind, percussion and tablature included."""
    return Clef(element.sign or "", element.line or 0, element.octaveChange or 0)


def with_tempo_words(signs: list[tuple[int, float, Sign]]) -> list[tuple[int, float, Sign]]:
    """music21 parts "Allegro" from the tempo that it was given with; this joins them again."""
    wordless = {time for _, time, sign in signs if isinstance(sign, Tempo) and not sign.text}
    joined = []
    for slot, time, sign in signs:
        if isinstance(sign, Words) and time in wordless:
            wordless.remove(time)
            sign = Tempo(0, sign.text)
        joined.append((slot, time, sign))
    return joined


def _chord(symbol: harmony.ChordSymbol) -> ChordSymbol | None:
    if isinstance(symbol, harmony.NoChord):
        return NO_CHORD
    if not symbol.pitches:
        return None
    root, bass = _spelling(symbol.root()), _spelling(symbol.bass())
    if symbol.chordKind in SUFFIXES and not symbol.chordStepModifications:
        return chord_symbol(root, SUFFIXES[symbol.chordKind], bass)
    suffix = symbol.figure.removeprefix(symbol.root().name).partition("/")[0].replace("alter", "")
    known = parse_chord_symbol(f"C:{suffix}")
    return chord_symbol(root, known.suffix if known else SUFFIXES.get(symbol.chordKind, ""), bass)


def _spelling(of: pitch.Pitch) -> int:
    return tpc_of(of.step, round(of.alter))


def credit_of(box: text.TextBox) -> Credit:
    """A text of the first page."""
    style: Any = box.style
    size = style.fontSize if isinstance(style.fontSize, int | float) else 0
    return Credit(box.content or "", "", size, style.justify or "")


def read_titles(metadata: Any, draft: Draft) -> None:
    """Give a draft the titles and the composer."""
    draft.title = metadata.title or ""
    draft.movement_title = metadata.movementName or ""
    draft.movement_number = str(metadata.movementNumber or "")
    if not draft.title and not draft.movement_title:
        draft.title = metadata.bestTitle or ""
    draft.composer = metadata.composer or ""
    file_name = PurePath(metadata.filePath or "").name  # music21's stand-in for a title
    if draft.movement_title == file_name:
        draft.movement_title = ""
