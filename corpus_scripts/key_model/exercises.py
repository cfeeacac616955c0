"""Generated music of the kinds found in textbooks: progressions that modulate, vamps and scales."""

import random
from dataclasses import replace
from functools import cache

import numpy as np

from corpus_scripts.key_model.labelled import (
    UNKNOWN,
    Label,
    Labelled,
    chord_fields,
    chord_number,
    key_number,
    label_table,
)
from corpus_scripts.key_model.variations import in_order
from m21nets.keys.chords import CADENCES, CHORD_QUALITIES, SIX_FOUR
from m21nets.keys.network import MODES
from m21nets.score.key import Key, scale_fifths

Chord = tuple[int, ...]  # spellings in fifths, root first
Note = tuple[float, float, int, int]  # onset, end, pitch, tpc

# Chords in fifths from the tonic.
# fmt: off
_CHORDS = {
    "I": (0, 4, 1), "i": (0, -3, 1), "N": (-5, -1, -4), "II": (2, 6, 3), "ii": (2, -1, 3),
    "iio": (2, -1, -4), "ii7": (2, -1, 3, 0), "iio7": (2, -1, -4, 0), "III": (-3, 1, -2),
    "iii": (4, 1, 5), "IV": (-1, 3, 0), "iv": (-1, -4, 0), "V": (1, 5, 2), "v": (1, -2, 2),
    "V7": (1, 5, 2, -1), "VI": (-4, 0, -3), "vi": (3, 0, 4), "VII": (-2, 2, -1),
    "viio": (5, 2, -1), "viio7": (5, 2, -1, -4), "Ger": (-4, 0, -3, 6), "It": (-4, 0, 6),
    "Fr": (-4, 0, 2, 6),
    "I7": (0, 4, 1, -2), "IV7": (-1, 3, 0, -3), "vii": (5, 2, 6), "vii-": (-2, -5, -1),
    "IM7": (0, 4, 1, 5), "IVM7": (-1, 3, 0, 4), "vi7": (3, 0, 4, 1), "i7": (0, -3, 1, -2),
}
# Tonic, subdominant and dominant chords; a name that is repeated is chosen more often.
_FUNCTIONS = {
    "major": ("I I I I I vi vi iii", "IV IV IV IV ii ii ii ii7 ii7 vi iv II",
              "V V V V7 V7 V7 viio"),
    "minor": ("i i i i i VI VI III", "iv iv iv iv iio iio iio7 iio7 VI N Ger It Fr",
              "V V V V7 V7 V7 viio viio7"),
}
_PIVOTS = {"major": ("I ii iii IV V vi", "iv N VI"), "minor": ("i III iv V VI", "v N IV VII")}
_VAMPS = {
    "major": "I V vi IV|I vi IV V|I IV V IV|I IV I V|I vi ii V7|ii7 V7 IM7 IM7|IM7 vi7 ii7 V7|"
             "I iii IV V|I IV iv I|I I7 IV iv|I V IV I|I VII IV V|I V vi iii IV I IV V|"
             "I7 I7 I7 I7 IV7 IV7 I7 I7 V7 IV7 I7 I7",
    "minor": "i VI III VII|i VII VI V|i iv v i|i iv V7 i|i VI VII i|iio7 V7 i7 i7|i VII VI VII|"
             "i i i i iv iv i i V7 iv i i",
    "dorian": "i IV|i7 IV7|i III IV i|i VII IV i|i ii III ii|i v IV i",
    "mixolydian": "I VII|I VII IV I|I v IV I|I I VII I|I v",
    "lydian": "I II|I II vii I|IM7 II",
    "phrygian": "i N|i N III N|i vii- N i|i iv N i",
}
# fmt: on
_NEAR = [Key(tpc, mode) for tpc in range(-12, 13) for mode in ("major", "minor")]


def progression(rng: random.Random) -> Labelled:
    """Four-part chords that establish a key and mostly leave it, by way of pivot chords."""
    key = home = Key(0, rng.choice(("major", "major", "minor")))
    moves = rng.choices((0, 1, 2, 3), (3, 10, 2, 1))[0]
    opening = rng.choice((0, 0, 0, 1, 2, 3, 4, 6, 8)) if moves else rng.randint(0, 10)
    events = [(key, _tonic(key)), *_wander(key, opening, rng)]
    for move in range(moves):
        reach = rng.choice((1, 1, 1, 2, 4, 7, 11))
        target = rng.choice(_within(key, reach))
        events += _modulation(key, target, rng)
        key = target
        events += _wander(key, rng.choice((0, 0, 0, 1, 2, 4)), rng, start=1)
        if move < moves - 1:
            events += [(key, _chord(key, "V7")), (key, _tonic(key))]
            events += _wander(key, rng.randint(0, 4), rng)
    if rng.random() < 0.75:
        events.append((key, _pick(key, 1, rng)))
    six_four = len(events) if rng.random() < 0.45 else None
    if six_four:
        events.append((key, _tonic(key)[2:] + _tonic(key)[:2]))
    (cadence,) = rng.choices(("PAC", "HC", "DC"), (88, 8, 4))
    events.append((key, _chord(key, "V" if cadence == "HC" else rng.choice(("V", "V7")))))
    if cadence != "HC":
        goal = _chord(key, "vi" if key.quality == "major" else "VI")
        events.append((key, goal if cadence == "DC" else _tonic(key)))

    values = rng.choice(([1], [1], [1, 1, 1, 2], [1, 1, 1, 0.5]))
    lengths = [rng.choice(values) for _ in events]
    lengths[-1] = rng.choice((1, 2, 2, 4, 4))
    times = np.append(0, np.cumsum(lengths)).tolist()
    notes, basses = _voiced([chord for _, chord in events], times, rng, inversions=0.3)
    labels = [
        _label(time, *event, bass) for time, event, bass in zip(times, events, basses, strict=False)
    ]
    if six_four:
        dominant = chord_number("major", labels[six_four].bass)
        labels[six_four] = labels[six_four]._replace(chord=dominant, position=SIX_FOUR)
    top = max(pitch for _, end, pitch, _ in notes if end == times[-1])
    if cadence == "PAC" and top % 12 != key.tonic_pc:
        cadence = "IAC"
    labels[-1] = labels[-1]._replace(cadence=CADENCES.index(cadence))
    piece = _exercise(notes, home, rng.choice((2, 3, 4, 4)))
    return replace(piece, labels=label_table(labels), key=UNKNOWN if moves else piece.key)


def vamp(rng: random.Random) -> Labelled:
    """A loop of chords as in pop, rock, blues or jazz, often under a tune."""
    key = Key(0, rng.choices(MODES, (8, 1, 2, 5, 2, 1))[0])
    loop = rng.choice(_VAMPS[key.mode].split("|")).split()
    chords = [_chord(key, name) for name in loop * rng.randint(1, 32 // len(loop))]
    if rng.random() < 0.6:
        chords.append(_tonic(key))
    length = rng.choice((2, 4))
    times = list(range(0, length * len(chords) + 1, length))
    notes, basses = _voiced(chords, times, rng, inversions=0.05)
    labels = [_label(t, key, c, bass) for t, c, bass in zip(times, chords, basses, strict=False)]
    if rng.random() < 0.6:
        pitch, value = 72, rng.choice((0.5, 1))
        for time in np.arange(0, length * (len(chords) - 1) + value, value).tolist():
            if time % 2 == 0 or rng.random() < 0.7:
                tones = chords[int(time // length)] if time % 2 == 0 else scale_fifths(key.mode)
                aim = (3 * pitch + 74) // 4 + rng.randint(-3, 3)
                tpc = min(tones, key=lambda tone: abs(_near(tone, aim) - aim))
                pitch = _near(tpc, aim)
                notes.append((time, time + value, pitch, tpc))
    return replace(_exercise(notes, key, 4), labels=label_table(labels))


def scale(rng: random.Random) -> Labelled:
    """A scale or a broken triad from tonic to tonic."""
    key = Key(0, rng.choices(MODES, (3, 1, 1, 3, 1, 1))[0])
    up = down = key.mode
    if key.mode == "minor":
        up = rng.choice(("minor", "harmonic minor", "melodic minor"))
        down = rng.choice((up, "minor"))
    degrees = list(range(7 * rng.choice((1, 1, 2)) + 1))
    if key.mode in _FUNCTIONS and rng.random() < 0.3:
        degrees = [degree for degree in degrees if degree % 7 in (0, 2, 4)]
    rising, falling = [(up, d) for d in degrees], [(down, d) for d in reversed(degrees)]
    line = rng.choice((rising, falling, rising[:-1] + falling)) * rng.choice((1, 1, 1, 2, 4))
    notes = []
    for time, (mode, degree) in enumerate(line):
        tpc = scale_fifths(mode)[degree % 7]
        notes.append((time, time + 1, 60 + 12 * (degree // 7) + 7 * tpc % 12, tpc))
    onset, end, pitch, tpc = notes[-1]
    notes[-1] = (onset, end + rng.choice((0, 0, 1, 3)), pitch, tpc)
    return _exercise(notes, key, 4)


def _chord(key: Key, name: str) -> Chord:
    return tuple(key.tpc + fifths for fifths in _CHORDS[name])


def _label(time: float, key: Key, chord: Chord, bass: int) -> Label:
    bass_pc = 7 * bass % 12
    fields = chord_fields({7 * tone % 12 for tone in chord}, bass_pc)
    is_augmented_sixth = max(chord) - min(chord) == 10
    if is_augmented_sixth or max(chord) - min(chord) == 9:  # the spelling tells the root of these
        quality = "augmented sixth" if is_augmented_sixth else "diminished seventh"
        tones = [max(chord) + fifths for fifths in CHORD_QUALITIES[quality].fifths]
        position = tones.index(bass) if bass in tones else UNKNOWN
        fields = {"chord": chord_number(quality, 7 * tones[0] % 12), "position": position}
    return Label(time, key_number(key), **fields)._replace(bass=bass_pc)


def _tonic(key: Key) -> Chord:
    return _chord(key, "I" if key.quality == "major" else "i")


def _pick(key: Key, function: int, rng: random.Random) -> Chord:
    return _chord(key, rng.choice(_FUNCTIONS[key.mode][function].split()))


def _wander(key: Key, count: int, rng: random.Random, start: int = 0) -> list[tuple[Key, Chord]]:
    """Chords in the order tonic, subdominant, dominant, some with a dominant of their own."""
    chords, function = [], start
    for _ in range(count):
        function = rng.choice(((0, 1, 1, 1, 2, 2), (1, 2, 2, 2, 0), (0,))[function])
        chord = _pick(key, function, rng)
        if chord[2] == chord[0] + 1 and rng.random() < 0.08:
            chords.append(_chord(Key(chord[0]), rng.choice(("V7", "V", "viio7"))))
        chords.append(chord)
    return [(key, chord) for chord in chords]


@cache
def _within(key: Key, reach: int) -> list[Key]:
    return [other for other in _NEAR if other != key and abs(other.sharps - key.sharps) <= reach]


@cache
def _pivots(key: Key) -> dict[Chord, float]:
    """The chords through which a key is entered or left, with how usual they are."""
    diatonic, borrowed = (names.split() for names in _PIVOTS[key.mode])
    return {_chord(key, name): 1.0 if name in diatonic else 0.2 for name in diatonic + borrowed}


@cache
def _shared(key: Key, other: Key) -> dict[Chord, float]:
    theirs = _pivots(other)
    return {
        chord: usual * theirs[chord] for chord, usual in _pivots(key).items() if chord in theirs
    }


def _modulation(key: Key, target: Key, rng: random.Random) -> list[tuple[Key, Chord]]:
    """The way to a key; a pivot chord counts for the key that it leads into."""
    shared = _shared(key, target)
    if rng.random() < 0.15:  # chromatically, straight to the new dominant
        dominant = _chord(target, rng.choice(("V7", "V7", "viio7")))
        return [(target, dominant), (target, _tonic(target))]
    if shared:
        return [(target, rng.choices(list(shared), list(shared.values()))[0])]
    distance = abs(key.sharps - target.sharps)
    nearer = [k for k in _NEAR if _shared(key, k) and abs(k.sharps - target.sharps) < distance]
    between = rng.choice([k for k in nearer if _shared(k, target)] or nearer or [target])
    if between == target:
        return [(target, _pick(target, 1, rng))]
    return _modulation(key, between, rng) + _modulation(between, target, rng)


def _near(tpc: int, pitch: int) -> int:
    return pitch + (7 * tpc - pitch + 6) % 12 - 6


def _voiced(
    chords: list[Chord], times: list[float], rng: random.Random, inversions: float
) -> tuple[list[Note], list[int]]:
    """Four voices that move as little as they can, some with suspensions; and the bass line."""
    notes: list[Note] = []
    basses = []
    upper, tones = [58, 64, 70], [0, 0, 0]
    suspensions = rng.choice((0, 0, 0.15))
    for index, chord in enumerate(chords):
        start, end = times[index : index + 2]
        inverted = 0 < index < len(chords) - 3 and rng.random() < inversions
        bass = rng.choice((chord[1], *chord[1:])) if inverted else chord[0]
        notes.append((start, end, _near(bass, 46), bass))
        basses.append(bass)
        left = [tone for tone in chord if tone != bass]
        left += [rng.choice((chord[0], chord[0], chord[2]))] * (3 - len(left))
        rng.shuffle(left)
        for voice in rng.sample(range(3), 3):
            before = upper[voice]
            tone = min(left, key=lambda t: abs(_near(t, before) - before)) if index else left[0]
            left.remove(tone)
            upper[voice] = _near(tone, min(max(before, 58), 76))
            struck = start
            if index and 0 < before - upper[voice] < 3 and rng.random() < suspensions:
                struck = (start + end) / 2
                notes.append((start, struck, before, tones[voice]))
            tones[voice] = tone
            notes.append((struck, end, upper[voice], tone))
    return notes, basses


def _exercise(notes: list[Note], key: Key, bar: int) -> Labelled:
    onset, end, pitch, tpc = np.array(notes, float).T
    pitch, tpc = pitch.astype(int), tpc.astype(int)
    labels = label_table([Label(0.0, key_number(key))])
    bars, part = np.arange(0, end.max(), bar), np.ones_like(pitch)
    number, mode = key_number(key), MODES.index(key.mode) % 3
    return in_order(
        Labelled("", "exercise", onset, end, pitch, tpc, part, bars, number, labels, mode)
    )
