"""Cadences: the peaks of the network's probabilities, each on the chord at which it arrives."""

from collections.abc import Sequence

import numpy as np

from m21nets.harmony.decoding import Decoded, decoded
from m21nets.harmony.numerals import TONIC_QUALITIES
from m21nets.harmony.results import Cadence, Harmony
from m21nets.keys.chords import CADENCES, CHORD_QUALITIES
from m21nets.numeric.arrays import Floats
from m21nets.score.key import Key
from m21nets.score.piece import Piece

_LEAST_PROBABILITY = {"PAC": 0.35, "IAC": 0.3, "HC": 0.27, "DC": 0.25}
_REACH = 1.0  # steps by which the evidence for a cadence may miss the start of its chord
_FERMATA_ODDS = 8.0  # a fermata ends a phrase, which the network cannot see


def find_cadences(piece: Piece, harmonies: Sequence[Harmony]) -> list[Cadence]:
    """The cadences in order, each on one of the harmonies."""
    chords = decoded(piece)
    starts = np.array([harmony.start for harmony in harmonies])
    evidence = _evidence_by_chord(chords, starts)
    for fermata in {np.searchsorted(starts[1:], f.time, "right") for f in piece.notation.fermatas}:
        raised = _FERMATA_ODDS * evidence[fermata]
        evidence[fermata] = raised / (1 - evidence[fermata].sum() + raised.sum())

    margins = evidence / [_LEAST_PROBABILITY[kind] for kind in CADENCES]
    cadences = []
    for index in np.flatnonzero(margins.max(axis=1) >= 1).tolist():
        column, goal = int(margins[index].argmax()), harmonies[index]
        if index and (key := _key(CADENCES[column], goal)):
            probability = float(evidence[index, column])
            place = goal.start, goal.bar, goal.beat
            cadences.append(
                Cadence(*place, CADENCES[column], key, probability, goal.seconds, goal.metred)
            )
    return cadences


def _evidence_by_chord(chords: Decoded, starts: Floats) -> Floats:
    """For each chord, the probability of each kind of cadence on it."""
    chord = np.searchsorted(starts[1:], chords.frame_starts, "right")
    evidence = np.zeros((len(starts), len(CADENCES)))
    np.add.at(evidence, chord, chords.cadence)
    return evidence / np.maximum(evidence.sum(axis=1, keepdims=True), 1)


def _key(kind: str, goal: Harmony) -> Key | None:
    """The key in which a chord is the goal of this kind of cadence, if it can be."""
    if kind == "DC":
        return goal.key
    third = CHORD_QUALITIES[goal.quality].semitones[1]
    if goal.quality not in TONIC_QUALITIES:
        return None
    if kind == "HC" and third == 3:
        return None
    tonic_pc = (goal.root_pc - 7 * (kind == "HC")) % 12
    if tonic_pc == goal.key.tonic_pc:
        return goal.key
    tpc = goal.key.tpc + (7 * (tonic_pc - goal.key.tonic_pc) + 5) % 12 - 5
    if kind == "HC":
        third = 3 if goal.key.sharps + 1 < tpc else 4  # as the triad on that degree has it
    return Key(tpc, "minor" if third == 3 else "major")
