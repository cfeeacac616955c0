"""The main melody of a piece, in a form that depends on neither its key nor its note values."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.piece import Piece

MAX_NOTES = 400  # of a melody that are compared; alignment takes the square of this
MAX_SEMITONES = 30  # from the melody's mean pitch
LEVELS = 4  # of accent, and of length
MELODY_DTYPE = np.dtype([("pitch", "i1"), ("accent", "i1"), ("length", "i1")])

# The names of parts that carry the tune, and of those that sing with them.
_LEADING = "sopran[oi]?|cantus|canto|superius|voice|vocals?|voix|singstimme|gesang|melod(y|ie)"
_LOWER = "mezzo.*|alt(o|us)?|contralto|tenore?|baritone?|bass(o|us)?|quint(o|us)"
_SINGLE_LINE = 0.95  # a part is one line if this share of its notes start alone
_SOLO_SHARE = 0.2  # a solo has a note on at least this share of the piece's onsets
_LOWEST_NOTE = 14  # semitones under the median of the top line; lower notes are accompaniment
_LENGTH_EDGES = 2 ** np.array([-0.5, 0.35, 1.2])  # between levels, as multiples of the mean
_TICKS = 144  # in the median length of a note: its halves, thirds and ninths stay whole
_LONGEST_PERIOD = 16 * _TICKS
_PERIODS = 16  # how many of the commonest distances between notes are tried as pulses
_PULSES = np.arange(-8, 9)  # the beats of a pulse that count, around a note
_LONGEST_STRESS = 4  # medians; a longer note is no more of an accent


class Melodies(NamedTuple):
    """Melodies end to end, with `MELODY_DTYPE`; melody `i` is ``notes[edges[i]:edges[i + 1]]``."""

    notes: Table
    edges: Ints

    @staticmethod
    def of(melodies: Iterable[Table]) -> Melodies:
        """Join single melodies."""
        data, edges = bytearray(), [0]
        for melody in melodies:
            data += melody.tobytes()
            edges.append(edges[-1] + len(melody))
        return Melodies(np.frombuffer(data, MELODY_DTYPE), np.array(edges))

    @staticmethod
    def join(groups: Iterable[Melodies]) -> Melodies:
        """Join groups of melodies."""
        parts = ((group.notes, group.lengths) for group in [Melodies.of([]), *groups])
        notes, lengths = zip(*parts, strict=True)
        return Melodies(np.concatenate(notes), np.append(0, np.concatenate(lengths).cumsum()))

    @property
    def lengths(self) -> Ints:
        """The number of notes in each."""
        return np.diff(self.edges)


def main_melody(piece: Piece) -> Ints:
    """The rows of a piece's tune: the top line of its singers, of its solo, or of the whole."""
    piece.require_notes()
    notes, (onset, end) = piece.notes, piece.timing
    rows = np.flatnonzero(notes["duration"] > 0)
    if (onset[rows[1:]] >= end[rows[:-1]]).all() and np.diff(onset[rows]).all():
        return rows
    sung = _sung(piece, rows)
    line = _top_line(piece, sung if len(sung) else _solo(piece, rows))
    pitch = notes["pitch"][line]
    return np.compress(pitch >= np.median(pitch) - _LOWEST_NOTE, line)


def _sung(piece: Piece, rows: Ints) -> Ints:
    """The rows of the parts that are named as voices, if one of them is an upper voice."""

    def rows_of(names: str) -> Ints:
        form = re.compile(rf"(?i)\s*({names})[\s.0-9IV]*")
        numbers = [number for number, name in piece.parts.items() if form.fullmatch(name)]
        return rows[np.isin(piece.notes["part"][rows], numbers)]

    return rows_of(f"{_LEADING}|{_LOWER}") if len(rows_of(_LEADING)) else rows[:0]


def _solo(piece: Piece, rows: Ints) -> Ints:
    """The rows of the one line that chords accompany, as in a song; all rows if there is none."""
    onset, pitch = piece.timing.onset, piece.notes["pitch"]
    parts: list[Ints] = [rows[piece.notes["part"][rows] == number] for number in piece.parts]
    parts = [part for part in parts if len(part)]
    onsets = [len(np.unique(onset[part])) for part in parts]
    single = [count >= _SINGLE_LINE * len(part) for count, part in zip(onsets, parts, strict=True)]
    if all(single):
        return rows
    enough = _SOLO_SHARE * len(np.unique(onset[rows]))
    for number, part in enumerate(parts):
        leads = number == 0 or pitch[part].mean() > pitch[rows].mean()
        if single[number] and leads and onsets[number] >= enough:
            return part
    return rows


def _top_line(piece: Piece, rows: Ints) -> Ints:
    """The highest note at each onset, unless a higher one sounds through its first half."""
    (onset, end), pitch = piece.timing, piece.notes["pitch"]
    rows = rows[np.lexsort((pitch[rows], onset[rows]))]
    tops = rows[np.diff(onset[rows], append=np.inf) > 0]
    line, held_pitch, held_until = [], -1, -np.inf
    columns = (column.tolist() for column in (tops, onset[tops], end[tops], pitch[tops]))
    for row, start, stop, height in zip(*columns, strict=True):
        if height >= held_pitch or (start + stop) / 2 > held_until:
            line.append(row)
            held_pitch, held_until = height, stop
    return np.array(line)


def melody_of(piece: Piece) -> Table:
    """The start of the main melody: each note's pitch from the mean, its accent and its length."""
    rows = main_melody(piece)[:MAX_NOTES]
    pitch, onset = piece.notes["pitch"][rows].astype(np.int64), piece.timing.onset[rows]
    melody = np.zeros(len(rows), MELODY_DTYPE)
    mean = (2 * pitch.sum() + len(pitch)) // (2 * len(pitch))
    melody["pitch"] = np.clip(pitch - mean, -MAX_SEMITONES, MAX_SEMITONES)
    melody["length"][-1] = LEVELS - 1  # as at the end of any phrase, however it is written
    if len(rows) > 1:
        lengths = np.diff(onset)
        lengths = lengths / np.sort(lengths)[len(lengths) // 2]
        melody["length"][:-1] = np.digitize(lengths / np.exp(np.log(lengths).mean()), _LENGTH_EDGES)
        melody["accent"] = _quartiles(_inner_accents(lengths))
    return melody


def _inner_accents(lengths: Floats) -> Floats:
    """How many long notes lie on the regular pulses that run through each note.

    This is a short form of inner metric analysis (Volk 2008). It reads no bar lines, so a tune
    has the same accents in 2/4 as in 4/4, or in a MIDI file without a metre.
    """
    steps = np.minimum(lengths * _TICKS, 2 * _LONGEST_PERIOD)
    ticks = np.rint(np.append(0, steps.cumsum()).round(3)).astype(np.intp)
    later = ticks.take(np.arange(len(ticks))[:, None] + np.arange(1, 2 * _PERIODS), mode="wrap")
    distances = later - ticks[:, None]
    counts = np.bincount(distances[(distances > 0) & (distances <= _LONGEST_PERIOD)], minlength=1)
    periods = np.flatnonzero(counts)
    periods = periods[np.argsort(-counts[periods], kind="stable")[:_PERIODS]]
    stress = np.zeros(ticks[-1] + 3, np.float32)  # with an empty tick at each end
    stress[ticks + 1] = np.sqrt(np.append(lengths, _LONGEST_STRESS).clip(max=_LONGEST_STRESS))
    beats = (_PULSES[:, None] * periods)[:, :, None] + (ticks + 1)
    accents: Floats = (stress.take(beats, mode="clip").sum(axis=0) ** 2).sum(axis=0)
    return accents.round(1)


def _quartiles(values: Floats) -> Ints:
    """The quarter of the sorted values in which each lies, from 0; equal values share one."""
    ordered = np.sort(values)
    doubled_rank = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    quartiles: Ints = LEVELS * doubled_rank // (2 * len(values))
    return quartiles
