"""Labelled forms and phrases; see docs/form.md for where each collection comes from.

``patterns/form`` holds the Taking Form analyses: each score beside its ``.form.csv``, and
``forms.tsv``.
"""

import csv
import json
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpus_scripts.motif_model.dataset import folk_song
from m21nets import Piece, local_keys, read
from m21nets.form.bars import after_fermatas, describe_bars
from m21nets.score.bars import bar_and_beat
from m21nets.score.metre import bar_lengths, beat_lengths
from m21nets.score.signs import Notation

SHORTEST_PHRASE = 4  # bars; shorter units are ideas within a phrase
NEAR_A_SIGN = 10  # bars; farther away, a section may well begin without one
REPEATING = ("ABC", "jc_bach_sonatas", "pleyel_quartets", "mendelssohn_quartets")  # DCML corpora


class Movement(NamedTuple):
    """A row of forms.tsv. Every third one is held out of all fitting and tuning."""

    score: Path
    form: str
    starts: list[tuple[str, int]]  # a role, and the bar at which it starts
    tolerance: int
    held_out: bool


def movements(folder):
    with (folder / "forms.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [
        Movement(
            folder / row["score"],
            row["form"],
            [(role, int(bar)) for role, bar in re.findall(r"(\w+):(\d+)", row["starts"])],
            int(row["tolerance"] or 0),
            number % 3 == 0,
        )
        for number, row in enumerate(rows, 1)
    ]


def without_repeat_signs(piece: Piece):
    barlines = tuple(sign for sign in piece.notation.barlines if "repeat" not in sign.kind)
    return replace(piece, notation=piece.notation._replace(barlines=barlines, endings=()))


def without_endings(piece: Piece):
    """Kern marks its endings by section labels, which are not to be used."""
    return replace(piece, notation=piece.notation._replace(endings=()))


def labelled_bars(score, piece):
    """The labels that begin in each bar, largest first, for the bars that are spelled out.

    Where the analysis and the score number their endings differently, they stop at the first.
    """
    with score.with_suffix(".form.csv").open(encoding="utf-8-sig", errors="replace") as file:
        rows = [row for row in csv.reader(file) if row and re.match(r"\d", row[0])]
    last = int(re.findall(r"\d+", rows[-1][0].partition("=")[0])[-1])
    if last != piece.bars["number"][-1]:
        repeats = [sign.time for sign in piece.notation.barlines if sign.kind == "repeat end"]
        last = piece.position(min(repeats, default=piece.end / 4)).bar - 2
    rows = [row for row in rows if row[0].isdigit() and int(row[0]) <= last]
    labels = {int(row[0]): [] for row in rows}
    beats = np.median(bar_lengths(piece.bars) / beat_lengths(piece.bars))
    for bar, beat, *names in rows:
        upbeat = bool(re.fullmatch(r"[\d.]+", beat)) and float(beat) > max((beats + 1) / 2, 2)
        if any(names) and labels.get(int(bar) + upbeat) == []:
            labels[int(bar) + upbeat] = names
    return labels


def phrase_starts(labels):
    """Whether a unit of a phrase's length or more begins in each bar."""
    depths = {
        bar: next((depth for depth, label in enumerate(row) if label.strip()), math.inf)
        for bar, row in labels.items()
    }
    return {
        bar: any(labels[bar])
        and all(depths.get(bar + ahead, depth + 1) > depth for ahead in range(1, SHORTEST_PHRASE))
        for bar, depth in depths.items()
        if bar > 1
    }


def _analysed_movements(data, held_out):
    folder = data / "patterns" / "form"
    aside = {movement.score for movement in movements(folder) if movement.held_out}
    for score in sorted(folder.glob("*/*.krn")):
        if (score in aside) == held_out:
            piece = read(score)
            yield piece, labelled_bars(score, piece)


def sonata_phrases(data, held_out):
    """Movements, each with whether a phrase starts in each labelled bar."""
    for piece, labels in _analysed_movements(data, held_out):
        yield piece, phrase_starts(labels)


def folk_song_phrases(data, held_out):
    """The same for the Meertens Tune Collections, with every third tune family held out."""
    with next((data / "patterns" / "MTC-ANN").glob("*.jsonl")).open() as file:
        songs = [song for song in map(json.loads, file) if not song["freemeter"]]
    aside = sorted({song["tunefamily"] for song in songs})[2::3]
    for song in songs[::2]:
        piece = folk_song(song["features"])
        if piece.metred and (song["tunefamily"] in aside) == held_out:
            follows_an_end = np.roll(song["features"]["phrase_end"], 1)
            yield piece, _bars_that_start(piece, piece.notes["onset"][follows_an_end])


def chorale_phrases(data, held_out):
    """The same for some of Bach's chorales, whose fermatas are taken off to serve as labels."""
    for number, score in enumerate(sorted(data.glob("formats/kern/chorales/*.krn"))[::3]):
        if (number % 3 == 2) == held_out:
            piece = read(score)
            bare = replace(piece, notation=Notation())
            yield bare, _bars_that_start(piece, after_fermatas(piece))


def _bars_that_start(piece, times):
    """For each bar but the first, whether one of the times is its downbeat or leads into it."""
    bars, beats = bar_and_beat(piece.bars, times)
    starts = set((bars + (beats > 1.6)).tolist())
    return {bar: bar in starts for bar in piece.bars["number"].tolist() if bar > 1 and starts}


def sonata_sections(data, held_out):
    """Movements, each with whether a part of the form, or a subject, starts in each bar."""
    for piece, labels in _analysed_movements(data, held_out):
        starts = {bar: any(row[:2]) for bar, row in labels.items() if bar > 1}
        yield without_repeat_signs(piece), starts


def repeat_sign_sections(data, held_out):
    """Movements without their repeat signs, and the bars around those, which serve as labels."""
    scores = sorted(path for name in REPEATING for path in data.glob(f"keys/{name}/notes/*.tsv"))
    for number, score in enumerate(scores):
        if (number % 3 == 2) == held_out:
            piece = read(score)
            bars = describe_bars(piece, local_keys(piece), [])
            signs = bars.repeat_start | bars.repeat_end
            near = np.convolve(signs, np.ones(2 * NEAR_A_SIGN + 1))[NEAR_A_SIGN:-NEAR_A_SIGN] > 0
            near[0] = False
            numbers = bar_and_beat(piece.bars, bars.downbeat)[0]
            starts = dict(zip(numbers[near].tolist(), signs[near].tolist(), strict=True))
            if any(starts.values()):
                yield without_repeat_signs(piece), starts


def songs(data, held_out):
    """The sung lines of Billboard songs, each with the name of the section that starts in a bar."""
    for number, path in enumerate(sorted(data.glob("keys/billboard/*.hum"))):
        if (number % 3 == 2) == held_out:
            piece = read(path)
            sections = {piece.position(w.time).bar: w.text.lower() for w in piece.notation.words}
            yield replace(piece, notation=Notation()), sections


def song_sections(data, held_out):
    for piece, sections in songs(data, held_out):
        sung = sorted(set(piece.notes["bar"].tolist()))
        yield piece, {bar: bar in sections for bar in range(sung[0] + 2, sung[-1])}


SECTION_LABELS = {
    "sonatas": sonata_sections,
    "repeat signs": repeat_sign_sections,
    "songs": song_sections,
}
PHRASE_LABELS = {
    "sonatas": sonata_phrases,
    "folk songs": folk_song_phrases,
    "chorales": chorale_phrases,
}
