"""Packing examples, with their features and labels, into batches of one fixed shape."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from corpus_scripts.key_model.examples import Examples
from corpus_scripts.key_model.labelled import NO_CADENCE, UNKNOWN, Labelled
from m21nets.keys.features import POOLS, key_features, local_features, stacked
from m21nets.keys.model import feature_names
from m21nets.keys.network import HALVINGS
from m21nets.keys.steps import Sounds, Steps, cut_into_frames, cut_into_steps
from m21nets.numeric.arrays import Floats, Ints

# Music that is modal, but whose labels say only major or minor.
_EARLY = ("frescobaldi", "kleine_geistliche", "sweelinck", "peri_")
_STEPS_PER_EXAMPLE = 56  # fewer than the mean, so that a batch runs out of steps first
_MOST_STEPS, _MOST_FRAMES = 1024, 256  # of one example; the frames are a stretch chosen at random
_STRETCH_SPREAD = 0.3  # of the length of a step, in octaves


class Batch:
    """So many rows of steps, and as many of frames."""

    def __init__(self, rows: int) -> None:
        self.rows, self.examples, self.steps, self.frames = rows, 0, 0, 0
        examples = rows // _STEPS_PER_EXAMPLE
        counts = {group: len(names) for group, names in feature_names().items()}
        floats = {
            "step_composites": (rows, 12, counts["step composites"]),
            "step_scalars": (rows, counts["step scalars"]),
            "frame_composites": (rows, 12, counts["frame composites"]),
            "frame_scalars": (rows, counts["frame scalars"]),
            "piece_composites": (examples, 12, counts["piece composites"]),
            "pools": (rows, len(POOLS)),
            "key": (examples, 24),  # probabilities
            "mode_weight": (examples,),
            "step_weight": (rows,),
            "frame_weight": (rows,),  # by time
            "event_weight": (rows,),  # the same for each frame of an example
        }
        labels = (
            "owner local tonicized key_change step_chord "
            "frame_owner chord position chord_change cadence phrase_end"
        )
        self.arrays: dict[str, NDArray] = {
            **{name: np.zeros(shape, np.float32) for name, shape in floats.items()},
            **{name: np.full(rows, UNKNOWN) for name in labels.split()},
            "step_of_frame": np.zeros(rows, np.int64),
            "mode": np.zeros(examples, np.int64),
        }

    def add(self, piece: Labelled, rng: np.random.Generator, stretch: float = 1.0) -> bool:
        """Write an example into the next rows, if it fits."""
        sounds = piece.sounds()
        steps = cut_into_steps(sounds, stretch)
        count = len(steps.edges) - 1
        room = min(self.rows - self.steps, _MOST_STEPS)
        if count > room or self.examples == len(self.arrays["key"]):
            return False
        self._add_steps(piece, sounds, steps)
        if piece.source != "atonal" and (piece.labels["chord"] != UNKNOWN).any():
            self._add_frames(piece, sounds, steps, rng)
        self.steps += -(-count // 2**HALVINGS) * 2**HALVINGS  # a row that survives every halving
        self.examples += 1
        return True

    def _write(self, rows: slice | int, **values: object) -> None:
        for name, value in values.items():
            self.arrays[name][rows] = value

    def _add_steps(self, piece: Labelled, sounds: Sounds, steps: Steps) -> None:
        features = key_features(sounds, steps)
        time = features.pools[0]
        rows = slice(self.steps, self.steps + len(time))
        self._write(
            rows,
            owner=self.examples,
            step_composites=stacked(features.steps.composites),
            step_scalars=stacked(features.steps.scalars),
            pools=features.pools.T,
            step_weight=time * _example_weight(len(time)),
        )
        self._write(self.examples, piece_composites=stacked(features.piece))
        if piece.source == "atonal":  # every key is equally likely
            self._write(rows, local=np.arange(rows.start, rows.stop) * 7 % 24)
            self._write(self.examples, key=1 / 24)
            return
        if len(piece.labels):
            labels = piece.labels_of(steps)
            self._write(rows, local=labels["key"], tonicized=labels["tonicized"])
            self._write(rows, step_chord=labels["chord"], key_change=_changes(labels["key"]))
        self._write(self.examples, key=piece.main_key_shares(steps, time))
        if piece.mode != UNKNOWN:
            weight = 0.2 if piece.name.startswith(_EARLY) else 1
            self._write(self.examples, mode=piece.mode, mode_weight=weight)

    def _add_frames(
        self, piece: Labelled, sounds: Sounds, steps: Steps, rng: np.random.Generator
    ) -> None:
        frames = cut_into_frames(sounds, steps)
        total = len(frames.edges) - 1
        count = min(total, _MOST_FRAMES, self.rows - self.frames)
        if count < min(total, _MOST_FRAMES // 8):
            return
        first = np.clip(rng.integers(-count // 4, total - count * 3 // 4 + 1), 0, total - count)
        taken = slice(first, first + count)
        features, labels = local_features(sounds, frames), piece.labels_of(frames)
        time = np.minimum(np.diff(frames.edges)[taken], 2 * frames.unit)
        weight = _example_weight(count / 2)
        chords = np.where(
            labels["chord"] < 0, UNKNOWN, labels["chord"] + 128.0 * labels["position"] + 128
        )
        self._write(
            slice(self.frames, self.frames + count),
            frame_owner=self.examples,
            frame_composites=stacked({n: v[taken] for n, v in features.composites.items()}),
            frame_scalars=stacked(features.scalars)[taken],
            step_of_frame=self.steps + steps.of_note[frames.first_notes[taken]],
            frame_weight=time * weight / time.sum(),
            event_weight=weight / count,
            chord=labels["chord"][taken],
            position=labels["position"][taken],
            chord_change=_changes(chords)[taken],
            cadence=_events(piece, frames, labels["cadence"], "cadence", NO_CADENCE)[taken],
            phrase_end=_events(piece, frames, labels["phrase_end"], "phrase_end", 0)[taken],
        )
        self.frames += count


def batches(examples: Examples, rows: int) -> Iterator[Batch]:
    """Batches without end."""
    while True:
        batch, misfits = Batch(rows), 0
        while misfits < 3:
            stretch = 2 ** examples.rng.normal(0, _STRETCH_SPREAD)
            misfits += not batch.add(examples.draw(), examples.rng, stretch)
        yield batch


def _example_weight(steps: float) -> float:
    """A long piece counts for more than a short one, but not in proportion."""
    return (steps / 100) ** 0.4


def _changes(labels: Ints | Floats) -> Ints:
    """1 where a label differs from the one before, if both are known."""
    known = np.append(False, (labels[1:] != UNKNOWN) & (labels[:-1] != UNKNOWN))
    return np.where(known, np.diff(labels, prepend=0) != 0, UNKNOWN)


def _events(piece: Labelled, frames: Steps, in_force: Ints, field: str, nothing: int) -> Ints:
    """A label for the frame in which each event happens, and `nothing` for the other frames."""
    marks = np.where(in_force == UNKNOWN, UNKNOWN, nothing)
    events = piece.labels[(piece.labels[field] != UNKNOWN) & (piece.labels[field] != nothing)]
    frame = np.searchsorted(frames.edges, events["time"] + frames.unit / 10, "right") - 1
    inside = (frame >= 0) & (frame < len(marks))
    marks[frame[inside]] = events[field][inside]
    return marks
