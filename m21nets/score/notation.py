"""From a piece to a music21 score that can be engraved, marked up and read back."""

from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from music21 import chord, duration, expressions, layout, metadata, meter, note, pitch, stream, tie

from m21nets.score import music21_signs
from m21nets.score.note_values import Bar, Event, tuplet_of
from m21nets.score.pitch import alteration_of, music21_name
from m21nets.score.staff_signs import signatures
from m21nets.score.staves import Staff, lay_out

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_TIE_TYPES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


def to_score(piece: "Piece") -> stream.Score:
    """A score at sounding pitch, with the rhythms of `piece.timing` and the piece's own offsets."""
    bars, staves = lay_out(piece)
    score = stream.Score()
    score.insert(0, metadata.Metadata(title=piece.title or None, composer=piece.composer or None))
    spellings, keys = piece.notes[["pitch", "tpc"]].tolist(), signatures(piece)
    for number, together in groupby(staves, key=lambda staff: staff.part):
        own, name = list(together), piece.parts.get(number, "")
        parts = [stream.PartStaff() if len(own) > 1 else stream.Part() for _ in own]
        for part, staff, voices in zip(parts, own, _voice_ids(own), strict=True):
            measures = _measures(piece, bars)
            signed = music21_signs.Measures(piece.notation, bars, measures)
            signed.add_staff_signs(staff.clefs, keys[number])
            if staff is staves[0]:
                signed.add_directions()
            _fill(measures, bars, staff, voices, spellings)
            part.partName, part.atSoundingPitch = name, True
            for each, measure in zip(bars, measures, strict=True):
                part.coreInsert(each.start, measure)
            part.coreElementsChanged()
            for bracket in signed.endings():
                part.insert(0, bracket)
            score.insert(0, part)
        if len(parts) > 1:
            score.insert(0, layout.StaffGroup(parts, name=name, symbol="brace", barTogether=True))
    return score


def _voice_ids(staves: list[Staff]) -> list[list[int]]:
    """The voice of each layer of each staff of a part; 0 for a lone line, which needs no Voice."""
    if len(staves) == 1 == len(staves[0].layers):
        return [[0]]
    latest = max(voice for staff in staves for voice in staff.voices)
    return [
        [max(voice, 0) or (latest := max(latest, 0) + 1) for voice in staff.voices]
        for staff in staves
    ]


def _measures(piece: "Piece", bars: list[Bar]) -> list[stream.Measure]:
    """Measures with their numbers and metres, and as yet nothing else."""
    measures = [stream.Measure(number=each.number) for each in bars]
    for each, before, measure in zip(bars, [None, *bars], measures, strict=False):
        if not before or before.metre != each.metre or each.number < before.number:
            measure.insert(0, sign := meter.TimeSignature("{}/{}".format(*each.metre)))
            sign.style.hideObjectOnPrint = not piece.metred
        measure.paddingLeft = each.missing
        measure.paddingRight = max(each.full - each.missing - (each.stop - each.start), Fraction(0))
    return measures


def _fill(
    measures: list[stream.Measure],
    bars: list[Bar],
    staff: Staff,
    voices: list[int],
    spellings: list[tuple[int, int]],
) -> None:
    held: dict[Fraction, note.GeneralNote] = {}  # what takes each fermata: a note, if one starts
    for layer, (voice, contents) in enumerate(zip(voices, staff.layers, strict=True)):
        for index, events in contents.items():
            holder = stream.Voice(id=str(voice)) if voice else measures[index]
            for event in events:
                element = _element(event, spellings)
                if layer and not event.rows:
                    element.style.hideObjectOnPrint = True
                elif staff.fermatas and event.start in staff.fermatas and event.stop > event.start:
                    taken = event.start in held and not held[event.start].isRest
                    held[event.start] = held[event.start] if taken else element
                holder.coreInsert(event.start - bars[index].start, element)
            holder.coreElementsChanged()
            if voice:
                measures[index].insert(0, holder)
    for element in held.values():
        element.expressions.append(expressions.Fermata(type="upright"))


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
