"""What the attributes of an MEI note, chord or rest say. Most recur, and are worked out once."""

from array import array
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from m21nets.readers.mei import values
from m21nets.readers.mei.markup import XML_ID
from m21nets.readers.mei.staves import Staff
from m21nets.readers.mei.values import ALTERATIONS, STEPS, Attributes
from m21nets.readers.silent import HIDDEN
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.readers.xml import number
from m21nets.score.pitch import LETTERS_BY_FIFTHS, alteration_of

UNSTATED = -99  # in place of a pitch, accidental, octave or staff that is not given
_LINES = {(letter, str(n)): 7 * n + step for letter, step in STEPS.items() for n in range(10)}
_TIES = {"i": TIE_START, "m": TIE_START | TIE_STOP, "t": TIE_STOP}
# What these mean depends on the staff, or on other events.
_PLACED = frozenset({"staff", "oct.ges", "pname.ges"})
_INVOLVED = _PLACED | {XML_ID, "sameas", "tuplet", "fermata"}


class Field(IntEnum):
    """The numbers that are kept of each event."""

    STEP = 0  # lines and spaces above C0
    PRINTED = 1  # semitones of the accidental that is printed
    PLAYED = 2  # and of the one that is stated for playing
    OCTAVES = 3  # by which it is stated to sound higher
    SHOWN = 4  # the index of the staff to which it crosses
    TIE = 5


class Symbol(NamedTuple):
    """An event by itself. A simple one needs nothing but its `length` and its `fields`."""

    is_simple: bool
    length: float | None
    fields: array[int]
    attributes: Attributes
    needs_staff: bool


NO_PITCH = array("h", [UNSTATED] * Field.TIE + [0])


@lru_cache(maxsize=4096)
def symbol_of(name: str, items: tuple[tuple[str, str], ...]) -> Symbol:
    """The meaning of an element's name and attributes."""
    attributes = dict(items)
    get = attributes.get
    dur = get("dur")
    length = 0.0 if "grace" in attributes else values.quarters(dur, get("dots")) if dur else None
    is_simple = length is not None and _INVOLVED.isdisjoint(attributes)
    if name != "note" or get("cue") == "true" or get("head.shape") == "slash":
        return Symbol(is_simple and name in ("note", "rest"), length, NO_PITCH, attributes, False)
    tie = HIDDEN if "false" in (get("visible"), get("head.visible")) else 0
    for mark in get("tie", "").split():
        tie |= _TIES.get(mark[0], 0)
    step = _LINES.get((get("pname", ""), get("oct", "")), UNSTATED)
    printed = ALTERATIONS.get(get("accid", ""), UNSTATED)
    played = ALTERATIONS.get(get("accid.ges", ""), UNSTATED)
    fields = array("h", (step, printed, played, UNSTATED, UNSTATED, tie))
    needs_staff = step == UNSTATED or not _PLACED.isdisjoint(attributes)
    return Symbol(is_simple and not needs_staff, length, fields, attributes, needs_staff)


def fields_on_staff(symbol: Symbol, staff: Staff, shown: Staff | None, before: int) -> array[int]:
    """The fields of a note whose pitch or place depends on its staff, or on the step `before`."""
    fields, get = symbol.fields[:], symbol.attributes.get
    if shown and shown.part == staff.part:
        fields[Field.SHOWN] = shown.index
    letter = get("pname")
    if letter is None and (pitch := _midi_number(symbol.attributes, staff)):
        flattest = staff.sharps - 3  # it is spelled around the signature
        tpc = flattest + (7 * pitch - flattest) % 12
        octave = (pitch - alteration_of(tpc)) // 12 - 1
        fields[Field.STEP] = 7 * octave + STEPS[LETTERS_BY_FIFTHS[(tpc + 1) % 7].lower()]
        fields[Field.PLAYED] = alteration_of(tpc)
        return fields
    # On a transposing staff, programs disagree on whether gestural values are transposed.
    if not staff.semitones or letter is None:
        letter = get("pname.ges", letter)
    is_drum_cue = "head.shape" in symbol.attributes and not get("pname")
    if letter is None or letter == "none" or is_drum_cue:
        return NO_PITCH
    if letter.lower() not in STEPS:
        raise ValueError(f"pname={letter[:20]!r} is not a letter from a to g")
    step, stated = STEPS[letter.lower()], get("oct") or staff.default_octave
    octave = int(number(stated, "@oct", 0, 9)) if stated else round((before - step) / 7)
    octave = max(0, min(octave, 9))
    fields[Field.STEP] = 7 * octave + step
    if not staff.semitones and (sounding := get("oct.ges")):
        fields[Field.OCTAVES] = int(number(sounding, "@oct.ges", 0, 9)) - octave
    return fields


def _midi_number(attributes: Attributes, staff: Staff) -> int | None:
    """The pitch of a note that gives a string and a fret, or a bare number."""
    get = attributes.get
    if course := staff.courses.get(get("tab.course") or get("tab.string", "")):
        return course + int(number(get("tab.fret", "0"), "@tab.fret", 0, 99))
    if "pnum" in attributes:
        return int(number(get("pnum"), "@pnum", 0, 127)) - staff.semitones
    return None
