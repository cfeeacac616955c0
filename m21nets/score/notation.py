"""From a piece to a music21 score that can be engraved, marked up and read back."""

from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from music21 import (
    bar,
    chord,
    clef,
    duration,
    key,
    layout,
    metadata,
    meter,
    note,
    pitch,
    stream,
    tie,
)

from m21nets.score.arrays import Floats
from m21nets.score.bars import bar_indexes
from m21nets.score.pitch import alteration_of, music21_name

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_MIDDLE_C = 60
_SHORTEST = Fraction(1, 16)
_DIVISIONS = np.array([4, 3, 8, 6, 12, 16, 64, 96, 80, 56, 72, 44, 52, 60])  # of a quarter note
_PLAIN = 6  # so many of them are worth rounding to
_TIE_TYPES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


class _Chord(NamedTuple):
    start: Fraction
    stop: Fraction
    pitches: list[tuple[int, int]]  # MIDI number and spelling; none for a rest


class _Bar(NamedTuple):
    start: Fraction
    stop: Fraction
    number: int
    metre: tuple[int, int]
    missing: Fraction

    @property
    def full(self) -> Fraction:
        return Fraction(4 * self.metre[0], self.metre[1])


def to_score(piece: "Piece") -> stream.Score:
    """A score at sounding pitch, with the rhythms of `piece.timing` and the piece's own offsets."""
    steps = np.diff(piece.bars["start"], prepend=0).tolist()
    starts = list(accumulate(map(_exact, steps)))
    chords = _chords(piece, starts)
    stops = (each.stop for part in chords.values() for line in part.values() for each in line)
    bars = _bars(piece, starts, max(stops, default=starts[0]))
    score = stream.Score()
    score.insert(0, metadata.Metadata(title=piece.title or None, composer=piece.composer or None))
    for number, name in (piece.parts or {1: ""}).items():
        staves = _staves(chords[number])
        several = sum(map(len, staves)) > 1
        parts, first_voice = [], 1
        for lines in staves:
            part = stream.PartStaff() if len(staves) > 1 else stream.Part()
            part.partName, part.atSoundingPitch = name, True
            measures = _measures(piece, bars, lines, first_voice if several else 0)
            for each, measure in zip(bars, measures, strict=True):
                part.coreInsert(each.start, measure)
            part.coreElementsChanged()
            score.insert(0, part)
            parts.append(part)
            first_voice += len(lines)
        if len(parts) > 1:
            score.insert(0, layout.StaffGroup(parts, name=name, symbol="brace", barTogether=True))
    return score


@lru_cache(maxsize=4096)
def _notatable(fractions: tuple[float, ...]) -> tuple[Fraction, ...]:
    """Places in one quarter note as they are, if one tuplet can show them all, or else rounded."""
    places = np.array(fractions)
    errors = np.abs(np.rint(places[:, None] * _DIVISIONS) / _DIVISIONS - places[:, None]).max(
        axis=0
    )
    fitting = [*_DIVISIONS[errors < 1e-5], *_DIVISIONS[:_PLAIN][errors[:_PLAIN] < 0.02], 16]
    return tuple(Fraction(round(place * fitting[0]), int(fitting[0])) for place in fractions)


def _exact(time: float) -> Fraction:
    whole, fraction = divmod(time, 1)
    return int(whole) + _notatable((round(fraction, 7),))[0]


def _written_times(piece: "Piece", starts: list[Fraction], times: Floats) -> dict[float, Fraction]:
    """The time on paper for each of one voice's times."""
    times = np.unique(times)
    index = bar_indexes(piece.bars, times)
    whole, fraction = np.divmod(np.round(times - piece.bars["start"][index], 7), 1)
    places = zip(index.tolist(), whole.tolist(), np.round(fraction, 7).tolist(), strict=True)
    written: list[Fraction] = []
    for (row, quarter), together in groupby(places, key=lambda place: place[:2]):
        fractions = _notatable(tuple(place[2] for place in together))
        written += [starts[row] + int(quarter) + each for each in fractions]
    return dict(zip(times.tolist(), written, strict=True))


def _chords(piece: "Piece", starts: list[Fraction]) -> dict[int, dict[int, list[_Chord]]]:
    """For each part and voice, its notes grouped by when they start and stop, in order."""
    notes, (onset, end) = piece.notes, piece.timing
    chords: defaultdict[int, dict[int, list[_Chord]]] = defaultdict(dict)
    for part, voice in np.unique(notes[["part", "voice"]]).tolist():
        rows = (notes["part"] == part) & (notes["voice"] == voice)
        written = _written_times(piece, starts, np.append(onset[rows], end[rows]))
        found: dict[tuple[Fraction, bool, Fraction], _Chord] = {}
        heads = notes[["pitch", "tpc", "link"]][rows].tolist()
        spans = zip(onset[rows].tolist(), end[rows].tolist(), strict=True)
        for (midi, tpc, link), (begins, ends) in zip(heads, spans, strict=True):
            start, stop = written[begins], written[ends]
            if ends > begins and stop <= start:
                stop = start + _SHORTEST
            # Grace notes come first, one after another in the order of the source.
            place = (start, ends > begins, -stop if ends > begins else link)
            found.setdefault(place, _Chord(start, stop, [])).pitches.append((midi, tpc))
        chords[part][voice] = [found[place] for place in sorted(found)]
    return chords


def _bars(piece: "Piece", starts: list[Fraction], end: Fraction) -> list[_Bar]:
    bars = [
        _Bar(start, stop, number, (numerator, denominator), _exact(missing))
        for start, stop, (_, number, numerator, denominator, missing) in zip(
            starts, [*starts[1:], end], piece.bars.tolist(), strict=True
        )
    ]
    last = bars[-1]
    stop = last.start + last.full - last.missing
    if len(bars) > 1 and last.start < end <= stop - bars[0].missing:  # it completes the pickup
        stop -= bars[0].missing
    bars[-1] = last._replace(stop=max(stop, end))
    return bars


def _staves(voices: dict[int, list[_Chord]]) -> list[list[list[_Chord]]]:
    """The lines on each staff of a part: two staves where it spans the keyboard."""
    midi = [midi for line in voices.values() for each in line for midi, _ in each.pitches]
    low, bass, treble, high = np.percentile(midi or [_MIDDLE_C], [10, 25, 75, 90]).tolist()
    wide = low < 55 and high > 65
    lines = [line for voice, line in voices.items() if voice or not wide]
    # Voices keep their order, so the only choice is where the lower staff takes over.
    gains = [len(line) * (_height(line) - (bass + treble) / 2) for line in lines]
    upper = 1 + int(np.argmax(np.cumsum(gains))) if wide and lines else len(lines)
    staves = []
    for own, right_hand in ((lines[:upper], True), (lines[upper:], False)):
        hand = [
            each._replace(pitches=[p for p in each.pitches if (p[0] >= _MIDDLE_C) == right_hand])
            for each in (voices.get(0, []) if wide else [])
        ]
        layers = [_layers(line) for line in (*own, [each for each in hand if each.pitches]) if line]
        staves.append([each[0] for each in layers] + [more for each in layers for more in each[1:]])
    return list(filter(None, staves)) or [[[]]]


def _height(line: list[_Chord]) -> float:
    return float(np.median([midi for each in line for midi, _ in each.pitches] or _MIDDLE_C))


def _layers(chords: list[_Chord]) -> list[list[_Chord]]:
    """Chords shared out among as few lines as keeps them from overlapping."""
    layers: list[list[_Chord]] = []
    for each in chords:
        free = next((layer for layer in layers if layer[-1].stop <= each.start), None)
        if free is None:
            layers.append([each])
        else:
            free.append(each)
    return layers


def _measures(
    piece: "Piece", bars: list[_Bar], lines: list[list[_Chord]], first_voice: int
) -> list[stream.Measure]:
    """The measures of a staff; `first_voice` is 0 if its part has a single line."""
    measures = [stream.Measure(number=each.number) for each in bars]
    measures[0].insert(0, clef.TrebleClef() if _height(lines[0]) >= _MIDDLE_C else clef.BassClef())
    measures[0].insert(0, _signature(piece))
    measures[-1].rightBarline = bar.Barline("final")
    for each, before, measure in zip(bars, [None, *bars], measures, strict=False):
        if not before or before.metre != each.metre:
            measure.insert(0, sign := meter.TimeSignature("{}/{}".format(*each.metre)))
            sign.style.hideObjectOnPrint = not piece.metred
        measure.paddingLeft = each.missing
        measure.paddingRight = max(each.full - each.missing - (each.stop - each.start), Fraction(0))
    starts = [each.start for each in bars]
    for layer, line in enumerate(lines):
        contents: defaultdict[int, list[_Chord]] = defaultdict(list)
        for each in line:
            index = max(bisect_right(starts, each.start) - 1, 0)
            contents[index].append(each)
            while bars[index].stop < each.stop:
                contents[index := index + 1].append(each)
        for index in list(contents) if layer else range(len(bars)):
            holder = stream.Voice(id=str(first_voice + layer)) if first_voice else measures[index]
            _fill(holder, bars[index], contents[index], hide_rests=layer > 0)
            if first_voice:
                measures[index].insert(0, holder)
    return measures


def _signature(piece: "Piece") -> key.KeySignature:
    """The declared key, or else the signature that saves the most accidentals."""
    if piece.declared_key:
        return piece.declared_key.to_music21()
    tpc = piece.notes["tpc"]
    choices = sorted(range(-7, 8), key=abs)
    return key.KeySignature(max(choices, key=lambda n: int((np.abs(tpc - n - 2) <= 3).sum())))


def _fill(
    holder: "stream.Stream[Any]", within: _Bar, chords: list[_Chord], hide_rests: bool
) -> None:
    """Write one line's share of a bar, with rests between its chords and ties at the edges."""
    time, events = within.start, []
    for each in [*chords, _Chord(within.stop, within.stop, [])]:
        if time < each.start:
            events.append(_Chord(time, each.start, []))
        if each.pitches:
            events.append(each)
        time = each.stop
    for each in events:
        cuts = _cuts(max(each.start, within.start), min(each.stop, within.stop), within)
        for start, stop in pairwise(cuts):
            element = _element(each.pitches, stop - start)
            if not each.pitches and hide_rests:
                element.style.hideObjectOnPrint = True
            elif each.pitches and (kind := _TIE_TYPES.get((start > each.start, stop < each.stop))):
                element.tie = tie.Tie(kind)
            holder.coreInsert(start - within.start, element)
    holder.coreElementsChanged()


def _cuts(start: Fraction, stop: Fraction, within: _Bar) -> list[Fraction]:
    """Where to divide a stretch of a bar so that each piece is one note value."""
    # On export, music21 would move whatever straddles the end of the metre into the next bar.
    for barline in (within.start + within.full, within.start + within.full - within.missing):
        if start < barline < stop:
            return _cuts(start, barline, within)[:-1] + _cuts(barline, stop, within)
    cuts = [start]
    while True:
        left, past_beat = stop - cuts[-1], (cuts[-1] - within.start + within.missing) % 1
        if not left or (left <= 14 and _is_one_value(left)):
            return [*cuts, stop]
        if past_beat and left > 1 - past_beat:
            left = 1 - past_beat
        elif left > 1:
            left = Fraction(min(int(left), 8))
        if not _is_one_value(left):  # the largest power of two in it, keeping any tuplet
            left = Fraction(1 << (left.numerator.bit_length() - 1), left.denominator)
        cuts.append(cuts[-1] + left)


def _is_one_value(length: Fraction) -> bool:
    """Whether one note shows it: plain or dotted, or plain within a tuplet."""
    odd = length.numerator // (length.numerator & -length.numerator)
    return odd == 1 or (odd in (3, 7) and length.denominator.bit_count() == 1)


def _element(pitches: list[tuple[int, int]], length: Fraction) -> note.GeneralNote:
    if not pitches:
        return note.Rest(duration=_duration(length))
    spelled = [
        pitch.Pitch(music21_name(tpc), octave=(midi - alteration_of(tpc)) // 12 - 1)
        for midi, tpc in pitches
    ]
    value = _duration(length or Fraction(1, 2))
    single = len(spelled) == 1
    element = (
        note.Note(spelled[0], duration=value) if single else chord.Chord(spelled, duration=value)
    )
    return element if length else element.getGrace()


def _duration(length: Fraction) -> duration.Duration:
    """One note value; left to itself, music21 finds no tuplet for the likes of 1/42."""
    actual = length.denominator // (length.denominator & -length.denominator)
    normal = 1 << (actual.bit_length() - 1)
    value = duration.Duration(length * actual / normal)
    if actual > 1:
        value.appendTuplet(duration.Tuplet(actual, normal, value.type))
    return value
