"""The subject of a fugue: a voice that opens alone, and that the next voice to enter imitates.

Analysts count only the complete entries of a subject, and end it where it comes to rest, so it has
networks of its own for both decisions.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from m21nets.motifs.candidates import Candidates
from m21nets.motifs.comparing import inversion_sign
from m21nets.motifs.matching import find_occurrences
from m21nets.motifs.melodies import Melodies
from m21nets.motifs.patterns import Pattern
from m21nets.motifs.results import SUBJECT
from m21nets.motifs.salience import Salience
from m21nets.motifs.scanning import Scanner
from m21nets.motifs.seeds import LONGEST, Seeds
from m21nets.numeric.arrays import Bools, Floats, Ints
from m21nets.numeric.perceptron import Features, Networks
from m21nets.score.intervals import at_fourth_or_fifth
from m21nets.sequences.suffixes import gram_groups

_SHORTEST = 4  # notes
_SHORTEST_SOLO, _LONGEST_SOLO = 3, 2 * LONGEST
_LENGTHS_TRIED = 10
# How far a subject may outlast the entry of the answer: in notes, and as a share of the solo.
# What goes on longer, however regularly, is a countersubject.
_OVERLAP, _MOST_OVERLAP = 10, 0.7
_STRONG_BEAT_WEIGHT = 3  # beside the log-odds that a note ends a motif
_TONIC_OR_THIRD, _TONIC_TRIAD = (0, 3, 4), (0, 3, 4, 7)  # semitones above the tonic
_LEAST_ANSWER = 0.5  # the share of its intervals that an answer at the fourth or fifth keeps
# Any piece may pass a figure from hand to hand at the octave, so this must be long and strict.
_SHORTEST_AT_OCTAVE, _LEAST_AT_OCTAVE = 7, 0.85
# A fugue after other music is first recognised by a few intervals, from one of its first notes.
_HEAD, _INTERVALS_COMPARED = 5, 3
_LATER_OPENINGS_TRIED = 3
_FEWEST_ENTRIES = 6
_THE_END = 0.95  # of the progress through a piece


class Opening(NamedTuple):
    """A voice that begins a piece, or a part of it, alone."""

    place: int
    notes: int  # before the second voice enters
    follower: int  # the place at which it does
    tonic: int  # the pitch class of the last bass note


def find_subject(scanner: Scanner, piece: int, networks: Networks) -> Pattern | None:
    """The subject, if a piece opens in imitation, or if a fugue begins further on in it."""
    melodies = scanner.melodies
    opening = solo_opening(melodies, piece)
    if opening and (subject := _subject_of(scanner, opening, networks)):
        return subject
    for opening in islice(_later_openings(melodies, piece), _LATER_OPENINGS_TRIED):
        subject = _subject_of(scanner, opening, networks)
        if subject and _is_exposition(melodies, opening, subject):
            return subject
    return None


def _subject_of(scanner: Scanner, opening: Opening, networks: Networks) -> Pattern | None:
    melodies = scanner.melodies
    readings = subject_readings(scanner, opening, networks)
    answered = _answered(melodies, opening, readings)
    if not answered.any():
        return None
    log_odds = networks["endings"](ending_features(melodies, scanner.salience, opening, readings))
    best = readings.only(int(np.where(answered, log_odds, -np.inf).argmax()))
    if not _is_imitation(melodies, opening, best):
        return None
    return best.pattern(0, score=1)._replace(role=SUBJECT)


def solo_opening(melodies: Melodies, piece: int) -> Opening | None:
    """How a piece opens, if one voice has a few notes to itself before another enters."""
    onset = melodies.onset
    places = np.arange(*melodies.piece.searchsorted([piece, piece + 1]))
    entries = places[melodies.preceding[places] == 0]
    first = int(entries[onset[entries].argmin()])
    others = entries[melodies.tone[entries] != melodies.tone[first]]  # a doubling is no new voice
    if not len(others):
        return None
    second = int(others[onset[others].argmin()])
    notes = int(onset[first : first + melodies.remaining[first]].searchsorted(onset[second]))
    if not _SHORTEST_SOLO <= notes <= _LONGEST_SOLO or melodies.remaining[first] < _SHORTEST:
        return None
    return Opening(first, notes, second, _final_bass(melodies, places))


def _final_bass(melodies: Melodies, places: Ints) -> int:
    onset = melodies.onset[places]
    last_chord = places[onset + melodies.duration[places] >= onset.max()]
    return int(melodies.pitch[last_chord].min()) % 12


def _later_openings(melodies: Melodies, piece: int) -> Iterator[Opening]:
    """Solos within a piece whose first notes the next voice takes up at the fourth or fifth."""
    places = np.arange(*melodies.piece.searchsorted([piece, piece + 1]))
    if melodies.line[places[0]] == melodies.line[places[-1]]:
        return
    # In order of time, a solo is a run of notes that sound alone and follow each other in a line.
    places = places[np.argsort(melodies.onset[places], kind="stable")]
    alone = (melodies.above + melodies.below + melodies.simultaneous)[places] == 0
    goes_on = alone[:-1] & alone[1:] & (places[1:] == places[:-1] + 1)
    first, last = np.flatnonzero(np.diff(goes_on, prepend=False, append=False)).reshape(-1, 2).T
    notes = last - first + 1
    suitable = (first > 0) & (notes >= _SHORTEST) & (notes <= _LONGEST_SOLO)
    if not suitable.any():
        return
    figure = gram_groups(melodies.figures, _INTERVALS_COMPARED)

    def takes_up(leader: int, follower: int) -> bool:
        offsets = np.arange(min(_HEAD, melodies.remaining[leader], melodies.remaining[follower]))
        here, there = leader + offsets, follower + offsets
        shifts = melodies.pitch[there] - melodies.pitch[here]
        return bool(((figure[here] == figure[there]) & at_fourth_or_fifth(shifts)).any())

    for start, stop in zip(first[suitable].tolist(), (last[suitable] + 1).tolist(), strict=True):
        leader = int(places[start])
        for follower in places[stop : stop + 2].tolist():  # either of the two voices
            if takes_up(leader, follower):
                yield Opening(leader, stop - start, follower, _final_bass(melodies, places))


def _is_exposition(melodies: Melodies, opening: Opening, subject: Pattern) -> bool:
    """Whether a theme is new at an opening, enters voice after voice, and is then kept up."""
    entries = subject.occurrences
    # Keyboard scores use one notated voice for several, so the voices are counted as they sound.
    others = [np.median(melodies.above[entry] + melodies.below[entry]) for entry in entries[:3]]
    voices_add_up = others == [0, 1, 2]
    # The music may break off before there are many entries.
    reaches_the_end = melodies.progress[entries[-1][-1]] > _THE_END
    kept_up = len(entries) >= _FEWEST_ENTRIES or reaches_the_end
    return bool(entries[0][0] == opening.place and voices_add_up and kept_up)


def subject_readings(scanner: Scanner, opening: Opening, networks: Networks) -> Candidates:
    """The subject and its entries, at the few lengths that end on a likely last note."""
    melodies = scanner.melodies
    shortest = max(_SHORTEST, min(opening.notes // 2, LONGEST - _OVERLAP))
    longest = min(opening.notes + _OVERLAP, LONGEST, int(melodies.remaining[opening.place]))
    lengths = np.arange(shortest, longest + 1)
    overlap = _overlap(melodies, opening, opening.place + lengths - 1)
    lengths = lengths[(overlap < _MOST_OVERLAP) | (lengths == shortest)]
    last = opening.place + lengths - 1
    closure = _STRONG_BEAT_WEIGHT * melodies.strength[last] + scanner.salience.ends[last]
    distance_from_answer = np.abs(np.log2(lengths / opening.notes))
    likeliest = np.argsort(distance_from_answer - closure, kind="stable")[:_LENGTHS_TRIED]
    lengths = np.sort(lengths[likeliest])
    seeds = Seeds(np.full(len(lengths), opening.place), lengths)
    return find_occurrences(scanner, seeds, networks, subject=True)


def _overlap(melodies: Melodies, opening: Opening, last: Ints) -> Floats:
    """How long after the entry of the answer some notes begin, as a share of the solo."""
    start, answer = melodies.onset[[opening.place, opening.follower]]
    overlap: Floats = (melodies.onset[last] - answer) / (answer - start)
    return overlap


def _answered(melodies: Melodies, opening: Opening, readings: Candidates) -> Bools:
    """Whether each reading sounds again as the second voice enters."""
    seed, _, first, last = readings.matches
    time = melodies.onset[opening.follower]
    sounding = (melodies.onset[first] <= time) & (time <= melodies.onset[last])
    # Where voices were separated, the answer may have been joined to the line of the subject.
    same_piece = melodies.piece[first] == melodies.piece[opening.place]
    later = melodies.tone[first] != melodies.tone[opening.place]
    return np.bincount(seed, sounding & same_piece & later) > 0


def _is_imitation(melodies: Melodies, opening: Opening, subject: Candidates) -> bool:
    """Whether the second voice answers the first, and does not just join in over an ostinato."""
    _, _, first, last = subject.matches
    later = np.flatnonzero(melodies.tone[first] != melodies.tone[opening.place])
    answer = later[melodies.onset[first[later]].argmin()]
    too_early = melodies.onset[last[answer]] <= melodies.onset[opening.follower]
    same_part = melodies.part[first[answer]] == melodies.part[opening.follower]
    same_tone = melodies.tone[first[answer]] == melodies.tone[opening.follower]
    if too_early or not (same_part or same_tone):
        return False
    length = min(int(subject.seeds.length[0]), last[answer] - first[answer] + 1)
    shifts = melodies.pitch[first[answer] :][:length] - melodies.pitch[opening.place :][:length]
    if at_fourth_or_fifth(shifts).mean() > 0.5:
        return bool(subject.similarity.sizes[answer] >= _LEAST_ANSWER)
    at_octave = (shifts % 12 == 0).mean() > 0.5
    strict = subject.similarity.size_and_rhythm[answer] > _LEAST_AT_OCTAVE
    other_line = melodies.line[first[answer]] != melodies.line[opening.place]
    return bool(at_octave and other_line and strict and length >= _SHORTEST_AT_OCTAVE)


def ending_features(
    melodies: Melodies, salience: Salience, opening: Opening, readings: Candidates
) -> Features:
    """What speaks for each length of the subject."""
    seeds, similarity = readings.seeds, readings.similarity
    seed, form, _, last = readings.matches

    def mean(values: Floats | Bools) -> Floats:
        return np.bincount(seed, values) / readings.counts

    def beside_the_best(values: Floats) -> Floats:
        differences: Floats = values - values.max()
        return differences

    def agreement_after(ahead: int) -> Floats:
        here = np.minimum(last + ahead, len(melodies) - 1)
        there = np.minimum(seeds.last + ahead, len(melodies) - 1)[seed]
        same_interval = melodies.interval[here] * inversion_sign(form) == melodies.interval[there]
        return mean(same_interval & (melodies.rhythm[here] == melodies.rhythm[there]))

    overlap = _overlap(melodies, opening, seeds.last)
    degree = (melodies.pitch[seeds.last] - opening.tonic) % 12
    entries = np.bincount(seed, readings.probability * similarity.size_and_rhythm)
    return {
        "strength of the last note": mean(melodies.strength[last]),
        "ends a motif": mean(salience.ends[last].clip(-6, 2)),
        "overlap with the answer": overlap.clip(0, 0.5),
        "gap before the answer": (-overlap).clip(0, 0.5),
        "ends on the tonic or third": np.isin(degree, _TONIC_OR_THIRD),
        "ends in the tonic triad": np.isin(degree, _TONIC_TRIAD),
        "coverage": np.maximum(beside_the_best(np.log(entries * seeds.length)), -1),
        "same last size": mean(similarity.last_size),
        "probability of the entries": beside_the_best(mean(readings.probability)),
        "same tail": beside_the_best(mean(similarity.tail)),
        "entries agree one note on": agreement_after(0),
        "entries agree two notes on": agreement_after(1),
    }
