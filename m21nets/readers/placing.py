"""From the signs that a reader marked in each part to the `Notation` of the piece."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from math import inf, isfinite
from operator import attrgetter
from typing import Any

from m21nets.readers.draft import DraftPart
from m21nets.readers.titles import given, one_line
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.limits import MAX_NOTES
from m21nets.score.pitch import writable_signature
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
)
from m21nets.score.timing import tidy_time

_TIME = attrgetter("time")
_BARLINE_ORDER = {"repeat end": 0, "double": 1, "final": 2, "repeat start": 3}
_OF_A_PART = (Clef, KeySignature, Fermata)
_SLOWEST, _FASTEST = 0.01, 1e6  # quarter notes a minute; anything else is damage


def place_signs(
    parts: Sequence[DraftPart], bar_starts: Sequence[Sequence[float]], edges: Sequence[float]
) -> Notation:
    """Each sign once, at its time and at sounding pitch.

    `bar_starts` has the time of each slot of each part, and `edges` the barlines of the piece.
    """
    found: dict[Any, list[Any]] = {kind: [] for kind in KINDS}
    keys: list[DeclaredKey] = []
    keys_are_in_c = False
    transposing: set[int] = set()
    for number, (part, starts) in enumerate(zip(parts, bar_starts, strict=True), 1):
        shifts = _fifths_by_time(part, starts) if part.transpositions else []
        if shifts:
            transposing.add(number)
        found[DeclaredKey] = []
        last, place, time = len(starts) - 1, None, 0.0
        for slot, offset, sign in part.signs:
            if place != (slot, offset):
                place, time = (slot, offset), starts[slot if slot < last else last] + offset
                time = tidy_time(time) if isfinite(time) else edges[-1]
            if shifts:
                sign = _sounding(sign, shifts, time)
            kind = type(sign)
            values = (*sign[:-2], number, time) if kind in _OF_A_PART else (*sign[:-1], time)
            found[kind].append(tuple.__new__(kind, values))  # thrice as fast as its constructor
        # The first part in C speaks for the piece: horns and the like are written in no key.
        if found[DeclaredKey] and (not keys or not (keys_are_in_c or shifts)):
            keys, keys_are_in_c = found[DeclaredKey], not shifts
    if not keys_are_in_c and any(part.has_default_key for part in parts):
        keys = [key for key in keys if key[:2] != (0, "major")]  # a clarinet reads it as D major
    found[DeclaredKey] = keys
    if transposing:
        found[KeySignature] = _concert_signatures(found[KeySignature], transposing)
    for kind, signs in found.items():
        if signs:
            signs.sort(key=_TIME)
            found[kind] = _TIDIED[kind](signs) if kind in _TIDIED else signs
    if found[Ending]:
        found[Ending] = _endings(found[Ending], found[Barline], edges)
    if found[Movement]:
        found[Movement] = _movements(found[Movement], edges)
    return Notation._make(map(tuple, found.values()))


def _fifths_by_time(part: DraftPart, starts: Sequence[float]) -> list[tuple[float, int]]:
    """How a part's transpositions change its spelling; nothing if only by octaves."""
    changes = [change for change in part.transpositions if change.staff <= 1]
    shifts = sorted((starts[change.slot] + change.offset, change.fifths) for change in changes)
    return shifts if any(fifths for _, fifths in shifts) else []


def _sounding(sign: Any, shifts: list[tuple[float, int]], time: float) -> Any:
    index = bisect_right(shifts, (time + 1e-6,))
    fifths = shifts[index - 1][1] if index else 0
    if isinstance(sign, KeySignature):
        return KeySignature(writable_signature(sign.sharps + fifths))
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
    model = [sign for sign in in_c if sign.part == in_c[0].part][: MAX_NOTES // len(transposing)]
    return in_c + [sign._replace(part=part) for part in sorted(transposing) for sign in model]


def _changes(signs: list[Any]) -> list[Any]:
    """Of each staff's clefs or signatures, the last at each time, unless it is in force already."""
    latest = {sign[-3 if type(sign) is Clef else -2 :]: sign for sign in signs}  # by staff and time
    in_force: dict[tuple[int, ...], Any] = {}
    changes = []
    for place, sign in latest.items():
        if in_force.get(staff := place[:-1]) != (meaning := sign[:-1]):
            in_force[staff] = meaning
            changes.append(sign)
    return changes


def _clefs(signs: list[Clef]) -> list[Clef]:
    return _changes(
        [clef for clef in signs if clef.sign in ("G", "F", "C") and 1 <= clef.line <= 5]
    )


def _first_at_each_time(signs: list[Any]) -> list[Any]:
    return list({sign.time: sign for sign in reversed(signs)}.values())[::-1]


def _barlines(signs: list[Barline]) -> list[Barline]:
    """A repeat sign is drawn with a double barline, which is then no sign of its own."""
    repeats = {sign.time for sign in signs if sign.kind == "repeat end"}
    kept = {sign for sign in signs if sign.kind.startswith("repeat") or sign.time not in repeats}
    return sorted(kept, key=lambda sign: (sign.time, _BARLINE_ORDER[sign.kind]))


def _endings(signs: list[Ending], barlines: list[Barline], edges: Sequence[float]) -> list[Ending]:
    """Each bracket with its end."""
    openings = _first_at_each_time([sign for sign in signs if sign.label])
    if not openings:
        return []
    marks, starts, special = ([sign.time for sign in each] for each in (signs, openings, barlines))
    repeats = {sign.time for sign in barlines if sign.kind == "repeat end"}
    endings: list[Ending] = []
    for label, _, time in openings:
        barline, mark = _next(special, time, edges[-1]), _next(marks, time, inf)
        following = _next(starts, time, inf)
        earlier = endings[-1] if endings and endings[-1].end == time else None
        if barline in repeats and (following == barline or (not earlier and barline < following)):
            end = barline  # an ending that leads back lasts to its repeat sign, however it is drawn
        elif earlier and mark > barline:  # a last ending, never closed: as long as the one before
            end = min(barline, _next(edges, 2 * time - earlier.time - 1e-6, barline))
        else:
            end = min(mark, barline)
        endings.append(Ending(one_line(label), tidy_time(end), time))
    return endings


def _next(times: Sequence[float], time: float, otherwise: float) -> float:
    index = bisect_right(times, time + 1e-9)
    return times[index] if index < len(times) else otherwise


def _tempos(signs: list[Tempo]) -> list[Tempo]:
    """One tempo at each time, with the last figure and the first words that are given there."""
    merged: dict[float, Tempo] = {}
    for sign in signs:
        figure, text, time = sign
        if text or time in merged or not _SLOWEST <= figure <= _FASTEST:
            earlier = merged.get(time, Tempo(0))
            figure = figure if _SLOWEST <= figure <= _FASTEST else earlier.quarters_per_minute
            sign = Tempo(figure, earlier.text or one_line(text), time)
        if figure or sign.text:
            merged[time] = sign
    return list(merged.values())


def _words(signs: list[Words]) -> list[Words]:
    """Without fingerings and other texts that have no letter."""
    cleaned = (Words(one_line(text), time) for text, time in signs if any(map(str.isalpha, text)))
    return _once_each(cleaned)


def _once_each(signs: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(signs))


def _movements(signs: list[Movement], edges: Sequence[float]) -> list[Movement]:
    """The first movement need not be marked, and one without bars is none."""
    titles = {0.0: ""}
    for title, time in signs:
        if time < edges[-1] - 1e-6:
            titles[time] = given(title) or titles.get(time, "")
    return [Movement(title, time) for time, title in titles.items() if len(titles) > 1]


_TIDIED: dict[Any, Callable[[list[Any]], list[Any]]] = {
    Clef: _clefs,
    KeySignature: _changes,
    DeclaredKey: _first_at_each_time,
    Barline: _barlines,
    Fermata: _once_each,
    Tempo: _tempos,
    Words: _words,
    ChordSymbol: _first_at_each_time,
}
