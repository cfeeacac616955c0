"""The values of ABC's fields: keys, metres, clefs and text (abc standard 2.1)."""

import html
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from m21nets.readers.signatures import SHORT_MODES
from m21nets.score.chord_symbols import parse_chord_symbol
from m21nets.score.key import Key
from m21nets.score.metre import Metre, checked_metre
from m21nets.score.pitch import LETTERS_BY_FIFTHS, midi_of, parse_tpc, tpc_of
from m21nets.score.signs import Clef, Fermata, Sign, Tempo, Words

ALTERATIONS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_MODES = SHORT_MODES | {"m": "minor"}
_GERMAN_TONICS = {"H": "B", "Es": "Eb", "As": "Ab", "Des": "Db", "Fis": "F#", "Cis": "C#"}
_SETTING = re.compile(r'([A-Za-z]{2,20})\s*=\s*(?:"([^"]*)"|(\S+))')
_KEY_SETTING = re.compile(r"(?<!\S)(?!(?:maj|min|dor|phr|lyd|mix|exp)[a-z]*=)[a-z]{2,20}=\S+")
_CLEF = re.compile(r"\b(?:treble|alto|tenor|bass|baritone|perc|none)[0-9]?(?:[+-]8)?|[+-]8va", re.I)
_CLEF_NAME = re.compile(r"(?i)(treble|alto|tenor|baritone|bass|[GFC](?![a-z]))([1-5]?)")
_CLEFS = {"treble": ("G", 2), "alto": ("C", 3), "tenor": ("C", 4), "baritone": ("F", 3)}
_CLEFS |= {"bass": ("F", 4), "g": ("G", 2), "c": ("C", 3), "f": ("F", 4)}
_JUMPS = {"d.c.": "D.C.", "d.s.": "D.S.", "dacapo": "D.C.", "dacoda": "To Coda"}
_JUMPS |= {"fine": "Fine", "segno": "Segno", "coda": "Coda"}
_PITCH = re.compile(r"(\^\^|\^|=|__|_)?([A-Ga-g])([,']*)")
_ACCIDENTAL = re.compile(r"(\^\^|\^|=|__|_)([A-Ga-g])")
_TONIC = re.compile(r"(Hp|HP|H|[EA]s|Des|[FC]is|[A-Ga-g][#b♯♭]?)\s*([A-Za-z]*)")
_METRE = re.compile(r"(?<![0-9])([0-9]+(?:\s*\+\s*[0-9]+){0,20})\)?\s*/\s*([0-9]+)")
_UNIT = re.compile(r"([0-9]{1,6})(?:\s*/\s*([0-9]{1,6}))?(?![0-9]|\s*/\s*[0-9])")
_ACCENTS = {
    "`": "\u0300",
    "'": "\u0301",
    "^": "\u0302",
    "~": "\u0303",
    "=": "\u0304",
    "u": "\u0306",
}
_ACCENTS |= {".": "\u0307", '"': "\u0308", "o": "\u030a", "H": "\u030b", ":": "\u030b"}
_ACCENTS |= {"v": "\u030c", "c": "\u0327", ",": "\u0327", ";": "\u0328"}
_LIGATURES = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å"}
_LIGATURES |= {
    "/o": "ø",
    "/O": "Ø",
    "/l": "ł",
    "/L": "Ł",
    "/d": "đ",
    "/D": "Đ",
    "dh": "ð",
    "DH": "Ð",
}
_LIGATURES |= {"th": "þ", "TH": "Þ", "%": "%", "&": "&", "\\": "\\"}
_ESCAPE = re.compile(
    r"\\(?:(?:u|U0000)(?P<hex>[0-9a-cA-CeEfF][0-9a-fA-F]{3})|(?P<octal>[23][0-7]{2})"
    r"|(?P<name>[%&\\]|..))"
)
_TEX_BRACES = re.compile(r"\{(\\.[A-Za-z])\}|(\\.)\{([A-Za-z])\}")


class KeyField(NamedTuple):
    """What ``K:`` says; `signature` maps letters to sharps, or is None for a change of clef."""

    key: Key | None
    signature: dict[str, int] | None


@lru_cache(maxsize=1024)
def parse_key(field: str) -> KeyField:
    """
    >>> parse_key("D Phr ^f clef=bass")
    KeyField(key=<Key D phrygian>, signature={'B': -1, 'E': -1, 'F': 1})
    """
    bare = _CLEF.sub(" ", _KEY_SETTING.sub(" ", field))
    words = _ACCIDENTAL.sub(" ", bare).replace("exp", " ").strip()
    key = None
    if tonic := _TONIC.match(words):
        name, mode = _GERMAN_TONICS.get(tonic[1], tonic[1]), _MODES.get(tonic[2][:3].lower())
        if name in ("Hp", "HP"):  # Highland pipes
            name, mode = "A", "mixolydian"
        elif tonic[2] and not mode:
            raise ValueError(f"K:{field[:30]} names no known mode")
        key = Key(parse_tpc(name), mode or "major")
    elif words:
        raise ValueError(f"K:{field[:30]} is not a key")
    elif not bare.strip() and field.strip().lower() not in ("", "none"):
        return KeyField(None, None)
    sharps = key.sharps if key and "exp" not in bare else 0
    signature = {
        letter: alteration
        for fifths, letter in sorted(enumerate(LETTERS_BY_FIFTHS), key=lambda pair: pair[1])
        if (alteration := (sharps - fifths + 6) // 7)
    }
    signature |= {letter.upper(): ALTERATIONS[sign] for sign, letter in _ACCIDENTAL.findall(bare)}
    return KeyField(key, signature)


def parse_settings(field: str) -> dict[str, str]:
    """The ``name=value`` pairs of a ``K:`` or ``V:`` field; a clef may lack its ``clef=``."""
    settings = {name.lower(): quoted or bare for name, quoted, bare in _SETTING.findall(field)}
    if clefs := _CLEF.findall(_SETTING.sub(" ", field)):
        settings.setdefault("clef", " ".join(clefs))
    return settings


def parse_metre(field: str) -> Metre | None:
    """
    >>> parse_metre("C|"), parse_metre("(2+2+3)/8"), parse_metre("none")
    ((2, 2), (7, 8), None)
    """
    if metre := _METRE.search(field):
        return checked_metre(sum(map(int, metre[1].split("+"))), int(metre[2]))
    return {"C": (4, 4), "C|": (2, 2)}.get(field.replace(" ", "").upper())


def parse_unit(field: str) -> float:
    """The quarter notes in the unit that ``L:`` sets."""
    unit = _UNIT.match(field)
    if not unit or not int(unit[1]) or not int(unit[2] or 1):
        raise ValueError(f"L:{field[:30]} is not a note length such as 1/8")
    return 4 * int(unit[1]) / int(unit[2] or 1)


def parse_tempo(field: str, unit: float) -> Tempo:
    """A ``Q:`` field. Old books give a bare number, which counts units of so many quarter notes.

    >>> parse_tempo('"Lively" 3/8=40', 0.5)[:2], parse_tempo("120", 0.5)[:2]
    ((60.0, 'Lively'), (60.0, ''))
    """
    words = parse_text(" ".join(re.findall(r'"([^"]*)"', field)))
    beats, _, count = re.sub(r'"[^"]*"', "", field).rpartition("=")
    fractions = re.findall(r"([0-9]{1,4})/([1-9][0-9]{0,3})", beats)
    beat = sum(4 * int(top) / int(bottom) for top, bottom in fractions) or unit
    number = re.match(r"\s*([0-9]{1,4})(?![0-9/])", count)
    return Tempo(beat * int(number[1]) if number else 0.0, words)


def parse_clef(name: str) -> Clef | None:
    """A clef such as ``bass``, ``alto2``, ``treble-8`` or ``G2``."""
    found = _CLEF_NAME.match(name)
    if not found:
        return None
    sign, line = _CLEFS[found[1].lower()]
    return Clef(sign, int(found[2] or line), ("+8" in name) - ("-8" in name))


def sounding_interval(settings: dict[str, str]) -> tuple[int, int] | None:
    """The semitones and steps by which a field's settings move the sound; None if they do not say.

    >>> sounding_interval({"instrument": "_B"}), sounding_interval({"shift": "CD", "sound": "CD"})
    ((-2, -1), (4, 2))
    """
    pairs = [settings[name] for name in ("shift", "sound") if settings.get(name)]
    # instrument=_B/c is typed at concert pitch, and instrument=_B as its player reads it.
    keys, _, typed_for = settings.get("instrument", "").partition(";")
    if _PITCH.fullmatch(typed_in := keys.rpartition("/")[2]):
        pairs.append("c" + ("c" if typed_for.startswith(("abc@c", "abc@s")) else typed_in))
    intervals = list(map(_interval, pairs))
    if not intervals:
        return None
    return sum(semitones for semitones, _ in intervals), sum(steps for _, steps in intervals)


def _interval(notes: str) -> tuple[int, int]:
    """The semitones and steps from one note to another, as in ``shift=CD`` (abc standard 2.2).

    >>> _interval("CD"), _interval("c_B")
    ((2, 1), (-2, -1))
    """
    found = _PITCH.findall(notes)
    if len(found) != 2:
        raise ValueError(f"{notes[:20]!r} is not two notes, such as CD")
    places = []
    for sign, letter, marks in found:
        octave = letter.islower() + marks.count("'") - marks.count(",")
        pitch = midi_of(tpc_of(letter, ALTERATIONS.get(sign, 0)), octave)
        places.append((pitch, 7 * octave + "CDEFGAB".index(letter.upper())))
    return places[1][0] - places[0][0], places[1][1] - places[0][1]


@lru_cache(maxsize=1024)
def parse_aside(text: str) -> Sign | None:
    """What a chord symbol, an annotation or a decoration adds to the notation."""
    inside = text[1:-1].strip()
    if text[0] in '"“':
        if inside.startswith(("^", "_", "<", ">", "@")):
            return Words(parse_text(inside[1:]))
        first = re.sub(r"(?<=.)\([A-G].*\)$|;.*", "", inside)  # "G(Em)" offers two
        return parse_chord_symbol(first) or Words(parse_text(inside))
    if text == "H" or inside.endswith("fermata"):
        return Fermata()
    if inside.lower() in _JUMPS or " " in inside:
        return Words(_JUMPS.get(inside.lower(), inside))
    return None


def parse_text(field: str) -> str:
    r"""
    >>> parse_text(r"Sl\"angpolska fr\aan G&auml;vle")
    'Slängpolska från Gävle'
    """
    if "\\" in field:
        field = _ESCAPE.sub(_character, _TEX_BRACES.sub(r"\1\2\3", field))
    return html.unescape(field)


def _character(escape: re.Match[str]) -> str:
    if not (name := escape["name"]):
        return chr(int(escape["hex"], 16) if escape["hex"] else int(escape["octal"], 8))
    if name not in _LIGATURES and name[0] in _ACCENTS and name[1].isalpha():
        return unicodedata.normalize("NFC", name[1] + _ACCENTS[name[0]])
    return _LIGATURES.get(name, escape[0])
