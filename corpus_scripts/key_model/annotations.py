"""Reading the labels of each data set. Each reader returns the main key and the labels."""

import csv
from collections import Counter
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from corpus_scripts.key_model.labelled import (
    NO_CADENCE,
    UNKNOWN,
    Label,
    chord_fields,
    chord_number,
    key_number,
    label_table,
)
from m21nets.keys.chords import CADENCES, CHORD_QUALITIES, SIX_FOUR
from m21nets.numeric.arrays import Table
from m21nets.score.key import Key, scale_fifths
from m21nets.score.piece import Piece
from m21nets.score.pitch import parse_tpc

if TYPE_CHECKING:
    import music21

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_DCML_QUALITIES = {
    "M": "major", "m": "minor", "o": "diminished", "+": "augmented", "Mm7": "dominant seventh",
    "MM7": "major seventh", "mm7": "minor seventh", "%7": "half-diminished seventh",
    "o7": "diminished seventh", "Ger": "augmented sixth", "It": "augmented sixth",
    "Fr": "augmented sixth",
}  # fmt: skip
_INVERSIONS = {"": 0, "7": 0, "6": 1, "65": 1, "64": 2, "43": 2, "2": 3, "42": 3}
_LEAST_FIT = 0.7  # the share of the notes that must be chord tones, if the bars are aligned


def relative_key(numerals: str, home: Key) -> Key:
    """The key that Roman numerals name, read from the right.

    >>> str(relative_key("V/iii", Key.parse("C"))), str(relative_key("bII", Key.parse("a")))
    ('B major', 'Bb major')
    """
    for numeral in reversed(numerals.split("/")):
        degree = numeral.lstrip("b#")
        fifths = scale_fifths(home.mode)[_NUMERALS.index(degree.upper())]
        fifths += 7 * (numeral.count("#") - numeral.count("b"))
        home = Key(home.tpc + fifths, "major" if degree.isupper() else "minor")
    return home


def dcml(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The harmonies table that belongs to a notes table."""
    harmonies = path.parents[1] / "harmonies" / path.name.replace(".notes.", ".harmonies.")
    with harmonies.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["localkey"]]
    home = Key.parse(rows[0]["globalkey"])
    has_cadences = any(row.get("cadence") for row in rows)
    has_phrases = any("}" in row.get("phraseend", "") for row in rows)
    labels = []
    chord: dict[str, int] = {}
    for row in rows:
        key = relative_key(row["localkey"], home)
        if row["chord"] or not labels:  # other rows only mark a phrase or a cadence
            tonicized = relative_key(row["relativeroot"], key) if row["relativeroot"] else key
            chord = {"tonicized": key_number(tonicized), **_dcml_chord(row, key)}
        time = float(Fraction(row["quarterbeats_all_endings"] or row["quarterbeats"]))
        label = Label(time, key_number(key), **chord)
        if has_cadences:
            kind = row["cadence"].partition(".")[0]  # HC.PHR is a half cadence
            label = label._replace(cadence=CADENCES.index(kind) if kind in CADENCES else NO_CADENCE)
        if has_phrases:
            label = label._replace(phrase_end="}" in row["phraseend"])
        labels.append(label)
    return home, label_table(labels)


def _dcml_chord(row: dict[str, str], key: Key) -> dict[str, int]:
    quality = _DCML_QUALITIES.get(row["chord_type"])
    if not quality or not row["root"]:
        return {}
    root_pc, bass_pc = (7 * (key.tpc + int(row[name])) % 12 for name in ("root", "bass_note"))
    position = _INVERSIONS.get(row["figbass"], UNKNOWN)
    if quality == "augmented sixth":
        position = _position(quality, root_pc, bass_pc)
    elif (row["numeral"], row["figbass"]) == ("V", "") and "64" in row["changes"]:
        position = SIX_FOUR
    return {"chord": chord_number(quality, root_pc), "position": position, "bass": bass_pc}


def _position(quality: str, root_pc: int, bass_pc: int) -> int:
    tones, above = CHORD_QUALITIES[quality].semitones, (bass_pc - root_pc) % 12
    return tones.index(above) if above in tones else UNKNOWN


def when_in_rome(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The RomanText analysis beside a score, with its bar numbers shifted to fit the notes best."""
    from music21 import converter

    analysis = converter.parse(
        path.with_name("analysis.txt"), format="romantext", forceSource=True, storePickle=False
    )
    places, keys, labels, chord_tones = [], [], [], []
    for bar in analysis.parts[0].getElementsByClass("Measure"):
        for numeral in bar.getElementsByClass("RomanNumeral"):
            if not numeral.pitches:
                continue
            local = (numeral.pivotChord or numeral).key  # a pivot counts for the new key
            aim = numeral.secondaryRomanNumeralKey or local
            key, tonicized = (Key(parse_tpc(k.tonic.name), k.mode) for k in (local, aim))
            places.append((bar.number, float(bar.paddingLeft + numeral.offset)))
            keys.append(numeral.key)
            chord = _music21_chord(numeral, tonicized)
            labels.append(Label(0.0, key_number(key), key_number(tonicized), **chord))
            chord_tones.append(np.isin(np.arange(12), numeral.pitchClasses))

    starts = (piece.bars["start"] - piece.bars["missing"]).tolist()
    printed = dict(zip(piece.bars["number"].tolist()[::-1], starts[::-1], strict=True))
    numberings = [{n + shift: time for n, time in printed.items()} for shift in (0, -1, 1)]
    numberings += [dict(enumerate(starts, first)) for first in (0, 1)]

    def aligned(start_of: dict[int, float]) -> tuple[float, Table]:
        rows = [row for row, (bar, _) in enumerate(places) if bar in start_of]
        if not rows:
            return 0.0, label_table([])
        rows.sort(key=lambda row: start_of[places[row][0]] + places[row][1])
        times = [start_of[places[row][0]] + places[row][1] for row in rows]
        table = label_table([labels[r]._replace(time=t) for r, t in zip(rows, times, strict=True)])
        under = np.maximum(np.searchsorted(table["time"], piece.notes["onset"] + 1e-3) - 1, 0)
        fits = np.array(chord_tones)[rows][under, piece.notes["pitch"] % 12]
        return float(np.average(fits, weights=piece.notes["duration"])), table

    fit, table = max(map(aligned, numberings), key=lambda result: result[0])
    home = Key(parse_tpc(keys[0].tonic.name), keys[0].mode)
    return home, _with_six_fours(table) if fit >= _LEAST_FIT else label_table([])


def _music21_chord(numeral: "music21.roman.RomanNumeral", key: Key) -> dict[str, int]:
    bass_pc = numeral.bass().pitchClass
    if numeral.figure.startswith(("It", "Fr", "Ger")):
        quality, root_pc = "augmented sixth", (key.tonic_pc + 6) % 12
        position = _position(quality, root_pc, bass_pc)
        return {"chord": chord_number(quality, root_pc), "position": position, "bass": bass_pc}
    chord = chord_fields(set(numeral.pitchClasses), bass_pc)
    if chord:  # the tones of a diminished seventh or an augmented triad do not tell its root
        quality, root_pc = list(CHORD_QUALITIES)[chord["chord"] // 12], numeral.root().pitchClass
        if root_pc != chord["chord"] % 12 and quality not in ("diminished seventh", "augmented"):
            return {}
        position = _position(quality, root_pc, bass_pc)
        chord |= {"chord": chord_number(quality, root_pc), "position": position}
    return chord


def _with_six_fours(labels: Table) -> Table:
    """A tonic six-four that goes on to a dominant on its bass counts as that dominant."""
    dominants = [chord_number(name, 0) for name in ("major", "dominant seventh")]
    for label, following in pairwise(labels):
        is_tonic = label["chord"] < 24 and label["chord"] % 12 == label["tonicized"] % 12
        if is_tonic and label["position"] == 2 and following["chord"] - label["bass"] in dominants:
            label["chord"], label["position"] = chord_number("major", label["bass"]), SIX_FOUR
    return labels


def pop909(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The keys beside a MIDI file, timed in seconds; the main key is the one that lasts longest."""
    import symusic

    score = symusic.Score(path)
    quarters = np.array([0, *(tempo.time for tempo in score.tempos), 10**9]) / score.tpq
    per_quarter = [0.5, *(tempo.mspq / 1e6 for tempo in score.tempos)]
    seconds = np.append(0, np.cumsum(np.diff(quarters) * per_quarter))
    lengths: Counter[Key] = Counter()
    labels = []
    for line in path.with_name("key_audio.txt").read_text(encoding="utf-8").splitlines():
        start, end, name = line.split()
        key = Key.parse(name)
        lengths[key] += float(end) - float(start)
        time = float(np.interp(float(start), seconds, quarters))
        labels.append(Label(time, key_number(key)))
    return lengths.most_common(1)[0][0], label_table(labels)


def pop909_chords(track: Table) -> Table:
    """The labels that the notes of a POP909-CL chord track stand for."""
    labels = []
    for onset, group in groupby(track, key=lambda note: note["onset"]):
        notes = list(group)
        pitch_classes = [int(note["pitch"]) % 12 for note in notes]
        if labels and labels[-1].time > onset - 0.1:  # no silence since the chord before
            labels.pop()
        labels.append(Label(onset, **chord_fields(set(pitch_classes), pitch_classes[0])))
        labels.append(Label(onset + notes[0]["duration"]))
    return label_table([Label(min(labels[0].time, 0) - 1), *labels])


def chorale(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The key that the edition states."""
    assert piece.declared_key, f"{path} states no key"
    return piece.declared_key, label_table([])


READERS = {"dcml": dcml, "when-in-rome": when_in_rome, "pop909": pop909, "bach-chorales": chorale}
