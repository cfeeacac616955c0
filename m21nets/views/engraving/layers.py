"""One layer of one bar in MEI: note values, tuplets and beams."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from m21nets.score.staves import Bar, Event, tuplet_of

_SHORTEST_VALUE = 1024  # that verovio draws


class Head(NamedTuple):
    """A note element that has no pitch yet, with its times and its row of the note table."""

    start: Fraction
    stop: Fraction
    row: int
    element: Element


def fill_layer(layer: Element, events: Sequence[Event], bar: Bar, *, rests: bool) -> list[Head]:
    """Write the events; without `rests`, silences are left blank."""
    heads = []
    for (actual, normal), tuplet in _tuplets(events):
        holder = layer
        if actual > 1:
            holder = SubElement(layer, "tuplet", num=str(actual), numbase=str(normal))
        for beam, run in groupby(tuplet, lambda event: _beam_of(event, bar)):
            beamed = list(run)
            parent = SubElement(holder, "beam") if beam is not None and len(beamed) > 1 else holder
            for event in beamed:
                heads += _add(parent, event, "rest" if rests else "space")
    return heads


def _tuplets(events: Sequence[Event]) -> Iterator[tuple[tuple[int, int], list[Event]]]:
    """Runs of events in one ratio; a tuplet ends as soon as it fills a plain length."""
    run: list[Event] = []
    ratio = (1, 1)
    for event in events:
        own = tuplet_of(event.stop - event.start) if event.stop > event.start else ratio
        if run and (own != ratio or (ratio[0] > 1 == tuplet_of(event.start - run[0].start)[0])):
            yield ratio, run
            run = []
        run.append(event)
        ratio = own
    yield ratio, run


def _written_length(event: Event) -> Fraction:
    length = event.stop - event.start
    return length * Fraction(*tuplet_of(length)) if length else length


def _beam_of(event: Event, bar: Bar) -> int | None:
    """Events with the same answer share a beam: one to a beat, and grace notes their own."""
    if not event.rows or _written_length(event) >= 1:
        return None
    count, unit = bar.metre
    beat = Fraction(12, unit) if count % 3 == 0 and unit > 4 else 1
    return (event.start - bar.start + bar.missing) // beat if event.stop > event.start else -1


def _add(parent: Element, event: Event, silence: str) -> list[Head]:
    if length := _written_length(event):
        dots = length.numerator.bit_count() - 1
        kind = 4 * (2 - Fraction(1, 2**dots)) / length
        value = {"dur": str(min(int(kind), _SHORTEST_VALUE) or "breve")}
        value |= {"dots": str(dots)} if dots else {}
    else:
        value = {"dur": "16", "grace": "acc"}
    if not event.rows:
        SubElement(parent, silence, value)
    elif len(event.rows) > 1:
        parent, value = SubElement(parent, "chord", value), {}
    return [Head(*event[:2], row, SubElement(parent, "note", value)) for row in event.rows]
