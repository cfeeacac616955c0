"""The signs of a piece as music21's objects, put into the measures of one staff."""

from collections.abc import Iterator, Sequence

from music21 import bar, base, clef, expressions, harmony, key, repeat, spanner, stream, tempo

from m21nets.score.chord_symbols import SUFFIXES, ChordSymbol
from m21nets.score.note_values import Bar, place_in_bars
from m21nets.score.pitch import music21_name
from m21nets.score.signs import Clef, KeySignature, Notation, Tempo

_KINDS_BY_SUFFIX = {
    suffix: kind for kind, suffix in SUFFIXES.items() if kind in harmony.CHORD_TYPES
}
_KINDS_BY_QUALITY = {"suspended": "suspended-fourth", "augmented sixth": "German"}
_MARKS = {"Segno": repeat.Segno, "Coda": repeat.Coda}
_JUST_BEFORE = 1e-3  # quarter notes


class Measures:
    """The measures of a staff, which take signs by their time."""

    def __init__(
        self, notation: Notation, bars: Sequence[Bar], measures: Sequence[stream.Measure]
    ) -> None:
        self._notation, self._bars, self._measures = notation, bars, measures

    def add_staff_signs(self, clefs: Sequence[Clef], signatures: Sequence[KeySignature]) -> None:
        """Clefs, signatures and barlines. A key that was declared takes its signature's place."""
        start = float(self._bars[0].start)
        for index, sign in enumerate(clefs):
            shape = clef.clefFromString(f"{sign.sign}{sign.line}", sign.octave)
            self._insert(sign.time if index else start, shape)
        sharps = {
            sign.time if index else start: sign.sharps for index, sign in enumerate(signatures)
        }
        declared = {max(each.time, start): each.key for each in self._notation.keys}
        in_force = signatures[0].sharps
        for time in sorted({*sharps, *declared}):
            in_force = sharps.get(time, in_force)
            if time in declared and declared[time].sharps == in_force:
                self._insert(time, declared[time].to_music21())
            elif time in sharps:
                self._insert(time, key.KeySignature(in_force))
        self._measures[-1].rightBarline = bar.Barline("final")
        for barline in self._notation.barlines:
            self._add_barline(barline.kind, barline.time)

    def add_directions(self) -> None:
        """What stands once, above the top staff: tempo, words and chord symbols."""
        start, tempos = self._bars[0].start, self._notation.tempos
        for sign in tempos[max(sum(each.time <= start for each in tempos) - 1, 0) :]:
            self._insert(sign.time, _tempo(sign))
        for text, time in self._notation.words:
            self._insert(
                time, _MARKS[text]() if text in _MARKS else expressions.TextExpression(text)
            )
        for symbol in self._notation.chord_symbols:
            self._insert(symbol.time, _chord_symbol(symbol))

    def endings(self) -> Iterator[spanner.RepeatBracket]:
        """The bracket of each ending."""
        for label, end, time in self._notation.endings:
            first, last = (place_in_bars(self._bars, at)[0] for at in (time, end - _JUST_BEFORE))
            bracket = spanner.RepeatBracket(self._measures[first : max(first, last) + 1])
            if label.replace(",", "").isdecimal() and all(label.split(",")):
                bracket.number = [int(number) for number in label.split(",")]
            else:
                bracket.overrideDisplay = label
            yield bracket

    def _insert(self, time: float, element: base.Music21Object) -> None:
        index, offset = place_in_bars(self._bars, time)
        self._measures[index].insert(offset, element)

    def _add_barline(self, kind: str, time: float) -> None:
        direction = kind.removeprefix("repeat ")
        barline = bar.Barline(kind) if direction == kind else bar.Repeat(direction)
        index, offset = place_in_bars(self._bars, time)
        if offset and offset < self._bars[index].stop - self._bars[index].start:
            self._measures[index].insert(offset, barline)
        elif kind == "repeat start":
            self._measures[index].leftBarline = barline
        elif offset or index:
            self._measures[index if offset else index - 1].rightBarline = barline


def _tempo(sign: Tempo) -> tempo.TempoIndication:
    if not sign.quarters_per_minute:
        return tempo.TempoText(sign.text)
    return tempo.MetronomeMark(sign.text or None, sign.quarters_per_minute)


def _chord_symbol(symbol: ChordSymbol) -> harmony.ChordSymbol:
    """A suffix for which music21 has no kind is shown as written, over the notes of its quality."""
    if symbol.quality == "none":
        return harmony.NoChord()
    quality = _KINDS_BY_QUALITY.get(symbol.quality, symbol.quality.replace(" ", "-"))
    made = harmony.ChordSymbol(
        root=music21_name(symbol.root),
        bass=music21_name(symbol.bass),
        kind=_KINDS_BY_SUFFIX.get(symbol.suffix, quality),
    )
    made.chordKindStr = symbol.suffix
    return made
