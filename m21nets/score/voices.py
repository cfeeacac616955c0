"""Single lines of notes: the notated voices, and voices separated where none are notated."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from heapq import heappop, heappush
from typing import TYPE_CHECKING

import numpy as np

from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.voice_links import Texture, successors

if TYPE_CHECKING:
    from m21nets.score.piece import Piece

_BLOCK = 8192  # notes linked at a time, which bounds the memory
_EDGE = 8  # notes at each end of a run that tell its register
_SHORTEST_NOTE = 1e-4  # quarter notes


def find_voices(piece: "Piece") -> tuple[Ints, ...]:
    """Put every note but the grace notes in one line, part by part.

    A notated voice is followed along the top of its chords. The other notes of a part are
    separated, and their lines come after the notated ones, from the highest down.
    """
    notes, (onset, end) = piece.notes, sounding_times(piece)
    rows = np.lexsort((notes["pitch"], onset, notes["part"]))
    rows = rows[notes["duration"][rows] > 0]
    performed = piece.performed
    lines: list[Ints] = []
    for part in _split(rows, notes["part"]):
        unassigned = np.ones(len(part), bool)
        voice = notes["voice"][part]
        for places in _split(np.argsort(voice, kind="stable"), voice):
            own = part[places]
            notated = voice[places[0]] != 0
            if notated or (end[own[:-1]] <= onset[own[1:]]).all():  # no two notes overlap
                top = np.diff(onset[own], append=np.inf) > 0
                lines.append(own[top])
                unassigned[places[top]] = False
        if unassigned.any():
            rest = part[unassigned]
            texture = Texture.of(onset[rest], end[rest], notes["pitch"][rest], performed)
            lines += [rest[line] for line in _separate(texture)]
    return tuple(lines)


def sounding_times(piece: "Piece") -> tuple[Floats, Floats]:
    """`Piece.timing`, but no note is so short that it ends as it begins."""
    onset, end = piece.timing
    return onset, np.maximum(end, onset + _SHORTEST_NOTE)


def _split(rows: Ints, column: Ints) -> list[Ints]:
    """Cut rows wherever their value in a column changes."""
    return np.split(rows, np.flatnonzero(np.diff(column[rows])) + 1) if len(rows) else []


def _separate(texture: Texture) -> list[Ints]:
    """Lines through a texture: each run of linked notes joins the nearest line that is silent."""
    onset, end, pitch = (column.tolist() for column in texture[:3])
    lines: list[list[int]] = []
    busy: list[tuple[float, float, int]] = []  # until when, register, line
    silent: list[tuple[float, int]] = []  # register, line
    for run in _runs(texture):
        while busy and busy[0][0] <= onset[run[0]]:
            insort(silent, heappop(busy)[1:])
        if silent:
            line = _take_nearest(silent, _mean([pitch[note] for note in run[:_EDGE]]))
            lines[line] += run
        else:
            line = len(lines)
            lines.append(run)
        last = run[-1]
        # A player may hold a note well into the next one.
        free = (onset[last] + end[last]) / 2 if texture.performed else end[last]
        heappush(busy, (free, _mean([pitch[note] for note in lines[line][-_EDGE:]]), line))
    return sorted(map(np.array, lines), key=lambda line: -texture.pitch[line].mean())


def _take_nearest(silent: list[tuple[float, int]], register: float) -> int:
    """Remove the line that is nearest to a register from a sorted list, and give its number."""
    nearest = bisect_left(silent, (register, 0), hi=len(silent) - 1)
    if nearest and register - silent[nearest - 1][0] < silent[nearest][0] - register:
        nearest -= 1
    return silent.pop(nearest)[1]


def _runs(texture: Texture) -> Iterator[list[int]]:
    """Chains of linked notes, in the order in which they begin."""
    for first in range(0, len(texture.pitch), _BLOCK):
        block = slice(first, first + _BLOCK)
        onset, end, pitch, performed = texture
        following = successors(Texture(onset[block], end[block], pitch[block], performed))
        followers = set(following)
        for note in range(len(following)):
            if note not in followers:
                run = []
                while note >= 0:
                    run.append(first + note)
                    note = following[note]
                yield run


def _mean(values: list[int]) -> float:
    return sum(values) / len(values)
