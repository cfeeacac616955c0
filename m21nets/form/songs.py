"""Verse and chorus: two sections that alternate, of which the chorus is higher and heard more."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from m21nets.form.dividing import section_starts
from m21nets.form.likeness import sort_into_families
from m21nets.form.outline import Outline, Part, Plan

_SHORTEST_SONG = 32  # bars
_USUAL_SECTION = 32  # beats
_IN_ONE_KEY = 0.85  # of the bars before a song might move up for its last choruses
_EARLY = 0.6  # the share of a song that those are
_SYNCOPATED = 0.06  # the share of beats that a popular melody anticipates, at least
_LEAST_SHARE = 0.55  # of a song, for its verses and choruses
_OCTAVE = 12


class Section(NamedTuple):
    """One or more passages of one family in a row."""

    family: int
    first: int
    stop: int


def is_popular_song(outline: Outline) -> bool:
    """Whether a syncopated piece in duple time keeps to one key, its parallel or its relative."""
    bars, count = outline.bars, outline.count
    if count < _SHORTEST_SONG or outline.strains or np.median(bars.beats) % 2:
        return False
    tonic, minor = bars.tonic[: int(_EARLY * count)], bars.minor[: int(_EARLY * count)]
    relative_major = (tonic + 3 * minor) % _OCTAVE
    in_key = [keys == np.bincount(keys).argmax() for keys in (tonic, relative_major)]
    syncopated = bars.syncopated[bars.attacks > 0].mean() >= _SYNCOPATED
    return bool(syncopated and np.any(in_key, axis=0).mean() >= _IN_ONE_KEY)


def verse_and_chorus(outline: Outline) -> Plan | None:
    """A song in which a verse twice leads to a chorus, and the two make up most of it."""
    bars, count = outline.bars, outline.count
    sections = _sections(outline)
    families = [section.family for section in sections]
    recurring = [family for family in dict.fromkeys(families) if families.count(family) > 1]

    def rows(family: int) -> list[int]:
        return [
            bar for own in sections if own.family == family for bar in range(own.first, own.stop)
        ]

    sung = [f for f in recurring if len(rows(f)) >= count / 7 and bars.attacks[rows(f)].mean() >= 2]
    if len(sung) < 2:
        return None

    def prominence(family: int) -> float:
        own = rows(family)
        heights = bars.top[own]
        height = heights[heights > 0].mean() / _OCTAVE
        return float(
            2 * height + np.mean(own) / count + len(own) / count + 0.1 * families.count(family)
        )

    chorus = max(sung, key=prominence)
    verse = next(family for family in sung if family != chorus)
    order = [family for family, _ in groupby(f for f in families if f in (verse, chorus))]
    if order[0] != verse and len(order) < 5:
        return None
    if len(order) < 4 or len(rows(verse) + rows(chorus)) < _LEAST_SHARE * count:
        return None
    roles = {verse: "verse", chorus: "chorus"}
    parts = [Part(own.first, roles.get(own.family), str(own.family)) for own in sections]
    return Plan("verse-chorus", parts)


def _sections(outline: Outline) -> list[Section]:
    usual = _USUAL_SECTION / max(np.median(outline.bars.beats), 2)
    firsts = section_starts(outline, 0, outline.count, usual)
    spans = list(zip(firsts, [*firsts[1:], outline.count], strict=True))
    kinships = sort_into_families(outline, spans, [None] * len(spans))
    sections = []
    for family, members in groupby(zip(kinships, spans, strict=True), lambda each: each[0].model):
        own = [span for _, span in members]
        sections.append(Section(family, own[0][0], own[-1][1]))
    return sections
