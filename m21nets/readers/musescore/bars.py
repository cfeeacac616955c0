"""The bars that all staves of a MuseScore file share: lengths, numbers, repeats and headings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from m21nets.readers.barring import StaffBar
from m21nets.readers.musescore import values
from m21nets.readers.titles import Credit, is_heading, printed_heading
from m21nets.score.limits import MAX_BARS
from m21nets.score.metre import Metre, quarters_in
from m21nets.score.signs import Barline, Sign

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_TICKS = 480  # to a quarter note, unless the file says otherwise
_MARKS = ("noOffset", "irregular", "startRepeat", "endRepeat", "LayoutBreak")


class Bars:
    """They are taken from the first staff, with which MuseScore saves what holds for all."""

    def __init__(self) -> None:
        self.found: list[StaffBar] = []
        self.starts = [0.0]
        self.signs: list[tuple[int, float, Sign]] = []
        self.metre: Metre = (4, 4)
        self.headings: dict[int, str] = {}  # by slot; one after a section break may be empty
        self._stated: Metre | None = None  # the metre that the last bar had
        self._sections: set[int] = set()  # the slots that follow a section break
        self._division = _TICKS
        self._next_number = 1
        self._credits: list[Credit] = []  # in the frames since the last bar

    def set_division(self, text: str | None) -> None:
        """Take the number of ticks to a quarter note."""
        self._division = values.integer(text, "Division", 1, 10**9)

    def offset_of_tick(self, text: str | None, slot: int) -> float:
        """How far into a bar MuseScore 2 means by a tick, which counts from the score's start."""
        return values.integer(text, "tick", -(10**12), 10**12) / self._division - self.starts[slot]

    def take_frame(self, frame: "Element", credits: Sequence[Credit]) -> None:
        """A frame may hold the title of the next movement, or the break that ends the last."""
        self._credits += credits
        self._take_break(frame)

    def add(self, measure: "Element") -> None:
        """Add the next bar, in the metre that is in force by its end."""
        slot, stated = len(self.found), measure.get("len")
        length = values.fraction(stated) if stated else quarters_in(self.metre)
        if length <= 0:
            raise ValueError(f"the bar has the length {stated!r}")
        marks = {child.tag: child for child in measure.iterchildren(*_MARKS)}
        if "noOffset" in marks:
            self._next_number += values.integer(
                marks["noOffset"].text, "noOffset", -MAX_BARS, MAX_BARS
            )
        counted = "irregular" not in marks or marks["irregular"].text == "0"
        if (heading := self._heading()) or slot in self._sections:
            self.headings[slot] = heading
        metre = None if self.metre is self._stated else self.metre
        self._stated = self.metre
        self.found.append(StaffBar(length, self._next_number if counted else None, metre))
        self.starts.append(self.starts[-1] + length)
        self._next_number += counted
        self._credits = []
        if "startRepeat" in marks:
            self.signs.append((slot, 0.0, Barline("repeat start")))
        if "endRepeat" in marks:
            self.signs.append((slot + 1, 0.0, Barline("repeat end")))
        if "LayoutBreak" in marks:
            self._take_break(measure)

    def all_signs(self) -> list[tuple[int, float, Sign]]:
        """With the final barline that MuseScore draws, unasked, at the end of each section."""
        ends = {*self._sections, len(self.found)}
        ends -= {slot for slot, _, sign in self.signs if sign == Barline("double")}
        return self.signs + [(slot, 0.0, Barline("final")) for slot in ends]

    def _heading(self) -> str:
        """The title of a movement. Above the first there also stands the title of the work."""
        if not self.found:
            subtitle = printed_heading([each for each in self._credits if each.kind == "subtitle"])
            return subtitle if is_heading(subtitle) else ""
        kinds = ("title", "subtitle", "")
        named = [each._replace(kind="title") for each in self._credits if each.kind in kinds]
        return printed_heading(named) if named else ""

    def _take_break(self, element: "Element") -> None:
        for each in element.iterchildren("LayoutBreak"):
            if each.findtext("subtype") == "section" and self.found:
                self._sections.add(len(self.found))
                if each.findtext("startWithMeasureOne") != "0":
                    self._next_number = 1
