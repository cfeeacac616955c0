"""Roman numerals: naming a chord in a key, and reading the names that people type.

They are written as music21 reads them. In a minor key, the sixth and seventh degrees follow the
quality of the chord: VI and VII stand on the degrees of the natural minor, vi and viio on the
raised ones. Roots count fifths from the tonic here, so 1 is the dominant.
"""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from m21nets.errors import OptionError
from m21nets.keys.chords import CHORD_QUALITIES, SIX_FOUR
from m21nets.score.key import Key, scale_fifths

_DEGREES = ("I", "II", "III", "IV", "V", "VI", "VII")
_TRIAD_FIGURES, _SEVENTH_FIGURES = ("", "6", "64"), ("7", "65", "43", "42")
# By the position of the bass among the raised fourth, the flat sixth, the tonic and a fourth tone.
AUGMENTED_SIXTHS = {
    "It": ("53", "6", "64"),
    "Fr": ("65", "43", "42", "7"),
    "Ger": ("7", "65", "43", "42"),
}
_MINOR_THIRD = -3
_DOMINANTS = ("major", "dominant seventh")
# Those with a perfect fifth, which can stand for a key.
TONIC_QUALITIES = (*_DOMINANTS, "minor", "major seventh", "minor seventh")
_LEADING_TONE_CHORDS = ("diminished", "half-diminished seventh", "diminished seventh")
# Chords from outside the scale that need no other key to explain them.
_BORROWED = {
    "major": {("major", -2), ("major", -3), ("major", -4), ("major", -5), ("diminished", 2),
              ("half-diminished seventh", 2)},
    "minor": {("major", 0), ("major", -1), ("major", -5), ("dominant seventh", -1),
              ("diminished", 3), ("half-diminished seventh", 3)},
}  # fmt: skip

_DEGREE_PATTERN = "[#b]*(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
_NUMERAL = re.compile(
    rf"({_DEGREE_PATTERN}|N|It|Fr|Ger|Cad)([oø+]?)([Md]?)(7|65|43|42|64|6|53|)(\[#+7])?"
    rf"((?:/(?:{_DEGREE_PATTERN}|N))*)"
)
_RESPELLINGS = (
    (r"(?<=\d)/(?=\d)|[\s_^]", ""), ("[°º]|dim", "o"), ("/o|[%Ø]", "ø"), ("aug", "+"), ("♯", "#"),
    ("[♭-]", "b"), ("maj|Δ", "M"), (r"(?<!4)2", "42"), (r"^(It|Fr|Ger)\+", r"\1"),
    (r"^V\(64\)|^(?i:cad)64", "Cad64"),
)  # fmt: skip
_USUAL_FIGURES = {"N": "6", "It": "6", "Fr": "43", "Ger": "65", "Cad": "64"}


class Numeral(NamedTuple):
    """A Roman numeral in its parts. Its text is, for instance, ``"viiø65/V"``."""

    degree: str  # "bVI", "vii"; or "N", "It", "Fr", "Ger", "Cad"
    sign: str = ""  # "o", "ø" or "+"
    seventh: str = ""  # "M" for a major one; "d" for a dominant seventh that the key lacks
    figures: str = ""
    alteration: str = ""  # "[#7]" for a seventh above that of the key
    applied: str = ""  # "/V"

    def __str__(self) -> str:
        return "".join(self)

    @property
    def bare(self) -> str:
        """Without the inversion or the seventh. The cadential six-four counts as the dominant.

        >>> [parse_numeral(text).bare for text in ("V65/V", "iiø43", "Cad64", "N6")]
        ['V/V', 'iio', 'V', 'bII']
        """
        degree = {"Cad": "V", "N": "bII"}.get(self.degree, self.degree)
        return degree + self.sign.replace("ø", "o") + self.applied


@lru_cache(maxsize=4096)
def parse_numeral(text: str) -> Numeral:
    """A numeral as we write it, from any of the usual ways of typing it.

    >>> [str(parse_numeral(text)) for text in ("vii°6", "V6/5/V", "V2", "bII6", "Ger+6", "ii%7")]
    ['viio6', 'V65/V', 'V42', 'N6', 'Ger65', 'iiø7']
    """
    normalized = str(text)
    for pattern, replacement in _RESPELLINGS:
        normalized = re.sub(pattern, replacement, normalized)
    if not (match := _NUMERAL.fullmatch(normalized)):
        raise OptionError(f"{text!r} is not a Roman numeral: write it like ii6, V7/V or viio7")
    degree, sign, seventh, figures, alteration, applied = match.groups("")
    if degree in _USUAL_FIGURES and figures in ("", "6"):
        figures = _USUAL_FIGURES[degree]
    if degree in ("N", "bII"):
        degree = "N" if figures == "6" and not sign else "bII"
    if figures == "53" and degree != "It":
        figures = ""
    if sign == "ø" or seventh:
        figures = figures or "7"
    return Numeral(degree, sign, seventh, figures, alteration, applied.replace("N", "bII"))


class Chord(NamedTuple):
    """A chord as the network knows it."""

    root_pc: int  # of an augmented sixth, the raised fourth
    quality: str
    position: int  # in POSITIONS
    variant: str = "Ger"  # which of AUGMENTED_SIXTHS, for that quality


class Reading(NamedTuple):
    """A chord within a key. `root` and `bass` count fifths from the tonic."""

    numeral: str
    root: int
    bass: int
    minor_six_four: bool = False


@lru_cache(maxsize=4096)
def read_chord(chord: Chord, mode: str, following: Chord | None, tonicized_pc: int) -> Reading:
    """Name a chord in a key on C, to which the pitch classes have been transposed.

    `following` is the next chord on another root, and `tonicized_pc` the tonic to which the
    network thinks that this one points.

    >>> read_chord(Chord(2, "dominant seventh", 1), "major", Chord(7, "major", 0), 7).numeral
    'V65/V'
    """
    key = Key(0, mode)
    target = _target(chord, key, following, tonicized_pc)
    if target is None:
        return _within(chord, 0, key.quality)
    quality = _quality_of_degree(target, key, following)
    reading = _within(chord, target, quality)
    applied = "/" + degree_name(target, quality, key.quality)
    return reading._replace(numeral=reading.numeral + applied)


def degree_name(root: int, quality: str, key_quality: str) -> str:
    """The numeral of a triad, without sign or figures.

    >>> degree_name(-4, "major", "major"), degree_name(-4, "major", "minor")
    ('bVI', 'VI')
    """
    degree = 4 * root % 7
    is_minor = CHORD_QUALITIES[quality].fifths[1] == _MINOR_THIRD
    raised = is_minor and key_quality == "minor"
    sharps = (root - scale_fifths("melodic minor" if raised else key_quality)[degree]) // 7
    name = _DEGREES[degree].lower() if is_minor else _DEGREES[degree]
    return "#" * sharps + "b" * -sharps + name


def spelled_root(root_pc: int, quality: str, key_quality: str) -> int:
    """The usual spelling of a root on C: leading tones are sharp, and major chords flat."""
    if quality in (*_LEADING_TONE_CHORDS, "augmented sixth"):
        flattest = -1
    else:
        flattest = -4 if quality.startswith("minor") else -5
    flattest -= key_quality == "minor"
    return flattest + (7 * root_pc - flattest) % 12


def _target(chord: Chord, key: Key, following: Chord | None, tonicized_pc: int) -> int | None:
    """The degree to which a chord is applied, if it is."""

    def degree(semitones_above_root: int) -> int:
        return spelled_root((chord.root_pc + semitones_above_root) % 12, "major", key.quality)

    def leads_to(root: int, qualities: Container[str]) -> bool:
        on_root = following is not None and following.root_pc == 7 * root % 12
        return on_root and following is not None and following.quality in qualities

    if chord.quality == "augmented sixth":
        return degree(6) or None
    if chord.position == SIX_FOUR:
        return degree(5) or None
    if chord.quality not in (*_DOMINANTS, *_LEADING_TONE_CHORDS):
        return None
    target = degree(5 if chord.quality in _DOMINANTS else 1)
    if target == 0:
        return None
    root = spelled_root(chord.root_pc, chord.quality, key.quality)
    scale = scale_fifths(key.mode)
    in_scale = all(root + above in scale for above in CHORD_QUALITIES[chord.quality].fifths)
    usual = in_scale or (chord.quality, root) in _BORROWED[key.quality]
    if leads_to(target, TONIC_QUALITIES):
        # VII III in a minor key, or I IV, need not leave the key; with a seventh they do.
        leaves = not usual or chord.quality == "dominant seventh"
        return target if leaves or tonicized_pc == 7 * target % 12 else None
    if usual:
        return None
    to_dominant = leads_to(root - 1, _DOMINANTS)
    if chord.quality in _LEADING_TONE_CHORDS[:2] and to_dominant and root - 2 in scale:
        return root - 2  # the supertonic of that degree
    has_triad = target in scale and target + 1 in scale
    return target if has_triad else None


def _quality_of_degree(target: int, key: Key, following: Chord | None) -> str:
    """Whether a tonicized degree counts as major or minor."""
    scale = scale_fifths(key.mode)
    if target in (1, -1) and following and following.root_pc == 7 * target % 12:
        return "minor" if following.quality.startswith("minor") else "major"
    if target == 1:
        return "major"
    if target in scale:
        return "minor" if target + _MINOR_THIRD in scale else "major"
    return "minor" if target > 2 else "major"


def _within(chord: Chord, tonic: int, key_quality: str) -> Reading:
    """A chord in the key of a degree, which may be the tonic itself."""
    quality = CHORD_QUALITIES[chord.quality]
    root = spelled_root((chord.root_pc - 7 * tonic) % 12, chord.quality, key_quality)
    if chord.position == SIX_FOUR:
        return Reading("Cad64", tonic + root, tonic + root, key_quality == "minor")
    if chord.quality == "augmented sixth":
        supertonic, name = 2, chord.variant
        tones = [root + above for above in quality.fifths]
        if name == "Fr":  # its root is the supertonic, which stands for the German sixth's third
            root = tones[3] = supertonic
        numeral = name + AUGMENTED_SIXTHS[name][chord.position]
        return Reading(numeral, tonic + root, tonic + tones[chord.position])

    degree = degree_name(root, chord.quality, key_quality)
    figures = (_TRIAD_FIGURES if len(quality.fifths) == 3 else _SEVENTH_FIGURES)[chord.position]
    # music21 takes the seventh from the key, unless the figure says otherwise.
    seventh_in_key = scale_fifths(key_quality)[(4 * root - 1) % 7]
    sharps = (root + quality.fifths[-1] - seventh_in_key) // 7
    seventh = alteration = ""
    if chord.quality in ("major seventh", "minor seventh"):
        seventh = "M" * (chord.quality == "major seventh")
        alteration = f"[{'#' * sharps}7]" * (sharps > 0)
    elif chord.quality == "dominant seventh" and sharps:
        seventh = "d"
    elif (degree, chord.quality, figures) == ("bII", "major", "6"):
        degree = "N"
    text = str(Numeral(degree, quality.sign, seventh, figures, alteration))
    return Reading(text, tonic + root, tonic + root + quality.fifths[chord.position])
