"""Viewpoints on the chords and keys that the analysis finds."""

from collections.abc import Callable, Hashable, Iterable
from itertools import groupby
from typing import NamedTuple

from m21nets.harmony.numerals import degree_name, parse_numeral, spelled_root
from m21nets.score.timing import snap
from m21nets.transitions.viewpoints.context import Context
from m21nets.transitions.viewpoints.symbols import identity
from m21nets.transitions.viewpoints.vertical import Track

# By semitones upwards. A rising fourth is a falling fifth, and a rising sixth a falling third.
_ROOT_MOTIONS = "start +m2 +M2 +m3 +M3 -P5 tritone +P5 -M3 -m3 -M2 -m2".split()  # noqa: SIM905


class Harmonic(NamedTuple):
    """A viewpoint, and the attributes of a `Tonality` that it reads."""

    track: Callable[[Context], Track]
    needs: tuple[str, ...]


def numeral(context: Context) -> Track:
    """``"V65/V"``: the Roman numeral of each chord in its local key."""
    return _merged((h.start, h.numeral, (h.key, h.numeral)) for h in context.harmonies)


def bare_numeral(context: Context) -> Track:
    """``"V/V"``: the same without inversions and sevenths."""
    numerals = ((h, parse_numeral(h.numeral).bare) for h in context.harmonies)
    return _merged((h.start, bare, (h.key, bare)) for h, bare in numerals)


def chord_symbol(context: Context) -> Track:
    """``"D7/F#"``."""
    return _merged(
        (h.start, h.symbol, identity("chord-symbol", h.symbol)) for h in context.harmonies
    )


def root_motion(context: Context) -> Track:
    """``"-P5"``: how each new root is reached; the first is ``"start"``."""
    chords = [next(run) for _, run in groupby(context.harmonies, lambda h: h.root_pc)]
    moves = zip([chords[0], *chords], chords, strict=False)
    symbols = [_ROOT_MOTIONS[(new.root_pc - old.root_pc) % 12] for old, new in moves]
    return Track(snap([chord.start for chord in chords]), symbols)


def key(context: Context) -> Track:
    """``"Eb major"``: one symbol for each local key."""
    starts, keys = context.key_changes
    return Track(snap(starts), list(map(str, keys)))


def relative_key(context: Context) -> Track:
    """``"V"`` or ``"vi"``: each local key as a degree of the main key, which `key` overrules."""
    home = context.key or context.tonality.key
    spans, degrees = context.tonality.local_keys, []
    for span in spans:
        quality = span.key.quality
        root = spelled_root((span.key.tonic_pc - home.tonic_pc) % 12, quality, home.quality)
        degrees.append(degree_name(root, quality, home.quality))
    return Track(snap([span.start for span in spans]), degrees)


def _merged(events: Iterable[tuple[float, Hashable, Hashable]]) -> Track:
    """Each event is a time, a symbol, and what must differ from the one before for it to count."""
    firsts = [next(run) for _, run in groupby(events, lambda event: event[2])]
    times, symbols, _ = zip(*firsts, strict=True)
    return Track(snap(times), symbols)


HARMONIC = {
    "numeral": Harmonic(numeral, ("harmonies",)),
    "bare-numeral": Harmonic(bare_numeral, ("harmonies",)),
    "chord-symbol": Harmonic(chord_symbol, ("harmonies",)),
    "root-motion": Harmonic(root_motion, ("harmonies",)),
    "key": Harmonic(key, ("local_keys",)),
    "relative-key": Harmonic(relative_key, ("key", "local_keys")),
}
