"""From the network's probabilities for each frame to chords and cadences, still without a key."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from m21nets.harmony.network import ChordPrediction, predict_chords
from m21nets.harmony.numerals import Chord
from m21nets.keys.chords import CADENCES, CHORD_QUALITIES, POSITIONS, QUALITY_NAMES, SIX_FOUR
from m21nets.keys.methods.network import prediction_of
from m21nets.keys.model import Prediction, shipped_model
from m21nets.keys.network import TINY
from m21nets.keys.steps import Steps, sounding_time
from m21nets.numeric.arrays import Floats, Ints, sorted_distinct
from m21nets.numeric.paths import best_path, run_means
from m21nets.score.piece import Piece

# A change costs so much for each nat of surprise, against steps of time in the right chord.
_CHORD_COST, _POSITION_COST = 0.1, 0.4
_LONGEST_FRAME = 2  # units; a longer note or rest weighs no more
_FRENCH_TONE, _GERMAN_TONE = 8, 9  # semitones above the raised fourth
_FOURTH_TONE_SHARE = 0.05  # of the sound of an augmented sixth; with less, it is the Italian one
_CONSONANT_TRIADS = _MAJOR, _MINOR = QUALITY_NAMES.index("major"), QUALITY_NAMES.index("minor")
_SECOND_INVERSION = POSITIONS.index("second inversion")
_POSSIBLE = np.array(
    [
        [position < len(quality.fifths) for position in range(len(POSITIONS))]
        for quality in CHORD_QUALITIES.values()
    ]
)
_POSSIBLE[_MAJOR, SIX_FOUR] = True

# For each of CADENCES: what turns the evidence at a peak into a calibrated probability, and the
# threshold at which its F1 is best.
_CALIBRATION = np.array([0.9, 0.65, 0.85, 0.9])
_LEAST_PROBABILITY = np.array([0.48, 0.23, 0.265, 0.2])
_FAINT = 0.04  # a frame that is less likely to hold a cadence is no peak
_REACH = 1.5  # steps on either side of a peak whose evidence is for the same cadence
_FERMATA_ODDS = 20.0  # a fermata ends a phrase, which the network cannot see


class Arrival(NamedTuple):
    """A cadence that has no chord or key yet."""

    time: float
    kind: str
    probability: float


class Decoded(NamedTuple):
    """The chords of a piece, and its cadences."""

    starts: Floats
    chords: list[Chord]
    probabilities: Floats  # of each chord's root and quality
    tonicized_pc: Ints  # the tonic to which each chord points
    arrivals: list[Arrival]  # the likeliest first
    unit: float  # the usual length of a step


def decoded(piece: Piece) -> Decoded:
    """The chords of a piece, which are found once and kept with it."""
    return piece.cached(_predict_and_decode)


def _predict_and_decode(piece: Piece) -> Decoded:
    keys = prediction_of(piece, needs_state=True)
    fermatas = [fermata.time for fermata in piece.notation.fermatas]
    return decode(keys, predict_chords(shipped_model().chord_layers, keys), fermatas)


def decode(keys: Prediction, predicted: ChordPrediction, fermatas: Sequence[float] = ()) -> Decoded:
    """The chords that are expected to be right for longest, with few needless changes."""
    frames = predicted.frames
    index = np.arange(len(predicted.change))
    lengths = np.diff(frames.edges)
    weights = np.minimum(lengths / frames.unit, _LONGEST_FRAME)[:, None]
    surprise = -np.log(predicted.change + TINY)

    by_chord = predicted.chord.reshape(len(index), -1)
    chord = best_path(by_chord * weights, _CHORD_COST * surprise)
    quality, root = np.divmod(chord, 12)
    new_chord = np.diff(chord, prepend=-1) != 0
    by_position = np.where(
        _POSSIBLE[quality], predicted.position[index, :, root] * weights, -np.inf
    )
    position = best_path(by_position, _POSITION_COST * surprise * ~new_chord)
    probability = by_chord[index, chord]
    chord, position = _joining_six_fours(chord, position)
    quality, root = np.divmod(chord, 12)

    firsts = np.flatnonzero(np.diff(chord, prepend=-1) | np.diff(position, prepend=-1))
    root_pcs = (root[firsts] + keys.shift) % 12
    names = [QUALITY_NAMES[each] for each in quality[firsts].tolist()]
    chords = list(map(Chord, root_pcs.tolist(), names, position[firsts].tolist(), strict=True))
    if "augmented sixth" in names:
        sounding = np.add.reduceat(sounding_time(keys.sounds, frames), firsts)
        chords = list(
            map(_with_variant, chords, np.roll(sounding, keys.shift, axis=1), strict=True)
        )
    step = keys.steps.of_note[frames.first_notes[firsts]]
    return Decoded(
        frames.edges[firsts],
        chords,
        run_means(probability, lengths, firsts),
        (keys.keys.tonicized[step].sum(axis=1).argmax(axis=1) + keys.shift) % 12,
        list(_arrivals(frames, predicted.cadence, fermatas)),
        frames.unit,
    )


def _joining_six_fours(chord: Ints, position: Ints) -> tuple[Ints, Ints]:
    """A six-four chord is cadential throughout, if it is in any of its frames."""
    cadential = position == SIX_FOUR
    inverted = (position == _SECOND_INVERSION) & np.isin(chord // 12, _CONSONANT_TRIADS)
    bass = np.select([cadential, inverted], [chord % 12, (chord + 7) % 12], -1)
    run = np.cumsum(np.diff(bass, prepend=-1) != 0)
    joined = np.isin(run, run[cadential])
    return np.where(joined, 12 * _MAJOR + bass, chord), np.where(joined, SIX_FOUR, position)


def _arrivals(frames: Steps, cadence: Floats, fermatas: Sequence[float]) -> Iterator[Arrival]:
    """Each peak takes the evidence around it, and is a cadence if that is enough."""
    times, evidence = frames.edges[:-1], cadence.astype(np.float64)
    held = sorted_distinct(np.searchsorted(times[1:], fermatas, "right"))
    no_cadence = 1 - evidence[held].sum(axis=1, keepdims=True)
    evidence[held] /= 1 - no_cadence + no_cadence / _FERMATA_ODDS
    totals, reach = evidence.sum(axis=1), _REACH * frames.unit
    peaks = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals > _FAINT)]
    firsts = times.searchsorted(times[peaks] - reach)
    stops = times.searchsorted(times[peaks] + reach, "right")
    for peak, first, stop in zip(peaks.tolist(), firsts.tolist(), stops.tolist(), strict=True):
        if not evidence[peak].any():  # a higher peak has taken it
            continue
        nearby = evidence[first:stop].sum(axis=0)
        evidence[first:stop] = 0
        nearby *= _CALIBRATION / max(nearby.sum(), 1)
        kind = int((nearby / _LEAST_PROBABILITY).argmax())
        if nearby[kind] >= _LEAST_PROBABILITY[kind]:
            yield Arrival(float(times[peak]), CADENCES[kind], float(nearby[kind]))


def _with_variant(chord: Chord, sounding: Floats) -> Chord:
    """An augmented sixth is German, French or Italian by its fourth tone."""
    if chord.quality != "augmented sixth":
        return chord
    french, german = (
        sounding[(chord.root_pc + tone) % 12] for tone in (_FRENCH_TONE, _GERMAN_TONE)
    )
    if max(french, german) < _FOURTH_TONE_SHARE * sounding.sum() and chord.position < 3:
        return chord._replace(variant="It")
    return chord._replace(variant="Fr" if french > german else "Ger")
