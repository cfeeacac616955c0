"""One staff in MEI, bar by bar: its layers, clefs, accidentals, ties and fermatas."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement

from m21nets.score.note_values import Bar, Event, place_in_bars
from m21nets.score.piece import Piece
from m21nets.score.pitch import LETTERS_BY_FIFTHS, alteration_of
from m21nets.score.signs import Clef, KeySignature
from m21nets.score.staves import Staff
from m21nets.views.engraving.layers import Head, fill_layer
from m21nets.views.engraving.readable import fitting_clefs

_ACCIDENTALS = {-3: "tf", -2: "ff", -1: "f", 0: "n", 1: "s", 2: "x", 3: "ts"}
_LARGEST_CHORD = 20
_OCTAVES = {1: "8", 2: "15", 3: "22"}


class StaffWriter:
    """Writes the bars of one staff, which MEI calls `n`."""

    def __init__(
        self, piece: Piece, bars: Sequence[Bar], staff: Staff, n: int, keys: Sequence[KeySignature]
    ) -> None:
        self.staff, self.n, self._bars, self._pitch = staff, str(n), bars, piece.notes["pitch"]
        self.opening_clef, *changes = fitting_clefs(staff, bars, self._pitch)
        self._signs: defaultdict[int, list[tuple[Fraction, Element]]] = defaultdict(list)
        for clef in changes:
            self.add_sign(clef.time, clef_element(clef))
        # A signature within a bar is drawn at the next barline, and accidentals make up for it.
        places = (place_in_bars(bars, key.time) for key in keys[1:])
        starts = {
            index + bool(offset): key.sharps
            for (index, offset), key in zip(places, keys[1:], strict=True)
        }
        self.sharps = [sharps := keys[0].sharps]
        self.sharps += [sharps := starts.get(index, sharps) for index in range(1, len(bars))]

    def add_sign(self, time: float, sign: Element) -> None:
        """Put a clef or a barline among the notes; at a barline, it goes before that."""
        index, offset = place_in_bars(self._bars, time)
        start = self._bars[index].start + offset
        self._signs[index - (index and not offset)].append((start, sign))

    def write_bar(self, measure: Element, index: int) -> list[Head]:
        """The layers that sound in a bar, from the top down."""
        holder, bar = SubElement(measure, "staff", n=self.n), self._bars[index]
        signs = sorted(self._signs.pop(index, []), key=lambda sign: sign[0])
        lines = [layer.get(index, []) for layer in self.staff.layers]
        sounding = [list(map(self._drawable, line)) for line in lines if any(e.rows for e in line)]
        is_full = bar.stop - bar.start >= bar.full
        if not sounding and is_full and all(time == bar.stop for time, _ in signs):
            layer = SubElement(holder, "layer", n="1")
            SubElement(layer, "mRest")
            layer.extend(sign for _, sign in signs)
            return []
        sounding.sort(key=lambda events: -fmean(self._pitch[r] for e in events for r in e.rows))
        sounding = sounding or lines[:1]
        # A sign goes into the layer that has an event nearest to it.
        own_signs: defaultdict[int, list[tuple[Fraction, Element]]] = defaultdict(list)
        for time, sign in signs:
            nearest = [
                min((e.start for e in line if e.start >= time), default=bar.stop)
                for line in sounding
            ]
            own_signs[nearest.index(min(nearest))].append((time, sign))
        heads, with_rests = [], max(sounding, key=_time_sounding)
        for number, events in enumerate(sounding):
            layer = SubElement(holder, "layer", n=str(number + 1))
            heads += fill_layer(layer, events, bar, own_signs[number], rests=events is with_rests)
        return heads

    def _drawable(self, event: Event) -> Event:
        """A cluster has one head for each pitch, since verovio takes cubic time in its size."""
        if len(event.rows) <= _LARGEST_CHORD:
            return event
        return event._replace(rows=tuple({self._pitch[row]: row for row in event.rows}.values()))


class Speller:
    """Gives heads their ids, pitches, ties and accidentals, bar by bar."""

    def __init__(self, piece: Piece) -> None:
        self._spellings = piece.notes[["pitch", "tpc"]].tolist()
        self.written: defaultdict[int, list[tuple[str, Element]]] = defaultdict(list)  # by row

    def spell(self, heads: Sequence[Head], sharps: int, measure: Element) -> None:
        """The heads that are shown on one staff in one bar."""
        in_force: dict[tuple[str, int], tuple[int, Fraction | None]] = {}  # and where it is printed
        for head in sorted(heads, key=lambda head: head[:2]):
            pitch, tpc = self._spellings[head.row]
            alteration, earlier = alteration_of(tpc), self.written[head.row]
            letter = LETTERS_BY_FIFTHS[(tpc + 1) % 7].lower()
            octave = (pitch - alteration) // 12 - 1
            name = f"n{head.row}-{len(earlier)}" if earlier else f"n{head.row}"
            head.element.attrib |= {"xml:id": name, "pname": letter, "oct": str(max(octave, 0))}
            by_signature = alteration - alteration_of(tpc - sharps)
            holding, since = in_force.get((letter, octave), (by_signature, None))
            if earlier:
                SubElement(earlier[-1][1], "tie", startid=f"#{earlier[-1][0]}", endid=f"#{name}")
            elif holding != alteration or since == head.start < head.stop:  # a unison shares it
                head.element.set("accid", _ACCIDENTALS[max(-3, min(alteration, 3))])
                in_force[letter, octave] = (
                    alteration,
                    head.start if head.stop > head.start else None,
                )
            earlier.append((name, measure))


def clef_element(clef: Clef) -> Element:
    """A clef, with its octave sign."""
    element = Element("clef", shape=clef.sign, line=str(clef.line))
    if distance := _OCTAVES.get(abs(clef.octave)):
        element.attrib |= {"dis": distance, "dis.place": "above" if clef.octave > 0 else "below"}
    return element


def signature_element(sharps: int) -> Element:
    """A key signature."""
    return Element("keySig", sig=f"{abs(sharps)}{'s' if sharps > 0 else 'f'}" if sharps else "0")


def _time_sounding(events: Sequence[Event]) -> Fraction:
    return sum((event.stop - event.start for event in events if event.rows), Fraction(0))
