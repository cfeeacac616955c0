"""Finding where movements start, and cutting a work into one piece for each."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from m21nets.readers.titles import joined_title
from m21nets.score.bars import display_bars
from m21nets.score.piece import Piece
from m21nets.score.signs import Barline, Notation, Sign, Tempo, Words
from m21nets.score.timing import tidy

# Editions number these from 1 again, though the movement goes on.
_SAME_MOVEMENT = re.compile(
    r"(?i)\b(?:var(?:iat\w*|iazion\w*|iaci\w*)?(?![a-z])|trio\b|double\b|alternativo|minore|maggiore"
    r"|coda\b)"
)


class Seam(NamedTuple):
    """What stands where the numbering of bars starts again."""

    final_barline: bool  # one without a repeat sign
    time_signature: bool
    words: str


def seam_of(signs: Sequence[Sign], time_signature: bool) -> Seam:
    """The seam at which these signs stand."""
    words = " ".join(sign.text for sign in signs if isinstance(sign, Words | Tempo))
    barlines = {sign.kind for sign in signs if isinstance(sign, Barline)}
    return Seam("final" in barlines, time_signature, words)


def movement_slots(numbers: Sequence[int | None], seam: Callable[[int], Seam]) -> list[int]:
    """The bars that start further movements, in a format that has no mark for them.

    The numbering starts again there, after a final barline or with a time signature.
    """
    printed = [(slot, number) for slot, number in enumerate(numbers) if number is not None]
    slots = []
    for index in range(1, len(printed)):
        (last_slot, before), (slot, number) = printed[index - 1 : index + 1]
        following = printed[index + 1][1] if index + 1 < len(printed) else None
        # Some programs give a 0 to each bar that is not counted, and go on from the last number.
        restarts = following in (1, 2) or (following is None and number == 1)
        if number <= 1 < before and restarts:
            # An unnumbered bar just before is its pickup, unless it has the final barline.
            if slot - last_slot > 1 and not seam(slot).final_barline:
                slot -= 1
            final_barline, time_signature, words = seam(slot)
            if (final_barline or time_signature) and not _SAME_MOVEMENT.search(words):
                slots.append(slot)
    return slots


def movements_of(piece: Piece) -> list[Piece]:
    """Each movement with its own title, key and bars, counted from time 0; or the piece itself."""
    movements = piece.notation.movements
    if not movements:
        return [piece]
    starts = [movement.time for movement in movements]
    notes, bars = (
        np.split(table, np.searchsorted(table[column], np.subtract(starts[1:], 1e-6)))
        for table, column in ((piece.notes, "onset"), (piece.bars, "start"))
    )
    pieces = []
    for index, notation in enumerate(piece.notation.of_movements()):
        start = starts[index]
        own_notes, own_bars = notes[index].copy(), bars[index].copy()
        own_notes["onset"] = tidy(own_notes["onset"] - start)
        own_bars["start"] = tidy(own_bars["start"] - start)
        if not piece.metred or not len(own_bars):
            own_bars = display_bars(0, (own_notes["onset"] + own_notes["duration"]).max(initial=0))
        playing = set(own_notes["part"].tolist()) or piece.parts
        pieces.append(
            replace(
                piece,
                notes=own_notes,
                bars=own_bars,
                parts={number: name for number, name in piece.parts.items() if number in playing},
                title=joined_title(
                    piece.title, movements[index].title or _name(index + 1, notation)
                ),
                declared_key=notation.opening_key(own_notes, own_bars),
                origin=f"{piece.origin}#{index + 1}",
                notation=notation.of_parts(playing),
            )
        )
    return pieces


def _name(number: int, notation: Notation) -> str:
    tempo = next((each.text for each in notation.tempos if not each.time), "")
    return f"{number}. {tempo}" if tempo[:1].isalpha() else f"Movement {number}"
