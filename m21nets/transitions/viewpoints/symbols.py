"""The symbols of the named viewpoints: which of them are the same, and how they are shown."""

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import Any

from m21nets.errors import InputError, OptionError
from m21nets.harmony.numerals import parse_numeral
from m21nets.score.chord_symbols import parse_chord_symbol
from m21nets.score.key import Key
from m21nets.score.pitch import parse_pitch, parse_tpc
from m21nets.score.timing import as_fraction, snap


def _words(symbol: Any) -> list[str]:
    listed = isinstance(symbol, tuple | frozenset)
    return list(map(str, symbol)) if listed else re.findall(r"[^\s,]+", str(symbol))


def _pitch(symbol: Any) -> int:
    name = str(getattr(symbol, "nameWithOctave", symbol))  # music21's notes and pitches have that
    return int(name) if name.isdecimal() else parse_pitch(name)[0]


def _pitch_class(symbol: Any) -> int:
    name = str(getattr(symbol, "name", symbol))
    return int(name) if name.isdecimal() else 7 * parse_tpc(name) % 12


def _key(symbol: Any) -> tuple[int, str]:
    key = Key.parse(symbol)
    return key.tonic_pc, key.mode


def _numeral(symbol: Any) -> str:
    return str(parse_numeral(getattr(symbol, "figure", symbol)))  # music21's numerals have that


def _chord_symbol(symbol: Any) -> tuple[int, str, int]:
    if not (chord := parse_chord_symbol(str(getattr(symbol, "figure", symbol)))):
        raise ValueError(symbol)
    return chord.root_pc, chord.quality, chord.bass_pc


def _tick(symbol: Any) -> frozenset[tuple[int, bool]]:
    notes = [] if symbol == "rest" else _words(symbol)
    return frozenset((_pitch(note.removeprefix("~")), note.startswith("~")) for note in notes)


def _number(symbol: Any) -> float:
    if isinstance(symbol, int):
        return symbol
    return float(snap(float(symbol if isinstance(symbol, Real) else Fraction(str(symbol)))))


_IDENTITIES: dict[str, Callable[[Any], Hashable]] = {
    "pitch": _pitch,
    "pitch-class": _pitch_class,
    "interval": _number,
    "diatonic-interval": _number,
    "degree": str,
    "duration": _number,
    "duration-ratio": _number,
    "chord": lambda symbol: frozenset(map(_pitch_class, _words(symbol))),
    "key": _key,
    "relative-key": _numeral,
    "numeral": _numeral,
    "bare-numeral": lambda symbol: parse_numeral(_numeral(symbol)).bare,
    "chord-symbol": _chord_symbol,
    "grid": _tick,
}


def identity(viewpoint: str, symbol: Hashable) -> Hashable:
    """One value for all the ways of writing a symbol: G#4, Ab4, A-4 and 68 sound alike."""
    if viewpoint not in _IDENTITIES:
        return symbol
    with suppress(OptionError, ValueError, ArithmeticError):
        return _IDENTITIES[viewpoint](symbol)
    raise InputError(
        f"{symbol!r} is no symbol of the {viewpoint} viewpoint; network.symbols has examples"
    )


def text(viewpoint: str, symbol: Hashable) -> str:
    """A symbol as people read it."""
    if viewpoint.endswith("interval") and isinstance(symbol, int) and symbol:
        return f"{symbol:+}"
    if viewpoint.startswith("duration") and isinstance(symbol, float):
        return str(as_fraction(symbol).limit_denominator(1024))
    return str(symbol)
