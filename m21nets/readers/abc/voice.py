"""One voice of an ABC tune: the state that its notes depend on, and the heads that they make."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import remainder

from m21nets.readers.abc.fields import ALTERATIONS
from m21nets.readers.barring import StaffBar
from m21nets.readers.draft import HEAD_FIELDS, DraftPart, Transposition
from m21nets.readers.ties import TIE_START, TIE_STOP
from m21nets.score.limits import MAX_BARS
from m21nets.score.metre import Metre, quarters_in
from m21nets.score.pitch import midi_of, tpc_of
from m21nets.score.signs import Clef, Sign

_NOTE = re.compile(r"([_^=]*)([0-9]*/*[0-9]*)([A-Ga-g])([,']*)(.*)")
_LENGTH = re.compile(r"([0-9]{0,6})(/{0,8})([0-9]{0,6})")
_DURATION, _TIE = HEAD_FIELDS.index("duration"), HEAD_FIELDS.index("tie")
_LARGEST_TUPLET = 9999
_TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@lru_cache(maxsize=256)
def parse_length(text: str) -> float:
    """The multiple of the unit that ``3``, ``/``, ``//`` or ``3/2`` stands for."""
    length = _LENGTH.fullmatch(text)
    if not length or (length[3] and not int(length[3])):
        raise ValueError(f"{text[:20]!r} is not a length")
    divisor = int(length[3]) << (len(length[2]) - 1) if length[3] else 1 << len(length[2])
    return int(length[1] or 1) / divisor


@lru_cache(maxsize=4096)
def _parse_note(text: str) -> tuple[int | None, str, int, float]:
    """The stated alteration, letter, octave and length of a note; ``^3/4`` is a microtone."""
    note = _NOTE.fullmatch(text)
    if not note or (note[1] and note[1] not in ALTERATIONS and note[1][1:] not in ALTERATIONS):
        raise ValueError(f"{text[:20]!r} is not a note")
    sign, fraction, letter, marks, length = note.groups()
    alteration = ALTERATIONS.get(sign, ALTERATIONS.get(sign[1:]))
    if alteration and fraction:
        alteration = round(alteration * parse_length(fraction))
    octave = 4 + letter.islower() + marks.count("'") - marks.count(",")
    return alteration, letter.upper(), octave, parse_length(length)


@lru_cache(maxsize=1024)
def _pitch(letter: str, alteration: int, octave: int) -> tuple[int, int]:
    tpc = tpc_of(letter, alteration)
    return midi_of(tpc, octave), tpc


@dataclass
class Settings:
    """What the fields set. Each voice starts with those of the tune's header."""

    signature: dict[str, int] = field(default_factory=dict)
    metre: Metre | None = None
    unit: float = 0.0  # quarter notes in a note without a length
    propagate: str = "octave"  # an accidental holds in its octave; in all ("pitch"); or "not"
    octave: int = 0
    clef_octave: int = 0
    transpose: int = 0
    interval: tuple[int, int] = (0, 0)  # semitones and steps, from shift= or sound=
    midi_transpose: int | None = None
    drums: bool = False


class Voice:
    """Turns the tokens of one ``V:`` into heads, bar by bar."""

    def __init__(self, number: int, settings: Settings, heads: list[float]) -> None:
        self.number, self.settings, self.heads = number, replace(settings), heads
        self.found = DraftPart()
        self.time = self.bar_end = 0.0
        self.layer = 1  # counts the overlays (&) of the bar
        self.accidentals: dict[tuple[str, int], int] = {}
        self.tuplets: list[tuple[float, int]] = []  # factor, and notes still to come
        self.broken = 1.0  # what > or < makes of the next note
        self.last_length = 0.0
        self.last: list[tuple[int, str, int, int]] = []  # place in heads, letter, octave, sharps
        self.tied: dict[tuple[int, str, int], int] = {}  # sharps, by layer, letter and octave
        self.shift: tuple[int, int | None] = (0, None)
        self.slot = 0  # the bar being read: the last, unless an overlay has gone back
        self.group: tuple[int, float] | None = None  # where an open "(&" stands

    def play(self, notes: list[str], scale: float, line: int, grace: bool = False) -> None:
        """Add a note or chord, whose first note says how long it lasts, or with none a rest."""
        settings, heads, accidentals = self.settings, self.heads, self.accidentals
        scale = 0.0 if grace else scale * settings.unit * self.broken * self._tuplet_factor()
        length = scale
        played: list[tuple[int, str, int, int]] = []
        for text in notes:
            alteration, letter, octave, multiple = _parse_note(text.rstrip("-"))
            held = self.tied.get((self.layer, letter, octave)) if self.tied and not grace else None
            scope = (letter, octave if settings.propagate == "octave" else 0)
            if alteration is None:  # a tie carries an accidental over the barline
                usual = accidentals.get(scope, settings.signature.get(letter, 0))
                alteration = usual if held is None else held
            elif settings.propagate != "not":
                accidentals[scope] = alteration
            if not played:
                length = scale * multiple
            if not settings.drums:
                played.append((len(heads), letter, octave, alteration))
                pitch, tpc = _pitch(letter, alteration, octave + settings.octave)
                tie = TIE_STOP if held == alteration else 0
                slot, part = self.slot, self.number
                heads += (
                    slot,
                    self.time,
                    scale * multiple,
                    pitch,
                    tpc,
                    part,
                    self.layer,
                    tie,
                    line,
                )
        if grace:
            return
        if self.tied:
            self.tied = {
                note: sharps for note, sharps in self.tied.items() if note[0] != self.layer
            }
        self.time += length
        self.last, self.last_length, self.broken = played, length, 1.0
        if len(played) > 1 or (played and notes[0][-1] == "-"):
            self.tie([head for head, text in zip(played, notes, strict=True) if text[-1] == "-"])

    def _tuplet_factor(self) -> float:
        product = 1.0
        if self.tuplets:
            for factor, _ in self.tuplets:
                product *= factor
            self.tuplets = [(factor, left - 1) for factor, left in self.tuplets if left > 1]
        return product

    def tie(self, heads: list[tuple[int, str, int, int]]) -> None:
        """Tie some of the last heads to the next of the same pitch."""
        for place, letter, octave, alteration in heads:
            self.heads[place + _TIE] = int(self.heads[place + _TIE]) | TIE_START
            self.tied[self.layer, letter, octave] = alteration

    def break_rhythm(self, signs: str) -> None:
        """``>`` dots the last note and halves the next; ``<`` does the opposite."""
        short = 0.5 ** len(signs)
        factor, self.broken = (2 - short, short) if signs[0] == ">" else (short, 2 - short)
        for place, *_ in self.last:
            self.heads[place + _DURATION] *= factor
        change, self.last_length = self.last_length * (factor - 1), 0.0
        if self.time or not self.found.bars:
            self.time += change
        else:  # the pair straddles a barline
            bar = self.found.bars[-1]
            self.found.bars[-1] = bar._replace(length=bar.length + change)

    def start_tuplet(self, text: str) -> None:
        """``p:q:r`` puts p notes in the time of q, for the next r notes."""
        notes, span, count = (int(n or 0) for n in [*text.split(":"), "", ""][:3])
        if max(notes, span, count) > _LARGEST_TUPLET:
            raise ValueError(f"({text[:20]} is not a tuplet")
        beats = self.settings.metre[0] if self.settings.metre else 4
        span = span or _TUPLET_SPANS.get(notes, 3 if beats in (6, 9, 12) else 2)
        if notes > 1:
            self.tuplets = [*self.tuplets[-3:], (span / notes, count or notes)]

    def overlay(self, signs: str) -> None:
        """Go back for another voice on the staff: a bar for each ``&``, or to an open ``(&``."""
        if signs == "(&":
            self.group = self.slot, self.time
            return
        bars = self.found.bars
        if self.slot == len(bars):
            self.bar_end = max(self.bar_end, self.time)
        if signs == "&)":
            self.slot, self.time, self.layer, self.group = len(bars), self.bar_end, 1, None
            return
        self.layer += 1
        if self.group:
            self.slot, self.time = self.group
        else:  # right after a barline, the first & stands for the bar before it
            bars_back = len(signs) - (self.time > 0 or (len(signs) == 1 and self.bar_end > 0))
            self.slot, self.time = max(self.slot - bars_back, 0), 0.0

    def mark(self, sign: Sign) -> None:
        """Note a sign that stands before the next note."""
        self.found.mark(self.slot, self.time, sign)

    def rest_bars(self, count: int, line: int) -> None:
        """A rest of several bars. In the middle of a bar it is a slip for an ordinary rest."""
        bar = quarters_in(self.settings.metre or (4, 4))
        if abs(remainder(self.time, bar)) > 1e-6:
            self.play([], count, line)
        else:
            self.time += count * bar

    def transpose(self) -> None:
        """Make the transposition in the settings hold from here."""
        settings = self.settings
        semitones, steps = settings.interval
        shift: tuple[int, int | None]
        if settings.midi_transpose is not None:
            shift = settings.midi_transpose, None
        elif semitones and not settings.transpose:
            shift = semitones + 12 * settings.clef_octave, steps + 7 * settings.clef_octave
        else:
            shift = semitones + settings.transpose + 12 * settings.clef_octave, None
        if shift != self.shift:
            self.found.transpositions.append(Transposition(self.slot, self.time, *shift))
        self.shift = shift

    def end_line(self) -> None:
        """Many tune books leave out the barline at the end of a line, but let accidentals hold."""
        if metre := self.settings.metre:
            bars = self.time / quarters_in(metre)
            if bars > 0.5 and abs(bars - round(bars)) < 1e-6:
                self.end_bar()

    def end_bar(self) -> None:
        """Close the bar, if it has begun; a stretch without barlines gets those of its metre."""
        if self.slot < len(self.found.bars):  # an overlay passes a barline that is known
            if self.time:
                self.slot, self.time = self.slot + 1, 0.0
                if self.slot == len(self.found.bars) and not self.bar_end and not self.group:
                    self.layer = 1
            return
        length, metre = max(self.bar_end, self.time), self.settings.metre
        if metre and length > 2 * (full := quarters_in(metre)) - 1e-6:
            count = int(length / full + 1e-6)
            if len(self.found.bars) + count > MAX_BARS:
                raise ValueError(f"more than {MAX_BARS:,} bars")
            self.found.bars += [StaffBar(full, None, metre)] * count
            length -= count * full
        if length > 1e-6:
            self.found.bars.append(StaffBar(length, None, metre))
        self.slot, self.time, self.bar_end = len(self.found.bars), 0.0, 0.0
        if not self.group:
            self.layer = 1

    def finish(self) -> None:
        """Close the last bar. A voice that names no clef has the treble."""
        self.overlay("&)")
        self.end_bar()
        self.found.signs.insert(0, (0, 0.0, Clef("G", 2)))
