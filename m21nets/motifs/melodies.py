"""The voices of some pieces laid end to end, with an array for each thing known of a note."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints, Table
from m21nets.numeric.ragged import ragged_range
from m21nets.repeats.onsets import Chords
from m21nets.score.bars import bar_indexes, metrical_strength
from m21nets.score.intervals import OCTAVE, STEP, interval_size, staff_steps
from m21nets.score.metre import bar_lengths, beat_lengths, pulse
from m21nets.score.piece import Piece
from m21nets.score.voices import sounding_times
from m21nets.sequences.suffixes import END, SuffixIndex

WIDEST = 2 * OCTAVE  # wider leaps count as this
RHYTHMS = 41  # classes of inter-onset interval, with the quarter note in the middle
_RHYTHMS_PER_DOUBLING = 4
_BARS_BETWEEN_LINES = 2
_PULSES_PER_BAR = 7  # stands in for the metre of a performance
_HALF_BEAT_STRENGTH = 0.1
_SAME_PHASE = 0.01  # beats
_ROUNDING = 1e-4  # quarter notes; keeps a note on a barline from falling just before it
PITCHES = 256  # room for any pitch and its octaves, when a moment and a pitch make one number
_LONGEST_HOLD = 16  # moments through which a long note is followed, which keeps the work linear
# The bigram model of `_information`: how many symbols are in common use, and its pseudocounts.
_USUAL_INTERVALS, _USUAL_RHYTHMS = 12, 3
_UNIGRAM_PRIOR, _BIGRAM_PRIOR = 4, 20


class Melodies:
    """A *place* is an index into these arrays. An interval stands at that of its first note."""

    def __init__(self, chords: Chords) -> None:
        self.pieces: Sequence[Piece] = chords.pieces
        tables = list(map(_note_columns, self.pieces, chords.copies(), strict=True))
        column = tables[0]
        if len(tables) > 1:
            column = {name: np.concatenate([table[name] for table in tables]) for name in column}
        self.piece: Ints = np.arange(len(tables)).repeat([len(table["row"]) for table in tables])
        self.row: Ints = column["row"]  # in the piece's table of notes
        self.pitch: Ints = column["pitch"]
        self.tpc: Ints = column["tpc"]
        self.spelled: Bools = column["spelled"]
        self.part: Ints = column["part"]
        self.notated: Bools = column["notated"]  # the source gives its voice
        self.onset: Floats = column["onset"]
        self.duration: Floats = column["duration"]
        self.pulse: Floats = column["pulse"]  # the usual time between notes in the piece
        self.bar_length: Floats = column["bar_length"]
        self.bar_phase: Floats = column["bar_phase"]  # from 0 to 1
        self.beat_phase: Floats = column["beat_phase"]
        self.strength: Floats = column["strength"]  # metrical
        self.bars_elapsed: Floats = column["bars_elapsed"]  # since the first note of the piece
        self.progress: Floats = column["progress"]  # through the piece, from 0 to 1
        self.above: Ints = column["above"]  # notes that sound higher as it begins
        self.below: Ints = column["below"]
        self.simultaneous: Ints = column["simultaneous"]  # other notes that begin with it
        self.doubled: Floats = column["doubled"]  # 1 under its octave, -1 over it
        self.height: Floats = column["height"]  # octaves above the mean pitch of the piece
        self.weight: Floats = 1 / column["copies"]  # less in a passage that is repeated
        self.performed: Bools = column["performed"]
        self.homophony: Floats = column["homophony"]  # how much of the piece moves in chords
        self.log_size: Floats = column["log_size"]  # of the piece, counting repeats once

        lengths = np.array([len(line) for piece in self.pieces for line in piece.voices])
        self.line: Ints = np.arange(len(lengths)).repeat(lengths)
        self.preceding: Ints = ragged_range(lengths)  # notes before it in its line
        self.remaining: Ints = lengths[self.line] - self.preceding  # itself and those after it
        ends_line = self.remaining == 1
        self.semitones: Ints = np.where(ends_line, 0, _to_next(self.pitch))
        self.interval: Ints = interval_size(self.semitones).clip(-WIDEST, WIDEST).astype(np.int64)
        after_line = self.duration + _BARS_BETWEEN_LINES * self.bar_length
        self.ioi: Floats = np.where(ends_line, after_line, _to_next(self.onset))  # inter-onset
        self.clock: Floats = self.ioi.cumsum() - self.ioi  # a time that rises through all lines
        classes = np.rint(_RHYTHMS_PER_DOUBLING * np.log2(self.ioi)).astype(np.int64)
        self.rhythm: Ints = (classes + RHYTHMS // 2).clip(0, RHYTHMS - 1)
        self._halfway = self.clock + self.ioi / 2

        self.time: Floats = _end_to_end(tables)  # the onset, on one axis for all the pieces
        self.chord: Ints = chords.at(self.piece, self.row)
        # Notes that are struck together in octaves or in unison have the same tone.
        self.tone: Ints = 12 * self.chord + self.pitch % 12
        self.has_doublings = bool(np.bincount(self.tone).max() > 1)

    def __len__(self) -> int:
        return len(self.row)

    def nearest(self, clock: Floats, low: Ints, high: Ints) -> Ints:
        """The place from `low` to `high` whose note begins nearest to each time on the `clock`."""
        places: Ints = np.minimum(np.maximum(self._halfway.searchsorted(clock), low), high)
        return places

    def _symbols(self, interval: Ints, rhythm: Ints | int = 0) -> Ints:
        """One positive code for each interval with its rhythm, and `END` after each line."""
        widest_steps = WIDEST // STEP
        interval_code = 1 + widest_steps + staff_steps(interval)
        return np.where(self.remaining == 1, END, interval_code + (2 * widest_steps + 1) * rhythm)

    @cached_property
    def figures(self) -> SuffixIndex:
        """The index of intervals with their rhythm, which a performance is too loose to give."""
        return SuffixIndex(self._symbols(self.interval, np.where(self.performed, 0, self.rhythm)))

    @cached_property
    def shapes(self) -> SuffixIndex:
        """The index of intervals alone: upright, inverted, then all of that backwards."""
        forwards = np.concatenate([self._symbols(self.interval), self._symbols(-self.interval)])
        return SuffixIndex(np.concatenate([forwards, forwards[-2::-1], [END]]))

    @cached_property
    def interval_bits(self) -> Floats:
        """How unexpected each interval is in this music, after the one before it."""
        upright = self.shapes.text[: len(self)].astype(np.int64)
        return _information(upright, self.weight, _USUAL_INTERVALS)

    @cached_property
    def figure_bits(self) -> Floats:
        """The same for the interval and its rhythm together."""
        rhythm_bits = _information(self.rhythm, self.weight, _USUAL_RHYTHMS)
        return self.interval_bits + rhythm_bits * ~self.performed


def _to_next(values: Table) -> Table:
    """The change from each value to the next, and 0 after the last."""
    changes = np.zeros_like(values)
    np.subtract(values[1:], values[:-1], out=changes[:-1])
    return changes


def _end_to_end(tables: list[dict[str, Table]]) -> Floats:
    """The onsets of all the pieces, each piece beginning a few bars after the one before."""
    times, start = [], 0.0
    for table in tables:
        times.append(table["onset"] + (start - np.floor(table["onset"].min())))
        start = np.ceil(times[-1].max() + _BARS_BETWEEN_LINES * table["bar_length"].max())
    return np.concatenate(times)


def _information(symbol: Ints, weight: Floats, usual_symbols: int) -> Floats:
    """The bits of each symbol, under a bigram model that is counted from all the others."""
    previous = symbol.take(np.arange(-1, len(symbol) - 1))
    pair = previous * (symbol.max() + 1) + symbol
    symbol_counts, pair_counts = np.bincount(symbol, weight), np.bincount(pair, weight)
    other_symbols, other_pairs = symbol_counts[symbol] - weight, pair_counts[pair] - weight
    total = symbol_counts.sum() + _UNIGRAM_PRIOR * usual_symbols
    unigram = (other_symbols + _UNIGRAM_PRIOR) / total
    bigram = (other_pairs + _BIGRAM_PRIOR * unigram) / (symbol_counts[previous] + _BIGRAM_PRIOR)
    bits: Floats = -np.log2(bigram)
    return bits


def _note_columns(piece: Piece, copies: Floats) -> dict[str, Table]:
    """What is known of each note of one piece, voice after voice."""
    rows = np.concatenate(piece.voices)
    onset, end = (times[rows] for times in sounding_times(piece))
    pitch = piece.notes["pitch"][rows].astype(np.int64)
    # A moment is the index of an onset time.
    times, moment, chord_sizes = np.unique(onset, return_inverse=True, return_counts=True)
    above, below = _sounding_above_and_below(moment, times.searchsorted(end), pitch)
    usual_ioi = pulse(onset)
    metre = _metre(piece, onset, usual_ioi)
    of_notes = {
        "row": rows,
        "pitch": pitch,
        "tpc": piece.notes["tpc"][rows],
        "part": piece.notes["part"][rows],
        "notated": piece.notes["voice"][rows] != 0,
        "onset": onset,
        "duration": end - onset,
        "bars_elapsed": (onset - times[0]) / metre["bar_length"],
        "progress": moment / len(times),
        "above": above,
        "below": below,
        "simultaneous": chord_sizes[moment] - 1,
        "doubled": _octave_doubling(moment, pitch),
        "height": (pitch - pitch.mean()) / 12,
        "copies": copies[rows],
    }
    of_piece = {
        "pulse": usual_ioi,
        "spelled": piece.spelled,
        "performed": piece.performed,
        "homophony": _homophony(moment, end),
        "log_size": np.log((1 / copies[rows]).sum()),
    }
    return of_notes | metre | {name: np.full(len(rows), value) for name, value in of_piece.items()}


def _metre(piece: Piece, onset: Floats, usual_ioi: float) -> dict[str, Floats]:
    if piece.performed:
        unknown = dict.fromkeys(("bar_phase", "beat_phase", "strength"), np.zeros(len(onset)))
        return {"bar_length": np.full(len(onset), _PULSES_PER_BAR * usual_ioi), **unknown}
    bars = piece.metrical_bars
    bar = bar_indexes(bars, onset)
    bar_length = bar_lengths(bars)[bar]
    since_downbeat = onset - (bars["start"] - bars["missing"])[bar] + _ROUNDING
    beat_phase = since_downbeat / beat_lengths(bars)[bar] % 1
    on_half_beat = np.abs(beat_phase - 0.5) < _SAME_PHASE
    return {
        "bar_length": bar_length,
        "bar_phase": since_downbeat / bar_length % 1,
        "beat_phase": beat_phase,
        "strength": np.sqrt(metrical_strength(bars, onset) + _HALF_BEAT_STRENGTH * on_half_beat),
    }


def _sounding_above_and_below(moment: Ints, end_moment: Ints, pitch: Ints) -> tuple[Ints, Ints]:
    """How many notes sound above and below each as it begins."""
    floor = moment * PITCHES
    note = floor + pitch
    held = np.minimum(end_moment - moment, _LONGEST_HOLD)
    sounding = np.sort(note.repeat(held) + PITCHES * ragged_range(held))
    bottom, under, over, top = sounding.searchsorted([floor, note, note + 1, floor + PITCHES])
    return top - over, under - bottom


def _octave_doubling(moment: Ints, pitch: Ints) -> Floats:
    """1 for a note that is struck with the octave above, -1 with the octave below; else 0."""
    note = moment * PITCHES + pitch
    struck, octaves = np.sort(note), np.array([note + 12, note - 12])
    has_higher, has_lower = struck.take(struck.searchsorted(octaves), mode="clip") == octaves
    doubling: Floats = has_higher.astype(float) - has_lower
    return doubling


def _homophony(moment: Ints, end: Floats) -> float:
    """The share of notes that begin and end with another: low in a fugue, high in a sonata."""
    order = np.lexsort((end, moment))
    moment, end = moment[order], end[order]
    like_previous = (moment[1:] == moment[:-1]) & (end[1:] == end[:-1])
    return np.count_nonzero(like_previous) / len(end)
