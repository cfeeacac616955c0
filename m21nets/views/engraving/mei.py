"""A note table as MEI, verovio's own format, with the motifs and keys named in it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from m21nets.keys.local import KeySpan
from m21nets.score.bars import bar_indexes, beat_lengths
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import LETTERS_BY_FIFTHS, alteration_of
from m21nets.transitions.motifs.results import Motif
from m21nets.views.engraving.rhythm import QUARTER, Group, Value, to_ticks, written
from m21nets.views.engraving.staves import Staff, note_times, staves_of
from m21nets.views.text import printable

_ID = "xml:id"
_CLEFS = {
    "treble": {"shape": "G", "line": "2"},
    "tenor": {"shape": "G", "line": "2", "dis": "8", "dis.place": "below"},
    "alto": {"shape": "C", "line": "3"},
    "bass": {"shape": "F", "line": "4"},
}
_ACCIDENTALS = {-3: "tf", -2: "ff", -1: "f", 0: "n", 1: "s", 2: "x", 3: "ts"}
_LONGEST_NAME = 18


def to_mei(piece: Piece, key: Key, spans: Sequence[KeySpan], motifs: Sequence[Motif]) -> bytes:
    """The piece under the signature of `key`. The first head of row 7 has the id ``n7``."""
    writer = _Writer(piece, max(-7, min(key.sharps, 7)))
    for span in spans:
        writer.name_key(span)
    for rank, motif in enumerate(motifs, 1):
        for occurrence in motif.occurrences:
            writer.name_motif(rank, int(occurrence.notes[0]))
    document: bytes = tostring(writer.root, "utf-8")
    return document


class _Writer:
    def __init__(self, piece: Piece, sharps: int) -> None:
        starts, ends = note_times(piece)
        self._piece, self._sharps = piece, sharps
        self._bars = piece.bars[
            : max(np.searchsorted(to_ticks(piece.bars["start"]), ends.max()), 1)
        ]
        self._beats = to_ticks(beat_lengths(self._bars)).tolist()
        self._barlines = [*to_ticks(self._bars["start"]).tolist(), int(ends.max())]
        self._barlines[0] = min(self._barlines[0], int(starts.min()))
        self._barlines[-1] += (self._barlines[-2] - self._barlines[-1]) % self._beats[-1]
        self._staves = staves_of(piece, self._barlines)
        self._spellings = piece.notes[["pitch", "tpc"]].tolist()
        self._heads: defaultdict[int, list[tuple[str, Element]]] = defaultdict(list)  # by row

        self.root = Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
        score = self.root
        for tag in ("music", "body", "mdiv", "score"):
            score = SubElement(score, tag)
        self._define_staves(self._define_metre(score, 0))
        section = SubElement(score, "section")
        self._measures = [self._measure(section, bar) for bar in range(len(self._bars))]
        self._measures[-1].set("right", "end")

    def name_key(self, span: KeySpan) -> None:
        bar = int(bar_indexes(self._bars, span.start))
        start, denominator = self._bars[["start", "denominator"]][bar].tolist()
        stamp = 1 + max(span.start - start, 0) * denominator / 4
        where = {"staff": str(len(self._staves)), "tstamp": f"{stamp:.3f}", "place": "below"}
        SubElement(self._measures[bar], "dir", where, type="key").text = str(span.key)

    def name_motif(self, rank: int, row: int) -> None:
        name, measure = self._heads[row][0]
        words = SubElement(measure, "dir", startid=f"#{name}", place="above", type=f"M{rank}")
        words.text = f"M{rank}"

    def _define_metre(self, parent: Element, bar: int) -> Element:
        count, unit = self._bars[["numerator", "denominator"]][bar].tolist()
        metre = {"meter.count": str(count), "meter.unit": str(unit)}
        hidden = {} if self._piece.metred else {"meter.visible": "false"}
        return SubElement(parent, "scoreDef", metre | hidden)

    def _define_staves(self, definition: Element) -> None:
        system = SubElement(definition, "staffGrp", symbol="bracket")
        signature = (
            f"{abs(self._sharps)}{'s' if self._sharps > 0 else 'f'}" if self._sharps else "0"
        )
        for part, numbered in groupby(enumerate(self._staves, 1), lambda pair: pair[1].part):
            group = SubElement(system, "staffGrp", {"bar.thru": "true"})
            if len(self._piece.parts) > 1:
                SubElement(group, "label").text = printable(self._piece.parts[part])[:_LONGEST_NAME]
            for number, staff in numbered:
                lines = SubElement(group, "staffDef", n=str(number), lines="5")
                SubElement(lines, "clef", _CLEFS[staff.clefs[0]])
                SubElement(lines, "keySig", sig=signature)

    def _measure(self, section: Element, bar: int) -> Element:
        metres = self._bars[["numerator", "denominator"]]
        if bar and metres[bar] != metres[bar - 1]:
            self._define_metre(section, bar)
        measure = SubElement(section, "measure", n=str(self._bars["number"][bar]), metcon="false")
        for number, staff in enumerate(self._staves, 1):
            self._fill(SubElement(measure, "staff", n=str(number)), measure, staff, bar)
        return measure

    def _fill(self, holder: Element, measure: Element, staff: Staff, bar: int) -> None:
        """One bar of one staff."""
        start, end = self._barlines[bar : bar + 2]
        origin = start - round(self._bars["missing"][bar] * QUARTER)  # where the beats count from
        beat, heads = self._beats[bar], []
        graces = [grace._replace(start=grace.start - origin) for grace in staff.graces[bar]]
        for number, chords in enumerate(staff.layers[bar] or [[]], 1):
            layer = SubElement(holder, "layer", n=str(number))
            if number == 1 and bar and staff.clefs[bar] != staff.clefs[bar - 1]:
                SubElement(layer, "clef", _CLEFS[staff.clefs[bar]])
            if not chords and not graces:
                SubElement(layer, "mRest")
                continue
            shifted = [c._replace(start=c.start - origin, end=c.end - origin) for c in chords]
            groups = written(shifted, start - origin, end - origin, beat)
            for group in groups:
                for parent, value in _beamed(layer, group, beat):
                    while graces and (
                        graces[0].start <= value.start or value is groups[-1].values[-1]
                    ):
                        rows = sorted(graces.pop(0).rows, key=self._piece.notes["link"].__getitem__)
                        for row in rows:
                            head = SubElement(parent, "note", dur="16", grace="acc")
                            heads.append((value.start - 1, row, head))
                    heads += _chord(parent, value, "rest" if number == 1 else "space")
        in_force: dict[tuple[str, int], int] = {}
        for _, row, head in sorted(heads, key=lambda entry: entry[0]):
            self._spell(head, row, measure, in_force)

    def _spell(
        self, head: Element, row: int, measure: Element, in_force: dict[tuple[str, int], int]
    ) -> None:
        """Give a head its id, its pitch, and a tie or the accidental that it needs."""
        pitch, tpc = self._spellings[row]
        alteration, earlier = alteration_of(tpc), self._heads[row]
        letter, octave = LETTERS_BY_FIFTHS[(tpc + 1) % 7].lower(), (pitch - alteration) // 12 - 1
        name = f"n{row}-{len(earlier)}" if earlier else f"n{row}"
        head.attrib.update({_ID: name, "pname": letter, "oct": str(max(octave, 0))})
        by_signature = alteration - alteration_of(tpc - self._sharps)
        if earlier:
            SubElement(earlier[-1][1], "tie", startid=f"#{earlier[-1][0]}", endid=f"#{name}")
        elif in_force.get((letter, octave), by_signature) != alteration:
            head.set("accid", _ACCIDENTALS[max(-3, min(alteration, 3))])
            in_force[letter, octave] = alteration
        earlier.append((name, measure))


def _beamed(layer: Element, group: Group, beat: int) -> Iterator[tuple[Element, Value]]:
    """Each value with the layer, tuplet or beam that it goes in."""
    if group.actual > 1:
        layer = SubElement(layer, "tuplet", num=str(group.actual), numbase=str(group.normal))
    beat = beat if beat >= QUARTER else 3 * beat  # 3/8 takes one beam to the bar

    def beam_of(value: Value) -> int | None:
        return value.start // beat if value.rows and value.kind > 4 else None

    for beam, run in groupby(group.values, beam_of):
        values = list(run)
        parent = SubElement(layer, "beam") if beam is not None and len(values) > 1 else layer
        yield from ((parent, value) for value in values)


def _chord(parent: Element, value: Value, silence: str) -> list[tuple[int, int, Element]]:
    """Add a value, and give the time, row and element of each of its heads."""
    length = {"dur": str(value.kind), **({"dots": "1"} if value.dots else {})}
    if not value.rows:
        SubElement(parent, silence, length)
    elif len(value.rows) > 1:
        parent, length = SubElement(parent, "chord", length), {}
    return [(value.start, row, SubElement(parent, "note", length)) for row in value.rows]
