"""The examples from which the styles are told apart, and their linear models fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from corpus_scripts.key_model import variations
from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import UNKNOWN, Labelled

OTHER = "other"
_PIECES_PER_OTHER = 5
_FEWEST_NOTES = 50  # of a passage that stands for a song
_MODAL_TUNE_WEIGHTS = {"dorian": 6.0, "mixolydian": 8.0}  # these are about one tune in forty each


class StyleExample(NamedTuple):
    style: str
    piece: Labelled
    weight: float  # for the linear model of its style; 0 if only the classifier learns from it


def style_examples(pieces: Sequence[Labelled]) -> Iterator[StyleExample]:
    """Those that come from each training piece, and then some of no special style."""
    rng = np.random.default_rng(0)
    for piece in pieces:
        for style, varied, weight in _SOURCES.get(piece.source, lambda *_: ())(piece, rng):
            if len(varied.pitch):
                yield StyleExample(style, variations.with_less_notation(varied, rng), weight)
    examples = Examples(pieces, seed=0)
    for _ in range(len(pieces) // _PIECES_PER_OTHER):
        if not (piece := examples.draw()).source.startswith("pop909"):
            yield StyleExample(OTHER, piece, 0)


def _tune(tune: Labelled, rng: Generator) -> Iterator[StyleExample]:
    # A mode is taught only where its own degree sounds, so that a pentatonic air stays major.
    taught = variations.in_simplest_mode(tune)
    yield StyleExample("dance tune", taught, _MODAL_TUNE_WEIGHTS.get(taught.mode_name, 1.0))
    # Tunes that are not in major share their turns, so each can stand for the other modes.
    modes = ["minor", "dorian", "mixolydian"] if tune.mode_name != "major" else []
    if rng.random() < 0.03 + 0.1 * bool(modes):
        modes.append("phrygian" if modes else "lydian")
    for mode in modes:
        if mode != tune.mode_name and (altered := variations.in_mode(tune, mode)) is not tune:
            yield StyleExample("dance tune", altered, 0.7)


def _palestrina(movement: Labelled, rng: Generator) -> Iterator[StyleExample]:
    yield StyleExample("renaissance", movement, 1)
    # Earlier music has fewer voices, and its editions fewer accidentals.
    lowest = movement.part[movement.pitch.argmin()]
    others = rng.permutation(np.setdiff1d(movement.part, lowest))[: rng.choice((0, 1, 1, 2, 2, 2))]
    fewer = movement.keeping(np.isin(movement.part, [lowest, *others]))
    if fewer.mode and rng.random() < 0.5:
        fewer = variations.in_mode(fewer, fewer.mode_name)
    if rng.random() < 0.6:
        yield StyleExample("renaissance", fewer, 0.5)
    if movement.mode_name == "major" and rng.random() < 0.15:
        yield StyleExample("renaissance", variations.in_mode(movement, "lydian"), 0.5)


def _billboard(song: Labelled, rng: Generator) -> Iterator[StyleExample]:
    style = "pop song" if song.source == "billboard" else "sung melody"
    if song.key != UNKNOWN:
        yield StyleExample(style, song, 1)
    if song.key in range(12) and style == "sung melody":
        yield StyleExample(style, variations.with_blue_notes(song, rng), 0.1)
    # Each half of a song in one key, or each passage in one key of a song that changes.
    changes = song.labels["time"][1:] if song.key == UNKNOWN else [song.end.max() / 2]
    for start, stop in pairwise([0, *changes, song.end.max()]):
        key = int(song.labels_at(np.array([start]))["key"][0])
        passage = replace(song.between(start, stop), key=key, mode=0)
        if len(passage.pitch) >= _FEWEST_NOTES:
            yield StyleExample(style, passage, 0.5)


def _pop909(song: Labelled, rng: Generator) -> Iterator[StyleExample]:
    if song.key == UNKNOWN:
        return
    if song.source == "pop909-cl":
        yield StyleExample("pop song", song, 0.5)
        return
    melody = variations.melody(song)
    yield StyleExample("pop song", variations.lead_sheet(song) if rng.random() < 0.3 else song, 0.5)
    yield StyleExample("sung melody", melody, 0.1)
    if song.key < 12:
        yield StyleExample("sung melody", variations.with_blue_notes(melody, rng), 0.04)


def _dcml(piece: Labelled, rng: Generator) -> Iterator[StyleExample]:
    """The earliest music with a continuo is the hardest to tell from Renaissance polyphony."""
    if piece.name.startswith(("kleine_geistliche", "peri_")):
        yield StyleExample(OTHER, piece, 0)
        yield StyleExample(OTHER, variations.thinned(piece, rng), 0)


_SOURCES = {
    "dcml": _dcml,
    "folk": _tune,
    "palestrina": _palestrina,
    "billboard": _billboard,
    "billboard-melody": _billboard,
    "pop909": _pop909,
    "pop909-cl": _pop909,
}
