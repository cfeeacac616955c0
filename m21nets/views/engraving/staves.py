"""Sharing the notes of a piece among staves, bars and layers."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from m21nets.score.arrays import Ints
from m21nets.score.piece import Piece
from m21nets.score.voices import is_performed
from m21nets.views.engraving.rhythm import QUARTER, Chord, to_ticks

_MIDDLE_C = 60
_CLEFS_BY_NAME = {"tenor": "tenor", "viola": "alto"}
_MOST_LAYERS = 4


@dataclass
class Staff:
    """For each bar: its clef, its layers from the top down, and its grace notes."""

    part: int
    clefs: list[str]
    layers: list[list[list[Chord]]]
    graces: list[list[Chord]]


def note_times(piece: Piece) -> tuple[Ints, Ints]:
    """Starts and ends in ticks. A player's times go to the nearest sixteenth note."""
    onset, end = piece.timing
    if is_performed(piece) and not piece.quantize:
        onset, end = np.rint(4 * onset) / 4, np.rint(4 * end) / 4
    starts, ends = to_ticks(onset), to_ticks(end)
    vanished = (ends <= starts) & (piece.notes["duration"] > 0)
    return starts, np.where(vanished, starts + QUARTER // 4, ends)


def staves_of(piece: Piece, barlines: Sequence[int]) -> list[Staff]:
    """A staff for each part, or two if it has chords on both sides of middle C."""
    notes, (starts, ends) = piece.notes, note_times(piece)
    pitches, plain = notes["pitch"].tolist(), is_performed(piece)
    staves = []
    for part in np.unique(notes["part"]).tolist():
        for rows in _hands(piece, np.flatnonzero(notes["part"] == part), starts):
            voices = notes["voice"][rows].tolist()
            spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
            grouped = defaultdict(list)
            for row, span, voice in zip(rows.tolist(), spans, voices, strict=True):
                grouped[*span, voice].append(row)
            chords = [(Chord(s, e, tuple(held)), v) for (s, e, v), held in sorted(grouped.items())]
            sounding = [(chord, voice) for chord, voice in chords if chord.start < chord.end]
            if plain:
                sounding = [(chord, 0) for chord in _one_layer([c for c, _ in sounding])]
            layers = [_layers(bar, pitches) for bar in _by_bar(sounding, barlines)]
            graces = _by_bar([pair for pair in chords if pair[0].start == pair[0].end], barlines)
            clefs = _clefs(piece.parts[part], notes["pitch"][rows], layers, pitches)
            staves.append(Staff(part, clefs, layers, [[c for c, _ in bar] for bar in graces]))
    return staves


def _hands(piece: Piece, rows: Ints, starts: Ints) -> list[Ints]:
    pitch = piece.notes["pitch"][rows]
    low, high = np.sort(pitch)[[len(rows) // 10, len(rows) * 9 // 10]]
    has_chords = np.count_nonzero(np.diff(starts[rows]) == 0) > len(rows) / 20
    if has_chords and low < _MIDDLE_C - 7 and high > _MIDDLE_C + 6:
        return [rows[pitch >= _MIDDLE_C], rows[pitch < _MIDDLE_C]]
    return [rows]


def _one_layer(chords: Sequence[Chord]) -> Iterator[Chord]:
    """Notes struck together as one chord, held until the next unless a real rest lies between."""
    struck = defaultdict(list)
    for chord in chords:
        struck[chord.start].append(chord)
    for start, following in zip(struck, [*list(struck)[1:], None], strict=False):
        end = max(chord.end for chord in struck[start])
        if following is not None and following - end < QUARTER // 2:
            end = following
        yield Chord(start, end, tuple(row for chord in struck[start] for row in chord.rows))


def _by_bar(
    chords: Sequence[tuple[Chord, int]], barlines: Sequence[int]
) -> list[list[tuple[Chord, int]]]:
    """Chords with their voices, cut at the barlines."""
    bars: list[list[tuple[Chord, int]]] = [[] for _ in barlines[1:]]
    for (start, end, rows), voice in chords:
        first = min(bisect_right(barlines, start), len(bars)) - 1
        for bar in range(first, max(bisect_left(barlines, end), first + 1)):
            cut = Chord(max(start, barlines[bar]), min(end, barlines[bar + 1]), rows)
            bars[bar].append((cut, voice))
    return bars


def _layers(chords: Sequence[tuple[Chord, int]], pitches: Sequence[int]) -> list[list[Chord]]:
    """Each chord joins the layer that is free, in its voice, and nearest in pitch."""
    layers: list[tuple[int, list[Chord]]] = []
    for chord, voice in chords:
        free = [layer for own, layer in layers if own == voice and layer[-1].end <= chord.start]
        if free:
            top = pitches[chord.rows[-1]]
            min(free, key=lambda layer: abs(pitches[layer[-1].rows[-1]] - top)).append(chord)
        else:
            layers.append((voice, [chord]))
    if len(layers) > _MOST_LAYERS:
        return [list(_one_layer([chord for chord, _ in chords]))]
    return sorted((layer for _, layer in layers), key=lambda layer: -_height([layer], pitches))


def _clefs(
    name: str, own: Ints, bars: Sequence[list[list[Chord]]], pitches: Sequence[int]
) -> list[str]:
    """The part's usual clef, which gives way in bars that lie far outside it."""
    usual = "treble" if np.sort(own)[len(own) // 2] >= _MIDDLE_C else "bass"
    usual = _CLEFS_BY_NAME.get(name.strip().lower(), usual)
    clefs, clef = [], usual
    for layers in bars:
        if layers:
            above = _height(layers, pitches) - _MIDDLE_C
            if usual == "treble":
                clef = "bass" if above < (-5 if clef == usual else 0) else usual
            elif usual == "bass":
                clef = "treble" if above > (5 if clef == usual else 0) else usual
        clefs.append(clef)
    return clefs


def _height(layers: Sequence[Sequence[Chord]], pitches: Sequence[int]) -> float:
    return fmean(pitches[row] for layer in layers for chord in layer for row in chord.rows)
