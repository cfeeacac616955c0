"""Times as people read them: bars and beats, or seconds where the metre is unknown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from m21nets.numeric.arrays import Floats
from m21nets.score.signs import Tempo

DEFAULT_TEMPO = 120.0  # quarter notes a minute where none is stated, as in MIDI


class Position(NamedTuple):
    """A place in a piece. Its text names the bar and beat only if the metre is known.

    >>> str(Position(3, 2.5, 4.75, True)), str(Position(3, 2.5, 4.75, False))
    ('bar 3, beat 2.5', '4.8 s')
    """

    bar: int
    beat: float
    seconds: float
    metred: bool

    def __str__(self) -> str:
        if self.metred:
            return f"bar {self.bar}, beat {round(self.beat, 2):g}"
        return f"{self.seconds:.1f} s"


def span_text(first: Position, last: Position) -> str:
    """A passage in words: "bars 3–8", "bar 3" or "4.8–20.0 s"."""
    if not first.metred:
        return f"{first.seconds:.1f}–{last.seconds:.1f} s"
    return f"bar {first.bar}" if first.bar == last.bar else f"bars {first.bar}–{last.bar}"


class TempoMap:
    """Converts between quarter notes and seconds. The first tempo also holds before its time."""

    def __init__(self, tempos: Sequence[Tempo]) -> None:
        stated = [tempo for tempo in tempos if tempo.quarters_per_minute] or [Tempo(DEFAULT_TEMPO)]
        self._quarters = np.array([0.0, *(tempo.time for tempo in stated[1:])])
        self._pace = 60 / np.array([tempo.quarters_per_minute for tempo in stated])
        self._seconds = np.append(0.0, np.cumsum(np.diff(self._quarters) * self._pace[:-1]))

    def seconds(self, quarters: ArrayLike) -> Floats:
        """The seconds from time 0 to each time."""
        index = np.searchsorted(self._quarters[1:], quarters, "right")
        elapsed = (np.asarray(quarters) - self._quarters[index]) * self._pace[index]
        seconds: Floats = self._seconds[index] + elapsed
        return seconds

    def quarters(self, seconds: ArrayLike) -> Floats:
        """The time in quarter notes that is reached after so many seconds."""
        index = np.searchsorted(self._seconds[1:], seconds, "right")
        elapsed = (np.asarray(seconds) - self._seconds[index]) / self._pace[index]
        quarters: Floats = self._quarters[index] + elapsed
        return quarters
