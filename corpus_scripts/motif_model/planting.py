"""Random music with motifs planted in it.

The labelled collections hold almost no retrogrades or augmentations, and few motifs in inner
voices. These cases teach that a figure too unusual for chance is a motif wherever it stands.
"""

import numpy as np

from corpus_scripts.motif_model.dataset import Case
from m21nets import Piece

_MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])
_NOTE_VALUES = ([1], [0.5, 1], [0.5, 0.5, 1, 1, 2], [0.25, 0.5, 0.5, 1, 1.5], [0.5, 1, 1.5, 2])
_CHANGES = ("none",) * 7 + ("inverted", "retrograde", "augmented", "one note")


def planted_case(seed):
    """One to four voices of random notes, in which one to three figures recur."""
    random = np.random.default_rng(seed)
    values = _NOTE_VALUES[random.integers(len(_NOTE_VALUES))]
    widest, rests, chromatic = random.integers(2, 7), random.random() < 0.4, random.random() < 0.3

    def figure(length):
        steps = np.cumsum(random.integers(-widest, widest + 1, length))
        return steps - round(steps.mean()), random.choice(values, length)

    motifs = [figure(random.integers(5, 14)) for _ in range(random.choice([1, 1, 2, 3]))]
    turns = [number for number in range(len(motifs)) for _ in range(random.integers(3, 9))]
    voices, gap = random.choice([1, 1, 2, 3, 4]), random.integers(3, 25)
    notes, clocks = [], np.zeros(voices)
    patterns = {str(number): [] for number in range(len(motifs))}

    def play(voice, steps, durations):
        steps = steps + random.integers(-3, 4)
        pitches = steps if chromatic else 12 * (steps // 7) + _MAJOR[steps % 7]
        for pitch, duration in zip(pitches + 72 - 12 * voice, durations, strict=True):
            notes.append((clocks[voice], duration, np.clip(pitch, 0, 127), voice + 1))
            clocks[voice] += duration
        clocks[voice] += rests * random.integers(3)

    for number in random.permutation(turns):
        voice = clocks.argmin()
        if notes or random.random() < 0.5:
            play(voice, *figure(random.integers(2, gap + 1)))
        steps, durations = _changed(*motifs[number], random)
        patterns[str(number)].append(len(notes) + np.arange(len(steps)))
        play(voice, steps, durations)
    for voice in range(voices):
        play(voice, *figure(gap))
    onset, duration, pitch, part = np.transpose(notes)
    piece = Piece.from_notes(onset, duration, pitch, part=part)
    row = np.argsort(piece.notes["link"])
    patterns = {name: [row[given] for given in pattern] for name, pattern in patterns.items()}
    return Case("planted", f"planted {seed}", [piece], patterns)


def _changed(steps, durations, random):
    match random.choice(_CHANGES):
        case "inverted":
            return -steps, durations
        case "retrograde":
            return steps[::-1], durations[::-1]
        case "augmented":
            return steps, durations * random.choice([2, 2, 0.5])
        case "one note":
            return steps + (np.arange(len(steps)) == random.integers(len(steps))), durations
    return steps, durations
