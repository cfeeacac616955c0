"""All the evidence about one movement, in the terms in which forms are defined."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from m21nets.form.bars import Bars
from m21nets.form.boundaries import boundary_strength
from m21nets.form.similarity import Profiles, compare_bars, diagonals, find_matches
from m21nets.numeric.arrays import Bools, Floats, Ints

_OPENING = 8  # bars
_LONGEST_THEME = 16  # bars
_BREAK_EVEN = 0.42  # the similarity at which a bar counts neither for nor against a return
_CLEAR_STATEMENT = 1.3  # as for three bars that agree closely, or six that are ornamented
_LONGEST_LAPSE = 1.6  # by how much a return may fall behind before it has broken off


class Part(NamedTuple):
    """A section of a plan, which lasts until the next begins."""

    first: int  # its first bar, counted from 0
    role: str | None = None
    family: str | None = None  # those of one family share a letter; None leaves it to likeness
    start: float | None = None  # its time, if it does not begin with its first bar's phrase
    parts: tuple["Part", ...] = ()  # its divisions, if the plan prescribes them


class Plan(NamedTuple):
    """A form and its outer sections."""

    name: str | None
    parts: list[Part]


class Statement(NamedTuple):
    """A return of the opening at its own pitch."""

    first: int
    stop: int
    bars: int  # how far into the opening it goes


class Outline:
    """The bars of a movement, compared with one another."""

    def __init__(self, bars: Bars) -> None:
        self.bars = bars
        self.count = len(bars.start)
        self.similarity = compare_bars(Profiles(bars.pitch, bars.rhythm))
        self.matches = find_matches(self.similarity)
        self.strength = boundary_strength(bars, self.matches)

    def tonic(self, first: int, stop: int) -> int:
        """The pitch class of the tonic that prevails in some bars."""
        return int(np.bincount(self.bars.tonic[first:stop]).argmax())

    @cached_property
    def opening_tonic(self) -> int:
        """The tonic of the first bars."""
        return self.tonic(0, _OPENING)

    def closes_on(self, tonic: int) -> Bools:
        """For each bar, whether the music before it ends on a tonic, in that key."""
        in_key = np.roll(self.bars.tonic, 1) == tonic
        closes: Bools = in_key & (self.bars.lowest == tonic).any(axis=1)
        return closes

    def best_boundary(self, near: int, before: int, after: int, slope: float = 0.5) -> int:
        """The likeliest start of a phrase around a bar; each bar of distance costs `slope`."""
        places = np.arange(max(near - before, 1), min(near + after + 1, self.count))
        if not len(places):
            return near
        return int(places[(self.strength[places] - slope * np.abs(places - near)).argmax()])

    @cached_property
    def strains(self) -> list[tuple[int, int]]:
        """The first bar and the stop of each passage that signs mark, or may mark, as repeated."""
        strains, first, opened = [], 0, False
        for bar in np.flatnonzero(self.bars.repeat_start | self.bars.repeat_end).tolist():
            if self.bars.repeat_end[bar] and bar > first:
                strains.append((first, bar))
            first, opened = bar, bool(self.bars.repeat_start[bar])
        return strains + [(first, self.count)] * opened

    def theme_scores(self, themes: Ints, places: Ints) -> Floats:
        """``[shift, theme, place]``: how far and how closely a theme is restated from a bar."""
        gains = diagonals(self.similarity, themes, places, _LONGEST_THEME) - _BREAK_EVEN
        gains[..., 0] *= 1.5  # so that it does not seem to begin a bar early
        scores: Floats = gains.cumsum(axis=-1).max(axis=-1)
        return scores

    @cached_property
    def statements(self) -> list[Statement]:
        """Where the opening returns at its own pitch, in order and without overlap."""
        places = np.arange(4, self.count)
        gains = diagonals(self.similarity[0], np.zeros(1, np.intp), places, _OPENING)[0]
        scores = (gains - _BREAK_EVEN).cumsum(axis=1).max(axis=1)
        followed = [self._follow(bar) for bar in places[scores >= _CLEAR_STATEMENT].tolist()[:64]]
        taken = np.zeros(self.count, bool)
        chosen = []
        for _, statement in sorted(followed, key=lambda each: -each[0]):
            if not taken[statement.first : statement.stop].mean() > 0.25:
                taken[statement.first : statement.stop] = True
                chosen.append(statement)
        return sorted(chosen)

    def _follow(self, first: int) -> tuple[float, Statement]:
        """Follow a return of the opening, past endings and repeats that only one of them has."""
        early, late, total = 0, first, 0.0
        limit = first
        while True:
            gain, length = self._run(early, late, limit)
            early, late, total = early + length, late + length, total + gain
            ahead = [
                match
                for match in self._long_matches
                if match.stop > early + 3 and match.later_stop > late + 3
                if match.first <= early + 4 and match.later_first <= late + 4
                if abs(match.lag - (late - early)) <= 4 and match.first < limit - 3
            ]
            if not ahead or not length:
                return total, Statement(first, max(late, first + 1), early)
            match = ahead[0]
            early = max(early, match.first, late - match.lag)
            late = early + match.lag

    def _run(self, early: int, late: int, limit: int) -> tuple[float, int]:
        agreement = self.similarity[0, early:limit, late:].diagonal()
        totals = np.append(0, (agreement - _BREAK_EVEN - 0.1).cumsum())
        lapsed = np.flatnonzero(totals < np.maximum.accumulate(totals) - _LONGEST_LAPSE)
        length = int(totals[: lapsed[0] if len(lapsed) else None].argmax())
        return float(totals[length]), length

    @cached_property
    def _long_matches(self) -> list:
        return [match for match in self.matches if not match.shift and match.bars >= 4]
