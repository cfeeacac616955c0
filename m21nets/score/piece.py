"""`Piece`: what every reader produces and every analysis takes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isfinite
from numbers import Real
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from m21nets.display import Displayable
from m21nets.errors import InputError, OptionError
from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.bars import bar_and_beat, bars_from_starts, display_bars, guessed_bars
from m21nets.score.excerpt import BarRange, PartChoice, notes_in_bars, notes_in_parts
from m21nets.score.key import Key
from m21nets.score.limits import check_size
from m21nets.score.notes import MAX_FIFTHS, NOTE_DTYPE, checked_column, note_table
from m21nets.score.pitch import guess_spelling, pitch_name
from m21nets.score.positions import Position, TempoMap, span_text
from m21nets.score.signs import Notation
from m21nets.score.timing import off_the_grid, snap_spans, written_ends

if TYPE_CHECKING:
    import music21


ROW_COLUMNS = (
    *("onset", "duration", "pitch", "tpc", "part", "voice", "bar", "beat", "link"),
    *("name", "part_name", "staff", "seconds", "metred"),
)
_JUST_BEFORE = 1e-4  # quarter notes
_MISSPELLINGS = 0.02  # more than this share are not slips, but another way of counting


class Timing(NamedTuple):
    """When each row of the note table starts and ends, ready to be compared with ``==``."""

    onset: Floats
    end: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Piece(Displayable):
    """One piece of music as a read-only table of notes, with the notation of its score.

    Attributes
    ----------
    notes
        A structured array with a row for each note, sorted by onset and pitch.
    bars
        A structured array with each bar's start, printed number and metre.
    parts
        The name of each part, by its number from 1.
    title, composer
        As the file gives them; empty where it does not.
    declared_key
        The key that somebody named in the file, or None. No analysis reads it.
    origin
        The source, as messages name it.
    spelled
        False where the spelling is a guess, as for MIDI.
    metred
        False where the metre is unknown, and the bars only serve to draw a score.
    quantize
        The grid of `timing` in quarter notes, or None.
    sequenced
        True where durations are as a sequencer plays them, a little short.
    recorded
        True where the reader found that the times are a player's.
    notation
        Clefs, key signatures, repeats, fermatas, tempo and chord symbols.

    Examples
    --------
    >>> piece = Piece.from_notes([0, 1, 2], [1, 1, 2], [60, 64, 67])
    >>> piece.note_names()
    ['C4', 'E4', 'G4']
    """

    notes: Table
    bars: Table
    parts: Mapping[int, str] = field(default_factory=dict)
    title: str = ""
    composer: str = ""
    declared_key: Key | None = None
    origin: str = "the given notes"
    spelled: bool = True
    metred: bool = True
    quantize: float | None = None
    sequenced: bool = False
    recorded: bool = False
    notation: Notation = Notation()  # noqa: RUF009 (a tuple)

    def __post_init__(self) -> None:
        # Cached properties would go stale if the tables could change.
        self.notes.flags.writeable = self.bars.flags.writeable = False

    @classmethod
    def from_notes(
        cls,
        onset: ArrayLike,
        duration: ArrayLike,
        pitch: ArrayLike,
        tpc: ArrayLike | None = None,
        part: ArrayLike | None = None,
        voice: ArrayLike | None = None,
        bars: ArrayLike | None = None,
        *,
        title: str = "",
    ) -> Piece:
        """Make a piece from arrays with one value per note, kept as given.

        Parameters
        ----------
        onset, duration
            In quarter notes.
        pitch
            MIDI numbers.
        tpc
            Spellings, in fifths from C; by default a guess. A single one that contradicts its
            pitch is respelled, and many such are refused.
        part, voice
            Numbers; by default part 1, and no voices.
        bars
            The time at which each bar starts. Without it the metre is unknown.
        title
            What to call the piece.

        Returns
        -------
        Piece
            Its ``link`` column gives each note's index in these arrays.
        """
        onsets = checked_column("onset", onset)
        count = len(onsets)
        durations = checked_column("duration", duration, count)
        if (durations < 0).any():
            raise InputError(f"duration[{durations.argmin()}] is negative; give 0 or more")
        first, end = float(onsets.min(initial=0)), float((onsets + durations).max(initial=0))
        check_size(cls.origin, count, end - first)

        def integers(
            name: str, values: ArrayLike | None, default: int, low: int, high: int
        ) -> Ints:
            if values is None:
                return np.full(count, default)
            return checked_column(name, values, count, (low, high)).astype(np.int64)

        pitches = integers("pitch", pitch, 0, 0, 127)
        tpcs = 7 * pitches % 12 if tpc is None else integers("tpc", tpc, 0, -MAX_FIFTHS, MAX_FIFTHS)
        wrong = np.flatnonzero((7 * tpcs - pitches) % 12)
        if len(wrong) > count * _MISSPELLINGS:
            raise InputError(
                f"tpc[{wrong[0]}] is {tpcs[wrong[0]]}, which does not spell pitch "
                f"{pitches[wrong[0]]}; count fifths from C, so that G is 1 and F is -1"
            )
        parts = integers("part", part, 1, -32767, 32767)
        if bars is None:
            bar_table = display_bars(first, end)
        else:
            starts = checked_column("bars", bars)
            if not len(starts) or (np.diff(starts) <= 0).any():
                raise InputError("bars must hold the start time of each bar, in rising order")
            if count and onsets.min() < starts[0] - 1e-3:  # a pickup before the first barline
                starts = np.append(onsets.min(), starts)
            bar_table = bars_from_starts(starts, end)
        notes = note_table(
            bar_table,
            onset=onsets,
            duration=durations,
            pitch=pitches,
            tpc=tpcs,
            part=parts,
            voice=integers("voice", voice, 0, -32767, 32767),
            link=np.arange(count),
        )
        if tpc is None or len(wrong):
            guessed = slice(None) if tpc is None else np.isin(notes["link"], wrong)
            notes["tpc"][guessed] = guess_spelling(notes["pitch"])[guessed]
        names = {number: f"Part {number}" for number in sorted(set(parts.tolist()))}
        return cls(notes, bar_table, names, title, spelled=tpc is not None, metred=bars is not None)

    @property
    def name(self) -> str:
        """What to call the piece: its title, or else the name of its file."""
        return self.title or PurePath(self.origin).name

    @cached_property
    def end(self) -> float:
        """When the last note stops."""
        return float((self.notes["onset"] + self.notes["duration"]).max()) if len(self) else 0.0

    @cached_property
    def timing(self) -> Timing:
        """Snapped times of the notes; on the `quantize` grid if the piece has one."""
        onset, duration = self.notes["onset"], self.notes["duration"]
        end = onset + duration
        if self.quantize:
            step = self.quantize
            onset = np.rint(onset / step) * step
            end = np.maximum(np.rint(end / step) * step, onset + step * (duration > 0))
        elif self.sequenced:
            end = written_ends(onset, duration)
        return Timing(*snap_spans(onset, end))

    @cached_property
    def performed(self) -> bool:
        """Whether the times are a player's, so that chords are spread and notes overlap."""
        return self.recorded or off_the_grid(self.notes["onset"])

    @cached_property
    def metrical_bars(self) -> Table:
        """The bars to measure by: `bars`, or where the metre is unknown, a guess from accents."""
        return self.bars if self.metred else guessed_bars(*self.timing)

    @property
    def bar_count(self) -> int:
        """How many bars there are; a pickup, or the second half of a divided bar, is none."""
        return max(int(np.count_nonzero(self.bars["missing"] == 0)), 1)

    @cached_property
    def tempo_map(self) -> TempoMap:
        """Turns arrays of quarter notes into seconds and back; 120 a minute if none is stated."""
        return TempoMap(self.notation.tempos)

    def seconds(self, time: float) -> float:
        """The seconds from the start of the score to a time, with no repeats taken.

        Parameters
        ----------
        time
            In quarter notes.

        Returns
        -------
        float
            To the nearest millisecond.
        """
        return round(float(self.tempo_map.seconds(_checked_time("time", time))), 3)

    def position(self, time: float) -> Position:
        """Where a time falls: its ``bar``, ``beat`` and ``seconds``, and the flag ``metred``.

        Parameters
        ----------
        time
            In quarter notes.

        Returns
        -------
        Position
            As text it is "bar 3, beat 2", or "4.8 s" where the metre is unknown.
        """
        bar, beat = bar_and_beat(self.bars, np.float64(_checked_time("time", time)))
        return Position(int(bar), float(beat), self.seconds(time), self.metred)

    def span_text(self, start: float, end: float) -> str:
        """A passage in words.

        Parameters
        ----------
        start, end
            In quarter notes. A passage that ends at a barline does not reach the next bar.

        Returns
        -------
        str
            Such as "bars 3–8", or "4.8–20.0 s" where the metre is unknown.
        """
        start, end = _checked_time("start", start), _checked_time("end", end)
        last = self.position(max(start, end - _JUST_BEFORE))._replace(seconds=self.seconds(end))
        return span_text(self.position(start), last)

    @property
    def length_text(self) -> str:
        """How long the piece is, in words: "27 bars", or "92 seconds" if the metre is unknown."""
        if self.metred:
            count, unit = self.bar_count, "bar"
        else:
            start = max(float(self.bars["start"][0]), 0.0)
            count, unit = round(max(self.seconds(self.end) - self.seconds(start), 0)), "second"
        return f"{count:,} {unit}{'s' * (count != 1)}"

    @cached_property
    def _cache(self) -> dict[Callable[[Piece], Any], Any]:
        return {}

    def cached[Value](self, compute: Callable[[Piece], Value]) -> Value:
        """What a function makes of this piece, computed once and kept as long as the piece is.

        Parameters
        ----------
        compute
            A module-level function of the piece alone.

        Returns
        -------
        object
            Its result, which all callers share and must not change.
        """
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        value: Value = self._cache[compute]
        return value

    @cached_property
    def voices(self) -> tuple[Ints, ...]:
        """Single lines: for each, its row numbers in `notes`, in order of time."""
        from m21nets.score.voices import find_voices

        return find_voices(self)

    def select(self, part: PartChoice | None = None, bars: BarRange | None = None) -> Piece:
        """An excerpt, with its times and bar numbers unchanged.

        Parameters
        ----------
        part
            A name or a number from 1, or a list of them.
        bars
            A printed bar number, or a ``(first, last)`` pair with both included. Notes are cut
            at the ends of that range.

        Returns
        -------
        Piece
        """
        excerpt = self
        if part is not None:
            notes, parts = notes_in_parts(excerpt, part)
            excerpt = replace(
                excerpt, notes=notes, parts=parts, notation=self.notation.of_parts(parts)
            )
        if bars is not None:
            notes, bar_table = notes_in_bars(excerpt, bars)
            after = self.bars["start"][self.bars["start"] > bar_table["start"][-1]]
            notation = excerpt.notation.between(bar_table["start"][0], after.min(initial=np.inf))
            excerpt = replace(excerpt, notes=notes, bars=bar_table, notation=notation)
        return excerpt

    def quantized(self, grid: float | None) -> Piece:
        """This piece with `timing` on a grid of so many quarter notes; `notes` is unchanged.

        Parameters
        ----------
        grid
            Such as 0.25 for sixteenths. 0 turns quantization off, and None changes nothing.

        Returns
        -------
        Piece
        """
        if grid is None:
            return self
        if (
            not isinstance(grid, Real)
            or grid is True
            or not (grid == 0 or 0.001 <= float(grid) <= 16)
        ):
            raise OptionError(
                f"quantize={grid!r}: give 0.001 to 16 quarter notes, such as 0.25, or 0 for none"
            )
        return replace(self, quantize=float(grid) or None)

    def note_names(self, rows: Ints | slice = slice(None)) -> list[str]:
        """The names of notes.

        Parameters
        ----------
        rows
            Of `notes`; by default all.

        Returns
        -------
        list of str
            Such as ``"Ab4"``.
        """
        try:
            pitch, tpc = self.notes["pitch"][rows], self.notes["tpc"][rows]
            return list(map(pitch_name, pitch.tolist(), tpc.tolist(), strict=True))
        except (IndexError, TypeError) as error:
            raise OptionError(
                f"rows={rows!r}: give a slice, or a list of row numbers below {len(self)}"
            ) from error

    def to_rows(self) -> list[dict[str, Any]]:
        """The table of notes as plain values, with names of notes and parts, and seconds."""
        stored = [name for name in ROW_COLUMNS if name in (NOTE_DTYPE.names or ())]
        columns: dict[str, Iterable[Any]] = {name: self.notes[name].tolist() for name in stored}
        columns |= {
            "name": self.note_names(),
            "part_name": [self.parts.get(part, "") for part in columns["part"]],
            "seconds": self.tempo_map.seconds(self.notes["onset"]).round(3).tolist(),
            "metred": [self.metred] * len(self),
        }
        rows = zip(*(columns[name] for name in ROW_COLUMNS), strict=True)
        return [dict(zip(ROW_COLUMNS, row, strict=True)) for row in rows]

    def require_notes(self) -> None:
        """Refuse a piece in which nothing sounds; every analysis starts with this."""
        if not self.notes["duration"].any():
            raise InputError(
                f"{self.origin}: no notes to analyse (rests, drums and grace notes do not count); "
                "choose another file, part or range of bars"
            )

    def to_music21(self) -> "music21.stream.Score":
        """A new score of these notes, at sounding pitch."""
        from m21nets.score.notation import to_score

        return to_score(self)

    def __len__(self) -> int:
        return len(self.notes)

    def __repr__(self) -> str:
        return f"<Piece {self.title or self.origin!r}: {len(self)} notes, {self.length_text}>"


def _checked_time(name: str, time: float) -> float:
    try:
        if isfinite(time):
            return time
    except TypeError:
        pass
    raise OptionError(f"{name}={time!r}: give a time in quarter notes")
