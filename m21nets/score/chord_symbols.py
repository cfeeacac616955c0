"""Written chord symbols, as lead sheets and chord annotations have them."""

import re
from functools import lru_cache
from typing import NamedTuple

from m21nets.score.pitch import parse_tpc, tpc_name

_NOTE = r"[A-G](?:##|bb|--|[#♯b♭])?"
_SYMBOL = re.compile(rf"({_NOTE})(.*?)(?:/({_NOTE}|[a-g][#♯b♭]?|[#b]{{0,2}}[0-9]{{1,2}}))?")
_NO_CHORD = re.compile(r"(?i)n\.? ?c\.?|no chord|N")
_SUFFIX = re.compile(
    r"(?:maj|Maj|MAJ|ma|min|Min|MIN|mi|hdim|dim|Dim|aug|Aug|sus|add|alt|dom|omit|no|Ger|Fr|It"
    r"|[-+mMoø°Ø∆Δ△^0-9#♯b♭(),*/ ])*"
)
_MAJOR_SEVENTH = re.compile(r"(?:(?i:maj?)|M)(?:\(?7|9|11|13)|[∆Δ△^]")
_SEVENTH = re.compile(r"(?:min|mi|m|-|dim|[o°]|dom)?(?:7|9|11|13)|alt|dom")
_DEGREE_FIFTHS = (0, 2, 4, -1, 1, 3, 5)  # the major scale, in fifths from its tonic

# The kinds of chord that MusicXML, music21 and Humdrum's **mxhm name.
SUFFIXES = {
    "major": "",
    "minor": "m",
    "augmented": "+",
    "diminished": "dim",
    "dominant": "7",
    "dominant-seventh": "7",
    "major-seventh": "maj7",
    "minor-seventh": "m7",
    "diminished-seventh": "dim7",
    "augmented-seventh": "7#5",
    "augmented-major-seventh": "maj7#5",
    "half-diminished": "m7b5",
    "half-diminished-seventh": "m7b5",
    "major-minor": "m(maj7)",
    "minor-major-seventh": "m(maj7)",
    "major-sixth": "6",
    "minor-sixth": "m6",
    "dominant-ninth": "9",
    "major-ninth": "maj9",
    "minor-ninth": "m9",
    "dominant-11th": "11",
    "major-11th": "maj11",
    "minor-11th": "m11",
    "dominant-13th": "13",
    "major-13th": "maj13",
    "minor-13th": "m13",
    "suspended-second": "sus2",
    "suspended-fourth": "sus4",
    "suspended-fourth-seventh": "7sus4",
    "Neapolitan": "",
    "Italian": "It+6",
    "French": "Fr+6",
    "German": "Ger+6",
    "Tristan": "m7b5",
    "pedal": "1",
    "power": "5",
}


class ChordSymbol(NamedTuple):
    """A written chord symbol at sounding pitch. `root` and `bass` count fifths from C.

    `quality` is "major", "minor", "diminished", "augmented", "dominant seventh", "major seventh",
    "minor seventh", "half-diminished seventh", "diminished seventh", "augmented sixth",
    "suspended", "power" (no third), or "none" for N.C. Sixths and ninths show only in `suffix`.
    """

    root: int
    quality: str
    bass: int
    suffix: str = ""  # as written after the root: "m7b5"
    time: float = 0.0

    @property
    def root_pc(self) -> int:
        """The root's pitch class: 0 for C."""
        return 7 * self.root % 12

    @property
    def bass_pc(self) -> int:
        """The pitch class of the bass, which is the root unless the symbol names another."""
        return 7 * self.bass % 12

    @property
    def text(self) -> str:
        """The whole symbol, such as ``"D7/F#"``."""
        if self.quality == "none":
            return "N.C."
        over = f"/{tpc_name(self.bass)}" if self.bass != self.root else ""
        return tpc_name(self.root) + self.suffix + over


NO_CHORD = ChordSymbol(0, "none", 0)


@lru_cache(maxsize=1024)
def parse_chord_symbol(text: str) -> ChordSymbol | None:
    """The chord that a text names, or None for other words. Harte's ``A:min7/b3`` is known too.

    >>> symbol = parse_chord_symbol("F#m7b5/A")
    >>> symbol.root_pc, symbol.quality, symbol.bass_pc, parse_chord_symbol("Fine")
    (6, 'half-diminished seventh', 9, None)
    """
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):  # an optional chord
        text = text[1:-1]
    if _NO_CHORD.fullmatch(text):
        return NO_CHORD
    match = _SYMBOL.fullmatch(text.replace("6/9", "69")) if len(text) < 40 else None
    if not match or not _SUFFIX.fullmatch(suffix := match[2].removeprefix(":").strip()):
        return None
    root = parse_tpc(match[1])
    return chord_symbol(root, suffix, _bass(root, match[3]) if match[3] else root)


def chord_symbol(root: int, suffix: str, bass: int | None = None) -> ChordSymbol:
    """The symbol with this root, suffix (such as ``"m7"``) and bass, for files that part them."""
    return ChordSymbol(root, _quality(suffix), root if bass is None else bass, suffix)


def _bass(root: int, name: str) -> int:
    """A bass given by its name, or by its degree above the root."""
    if not name[-1].isdigit():
        return parse_tpc(name)
    degree = int(name.lstrip("#b"))
    return root + _DEGREE_FIFTHS[(degree - 1) % 7] + 7 * (name.count("#") - name.count("b"))


@lru_cache(maxsize=1024)
def _quality(suffix: str) -> str:
    suffix = suffix.replace("♭", "b").replace("♯", "#").replace(" ", "")
    lower = suffix.lower()
    if suffix.startswith("(") and "b3" in suffix:  # Harte's list of degrees
        suffix = lower = "m7" + suffix if "b7" in suffix else "m" + suffix
    major_seventh = _MAJOR_SEVENTH.search(suffix)
    seventh = _SEVENTH.match(lower.lstrip("(")) and not major_seventh
    flat_fifth = "b5" in suffix or "-5" in suffix
    if lower.startswith(("ger", "fr", "it")):
        return "augmented sixth"
    if lower.startswith(("ø", "hdim")):
        return "half-diminished seventh"
    if lower.startswith(("dim", "°")) or re.match("o(?!mit)", lower):
        return "diminished seventh" if seventh else "diminished"
    if "sus" in lower or suffix in ("2", "4"):
        return "suspended"
    if lower.startswith("mi") or re.match("m(?!a[j0-9]|a$)|-", suffix):
        if flat_fifth:
            return "half-diminished seventh" if seventh else "diminished"
        return "minor seventh" if seventh or "(b7" in suffix else "minor"
    if major_seventh:
        return "major seventh"
    if seventh or (re.search("[(,]b7", suffix) and not suffix.startswith("5")):
        return "dominant seventh"
    if lower.startswith(("aug", "+")) or "#5" in suffix:
        return "augmented"
    return "power" if re.match(r"[15](?![0-9])", suffix) else "major"
