"""From a piece to a music21 score that can be engraved, marked up and read back."""

from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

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

from m21nets.score.pitch import alteration_of, music21_name
from m21nets.score.staves import Bar, Event, Staff, lay_out, signature, tuplet_of

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_TIE_TYPES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


def to_score(piece: "Piece") -> stream.Score:
    """A score at sounding pitch, with the rhythms of `piece.timing` and the piece's own offsets."""
    bars, staves = lay_out(piece)
    score = stream.Score()
    score.insert(0, metadata.Metadata(title=piece.title or None, composer=piece.composer or None))
    spellings = piece.notes[["pitch", "tpc"]].tolist()
    for number, together in groupby(staves, key=lambda staff: staff.part):
        own, name = list(together), piece.parts.get(number, "")
        voice = 1 if len(own) > 1 or len(own[0].layers) > 1 else 0  # a lone line needs no Voice
        parts = [stream.PartStaff() if len(own) > 1 else stream.Part() for _ in own]
        for part, staff in zip(parts, own, strict=True):
            measures = _measures(piece, bars, staff)
            _fill(measures, bars, staff, voice, spellings)
            voice += len(staff.layers)
            part.partName, part.atSoundingPitch = name, True
            for each, measure in zip(bars, measures, strict=True):
                part.coreInsert(each.start, measure)
            part.coreElementsChanged()
            score.insert(0, part)
        if len(parts) > 1:
            score.insert(0, layout.StaffGroup(parts, name=name, symbol="brace", barTogether=True))
    return score


def _measures(piece: "Piece", bars: list[Bar], staff: Staff) -> list[stream.Measure]:
    """Measures with their signs, and as yet no notes."""
    measures = [stream.Measure(number=each.number) for each in bars]
    stated = piece.declared_key
    measures[0].insert(0, clef.TrebleClef() if staff.treble else clef.BassClef())
    measures[0].insert(0, stated.to_music21() if stated else key.KeySignature(signature(piece)))
    measures[-1].rightBarline = bar.Barline("final")
    for each, before, measure in zip(bars, [None, *bars], measures, strict=False):
        if not before or before.metre != each.metre:
            measure.insert(0, sign := meter.TimeSignature("{}/{}".format(*each.metre)))
            sign.style.hideObjectOnPrint = not piece.metred
        measure.paddingLeft = each.missing
        measure.paddingRight = max(each.full - each.missing - (each.stop - each.start), Fraction(0))
    return measures


def _fill(
    measures: list[stream.Measure],
    bars: list[Bar],
    staff: Staff,
    first_voice: int,
    spellings: list[tuple[int, int]],
) -> None:
    for layer, contents in enumerate(staff.layers):
        for index, events in contents.items():
            holder = stream.Voice(id=str(first_voice + layer)) if first_voice else measures[index]
            for event in events:
                element = _element(event, spellings)
                if layer and not event.rows:
                    element.style.hideObjectOnPrint = True
                holder.coreInsert(event.start - bars[index].start, element)
            holder.coreElementsChanged()
            if first_voice:
                measures[index].insert(0, holder)


def _element(event: Event, spellings: list[tuple[int, int]]) -> note.GeneralNote:
    length = event.stop - event.start
    value = _duration(length or Fraction(1, 2))
    if not event.rows:
        return note.Rest(duration=value)
    first, *others = (
        pitch.Pitch(music21_name(tpc), octave=(midi - alteration_of(tpc)) // 12 - 1)
        for midi, tpc in map(spellings.__getitem__, event.rows)
    )
    element = (
        chord.Chord([first, *others], duration=value)
        if others
        else note.Note(first, duration=value)
    )
    if kind := _TIE_TYPES.get((event.tied_back, event.tied_on)):
        element.tie = tie.Tie(kind)
    if not length:
        element.duration = value.getGraceDuration()
    return element


def _duration(length: Fraction) -> duration.Duration:
    """One note value; left to itself, music21 finds no tuplet for the likes of 1/42."""
    actual, normal = tuplet_of(length)
    value = duration.Duration(length * actual / normal)
    if actual > 1:
        value.appendTuplet(duration.Tuplet(actual, normal, value.type))
    return value
