"""Analysts' motifs from four public collections, as row numbers of pieces.

The folder holds Beethoven_motif, algomus-fugues, JKUPDD-noAudio-Aug2013 and MTC-ANN; see
docs/motifs.md for where each comes from.
"""

import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

import m21nets
from m21nets import Piece
from m21nets.score.bars import display_bars
from m21nets.score.pitch import guess_spelling
from m21nets.score.timing import snap


@dataclass(frozen=True)
class Case:
    """Pieces that are analysed together, and the patterns that analysts found in them.

    An occurrence is an array of row numbers, counted on through the pieces.
    """

    collection: str
    work: str  # versions of one work share this, and are never split between training and test
    pieces: list[Piece]
    patterns: dict[str, list[np.ndarray]]
    other_entries: list[np.ndarray] = field(default_factory=list)  # inverted or augmented subjects


def without(case, *, spelling=False, bars=False, voices=False):
    """The same case with less known about its notes; the rows stay as they are."""
    pieces = []
    for piece in case.pieces:
        notes = piece.notes.copy()
        if spelling:
            notes["tpc"] = guess_spelling(notes["pitch"])
        if voices:
            notes["part"], notes["voice"] = 1, 0
        piece = replace(piece, notes=notes, spelled=piece.spelled and not spelling)
        if bars:
            table = display_bars(notes["onset"][0], piece.end)
            piece = replace(piece, bars=table, metred=False)
        pieces.append(piece)
    return replace(case, pieces=pieces)


def _numbers(path, columns, header=False):
    with path.open() as file:
        rows = list(csv.reader(file))[header:]
    return np.array(
        [[float(cell.strip() or "nan") for cell in row[:columns]] for row in rows if row]
    )


def _piece(table, bars=None):
    """From columns of onset, MIDI pitch, morphetic pitch, duration and staff."""
    onset, pitch, morphetic, duration, staff = table.T[:5]
    fifths = 7 * (pitch - 60) - 12 * (morphetic - 60)
    tpc = np.where(np.abs(fifths) < 20, fifths, (7 * pitch + 3) % 12 - 3)
    return Piece.from_notes(onset, duration, pitch, tpc, staff + 1, bars=bars)


def _occurrences(piece, paths):
    rows = {
        (round(t, 2), p): row for row, (t, p) in enumerate(piece.notes[["onset", "pitch"]].tolist())
    }
    found = ([(round(t, 2), p) for t, p in _numbers(path, 2).tolist()] for path in paths)
    found = (np.unique([rows[point] for point in points if point in rows]) for points in found)
    return sorted((rows for rows in found if len(rows)), key=min)


def sonatas(folder):
    """BPS-Motif: first movements of Beethoven's sonatas."""
    for path in sorted((folder / "Beethoven_motif" / "csv_notes").glob("*.csv")):
        table = _numbers(path, 6, header=True)  # the seventh column is the answer
        table = table[table[:, 3] > 0]
        table = table[np.argsort(table[:, 0], kind="stable")]
        piece = _piece(table, _bar_starts(table[:, 0], table[:, 5]))
        files = defaultdict(list)
        for file in sorted((path.parents[1] / "motif_notes" / path.name[:2]).glob("*.csv")):
            files[file.name.split("-")[0]].append(file)
        patterns = {name: _occurrences(piece, paths) for name, paths in files.items()}
        yield Case("sonatas", f"sonata {path.name[:2]}", [piece], patterns)


def _bar_starts(onset, measure):
    """Bars from the bar number of each note. A bar may open with a rest or a held note."""
    first = np.flatnonzero(np.diff(measure, prepend=-9))
    # Some rows carry the number of a neighbouring bar, so only a number not seen lately counts.
    first = first[[measure[row] not in measure[max(row - 12, 0) : row] for row in first]]
    starts, lengths = onset[first], np.diff(onset[first])
    for index in range(2, len(starts)):
        usual = np.median(lengths[max(index - 6, 0) : index + 6])
        due = starts[index - 1] + usual * max((starts[index] - starts[index - 1]) // usual, 1)
        if onset[first[index] - 1] < due < starts[index]:
            starts[index] = due
    return np.unique(starts)


_JKU_BARS = {"bach": 4, "beethoven": 3, "chopin": 3, "gibbons": 4, "mozart": 3}  # in quarter notes


def jku(folder, texture):
    """The JKU Patterns Development Database, "polyphonic" or "monophonic"."""
    for work in sorted((folder / "JKUPDD-noAudio-Aug2013" / "groundTruth").glob("*/")):
        table = _numbers(next((work / texture / "csv").glob("*.csv")), 5)
        bar = _JKU_BARS[re.match("[a-z]+", work.name)[0]]
        piece = _piece(table, np.arange(0, table[:, 0].max() + 1e-3, bar))
        patterns = {
            path.name: _occurrences(piece, (path / "occurrences" / "csv").glob("*.csv"))
            for path in sorted((work / texture / "repeatedPatterns").glob("*/*/"))
            if (texture, path.parent.name) != ("polyphonic", "barlowAndMorgenstern")
        }
        yield Case(f"JKU {texture}", work.name, [piece], patterns)


def fugues(folder):
    """The subjects and countersubjects of fugues from the Well-Tempered Clavier, book I."""
    text = (folder / "algomus-fugues" / "fugues.truth.2013.12").read_text(encoding="utf-8")
    for number, body in re.findall(r"(?s)==== wtc-i-(\d+) .*?====(.*?)(?=====|\Z)", text):
        piece = m21nets.read(folder / "algomus-fugues" / "kern" / f"wtc1f{number}.krn")
        letters = re.search(r"voices \((\w+)\)", body)[1]
        # Fugue 20 adds a spine for its last bars, which has no letter.
        fullest = np.argsort(-np.bincount(piece.notes["part"]))[: len(letters)]
        parts = dict(zip(letters, sorted(fullest), strict=True))
        patterns = {}
        for name, header, lines in re.findall(r"(?s)== (C?S\w*) \[(.*?)\](.*?)(?===|\Z)", body):
            patterns[name] = [
                _entry(piece, [parts[v] for v in voices], float(bar), _settings(f"{header} {own}"))
                for voices, places in re.findall(r"(?m)^ +([SATBC]+) +(\d.*)$", lines)
                for bar, own in re.findall(r"([\d.]+)(?: *\(\w+\))?(?: *\[(.*?)\])?", places)
            ]
        others = patterns.pop("Sinv", []) + patterns.pop("Saug", [])
        yield Case("fugues", f"fugue {number}", [piece], patterns, others)


def _settings(text):
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def _entry(piece, parts, bar, settings):
    """The notes of one voice from the start of an entry to the note that begins at its end.

    An entry that changes voice has two parts.
    """
    notes, bar_length = piece.notes, np.median(np.diff(piece.bars["start"]))
    downbeat = (piece.bars["start"] - piece.bars["missing"])[piece.bars["number"] == 1][0]
    start, end = (4 * float(Fraction(settings.get(name, 0))) for name in ("start", "end"))
    length = float(settings["length"])
    if settings.get("base") == "S" and length == 5:  # fugue 8 gives Sinv the length of Saug
        length = 2.5
    origin = downbeat + (bar - 1) * bar_length
    inside = (notes["onset"] > origin + start - 0.05) & (
        notes["onset"] < origin + length * bar_length + end + 0.05
    )
    change = origin + 4 * float(Fraction(settings.get("changeafter", 0)))
    part = np.where(notes["onset"] < change + 0.05, parts[0], parts[-1])
    return np.flatnonzero(inside & (notes["part"] == part) & (notes["duration"] > 0))


def tune_families(folder):
    """MTC-ANN: motifs that recur across the melodies of a family of Dutch folk songs."""
    families, first_row = defaultdict(list), {}
    with (folder / "MTC-ANN" / "MTC-ANN-2.0.1_sequences-1.0.jsonl").open() as file:
        for song in map(json.loads, file):
            family = families[song["tunefamily"]]
            first_row[song["id"]] = sum(map(len, family))
            family.append(folk_song(song["features"]))
    patterns = defaultdict(lambda: defaultdict(list))
    with (folder / "MTC-ANN" / "MTC-ANN-motifs.csv").open() as file:
        for row in csv.DictReader(file):
            rows = np.arange(int(row["startindex"]), int(row["endindex"]) + 1)
            patterns[row["tunefamily"]][row["motifclass"]].append(first_row[row["songid"]] + rows)
    for name, pieces in families.items():
        yield Case("tune families", name, pieces, dict(patterns[name]))


def folk_song(features):
    """A melody of MTC-ANN, from its lists of features."""
    duration = snap(4 * np.array(features["duration"]))
    ticks = np.array(features["onsettick"])
    onset = snap(ticks * np.median(duration[:-1] / np.diff(ticks)))  # most notes have no rest after
    downbeats = onset[[strength == 1 for strength in features["beatstrength"]]]
    bars = downbeats if len(downbeats) > 1 else None
    return Piece.from_notes(onset, duration, features["midipitch"], bars=bars)


def all_cases(folder):
    """Every case of the four collections."""
    return [
        *fugues(folder),
        *sonatas(folder),
        *jku(folder, "polyphonic"),
        *jku(folder, "monophonic"),
        *tune_families(folder),
    ]
