"""One layer of one bar in MEI: note values, tuplets and beams."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from m21nets.score.note_values import Bar, Event, tuplet_of

_EIGHTH = Fraction(1, 2)
_QUARTERS_UNDER_A_BEAM = {(2, 4): 2, (3, 4): 3, (4, 4): 2, (2, 2): 2, (3, 2): 2, (4, 2): 2}
_SHORTEST_VALUE = 1024  # that verovio draws


class Head(NamedTuple):
    """A note element that has no pitch yet, with its times and its row of the note table."""

    start: Fraction
    stop: Fraction
    row: int
    element: Element


def fill_layer(
    layer: Element,
    events: Sequence[Event],
    bar: Bar,
    signs: list[tuple[Fraction, Element]],
    *,
    rests: bool,
) -> list[Head]:
    """Write the events; without `rests`, silences are left blank.

    Each of the `signs`, in order of time, goes before the first event that is not earlier.
    """
    heads, waiting = [], signs[::-1]
    for (actual, normal), tuplet in _tuplets(events):
        holder = layer
        if actual > 1:
            holder = SubElement(layer, "tuplet", num=str(actual), numbase=str(normal))
        for beamed in _beams(tuplet, bar, in_tuplet=actual > 1):
            parent = SubElement(holder, "beam") if len(beamed) > 1 else holder
            for event in beamed:
                while waiting and waiting[-1][0] <= event.start:
                    parent.append(waiting.pop()[1])
                heads += _add(parent, event, "rest" if rests else "space")
    layer.extend(sign for _, sign in reversed(waiting))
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


def _beams(events: Sequence[Event], bar: Bar, *, in_tuplet: bool) -> list[list[Event]]:
    """What shares a beam: the notes of a beat, or four or six plain eighths in a row."""
    beat = bar.beat
    eighths = _QUARTERS_UNDER_A_BEAM.get(bar.metre, beat)
    downbeat = bar.start - bar.missing

    def stretch(event: Event, length: Fraction | int) -> object:
        if event.stop == event.start:
            return "grace"
        if not event.rows or _written_length(event) >= 1:
            return event  # which nothing else equals
        return "tuplet" if in_tuplet else (event.start - downbeat) // length

    beams = []
    for _, together in groupby(events, lambda event: stretch(event, eighths)):
        run = list(together)
        if len(run) == 2 * eighths and all(event.stop - event.start == _EIGHTH for event in run):
            beams.append(run)
        else:
            beams += [list(each) for _, each in groupby(run, lambda event: stretch(event, beat))]
    return beams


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
