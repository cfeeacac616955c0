"""Text as readers see it."""

import re

from m21nets.score.key import Key
from m21nets.score.pitch import tpc_name

# The 24 keys under their usual names, with each minor key as far along as its relative major.
KEYS_IN_FIFTHS = [
    Key(tpc + shift, mode) for mode, shift in (("major", 0), ("minor", 3)) for tpc in range(-5, 7)
]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_SIGNS = str.maketrans("#b", "♯♭")
_ACCIDENTALS = re.compile(r"(?<=\b[A-G])(#{1,2}|b{1,2})(?![a-z])")


def printable(text: object) -> str:
    """One line, without the characters that SVG or UTF-8 cannot hold."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", str(text))


def with_signs(names: object) -> str:
    """Names of notes or keys with real sharps and flats.

    >>> with_signs("Bb4 F#5"), with_signs("Ab bhairav")
    ('B♭4 F♯5', 'A♭ bhairav')
    """
    return _ACCIDENTALS.sub(lambda found: found[0].translate(_SIGNS), str(names))


def numeral_with_signs(numeral: str) -> str:
    """A Roman numeral with real sharps and flats, and a ring for a diminished chord.

    >>> " ".join(map(numeral_with_signs, ["bVI", "viio7/V", "iiø65", "V7b9", "#ivo", "Ger65"]))
    '♭VI vii°7/V iiø65 V7♭9 ♯iv° Ger65'
    """
    ringed = re.sub("(?<=[ivIV])o", "°", numeral)
    return re.sub(r"[#b]+(?=[ivIV\d])", lambda found: found[0].translate(_SIGNS), ringed)


def symbol_with_signs(symbol: str) -> str:
    """A chord symbol with real sharps and flats.

    >>> " ".join(map(symbol_with_signs, ["Bbm7b5/Fb", "F#dim", "Absus4"]))
    'B♭m7♭5/F♭ F♯dim A♭sus4'
    """
    return re.sub(r"(?<=[A-G])[#b]+|[#b](?=\d)", lambda found: found[0].translate(_SIGNS), symbol)


def short_key(key: Key) -> str:
    """The tonic alone, in lower case if the third is minor.

    >>> short_key(Key.parse("Bb major")), short_key(Key.parse("Bb dorian"))
    ('B♭', 'b♭')
    """
    tonic = with_signs(key.tonic)
    return tonic if key.quality == "major" else tonic.lower()


def flattest_in(key: Key) -> int:
    """The first of twelve fifths that spell a key's scale and its usual chromatic notes."""
    usual = key.tpc - (5 if key.quality == "minor" else 3)
    single_signs = min(max(usual, -7), 0)  # from C flat to E sharp
    return min(max(single_signs, key.sharps - 6), key.sharps - 1)


def pitch_class_names(key: Key) -> list[str]:
    """The twelve pitch classes, C first, as they are most often spelled in a key.

    >>> " ".join(pitch_class_names(Key.parse("C minor")))
    'C D♭ D E♭ E F F♯ G A♭ A B♭ B'
    """
    flattest = flattest_in(key)
    return [with_signs(tpc_name(flattest + (7 * pc - flattest) % 12)) for pc in range(12)]
