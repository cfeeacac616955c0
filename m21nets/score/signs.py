"""What a score shows besides its notes: clefs, signatures, repeats, tempo and chord symbols.

Each kind of sign is a named tuple whose `time` is in quarter notes, and `Notation` holds them all.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from m21nets.numeric.arrays import Table
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.key import Key
from m21nets.score.timing import tidy_time

BarlineKind: TypeAlias = Literal["repeat end", "double", "final", "repeat start"]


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


Sign: TypeAlias = (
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
_LASTING = (Clef, KeySignature, DeclaredKey, Tempo)  # each holds until the next of its kind


class Notation(NamedTuple):
    """The signs of a piece, each kind in order of time. A kind that the source lacks is empty."""

    clefs: tuple[Clef, ...] = ()
    signatures: tuple[KeySignature, ...] = ()
    keys: tuple[DeclaredKey, ...] = ()
    barlines: tuple[Barline, ...] = ()
    endings: tuple[Ending, ...] = ()
    fermatas: tuple[Fermata, ...] = ()
    tempos: tuple[Tempo, ...] = ()
    words: tuple[Words, ...] = ()
    chord_symbols: tuple[ChordSymbol, ...] = ()
    movements: tuple[Movement, ...] = ()  # none, or two and more

    def opening_key(self, notes: Table, bars: Table) -> Key | None:
        """The key that is declared before the first note, or right after a pickup."""
        if not self.keys:
            return None
        latest = notes["onset"][0] if len(notes) else float("inf")
        if len(bars) > 1 and bars["missing"][0]:
            latest = max(latest, bars["start"][1])
        return self.keys[0].key if self.keys[0].time <= latest else None

    def of_parts(self, parts: Collection[int]) -> "Notation":
        """Without the clefs, signatures and fermatas of other parts."""
        return self._mapped(
            lambda signs: (s for s in signs if getattr(s, "part", 0) in (0, *parts))
        )

    def between(self, start: float, stop: float) -> "Notation":
        """The signs of a passage, and the earlier clefs, keys and tempos that it depends on."""

        def belongs(sign: Sign) -> bool:
            if isinstance(sign, Barline) and sign.kind != "repeat start":
                return start < sign.time <= stop
            return sign.time < stop and (sign.time >= start or isinstance(sign, _LASTING))

        passage = self._mapped(lambda signs: filter(belongs, signs))
        return passage if len(passage.movements) > 1 else passage._replace(movements=())

    def counted_from(self, start: float) -> "Notation":
        """With `start` as time 0, for a passage that becomes a piece of its own.

        Of the signs before `start`, only the clefs and signatures that are still in force remain.
        """

        def shifted(signs: Iterable[Any]) -> Iterable[Any]:
            opening, later = {}, []
            for sign in signs:
                time = tidy_time(sign.time - start)
                if isinstance(sign, Ending):
                    later.append(Ending(sign.label, tidy_time(sign.end - start), time))
                elif sign.time > start or not isinstance(sign, _LASTING):
                    later.append(sign._replace(time=time))
                elif sign.time == start or isinstance(sign, Clef | KeySignature):
                    opening[_staff_of(sign)] = sign._replace(time=0.0)
            return [*opening.values(), *later]

        return self._mapped(shifted)

    def to_dict(self) -> dict[str, list[Any]]:
        """Each kind that occurs, with its signs as lists of plain values, ready for JSON."""
        return {name: list(map(list, signs)) for name, signs in self._asdict().items() if signs}

    @classmethod
    def from_dict(cls, values: Mapping[str, list[Any]]) -> "Notation":
        """The notation whose `to_dict` gave these values."""
        kinds = zip(KINDS, cls._fields, strict=True)
        return cls._make(tuple(map(kind._make, values.get(name, ()))) for kind, name in kinds)

    def _mapped(self, change: Callable[[Iterable[Any]], Iterable[Any]]) -> "Notation":
        return self._make(tuple(change(signs)) for signs in self)


def _staff_of(sign: Sign) -> tuple[int, int]:
    """The part and staff to which a sign belongs; 0 for one that holds for all."""
    return getattr(sign, "part", 0), getattr(sign, "staff", 0)
