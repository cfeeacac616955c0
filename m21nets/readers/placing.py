"""From the signs that a reader marked in each part to the `Notation` of the piece."""

from bisect import bisect_right
from collections.abc import Sequence
from math import isfinite
from operator import attrgetter
from typing import Any

from m21nets.readers.draft import DraftPart
from m21nets.readers.titles import given, one_line
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.signs import (
    KINDS,
    Barline,
    Clef,
    DeclaredKey,
    Ending,
    Fermata,
    KeySignature,
    Movement,
    Notation,
    Tempo,
    Words,
    staff_of,
)
from m21nets.score.timing import tidy_time

_TIME = attrgetter("time")
_BARLINE_ORDER = {"repeat end": 0, "double": 1, "final": 2, "repeat start": 3}
_TEMPO_RANGE = (0.01, 1e6)  # quarter notes a minute; anything else is damage
_MOST_SHARPS = 7


def place_signs(
    parts: Sequence[DraftPart], bar_starts: Sequence[Sequence[float]], edges: Sequence[float]
) -> Notation:
    """Each sign once, at its time and at sounding pitch.

    `bar_starts` has the time of each slot of each part, and `edges` the barlines of the piece.
    """
    found: dict[Any, list[Any]] = {kind: [] for kind in KINDS}
    keys_by_part: list[tuple[bool, list[DeclaredKey]]] = []
    transposing: set[int] = set()
    for number, (part, starts) in enumerate(zip(parts, bar_starts, strict=True), 1):
        last = len(starts) - 1
        shifts = sorted(
            (starts[t.slot] + t.offset, t.fifths) for t in part.transpositions if t.staff < 2
        )
        if any(fifths for _, fifths in shifts):
            transposing.add(number)
        keys = found[DeclaredKey] = []
        for slot, offset, sign in part.signs:
            if isfinite(time := starts[min(slot, last)] + offset):
                time, kind = tidy_time(time), type(sign)
                if number in transposing:
                    sign = _sounding(sign, shifts, time)
                if kind in (Clef, KeySignature, Fermata):
                    found[kind].append(kind(*sign[:-2], number, time))
                else:
                    found[kind].append(kind(*sign[:-1], time))
        if keys:
            keys_by_part.append((number in transposing, keys))
    # The first part in C speaks for the piece: horns and the like are written in no key.
    found[DeclaredKey] = min(keys_by_part, key=lambda pair: pair[0])[1] if keys_by_part else []
    if transposing:
        found[KeySignature] = _concert_signatures(found[KeySignature], transposing)
    for signs in found.values():
        if len(signs) > 1:
            signs.sort(key=_TIME)
    barlines = _barlines(found[Barline])
    return Notation(
        _changes(
            [clef for clef in found[Clef] if clef.sign in ("G", "F", "C") and 1 <= clef.line <= 5]
        ),
        _changes(found[KeySignature]),
        _first_at_each_time(found[DeclaredKey]),
        barlines,
        _endings(found[Ending], barlines, edges),
        tuple(dict.fromkeys(found[Fermata])),
        _tempos(found[Tempo]),
        _words(found[Words]),
        _first_at_each_time(found[ChordSymbol]),
        _movements(found[Movement], edges),
    )


def _sounding(sign: Any, shifts: list[tuple[float, int]], time: float) -> Any:
    index = bisect_right(shifts, (time + 1e-6,))
    fifths = shifts[index - 1][1] if index else 0
    if isinstance(sign, KeySignature):
        sharps = sign.sharps + fifths
        return KeySignature(sharps if abs(sharps) <= _MOST_SHARPS else (sharps + 5) % 12 - 5)
    if isinstance(sign, DeclaredKey):
        return DeclaredKey(sign.tpc + fifths, sign.mode)
    if isinstance(sign, ChordSymbol) and sign.quality != "none":
        return sign._replace(root=sign.root + fifths, bass=sign.bass + fifths)
    return sign


def _concert_signatures(signs: list[KeySignature], transposing: set[int]) -> list[KeySignature]:
    """Transposing parts take the signatures of the first part in C, if there is one."""
    in_c = [sign for sign in signs if sign.part not in transposing]
    if not in_c:
        return signs
    model = [sign for sign in in_c if sign.part == in_c[0].part]
    return in_c + [sign._replace(part=part) for part in sorted(transposing) for sign in model]


def _changes(signs: list[Any]) -> tuple[Any, ...]:
    """Of each staff's signs, the last at each time, unless it is in force already."""
    if len(signs) < 2:
        return tuple(signs)
    latest = {(sign.time, staff_of(sign)): sign for sign in signs}
    in_force: dict[tuple[int, int], Any] = {}
    changes = []
    for (_, staff), sign in latest.items():
        if in_force.get(staff) != sign[:-1]:
            in_force[staff] = sign[:-1]
            changes.append(sign)
    return tuple(changes)


def _first_at_each_time(signs: list[Any]) -> tuple[Any, ...]:
    firsts: dict[float, Any] = {}
    for sign in signs:
        firsts.setdefault(sign.time, sign)
    return tuple(firsts.values())


def _barlines(signs: list[Barline]) -> tuple[Barline, ...]:
    """A repeat sign is drawn with a double barline, which is then no sign of its own."""
    repeats = {sign.time for sign in signs if sign.kind == "repeat end"}
    kept = {sign for sign in signs if sign.kind.startswith("repeat") or sign.time not in repeats}
    return tuple(sorted(kept, key=lambda sign: (sign.time, _BARLINE_ORDER[sign.kind])))


def _endings(
    signs: list[Ending], barlines: tuple[Barline, ...], edges: Sequence[float]
) -> tuple[Ending, ...]:
    """Each bracket with its end. An earlier ending lasts to its repeat sign, wherever it stops."""
    openings = _first_at_each_time([sign for sign in signs if sign.label])
    if not openings:
        return ()
    marks = [sign.time for sign in signs]
    starts = [sign.time for sign in openings]
    special = [sign.time for sign in barlines]
    repeats = {sign.time for sign in barlines if sign.kind == "repeat end"}
    endings: list[Ending] = []
    for label, _, time in openings:
        barline = _next(special, time, edges[-1])
        if (
            barline in repeats
            and barline <= _next(starts, time, barline)
            and not (endings and endings[-1].end == time and barline not in starts)
        ):
            end = barline
        else:
            end = min(_next(marks, time, edges[-1]), barline)
            if end not in marks and endings and endings[-1].end == time:
                # A last ending that is never closed is taken to be as long as the one before.
                end = min(end, _next(edges, 2 * time - endings[-1].time - 1e-6, end))
        endings.append(Ending(one_line(label), tidy_time(end), time))
    return tuple(endings)


def _next(times: Sequence[float], time: float, otherwise: float) -> float:
    index = bisect_right(times, time + 1e-9)
    return times[index] if index < len(times) else otherwise


def _tempos(signs: list[Tempo]) -> tuple[Tempo, ...]:
    """One tempo at each time, with the last figure and the first words that are given there."""
    merged: dict[float, Tempo] = {}
    for figure, text, time in signs:
        figure = figure if _TEMPO_RANGE[0] <= figure <= _TEMPO_RANGE[1] else 0.0
        if earlier := merged.get(time):
            figure, text = figure or earlier.quarters_per_minute, earlier.text or text
        if figure or text:
            merged[time] = Tempo(figure, text and one_line(text), time)
    return tuple(merged.values())


def _words(signs: list[Words]) -> tuple[Words, ...]:
    cleaned = (Words(one_line(text), time) for text, time in signs)
    return tuple(dict.fromkeys(sign for sign in cleaned if any(map(str.isalpha, sign.text))))


def _movements(signs: list[Movement], edges: Sequence[float]) -> tuple[Movement, ...]:
    """The first movement need not be marked, and one without bars is none."""
    if not signs:
        return ()
    titles = {0.0: ""}
    for title, time in signs:
        if time < edges[-1] - 1e-6:
            titles[time] = given(title) or titles.get(time, "")
    movements = tuple(Movement(title, time) for time, title in titles.items())
    return movements if len(movements) > 1 else ()
