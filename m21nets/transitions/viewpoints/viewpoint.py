"""Combining viewpoints and applying them to a piece."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from m21nets.errors import InputError, OptionError, check_choice
from m21nets.numeric.arrays import Table
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.transitions.viewpoints.context import Context, DefaultTonality, Tonality
from m21nets.transitions.viewpoints.harmonic import HARMONIC
from m21nets.transitions.viewpoints.lines import Line, TimeLine, VoiceLine
from m21nets.transitions.viewpoints.melodic import MELODIC
from m21nets.transitions.viewpoints.symbols import identity, text
from m21nets.transitions.viewpoints.vertical import VERTICAL, Track

# Gets the notes of one voice, and gives a symbol for each; fewer, if it needs earlier notes.
type OwnViewpoint = Callable[[Table], Iterable[Hashable]]
type ViewpointChoice = str | OwnViewpoint | Sequence[str | OwnViewpoint]

_ACROSS_PARTS = VERTICAL | {name: each.track for name, each in HARMONIC.items()}
NAMES = (*MELODIC, *_ACROSS_PARTS)
OWN = "own function"  # stands in a saved network for a function, which cannot be saved


@dataclass(frozen=True)
class Viewpoint:
    """One or more aspects of the music. With several, each symbol is a tuple."""

    aspects: tuple[str | OwnViewpoint, ...]
    key: Key | None = None
    tick: float | None = None

    @staticmethod
    def parse(
        choice: ViewpointChoice, key: Key | str | None = None, tick: float | None = None
    ) -> Viewpoint:
        """Take a name, names joined by ``+``, a function, or a list of these."""
        aspects: list[str | OwnViewpoint] = []
        for item in choice if isinstance(choice, list | tuple) else [choice]:
            if callable(item):
                aspects.append(item)
                continue
            for name in re.split("[+,]", str(item)):
                aspects.append(name := re.sub("[ _]", "-", name.strip().lower()))
                check_choice("viewpoint", name, NAMES)
        if not aspects:
            raise OptionError(f"no viewpoint given: choose from {', '.join(NAMES)}")
        if tick is not None and not (isinstance(tick, Real) and 0 < tick < math.inf):
            raise OptionError(f"tick is {tick!r}: give a positive number of quarter notes")
        return Viewpoint(
            tuple(aspects), None if key is None else Key.parse(key), tick and float(tick)
        )

    @property
    def names(self) -> list[str]:
        """The name of each aspect."""
        return [aspect if isinstance(aspect, str) else OWN for aspect in self.aspects]

    @property
    def follows_voices(self) -> bool:
        """Whether each voice gives a sequence; if not, a piece gives one."""
        return not all(name in _ACROSS_PARTS for name in self.names)

    @property
    def needs(self) -> set[str]:
        """The attributes of a `Tonality` that it reads."""
        needed = {need for name in self.names if name in HARMONIC for need in HARMONIC[name].needs}
        return needed | ({"local_keys"} if "degree" in self.names else set())

    def view(
        self, piece: Piece, tonality: Tonality | None = None
    ) -> Iterator[tuple[Sequence[Hashable], Line]]:
        """The sequences of a piece, each with its place in the score."""
        if OWN in self.aspects:
            raise InputError(
                "this network was made with a function as its viewpoint, which is not saved; "
                "give it again, as in TRNetwork.load(path, viewpoint=function)"
            )
        piece.require_notes()
        context = Context(piece, tonality or DefaultTonality(piece), self.key, self.tick)
        tracks = {n: _ACROSS_PARTS[n](context) for n in self.names if n in _ACROSS_PARTS}
        if not self.follows_voices:
            times = np.unique(np.concatenate([track.times for track in tracks.values()]))
            columns = [_sample(tracks[name], times) for name in self.names]
            yield _combine(columns), TimeLine(piece, np.append(times, piece.timing.end.max()))
        else:
            yield from self._along_voices(context, tracks)

    def _along_voices(
        self, context: Context, tracks: dict[str, Track]
    ) -> Iterator[tuple[Sequence[Hashable], Line]]:
        piece = context.piece
        rows = np.concatenate(piece.voices)
        by_aspect = {
            name: _sample(track, piece.timing.onset[rows]) for name, track in tracks.items()
        }
        by_aspect |= {n: MELODIC[n].symbols(context, rows) for n in self.names if n in MELODIC}
        skipped = max(
            (MELODIC[name].context_notes for name in by_aspect if name in MELODIC), default=0
        )
        stop = 0
        for voice in piece.voices:
            start, stop = stop, stop + len(voice)
            columns = [
                by_aspect[aspect][start + skipped : stop]
                if isinstance(aspect, str)
                else _own_symbols(aspect, piece.notes[voice])
                for aspect in self.aspects
            ]
            if length := min(map(len, columns)):
                symbols = _combine([column[-length:] for column in columns])
                yield symbols, VoiceLine(piece, voice, len(voice) - length)

    def identity(self, symbol: Hashable) -> Hashable:
        """What makes two symbols one cell: G#4, Ab4 and 68 all sound alike."""
        return self._each(symbol, identity, tuple)

    def text(self, symbol: Hashable) -> str:
        """A symbol as people read it."""
        return str(self._each(symbol, text, lambda parts: ":".join(map(str, parts))))

    def _each(
        self,
        symbol: Hashable,
        convert: Callable[[str, Hashable], Hashable],
        join: Callable[[Iterable[Hashable]], Hashable],
    ) -> Hashable:
        if len(self.aspects) == 1:
            return convert(self.names[0], symbol)
        if not isinstance(symbol, tuple) or len(symbol) != len(self.aspects):
            raise InputError(f"{symbol!r} is no symbol here: give ({', '.join(self.names)})")
        return join(map(convert, self.names, symbol, strict=True))


INTERVALS = Viewpoint(("interval",))


def _sample(track: Track, times: Table) -> Sequence[Hashable]:
    return [track.symbols[i] for i in np.searchsorted(track.times[1:], times, "right").tolist()]


def _combine(columns: list[Sequence[Hashable]]) -> Sequence[Hashable]:
    return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))


def _own_symbols(function: OwnViewpoint, notes: Table) -> list[Hashable]:
    result = function(notes)
    if not isinstance(result, Iterable):
        raise InputError(f"a viewpoint function returned {result!r}; return a symbol per note")
    symbols = result.tolist() if isinstance(result, np.ndarray) else list(result)
    if len(symbols) > len(notes):
        raise InputError(
            f"a viewpoint function gave {len(symbols)} symbols for {len(notes)} notes; "
            "return at most one per note"
        )
    return list(symbols)
