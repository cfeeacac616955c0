"""Cutting a piece into steps of about a beat, the unit in which keys are followed.

The step is chosen from the notes and the times of the barlines alone. So doubling every note
value changes nothing, and a file gives the same steps as its notes typed in as arrays.
"""

from typing import NamedTuple

import numpy as np

from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

_EARLY = 0.1  # a player may be this share of a step ahead of the beat
LEGATO = 0.15  # and may hold a note this long into the next
_PHASES = 24  # places within a step at which the beat is looked for


class Sounds(NamedTuple):
    """The notes that have a length, in order of onset."""

    onset: Floats
    end: Floats
    pitch: Ints
    tpc: Ints | None  # None where the spelling is unknown
    barlines: Floats | None  # None where the metre is unknown


class Steps(NamedTuple):
    """Step i lasts from ``edges[i]`` to ``edges[i + 1]``, and some note starts at its start."""

    edges: Floats
    unit: float  # the usual length; long notes and rests make a step longer
    of_note: Ints  # the step in which each note starts
    downbeat: Bools | None  # None without barlines that fit the notes


def sounds_of(piece: Piece) -> Sounds:
    """All that key finding reads of a piece."""
    piece.require_notes()
    notes = piece.notes[piece.notes["duration"] > 0]
    # Not `piece.timing`, whose grid for performances only a MIDI file can have.
    onset = snap(notes["onset"])
    end = snap(notes["onset"] + notes["duration"])
    end = np.where(end > onset, end, onset + np.maximum(notes["duration"], 1e-6))
    return Sounds(
        onset,
        end,
        notes["pitch"].astype(np.intp),
        notes["tpc"].astype(np.intp) if piece.spelled else None,
        snap(piece.bars["start"]) if piece.metred else None,
    )


def cut_into_steps(sounds: Sounds, stretch: float = 1.0) -> Steps:
    """Steps for these notes: never more than there are onsets. Training varies `stretch`."""
    onset = sounds.onset
    wanted = stretch * _step_length(sounds)
    weight = np.minimum(sounds.end - onset, 2 * wanted)
    bar, into_bar = _places_in_bars(sounds, wanted)

    def best_phase(length: float) -> tuple[float, float]:
        """Where beats of this length fall, and the weight of the notes that start on them."""
        place = np.rint(into_bar * (_PHASES / length)).astype(np.int64) % _PHASES
        on_beat = np.bincount(place, weight, _PHASES)
        best = int(on_beat.argmax()) if bar is None else 0
        return best / _PHASES, float(on_beat[best])

    dotted = 1.5 * _power_of_two(wanted / 1.5)
    compound = best_phase(dotted)[1] > 1.05 * best_phase(dotted / 1.5)[1]
    unit = dotted if compound else _power_of_two(wanted)
    cell = np.floor(into_bar / unit + (_EARLY - best_phase(unit)[0]))
    opens = np.ones(len(onset), bool)
    opens[1:] = cell[1:] != cell[:-1]
    if bar is not None:
        opens[1:] |= bar[1:] != bar[:-1]
    return Steps(
        np.append(onset[opens], sounds.end.max()),
        unit,
        np.cumsum(opens) - 1,
        None if bar is None else into_bar[opens] < _EARLY * unit,
    )


def sounding_time(sounds: Sounds, steps: Steps) -> Floats:
    """For each step, how long each pitch class sounds in it: ``(steps, 12)``."""
    edges, first, pc = steps.edges, steps.of_note, sounds.pitch % 12
    last = np.searchsorted(edges, sounds.end) - 1
    count = len(edges) - 1

    def total(step: Ints, amount: Floats | None = None) -> Floats | Ints:
        return np.bincount(12 * step + pc, amount, 12 * count).reshape(count, 12)

    # A note fills every step from its first to just before its last; then both ends are mended.
    time = np.cumsum(total(first) - total(last), axis=0) * np.diff(edges)[:, None]
    time += total(last, sounds.end - edges[last]) - total(first, sounds.onset - edges[first])
    sounding: Floats = np.maximum(time, 0)
    return sounding


def last_chord(sounds: Sounds, steps: Steps) -> Ints:
    """The pitches that sound at the last onset; in a melody, its last note."""
    held = sounds.end > sounds.onset[-1] + LEGATO * steps.unit
    pitches: Ints = sounds.pitch[held | (sounds.onset > sounds.onset[-1] - _EARLY * steps.unit)]
    return pitches


def _step_length(sounds: Sounds) -> float:
    """One chord to a step in short or thick music, up to a few notes in running lines."""
    gaps = np.diff(sounds.onset)
    gaps = np.sort(gaps[gaps > 0])
    if not len(gaps):
        return float((sounds.end - sounds.onset).max())
    gaps = np.minimum(gaps, gaps[(len(gaps) - 1) * 9 // 10])  # long silences do not count
    # Weighing gaps by their length hides the tiny ones within a chord that is played by hand.
    time = float(gaps.sum())
    pulse = float(np.exp(gaps @ np.log(gaps) / time))
    pulses = time / pulse + 1
    return pulse * max(1.0, min(pulses / 20, 5 * pulses / len(sounds.onset), 2.6))


def _places_in_bars(sounds: Sounds, step: float) -> tuple[Ints | None, Floats]:
    """The bar of each note and the time since its barline, unless the bars ignore the notes."""
    onset, barlines = sounds.onset, sounds.barlines
    if barlines is not None:
        bar = np.maximum(np.searchsorted(barlines, onset + _EARLY * step / 2, "right") - 1, 0)
        into_bar = onset - barlines[bar]
        entered = into_bar[1:][bar[1:] != bar[:-1]]
        long_enough = onset[-1] - onset[0] > 1.2 * step * (len(entered) - 1)
        if long_enough and 2 * np.count_nonzero(entered < _EARLY * step / 2) > len(entered):
            return bar, into_bar
    return None, onset - onset[0]


def _power_of_two(length: float) -> float:
    return float(2.0 ** np.floor(np.log2(length) + 0.5))
