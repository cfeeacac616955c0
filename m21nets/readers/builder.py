"""From what a reader found to a `Piece`: ties, sounding pitch and bars are handled here, once."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from m21nets.errors import ReadError
from m21nets.numeric.arrays import Floats
from m21nets.readers.barring import Barlines, StaffBar, line_up, table_of_bars
from m21nets.readers.ties import merge_ties
from m21nets.readers.voicing import number_voices
from m21nets.score.key import Key
from m21nets.score.limits import check_size
from m21nets.score.notes import MAX_FIFTHS, note_table
from m21nets.score.piece import Piece
from m21nets.score.pitch import guess_spelling
from m21nets.score.timing import tidy

HEAD_FIELDS = ("slot", "offset", "duration", "pitch", "tpc", "part", "voice", "tie", "link")


class Transposition(NamedTuple):
    """From this place on, a part sounds so many semitones and steps above what is written."""

    slot: int
    offset: float
    semitones: int
    steps: int | None = None

    @property
    def fifths(self) -> int:
        """The change of spelling; the plainest one if the steps are missing or make no sense."""
        stated = None if self.steps is None else 7 * self.semitones - 12 * self.steps
        return (7 * self.semitones + 5) % 12 - 5 if stated is None or abs(stated) > 12 else stated


@dataclass
class DraftPart:
    """One part as found. A head of it stands `offset` quarter notes into the bar `bars[slot]`."""

    name: str = ""
    bars: list[StaffBar] = field(default_factory=list)
    transpositions: list[Transposition] = field(default_factory=list)
    key: Key | None = None  # the first that it states, as written


@dataclass
class Draft:
    """What a reader found, before any of it is interpreted.

    `heads` has the values of `HEAD_FIELDS` for each notehead in turn, flat for the sake of speed;
    part 1 is ``parts[0]``. A reader that knows times from the start of the score gives those as
    offsets, with `barlines` in place of slots and the bars of each part.
    """

    origin: str
    heads: list[float] | Floats = field(default_factory=list)
    parts: list[DraftPart] = field(default_factory=list)
    barlines: Barlines = field(default_factory=Barlines)
    title: str = ""
    composer: str = ""
    coded_voices: bool = False  # voices are given as `voicing` codes
    spelled: bool = True


def build(draft: Draft) -> Piece:
    """The piece that a draft describes."""
    heads = draft.heads
    if isinstance(heads, list):
        heads = np.fromiter(heads, np.float64, len(heads)).reshape(-1, len(HEAD_FIELDS))
    slot, onset, duration, pitch, tpc, part, voice, tie, link = np.ascontiguousarray(heads.T)

    barlines, starts = draft.barlines, [0.0]
    first_slots = np.zeros(len(draft.parts) + 1, np.intp)
    if any(each.bars for each in draft.parts):
        starts, barlines = line_up([each.bars for each in draft.parts])
        first_slots[1:] = np.cumsum([len(each.bars) + 1 for each in draft.parts])
        slots = first_slots[part.astype(np.intp) - 1] + slot.astype(np.intp)
        # A tie at the end of a bar reaches the barline, however long its part has to wait there.
        own = [bar[0] for each in draft.parts for bar in (*each.bars, (np.nan,))]
        edges = np.array([*starts, np.nan])
        at_barline = np.abs(onset + duration - np.array(own)[slots]) < 1e-6
        onset += edges[slots]
        reach = np.where(at_barline, edges[slots + 1], onset + duration)
    else:
        reach = onset + duration
    end = float((onset + duration).max(initial=0))
    length = max(end, barlines.edges[-1]) - onset.min(initial=0)
    check_size(draft.origin, len(onset), length, len(barlines.edges) - 1, len(draft.parts))
    onset = tidy(onset)
    bars, metred = table_of_bars(barlines, end)

    for number, each in enumerate(draft.parts, 1):
        if each.transpositions:
            rows, first = (part == number).nonzero()[0], first_slots[number - 1]
            shifts = _shifts(
                each.transpositions, starts[first : first + len(each.bars) + 1], onset[rows]
            )
            pitch[rows] += shifts[:, 0]
            tpc[rows] += shifts[:, 1]
    wrong = (pitch < 0) | (pitch > 127) | (np.abs(tpc) > MAX_FIFTHS)
    if wrong.any():
        bar = bars["number"][max(np.searchsorted(bars["start"], onset[wrong][0], "right") - 1, 0)]
        raise ReadError(
            f"{draft.origin}, bar {bar}: a pitch lies outside C-1 to G9 or has too many "
            "accidentals; correct it"
        )

    if draft.coded_voices:
        voice = number_voices(part, voice, onset).astype(np.float64)
    check_size(draft.origin, parts=voice.max(initial=0))
    kept = merge_ties(tie, onset, duration, reach, (pitch, part, voice))
    notes = note_table(
        bars,
        kept,
        onset=onset,
        duration=tidy(duration),
        pitch=pitch,
        tpc=tpc if draft.spelled else guess_spelling(pitch.astype(np.int64)),
        part=part,
        voice=voice,
        link=link,
    )
    names = {n: _plain(each.name) or f"Part {n}" for n, each in enumerate(draft.parts, 1)}
    title, composer, key = _plain(draft.title), _plain(draft.composer), _sounding_key(draft.parts)
    return Piece(notes, bars, names, title, composer, key, draft.origin, draft.spelled, metred)


def _shifts(changes: list[Transposition], bar_starts: list[float], onset: Floats) -> Floats:
    """The semitones and fifths by which each note of a part sounds above what is written."""
    times = tidy([bar_starts[change.slot] + change.offset for change in changes])
    order = times.argsort(kind="stable")
    shifts = np.array([(0, 0), *((changes[i].semitones, changes[i].fifths) for i in order)], float)
    return shifts[np.searchsorted(times[order], onset, "right")]


def _sounding_key(parts: list[DraftPart]) -> Key | None:
    """The key of the first part in C that states one; failing that, of a transposing part."""
    keys = []
    for part in parts:
        opening = [change.fifths for change in part.transpositions if not change.slot]
        if part.key:
            fifths = opening[0] if opening else 0
            keys.append((bool(fifths), Key(part.key.tpc + fifths, part.key.mode)))
    return min(keys, key=lambda found: found[0])[1] if keys else None


def _plain(name: str) -> str:
    """A name on one line, without the padding and control characters that files leave in it."""
    if not name.isprintable():
        name = "".join(c if c.isprintable() or c > "\xff" else " " for c in name)
    return " ".join(name.split())
