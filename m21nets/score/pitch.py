"""Pitch names. A spelling is a tonal pitch class (tpc): fifths above C, so G is 1 and Bb is -2."""

import re
from functools import cache

import numpy as np

from m21nets.errors import OptionError
from m21nets.numeric.arrays import Ints

LETTERS_BY_FIFTHS = "FCGDAEB"
PITCH_CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
NAME_PATTERN = r"([A-Ga-g])([#♯x𝄪]+|[b♭𝄫-]*)"
_ALTERATIONS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "-": -1, "𝄫": -2}
_SIGNATURES = np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6])  # simplest first, to win ties
_DIATONIC_SETS = 7 * (_SIGNATURES[:, None] + np.arange(-1, 6)) % 12


def tpc_of(letter: str, alteration: int = 0) -> int:
    """The spelling of a letter raised by some semitones."""
    return LETTERS_BY_FIFTHS.index(letter.upper()) - 1 + 7 * alteration


def alteration_of(tpc: int) -> int:
    """Sharps, or flats if negative."""
    return (tpc + 1) // 7


def midi_of(tpc: int, octave: int) -> int:
    """The MIDI number of a spelling in an octave; middle C is C4, and B#3 sounds the same."""
    alteration = alteration_of(tpc)
    return 12 * (octave + 1) + 7 * (tpc - 7 * alteration) % 12 + alteration


def tpc_name(tpc: int) -> str:
    """
    >>> tpc_name(-3), tpc_name(9)
    ('Eb', 'D#')
    """
    alteration = alteration_of(tpc)
    return LETTERS_BY_FIFTHS[(tpc + 1) % 7] + "#" * alteration + "b" * -alteration


@cache
def pitch_name(pitch: int, tpc: int) -> str:
    """
    >>> pitch_name(60, 0), pitch_name(60, 12), pitch_name(68, -4)
    ('C4', 'B#3', 'Ab4')
    """
    octave = (pitch - alteration_of(tpc)) // 12 - 1
    return tpc_name(tpc) + str(octave).replace("-", "−")  # to music21, B-1 is a B flat


def music21_name(tpc: int) -> str:
    """A spelling as music21 writes it, with ``-`` for a flat."""
    return tpc_name(tpc).replace("b", "-")


def parse_tpc(name: str) -> int:
    """The spelling that a name such as ``Eb``, ``E-`` or ``f#`` stands for."""
    match = re.fullmatch(NAME_PATTERN, name)
    if not match:
        raise OptionError(f"{name!r} is not a note name: write it like C, F# or Bb")
    return tpc_of(match[1], sum(_ALTERATIONS[sign] for sign in match[2]))


def parse_pitch(name: str) -> tuple[int, int]:
    """MIDI number and spelling of a name with an octave.

    >>> parse_pitch("Ab4")
    (68, -4)
    """
    match = re.fullmatch(f"({NAME_PATTERN})([0-9]|−[12])", name)
    if not match:
        raise OptionError(f"{name!r} is not a pitch: write it like C4, F#3 or Bb5")
    tpc = parse_tpc(match[1])
    return midi_of(tpc, int(match[4].replace("−", "-"))), tpc


def guess_spelling(pitch: Ints) -> Ints:
    """Spell bare MIDI numbers around the key signature that covers most of them."""
    counts = np.bincount(pitch % 12, minlength=12)
    # Minor keys borrow sharps, so the twelve spellings lean to the sharp side.
    flattest = int(_SIGNATURES[counts[_DIATONIC_SETS].sum(axis=1).argmax()]) - 2
    return flattest + (7 * pitch - flattest) % 12
