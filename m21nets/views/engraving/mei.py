"""A note table as MEI, verovio's own format, with the motifs and keys named in it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement, tostring

from m21nets.keys.local import KeySpan
from m21nets.motifs.results import Motif
from m21nets.score.bars import bar_indexes
from m21nets.score.piece import Piece
from m21nets.score.pitch import LETTERS_BY_FIFTHS, alteration_of
from m21nets.score.staves import lay_out, signature
from m21nets.views.engraving.layers import Head, fill_layer
from m21nets.views.engraving.readable import clefs, with_plain_rhythms
from m21nets.views.text import printable

_CLEFS = {
    "treble": {"shape": "G", "line": "2"},
    "tenor": {"shape": "G", "line": "2", "dis": "8", "dis.place": "below"},
    "alto": {"shape": "C", "line": "3"},
    "bass": {"shape": "F", "line": "4"},
}
_ACCIDENTALS = {-3: "tf", -2: "ff", -1: "f", 0: "n", 1: "s", 2: "x", 3: "ts"}
_LONGEST_NAME = 18


def to_mei(piece: Piece, spans: Sequence[KeySpan], motifs: Sequence[Motif]) -> bytes:
    """The heads of row 7 of the note table have the ids ``n7``, ``n7-1`` and so on."""
    writer = _Writer(with_plain_rhythms(piece))
    for span in spans:
        writer.name_key(span)
    for rank, motif in enumerate(motifs, 1):
        for occurrence in motif.occurrences:
            writer.name_motif(rank, int(occurrence.notes[0]))
    document: bytes = tostring(writer.root, "utf-8")
    return document


class _Writer:
    def __init__(self, piece: Piece) -> None:
        self._piece, self._sharps = piece, max(-7, min(signature(piece), 7))
        self._bars, self._staves = lay_out(piece)
        self._clefs = [
            clefs(staff, piece.parts[staff.part], piece.notes["pitch"], len(self._bars))
            for staff in self._staves
        ]
        self._spellings = piece.notes[["pitch", "tpc"]].tolist()
        self._written: defaultdict[int, list[tuple[str, Element]]] = defaultdict(list)  # by row

        self.root = Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
        score = self.root
        for tag in ("music", "body", "mdiv", "score"):
            score = SubElement(score, tag)
        self._define_staves(self._define_metre(score, 0))
        section = SubElement(score, "section")
        self._measures = [self._measure(section, bar) for bar in range(len(self._bars))]
        self._measures[-1].set("right", "end")

    def name_key(self, span: KeySpan) -> None:
        index = int(bar_indexes(self._piece.bars, span.start))
        bar = self._bars[index]
        stamp = 1 + max(span.start - bar.start, 0) * bar.metre[1] / 4
        where = {"staff": str(len(self._staves)), "tstamp": f"{stamp:.3f}", "place": "below"}
        SubElement(self._measures[index], "dir", where, type="key").text = str(span.key)

    def name_motif(self, rank: int, row: int) -> None:
        name, measure = self._written[row][0]
        words = SubElement(measure, "dir", startid=f"#{name}", place="above", type=f"M{rank}")
        words.text = f"M{rank}"

    def _define_metre(self, parent: Element, bar: int) -> Element:
        count, unit = self._bars[bar].metre
        metre = {"meter.count": str(count), "meter.unit": str(unit)}
        return SubElement(parent, "scoreDef", metre)

    def _define_staves(self, definition: Element) -> None:
        system, names = SubElement(definition, "staffGrp"), self._piece.parts
        sharps = f"{abs(self._sharps)}{'s' if self._sharps > 0 else 'f'}" if self._sharps else "0"
        for part, run in groupby(range(len(self._staves)), lambda at: self._staves[at].part):
            group, own = SubElement(system, "staffGrp", {"bar.thru": "true"}), list(run)
            if len(own) > 1:
                group.set("symbol", "brace")
            if len(names) > 1:
                SubElement(group, "label").text = printable(names[part])[:_LONGEST_NAME]
            for staff in own:
                lines = SubElement(group, "staffDef", n=str(staff + 1), lines="5")
                SubElement(lines, "clef", _CLEFS[self._clefs[staff][0]])
                SubElement(lines, "keySig", sig=sharps)

    def _measure(self, section: Element, bar: int) -> Element:
        if bar and self._bars[bar].metre != self._bars[bar - 1].metre:
            self._define_metre(section, bar)
        measure = SubElement(section, "measure", n=str(self._bars[bar].number), metcon="false")
        holders = [SubElement(measure, "staff", n=str(n + 1)) for n in range(len(self._staves))]
        for staff, holder in enumerate(holders):
            in_force: dict[tuple[str, int], int] = {}
            for head in sorted(self._fill(holder, staff, bar), key=lambda head: head[:2]):
                self._spell(head, measure, in_force)
        return measure

    def _fill(self, holder: Element, staff: int, bar: int) -> list[Head]:
        """One bar of one staff, with the layers that sound in it from the top down."""
        lines = [layer.get(bar, []) for layer in self._staves[staff].layers]
        lines = [events for events in lines if any(event.rows for event in events)]
        layers = [SubElement(holder, "layer", n=str(n + 1)) for n in range(len(lines) or 1)]
        if bar and (clef := self._clefs[staff][bar]) != self._clefs[staff][bar - 1]:
            SubElement(layers[0], "clef", _CLEFS[clef])
        if not lines:
            SubElement(layers[0], "mRest")
        lines.sort(key=lambda events: -fmean(self._spellings[r][0] for e in events for r in e.rows))
        return [
            head
            for layer, events in zip(layers, lines, strict=False)
            for head in fill_layer(layer, events, self._bars[bar], rests=layer is layers[0])
        ]

    def _spell(self, head: Head, measure: Element, in_force: dict[tuple[str, int], int]) -> None:
        """Give a head its id, its pitch, and a tie or the accidental that it needs."""
        pitch, tpc = self._spellings[head.row]
        alteration, earlier = alteration_of(tpc), self._written[head.row]
        letter, octave = LETTERS_BY_FIFTHS[(tpc + 1) % 7].lower(), (pitch - alteration) // 12 - 1
        name = f"n{head.row}-{len(earlier)}" if earlier else f"n{head.row}"
        head.element.attrib.update({"xml:id": name, "pname": letter, "oct": str(max(octave, 0))})
        by_signature = alteration - alteration_of(tpc - self._sharps)
        if earlier:
            SubElement(earlier[-1][1], "tie", startid=f"#{earlier[-1][0]}", endid=f"#{name}")
        elif in_force.get((letter, octave), by_signature) != alteration:
            head.element.set("accid", _ACCIDENTALS[max(-3, min(alteration, 3))])
            in_force[letter, octave] = alteration
        earlier.append((name, measure))
