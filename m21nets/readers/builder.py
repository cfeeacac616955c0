"""From what a reader found to a `Piece`: ties, sounding pitch and bars are handled here, once."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from m21nets.errors import ReadError
from m21nets.score.arrays import Floats, Ints, Table
from m21nets.score.bars import bar_table, bars_from_starts, display_bars
from m21nets.score.key import Key
from m21nets.score.limits import check_size
from m21nets.score.notes import note_table
from m21nets.score.piece import Piece
from m21nets.score.pitch import guess_spelling
from m21nets.score.times import tidy

TIE_START, TIE_STOP = 1, 2  # a note in the middle of a tie has both
HEAD_FIELDS = ("slot", "offset", "duration", "pitch", "tpc", "part", "voice", "tie", "link")
_ROUNDING = 0.04  # quarter notes that rounded tuplets can gain or lose in a bar


@dataclass(slots=True)
class DraftBar:
    """A bar as found. `number` is None if unprinted, `metre` if unchanged or unknown."""

    length: float = 0.0
    number: int | None = None
    metre: tuple[int, int] | None = None


class Transposition(NamedTuple):
    """From this place on, a part sounds so far from what is written."""

    part: int
    slot: int
    offset: float
    semitones: int
    fifths: int


@dataclass
class Draft:
    """What a reader found, before any of it is interpreted.

    `heads` has the values of `HEAD_FIELDS` for each notehead in turn, flat for the sake of speed.
    A head stands `offset` quarter notes into the bar `bars[slot]`; a reader that knows times from
    the start of the score gives slot 0 throughout.
    """

    origin: str
    heads: list[float] | Floats = field(default_factory=list)
    bars: list[DraftBar] = field(default_factory=list)
    parts: dict[int, str] = field(default_factory=dict)
    transpositions: list[Transposition] = field(default_factory=list)
    title: str = ""
    composer: str = ""
    declared_key: Key | None = None
    spelled: bool = True
    quantize: float | None = None

    def add_bar(
        self, slot: int, length: float, number: int | None, metre: tuple[int, int] | None
    ) -> None:
        """Record one part's view of a bar. All parts wait for the longest, so none drifts."""
        if slot == len(self.bars):
            self.bars.append(DraftBar(length, number, metre))
        else:
            bar = self.bars[slot]
            bar.length, bar.metre = max(bar.length, length), bar.metre or metre


def build(draft: Draft) -> Piece:
    """The piece that a draft describes."""
    heads = np.asarray(draft.heads, dtype=np.float64).reshape(-1, len(HEAD_FIELDS))
    slot, offset, duration, pitch, tpc, part, voice, tie, link = heads.T.copy()
    metres, edges = _lay_out_bars(draft.bars)
    onset = edges[slot.astype(np.intp)] + offset
    end = float((onset + duration).max(initial=0))
    check_size(draft.origin, len(heads), max(end, edges[-1]), len(draft.bars))
    onset = tidy(onset)

    written_pitch, written_tpc = pitch.copy(), tpc.copy()
    for change in sorted(draft.transpositions):
        rows = (part == change.part) & (onset >= tidy(edges[change.slot] + change.offset))
        pitch[rows] = written_pitch[rows] + change.semitones
        tpc[rows] = written_tpc[rows] + change.fifths
    if len(heads) and not 0 <= pitch.min() <= pitch.max() <= 127:
        raise ReadError(f"{draft.origin}: a pitch lies outside C-1 to G9; correct its octave")

    kept = _merge_ties(onset, duration, pitch, part, voice, tie)
    bars = _bars(draft.bars, metres, edges, end)
    notes = note_table(
        bars,
        onset=onset[kept],
        duration=tidy(duration[kept]),
        pitch=pitch[kept],
        tpc=tpc[kept] if draft.spelled else guess_spelling(pitch[kept].astype(np.int64)),
        part=part[kept],
        voice=voice[kept],
        link=link[kept],
    )
    return Piece(
        notes,
        bars,
        {number: name or f"Part {number}" for number, name in sorted(draft.parts.items())},
        draft.title,
        draft.composer,
        draft.declared_key,
        draft.origin,
        spelled=draft.spelled,
        metred=bool(metres) or len(bars) == len(draft.bars) > 1,
        quantize=draft.quantize,
    )


def _lay_out_bars(bars: list[DraftBar]) -> tuple[list[tuple[int, int]], Floats]:
    """The metre of each bar (none if the source states none), and the times of the barlines."""
    metre = next((bar.metre for bar in bars if bar.metre), None)
    metres, lengths = [], [0.0]
    for bar in bars:
        metre, length = bar.metre or metre, bar.length
        if metre:
            metres.append(metre)
            full = 4 * metre[0] / metre[1]
            length = full if abs(length - full) < _ROUNDING else length
        lengths.append(length)
    return metres, np.cumsum(lengths)


def _bars(found: list[DraftBar], metres: list[tuple[int, int]], edges: Floats, end: float) -> Table:
    starts = tidy(edges[:-1])
    printed = [bar.number for bar in found]
    numbers = _fill_numbers(printed) if any(number is not None for number in printed) else None
    if metres:
        return bar_table(starts, float(edges[-1]), numbers, metres)
    if len(found) < 2:
        return display_bars(0, end)
    bars = bars_from_starts(starts, float(edges[-1]))
    if numbers:
        bars["number"] = numbers
    return bars


def _fill_numbers(printed: list[int | None]) -> list[int]:
    """An unnumbered bar continues the one before it; before any number, it is the pickup."""
    current = next(number for number in printed if number is not None) - 1
    return [current := current if number is None else number for number in printed]


def _merge_ties(
    onset: Floats, duration: Floats, pitch: Floats, part: Floats, voice: Floats, tie: Floats
) -> Ints | slice:
    """Lengthen the first note of each tie in place, and return the heads that remain."""
    tied = np.flatnonzero(tie)
    if not len(tied):
        return slice(None)
    tied = tied[np.argsort(onset[tied], kind="stable")]
    keep = np.ones(len(onset), bool)
    waiting: dict[float, list[tuple[float, float, float, int]]] = {}  # end, part, voice, first head
    columns = (column[tied].tolist() for column in (onset, duration, pitch, part, voice, tie))
    for head, start, length, key, in_part, in_voice, flags in zip(
        tied.tolist(), *columns, strict=True
    ):
        first = head
        open_ties = waiting[key] = [t for t in waiting.get(key, ()) if t[0] > start - _ROUNDING]
        if flags >= TIE_STOP and (due := [t for t in open_ties if t[0] < start + _ROUNDING]):
            # Ties may cross voices and staves, but one in the same voice comes first.
            match = min(due, key=lambda t: (t[1] != in_part, t[2] != in_voice))
            open_ties.remove(match)
            first = match[3]
            duration[first] = start + length - onset[first]
            keep[head] = False
        if flags != TIE_STOP:
            open_ties.append((start + length, in_part, in_voice, first))
    return np.flatnonzero(keep)
