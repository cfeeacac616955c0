"""All the evidence about one movement, in the terms in which forms are defined."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from m21nets.form import boundaries
from m21nets.form.bars import Bars
from m21nets.form.similarity import Match, Profiles, compare_bars, diagonals, find_matches
from m21nets.numeric.arrays import Bools, Floats, Ints

_OPENING = 8  # bars
_LONGEST_THEME = 16
_SHORTEST_THEME = 4
_BREAK_EVEN = 0.42  # the similarity at which a bar counts neither for nor against a return
_FIRST_BAR = 1.5  # counts so many times, lest a return seem to begin a bar early
_CLEAR_STATEMENT = 1.3  # as for three bars that agree closely, or six that are ornamented
_MOST_STATEMENTS = 48  # that are followed to their ends; only an ostinato has more
_STILL_RETURNING = 0.52  # the break-even similarity once a return is under way
_LONGEST_LAPSE = 1.6  # by how much it may fall behind its best before it has broken off
_DETOUR = 4  # bars, such as an ending, that only the opening or only its return may have
_DISTANCE_COST = 0.5  # log odds for each bar by which a boundary misses its expected place


class Part(NamedTuple):
    """A section of a plan, which lasts until the next begins."""

    first: int  # its first bar, counted from 0
    role: str | None = None
    family: str | None = None  # those of one family share a letter; None leaves it to likeness
    start: float | None = None  # its time, if it does not begin with its first bar's phrase
    parts: tuple[Part, ...] = ()  # its divisions, if the plan prescribes them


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
        self.phrase_cues = boundaries.phrase_cues(bars, self.similarity, self.matches)
        odds = boundaries.weigh(self.phrase_cues, boundaries.PHRASE_WEIGHTS)
        odds = boundaries.shared_by_repeats(odds, self.matches)
        self.section_cues = boundaries.section_cues(bars, self.matches, odds)
        signs = boundaries.sign_odds(bars)
        # The log odds that a phrase begins at each bar, and that a section does.
        self.phrase_odds = odds + signs
        self.section_odds = boundaries.weigh(self.section_cues, boundaries.SECTION_WEIGHTS) + signs

    def tonic(self, first: int, stop: int) -> int:
        """The pitch class of the tonic that prevails in some bars."""
        return int(np.bincount(self.bars.tonic[first:stop]).argmax())

    @cached_property
    def at_home(self) -> Bools:
        """Whether each bar is in the main key, major or minor.

        That is the first key or the last, whichever the second half dwells in longer: an
        introduction may begin elsewhere, and a movement may end by leading into the next.
        """
        tonics = self.tonic(0, _OPENING), self.tonic(max(self.count - _OPENING, 0), self.count)
        ends = [self.bars.tonic == tonic for tonic in tonics]
        home: Bools = max(ends, key=lambda bars: bars[self.count // 2 :].sum())
        return home

    @cached_property
    def in_opening_key(self) -> Bools:
        """Whether each bar has the tonic and the mode of the first bars."""
        keys = 2 * self.bars.tonic + self.bars.minor
        same: Bools = keys == np.bincount(keys[:_OPENING]).argmax()
        return same

    @cached_property
    def closed(self) -> Bools:
        """For each bar, whether the music before it ends on the opening tonic, in that key."""
        tonic = self.tonic(0, _OPENING)
        in_key = self.bars.tonic == tonic
        lately = np.roll(in_key, 1) | np.roll(in_key, 2)  # a new key may be heard a bar early
        closed: Bools = lately & (self.bars.lowest == tonic).any(axis=1)
        return closed

    def best_boundary(self, near: int, before: int, after: int) -> int:
        """The likeliest start of a section, up to so many bars before or after a bar."""
        places = np.arange(max(near - before, 1), min(near + after + 1, self.count))
        if not len(places):
            return near
        scores = self.section_odds[places] - _DISTANCE_COST * np.abs(places - near)
        return int(places[scores.argmax()])

    @cached_property
    def strains(self) -> list[tuple[int, int]]:
        """The first bar and the stop of each passage that is marked as repeated."""
        strains, first, opened = [], 0, False
        for bar in np.flatnonzero(self.bars.repeat_start | self.bars.repeat_end).tolist():
            if self.bars.repeat_end[bar] and bar > first:
                strains.append((first, bar))
            first, opened = bar, bool(self.bars.repeat_start[bar])
        if opened or self.bars.ends_in_repeat[-1]:
            strains.append((first, self.count))
        return strains

    def theme_scores(self, themes: Ints, places: Ints) -> Floats:
        """``[shift, theme, place]``: how far and how closely a theme is restated from a bar."""
        gains = diagonals(self.similarity, themes, places, _LONGEST_THEME) - _BREAK_EVEN
        gains[..., 0] *= _FIRST_BAR
        scores: Floats = gains.cumsum(axis=-1).max(axis=-1)
        return scores

    @cached_property
    def statements(self) -> list[Statement]:
        """Where the opening returns at its own pitch, in order and with little overlap."""
        places = np.arange(_SHORTEST_THEME, self.count)
        openings = diagonals(self.similarity[0], np.zeros(1, np.intp), places, _OPENING)[0]
        scores = (openings - _BREAK_EVEN).cumsum(axis=1).max(axis=1)
        best = np.argsort(-scores, kind="stable")[:_MOST_STATEMENTS]
        onward = [m for m in self.matches if not m.shift and m.bars >= _SHORTEST_THEME]
        firsts = places[best[scores[best] >= _CLEAR_STATEMENT]].tolist()
        followed = [self._follow(first, onward[:_MOST_STATEMENTS]) for first in firsts]
        taken = np.zeros(self.count, bool)
        chosen = []
        for _, statement in sorted(followed, key=lambda each: -each[0]):
            own = taken[statement.first : statement.stop]
            if 4 * own.sum() <= len(own):
                own[:] = True
                chosen.append(statement)
        return sorted(chosen)

    def _follow(self, first: int, matches: list[Match]) -> tuple[float, Statement]:
        """Follow a return of the opening, past endings and varied repeats, and score it."""
        early, late, total = 0, first, 0.0
        while True:
            gain, length = self._run(early, late, first)
            early, late, total = early + length, late + length, total + gain
            match = next((m for m in matches if _resumes(m, early, late) and m.first < first), None)
            if not match or not length:
                return total, Statement(first, max(late, first + 1), early)
            early = max(early, match.first, late - match.lag)
            late = early + match.lag

    def _run(self, early: int, late: int, limit: int) -> tuple[float, int]:
        """How well and for how many bars the music from one bar repeats that from an earlier."""
        agreement = self.similarity[0, early:limit, late:].diagonal()
        totals = np.concatenate([[0.0], (agreement - _STILL_RETURNING).cumsum()])
        lapses = np.flatnonzero(totals < np.maximum.accumulate(totals) - _LONGEST_LAPSE)
        length = int(totals[: lapses[0] if len(lapses) else None].argmax())
        return float(totals[length]), length


def _resumes(match: Match, early: int, late: int) -> bool:
    """Whether a match carries on a return that broke off at these bars of its model and itself."""
    if match.first > early + _DETOUR or match.stop < early + _SHORTEST_THEME:
        return False
    # Where it holds the very next bar, all that went before may have been repeated, varied.
    longest_wait = early + 2 if match.first <= early + 1 else _DETOUR
    waits = match.lag - (late - early)
    return -_DETOUR <= waits <= longest_wait and match.later_stop >= late + _SHORTEST_THEME
