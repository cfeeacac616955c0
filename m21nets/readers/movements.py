"""Cutting a work into one piece for each movement, and what each is called."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from m21nets.readers.titles import (
    is_heading,
    is_numbered,
    joined_title,
    names_a_collection,
    names_a_whole_work,
)
from m21nets.score.bars import display_bars
from m21nets.score.piece import Piece
from m21nets.score.signs import Movement, Notation
from m21nets.score.timing import tidy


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
    notations = list(piece.notation.of_movements())
    titles = _titles(piece.title, movements, notations)
    pieces = []
    for index, (start, notation) in enumerate(zip(starts, notations, strict=True)):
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
                title=titles[index],
                declared_key=notation.opening_key(own_notes, own_bars),
                origin=f"{piece.origin}#{index + 1}",
                notation=notation.of_parts(playing),
            )
        )
    return pieces


def with_first_title(
    work: str, movement: str, movements: tuple[Movement, ...]
) -> tuple[str, tuple[Movement, ...]]:
    """The title of a whole work, where the head of its file may also name the first movement."""
    first, *later = movements
    if movement == "No. 1":  # from the file's number of the movement
        return work, movements
    if work and (is_heading(movement) or (not first.title and _are_songs(later))):
        return work, (first._replace(title=first.title or movement), *later)
    return joined_title(work, movement), movements


def _are_songs(movements: Sequence[Movement]) -> bool:
    return all(each.title and not is_heading(each.title) for each in movements)


def _titles(work: str, movements: Sequence[Movement], notations: Sequence[Notation]) -> list[str]:
    titles = [each.title for each in movements]
    names_the_first = not names_a_collection(work) and not names_a_whole_work(work)
    if work and names_the_first and not titles[0] and _are_songs(movements[1:]):
        work, titles[0] = "", work  # a book of songs, with no title of its own
    if len(set(titles) - {""}) < len(titles) or is_numbered(titles[0]):
        titles = list(
            map(_numbered_title, range(1, len(titles) + 1), titles, notations, strict=True)
        )
    return [joined_title(work, title) for title in titles]


def _numbered_title(number: int, title: str, notation: Notation) -> str:
    """The number of a movement, with its title or else the words at its start."""
    words = [sign.text for sign in notation.words if not sign.time and is_heading(sign.text)]
    tempos = [sign.text for sign in notation.tempos if not sign.time and sign.text[:1].isalpha()]
    name = title or next(filter(is_numbered, words), "") or next(iter(tempos + words), "")
    if not name:
        return f"Movement {number}"
    return name if is_numbered(name) else f"{number}. {name}"
