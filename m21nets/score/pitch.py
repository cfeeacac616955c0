"""Pitch names. A spelling is a tonal pitch class (tpc): fifths above C, so G is 1 and Bb is -2."""

import re
from functools import cache

import numpy as np

from m21nets.errors import OptionError
from m21nets.numeric.arrays import Ints

LETTERS_BY_FIFTHS = "FCGDAEB"
MOST_SHARPS = 7  # or flats, in a key signature
PITCH_CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
NAME_PATTERN = r"([A-Ga-g])([#♯x𝄪]+|[b♭𝄫-]*)"
_ALTERATIONS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "-": -1, "𝄫": -2}

# For `guess_spelling`: the keys of C major and C minor, and then all 24, majors first.
_SHARES = (  # of the notes on each semitone above the tonic
    (22, 0.6, 12, 0.6, 15, 10, 1.5, 20, 0.8, 9, 1, 8),
    (22, 1, 11, 14, 1, 10, 1, 20, 7, 2, 5, 6),
)
_FLATTEST = (-3, -5)  # fifths from the tonic: a major key has Eb and G#, a minor one Db and F#
_FIT = np.log([np.roll(shares, tonic) for shares in _SHARES for tonic in range(12)]).T
_IS_MINOR = np.arange(24) >= 12
# Of two names, the one with fewer accidentals; of those with six, F# major and Eb minor.
_SHARPS = (7 * np.arange(24) - 3 * _IS_MINOR + 5 + _IS_MINOR) % 12 - 5 - _IS_MINOR
_FLATTEST_FROM_SIGNATURE = np.where(_IS_MINOR, 3 + _FLATTEST[1], _FLATTEST[0])
_GROUP = 16  # notes that share a key
_REACH = 2  # groups on either side that help to decide it
_SPAN = 2 * _REACH + 1
_HOME_NOTES = 24  # the whole piece weighs as much as so many notes nearby
_FINAL_BASS = 0.03  # what the last bass note adds to its keys' fit per note, and 1 in all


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


def writable_signature(sharps: int) -> int:
    """The same signature, or if it has more than seven signs, the one that sounds the same."""
    return sharps if abs(sharps) <= MOST_SHARPS else (sharps + 5) % 12 - 5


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


def guess_spelling(pitch: Ints, signature: int = 0) -> Ints:
    """Spell MIDI numbers, given in order of time, as the key of each passage would.

    A stated `signature` chooses between two names of the main key, such as C# and Db major.

    >>> [tpc_name(tpc) for tpc in guess_spelling(np.array([63, 66, 70, 71, 70, 62, 63]))]
    ['Eb', 'Gb', 'Bb', 'Cb', 'Bb', 'D', 'Eb']
    """
    if not len(pitch):
        return np.zeros(0, np.int64)
    pitch_class, group = pitch.astype(np.int64) % 12, np.arange(len(pitch)) // _GROUP
    groups = int(group[-1]) + 1
    counts = np.bincount(12 * (group + _REACH + 1) + pitch_class, minlength=12 * (groups + _SPAN))
    fit_so_far = (counts.reshape(-1, 12) @ _FIT).cumsum(axis=0)

    overall = fit_so_far[-1] / len(pitch)
    overall[min(pitch[-4:].tolist()) % 12 :: 12] += _FINAL_BASS + 1 / len(pitch)
    home = int(_SHARPS[overall.argmax()])
    if abs(signature - home) == 12:
        home = signature

    nearby = fit_so_far[_SPAN:] - fit_so_far[:-_SPAN]
    keys = (nearby + _HOME_NOTES * overall).argmax(axis=1)
    spelling: Ints = _spellings(home).take(12 * keys[group] + pitch_class)
    return spelling


@cache
def _spellings(home: int) -> Ints:
    """The name of each pitch class in each key, which takes the signature nearest to `home`."""
    sharps = home + (_SHARPS - home + 6) % 12 - 6
    flattest = (sharps + _FLATTEST_FROM_SIGNATURE)[:, None]
    names: Ints = flattest + (7 * np.arange(12) - flattest) % 12
    return names
