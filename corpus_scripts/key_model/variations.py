"""Variations on a labelled piece, which make it resemble the other music that users bring."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from corpus_scripts.key_model.labelled import UNKNOWN, Label, Labelled, label_table
from m21nets.keys.chords import CHORD_QUALITIES
from m21nets.keys.network import MODES
from m21nets.keys.steps import with_block_chords
from m21nets.score.key import SCALES, scale_fifths
from m21nets.score.pitch import guess_spelling

_TELLING_DEGREE = {"lydian": 3, "mixolydian": 6, "minor": 5, "dorian": 5, "phrygian": 1}  # from 0


def in_order(piece: Labelled) -> Labelled:
    return piece.keeping(np.lexsort((piece.pitch, piece.onset)))


def excerpt(piece: Labelled, rng: Generator) -> Labelled:
    """From 1 to 40 bars, often from the opening or around a change of key."""
    bars = piece.bars if piece.bars is not None else np.arange(piece.onset[0], piece.onset[-1], 4)
    bars = np.append(bars[bars < piece.onset[-1]], piece.end.max())
    count = min(int(np.exp(rng.uniform(0.4, 3.7))), len(bars) - 1)
    changes = piece.labels["time"][1:][np.diff(piece.labels["key"]) != 0]
    first, chance = rng.integers(len(bars) - count), rng.random()
    if chance < 0.25 or not len(piece.labels):
        first = 0
    elif chance < 0.4 and len(changes):
        first = np.searchsorted(bars, rng.choice(changes)) - rng.integers(count + 1)
        first = np.clip(first, 0, len(bars) - count - 1)
    cut = piece.between(bars[first], bars[first + count])
    if not len(piece.labels):
        cut = replace(cut, key=piece.key)
    return cut if len(cut.onset) else piece


def few_notes(piece: Labelled, rng: Generator) -> Labelled:
    """Too little to be sure of: from this the network learns to doubt."""
    first = rng.integers(len(piece.onset))
    return replace(piece.keeping(slice(first, first + rng.integers(1, 9))), key=UNKNOWN)


def abridged(piece: Labelled, rng: Generator) -> Labelled:
    """The piece without a stretch from its middle."""
    start, stop = np.sort(rng.uniform(0.12, 0.88, 2)) * piece.onset[-1]
    if piece.bars is None or not len(piece.labels):
        return piece
    start, stop = piece.bars[np.maximum(np.searchsorted(piece.bars, [start, stop]) - 1, 0)]
    rest = piece.keeping((piece.onset < start) | (piece.onset >= stop))
    labels = piece.labels[np.append(piece.labels["time"][1:], np.inf) > stop]
    labels["time"] = np.maximum(labels["time"] - (stop - start), start)
    labels[["cadence", "phrase_end"]][0] = UNKNOWN, UNKNOWN  # what led there is gone
    shift = (rest.onset >= stop) * (stop - start)
    return replace(
        rest,
        onset=rest.onset - shift,
        end=np.where(rest.onset < start, np.minimum(rest.end, start), rest.end - shift),
        bars=np.append(
            piece.bars[piece.bars < start], piece.bars[piece.bars >= stop] - stop + start
        ),
        labels=np.append(piece.labels[piece.labels["time"] < start], labels),
    )


def melody(piece: Labelled) -> Labelled:
    """The highest line of the top part."""
    top = piece.keeping(piece.part == piece.part.min())
    line = top.keeping(np.append(np.diff(top.onset) > 0.02, True))
    return replace(line, end=np.minimum(line.end, np.append(line.onset[1:], np.inf)))


def thinned(piece: Labelled, rng: Generator) -> Labelled:
    """Without one of the parts, or without some of the notes."""
    if rng.random() < 0.2:
        kept = piece.part != rng.choice(piece.part)
        piece = piece.forgetting("cadence", "position")
    else:
        kept = rng.random(len(piece.onset)) > rng.uniform(0, 0.2)
    return piece.keeping(kept) if kept.mean() > 0.3 else piece


def rescored(piece: Labelled, rng: Generator) -> Labelled:
    """Some notes of the upper voices in another octave, or the outer voices doubled."""
    chance = rng.random()
    if chance < 0.5:
        moved = (piece.pitch > np.median(piece.pitch)) & (rng.random(len(piece.pitch)) < chance)
        return in_order(replace(piece.forgetting("cadence"), pitch=piece.pitch + 12 * moved))
    count, part = len(piece.pitch), rng.choice(piece.part)
    doubled = piece.keeping(np.append(np.arange(count), np.flatnonzero(piece.part == part)))
    doubled.pitch[count:] += -12 if part == piece.part.max() else 12
    return in_order(doubled)


def lead_sheet(piece: Labelled) -> Labelled:
    """The melody over its labelled chords, as `sounds_of` plays written chord symbols."""
    line = replace(melody(piece), tpc=None)
    ends = np.append(piece.labels["time"][1:], piece.end.max())
    semitones = [quality.semitones for quality in CHORD_QUALITIES.values()]
    chords = [
        (time, end, [7 * pc for pc in (bass, *(chord + above for above in semitones[chord // 12]))])
        for (time, chord, bass), end in zip(
            piece.labels[["time", "chord", "bass"]].tolist(), ends.tolist(), strict=True
        )
        if chord != UNKNOWN and end > time
    ]
    onset, end, pitch, *_ = with_block_chords(line.sounds(), chords)
    return replace(line, onset=onset, end=end, pitch=pitch, part=np.ones_like(pitch))


def performed(piece: Labelled, rng: Generator) -> Labelled:
    """With a player's timing: a free tempo, spread chords, legato or pedal, and no bars."""
    knots = np.linspace(piece.onset[0], piece.end.max() + 16, 2 + len(piece.onset) // 30)
    tempo = np.exp(rng.normal(rng.uniform(-0.4, 0.4), rng.uniform(0, 0.2), len(knots)))
    clock = np.cumsum(tempo) * (knots[1] - knots[0])
    length = (piece.end - piece.onset) * rng.uniform(0.5, 1.15, len(piece.onset))
    length += rng.exponential(rng.choice([0.01, 0.05, 0.4]), len(length))
    onset = np.interp(piece.onset, knots, clock)
    end = np.interp(piece.onset + length, knots, clock)
    onset += rng.normal(0, rng.uniform(0.005, 0.03), len(onset))
    labels = piece.labels.copy()
    labels["time"] = np.interp(labels["time"], knots, clock)
    end = np.maximum(end, onset + 0.03)
    played = replace(piece, onset=onset, end=end, labels=labels, performed=True)
    return in_order(replace(played, tpc=None, bars=None))


def shifted_ending(piece: Labelled, rng: Generator) -> Labelled:
    """The last stretch a step higher, as in many pop songs."""
    time = rng.uniform(0.6, 0.9) * piece.onset[-1]
    step, key = int(rng.choice([1, 1, 2, 2, 3])), piece.key
    labels = [Label(0.0, key), Label(time, key - key % 12 + (key + step) % 12)]
    pitch = piece.pitch + step * (piece.onset >= time)
    return replace(piece, pitch=pitch, tpc=None, labels=label_table(labels))


def in_mode(piece: Labelled, mode: str) -> Labelled:
    """The degrees altered to another mode, if those that tell it from its neighbours are there."""
    degree_of = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6])[(piece.pitch - piece.key) % 12]
    counts = np.bincount(degree_of, minlength=7)
    if counts[2] == 0 or counts[_TELLING_DEGREE[mode]] < max(2, 0.01 * len(degree_of)):
        return piece
    quality, variant = divmod(MODES.index(mode), 3)
    key = 12 * quality + piece.key % 12
    pitch = piece.pitch + np.array(SCALES[mode])[degree_of] - (piece.pitch - key) % 12
    tpc = 7 * key % 12 + np.array(scale_fifths(mode))[degree_of]
    labels = label_table([Label(0.0, key)])
    return in_order(replace(piece, pitch=pitch, tpc=tpc, key=key, mode=variant, labels=labels))


def in_simplest_mode(piece: Labelled) -> Labelled:
    """Major or minor, if the one note that sets its mode apart never sounds."""
    degrees = (piece.pitch - piece.key) % 12
    if piece.mode and SCALES[piece.mode_name][_TELLING_DEGREE[piece.mode_name]] not in degrees:
        return replace(piece, mode=0)
    return piece


def with_blue_notes(piece: Labelled, rng: Generator) -> Labelled:
    """A major melody with most sevenths flattened, and some of its thirds."""
    degree, chance = (piece.pitch - piece.key) % 12, rng.random(len(piece.pitch))
    flattened = ((degree == 4) & (chance < rng.random())) | ((degree == 11) & (chance < 0.9))
    tpc = None if piece.tpc is None else piece.tpc - 7 * flattened
    return in_order(replace(piece, pitch=piece.pitch - flattened, tpc=tpc))


def atonal(piece: Labelled, rng: Generator) -> Labelled:
    """The same rhythm and register with pitches from chance, a tone row or a whole-tone scale."""
    count, chance = len(piece.pitch), rng.random()
    if chance < 0.45:
        pitch_class = rng.integers(12, size=count)
    elif chance < 0.85:
        row = rng.permutation(12) if chance < 0.8 else np.arange(12) * rng.choice([1, -1])
        turns = rng.integers(12, size=count // 12 + 1).repeat(12)[:count] * rng.integers(2)
        pitch_class = np.resize(row, count) + turns
    else:
        pitch_class = 2 * rng.integers(6, size=count)
    pitch = piece.pitch + (pitch_class - piece.pitch + 6) % 12 - 6
    tpc = (7 * pitch + rng.integers(3, 7, count if rng.random() < 0.5 else 1)) % 12
    tpc -= (tpc - 7 * pitch) % 12
    return in_order(replace(piece, source="atonal", pitch=pitch, tpc=tpc, key=UNKNOWN))


def with_less_notation(piece: Labelled, rng: Generator) -> Labelled:
    """Sometimes without spelling or bars, or spelled by a program that had only MIDI numbers."""
    spelling, barring = rng.random(2)
    tpc = None if spelling < 0.3 else guess_spelling(piece.pitch) if spelling < 0.38 else piece.tpc
    bars = None if barring < 0.3 else piece.bars
    if barring > 0.95:  # as from a MIDI file that ignores the pickup and the metre
        bars = np.arange(piece.onset[0], piece.end.max(), 4)
    return replace(piece, tpc=tpc, bars=bars)
