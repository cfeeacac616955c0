"""Verse and chorus: two sections that alternate, of which the chorus is higher and heard more."""

from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from m21nets.form.bars import is_single_line
from m21nets.form.boundaries import weigh
from m21nets.form.dividing import section_starts
from m21nets.form.likeness import sort_into_families
from m21nets.form.outline import Outline, Part, Plan
from m21nets.form.rhyme import Rhyme

_SHORTEST_SONG = 32  # bars
_USUAL_SECTION = 32  # beats
_IN_ONE_KEY = 0.85  # of the bars before a song might move up for its last choruses
_EARLY = 0.6  # the share of a song that those are
_SYNCOPATED = 0.06  # the share of beats that a popular melody anticipates, at least
_LEAST_SHARE = 0.55  # of a song, for its verses and choruses
_LEAST_FAMILY = 0.14  # and for either
_LEAST_ATTACKS = 2  # in a bar; with fewer, the singer rests
_OCTAVE = 12
_CHORUS_WEIGHTS = {"height in octaves": 2.0, "lateness": 1.0, "share": 1.0, "times": 0.1}


class Section(NamedTuple):
    """One or more passages of one family in a row."""

    family: int
    first: int
    stop: int


def is_popular_song(outline: Outline, rhyme: Rhyme | None) -> bool:
    """Whether a syncopated piece in duple time keeps to one key, its parallel or its relative."""
    bars, count = outline.bars, outline.count
    if count < _SHORTEST_SONG or outline.strains or np.median(bars.beats) % 2:
        return False
    if bars.syncopated[bars.attacks > 0].mean() < _SYNCOPATED:
        return False
    if is_single_line(bars):  # whose keys are too uncertain to count against it
        return True
    tonic, minor = bars.tonic[: int(_EARLY * count)], bars.minor[: int(_EARLY * count)]
    relative_major = (tonic + 3 * minor) % _OCTAVE
    in_key = [keys == np.bincount(keys).argmax() for keys in (tonic, relative_major)]
    return not rhyme and bool(np.any(in_key, axis=0).mean() >= _IN_ONE_KEY)


def verse_and_chorus(outline: Outline) -> Plan | None:
    """A song in which a verse twice leads to a chorus, and the two make up most of it."""
    bars, count = outline.bars, outline.count
    sections = _sections(outline)
    families = [section.family for section in sections]
    of_bars = np.repeat(families, [section.stop - section.first for section in sections])
    prominence = {}
    for family in dict.fromkeys(families):
        own, times = np.flatnonzero(of_bars == family), families.count(family)
        sung = bars.attacks[own].mean() >= _LEAST_ATTACKS
        if sung and times > 1 and len(own) >= _LEAST_FAMILY * count:
            cues = {
                "height in octaves": float(bars.top[own][bars.top[own] > 0].mean()) / _OCTAVE,
                "lateness": float(own.mean()) / count,
                "share": len(own) / count,
                "times": times,
            }
            prominence[family] = float(weigh(cues, _CHORUS_WEIGHTS))
    if len(prominence) < 2:
        return None
    chorus = max(prominence, key=prominence.__getitem__)
    verse = next(family for family in prominence if family != chorus)
    roles = {verse: "verse", chorus: "chorus"}
    turns = [family for family, _ in groupby(family for family in families if family in roles)]
    if list(pairwise(turns)).count((verse, chorus)) < 2:
        return None
    if np.isin(of_bars, list(roles)).mean() < _LEAST_SHARE:
        return None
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
