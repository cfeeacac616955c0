"""Reading what a search is for: pitches, scale degrees, a contour, chords, or music."""

import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from m21nets.corpus.index.melody import main_melody
from m21nets.corpus.index.shard import Shard, staff_positions
from m21nets.errors import InputError, OptionError
from m21nets.numeric.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.score.pitch import parse_pitch
from m21nets.sequences.matching import MAX_SLACK, Pattern, Symbol

if TYPE_CHECKING:
    from m21nets.api.reading import Source
    from m21nets.harmony.numerals import Numeral
    from m21nets.motifs.results import Motif, Occurrence

type QueryChoice = Source | Sequence[Any] | Motif | Occurrence
type Kind = Literal["pitch", "step", "degree", "contour", "numeral"]

ANY_ONE, ANY_RUN = "?", "*"
LONGEST_RUN = 8  # the notes or chords for which * can stand
_CHORD_CHANGES = 3  # the further inversions through which V? can pass
_HIGHEST_PITCH = 127
_LENGTH = re.compile(r"[0-9]{0,6}\.?[0-9]{1,20}|[0-9]{1,6}/[1-9][0-9]{0,5}")
# A dash may stand between words, as in ii-V-I; but in B-4 and -VI it is music21's flat.
_DASHES = re.compile(r"(?P<flat>[A-Ga-g]-+\d)|->|[→–—]|(?<=[^\s,/-])-|(?<=\s)-(?=\s)")
_DIRECTIONS = {"u": 1, "up": 1, "d": -1, "down": -1, "r": 0, "s": 0, "same": 0, "repeat": 0}
# What the first word of each kind of query looks like.
_KINDS: dict[Kind, re.Pattern[str]] = {
    "numeral": re.compile("[#b♯♭-]*[IViv]|N|It|Fr|Ger|Cad"),
    "contour": re.compile(f"(?i)({'|'.join(_DIRECTIONS)})$"),
    "degree": re.compile("\\^?[#b♯♭]?([1-7])[\\^\u0302]?(?=$|:)"),
}
_EXAMPLES = (
    "give pitches such as 'C5 B4 C5 G4', scale degrees such as '1 7 1 5', "
    "a contour such as 'D U D U', or chords such as 'ii6 V7 I'"
)


class Query(NamedTuple):
    """What to look for, in the column of a shard that `kind` names."""

    kind: Kind
    pattern: Pattern
    pitches: Sequence[int] = ()  # of its symbols, if it has pitches
    chords: Sequence[Callable[[str], bool] | None] = ()  # which numerals each symbol takes

    @property
    def most_errors(self) -> int:
        """How many errors still leave something to match."""
        least = 2 if self.pattern.movable else 1
        optional = sum(symbol.optional for symbol in self.pattern.symbols)
        return min(len(self.pattern.definite) - least, MAX_SLACK - optional)

    def pattern_for(self, shard: Shard) -> Pattern:
        """The pattern in the codes of a shard."""
        if not self.chords:
            return self.pattern
        numerals, symbols = shard.numerals(), []
        for symbol, takes in zip(self.pattern.symbols, self.chords, strict=True):
            codes = takes and tuple(code for code, text in enumerate(numerals) if takes(text))
            symbols.append(symbol._replace(values=codes))
        return self.pattern._replace(symbols=symbols)


class _Word(NamedTuple):
    name: str
    duration: float = math.nan
    optional: bool = False

    @property
    def is_wildcard(self) -> bool:
        return self.name == ANY_ONE


def parse_query(
    query: QueryChoice,
    *,
    transpose: bool = True,
    steps: bool = False,
    rhythm: bool = False,
    any_speed: bool = False,
) -> Query:
    """Read a query; the options are those of `search`."""
    text = _as_text(query, rhythm or any_speed)
    words = _words(text)
    first = next((word.name for word in words if not word.is_wildcard), "")
    kind: Kind = next((kind for kind, form in _KINDS.items() if form.match(first)), "pitch")
    if kind == "numeral":
        parsed = _chord_query(words, steps)
    elif kind == "pitch":
        parsed = _pitch_query(words, steps, transpose)
    else:
        symbols = [
            _symbol(word, None if word.is_wildcard else _value(word, kind)) for word in words
        ]
        parsed = Query(kind, Pattern(symbols))
    if sum(symbol.optional for symbol in parsed.pattern.symbols) > MAX_SLACK:
        raise OptionError(f"{text!r}: has too many wildcards; leave some out")
    if len(parsed.pattern.definite) < (2 if kind == "pitch" else 1):
        raise OptionError(f"{text!r} is too short: {_EXAMPLES}")
    return parsed._replace(pattern=parsed.pattern._replace(scalable=any_speed))


def _as_text(query: Any, rhythm: bool) -> str:
    """Any query as it would be typed."""
    if isinstance(query, list | tuple):
        if all(isinstance(word, str | int) or _is_music21(word, "Pitch") for word in query):
            return " ".join(map(str, query))
        if all(_is_music21(element, "GeneralNote") for element in query):
            from music21.stream import Stream

            elements, query = deepcopy(list(query)), Stream()
            query.append(elements)
    if isinstance(query, str) and not _names_a_score(query):
        return query
    numerals = hasattr(query, "recurse") and query.recurse().getElementsByClass("RomanNumeral")
    if numerals:
        return " ".join(numeral.figure for numeral in numerals)
    piece, rows = _notes_of(query)
    lengths = np.diff(piece.timing.onset[rows], append=piece.timing.end.max()).tolist()
    words = zip(piece.note_names(rows), lengths, strict=True)
    return " ".join(f"{name}:{time:.9f}" if rhythm and time else name for name, time in words)


def _is_music21(value: object, kind: str) -> bool:
    return kind in getattr(value, "classes", ())


def _notes_of(query: Any) -> tuple[Piece, Ints]:
    """The piece and the rows of a motif, an occurrence, or the main melody of a source."""
    from m21nets.api.reading import read
    from m21nets.motifs.results import Motif, Occurrence

    if isinstance(query, Motif | Occurrence):
        occurrence = query.statement if isinstance(query, Motif) else query
        return occurrence.piece, occurrence.notes
    is_source = isinstance(query, Piece | os.PathLike | Iterable)
    if not is_source or isinstance(query, list | tuple | bytes):
        raise InputError(f"cannot search for a {type(query).__name__}: {_EXAMPLES}, or a score")
    return (piece := read(query)), main_melody(piece)


def _names_a_score(text: str) -> bool:
    return bool(re.search(r"^(corpus|example|(?i:tinynotation)):|\.[A-Za-z]\w+(#\d+)?$", text))


def _words(text: str) -> list[_Word]:
    """The words of a query, with each ``*`` as a run of optional wildcards."""
    if re.fullmatch(r"(?i)\s*[*?udrs]+\s*", text):  # Parsons code, as in *UDDR
        text = " ".join(text)
    text = _DASHES.sub(lambda dash: dash["flat"] or " ", text)
    typed = re.findall(r"[^\s,;|]+", text)
    while typed and ANY_RUN in (typed[0], typed[-1]):
        typed.pop(0 if typed[0] == ANY_RUN else -1)
    words = []
    for word in typed:
        name, colon, length = word.partition(":")
        if colon and not (_LENGTH.fullmatch(length) and Fraction(length)):
            raise OptionError(f"{word!r}: write a length in quarter notes, as in C5:1/2 or C5:1.5")
        if word == ANY_RUN:
            words += [_Word(ANY_ONE, optional=True)] * LONGEST_RUN
        else:
            words.append(_Word(name, float(Fraction(length)) if colon else math.nan))
    if words:
        words[-1] = _Word(words[-1].name)  # no note follows, up to which a time could be measured
    return words


def _symbol(word: _Word, value: int | None) -> Symbol:
    return Symbol(None if value is None else (value,), word.optional, word.duration)


def _value(word: _Word, kind: Kind) -> int:
    if not (match := _KINDS[kind].match(word.name)):
        wanted = "a scale degree from 1 to 7" if kind == "degree" else "U, D or R"
        raise OptionError(f"{word.name!r} is not {wanted}, as the query's first word is")
    return int(match[1]) if kind == "degree" else _DIRECTIONS[match[1].lower()]


def _pitch_query(words: list[_Word], steps: bool, transpose: bool) -> Query:
    pitches, symbols = [], []
    for word in words:
        try:
            pitch, tpc = (0, 0) if word.is_wildcard else parse_pitch(word.name)
        except OptionError:
            raise OptionError(
                f"{word.name!r} is not a pitch with its octave: {_EXAMPLES}"
            ) from None
        if not 0 <= pitch <= _HIGHEST_PITCH:
            raise OptionError(f"{word.name!r}: give notes from C0 up to G9")
        value = int(staff_positions(np.array(pitch), np.array(tpc))) if steps else pitch
        pitches.append(pitch)
        symbols.append(_symbol(word, None if word.is_wildcard else value))
    return Query("step" if steps else "pitch", Pattern(symbols, transpose), pitches)


def _chord_query(words: list[_Word], any_mode: bool) -> Query:
    symbols: list[Symbol] = []
    chords: list[Callable[[str], bool] | None] = []
    for word in words:
        takes = None if word.is_wildcard else _chord_test(word.name, any_mode)
        symbols.append(_symbol(word, 0 if takes else None))  # see `Query.pattern_for`
        if takes and word.name.endswith(ANY_ONE):
            symbols += [Symbol((0,), optional=True)] * _CHORD_CHANGES
        chords += [takes] * (len(symbols) - len(chords))
    return Query("numeral", Pattern(symbols), chords=chords)


def _chord_test(name: str, any_mode: bool) -> Callable[[str], bool]:
    """A function that says whether a chord of the index is one that a word asks for."""
    from m21nets.harmony.numerals import parse_numeral

    def essentials(numeral: "Numeral") -> str:
        if name.endswith(ANY_ONE):
            text = numeral.bare
        else:
            text = str(numeral._replace(seventh="", alteration=""))
        return re.sub("[oø+]", "", text).upper() if any_mode else text

    wanted = parse_numeral(name.removesuffix(ANY_ONE))
    forms = {essentials(wanted)}
    if str(wanted) in ("I64", "i64"):
        forms.add(essentials(parse_numeral("Cad64")))

    def takes(text: str) -> bool:
        numeral = parse_numeral(text)
        return essentials(numeral) in forms and wanted.seventh in ("", numeral.seventh)

    return takes
