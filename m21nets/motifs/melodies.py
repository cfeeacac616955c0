"""The voices of some pieces laid end to end, with an array for each thing known of a note."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints, Table
from m21nets.numeric.ragged import ragged_range
from m21nets.repeats.onsets import Chords
from m21nets.score.bars import bar_indexes, metrical_strength
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.score.metre import bar_lengths, beat_lengths, pulse
from m21nets.score.piece import Piece
from m21nets.score.voices import sounding_times
from m21nets.sequences.suffixes import END, SuffixIndex

WIDEST = 28  # the size of two octaves; wider leaps count as this
RHYTHMS = 41  # classes of the time from one note to the next, four to each doubling


class Melodies:
    """A *place* is an index into these arrays. An interval stands at that of its first note."""

    def __init__(self, chords: Chords) -> None:
        self.pieces: Sequence[Piece] = chords.pieces
        tables = list(map(_describe, self.pieces, chords.copies()))
        column = {name: np.concatenate([t[name] for t in tables]) for name in tables[0]}
        self.piece: Ints = np.repeat(np.arange(len(tables)), [len(t["row"]) for t in tables])
        self.row: Ints = column["row"]
        self.pitch: Ints = column["pitch"].astype(np.int64)
        self.spelled: Bools = column["spelled"]
        self.part: Ints = column["part"]
        self.onset: Floats = column["onset"]
        self.duration: Floats = column["duration"]
        self.unit: Floats = column["unit"]  # the usual time between notes in the piece
        self.bar_length: Floats = column["bar_length"]
        self.into_bar: Floats = column["into_bar"]  # from 0 to 1
        self.into_beat: Floats = column["into_beat"]
        self.strength: Floats = column["strength"]  # metrical
        self.elapsed: Floats = column["elapsed"]  # bars since the first note of the piece
        self.progress: Floats = column["progress"]  # through the piece, from 0 to 1
        self.above: Ints = column["above"]  # notes that sound higher as it begins
        self.below: Ints = column["below"]
        self.struck: Ints = column["struck"]  # other notes that begin with it
        self.doubled: Floats = column["doubled"]  # 1 under its octave, -1 over it
        self.height: Floats = column["height"]  # octaves above the middle of the piece
        self.weight: Floats = 1 / column["copies"]  # less in a passage that is heard again
        self.performed: Bools = column["performed"]
        self.homophony: Floats = column["homophony"]  # how much of the piece moves in chords
        self.breadth: Floats = column["breadth"]  # the logarithm of the piece's distinct music

        lengths = np.array([len(line) for piece in self.pieces for line in piece.voices])
        self.line: Ints = np.repeat(np.arange(len(lengths)), lengths)
        self.room: Ints = np.cumsum(lengths)[self.line] - np.arange(len(self.row))  # itself too
        self.behind: Ints = lengths[self.line] - self.room
        last = self.room == 1
        self.semitones: Ints = np.where(last, 0, np.diff(self.pitch, append=0))
        self.interval: Ints = interval_size(self.semitones).clip(-WIDEST, WIDEST).astype(np.int64)
        # Steps of the staff, which mean something only where the notes are spelled.
        self.written: Ints = (7 * self.semitones - np.diff(column["tpc"], append=0)) // 12
        after_last = self.duration + 2 * self.bar_length
        self.step: Floats = np.where(last, after_last, np.diff(self.onset, append=0))  # in time
        self.clock: Floats = np.cumsum(self.step) - self.step  # rises through all the lines
        classes = np.rint(4 * np.log2(self.step)).astype(np.int64) + RHYTHMS // 2
        self.rhythm: Ints = np.clip(classes, 0, RHYTHMS - 1)

    def __len__(self) -> int:
        return len(self.row)

    def nearest(self, clock: Floats, low: Ints, high: Ints) -> Ints:
        """The place from `low` to `high` whose note begins nearest to each time on the `clock`."""
        places: Ints = np.searchsorted(self.clock + self.step / 2, clock).clip(low, high)
        return places

    def _text(self, interval: Ints, rhythm: Ints | int = 0) -> Ints:
        steps = staff_steps(interval) + WIDEST // 2
        return np.where(self.room == 1, END, 1 + steps + (WIDEST + 1) * rhythm)

    @cached_property
    def figures(self) -> SuffixIndex:
        """The network of intervals with their rhythm, which a performance is too loose to give."""
        return SuffixIndex(self._text(self.interval, np.where(self.performed, 0, self.rhythm)))

    @cached_property
    def shapes(self) -> SuffixIndex:
        """The network of intervals alone: as they are, then inverted, then both backwards."""
        forwards = np.append(self._text(self.interval), self._text(-self.interval))
        return SuffixIndex(np.append(forwards, np.roll(forwards[::-1], -1)))

    @cached_property
    def bits(self) -> Floats:
        """How unexpected each interval is in this music, after the one before it."""
        return _surprise(self.shapes.text[: len(self)].astype(np.int64), self.weight, 12)

    @cached_property
    def figure_bits(self) -> Floats:
        """The same for the interval and its rhythm together."""
        return self.bits + _surprise(self.rhythm, self.weight, 3) * ~self.performed


def _surprise(symbol: Ints, weight: Floats, usual_symbols: int) -> Floats:
    before = np.roll(symbol, 1)
    pair = before * (symbol.max() + 1) + symbol
    alone, pairs = np.bincount(symbol, weight), np.bincount(pair, weight)
    # The symbol itself is left out of the counts, and small counts lean on a flat guess.
    plain = (alone[symbol] - weight + 4) / (alone.sum() + 4 * usual_symbols)
    bits: Floats = -np.log2((pairs[pair] - weight + 20 * plain) / (alone[before] + 20))
    return bits


def _describe(piece: Piece, copies: Floats) -> dict[str, Table]:
    rows = np.concatenate(piece.voices)
    onset, end = (times[rows] for times in sounding_times(piece))
    pitch, performed = piece.notes["pitch"][rows].astype(np.int64), piece.performed
    times, moment, together = np.unique(onset, return_inverse=True, return_counts=True)
    unit = pulse(onset)
    above, below, doubled = _surroundings(moment, np.searchsorted(times, end), pitch)
    columns = {
        "row": rows,
        "pitch": pitch,
        "tpc": piece.notes["tpc"][rows],
        "part": piece.notes["part"][rows],
        "onset": onset,
        "duration": end - onset,
        "progress": moment / len(times),
        "above": above,
        "below": below,
        "struck": together[moment] - 1,
        "doubled": doubled,
        "height": (pitch - pitch.mean()) / 12,
        "copies": copies[rows],
        **_metre(piece, onset, unit, performed),
    }
    whole = {
        "unit": unit,
        "spelled": piece.spelled,
        "performed": performed,
        "homophony": _homophony(
            moment,
            end,
        ),
        "breadth": np.log((1 / copies[rows]).sum()),
    }
    columns["elapsed"] = (onset - times[0]) / columns["bar_length"]
    return columns | {name: np.full(len(rows), value) for name, value in whole.items()}


def _metre(piece: Piece, onset: Floats, unit: float, performed: bool) -> dict[str, Floats]:
    if performed:
        unknown = dict.fromkeys(("into_bar", "into_beat", "strength"), np.zeros(len(onset)))
        return {"bar_length": np.full(len(onset), 7 * unit), **unknown}
    bars = piece.metrical_bars
    index = bar_indexes(bars, onset)
    length = bar_lengths(bars)[index]
    time = onset - (bars["start"] - bars["missing"])[index] + 1e-4
    into_beat = time / beat_lengths(bars)[index] % 1
    strength = metrical_strength(bars, onset) + 0.1 * (np.abs(into_beat - 0.5) < 0.01)
    return {
        "bar_length": length,
        "into_bar": time / length % 1,
        "into_beat": into_beat,
        "strength": np.sqrt(strength),
    }


def _surroundings(moment: Ints, stop: Ints, pitch: Ints) -> tuple[Ints, Ints, Floats]:
    """How many notes sound above and below each as it begins, and whether its octave is struck."""
    struck = np.sort(moment * 256 + pitch)
    # A long note is followed only through its first moments, which keeps the work linear.
    held = np.minimum(stop - moment, 16)
    sounding = np.sort(np.repeat(moment * 256 + pitch, held) + 256 * ragged_range(held))
    base = moment * 256
    bottom, under, over, top = np.searchsorted(
        sounding, [base, base + pitch, base + pitch + 1, base + 128]
    )
    octaves = base + pitch + np.array([[12], [-12]])
    higher, lower = struck.take(np.searchsorted(struck, octaves), mode="clip") == octaves
    return top - over, under - bottom, higher.astype(float) - lower


def _homophony(moment: Ints, end: Floats) -> float:
    """The share of notes that begin and end with another: low in a fugue, high in a sonata."""
    order = np.lexsort((end, moment))
    return float(((np.diff(moment[order]) == 0) & (np.diff(end[order]) == 0)).sum() / len(end))
