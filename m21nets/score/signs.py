"""What a score shows besides its notes: clefs, signatures, repeats, tempo and chord symbols.

Each kind of sign is a named tuple whose `time` is in quarter notes, and `Notation` holds them all.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from math import inf, nextafter
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from m21nets.numeric.arrays import Table
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.key import Key
from m21nets.score.timing import tidy_time

type BarlineKind = Literal["repeat end", "double", "final", "repeat start"]
USUAL_CLEF_LINES = {"G": 2, "F": 4, "C": 3, "TAB": 5}


class Clef(NamedTuple):
    """A clef: ``Clef("G", 2, -1)`` is a tenor's treble clef, an octave down."""

    sign: str  # "G", "F" or "C"
    line: int  # from the bottom line, which is 1
    octave: int = 0
    staff: int = 1  # within its part, from the top
    part: int = 0
    time: float = 0.0


class KeySignature(NamedTuple):
    """A part's sharps, or flats if negative, at sounding pitch. It names no key."""

    sharps: int
    part: int = 0
    time: float = 0.0


class DeclaredKey(NamedTuple):
    """A key that somebody named in the file, at sounding pitch."""

    tpc: int
    mode: str
    time: float = 0.0

    @property
    def key(self) -> Key:
        """The tonic and mode as a `Key`."""
        return Key(self.tpc, self.mode)


class Barline(NamedTuple):
    """A barline that is not a plain one. ``:||:`` is two, the end before the start."""

    kind: BarlineKind
    time: float = 0.0


class Ending(NamedTuple):
    """A first, second or later ending, from `time` to `end`."""

    label: str  # the passes that take it: "1", "2", "1,3"
    end: float = 0.0
    time: float = 0.0


class Fermata(NamedTuple):
    """A fermata over the note or rest that starts at `time`."""

    staff: int = 1
    part: int = 0
    time: float = 0.0


class Tempo(NamedTuple):
    """A metronome mark or playback tempo, with the words that stand beside it."""

    quarters_per_minute: float  # 0 where only words are given
    text: str = ""
    time: float = 0.0


class Words(NamedTuple):
    """Text at a place in the score: "Trio", "Var. 2", "Fine", "D.C.", "Segno", a rehearsal mark."""

    text: str
    time: float = 0.0


class Movement(NamedTuple):
    """The start of a movement, in a file that holds several."""

    title: str = ""
    time: float = 0.0


type Sign = (
    Clef
    | KeySignature
    | DeclaredKey
    | Barline
    | Ending
    | Fermata
    | Tempo
    | Words
    | ChordSymbol
    | Movement
)
# In the order of the fields of `Notation`.
KINDS: tuple[Any, ...] = (
    Clef,
    KeySignature,
    DeclaredKey,
    Barline,
    Ending,
    Fermata,
    Tempo,
    Words,
    ChordSymbol,
    Movement,
)
_TIME = attrgetter("time")


class Notation(NamedTuple):
    """The signs of a piece, each kind in order of time. A kind that the source lacks is empty.

    Attributes
    ----------
    clefs, signatures
        Those that each staff or part opens with, and their changes.
    keys
        The keys that the file names.
    barlines, endings
        Repeat signs, double and final barlines; first and second endings.
    fermatas, tempos, words
        Pauses, tempo marks and other texts.
    chord_symbols
        The written chords. Each holds until the next.
    movements
        Where each starts, if there are two or more.
    """

    clefs: tuple[Clef, ...] = ()
    signatures: tuple[KeySignature, ...] = ()
    keys: tuple[DeclaredKey, ...] = ()
    barlines: tuple[Barline, ...] = ()
    endings: tuple[Ending, ...] = ()
    fermatas: tuple[Fermata, ...] = ()
    tempos: tuple[Tempo, ...] = ()
    words: tuple[Words, ...] = ()
    chord_symbols: tuple[ChordSymbol, ...] = ()
    movements: tuple[Movement, ...] = ()

    def opening_key(self, notes: Table, bars: Table) -> Key | None:
        """The key that is declared before the first note, or right after a pickup."""
        if not self.keys:
            return None
        latest = notes["onset"][0] if len(notes) else float("inf")
        if len(bars) > 1 and bars["missing"][0]:
            latest = max(latest, bars["start"][1])
        return self.keys[0].key if self.keys[0].time <= latest else None

    def of_parts(self, parts: Collection[int]) -> Notation:
        """Without the clefs, signatures and fermatas of other parts."""
        return self._replace(
            clefs=tuple(sign for sign in self.clefs if sign.part in parts),
            signatures=tuple(sign for sign in self.signatures if sign.part in parts),
            fermatas=tuple(sign for sign in self.fermatas if sign.part in parts),
        )

    def between(self, start: float, stop: float) -> Notation:
        """The signs of an excerpt, and the earlier clefs, keys and tempos that it depends on."""
        earlier, own = self._within(-inf, start), self._within(start, stop)
        return own._replace(
            clefs=earlier.clefs + own.clefs,
            signatures=earlier.signatures + own.signatures,
            keys=earlier.keys + own.keys,
            tempos=earlier.tempos + own.tempos,
        )

    def of_movements(self) -> Iterator[Notation]:
        """The signs of each movement, from its time 0. Clefs and signatures carry over."""
        clefs: dict[tuple[int, int], Clef] = {}
        signatures: dict[int, KeySignature] = {}
        for start, stop in pairwise([*(movement.time for movement in self.movements), inf]):
            own = Notation._make(
                tuple(_earlier_by(start, sign) for sign in signs)
                for signs in self._within(start, stop)
            )
            clefs |= {(sign.part, sign.staff): sign for sign in own.clefs if not sign.time}
            signatures |= {sign.part: sign for sign in own.signatures if not sign.time}
            yield own._replace(
                clefs=(*clefs.values(), *filter(_TIME, own.clefs)),
                signatures=(*signatures.values(), *filter(_TIME, own.signatures)),
            )
            clefs |= {(sign.part, sign.staff): sign._replace(time=0.0) for sign in own.clefs}
            signatures |= {sign.part: sign._replace(time=0.0) for sign in own.signatures}

    def to_dict(self) -> dict[str, list[Any]]:
        """Each kind that occurs, with its signs as lists of plain values, ready for JSON."""
        return {name: list(map(list, signs)) for name, signs in self._asdict().items() if signs}

    @classmethod
    def from_dict(cls, values: Mapping[str, list[Any]]) -> Notation:
        """The notation whose `to_dict` gave these values."""
        kinds = zip(KINDS, cls._fields, strict=True)
        return cls._make(tuple(map(kind._make, values.get(name, ()))) for kind, name in kinds)

    def _within(self, start: float, stop: float) -> Notation:
        """The signs of a passage. A barline at its edge belongs to the side that it faces."""

        def cut(signs: tuple[Any, ...], until: float = stop) -> tuple[Any, ...]:
            return signs[
                bisect_left(signs, start, key=_TIME) : bisect_left(signs, until, key=_TIME)
            ]

        barlines = tuple(
            sign
            for sign in cut(self.barlines, nextafter(stop, inf))
            if sign.time != (stop if sign.kind == "repeat start" else start)
        )
        return Notation._make(map(cut, self))._replace(barlines=barlines, movements=())


def _earlier_by(start: float, sign: Any) -> Any:
    if isinstance(sign, Ending):
        sign = sign._replace(end=tidy_time(sign.end - start))
    return sign._replace(time=tidy_time(sign.time - start))
