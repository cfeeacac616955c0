"""The harmonies of a piece: its chords, written or found, named in its local keys."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from m21nets.harmony.decoding import Decoded, decoded
from m21nets.harmony.numerals import Chord, Reading, read_chord
from m21nets.harmony.results import Harmony
from m21nets.keys.chords import CHORD_QUALITIES, SIX_FOUR
from m21nets.keys.lead_sheets import written_chords
from m21nets.keys.local import KeySpan
from m21nets.numeric.arrays import Floats, sorted_distinct
from m21nets.score.bars import bar_and_beat
from m21nets.score.chord_symbols import ChordSymbol
from m21nets.score.key import SCALES, Key
from m21nets.score.piece import Piece
from m21nets.score.pitch import tpc_name

_CLEAR_CADENCE = 0.5  # one so probable starts a harmony, even if its chord is already in force
_SIMPLE_SPELLINGS = range(-8, 13)  # from F flat to B sharp; chord symbols avoid double accidentals


class _Entry(NamedTuple):
    """A chord from its start on, before it has a name."""

    start: float
    key: Key
    chord: Chord
    probability: float
    tonicized_pc: int
    symbol: ChordSymbol | None
    restatement: int = 0  # counts the cadences that have arrived on a chord already in force


def find_harmonies(piece: Piece, keys: Sequence[KeySpan] | Key) -> list[Harmony]:
    """The chords in order and without gaps, named in the given local keys or in one key."""
    chords = decoded(piece)
    entries = [next(same) for _, same in groupby(_entries(piece, keys, chords), _identity)]
    times = np.array([*(entry.start for entry in entries), piece.end])
    bars, beats = (each.tolist() for each in bar_and_beat(piece.bars, times[:-1]))
    seconds = piece.tempo_map.seconds(times).round(3).tolist()
    spellings = _spellings(piece, times)
    harmonies = []
    for index, (entry, following) in enumerate(zip(entries, _following(entries), strict=True)):
        key, tonic_pc = entry.key, entry.key.tonic_pc
        reading = read_chord(
            _above(entry.chord, tonic_pc),
            key.mode,
            following and _above(following, tonic_pc)._replace(position=0),
            (entry.tonicized_pc - tonic_pc) % 12,
        )
        root, bass = key.tpc + reading.root, key.tpc + reading.bass
        written = entry.symbol
        harmonies.append(
            Harmony(
                start=entry.start,
                end=float(times[index + 1]),
                bar=bars[index],
                beat=beats[index],
                key=key,
                numeral=reading.numeral,
                symbol=written.text if written else _symbol(entry, reading, spellings[index]),
                root_pc=7 * root % 12,
                bass_pc=written.bass_pc if written else 7 * bass % 12,
                quality=entry.chord.quality,
                probability=min(entry.probability, 1.0),
                written=written is not None,
                seconds=seconds[index],
                metred=piece.metred,
            )
        )
    return harmonies


def _entries(piece: Piece, keys: Sequence[KeySpan] | Key, found: Decoded) -> Iterator[_Entry]:
    """One wherever the key, the written chord or the found chord changes, or a cadence arrives."""
    opening = float(min(piece.bars["start"][0], found.starts[0]))
    spans = [(opening, keys)] if isinstance(keys, Key) else [(s.start, s.key) for s in keys]
    key_starts = np.array([start for start, _ in spans])
    written = written_chords(piece)
    written_starts = np.array([chord.start for chord in written])
    written_ends = [chord.end for chord in written]
    arrivals = np.sort([a.time for a in found.arrivals if a.probability >= _CLEAR_CADENCE])
    since_change = arrivals - found.starts[np.searchsorted(found.starts[1:], arrivals, "right")]
    restated = arrivals[since_change > found.unit]
    changes = key_starts, found.starts[1:], written_starts, written_ends, restated
    times = sorted_distinct(np.concatenate(changes))
    times = times[times < piece.end - 1e-6] if len(times) > 1 else times
    if written and written[0].start <= found.starts[0]:  # no chord is implied by opening rests
        written[0] = written[0]._replace(start=opening)
        written_starts[0] = opening

    def in_force(starts: Floats) -> list[int]:
        return list(np.searchsorted(starts[1:], times, "right").tolist())

    probabilities, tonicized = found.probabilities.tolist(), found.tonicized_pc.tolist()
    rows = zip(in_force(key_starts), in_force(found.starts), in_force(written_starts), strict=True)
    for time, (key_row, row, written_row) in zip(times.tolist(), rows, strict=True):
        key = spans[key_row][1]
        if written and written[written_row].start <= time < written[written_row].end:
            symbol = written[written_row].symbol._replace(time=0.0)
            yield _Entry(time, key, _written_chord(symbol, key), 1.0, tonicized[row], symbol)
        else:
            chord, count = found.chords[row], bisect(restated, time)
            yield _Entry(time, key, chord, probabilities[row], tonicized[row], None, count)


def _identity(entry: _Entry) -> tuple[object, ...]:
    return entry.key, entry.chord, entry.symbol, entry.restatement


def _written_chord(symbol: ChordSymbol, key: Key) -> Chord:
    """A chord without a third gets the one that the key has. A foreign bass inverts nothing."""
    quality = symbol.quality
    if quality not in CHORD_QUALITIES:
        degree = (symbol.root_pc - key.tonic_pc) % 12
        scale = SCALES[key.mode]
        is_minor = (degree + 3) % 12 in scale and (degree + 4) % 12 not in scale and degree != 7
        quality = "minor" if is_minor else "major"
        if any(figure in symbol.suffix for figure in ("7", "9")) and "add" not in symbol.suffix:
            quality = "minor seventh" if is_minor else "dominant seventh"
    root_pc = symbol.root_pc
    if quality == "augmented sixth":  # written on its bass, the flat sixth
        root_pc = (root_pc - 2) % 12
    tones = [(root_pc + above) % 12 for above in CHORD_QUALITIES[quality].semitones]
    return Chord(root_pc, quality, tones.index(symbol.bass_pc) if symbol.bass_pc in tones else 0)


def _above(chord: Chord, tonic_pc: int) -> Chord:
    return Chord((chord.root_pc - tonic_pc) % 12, *chord[1:])


def _following(entries: Sequence[_Entry]) -> list[Chord | None]:
    """For each chord, the next one on another root."""
    following: list[Chord | None] = [None] * len(entries)
    for index in range(len(entries) - 2, -1, -1):
        chord = entries[index + 1].chord
        same_root = chord.root_pc == entries[index].chord.root_pc
        following[index] = following[index + 1] if same_root else chord
    return following


def _spellings(piece: Piece, times: Floats) -> list[dict[int, int]]:
    """For each stretch, how the score spells the pitch classes that are struck in it."""
    spellings: list[dict[int, int]] = [{} for _ in times[1:]]
    if piece.spelled:
        notes = piece.notes[::-1]  # so that the first of each prevails
        stretch = np.searchsorted(times[1:-1], notes["onset"] + 1e-3, "right")
        columns = stretch, notes["pitch"] % 12, notes["tpc"]
        for index, pitch_class, tpc in zip(*(c.tolist() for c in columns), strict=True):
            spellings[index][pitch_class] = tpc
    return spellings


def _symbol(entry: _Entry, reading: Reading, spelling: dict[int, int]) -> str:
    """As a lead sheet would have it, where an augmented sixth is the seventh it sounds like."""
    chord = entry.chord
    root, bass = entry.key.tpc + reading.root, entry.key.tpc + reading.bass
    suffix = CHORD_QUALITIES[chord.quality].suffix
    if chord.position == SIX_FOUR:  # the tonic triad, a fifth below
        root, suffix = root - 1, "m" * reading.minor_six_four
    elif chord.quality == "augmented sixth":
        to_flat_sixth, suffix = (-6, "7b5") if chord.variant == "Fr" else (-10, suffix)
        root += to_flat_sixth
    respelled = spelling.get(7 * root % 12, root) - root

    def name(tpc: int) -> str:
        tpc += respelled
        return tpc_name(tpc if tpc in _SIMPLE_SPELLINGS else (tpc + 4) % 12 - 4)

    return name(root) + suffix + ("" if bass == root else "/" + name(bass))
