"""The part that a note came from, where `flatten` or a window has taken it out of its score.

music21 remembers the streams that hold an object (its sites) and what it was copied from.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from music21 import clef, instrument, stream
from music21.metadata import Metadata

from m21nets.readers.draft import Transposition, sounds_as_given
from m21nets.readers.stream_signs import clef_of

_MOST_COPIES = 20  # of a copy, that are followed back
_KEPT = "m21nets clefs and instruments"


class Origin(NamedTuple):
    """How far above its written pitch an object sounds, and whether it is a drum's or a copy."""

    semitones: int = 0
    fifths: int = 0
    silent: bool = False


def transposition_of(player: instrument.Instrument, slot: int, time: float) -> Transposition:
    """What an instrument does to its written notes."""
    shift = player.transposition
    steps = shift.generic.staffDistance if shift and hasattr(shift, "generic") else None
    return Transposition(slot, time, round(shift.semitones) if shift else 0, steps)


def own_metadata(source: Any) -> Any:
    """As ``Stream.metadata``, which takes many times as long."""
    return next((each for each in source._elements if isinstance(each, Metadata)), None)


def metadata_of(source: Any) -> Any:
    """The metadata of a stream, or else of the score that it is part of or was made from."""
    for each in _with_originals(source):
        for holder in (each, *_sites(each)):
            if found := own_metadata(holder):
                return found
    return None


class Origins:
    """Finds the origins of objects, looking at each measure and part only once."""

    def __init__(self) -> None:
        self._places: dict[int, tuple[Any, float] | None] = {}
        self._parts: dict[int, tuple[list[float], list[Origin]]] = {}

    def of(self, element: Any) -> Origin | None:
        """What held for an object in its part; None if no part says how it is written."""
        for original in _with_originals(element):
            for site in _sites(original):
                if place := self._place(site):
                    part, start = place
                    if id(part) not in self._parts:
                        self._parts[id(part)] = _changes(part)
                    times, origins = self._parts[id(part)]
                    found = origins[
                        bisect_right(times, start + site.elementOffset(original) + 1e-9)
                    ]
                    if original is not element and _moved(original, element) == found.semitones:
                        return Origin(silent=found.silent)  # the copy is at sounding pitch already
                    return found
        return None

    def _place(self, site: Any) -> tuple[Any, float] | None:
        """The part that a stream is or lies in, and when the stream starts there."""
        if id(site) not in self._places:
            self._places[id(site)] = None
            if isinstance(site, stream.Part) and site.atSoundingPitch != "unknown":
                self._places[id(site)] = site, 0.0
            elif isinstance(site, stream.Measure | stream.Voice):
                for outer in _sites(site):
                    if place := self._place(outer):
                        start = place[1] + float(outer.elementOffset(site))
                        self._places[id(site)] = place[0], start
                        break
        return self._places[id(site)]


def _with_originals(element: Any) -> Iterator[Any]:
    for _ in range(_MOST_COPIES):
        yield element
        element = element._derivation and element._derivation.origin
        if element is None:
            return


def _sites(element: Any) -> list[Any]:
    """The streams that hold an object, the latest first: a parser leaves its drafts about."""
    sites = (reference.site for reference in reversed(element.sites.siteDict.values()))
    return [site for site in sites if site is not None and id(element) in site._offsetDict]


def _moved(original: Any, copy: Any) -> int | None:
    before, after = (getattr(each, "pitches", ()) for each in (original, copy))
    return round(after[0].ps - before[0].ps) if before and after else None


def _changes(part: Any) -> tuple[list[float], list[Origin]]:
    """The times of a part's clefs and instruments, and what holds before and after each."""
    if _KEPT not in part._cache:  # music21 empties it when the part changes; windows ask often
        measures = [(part.elementOffset(each), each) for each in part._elements if each.isStream]
        part._cache[_KEPT] = sorted(
            (
                (float(start + holder.elementOffset(each)), each)
                for start, holder in [(0, part), *measures]
                for each in holder._elements
                if isinstance(each, clef.Clef | instrument.Instrument)
            ),
            key=lambda pair: pair[0],
        )
    signs = part._cache[_KEPT]
    clefs = [clef_of(each) for _, each in signs if isinstance(each, clef.Clef)]
    origins = [Origin()]
    for time, each in signs:
        origin = origins[-1]
        if isinstance(each, clef.Clef):
            copy = isinstance(each, clef.TabClef) and isinstance(part, stream.PartStaff)
            origin = origin._replace(silent=copy or isinstance(each, clef.PercussionClef))
        elif part.atSoundingPitch is False:
            shift = transposition_of(each, 0, time)
            metadata = metadata_of(part) if shift.semitones else None
            if sounds_as_given(
                shift, each.partName or "", clefs, metadata.software if metadata else ()
            ):
                shift = Transposition(0, time, 0)
            origin = Origin(shift.semitones, shift.fifths, origin.silent)
        origins.append(origin)
    return [time for time, _ in signs], origins
