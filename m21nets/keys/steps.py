"""Cutting a piece into steps of about a beat for keys, and into shorter frames for chords.

The step is chosen from the notes and the times of the barlines alone. So doubling every note
value changes nothing, and a file gives the same steps as its notes typed in as arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from m21nets.keys.lead_sheets import written_chords
from m21nets.numeric.arrays import Floats, Ints
from m21nets.score.metre import weighted_pulse
from m21nets.score.piece import Piece
from m21nets.score.timing import snap

_EARLY = 0.1  # a player may be this share of a step ahead of the beat
LEGATO = 0.15  # and may hold a note this long into the next
_PHASES = 24  # places within a step at which the beat is looked for
_SPREAD = 0.09  # in a performance, notes closer than this share of a step are struck together
_WIDEST_CHORD = 0.3  # but a chord is spread over no more than this
_COMPOUND_LEAD = 1.05  # how much better dotted beats must fit than simple ones
_FEWEST_STEPS = 20  # a piece with fewer pulses gets a step for each
_NOTES_PER_STEP, _MOST_PULSES_PER_STEP = 5, 2.6


class Sounds(NamedTuple):
    """The notes that have a length, in order of onset."""

    onset: Floats
    end: Floats
    pitch: Ints
    tpc: Ints | None  # None where the spelling is unknown
    barlines: Floats | None  # None where the metre is unknown
    performed: bool = False  # whether the times are a player's


class Steps(NamedTuple):
    """Step i lasts from ``edges[i]`` to ``edges[i + 1]``, and some note starts at its start."""

    edges: Floats
    unit: float  # the usual length; long notes and rests make a step longer
    of_note: Ints  # the step in which each note starts
    beats: Floats  # for each note: units since its barline, or since some early beat
    bar: Ints | None  # for each note; None without barlines that fit the notes
    compound: bool  # whether the unit divides into three

    @property
    def first_notes(self) -> Ints:
        """The note that opens each step."""
        return np.searchsorted(self.of_note, np.arange(len(self.edges) - 1))


def sounds_of(piece: Piece) -> Sounds:
    """All that key finding reads of a piece: its notes, and its chord symbols played out."""
    piece.require_notes()
    notes = piece.notes[piece.notes["duration"] > 0]
    # Not `piece.timing`, whose grid for performances only a MIDI file can have.
    onset = snap(notes["onset"])
    end = snap(notes["onset"] + notes["duration"])
    end = np.where(end > onset, end, onset + np.maximum(notes["duration"], 1e-6))
    sounds = Sounds(
        onset,
        end,
        notes["pitch"].astype(np.intp),
        notes["tpc"].astype(np.intp) if piece.spelled else None,
        snap(piece.bars["start"]) if piece.metred else None,
        piece.performed,
    )
    chords = [(chord.start, chord.end, chord.tones) for chord in written_chords(piece)]
    return with_block_chords(sounds, chords)


def with_block_chords(
    sounds: Sounds, chords: Sequence[tuple[float, float, Sequence[int]]]
) -> Sounds:
    """The notes over some chords, each a start, an end and its spelled tones with the bass first.

    The chords lie in the octave below the lowest note, and their basses in the one below that.
    """
    rows = [
        (start, end, tpc, index == 0)
        for start, end, tones in chords
        for index, tpc in enumerate(tones)
    ]
    if not rows:
        return sounds
    start, end, tpc, is_bass = map(np.array, zip(*rows, strict=True))
    floor = sounds.pitch.min() - 12 - 12 * is_bass
    onset = np.append(sounds.onset, start)
    pitch = np.append(sounds.pitch, floor + (7 * tpc - floor) % 12)
    order = np.lexsort((pitch, onset))
    return sounds._replace(
        onset=onset[order],
        end=np.append(sounds.end, end)[order],
        pitch=pitch[order],
        tpc=None if sounds.tpc is None else np.append(sounds.tpc, tpc)[order],
    )


def cut_into_steps(sounds: Sounds, stretch: float = 1.0) -> Steps:
    """Steps for these notes: never more than there are onsets. Training varies `stretch`."""
    wanted = stretch * _step_length(sounds)
    onset = _chord_onsets(sounds.onset, wanted) if sounds.performed else sounds.onset
    weight = np.minimum(sounds.end - sounds.onset, 2 * wanted)
    bar, into_bar = _places_in_bars(onset, sounds.barlines, wanted)

    def best_phase(length: float) -> tuple[float, float]:
        """Where beats of this length fall, and the weight of the notes that start on them."""
        place = np.rint(into_bar * (_PHASES / length)).astype(np.int64) % _PHASES
        on_beat = np.bincount(place, weight, _PHASES)
        best = int(on_beat.argmax()) if bar is None else 0
        return best / _PHASES, float(on_beat[best])

    dotted = 1.5 * _power_of_two(wanted / 1.5)
    compound = best_phase(dotted)[1] > _COMPOUND_LEAD * best_phase(dotted / 1.5)[1]
    unit = dotted if compound else _power_of_two(wanted)
    beats = into_bar / unit - best_phase(unit)[0]
    edges, of_note = _cut(sounds, np.floor(beats + _EARLY), bar)
    return Steps(edges, unit, of_note, beats, bar, compound)


def cut_into_frames(sounds: Sounds, steps: Steps) -> Steps:
    """The steps cut again wherever a note starts, into three or four parts at most."""
    parts = 3 if steps.compound else 4
    edges, of_note = _cut(sounds, np.floor((steps.beats + _EARLY) * parts), steps.of_note)
    return steps._replace(edges=edges, of_note=of_note)


def _cut(sounds: Sounds, cell: Floats, group: Ints | None) -> tuple[Floats, Ints]:
    """Edges wherever the notes enter another cell or group, and the stretch of each note."""
    opens = np.ones(len(cell), bool)
    opens[1:] = cell[1:] != cell[:-1]
    if group is not None:
        opens[1:] |= group[1:] != group[:-1]
    return np.append(sounds.onset[opens], sounds.end.max()), np.cumsum(opens) - 1


def _chord_onsets(onset: Floats, step: float) -> Floats:
    """The same onset for all the notes of a chord that a player has spread."""
    leads = np.diff(onset, prepend=-np.inf) > _SPREAD * step
    of_chord = onset[leads][np.cumsum(leads) - 1]
    return np.where(onset - of_chord < _WIDEST_CHORD * step, of_chord, onset)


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
    if sounds.onset[0] == sounds.onset[-1]:
        return float((sounds.end - sounds.onset).max())
    pulse, pulses = weighted_pulse(sounds.onset)
    for_density = _NOTES_PER_STEP * pulses / len(sounds.onset)
    return pulse * max(1.0, min(pulses / _FEWEST_STEPS, for_density, _MOST_PULSES_PER_STEP))


def _places_in_bars(
    onset: Floats, barlines: Floats | None, step: float
) -> tuple[Ints | None, Floats]:
    """The bar of each note and the time since its barline, unless the bars ignore the notes."""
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
