"""A piece as MEI, verovio's own format, with its signs, labels and the names of its motifs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain, groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from m21nets.motifs.results import Motif
from m21nets.score.note_values import place_in_bars
from m21nets.score.piece import Piece
from m21nets.score.signs import Barline
from m21nets.score.staff_signs import signatures
from m21nets.score.staves import lay_out
from m21nets.views.engraving.labels import STYLES, Label, for_verovio, labels_of_source
from m21nets.views.engraving.layers import Head
from m21nets.views.engraving.staves import Speller, StaffWriter, clef_element, signature_element

_BARLINES = {"repeat end": "rptend", "repeat start": "rptstart", "double": "dbl", "final": "end"}
_HAND = re.compile("(.*), (?:upper|middle|lower) staff")
_LONGEST_NAME = 18
_JUST_BEFORE = 1e-3  # quarter notes


def to_mei(piece: Piece, labels: Iterable[Label] = (), motifs: Sequence[Motif] = ()) -> bytes:
    """Row 7 of the note table has the heads ``n7``, ``n7-1`` and so on, and of the bars ``m7``."""
    writer = _Writer(piece)
    for label in chain(labels_of_source(piece), labels):
        writer.add_label(label)
    for rank, motif in enumerate(motifs, 1):
        firsts = [int(occurrence.notes[0]) for occurrence in motif.occurrences]
        places = piece.notes[["onset", "part", "staff"]][firsts].tolist()
        for row in dict(zip(places, firsts, strict=True)).values():  # once for parallel thirds
            writer.name_motif(rank, row)
    document: bytes = tostring(writer.root, "utf-8")
    return document


class _Writer:
    def __init__(self, piece: Piece) -> None:
        self._piece, self._speller = piece, Speller(piece)
        self._bars, staves = lay_out(piece, crossing=True)
        playing, keys = set(piece.notes["part"].tolist()), signatures(piece)
        # A part that rests keeps its staff; one of drums has neither notes nor a clef of its own.
        shown = [each for each in staves if each.part in playing or not each.guessed] or staves
        self._staves = [
            StaffWriter(piece, self._bars, staff, n, keys[staff.part])
            for n, staff in enumerate(shown, 1)
        ]
        self._by_number = {each.staff[:2]: each for each in self._staves if not each.staff.guessed}
        self._measures = [self._empty_measure(index) for index in range(len(self._bars))]
        self._measures[-1].set("right", "end")
        for barline in piece.notation.barlines:
            self._add_barline(barline)

        self.root = Element("mei", xmlns="http://www.music-encoding.org/ns/mei", meiversion="5.0")
        score = self.root
        for tag in ("music", "body", "mdiv", "score"):
            score = SubElement(score, tag)
        self._define_staves(SubElement(score, "scoreDef", self._metre(0) | {"ending.rend": "top"}))
        self._write_bars(SubElement(score, "section"))
        for each in self._staves:
            for time in sorted(each.staff.fermatas):
                index, stamp = self._stamp(float(time))
                SubElement(self._measures[index], "fermata", staff=each.n, tstamp=stamp)

    def add_label(self, label: Label) -> None:
        style = STYLES[label.kind]
        index, stamp = self._stamp(label.time)
        staff = self._staves[-1 if style.attributes["place"] == "below" else 0].n
        where = {"staff": staff, "tstamp": stamp, "type": label.kind}
        if label.id:
            where["xml:id"] = label.id
        element = SubElement(self._measures[index], style.tag, style.attributes | where)
        SubElement(element, "rend", style.text).text = for_verovio(label.text)

    def name_motif(self, rank: int, row: int) -> None:
        if row not in self._speller.written:
            return
        name, measure = self._speller.written[row][0]
        words = SubElement(measure, "dir", startid=f"#{name}", place="above", type=f"M{rank}")
        SubElement(
            words, "rend", fontstyle="normal", fontweight="bold", fontsize="75%"
        ).text = f"M{rank}"

    def _stamp(self, time: float) -> tuple[int, str]:
        """The index of a bar, and the time in it as MEI counts: from 1, in the metre's units."""
        index, offset = place_in_bars(self._bars, time)
        return index, f"{float(1 + offset * Fraction(self._bars[index].metre[1], 4)):.6f}"

    def _metre(self, index: int) -> dict[str, str]:
        count, unit = self._bars[index].metre
        hidden = {} if self._piece.metred else {"meter.visible": "false", "mnum.visible": "false"}
        return {"meter.count": str(count), "meter.unit": str(unit), **hidden}

    def _define_staves(self, definition: Element) -> None:
        system, names = SubElement(definition, "staffGrp"), self._piece.parts

        def player(each: StaffWriter) -> tuple[str, int]:
            name = names.get(each.staff.part, "")
            keyboard = _HAND.fullmatch(name)  # kern has a part for each staff of a piano
            return (keyboard[1], 0) if keyboard else (name, each.staff.part)

        for (name, _), run in groupby(self._staves, player):
            group, own = SubElement(system, "staffGrp", {"bar.thru": "true"}), list(run)
            if len(own) > 1:
                group.set("symbol", "brace")
            if len(own) < len(self._staves):
                SubElement(group, "label").text = for_verovio(name)[:_LONGEST_NAME]
            for each in own:
                signs = [clef_element(each.opening_clef), signature_element(each.sharps[0])]
                SubElement(group, "staffDef", n=each.n, lines="5").extend(signs)

    def _empty_measure(self, index: int) -> Element:
        number = {"n": str(self._bars[index].number)} if self._piece.metred else {}
        return Element("measure", {"xml:id": f"m{index}", "metcon": "false", **number})

    def _add_barline(self, barline: Barline) -> None:
        form, (index, offset) = _BARLINES[barline.kind], place_in_bars(self._bars, barline.time)
        if 0 < offset < self._bars[index].stop - self._bars[index].start:
            for each in self._staves:
                each.add_sign(barline.time, Element("barLine", form=form))
        elif barline.kind == "repeat start":
            self._measures[index].set("left", form)
        elif offset or index:
            self._measures[index if offset else index - 1].set("right", form)

    def _write_bars(self, section: Element) -> None:
        endings: dict[int, Element] = {}
        for label, end, time in self._piece.notation.endings:
            first, last = (place_in_bars(self._bars, at)[0] for at in (time, end - _JUST_BEFORE))
            bracket = Element("ending", n=for_verovio(label.replace(",", ", ")) + ".")
            endings |= dict.fromkeys(range(first, last + 1), bracket)
        for ending, indexes in groupby(range(len(self._bars)), endings.get):
            holder = section if ending is None else SubElement(section, "ending", ending.attrib)
            for index in indexes:
                self._define_changes(holder, index)
                self._write_bar(index)
                holder.append(self._measures[index])

    def _define_changes(self, holder: Element, index: int) -> None:
        before = max(index - 1, 0)
        metre = {} if self._bars[index].metre == self._bars[before].metre else self._metre(index)
        changing = [each for each in self._staves if each.sharps[index] != each.sharps[before]]
        if metre or changing:
            definition = SubElement(holder, "scoreDef", metre)
            group = SubElement(definition, "staffGrp") if changing else definition
            for each in changing:
                SubElement(group, "staffDef", n=each.n).append(
                    signature_element(each.sharps[index])
                )

    def _write_bar(self, index: int) -> None:
        measure, numbers = self._measures[index], self._piece.notes["staff"]
        shown_on: defaultdict[StaffWriter, list[Head]] = defaultdict(list)
        for home in self._staves:
            for head in home.write_bar(measure, index):
                shown = self._by_number.get((home.staff.part, numbers[head.row]), home)
                if shown is not home:
                    head.element.set("staff", shown.n)
                shown_on[shown].append(head)
        for shown, heads in shown_on.items():
            self._speller.spell(heads, shown.sharps[index], measure)
            for rest in measure[int(shown.n) - 1].iter("mRest"):  # another staff's voice is here
                rest.tag = "mSpace"
