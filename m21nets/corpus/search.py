"""Finding a typed melody in an analysed corpus."""

import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from m21nets.corpus.folder import PRIVATE
from m21nets.corpus.index import UNISON, open_shards
from m21nets.errors import OptionError, check_count
from m21nets.numeric.arrays import Floats, Ints, Table
from m21nets.score.pitch import parse_pitch
from m21nets.storage import FilePath, full_path

_LENGTH = re.compile(r"[0-9]{0,6}\.?[0-9]{1,20}|[0-9]{1,6}/[1-9][0-9]{0,5}")
_SAME_LENGTH = 0.02  # relative: lets 0.33 stand for a third


class Match(NamedTuple):
    """Where a melody begins. `id` and `piece` are as in ``pieces.csv``."""

    id: int
    path: str
    piece: int
    title: str
    part: str
    bar: int
    beat: float
    onset: float
    semitones: int  # above the query


def search(
    query: str,
    folder: FilePath,
    *,
    transpose: bool = True,
    any_speed: bool = False,
    limit: int | None = None,
) -> list[Match]:
    """Every place where a melody such as ``"C5 B4 C5 G4 Ab4"`` stands in one voice.

    A note written ``"C5:1/2"`` must be followed by the next after so many quarter notes; with
    `any_speed`, only the proportions of those times count.
    """
    if limit is not None:
        check_count("limit", limit)
    pitches, gaps = _parse(query)
    codes = (np.diff(pitches) + UNISON).astype(np.uint8).tobytes()
    matches: list[Match] = []
    for shard in open_shards(full_path(folder) / PRIVATE):
        starts = shard.find(codes)
        if not transpose:
            starts = starts[shard.places["pitch"][starts] == pitches[0]]
        starts = _in_rhythm(shard.places, starts, gaps, any_speed)
        for about, (onset, beat, bar, part, pitch) in shard.describe(starts):
            piece = about["id"], about["path"], about["piece"], about["title"]
            where = about["parts"][str(part)], bar, round(beat, 4), onset
            matches.append(Match(*piece, *where, pitch - pitches[0]))
            if len(matches) == limit:
                return matches
    return matches


def _parse(query: str) -> tuple[list[int], Floats]:
    """The pitches, and the time from each to the next, which is NaN where it is not given."""
    pitches, gaps = [], []
    for word in re.findall(r"[^\s,;]+", query):
        name, colon, length = word.partition(":")
        pitches.append(parse_pitch(name)[0])
        if colon and not (_LENGTH.fullmatch(length) and Fraction(length)):
            raise OptionError(f"{word!r}: write a length in quarter notes, as in C5:1/2 or C5:1.5")
        gaps.append(float(Fraction(length)) if colon else np.nan)
    if len(pitches) < 2 or max(pitches) > 127:
        raise OptionError(f"{query!r}: give two or more notes up to G9, as in 'C5 B4 C5 G4 Ab4'")
    return pitches, np.array(gaps[:-1])


def _in_rhythm(places: Table, starts: Ints, gaps: Floats, any_speed: bool) -> Ints:
    given = np.flatnonzero(~np.isnan(gaps))
    if not len(given):
        return starts
    notes = starts[:, None] + given
    ratios = (places["onset"][notes + 1] - places["onset"][notes]) / gaps[given]
    wanted = ratios[:, :1] if any_speed else 1
    return np.compress(np.isclose(ratios, wanted, rtol=_SAME_LENGTH).all(axis=1), starts)
