"""Reading the key labels of each data set. Each reader returns the main key and the labels."""

import csv
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np

from corpus_scripts.key_model.labelled import UNKNOWN, key_number, label_table
from m21nets.numeric.arrays import Table
from m21nets.score.key import Key, scale_fifths
from m21nets.score.piece import Piece
from m21nets.score.pitch import parse_tpc

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_DCML_CHORDS = {"M": 0, "Mm7": 0, "MM7": 0, "m": 1, "mm7": 1, "mM7": 1, "o": 2, "o7": 2, "%7": 2}
_TRIADS = {(4, 7): 0, (3, 7): 1, (3, 6): 2}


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
    labels = []
    for row in rows:
        key = relative_key(row["localkey"], home)
        tonicized = relative_key(row["relativeroot"], key) if row["relativeroot"] else key
        chord = UNKNOWN
        if row["chord_type"] in _DCML_CHORDS and row["root"]:
            chord = 12 * _DCML_CHORDS[row["chord_type"]] + 7 * (key.tpc + int(row["root"])) % 12
        time = float(Fraction(row["quarterbeats_all_endings"] or row["quarterbeats"]))
        labels.append((time, key_number(key), key_number(tonicized), chord))
    return home, label_table(labels)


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
            root, tones = numeral.root().pitchClass, set(numeral.pitchClasses)
            kinds = (k for above, k in _TRIADS.items() if {(root + i) % 12 for i in above} <= tones)
            kind = next(kinds, None)
            chord = UNKNOWN if kind is None else 12 * kind + root
            places.append((bar.number, float(bar.paddingLeft + numeral.offset)))
            keys.append(numeral.key)
            labels.append((key_number(key), key_number(tonicized), chord))
            chord_tones.append([pc in tones for pc in range(12)])

    starts = (piece.bars["start"] - piece.bars["missing"]).tolist()
    printed = dict(zip(piece.bars["number"].tolist()[::-1], starts[::-1], strict=True))
    numberings = [{n + shift: time for n, time in printed.items()} for shift in (0, -1, 1)]
    numberings += [dict(enumerate(starts, first)) for first in (0, 1)]

    def aligned(start_of: dict[int, float]) -> tuple[float, Table]:
        rows = [row for row, (bar, _) in enumerate(places) if bar in start_of]
        if not rows:
            return 0.0, label_table([])
        rows.sort(key=lambda row: start_of[places[row][0]] + places[row][1])
        table = label_table([(start_of[places[r][0]] + places[r][1], *labels[r]) for r in rows])
        under = np.maximum(np.searchsorted(table["time"], piece.notes["onset"] + 1e-3) - 1, 0)
        fits = np.array(chord_tones)[rows][under, piece.notes["pitch"] % 12]
        return float(np.average(fits, weights=piece.notes["duration"])), table

    fit, table = max(map(aligned, numberings), key=lambda result: result[0])
    home = Key(parse_tpc(keys[0].tonic.name), keys[0].mode)
    return home, table if fit >= 0.7 else label_table([])


def pop909(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The keys beside a MIDI file, timed in seconds; the main key is the one that lasts longest."""
    import symusic

    score = symusic.Score(path)
    quarters = np.array([0, *(tempo.time for tempo in score.tempos), 10**9]) / score.tpq
    per_quarter = [0.5, *(tempo.mspq / 1e6 for tempo in score.tempos)]
    seconds = np.append(0, np.cumsum(np.diff(quarters) * per_quarter))
    permanent: Counter[Key] = Counter()
    labels = []
    for line in path.with_name("key_audio.txt").read_text(encoding="utf-8").splitlines():
        start, end, name = line.split()
        key = Key.parse(name)
        permanent[key] += float(end) - float(start)
        time = float(np.interp(float(start), seconds, quarters))
        labels.append((time, key_number(key), UNKNOWN, UNKNOWN))
    return permanent.most_common(1)[0][0], label_table(labels)


def chorale(path: Path, piece: Piece) -> tuple[Key, Table]:
    """The key that the edition states."""
    assert piece.declared_key, f"{path} states no key"
    return piece.declared_key, label_table([])


READERS = {"dcml": dcml, "when-in-rome": when_in_rome, "pop909": pop909, "bach-chorales": chorale}
