"""What the values of MEI's attributes mean. A value that makes no sense raises ValueError."""

import re
from collections.abc import Mapping
from functools import lru_cache

from m21nets.readers.xml import number
from m21nets.score.metre import Metre, checked_metre

type Attributes = Mapping[str, str]

STEPS = {letter: step for step, letter in enumerate("cdefgab")}
# A microtone goes to the nearest semitone, and to the even one of two, as in MusicXML.
_SIGNS = {
    -3: "tf",
    -2: "ff fd 3qf ffu ffd",
    -1: "f nf bf kmf bmf",
    0: "n nu nd sd fu 1qf 1qs kf ks koron sori",
    1: "s ns bs kms bms",
    2: "ss x su 3qs xd xu",
    3: "ts xs sx",
}
ALTERATIONS = {sign: semitones for semitones, signs in _SIGNS.items() for sign in signs.split()}
_QUARTERS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {str(2**n): 4 / 2**n for n in range(12)}
_MENSURAL = ("longa", "brevis", "semibrevis", "minima", "semiminima", "fusa", "semifusa")
_METRE_SYMBOLS = {"common": (4, 4), "cut": (2, 2)}
_OCTAVES = {"8": 1, "15": 2, "22": 3}
_STAMP = re.compile(r"\s*(?:(-?[0-9]{1,6})m\s*\+\s*)?([0-9]{1,6}(?:\.[0-9]*)?)\s*")


class EarlyNotationError(Exception):
    """The file is in a notation whose rhythm does not follow from its note values."""


@lru_cache(maxsize=256)
def quarters(dur: str, dots: str | None = None) -> float:
    """The length of a note value; several values, as in ``dur="2 8"``, are added up."""
    values = dur.split()
    if any(value in _MENSURAL for value in values):
        raise EarlyNotationError("mensural notation")
    if not values or not all(value in _QUARTERS for value in values):
        raise ValueError(f"dur={dur[:20]!r} is not a note value")
    dotted: float = 2 - 0.5 ** number(dots or "0", "@dots", 0, 9)
    return sum(map(_QUARTERS.__getitem__, values)) * dotted


def tuplet_ratio(attributes: Attributes) -> float | None:
    """By what a tuplet multiplies its note values, or None if it does not say."""
    if "num" not in attributes or "numbase" not in attributes:
        return None
    count, base = (number(attributes[name], "@" + name, 1, 9999) for name in ("num", "numbase"))
    # Some converters put the note value in `numbase`: 3 and 8 for a triplet of eighth notes.
    return base / count if base < 2 * count else None


def usual_ratio(written: float, *, compound: bool = False) -> float:
    """The ratio of a tuplet that states none, from the sum of its note values.

    >>> usual_ratio(1.5), usual_ratio(1.25), usual_ratio(1.0, compound=True)
    (0.6666666666666666, 0.8, 1.5)
    """
    units = max(round(written * 512), 1)
    odd = units // (units & -units)
    if odd == 1:  # a duplet, or in simple time a triplet of which a note is not marked
        return 1.5 if compound else 2 / 3
    return 2.0 ** (odd.bit_length() - 1) / odd


def metre(attributes: Attributes, prefix: str = "") -> Metre | None:
    """The time signature in a ``meterSig``, or with the prefix ``meter.`` in a definition."""
    count, unit = attributes.get(prefix + "count"), attributes.get(prefix + "unit")
    if not count or not unit:
        return _METRE_SYMBOLS.get(attributes.get(prefix + "sym", ""))
    beats = sum(number(term, "@meter.count", 0, 9999) for term in count.split("+"))
    scale = 1 if beats % 1 == 0 else 2
    lower = round(number(unit, "@meter.unit", 0, 9999) * scale)
    return checked_metre(round(beats * scale), lower) if beats and lower else None


def sharps(signature: str) -> int | None:
    """The sharps of a key signature such as ``3f``; None for an irregular one."""
    match = re.fullmatch(r"0|([0-9]|1[0-2])([sf])", signature.strip())
    return match and int(match[1] or 0) * (1 if match[2] == "s" else -1)


def octaves(attributes: Attributes, prefix: str = "") -> int:
    """The displacement of a clef or an octave line."""
    count = _OCTAVES.get(attributes.get(prefix + "dis", ""), 0)
    return -count if attributes.get(prefix + "dis.place") == "below" else count


def stamp(text: str | None) -> tuple[int, float] | None:
    """The bars ahead, and the beats into that bar, of a time stamp such as ``1m+2.5``."""
    match = _STAMP.fullmatch(text or "")
    return match and (int(match[1] or 0), max(float(match[2]) - 1, 0.0))


def tempo(attributes: Attributes) -> float:
    """Quarter notes a minute; 0 if the attributes give no figure, or one that is no number."""
    try:
        if "mm" in attributes:
            beat = quarters(attributes.get("mm.unit", "4"), attributes.get("mm.dots"))
            return float(attributes["mm"]) * beat
        if "midi.mspb" in attributes:
            return 60e6 / float(attributes["midi.mspb"])
        return float(attributes.get("midi.bpm", "0"))
    except ValueError, ZeroDivisionError:
        return 0.0
