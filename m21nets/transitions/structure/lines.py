"""The voices of some pieces as a TR network of steps on the staff, and the patterns in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from m21nets.motifs.results import Occurrence
from m21nets.numeric.arrays import Bools, Floats, Ints, Table
from m21nets.score.intervals import interval_size, staff_steps
from m21nets.score.metre import pulse
from m21nets.score.piece import Piece
from m21nets.sequences.suffixes import END, SuffixIndex

_WIDEST_STEP = 21  # three octaves; wider leaps count as this
_STEP_CODES = 2 * _WIDEST_STEP + 2
_LONGEST_REST = 8  # pulses; no pattern runs across a longer silence
_RHYTHMS_PER_DOUBLING = 4
_LONGEST_RHYTHM = 20  # in those classes, either side of a quarter note
_SAME_RHYTHM, _SAME_PLAYED_RHYTHM = 0.02, 0.35  # the error allowed, as a share


@dataclass(eq=False)
class Pattern:
    """A node in the making. Its first occurrence is the statement."""

    kind: str  # "cell", "motif" or "variant"
    role: str
    first: Ints  # the place at which each occurrence begins
    length: int  # notes in the statement
    motif: int = 0  # the rank of the motif that it belongs to, from 1
    source: Pattern | None = None  # what it is the variant or the head of
    change: str = ""  # how a variant differs from its source
    given: list[Occurrence] = field(default_factory=list)  # as the search for motifs found them


class Lines:
    """All voices end to end. A *place* is an index into these arrays.

    A step, and the time that it takes, stand at the place of the note that it leaves.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        self._numbers = {piece: number for number, piece in enumerate(pieces)}
        tables = list(map(_columns, pieces))
        column = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        sizes = [len(table["row"]) for table in tables]
        self.piece: Ints = np.repeat(np.arange(len(pieces)), sizes)
        self.row: Ints = column["row"]
        self.pitch: Ints = column["pitch"]
        self.onset: Floats = column["onset"]
        self.step: Ints = column["step"]
        self.time: Floats = column["time"]
        self.in_a_chord: Bools = column["in_a_chord"]
        self._performed: Bools = np.repeat([piece.performed for piece in pieces], sizes)

        self._first_note = np.cumsum([0, *map(len, pieces)])
        self._place_of_note = np.zeros(self._first_note[-1], np.intp)
        self._place_of_note[self._first_note[self.piece] + self.row] = np.arange(len(self.row))

        step_codes = self.step.clip(-_WIDEST_STEP, _WIDEST_STEP) + _WIDEST_STEP + 1
        rhythm = np.rint(_RHYTHMS_PER_DOUBLING * np.log2(self.time)).astype(np.int64)
        rhythm = rhythm.clip(-_LONGEST_RHYTHM, _LONGEST_RHYTHM) + _LONGEST_RHYTHM
        rhythm[self._performed] = 0  # a player's times are too loose to be symbols
        self.steps = SuffixIndex(np.where(column["closing"], END, step_codes))
        self.rhythmic_steps = SuffixIndex(
            np.where(column["closing"], END, step_codes + _STEP_CODES * rhythm)
        )

    def __len__(self) -> int:
        return len(self.row)

    def places(self, occurrence: Occurrence) -> Ints:
        """The place of each note of an occurrence."""
        notes = self._first_note[self._numbers[occurrence.piece]] + occurrence.notes
        places: Ints = self._place_of_note[notes]
        return places

    def statement(self, pattern: Pattern) -> Ints:
        """The places of a pattern's statement. A motif may go from voice to voice."""
        if pattern.given:
            return self.places(pattern.given[0])
        return np.arange(pattern.first[0], pattern.first[0] + pattern.length)

    def notes_at(self, places: Ints) -> tuple[Piece, Ints]:
        """The piece and the rows of some places in one piece."""
        return self.pieces[self.piece[places[0]]], self.row[places]

    def steps_of(self, pattern: Pattern) -> tuple[int, ...]:
        """The steps of a pattern's statement."""
        return tuple(steps_along(*self.notes_at(self.statement(pattern))).tolist())

    def text_of(self, pattern: Pattern, rhythmic: bool) -> str:
        """A statement as text, which is quick to search, with a character for each step."""
        index, places = self.rhythmic_steps if rhythmic else self.steps, self.statement(pattern)
        codes = np.where(places[1:] - places[:-1] == 1, index.text[places[:-1]], END)
        return "".join(map(chr, codes.tolist()))

    def covered_by(self, pattern: Pattern) -> Ints:
        """The places of all the notes of all its occurrences."""
        if pattern.given:
            return np.concatenate(list(map(self.places, pattern.given)))
        places: Ints = np.add.outer(pattern.first, np.arange(pattern.length)).ravel()
        return places

    def runs(self, index: SuffixIndex, place: int, length: int, stated_there: bool = False) -> Ints:
        """Where the `length` notes from a place recur in a network, without overlapping.

        The statement comes first, and the others in order. It is the run at that place if
        `stated_there`, or else the earliest in the commonest rhythm.
        """
        rows = index.rows_at(place, length - 1)
        apart, free = [], 0
        for first in index.positions(rows.start, len(rows)).tolist():
            in_the_way = stated_there and 0 < place - first < length - 1
            if first >= free and not in_the_way:
                apart.append(first)
                free = first + length - 1  # the last note may begin the next
        firsts = self.in_order(np.array(apart))
        if stated_there:
            statement = int((firsts == place).argmax())
        else:
            rhythms = self.rhythmic_steps.cells_at(firsts, np.full(len(firsts), length - 1))
            statement = int(rhythms.occurrences.argmax())
        return np.append(firsts[statement], np.delete(firsts, statement))

    def in_order(self, places: Ints) -> Ints:
        """Some places by piece, and then by time."""
        return places[np.lexsort((self.onset[places], self.piece[places]))]

    def occurrences(self, pattern: Pattern) -> list[Occurrence]:
        """The occurrences of a pattern, each with how it differs from the first."""
        if pattern.given:
            return pattern.given
        places = pattern.first[:, None] + np.arange(pattern.length)
        return [
            Occurrence(*self.notes_at(run), kind)
            for run, kind in zip(places, self._kinds(places), strict=True)
        ]

    def _kinds(self, places: Ints) -> list[str]:
        times = self.time[places[:, :-1]]
        ratios = times / times[0]
        scale = times.sum(axis=1) / times[0].sum()
        loose = self._performed[places[:, 0]] | self._performed[places[0, 0]]
        allowed = np.where(loose, _SAME_PLAYED_RHYTHM, _SAME_RHYTHM)
        even = np.abs(ratios / scale[:, None] - 1).mean(axis=1) < allowed
        in_time = even & (np.abs(scale - 1) < allowed)
        same_pitches = (self.pitch[places] == self.pitch[places[0]]).all(axis=1)
        moved = self.pitch[places[:, 0]] != self.pitch[places[0, 0]]
        tests = {
            "exact": in_time & same_pitches,
            "transposed": in_time & moved,
            "augmented": even & ~in_time & (scale > 1),
            "diminished": even & ~in_time & (scale < 1),
        }
        return list(np.select(list(tests.values()), list(tests), "varied").tolist())


def steps_along(piece: Piece, rows: Ints) -> Ints:
    """The steps on the staff from each note to the next; without spelling, the likeliest."""
    if piece.spelled:
        return np.diff(piece.cached(staff_positions)[rows])
    pitch: Ints = piece.notes["pitch"][rows].astype(np.int64)
    semitones = np.diff(pitch)
    return staff_steps(interval_size(semitones)).astype(np.int64)


def staff_positions(piece: Piece) -> Ints:
    """The line or space of each note, in steps from the C of MIDI note 0."""
    positions: Ints = (7 * piece.notes["pitch"].astype(np.int64) - piece.notes["tpc"]) // 12
    return positions


def _columns(piece: Piece) -> dict[str, Table]:
    rows = np.concatenate(piece.voices)
    pitch = piece.notes["pitch"][rows]
    onset, end = (times[rows] for times in piece.timing)
    time = np.diff(onset, append=np.inf)
    closing = time - (end - onset) > _LONGEST_REST * pulse(onset)
    closing[np.cumsum(list(map(len, piece.voices))) - 1] = True
    return {
        "row": rows,
        "pitch": pitch,
        "onset": onset,
        "step": np.append(steps_along(piece, rows), 0),
        "time": np.where(closing | (time <= 0), 1.0, time),
        "closing": closing,
        "in_a_chord": _under_another(piece.notes["part"][rows], onset, end, pitch),
    }


def _under_another(part: Ints, onset: Floats, end: Floats, pitch: Ints) -> Bools:
    """Whether a higher note of the same part begins and ends with each note, as in a chord."""
    order = np.lexsort((pitch, end, onset, part))
    together = (np.diff(np.column_stack([part, onset, end])[order], axis=0) == 0).all(axis=1)
    under = np.zeros(len(order), bool)
    under[order[:-1]] = together
    return under
