"""A shard of the search index: what is searched in some pieces, as named columns of numbers."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from m21nets.corpus.index.melody import MELODY_DTYPE, Melodies, melody_of
from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.bars import bar_and_beat
from m21nets.score.key import Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import pitch_name

type Row = Mapping[str, Any]

SHARD_NOTES = 250_000
_PLACE = np.dtype([("onset", "<f8"), ("beat", "<f4"), ("bar", "<i4"), ("seconds", "<f4")])
# A voice, or the chords of a passage in one key, where `part` is 0.
LINE_DTYPE = np.dtype([("start", "<i4"), ("stop", "<i4"), ("piece", "<i4"), ("part", "<i4")])
COLUMNS: dict[str, np.dtype[Any]] = {
    # For each note, voice after voice.
    "pitch": np.dtype("i1"),
    "step": np.dtype("i1"),  # its line or space on the staff
    "degree": np.dtype("i1"),  # in the scale of the local key, from 1
    "notes": _PLACE,
    "voices": LINE_DTYPE,
    # For each chord.
    "numeral": np.dtype("<u2"),  # the line of "numerals" that names it
    "chords": _PLACE,
    "passages": LINE_DTYPE,
    "numerals": np.dtype("u1"),
    # For each piece, with where its share of the column ends.
    "about": np.dtype("u1"),  # JSON
    "about_ends": np.dtype("<i8"),
    "melody": MELODY_DTYPE,
    "melody_ends": np.dtype("<i8"),
}
_DEGREE_OF_SEMITONE = np.array([1, 2, 2, 3, 3, 4, 4, 5, 6, 6, 7, 7])


class Shard(NamedTuple):
    """Columns that are fetched when they are asked for, from memory or from disk."""

    column: Callable[[str], Table]
    names: Collection[str]  # of the columns that it has

    def about(self, pieces: Iterable[int] | None = None) -> dict[int, dict[str, Any]]:
        """The id, path, number, title and parts of its pieces or some of them, by their order."""
        text, edges = self.column("about"), np.append(0, self.column("about_ends"))
        numbers = range(len(edges) - 1) if pieces is None else set(pieces)
        return {n: json.loads(text[edges[n] : edges[n + 1]].tobytes()) for n in numbers}

    def melodies(self) -> Melodies:
        """The main melody of each piece."""
        return Melodies(self.column("melody").copy(), np.append(0, self.column("melody_ends")))

    def numerals(self) -> list[str]:
        """The names of its chords, by the numbers in the column ``"numeral"``."""
        return self.column("numerals").tobytes().decode().splitlines()

    def note_names(self, notes: Ints) -> list[str]:
        """Names such as ``"Ab4"``."""
        pitch, step = (self.column(name)[notes].astype(int) for name in ("pitch", "step"))
        return list(map(pitch_name, pitch.tolist(), (7 * pitch - 12 * step).tolist(), strict=True))


def staff_positions(pitch: Ints, tpc: Ints) -> Ints:
    """The places of spelled pitches on the staff.

    >>> staff_positions(np.array([60, 61, 61, 72]), np.array([0, 7, -5, 0])).tolist()
    [35, 35, 36, 42]
    """
    steps: Ints = (7 * pitch.astype(np.int64) - tpc) // 12
    return steps


class ShardBuilder:
    """Gathers the columns of some pieces. Only those that are filled become part of the shard."""

    def __init__(self) -> None:
        self.data: defaultdict[str, bytearray] = defaultdict(bytearray)
        self.size = 0  # the notes of its pieces
        self._numerals: dict[str, int] = {}

    def start(self, piece: Piece, row: Row) -> None:
        """Begin a piece, which `row` names as ``pieces.csv`` does; the other methods add to it."""
        about = {name: row[name] for name in ("id", "path", "piece", "title")}
        self.add_about(about | {"parts": dict(piece.parts), "metred": piece.metred})
        self.size += len(piece)

    def add_about(self, about: Row) -> None:
        """What `Shard.about` gives back."""
        self.data["about"] += json.dumps(about).encode()
        self._add("about_ends", [self._count("about")])

    def add_melody(self, piece: Piece) -> None:
        """The main melody."""
        self._add("melody", melody_of(piece))
        self._add("melody_ends", [self._count("melody")])

    def add_notes(self, piece: Piece, keys: Sequence[tuple[float, Key]] = ()) -> None:
        """The voices, with their scale degrees if the keys and their starts are given."""
        rows = np.concatenate(piece.voices)
        notes, onset = piece.notes[rows], piece.timing.onset[rows]
        lengths = list(map(len, piece.voices))
        parts = [piece.notes["part"][voice[0]] for voice in piece.voices]
        self._add_lines("voices", self._count("pitch"), lengths, parts)
        self._add("pitch", notes["pitch"])
        self._add("step", staff_positions(notes["pitch"], notes["tpc"]))
        self._add_places("notes", piece, onset, notes["bar"], notes["beat"])
        if keys:
            span = np.searchsorted([start for start, _ in keys[1:]], notes["onset"], "right")
            fifths = notes["tpc"] - np.array([key.tpc for _, key in keys])[span]
            # A fifth is four steps of the scale, and seven semitones.
            by_letter, by_sound = 4 * fifths % 7 + 1, _DEGREE_OF_SEMITONE[7 * fifths % 12]
            self._add("degree", by_letter if piece.spelled else by_sound)

    def add_chords(self, piece: Piece, harmonies: Sequence[Row]) -> None:
        """The rows of ``harmonies.csv``. A numeral that is repeated counts once."""
        changes = [next(run) for _, run in groupby(harmonies, lambda h: (h["key"], h["numeral"]))]
        lengths = [len(list(run)) for _, run in groupby(changes, lambda chord: chord["key"])]
        self._add_lines("passages", self._count("numeral"), lengths, [0] * len(lengths))
        numerals = self.data["numerals"]
        for chord in changes:
            if chord["numeral"] not in self._numerals:
                self._numerals[chord["numeral"]] = len(self._numerals)
                numerals += f"{chord['numeral']}\n".encode()
        self._add("numeral", [self._numerals[chord["numeral"]] for chord in changes])
        starts = np.array([chord["start"] for chord in changes], float)
        self._add_places("chords", piece, starts, *bar_and_beat(piece.bars, starts))

    def shard(self) -> Shard:
        """The pieces so far, after which no more can be added."""
        return Shard(lambda name: np.frombuffer(self.data[name], COLUMNS[name]), set(self.data))

    def _add_lines(self, name: str, first: int, lengths: list[int], parts: list[int]) -> None:
        lines, piece = [], self._count("about_ends") - 1
        for length, part in zip(lengths, parts, strict=True):
            lines.append((first, first + length, piece, part))
            first += length
        self._add(name, lines)

    def _add_places(self, name: str, piece: Piece, onset: Floats, bar: Ints, beat: Floats) -> None:
        places = np.empty(len(onset), _PLACE)
        places["onset"], places["bar"], places["beat"] = onset, bar, beat
        places["seconds"] = piece.tempo_map.seconds(onset)
        self._add(name, places)

    def _add(self, name: str, values: ArrayLike) -> None:
        self.data[name] += np.asarray(values, COLUMNS[name]).tobytes()

    def _count(self, name: str) -> int:
        return len(self.data.get(name, b"")) // COLUMNS[name].itemsize
