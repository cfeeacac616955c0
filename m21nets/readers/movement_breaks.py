"""Where movements start, in the formats that have no sure mark for it.

A movement starts where the bars are numbered from 1 again, or under a heading after a final
barline. Trios, variations, verses and repeats that are written out belong to what they follow.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

import numpy as np

from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import Barlines
from m21nets.readers.titles import is_heading, names_a_whole_work
from m21nets.score.signs import Movement, Notation
from m21nets.score.timing import tidy

_SAME_MOVEMENT = re.compile(
    r"(?i)\W*(?:(?:[0-9]+\w{0,3}|[IVX]+)\W+)?"
    r"(?:var(?:iation|iatio|iazione|iaci[oó]n)?|trio(?! ?sonat)|double(?! fug)|alternativo"
    r"|minore|maggiore|coda|verse?|strophe|stanza|couplet)(?![a-z])"
)
_JUMP = re.compile(r"(?i)\b(?:d\. ?[cs]\b|da capo|dal segno)")
_FINE = re.compile(r"(?i)\W*fine?\W*")
_BARS_COMPARED = 2  # to tell a passage that is written out again from a new one
# Where an export has lost the final barlines, only the shape of a whole work shows its movements.
_FEWEST_MOVEMENTS = 3
_SHORTEST_WORK = 300  # bars
_SHORTEST_MOVEMENT = 40


def is_as_long_as_a_work(bars: int, time_signatures: int) -> bool:
    """Whether a score may hold movements even though its bars count on, with no final barline."""
    return bars >= _SHORTEST_WORK and time_signatures >= _FEWEST_MOVEMENTS


def find_movements(
    barlines: Barlines,
    notation: Notation,
    headings: Mapping[int, str],
    title: str,
    notes: tuple[Floats, Floats],
) -> tuple[Movement, ...]:
    """The movements of a score, or none if it is all one.

    `headings` has the titles that are printed above some bars, by slot; `notes` has the onset and
    pitch of each notehead.
    """
    score = _Score(barlines, notation, headings, notes)
    slots = {*score.renumbered(), *score.after_final_barlines()}
    if score.is_long and names_a_whole_work(title):
        slots = score.with_unmarked(slots)
    if not slots:
        return ()
    return tuple(
        Movement(headings.get(slot, ""), score.edges[slot]) for slot in [0, *sorted(slots)]
    )


class _Score:
    """The bars of a score with their signs, by slot. What few scores need is worked out late."""

    def __init__(
        self,
        barlines: Barlines,
        notation: Notation,
        headings: Mapping[int, str],
        notes: tuple[Floats, Floats],
    ) -> None:
        self._barlines, self._notation = barlines, notation
        self._headings, self._notes = headings, notes
        self._count = len(barlines.numbers)

    @property
    def is_long(self) -> bool:
        return is_as_long_as_a_work(self._count, self._count - self._barlines.metres.count(None))

    def renumbered(self) -> Iterator[int]:
        """The bars at which the count starts again, with some other sign of a fresh start."""
        opening = 0  # the slot of the last bar 1, or of its pickup
        for before, first, got_past_one in self._restarts():
            slot = first
            # Its pickup may have no number, or count on from the movement before.
            if first not in self._finals and (first - 1 > before or first - 1 in self._finals):
                slot -= 1
            starts = slot in self._finals or (
                got_past_one
                and self._has_opening_signs(slot)
                and not self._is_repeat(first, opening)
            )
            if starts and not self._goes_on(slot):
                opening = slot
                yield slot

    def after_final_barlines(self) -> Iterator[int]:
        """The bars that follow a final barline under a heading, whatever their number."""
        last = self._barlines.edges[-1] - 1e-6
        if any(kind == "final" and time < last for kind, time in self._notation.barlines):
            yield from (s for s in self._finals if self._is_headed(s) and not self._goes_on(s))

    def with_unmarked(self, slots: set[int]) -> set[int]:
        """Also the bars with a new signature and a heading, if they part the work into long
        stretches. A double barline there would show a change of tempo within a movement.
        """
        double = self._slots_of("double")
        unmarked = {
            slot
            for slot in self._texts.keys() - double - {0, self._count}
            if self._has_signature(slot) and self._is_headed(slot) and not self._goes_on(slot)
        }
        edges = sorted({0, *slots, *unmarked, self._count})
        too_near = {
            edge
            for pair in pairwise(edges)
            if pair[1] - pair[0] < _SHORTEST_MOVEMENT
            for edge in pair
        }
        found = slots | (unmarked - too_near)
        return found if len(found) + 1 >= _FEWEST_MOVEMENTS else slots

    def _restarts(self) -> Iterator[tuple[int, int, bool]]:
        """Each bar 0 or 1 that a count follows: the last numbered slot, its own, and whether the
        numbers had got past 1.
        """
        numbers = self._barlines.numbers
        if numbers.count(1) < 2 and 1 not in numbers[2:] and 0 not in numbers[2:]:
            return
        printed = [(slot, number) for slot, number in enumerate(numbers) if number is not None]
        followers = [*(number for _, number in printed[2:]), None]
        for ((before, last), (slot, number)), following in zip(
            pairwise(printed), followers, strict=False
        ):
            # Some programs give a 0 to each uncounted bar, and go on from the last number.
            counts_on = following in (1, 2) or (following is None and number == 1)
            if number <= 1 <= last and counts_on:
                yield before, slot, last > 1

    def _has_opening_signs(self, slot: int) -> bool:
        return slot in self._headings or self._has_signature(slot) or self._is_headed(slot)

    def _has_signature(self, slot: int) -> bool:
        return self._barlines.metres[slot] is not None or slot in self._key_changes

    def _is_headed(self, slot: int) -> bool:
        return bool(self._headings.get(slot)) or any(map(is_heading, self._texts.get(slot, ())))

    def _goes_on(self, slot: int) -> bool:
        """Whether a bar starts a trio or the like, or follows the Fine of a da capo."""
        texts = [self._headings.get(slot, ""), *self._texts.get(slot, ())]
        if any(_SAME_MOVEMENT.match(text) and not _JUMP.search(text) for text in texts):
            return True
        at_fine = any(map(_FINE.fullmatch, [*self._texts.get(slot - 1, ()), *texts]))
        return at_fine and self._jump_after(slot)

    def _jump_after(self, slot: int) -> bool:
        """Whether a da capo follows, with no Fine of its own before it."""
        signs = self._jumps_and_fines
        index = bisect_left(signs, (slot + 1,))
        return index < len(signs) and signs[index][1]

    def _is_repeat(self, slot: int, opening: int) -> bool:
        """Whether the bars from a slot have the notes that the same numbers had before."""
        numbers = self._barlines.numbers
        earlier = opening + (numbers[opening] != numbers[slot])
        return np.array_equal(self._pitches(slot), self._pitches(earlier))

    def _pitches(self, slot: int) -> Floats:
        onset, pitch = self._in_order
        span = self.edges[slot], self.edges[min(slot + _BARS_COMPARED, self._count)]
        return pitch[slice(*onset.searchsorted(span))]

    def _slots_of(self, kind: str) -> set[int]:
        """The bars that follow a kind of barline."""
        slots = {self._slot(sign.time) for sign in self._notation.barlines if sign.kind == kind}
        return slots - {0, self._count}

    def _slot(self, time: float) -> int:
        return max(bisect_left(self.edges, time + 1e-6) - 1, 0)

    @cached_property
    def edges(self) -> list[float]:
        edges: list[float] = tidy(self._barlines.edges).tolist()
        return edges

    @cached_property
    def _finals(self) -> set[int]:
        return self._slots_of("final")

    @cached_property
    def _key_changes(self) -> set[int]:
        return {self._slot(sign.time) for sign in self._notation.signatures}

    @cached_property
    def _texts(self) -> dict[int, list[str]]:
        texts: defaultdict[int, list[str]] = defaultdict(list)
        for signs in (self._notation.tempos, self._notation.words):
            for sign in signs:
                texts[self._slot(sign.time)].append(sign.text)
        return dict(texts)

    @cached_property
    def _jumps_and_fines(self) -> list[tuple[int, bool]]:
        """The slot of each, and whether it is a jump."""
        return [
            (self._slot(time), is_jump)
            for text, time in self._notation.words
            if (is_jump := bool(_JUMP.search(text))) or _FINE.fullmatch(text)
        ]

    @cached_property
    def _in_order(self) -> tuple[Floats, Floats]:
        onset, pitch = self._notes
        order = np.lexsort((pitch, onset))
        return onset[order], pitch[order]
