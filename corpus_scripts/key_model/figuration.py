"""Labelled progressions played as a prelude or a study: one figure, repeated on every chord.

From these the network learns that a figure holds one chord, whatever its neighbour notes.
"""

import random
from dataclasses import replace

import numpy as np

from corpus_scripts.key_model.labelled import UNKNOWN, Labelled
from corpus_scripts.key_model.variations import in_order
from m21nets.harmony.numerals import spelled_root
from m21nets.keys.chords import CHORD_QUALITIES, QUALITY_NAMES, SIX_FOUR
from m21nets.score.key import scale_fifths

# A letter is a chord tone, and a sign its lower or upper neighbour.
_CELLS = {
    4: ("a b b- b", "a b b- b", "a b b+ b", "a a- a b", "a b c b", "a b c d", "a b- b c",
        "a b+ b c", "a b a b", "a a+ a a-", "a b+ b b-", "a a+ a b", "a b c- c"),
    3: ("a b c", "a a- a", "a b- b", "a b+ b", "a b a"),
}  # fmt: skip
Figure = list[tuple[int, int]]  # chord tones counted from the outside in, each with -1, 0 or 1


def figured(piece: Labelled, rng: random.Random) -> Labelled:
    """Some of the chords of a piece in a new texture for one or two hands."""
    labels = piece.labels[(piece.labels["chord"] >= 0) & (piece.labels["position"] >= 0)]
    if len(labels) < 2 or (labels["key"] == UNKNOWN).any():
        return piece
    labels = labels[np.append(True, np.diff(labels["chord"]) | np.diff(labels["position"])) != 0]
    count = min(rng.randint(5, 16), len(labels))
    labels = labels[rng.randint(0, len(labels) - count) :][:count].copy()
    size, cells, repeats = rng.choice((4, 4, 4, 3)), rng.choice((1, 2, 2)), rng.choice((1, 2, 2))
    templates = [rng.choice(_CELLS[size]) for _ in range(2)]
    left = _figure(templates[0], cells, rng) * repeats
    right = _figure(rng.choice(templates), cells, rng) * repeats
    texture = rng.choices(("both", "held bass", "one line"), (6, 2, 2))[0]
    chromatic, spread = rng.random() < 0.3, rng.choice((0, 0, 4))
    length = len(left) / 4

    notes, top = [], 76
    for index, label in enumerate(labels):
        tones, scale = _tones(label)
        bass = 43 + (7 * tones[0] - 43) % 12
        by_pitch = [
            (pitch, tpc) for pitch in range(100) for tpc in tones if pitch % 12 == 7 * tpc % 12
        ]
        rising = [tone for tone in by_pitch if tone[0] == bass or tone[0] > bass + spread]
        falling = [tone for tone in reversed(by_pitch) if tone[0] <= top + 2]
        top = min(max(falling[0][0] + rng.randint(-1, 2), 71), 81)
        hands = {"both": (0, 1), "held bass": (1,), "one line": (0,)}[texture]
        for figure, ladder in (((left, rising), (right, falling))[hand] for hand in hands):
            for slot, (tone, side) in enumerate(figure):
                onset = index * length + slot / 4
                notes.append((onset, onset + 0.25, *_beside(*ladder[tone], side, scale, chromatic)))
        if texture == "held bass":
            notes.append((index * length, (index + 1) * length, *rising[0]))

    labels["time"] = np.arange(count) * length
    labels[["cadence", "phrase_end"]] = UNKNOWN, UNKNOWN
    onset, end, pitch, tpc = np.array(notes).T
    pitch, bar = pitch.astype(int), length * (1 if length > 2 else 2)
    played = replace(piece, onset=onset, end=end, pitch=pitch, tpc=tpc.astype(int), labels=labels)
    bars = np.arange(0, end.max(), bar)
    return in_order(replace(played, part=np.ones_like(pitch), bars=bars, key=UNKNOWN))


def _figure(template: str, cells: int, rng: random.Random) -> Figure:
    """One cell or two, of which the first starts on the outermost tone."""
    inner = rng.sample((1, 2, 3), 3) if rng.random() < 0.5 else [1, 2, 3]
    figure = []
    for first in (0, rng.choice((0, 1, 2, 3)))[:cells]:
        tones = dict(zip("abcd", (first, *inner), strict=True))
        figure += [
            (tones[word[0]], {"-": -1, "+": 1}.get(word[-1], 0)) for word in template.split()
        ]
    return figure


def _tones(label: np.void) -> tuple[list[int], list[int]]:
    """The spelled tones of a chord from its bass on, and the scale around it with those first."""
    key = int(label["key"] if label["tonicized"] == UNKNOWN else label["tonicized"])
    mode, tonic = ("major", "minor")[key // 12], (7 * key + 4) % 12 - 4
    quality, position = QUALITY_NAMES[label["chord"] // 12], int(label["position"])
    root = tonic + spelled_root((int(label["chord"]) - key) % 12, quality, mode)
    tones = [root + above for above in CHORD_QUALITIES[quality].fifths]
    if position == SIX_FOUR:
        tones, position = [root, root - 1, root - 1 + scale_fifths(mode)[2]], 0
    tones = tones[position:] + tones[:position]
    return tones, [*tones, *(tonic + degree for degree in scale_fifths(mode))]


def _beside(pitch: int, tpc: int, side: int, scale: list[int], chromatic: bool) -> tuple[int, int]:
    """The note on the letter below or above a tone, or the tone itself."""
    neighbour = next(each for each in scale if (each - tpc) % 7 == 2 * side % 7)
    semitones = (7 * (neighbour - tpc) + 6) % 12 - 6
    if side < 0 and (chromatic or semitones < -2):
        neighbour, semitones = (tpc + 5, -1) if chromatic else (tpc - 2, -2)
    return pitch + semitones, neighbour
